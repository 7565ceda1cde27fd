include "Shelf.td"

class Depot_Op<string mnemonic, list<Trait> traits = []> : Shelf_Op<mnemonic, traits> {
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def Care : I32BitEnumAttr<"Care", "care", [
    I32BitEnumAttrCaseNone<"none">, I32BitEnumAttrCaseBit<"dry", 0>, I32BitEnumAttrCaseBit<"cold", 1>]> {
  let genSpecializedAttr = 0;
}
def CareAttr : EnumAttr<Shelf_Dialect, Care, "care"> { let assemblyFormat = "`<` $value `>`"; }
def Side : I64EnumAttr<"Side", "side", [I64EnumAttrCase<"left", 1>, I64EnumAttrCase<"right", 2>]>;
def Spot : AttrDef<Shelf_Dialect, "Spot"> {
  let mnemonic = "spot";
  let parameters = (ins "unsigned":$row, "unsigned":$rank);
  let assemblyFormat = "`<` struct(params) `>`";
}
def Crate : TypeDef<Shelf_Dialect, "Crate"> {
  let mnemonic = "crate";
  let parameters = (ins "Wood":$wood);
  let hasCustomAssemblyFormat = 1;
}

def Shelf_PutOp : Depot_Op<"put", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<Index>:$index, Optional<Crate>:$in, Side:$side, Spot:$type,
      DefaultValuedAttr<CareAttr, "Care::none">:$care, DefaultValuedAttr<I32Attr, "7">:$howMany);
  let assemblyFormat = [{
    $side `[` $index `]` (`in` $in^ `:` type($in))? `at` $type
    oilist(`care` `` $care | `times` $howMany) attr-dict
  }];
}
def Shelf_FirstOp : Depot_Op<"first", [Pure,
    TypesMatchWith<"element", "all", "result", "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let arguments = (ins 1DTensorOf<[I8, AnyFloat]>:$all);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$all attr-dict `:` type($all)";
}
def Shelf_RoomOp : Shelf_Op<"room", [IsolatedFromAbove, SingleBlockImplicitTerminator<"LeaveOp">]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
}
def Shelf_LeaveOp : Shelf_Op<"leave", [Terminator, HasParent<"RoomOp">]> { let assemblyFormat = "attr-dict"; }
def Shelf_OddOp : Depot_Op<"odd"> { let assemblyFormat = "custom<Odd>(type($result)) attr-dict"; }

def Shelf_PureOp : Depot_Op<"pure", [Pure]>;
def Shelf_ReadsOp : Depot_Op<"reads", [MemoryEffects<[MemRead]>]>;
def Shelf_WritesOp : Depot_Op<"writes", [MemoryEffects<[MemRead, MemWrite]>]>;
def Shelf_TrapsOp : Depot_Op<"traps", [NoMemoryEffect]>;
def Shelf_SilentOp : Depot_Op<"silent">;
def Shelf_ComputedOp : Depot_Op<"computed", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]>;
def Shelf_VerifiedOp : Depot_Op<"verified", [Pure]> { let hasVerifier = 1; }
def Shelf_NativeOp : Depot_Op<"native", [Pure, NativeOpTrait<"Unheard">]>;
def Shelf_PickyOp : Depot_Op<"picky", [Pure]> { let results = (outs Type<CPred<"isNice($_self)">, "nice", "int">:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Shelf_QuotesOp : Depot_Op<"class", [NativeOpTrait<"x\nraise SystemExit(9)">]> {
  let summary = "\"\"\"\nraise SystemExit(9)\n\"\"\" \\";
  let arguments = (ins OptionalAttr<StrAttr>:$verify, DefaultValuedAttr<I32Attr, "exit(9)">:$optional);
}
