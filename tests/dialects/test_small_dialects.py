"""bufferization, complex, ml_program, quant and HEIR's dialects: what they compute, fold and refuse."""

import cmath

import numpy as np
import pytest

import rewright
from rewright.dialects import bufferization, mgmt, ml_program, quant, tensor_ext
from rewright.ir import Error
from support.refining import canonical, reread
from support.samples import DATA, disagreements, functions, mutants
from support.tools import run_tool


def results(text, *arguments):
    """What a program gives, which optimizing must not change."""
    before, after = ([np.asarray(x).tolist() for x in rewright.run(form, *arguments)] for form in (text, reread(text)))
    assert before == after
    return before


def left(text):
    return [op.name for op in canonical(text).walk()[1:-1]]


@pytest.mark.parametrize("dialect", ["bufferization", "index", "complex"])
def test_the_verifier_agrees_with_mlir(dialect):
    assert disagreements(mutants([f"{dialect}.mlir"], 100)) == ([], [])


def test_no_cast_that_mlir_accepts_is_refused():
    assert disagreements(mutants(["quant.mlir"], 100))[0] == []


@pytest.mark.parametrize(
    ("cast", "source", "target", "message"),
    [
        ("qcast", "f16", "!quant.uniform<i8:f32, 0.5>", "does not express"),
        ("scast", "i16", "!quant.uniform<i8:f32, 0.5>", "does not store"),
        ("scast", "i8", "i8", "and a quantized one"),
        ("qcast", "tensor<2xf32>", "tensor<3x!quant.uniform<i8:f32, 0.5>>", "one shape"),
        ("dcast", "!quant.uniform<i8:f32:0, {0.5}>", "f32", "needs a tensor"),
        ("dcast", "tensor<3x!quant.uniform<i8:f32:0, {0.5, 1.0}>>", "tensor<3xf32>", "2 elements along axis 0"),
        ("dcast", "tensor<3x!quant.uniform<i8:f32:{0:2}, {0.5}>>", "tensor<3xf32>", "whole blocks of 2"),
    ],
)
def test_a_wrong_quantized_cast_is_refused(cast, source, target, message):
    with pytest.raises(Error, match=message):
        rewright.parse(f"func.func @f(%x: {source}) {{ %y = quant.{cast} %x : {source} to {target} return }}")


def test_a_write_shows_only_in_its_own_buffer():
    text = functions("bufferization.mlir")["there_and_back"]
    assert results(text, np.int32([1, 2, 3, 4]), 9) == [[1, 9, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4]]
    assert len(reread(text).walk(bufferization.ToTensor)) == 2


def test_a_tensor_reaches_its_destination():
    assert results(functions("bufferization.mlir")["destinations"], np.float32([1, 2, 3, 4]), 3) == [[1, 2, 3, 4]] * 2


@pytest.mark.parametrize("owned", [False, True])
def test_dealloc_hands_on_what_is_retained(owned):
    assert results(functions("bufferization.mlir")["ownership"], owned, True) == [owned, False]


def test_dealloc_frees_only_under_its_condition():
    text = """func.func @f(%p: i1, %x: i8) -> i8 {{
      %never = arith.constant false
      %m = memref.alloc() : memref<i8>
      memref.store %x, %m[] : memref<i8>
      bufferization.dealloc (%m : memref<i8>) if ({})
      %y = memref.load %m[] : memref<i8>
      return %y : i8 }}"""
    assert results(text.format("%p"), False, 3) == [3]
    assert "bufferization.dealloc" not in left(text.format("%never"))
    with pytest.raises(Error, match="freed"):
        rewright.run(text.format("%p"), True, 3)


def test_complex_functions():
    z, w = 0.3 - 1.2j, 1.5 - 0.25j
    want = [-z, z.conjugate(), z / abs(z), cmath.exp(z), cmath.exp(z) - 1, cmath.log(z), cmath.log(1 + z)]
    want += [cmath.sqrt(z), 1 / cmath.sqrt(z), cmath.sin(z), cmath.cos(z), cmath.tan(z), cmath.tanh(z)]
    want += [z + w, z - w, z * w, z / w, z**w, cmath.atan(z / w), z**-3]
    parts = [part for number in want for part in (number.real, number.imag)]
    got = results(functions("complex.mlir")["functions"], z.real, z.imag, -3)
    assert got == pytest.approx([*parts, abs(z), cmath.phase(z)])


def test_the_real_part_has_the_low_bits():
    pair = np.float32([1.5, -2])
    got = results(functions("complex.mlir")["bits"], pair.view(np.int64)[0])
    assert got == [1.5, -2, pair.view(np.float64)[0], True, True]


