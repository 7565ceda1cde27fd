"""What TOSA's ops compute: against LLVM's machine code, and against definitions where LLVM has no lowering."""

import itertools
import math
import re

import numpy as np
import pytest

from rewright.semantics import CannotRun, UndefinedBehaviour, run
from support.tools import compiled
from support.tosa_graphs import Builder, random_graph, sizes

SPECIAL = [math.nan, math.inf, -math.inf, 0.0, -0.0, 0.5, 1.5, -2.5, 127.5, -300.0, 3e9, 1e-3]
NAN_MODES = ("nan_mode = PROPAGATE", "nan_mode = IGNORE")


def any_integers(shape, width, seed=0):
    rng, half = np.random.default_rng(seed), 1 << width - 1
    values = np.where(
        rng.random(shape) < 0.2, rng.choice([-half, -1, 0, half - 1], shape), rng.integers(-half, half, shape)
    )
    return values.astype(f"i{width // 8}")


def assert_like_llvm(graph, *inputs, tolerance=1e-5):
    inputs = inputs or graph.inputs
    for position, (ours, theirs) in enumerate(
        zip(run(graph.text, *inputs), compiled(graph.text)(*inputs), strict=True)
    ):
        assert not np.ma.is_masked(ours), f"result {position}"
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=f"result {position}")
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=f"result {position}")


def test_floats_lane_by_lane():
    b = Builder()
    x, y = b.argument((12, 1)), b.argument((1, 12))
    names = "abs ceil floor exp log erf tanh sin cos reciprocal rsqrt sigmoid identity"
    results = [b.op(name, [x]) for name in names.split()]
    results += [b.binary(name, x, y) for name in ("add", "sub", "mul", "pow")]
    results += [b.op(name, [x, y], (12, 12), "i1") for name in ("equal", "greater", "greater_equal")]
    results += [b.op("select", [results[-1], x, y], (12, 12), "f32"), b.op("negate", [x, *[b.const([0], "f32")] * 2])]
    for mode in NAN_MODES:
        results += [b.op(name, [x, y], (12, 12), None, mode) for name in ("maximum", "minimum")]
        results.append(b.op("clamp", [x], attributes=f"min_val = -1.0 : f32, max_val = 6.0 : f32, {mode}"))
    values = np.array(SPECIAL, np.float32)
    assert_like_llvm(b.finish(*results), values[:, None], values[None])


@pytest.mark.parametrize("width", [8, 16, 32])
def test_integers_lane_by_lane(width):
    b, element = Builder(), f"i{width}"
    x, y, amount = (b.argument((64,), element) for _ in range(3))
    results = [b.op(name, [x]) for name in ("abs", "bitwise_not", "clz")] + [b.clamp(x, -7, 100)]
    names = "add sub mul maximum minimum bitwise_and bitwise_or bitwise_xor"
    results += [b.binary(name, x, y) for name in names.split()]
    results += [b.op(name, [x, amount]) for name in ("logical_left_shift", "logical_right_shift")]
    results += [b.op("arithmetic_right_shift", [x, amount], attributes=f"round = {r}") for r in ("true", "false")]
    flags = [b.op(name, [x, y], element="i1") for name in ("equal", "greater", "greater_equal")]
    results += [
        *flags,
        b.op("logical_not", flags[:1]),
        *(b.op(f"logical_{n}", flags[1:]) for n in ("and", "or", "xor")),
    ]
    results += [b.op("cast", [x], element=target) for target in ("i1", "i8", "i16", "i32", "f32")]
    results += [b.op("cast", [flags[1]], element=element), b.op("mul", [x, y, b.const([0], "i8")], element="i32")]
    results.append(b.op("negate", [x, *(b.const([zp * (width == 8)], element) for zp in (5, -9))]))
    if width == 32:
        results += [b.op("mul", [x, y, b.const([31], "i8")]), b.op("intdiv", [x, b.const([-7], "i32")])]
    assert_like_llvm(b.finish(*results), any_integers(64, width), any_integers(64, width, 1), np.arange(64) % width)


def test_casts_of_floats_round_to_even_and_saturate():
    b = Builder()
    x = b.argument((11,))
    graph = b.finish(*(b.op("cast", [x], element=target) for target in ("i1", "i8", "i16", "i32", "f64")))
    assert_like_llvm(graph, np.array(SPECIAL[1:], np.float32))


