"""Runs on real ciphertexts. The expected values come from numpy, not from the plain run that is made beside them."""

import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import rewright
from rewright.semantics import Budget, CannotRun, OverBudget
from support.refining import function
from support.tools import need_seal

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def seal():
    need_seal()


def squarings(type, count):
    multiply = "arith.mulf" if "f" in type else "arith.muli"
    names = [*(f"%x{step}" for step in range(count)), "%r"]
    lines = [f"{new} = {multiply} {old}, {old} : {type}" for old, new in pairwise(names)]
    return function(f"%x0: {type}", type, *lines)


def refusal(text, *arrays, **options):
    with pytest.raises(CannotRun) as caught:
        rewright.run_encrypted(text, *arrays, **options)
    return caught.value


def test_a_trained_network_under_ckks():
    recorded, module = np.load(ROOT / "examples/digits.npz"), rewright.parse_file(ROOT / "examples/digits.mlir")
    before, steps = str(module), []
    run = rewright.run_encrypted(module, recorded["images"][9:], progress=steps.append)
    assert run.parameters.scheme == "CKKS" and run.results[0].dtype == np.float32
    np.testing.assert_allclose(run.results[0], recorded["scores"][9:], atol=1e-3)
    assert 0 < run.error == np.abs(run.results[0].astype(float) - run.plain_results[0]).max()
    assert sum("rotation key" in step for step in steps) == run.counts.rotation_keys
    assert "minimize-rotations" in run.packed_with and str(module) == before


@pytest.mark.parametrize("pipeline", ["", "minimize-rotations", "minimize-rotations,outline-packing"])
def test_an_integer_kernel_under_bfv(pipeline):
    module, x = rewright.parse_file(ROOT / "tests/data/fhe/sum_100.mlir"), np.arange(100) * 300
    rewright.optimize(module, pipeline)
    run = rewright.run_encrypted(module, x)
    assert run.results == [x.sum().astype(np.int16)] and x.sum() > 2**16
    assert (run.parameters.scheme, run.counts.rotations, run.error) == ("BFV", 7, 0)
    assert bool(run.packed_with) == (not pipeline)


def test_a_ciphertext_program_runs_as_it_is():
    module = rewright.parse_file(ROOT / "tests/data/fhe/matvec_diag_16.mlir")
    assert rewright.run_encrypted(module).counts[:2] == (15, 15)


@pytest.mark.parametrize(
    ("type", "x"), [("i8", [-128, 127, 100, 0]), ("i16", [-32768, 32767, 300, -1]), ("i32", [70_000, -(2**29), 3, 0])]
)
def test_integers_wrap_as_their_type_does(type, x):
    x = np.array(x, f"int{type[1:]}")
    (result,) = rewright.run_encrypted(squarings(f"tensor<4x{type}>", 1), x).results
    assert result.dtype == x.dtype and result.tolist() == (x * x).tolist()


def test_integers_that_leave_the_modulus():
    error = refusal(squarings("i32", 3), 70_000)
    assert "66 bits, which leaves the plaintext modulus" in error.message and error.place.line == 3


def test_slots_that_no_result_reads_may_overflow():
    text = function(
        "%x: tensor<2xi64>",
        "i64",
        "%i = arith.constant 1 : index",
        "%s = arith.muli %x, %x : tensor<2xi64>",
        "%r = tensor.extract %s[%i] : tensor<2xi64>",
    )
    assert rewright.run_encrypted(text, [2**62, 5]).results == [25]
    assert "plaintext modulus" in refusal(text, [5, 2**62]).message


@pytest.mark.parametrize(("extend", "fits", "wraps"), [("extsi", [-64, 63], [0, 64]), ("extui", [0, 127], [-1, 0])])
def test_an_extension_cannot_wrap_first(extend, fits, wraps):
    text = function(
        "%x: tensor<2xi8>",
        "tensor<2xi32>",
        "%s = arith.addi %x, %x : tensor<2xi8>",
        f"%r = arith.{extend} %s : tensor<2xi8> to tensor<2xi32>",
    )
    assert rewright.run_encrypted(text, fits).results[0].tolist() == [2 * x for x in fits]
    error = refusal(text, wraps)
    assert "would first have to wrap" in error.message and error.place.line == 3


def test_an_argument_is_extended_before_it_is_encrypted():
    text = function("%x: i8", "i32", "%w = arith.extui %x : i8 to i32", "%r = arith.muli %w, %w overflow<nsw> : i32")
    assert rewright.run_encrypted(text, 200).results == [40_000]


@pytest.mark.parametrize(("type", "count"), [("i32", 40), ("f32", 40), ("f32", 22)])
def test_too_deep(type, count):
    error = refusal(squarings(type, count), 1)
    assert "too deep" in error.message and 20 < error.place.line <= count + 1


@pytest.mark.parametrize(
    ("type", "x", "line", "reason"),
    [
        ("f64", 1e12, 3, "overflows the scale"),
        ("f64", np.nan, 2, "NaN"),
        ("f16", 100.0, 3, "infinity or a NaN in the plain run"),
    ],
)
def test_floats_that_do_not_fit(type, x, line, reason):
    error = refusal(squarings(type, 2), x)
    assert reason in error.message and error.place.line == line