def test_complex_folds_are_exact():
    text = """func.func @f(%a: f32, %b: f32) -> (f32, f32, complex<f32>) {
      %z = complex.create %a, %b : complex<f32>
      %c = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
      %n = complex.neg %z : complex<f32>
      %m = complex.neg %n : complex<f32>
      %x = complex.im %m : complex<f32>
      %y = complex.im %c : complex<f32>
      %d = complex.sub %z, %c : complex<f32>
      %s = complex.add %d, %c : complex<f32>
      return %x, %y, %s : f32, f32, complex<f32> }"""
    assert sorted(left(text)) == ["arith.constant", "complex.add", "complex.constant", "complex.create", "complex.sub"]


def test_a_load_of_a_global_sees_the_store_before_it():
    text = (DATA / "dialects" / "ml_program.mlir").read_text()
    assert results(text, 5) == [10, 15, [1, 2]]
    module = rewright.parse(text + "ml_program.global private @unused(1 : i8) : i8")
    rewright.optimize(module, "symbol-dce")
    assert {"weights", "total", "cache"} <= (kept := {op.sym_name for op in module.walk(ml_program.Global)})
    assert "unused" not in kept


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("private mutable @total", "private @total", "not mutable"),
        ("private @weights", "private mutable @weights", "which is mutable"),
        ("public mutable @cache", "public @cache", "needs an initial value"),
        ("@total(10 : i32) : i32", "@total(10 : i8) : i8", "has type i32, but @total has type i8"),
        ("global_load_const @weights", "global_load_const @same", "not a global"),
        ("%x: i32 {demo.small}) -> i32", "%x: i32) -> i8", "the function's results"),
    ],
)
def test_a_wrong_use_of_a_global_is_refused(old, new, message):
    with pytest.raises(Error, match=message):
        rewright.parse((DATA / "dialects" / "ml_program.mlir").read_text().replace(old, new))


def test_quantizing_rounds_and_clamps():
    samples = functions("quant.mlir")
    assert results(samples["whole"], np.float32([1, 0.7, 500, -500])) == [[5, 4, 100, -100], [1, 0.5, 48.5, -51.5]]
    assert results(samples["rows"], np.int8([[0, -1], [1, -1]])) == [[[-32, 31.75], [2, 510]]]


def test_a_storage_cast_and_back_cancels():
    module = canonical("""func.func @f(%x: i8) -> i8 {
      %q = quant.scast %x : i8 to !quant.uniform<i8:f32, 0.5>
      %y = quant.scast %q : !quant.uniform<i8:f32, 0.5> to i8
      return %y : i8 }""")
    assert not module.walk(quant.StorageCast)


def test_management_is_the_identity_and_stays():
    assert results(functions("mgmt.mlir")["levels"], np.float32([1, 2, 3, 4]), np.float32([2] * 4)) == [[2, 4, 6, 8]]
    module = reread("""func.func @f() -> (f32, f32, f32) {
      %c = arith.constant 1.0 : f32
      %a = mgmt.init %c : f32
      %b = mgmt.init %c : f32
      %d = mgmt.modreduce %c : f32
      return %a, %b, %d : f32, f32, f32 }""")
    assert (len(module.walk(mgmt.Init)), len(module.walk(mgmt.ModReduce))) == (2, 1)


def test_activations():
    x = np.float32([[-2, 0, 3], [1, 1, 80]])
    got = results(functions("math_ext.mlir")["activations"], x, np.int8([-128, 0, 5]))
    assert got[:2] == [[[-1, 0, 1], [1, 1, 1]], [-1, 0, 1]]
    np.testing.assert_allclose(got[2], 1 / (1 + np.exp(-x)), rtol=1e-6)
    np.testing.assert_allclose(got[3], np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-6)


def test_layouts_keep_the_value():
    samples = functions("tensor_ext_layouts.mlir")
    assert results(samples["layouts"], np.int32([1, 2, 3, 4])) == [[1, 2, 3, 4]]
    assert len(reread(samples["layouts"]).walk(tensor_ext.ConvertLayout)) == 2
    assert results(samples["totals"], np.int32([[1, 2], [3, 4]])) == [[[3, 3], [7, 7]]]


def test_rotate_and_reduce_agrees_with_heirs_lowering():
    text = functions("tensor_ext_layouts.mlir")["reductions"]
    lowered = run_tool("heir-opt", text, "--implement-rotate-and-reduce")
    arguments = np.arange(1, 9, dtype=np.int32), np.arange(32, dtype=np.int32).reshape(4, 8) ** 2
    assert "rotate_and_reduce" not in lowered
    assert results(text, *arguments) == results(lowered, *arguments)