def test_reductions():
    b = Builder()
    x, n = b.argument((6, 5)), b.argument((6, 5), "i32")
    results = [b.reduce(name, v, axis) for name in ("sum", "product") for v in (x, n) for axis in (0, 1)]
    results += [b.reduce(name, b.op("cast", [n], element="i1"), 1) for name in ("all", "any")]
    for v, mode in itertools.product((x, n), NAN_MODES):
        results += [b.reduce(name, v, 1, f", {mode}") for name in ("max", "min")]
        results.append(b.op("argmax", [v], (6,), "i32", f"axis = 1 : i32, {mode}"))
    graph = b.finish(*results)
    floats = graph.inputs[0]
    floats[0], floats[1, [1, 3]], floats[2, [0, 4]] = math.nan, math.nan, 7
    assert_like_llvm(graph, floats, any_integers((6, 5), 32))


def test_narrow_floats_are_summed_in_f32():
    b = Builder()
    graph = b.finish(b.reduce("sum", b.argument((4097,), "f16"), 0))
    assert run(graph.text, np.ones(4097, np.float16))[0].tolist() == [4096]


def test_movement():
    b = Builder()
    x, rows = b.argument((2, 5, 3), "i32"), b.argument((2, 2, 3), "i32")
    indices = b.const([[4, 0], [1, 3]], "i32")
    graph = b.finish(
        b.op("reshape", [x, [-1, 6]], (5, 6)),
        b.transpose(x, (2, 0, 1)),
        b.op("reverse", [x], attributes="axis = 1 : i32"),
        b.op("concat", [x, rows], (2, 7, 3), attributes="axis = 1 : i32"),
        b.op("slice", [x, [1, 2, 0], [1, 3, 2]], (1, 3, 2)),
        b.op("pad", [x, [0, 1, 2, 0, 1, 1], b.const([77], "i32")], (3, 7, 5)),
        b.op("tile", [x, [2, 1, 3]], (4, 5, 9)),
        b.op("gather", [x, indices], rows.shape),
        b.op("scatter", [x, indices, rows]),
    )
    assert_like_llvm(graph)


@pytest.mark.parametrize("element", ["f32", "i8"])
def test_windows_and_products(element):
    b, wide = Builder(), "f32" if element == "f32" else "i32"
    x, volume = b.argument((2, 7, 6, 3), element), b.argument((1, 3, 4, 3, 2), element)
    zps = [b.const([zp * (element == "i8")], element) for zp in (-100, 17)]
    bias, window = b.weights([6], wide), f"pad = {sizes([2, 0, 1, 1])}, stride = {sizes([2, 1])}"
    conv = f"{window}, dilation = {sizes([1, 2])}, acc_type = {wide}"
    conv3d = f"pad = {sizes([1, 0, 0, 0, 0, 1])}, stride = {sizes([1, 2, 1])}, dilation = {sizes([2, 1, 1])}"
    pool = f"{window}, kernel = {sizes([3, 3])}"
    graph = b.finish(
        b.op("conv2d", [x, b.weights((6, 3, 2, 3), element), bias, *zps], (2, 4, 6, 6), wide, conv),
        b.op("depthwise_conv2d", [x, b.weights((3, 2, 3, 2), element), bias, *zps], (2, 4, 6, 6), wide, conv),
        b.op(
            "conv3d",
            [volume, b.weights((6, 2, 2, 2, 2), element), bias, *zps],
            (1, 2, 2, 3, 6),
            wide,
            f"{conv3d}, acc_type = {wide}",
        ),
        b.op("matmul", [b.reshape(x, (2, 7, 18)), b.weights((2, 18, 4), element), *zps], (2, 7, 4), wide),
        b.op("max_pool2d", [x], (2, 4, 6, 3), None, pool),
        b.op("avg_pool2d", [x, *zps], (2, 4, 6, 3), None, f"{pool}, acc_type = {wide}"),
    )
    assert_like_llvm(graph, *([any_integers(a.shape, 8) for a in graph.inputs] if element == "i8" else []))


def test_max_pool_and_nan():
    b = Builder()
    x = b.argument((1, 1, 4, 1))
    window = f"kernel = {sizes([1, 2])}, stride = {sizes([1, 1])}, pad = {sizes([0, 0, 0, 1])}"
    graph = b.finish(*(b.op("max_pool2d", [x], attributes=f"{window}, {mode}") for mode in NAN_MODES))
    propagated, ignored = run(graph.text, np.array([1, math.nan, math.nan, -math.inf], np.float32).reshape(x.shape))
    np.testing.assert_array_equal(propagated.ravel(), [math.nan, math.nan, math.nan, -math.inf])
    np.testing.assert_array_equal(ignored.ravel(), [1, math.nan, -math.inf, -math.inf])


