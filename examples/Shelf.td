// A small dialect for `rewright import`.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Shelf_Dialect : Dialect {
  let name = "shelf";
  let cppNamespace = "::shelf";
}

class Shelf_Op<string mnemonic, list<Trait> traits = []> : Op<Shelf_Dialect, mnemonic, traits>;

def Shelf_Box : TypeDef<Shelf_Dialect, "Box"> {
  let mnemonic = "box";
  let parameters = (ins "int64_t":$size, "::mlir::Type":$content);
  let assemblyFormat = "`<` $size `of` $content `>`";
}

def Shelf_Order : I32EnumAttr<"Order", "an order", [I32EnumAttrCase<"Less", 0, "lt">, I32EnumAttrCase<"More", 1, "gt">]> {
  let genSpecializedAttr = 0;
}
def Shelf_OrderAttr : EnumAttr<Shelf_Dialect, Shelf_Order, "order">;

def Shelf_CompareOp : Shelf_Op<"compare", [Pure, SameTypeOperands]> {
  let summary = "Compares two boxes by weight.";
  let arguments = (ins Shelf_OrderAttr:$pred, Shelf_Box:$lhs, Shelf_Box:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$pred `(` $lhs `,` $rhs `)` attr-dict `:` type($lhs)";
}

def Shelf_WeighOp : Shelf_Op<"weigh", [Pure]> {
  let arguments = (ins Shelf_Box:$box);
  let results = (outs AnyFloat:$weight);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}
