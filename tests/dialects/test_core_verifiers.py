"""What builtin, func, arith, math and tensor refuse, and why. MLIR refuses each of these too."""

import pytest

import rewright
from rewright.ir import Error
from support.samples import mlir_accepts

ARGUMENTS = "%a: i32, %f: f32, %i: index, %v: vector<4xi32>, %c: vector<2xi1>, %t: tensor<4x6xf32>, %d: tensor<?xf32>"
T = "tensor<4x6xf32>"
YIELD = "{ ^bb0(%j: index): tensor.yield %f : f32 }"
OPS = {
    "arith.constant 1 : si8": "signless",
    "arith.constant dense<[1, 2]> : vector<[2]xi8>": "scalable",
    '"arith.constant"() <{value = 1 : i8}> : () -> i16': "i16",
    "arith.addi %f, %f : f32": "integer",
    "arith.extsi %a : i32 to i32": "wider",
    "arith.truncf %f : f32 to f64": "narrower",
    "arith.trunci %v : vector<4xi32> to i8": "one shape",
    "arith.index_cast %a : i32 to i64": "between index and an integer",
    "arith.bitcast %f : f32 to i16": "one width",
    "arith.select %c, %v, %v : vector<2xi1>, vector<4xi32>": "condition",
    "math.fpowi %f, %v : f32, vector<4xi32>": "one shape",
    "func.call @missing() : () -> i32": "not a function",
    "func.call @main(%a) : (i32) -> i32": "callee's arguments",
    "func.constant @main : () -> ()": "but @main has type",
    "tensor.empty() : tensor<?xf32>": "0 dynamic sizes, but needs 1",
    "tensor.from_elements %f : tensor<2xf32>": "1 elements, but needs 2",
    f"tensor.extract %t[%i] : {T}": "1 indices, but needs 2",
    f"tensor.cast %t : {T} to tensor<5x?xf32>": "change the shape",
    f"tensor.collapse_shape %t [[1, 0]] : {T} into tensor<24xf32>": "in order",
    f"tensor.collapse_shape %t [[0, 1]] : {T} into tensor<?xf32>": "the groups make tensor<24xf32>",
    f"tensor.concat dim(0) %t, %t : ({T}, {T}) -> tensor<9x6xf32>": "its inputs make tensor<8x6xf32>",
    f"tensor.extract_slice %t[0, 2] [4, 3] [1, 2] : {T} to tensor<4x3xf32>": "past the end of dimension 1",
    f"tensor.insert_slice %d into %t[0, 0] [1, 3] [1, 1] : tensor<?xf32> into {T}": "its sizes make tensor<1x3xf32>",
    f"tensor.generate {YIELD} : tensor<3xi8>": "what its region yields",
    f"tensor.generate {YIELD} : tensor<3x3xf32>": "its region's arguments",
    f"tensor.pad %t low[1] high[1] {YIELD} : {T} to tensor<6x8xf32>": "amounts of padding",
}
INVALID = {f"func.func @main({ARGUMENTS}) {{\n%r = {op}\nreturn\n}}": reason for op, reason in OPS.items()} | {
    "func.func @f()": "cannot be public",
    "func.func @f() {}": "no terminator",
    "func.func @f() -> i32 { return }": "the function's results",
    "func.func private @f(i32 {plain})": "start with a dialect's",
    'func.func private @f() attributes {sym_name = "g"}': "comes from the signature",
    "func.func @f(i32) { ^bb0(%x: i64): return }": "entry block",
    "func.func @f() { func.func private @g() \n return }": "not a symbol table",
    "module attributes {plain} {}": "start with a dialect's",
    "module { ^bb0(%x: i32): }": "block arguments",
}


@pytest.mark.parametrize(("text", "reason"), INVALID.items(), ids=INVALID.values())
def test_refused(text, reason):
    with pytest.raises(Error) as caught:
        rewright.parse(text)
    assert reason in str(caught.value).splitlines()[0]


def test_mlir_refuses_them_too():
    assert mlir_accepts([f"{text}\n" for text in INVALID]) == [False] * len(INVALID)