@pytest.mark.parametrize("pad", [(0, 0, 0, 0), (-1, 2, 1, -1)])
def test_transposed_convolution(pad):
    b = Builder()
    x, weight, bias = b.argument((1, 3, 2, 2), "i8"), b.argument((4, 3, 2, 2), "i8"), b.argument((4,), "i32")
    shape = (1, 7 + sum(pad[:2]), 5 + sum(pad[2:]), 4)
    attributes = f"out_pad = {sizes(pad)}, stride = {sizes([2, 3])}, acc_type = i32"
    zps = [b.const([3], "i8"), b.const([-2], "i8")]
    graph = b.finish(b.op("transpose_conv2d", [x, weight, bias, *zps], shape, "i32", attributes))
    image, weights, biases = (array.astype(int) for array in graph.inputs)
    want = np.zeros(shape, int) + biases
    for y, x, ky, kx in np.ndindex(3, 2, 3, 2):
        if 0 <= (row := 2 * y + pad[0] + ky) < shape[1] and 0 <= (column := 3 * x + pad[2] + kx) < shape[2]:
            want[0, row, column] += (weights[:, ky, kx] + 2) @ (image[0, y, x] - 3)
    np.testing.assert_array_equal(run(graph.text, *graph.inputs)[0], want)


def test_rescale_and_tables():
    b = Builder()
    wide, middle, narrow = (b.argument((40, 3), element) for element in ("i32", "i16", "i8"))

    def rescale(x, element, multiplier, shift, zps, mode="SINGLE", unsigned=("false", "false")):
        scale32 = max(multiplier) >= 1 << 15
        operands = [x, b.const(multiplier, "i32" if scale32 else "i16"), b.const(shift, "i8")]
        operands += [b.const(zps[:1], x.element), b.const(zps[1:], element)]
        flags = f"scale32 = {scale32}, per_channel = {len(shift) > 1}, ".lower()
        flags += f"input_unsigned = {unsigned[0]}, output_unsigned = {unsigned[1]}, rounding_mode = {mode}_ROUND"
        return b.op("rescale", operands, None, element, flags)

    graph = b.finish(
        *(
            rescale(wide, "i8", [1 << 30, 1234567890, 2**31 - 1], [53, 54, 55], [0, -7], m)
            for m in ("SINGLE", "DOUBLE")
        ),
        rescale(narrow, "i32", [1 << 30], [32], [-128, 0], "DOUBLE"),
        rescale(middle, "i16", [19689], [14], [0, 0]),
        rescale(narrow, "i8", [1 << 30], [30], [-128, 0], unsigned=("true", "false")),
        rescale(narrow, "i8", [1 << 30], [29], [3, -128], unsigned=("false", "true")),
        b.op("table", [narrow, b.const(any_integers(256, 8), "i8")]),
        b.op("table", [middle, b.const(any_integers(513, 16) // 2, "i16")], element="i32"),
    )
    assert_like_llvm(graph, *(any_integers((40, 3), width) for width in (32, 16, 8)))


@pytest.mark.parametrize("element", ["f32", "i8"])
def test_resize(element):
    b = Builder()
    x, results = b.argument((1, 3, 4, 2), element), []
    for mode, output in (("NEAREST_NEIGHBOR", element), ("BILINEAR", "i32" if element == "i8" else element)):
        # Before the first lane, LLVM extrapolates integers where TOSA repeats the edge.
        grid = ([1, 2], [3, 6]) if output == "i32" else ([-1, -2], [1, 2])
        results.append(b.op("resize", [x, [4, 2, 6, 2], *grid], (1, 6, 12, 2), output, f"mode = {mode}"))
        results.append(b.op("resize", [x, [1, 2, 2, 3], [0, 0], [0, 0]], (1, 2, 3, 2), output, f"mode = {mode}"))
    assert_like_llvm(b.finish(*results))


def test_fourier_transforms():
    b, t = Builder(), "tensor<1x4x8xf32>"
    x, y = b.argument((1, 4, 8)), b.argument((1, 4, 8))
    b.lines += [
        f"%f:2 = tosa.fft2d {x.name}, {y.name} {{inverse = false}} : ({t}, {t}) -> ({t}, {t})",
        f"%i:2 = tosa.fft2d {x.name}, {y.name} {{inverse = true}} : ({t}, {t}) -> ({t}, {t})",
        f"%r:2 = tosa.rfft2d {x.name} : ({t}) -> (tensor<1x4x5xf32>, tensor<1x4x5xf32>)",
    ]
    results = [x._replace(name=f"%{n}#{i}", shape=(1, 4, 5 if n == "r" else 8)) for n in "fir" for i in (0, 1)]
    assert_like_llvm(b.finish(*results), tolerance=1e-4)


@pytest.mark.parametrize(("seed", "element"), list(enumerate(["f32", "f32", "i8", "i32"])))
def test_random_graphs_with_branches_and_loops(seed, element):
    assert_like_llvm(random_graph(seed, 12, element=element, regions=True), tolerance=1e-3)


@pytest.mark.parametrize("element", ["f8E4M3FN", "f4E2M1FN", "!tosa.mxint8"])
def test_block_scaled_formats(element):
    plain, blocks = "tensor<1x2x64xf32>", f"tensor<1x2x64x{element}>, tensor<1x2x2xf8E8M0FNU>"
    text = f"""func.func @main(%x: {plain}) -> ({plain}, tensor<1x2x2xf32>) {{
      %d, %s = tosa.cast_to_block_scaled %x block_size<BLOCK_SIZE_32> : ({plain}) -> ({blocks})
      %y = tosa.cast_from_block_scaled %d, %s block_size<BLOCK_SIZE_32> : ({blocks}) -> {plain}
      %p = tosa.matmul_t_block_scaled %d, %s, %d, %s block_size<BLOCK_SIZE_32>
        : ({blocks}, {blocks}) -> tensor<1x2x2xf32>
      return %y, %p : {plain}, tensor<1x2x2xf32>
    }}"""
    x = (np.resize([0, 1, -2, 3, 4, -6], (4, 32)) * [[1], [1024], [0.125], [0]]).astype(np.float32).reshape(1, 2, 64)
    restored, products = run(text, x)
    np.testing.assert_array_equal(restored, x)
    np.testing.assert_allclose(products[0], x[0] @ x[0].T, rtol=1e-6)


def test_variables_and_computed_shapes():
    text = """tosa.variable @total = dense<10> : tensor<6xi32>
    func.func @main(%x: tensor<?xi32>) -> tensor<?x?xi32> {
      %old = tosa.variable_read @total : tensor<6xi32>
      %sum = tosa.add %old, %x : (tensor<6xi32>, tensor<?xi32>) -> tensor<6xi32>
      tosa.variable_write @total, %sum : tensor<6xi32>
      %new = tosa.variable_read @total : tensor<6xi32>
      %size = tosa.dim %x axis(0) : (tensor<?xi32>) -> !tosa.shape<1>
      %rows = tosa.log2_floor_shape %size : (!tosa.shape<1>) -> !tosa.shape<1>
      %columns = tosa.div_ceil_shape %size, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %shape = tosa.concat_shape %rows, %columns : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
      %r = tosa.reshape %new, %shape : (tensor<6xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
      return %r : tensor<?x?xi32>
    }"""
    assert run(text, np.arange(6, dtype=np.int32))[0].tolist() == [[10, 11, 12], [13, 14, 15]]


def test_quantized_types_run_as_their_integers():
    b = Builder()
    image = b.clamp(b.conv(b.argument((1, 4, 4, 2), "i8"), 3, 3), -2, 9)
    graph = b.finish(b.op("cast", [b.transpose(image, (0, 3, 1, 2))], element="i32"), image)
    quantized = re.sub(r"(x4x\d)xi8>", r"\1x!quant.uniform<i8:f32, 0.5>>", graph.text)
    assert "!quant" in quantized
    np.testing.assert_equal(run(quantized, *graph.inputs), run(graph.text, *graph.inputs))


def test_scalars_keep_their_rank():
    b = Builder()
    x = b.argument((), "i32")
    graph = b.finish(b.binary("mul", x, x), b.op("negate", [x, *[b.const([0], "i32")] * 2]), b.rescale(x, "i8", 30))
    assert [result.tolist() for result in run(graph.text, np.int32(4))] == [16, -4, 6]


@pytest.mark.parametrize(
    ("build", "error"),
    [
        (lambda b, x: b.op("intdiv", [x, b.const([[[0]]], "i32")]), UndefinedBehaviour),
        (lambda b, x: b.op("gather", [x, b.const([[0, 2]], "i32")]), UndefinedBehaviour),
        (lambda b, x: b.op("slice", [x, [0, 1, 0], [1, 2, 3]]), UndefinedBehaviour),
        (lambda b, x: b.op("matmul", [x, x, *[b.const([0], "i32")] * 2]), UndefinedBehaviour),
        (lambda b, x: b.op("exp", [x]), CannotRun),
    ],
)
def test_what_tosa_does_not_define_is_reported(build, error):
    b = Builder()
    graph = b.finish(build(b, b.argument((1, 2, 3), "i32")))
    with pytest.raises(error, match="'tosa"):
        run(graph.text, *graph.inputs)
