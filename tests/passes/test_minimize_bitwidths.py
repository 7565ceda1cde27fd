"""`minimize-bitwidths` on accumulators, tensors, buffers and rescales, and its costs, figures and remarks."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

import rewright
from rewright.dialects import arith, linalg, memref
from rewright.ir import Error
from rewright.passes.narrowing._figures import bit_work
from support.refining import census, optimized, refined, reread
from support.tools import compiled, run_tool

DATA = Path(__file__).parents[1] / "data"
CPU, HARDWARE = "minimize-bitwidths", "minimize-bitwidths{target=hardware}"


def kernel(name):
    return (DATA / "narrowing" / "kernels" / f"{name}.mlir").read_text()


def widths(module, kind):
    return {op.results[0].type.width for op in module.walk(kind) if not op.results[0].type.is_index}


def same_results(text, module, *inputs):
    return all(map(np.array_equal, rewright.run(text, *inputs), rewright.run(module, *inputs)))


@pytest.mark.parametrize("pipeline", [CPU, HARDWARE])
@pytest.mark.parametrize(
    ("name", "width"),
    [
        *[("avgpool_named", 16), ("blur_line_buffer", 16), ("bnn_popcount", 8), ("maxpool_carried", 8)],
        *[("rescale_trailing_zeros", 16), ("residual_tensors", 16), ("sad_loop", 16), ("sharpen_vector", 16)],
    ],
)
def test_kernels_compute_in_their_narrowest_width(name, width, pipeline):
    module = reread(kernel(name), pipeline)
    assert max(widths(module, arith.AddI | arith.SubI | arith.MulI | arith.MaxSI)) == width
    assert bit_work(module)["memory bits"] <= bit_work(rewright.parse(kernel(name)))["memory bits"]


def test_a_processor_keeps_the_products_of_a_dot_product_wide():
    assert widths(reread(kernel("dot_vector"), CPU), arith.MulI) == {32}
    assert widths(reread(kernel("dot_vector"), HARDWARE), arith.MulI) == {16}


def test_a_processor_keeps_a_sum_of_distances_across_lanes_wide():
    text = (DATA / "narrowing" / "sad.mlir").read_text()
    assert "i16" not in optimized(text, CPU)


SUM = """func.func @f(%a: tensor<300xi8>) -> i32 {{
    %zero = arith.constant 0 : i32
    %r = affine.for %i = 0 to {trips} iter_args(%sum = %zero) -> i32 {{
        %byte = tensor.extract %a[%i] : tensor<300xi8>
        %term = arith.ext{sign}i %byte : i8 to i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
    }}
    return %r : i32
}}"""


@pytest.mark.parametrize(("sign", "trips", "width"), [("u", 257, 16), ("u", 258, 32), ("s", 256, 16), ("s", 257, 32)])
def test_a_carried_sum_narrows_up_to_the_last_trip_that_fits(sign, trips, width):
    text = SUM.format(sign=sign, trips=trips)
    module = reread(text, CPU)
    assert widths(module, arith.AddI) == {width}
    assert all(same_results(text, module, np.full(300, byte, np.int8)) for byte in (-128, -1, 127))


def test_a_maximum_that_starts_at_the_least_i32_narrows_if_its_loop_always_runs():
    text = kernel("maxpool_carried").replace("dense<-128>", "dense<-2147483648>")
    assert widths(refined(text, CPU, trials=2), arith.MaxSI) == {8}
    text = text.replace("%a: tensor<196x64xi8>", "%a: tensor<196x64xi8>, %n: index").replace("%n = ", "%unused = ")
    assert "-2147483648" in optimized(text, CPU)


@pytest.mark.parametrize("sign", "su")
@pytest.mark.parametrize("predicate", ["sgt", "sle", "uge", "ult"])
@pytest.mark.parametrize(
    "spelling",
    [
        "%test = arith.cmpi {predicate}, %x, %y : {wide}\n%m = arith.select %test, %d, %e : {truth}, {wide}",
        "%test = arith.cmpi {predicate}, %a, %b : {bytes}\n%m = arith.select %test, %e, %d : {truth}, {wide}",
        "%test = arith.cmpi {predicate}, %d, %zero : {wide}\n%m = arith.select %test, %d, %n : {truth}, {wide}",
        "%test = arith.cmpi {predicate}, %d, %zero : {wide}\n%m = arith.select %test, %n, %d : {truth}, {wide}",
        "%m = arith.max{order}i %d, %n : {wide}",
        "%p = arith.max{order}i %x, %y : {wide}\n%q = arith.min{order}i %y, %x : {wide}"
        "\n%m = arith.subi %p, %q : {wide}",
    ],
)
def test_only_a_true_absolute_difference_counts_as_not_negative(spelling, predicate, sign):
    wide, bytes, truth = [f"vector<16x{element}>" for element in ("i32", "i8", "i1")]
    text = f"""func.func @f(%a: {bytes}, %b: {bytes}) -> {truth} {{
        %zero = arith.constant dense<0> : {wide}
        %x = arith.ext{sign}i %a : {bytes} to {wide}
        %y = arith.ext{sign}i %b : {bytes} to {wide}
        %d = arith.subi %x, %y : {wide}
        %e = arith.subi %y, %x : {wide}
        %n = arith.subi %zero, %d : {wide}
        {spelling.format(predicate=predicate, order=predicate[0], wide=wide, bytes=bytes, truth=truth)}
        %r = arith.cmpi slt, %m, %zero : {wide}
        return %r : {truth}
    }}"""
    module, edges = reread(text, HARDWARE), [-128, -1, 0, 127]
    inputs = np.repeat(edges, 4), np.tile(edges, 4)
    assert same_results(text, module, *inputs)
    assert bool(module.walk(arith.CmpI)) == rewright.run(text, *inputs)[0].any()


def test_a_processor_leaves_short_rows_and_recurrences_wide():
    rows = kernel("rescale_trailing_zeros").replace("64x1024", "4096x16")
    assert widths(reread(rows, CPU), arith.MulI) == {64}
    assert widths(reread(rows, HARDWARE), arith.MulI) == {16}
    step = "%half = arith.shrui %sum, %term : i32\n%next = arith.addi %half,"
    assert "i16" not in optimized(SUM.format(sign="u", trips=99).replace("%next = arith.addi %sum,", step), CPU)


MATMUL = """func.func @f(%a: tensor<8x8xi8>) -> tensor<8x64xi32> {{
    %w = arith.constant dense<{weights}> : tensor<8x64xi8>
    %zero = arith.constant 0 : i32
    %blank = tensor.empty() : tensor<8x64xi32>
    %zeros = linalg.fill ins(%zero : i32) outs(%blank : tensor<8x64xi32>) -> tensor<8x64xi32>
    %r = linalg.matmul ins(%a, %w : tensor<8x8xi8>, tensor<8x64xi8>) outs(%zeros : tensor<8x64xi32>) -> tensor<8x64xi32>
    return %r : tensor<8x64xi32>
}}"""


@pytest.mark.parametrize(("last", "width"), [(2, 16), (3, 32)])
def test_constant_weights_bound_each_column_and_the_signature_stays(last, width):
    text = MATMUL.format(weights=[row * 32 for row in ([127, 0], [127, 0], [last, -100], *[[0, 20]] * 5)])
    module = reread(text, CPU)
    assert widths(module, linalg.Matmul) == {width}
    assert "-> tensor<8x64xi32> {" in str(module)
    assert all(same_results(text, module, np.full((8, 8), byte, np.int8)) for byte in (-128, 127))


BUFFER = """func.func private @look(memref<4xi32>)
func.func @f(%a: i8, %i: index, %out: memref<4xi32>) -> i32 {{
    %buffer = memref.alloc() : memref<4xi32>
    %x = arith.extsi %a : i8 to i32
    linalg.fill ins(%x : i32) outs(%buffer : memref<4xi32>)
    {more}
    %r = memref.load %buffer[%i] : memref<4xi32>
    memref.dealloc %buffer : memref<4xi32>
    return %r : i32
}}"""


@pytest.mark.parametrize(
    ("more", "width"),
    [
        ("", 8),
        ("func.call @look(%buffer) : (memref<4xi32>) -> ()", 32),
        ("memref.copy %buffer, %out : memref<4xi32> to memref<4xi32>", 32),
        ("%old = memref.atomic_rmw addi %x, %buffer[%i] : (i32, memref<4xi32>) -> i32", 32),
        ("memref.store %x, %buffer[%i] {alignment = 4} : memref<4xi32>", 32),
        (
            """%view = memref.cast %buffer : memref<4xi32> to memref<?xi32>
            %square = arith.muli %x, %x : i32
            memref.store %square, %view[%i] : memref<?xi32>""",
            16,
        ),
    ],
)
def test_a_buffer_narrows_unless_it_escapes(more, width):
    assert widths(reread(BUFFER.format(more=more), HARDWARE), memref.Alloc) == {width}


def test_a_clamp_that_guards_against_a_blank_element_stays():
    text = """func.func @f(%a: i1, %i: index, %j: index) -> i32 {
        %limit = arith.constant 9 : i32
        %x = arith.extui %a : i1 to i32
        %blank = tensor.empty() : tensor<4xi32>
        %t = tensor.insert %x into %blank[%i] : tensor<4xi32>
        %y = tensor.extract %t[%j] : tensor<4xi32>
        %r = arith.minui %y, %limit : i32
        return %r : i32
    }"""
    assert census(refined(text, HARDWARE))["arith.minui"] == 1


def test_values_that_branches_and_while_loops_pass_on_narrow():
    text = """func.func @f(%a: vector<8xi8>, %b: vector<8xi8>, %go: i1) -> vector<8xi32> {
        %x = arith.extsi %a : vector<8xi8> to vector<8xi32>
        %y = arith.extsi %b : vector<8xi8> to vector<8xi32>
        %no = arith.constant false
        %r = scf.while (%v = %x, %again = %go) : (vector<8xi32>, i1) -> vector<8xi32> {
            scf.condition(%again) %v : vector<8xi32>
        } do {
        ^body(%v: vector<8xi32>):
            %next = scf.if %go -> vector<8xi32> {
                %most = arith.maxsi %v, %y : vector<8xi32>
                scf.yield %most : vector<8xi32>
            } else {
                scf.yield %y : vector<8xi32>
            }
            scf.yield %next, %no : vector<8xi32>, i1
        }
        return %r : vector<8xi32>
    }"""
    assert census(refined(text, CPU))["arith.extsi"] == 1


def rescale(bits, multiplier, shift, twice, op="shrsi"):
    lanes, wide = f"vector<{1 << bits}x", f"vector<{1 << bits}xi64>"
    numbers = {"m": multiplier, "half": 1 << shift - 1, "s": shift, "up": 1 << 30, "down": -1 << 30, "zero": 0}
    constants = "\n".join(f"%{name} = arith.constant dense<{number}> : {wide}" for name, number in numbers.items())
    return f"""func.func @f(%a: {lanes}i{bits}>) -> {lanes}i32> {{
        {constants}
        %x = arith.extsi %a : {lanes}i{bits}> to {wide}
        %product = arith.muli %x, %m : {wide}
        %once = arith.addi %product, %half : {wide}
        %sign = arith.cmpi sge, %x, %zero : {wide}
        %more = arith.select %sign, %up, %down : {lanes}i1>, {wide}
        %twice = arith.addi %more, %once : {wide}
        %scaled = arith.{op} {"%twice" if twice else "%once"}, %s : {wide}
        %r = arith.trunci %scaled : {wide} to {lanes}i32>
        return %r : {lanes}i32>
    }}"""


@pytest.mark.parametrize("seed", range(24))
def test_a_rescale_of_few_bits_needs_no_wide_product(seed):
    rng = random.Random(seed)
    bits, zeros, shift = rng.choice((8, 9, 15)), rng.choice((0, 0, 7, 20, 30)), rng.choice((24, 31, 33, 38, 45))
    multiplier = rng.randrange(1 << 30, 1 << 31) >> zeros << zeros
    text = rescale(bits, multiplier, shift, shift > 31, "shrui" if shift < 32 and seed % 2 else "shrsi")
    module = reread(text, CPU)
    assert 64 not in widths(module, arith.MulI)
    assert same_results(text, module, np.arange(-1 << bits - 1, 1 << bits - 1))


def test_a_quantized_model_keeps_every_bit():
    passes = (
        "func.func(tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith{include-apply-rescale=true}), tosa-to-tensor"
    )
    model = (DATA / "models" / "tflite_int8.mlir").read_text()
    text = run_tool("mlir-opt-22", model, f"--pass-pipeline=builtin.module({passes})")
    original, rng = compiled(text), np.random.default_rng(0)
    shape = original.inputs[0].shape
    inputs = [np.full(shape, -128), np.full(shape, 127), *[original.sample(rng)[0] for _ in range(20)]]
    for pipeline in CPU, HARDWARE:
        narrowed = compiled(optimized(text, pipeline))
        assert all(all(map(np.array_equal, original(image), narrowed(image))) for image in inputs)


def test_figures_count_trips_and_what_is_written():
    figures = bit_work(rewright.parse(kernel("sharpen_vector")))
    assert figures == {"lanes x bits": 256 * 32 * (5 * 32 + 4 * 8), "casts": 256 * 4, "memory bits": 8192 * 8}
    assert bit_work(rewright.parse(kernel("rescale_trailing_zeros")))["lanes x bits"] == 64 * 1024 * 3 * (32 + 64)


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (SUM.format(sign="u", trips=258), "'affine.for' stays at i32: .* from 0 to 65790, which takes 17 bits"),
        (kernel("dot_vector"), "'arith.muli' stays at i32: one instruction multiplies"),
        (BUFFER.format(more="func.call @look(%buffer) : (memref<4xi32>) -> ()"), "stays at i32: its buffer"),
    ],
    ids=["bounds", "idiom", "escape"],
)
def test_remarks_say_why_a_value_stays_wide(text, remark):
    assert not rewright.optimize(rewright.parse(text), CPU)
    assert re.search(remark, "\n".join(rewright.optimize(rewright.parse(text), "minimize-bitwidths{explain}")))


def test_an_unknown_target_is_explained():
    with pytest.raises(Error, match="'target' of 'minimize-bitwidths' takes cpu or hardware, not 'gpu'"):
        rewright.optimize(rewright.parse(""), "minimize-bitwidths{target=gpu}")
