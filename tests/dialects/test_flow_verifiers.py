"""What cf, scf, affine and memref refuse, and why. MLIR's verdict is the same."""

import pytest

import rewright
from rewright.ir import Error
from support.samples import disagreements, mlir_accepts, mutants

M = "memref<4x4xf32>"
REFUSED = {
    "cf.br ^a(%i : index) ^a(%v: i32):": "has type index at position 0 of successor #0",
    "cf.switch %x : i32, [default: ^a, 1: ^a(%x : i32)] ^a:": "has 1 values for successor #1",
    "cf.cond_br %c weights([1]), ^a, ^a ^a:": "a weight for each",
    "scf.for %j = %i to %i step %i iter_args(%a = %x) -> i32 { }": "has 0 values for a control flow edge",
    "scf.if %c -> i32 { scf.yield %x : i32 }": "has 0 values for a control flow edge",
    "scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }": "same case value twice",
    "scf.while : () -> () { scf.condition(%c) %x : i32 } do { scf.yield }": "has 1 values",
    "scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> i32 { }": "has 0 values for its reductions",
    "affine.for %j = 0 to 4 { affine.for %k = 0 to %j { } }": "as symbol s0",
    "affine.for %j = affine_map<() -> (0, 1)>() to 4 { }": "needs 'max'",
    f"affine.load %m[%i] : {M}": "has 1 indices",
    "affine.delinearize_index %i into (4, 0) : index, index": "not positive",
    f"memref.alloc(%i) : {M}": "has 1 dynamic sizes",
    f"memref.cast %m : {M} to memref<4x4xf32, strided<[8, 1]>>": "cannot cast",
    f"memref.subview %m[1, 0] [2, 4] [1, 1] : {M} to memref<2x4xf32>": "offset: 4",
    f"memref.subview %m[0, 0] [5, 4] [1, 1] : {M} to memref<5x4xf32>": "past the end of dimension 0",
    f"memref.atomic_rmw addi %f, %m[%i, %i] : (f32, {M}) -> f32": "cannot apply 'addi' to f32",
    f"memref.get_global @missing : {M}": "not a global",
}


def function(body):
    return f"func.func @f(%x: i32, %f: f32, %i: index, %c: i1, %m: {M}) {{\n{body}\nreturn\n}}\n"


@pytest.mark.parametrize("body", REFUSED)
def test_the_error_names_the_fault(body):
    with pytest.raises(Error, match=REFUSED[body]):
        rewright.parse(function(body))


def test_mlir_refuses_them_too():
    assert not any(mlir_accepts([function(body) for body in REFUSED]))


def test_verdicts_on_mutated_ops_are_those_of_mlir():
    assert disagreements(mutants(["scf.mlir", "affine.mlir", "memref.mlir"], 600)) == ([], [])