@pytest.mark.parametrize("x", [1e-2, 3.0, 1e6])
def test_the_parameters_follow_the_size_of_the_floats(x):
    (result,) = rewright.run_encrypted(squarings("f64", 1), x).results
    assert result == pytest.approx(x * x, rel=1e-4)


def test_a_small_element_is_not_drowned_by_a_large_one():
    text = function("%x: tensor<2xf64>", "tensor<2xf64>", "%r = arith.addf %x, %x : tensor<2xf64>")
    np.testing.assert_allclose(rewright.run_encrypted(text, [1e9, 1]).results[0], [2e9, 2], rtol=1e-3)
    assert "noise" in refusal(text, [1e22, 1]).message


def test_poison_stays_poison():
    text = function("%x: tensor<2xi8>", "tensor<2xi8>", "%r = arith.muli %x, %x overflow<nsw> : tensor<2xi8>")
    assert rewright.run_encrypted(text, [3, 100]).results[0].tolist() == [9, None]


def test_whole_powers():
    lines = "%n = arith.constant 5 : i64", "%h = arith.constant 2.0 : f32", "%p = math.fpowi %x, %n : f32, i64"
    run = rewright.run_encrypted(function("%x: f32", "f32", *lines, "%r = math.powf %p, %h : f32"), -1.5, pack=False)
    assert run.results[0] == pytest.approx(1.5**10, rel=1e-4) and run.counts.levels == 4
    root = function("%x: f32", "f32", "%h = arith.constant 0.5 : f32", "%r = math.powf %x, %h : f32")
    assert "no operation on ciphertexts" in refusal(root, 4).message


def test_a_result_far_from_the_plain_one_is_not_returned():
    lines = "%big = arith.constant 1.0e9 : f32", "%s = arith.addf %x, %big : f32", "%r = arith.subf %s, %big : f32"
    assert "away from the plain run" in refusal(function("%x: f32", "f32", *lines), 1.0).message


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("%r = arith.maxsi %x, %y : i32", "'arith.maxsi' op on a secret is no operation on ciphertexts"),
        ("%r = arith.divsi %x, %y : i32", "'arith.divsi' op on a secret is no operation on ciphertexts"),
        ("%r = arith.select %c, %x, %y : i32", "'arith.select' op on a secret is no operation on ciphertexts"),
        ("%r = tensor.extract %t[%i] : tensor<2xi32>", "has a secret position"),
        ("%r = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }", "value of a secret"),
        ("%r = scf.for %k = %i to %i step %i iter_args(%a = %x) -> i32 { scf.yield %y : i32 }", "value of a secret"),
    ],
)
def test_what_is_no_ciphertext_operation(line, reason):
    text = function("%x: i32, %y: i32, %c: i1, %t: tensor<2xi32>, %i: index", "i32", line)
    error = refusal(text, 1, 2, 1, [3, 4], 1, pack=False)
    assert reason in error.message and error.place.line == 2


def test_an_activation_that_is_no_polynomial_is_found_in_the_source():
    text = (ROOT / "examples/digits.mlir").read_text().replace("arith.mulf", "arith.maximumf", 1)
    assert "arith.maximumf" in text.splitlines()[refusal(text).place.line - 1]


def test_a_cycle_of_another_length_needs_the_pass():
    lines = "%one = arith.constant 1 : index", "%r = tensor_ext.rotate %x, %one : tensor<3xi32>, index"
    text = function("%x: tensor<3xi32>", "tensor<3xi32>", *lines)
    assert "only a whole ciphertext" in refusal(text, [1, 2, 3], pack=False).message
    assert rewright.run_encrypted(text, [1, 2, 3]).results[0].tolist() == [2, 3, 1]


def test_other_refusals():
    assert "at most 16,384" in refusal(squarings("tensor<20000xf32>", 1)).message
    assert "nothing to encrypt" in refusal(function("%x: i32", "i32", "%r = arith.constant 1 : i32")).message
    huge = "tensor<10000000000xi32>"
    splat = function("%x: i32", huge, "%s = arith.addi %x, %x : i32", f"%r = tensor.splat %s : {huge}")
    assert isinstance(refusal(splat, pack=False), OverBudget)
    mixed = "func.func @f(%x: i32, %y: f32) -> (i32, f32) { return %x, %y : i32, f32 }"
    assert "secret integers and secret floats" in refusal(mixed).message
    error = refusal((ROOT / "tests/data/fhe/sum_100.mlir").read_text(), budget=Budget(memory=1 << 20))
    assert isinstance(error, OverBudget) and "7 rotation keys" in error.message


def test_plain_arguments_steer_and_are_not_encrypted():
    text = function(
        "%x: !secret.secret<tensor<2xi32>>, %w: tensor<2xi32>, %n: index",
        "!secret.secret<tensor<2xi32>>",
        "%zero = arith.constant 0 : index",
        "%one = arith.constant 1 : index",
        "%m = arith.maxsi %w, %w : tensor<2xi32>",
        "%r = secret.generic(%x : !secret.secret<tensor<2xi32>>) { ^body(%v: tensor<2xi32>):",
        "%p = scf.for %i = %zero to %n step %one iter_args(%a = %v) -> tensor<2xi32> {",
        "%b = arith.muli %a, %m : tensor<2xi32> scf.yield %b : tensor<2xi32> }",
        "secret.yield %p : tensor<2xi32> } -> !secret.secret<tensor<2xi32>>",
    )
    run = rewright.run_encrypted(text, [5, 7], [2, -3], 3)
    assert run.results[0].tolist() == [40, -189] and run.counts == (0, 0, 0, 3)


@pytest.mark.parametrize("seed", range(12))
def test_random_circuits(seed):
    """They mix levels, cancel ciphertexts, and multiply by zero."""
    rng, suffix = random.Random(seed), "fi"[seed % 2]
    type, dtype = f"tensor<4x{suffix}64>", np.float64 if suffix == "f" else np.int64
    values = {name: np.array(rng.choices(range(-2, 3), k=4), dtype) for name in ("%x", "%y")}
    arguments, lines = list(values.values()), []
    for step in range(10):
        a, b, name = [*values][-1], rng.choice([*values]), f"%v{step}" if step < 9 else "%r"
        other = values[b]
        if rng.random() < 0.4:
            b, other = f"%c{step}", np.array(rng.choices(range(-2, 3), k=rng.choice([1, 4])), dtype)
            lines.append(f"{b} = arith.constant dense<{other.squeeze().tolist()}> : {type}")
        kind = rng.choice(["add", "sub", "sub", "mul", "rotate", "select"])
        if kind == "rotate":
            shift = rng.randrange(-5, 6)
            lines += [f"%s{step} = arith.constant {shift} : index"]
            lines += [f"{name} = tensor_ext.rotate {a}, %s{step} : {type}, index"]
            values[name] = np.roll(values[a], -shift)
        elif kind == "select":
            mask = rng.choices([True, False], k=4)
            lines += [f"%m{step} = arith.constant dense<{str(mask).lower()}> : tensor<4xi1>"]
            lines += [f"{name} = arith.select %m{step}, {b}, {a} : tensor<4xi1>, {type}"]
            values[name] = np.where(mask, other, values[a])
        else:
            lines.append(f"{name} = arith.{kind}{suffix} {b}, {a} : {type}")
            values[name] = {"add": np.add, "sub": np.subtract, "mul": np.multiply}[kind](other, values[a])
    run = rewright.run_encrypted(function(f"%x: {type}, %y: {type}", type, *lines), *arguments, pack=False)
    np.testing.assert_allclose(run.results[0], values["%r"], atol=1e-4 * max(1, np.abs(values["%r"]).max()), rtol=0)


@pytest.mark.parametrize("suffix", "if")
def test_results_that_lose_their_randomness(suffix):
    type = f"{suffix}32"
    lines = (
        f"%zero = arith.constant {'0' if suffix == 'i' else '0.0'} : {type}",
        f"%a = arith.sub{suffix} %x, %x : {type}",
        f"%b = arith.mul{suffix} %x, %zero : {type}",
        f"%r = arith.add{suffix} %a, %b : {type}",
    )
    assert abs(rewright.run_encrypted(function(f"%x: {type}", type, *lines), 3).results[0]) < 1e-6


def test_division_by_plain_floats_and_fused_products():
    lines = (
        "%d = arith.constant dense<[4.0, -3.0, 0.5]> : tensor<3xf32>",
        "%q = arith.divf %x, %d : tensor<3xf32>",
        "%r = math.fma %q, %x, %d : tensor<3xf32>",
    )
    run = rewright.run_encrypted(function("%x: tensor<3xf32>", "tensor<3xf32>", *lines), [2, 3, 1], pack=False)
    np.testing.assert_allclose(run.results[0], [5, -6, 2.5], atol=1e-4)


def command(*arguments, prelude=""):
    code = f"import sys; {prelude}from rewright.cli.app import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, "run", "--encrypted", *arguments], capture_output=True, text=True
    )


def test_the_command(tmp_path):
    np.savez(tmp_path / "in.npz", arg0=np.arange(8), arg1=np.arange(8) - 9)
    done = command(ROOT / "examples/dot_product.mlir", "--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "o.npz")
    assert (done.returncode, done.stdout) == (0, "") and np.load(tmp_path / "o.npz")["out0"] == -112
    assert "BFV at 128-bit security" in done.stderr and "against the plain run: 0" in done.stderr

    done = command(ROOT / "tests/data/fhe/max_16.mlir", "--outputs", tmp_path / "none.npz")
    assert done.returncode == 1 and "max_16.mlir:" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "none.npz").exists()


def test_a_missing_extra_is_named():
    done = command(ROOT / "examples/dot_product.mlir", prelude="sys.modules['tenseal'] = None; ")
    assert done.returncode == 1 and 'pip install ".[seal]"' in done.stderr and "Traceback" not in done.stderr
