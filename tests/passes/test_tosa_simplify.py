"""`tosa-simplify` keeps the results, removes what it should, and changes nothing on a second run."""

import math
from pathlib import Path

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.dialects import tosa
from rewright.semantics import run
from support import commands
from support.tools import compiled, run_tool
from support.tosa_graphs import TO_NCHW, TO_NHWC, Builder, random_graph, sizes, work
from support.tosa_networks import Layers, assert_close, random_network

DEMOTING = "tosa-simplify{demote-f64}"


def simplify(text, pipeline="tosa-simplify"):
    """The module after the pass, and the remarks."""
    module = ir.parse(text)
    remarks = rewright.optimize(module, pipeline)
    ir.verify(module)
    again = ir.parse(ir.to_text(module))
    rewright.optimize(again, pipeline)
    assert ir.to_text(again) == ir.to_text(module)
    return module, "\n".join(map(str, remarks))


def simplified(graph, pipeline="tosa-simplify"):
    module, _ = simplify(graph.text, pipeline)
    assert_close(run(module, *graph.inputs), run(graph.text, *graph.inputs))
    return module


def block(b, x, channels, kernel=1, depthwise=False, activate=True):
    """A convolution, a batch norm and ReLU6 on NCHW, as torch-mlir exports them."""
    y = b.batch_norm(b.transpose(b.conv(b.transpose(x, TO_NHWC), channels, kernel, depthwise), TO_NCHW))
    return b.relu6(y) if activate else y


@pytest.mark.parametrize("seed", range(60))
def test_random_graphs(seed):
    element = ["f32", "i8", "f32", "i32", "f16"][seed % 5]
    graph = random_graph(seed, 12, element=element, regions=seed % 2 * 2, dynamic=seed % 3 == 0)
    before = ir.parse(graph.text)
    rewright.optimize(before, "canonicalize,cse")
    assert work(simplified(graph)).count("transpose") <= work(before).count("transpose")


def test_mlir_accepts_the_output():
    graphs = [random_graph(seed, regions=True, dynamic=seed % 2 == 1) for seed in range(100, 110)]
    run_tool("mlir-opt-22", "\n// -----\n".join(ir.to_text(simplify(g.text)[0]) for g in graphs), "--split-input-file")


@pytest.mark.parametrize("element", ["f32", "i8"])
def test_machine_code_agrees(element):
    graph = random_graph(7, 16, element=element)
    assert_close(compiled(ir.to_text(simplify(graph.text)[0]))(*graph.inputs), compiled(graph.text)(*graph.inputs))


@pytest.mark.parametrize(("batch", "size", "edge"), [(1, 5, "transpose"), (None, 5, "transpose"), (1, 1, "reshape")])
def test_inverted_residuals_keep_only_their_outer_transposes(batch, size, edge):
    b = Builder()
    x = block(b, b.argument((batch, 3, size, size)), 4, 3)
    for _ in range(3):
        x = b.binary("add", x, block(b, block(b, block(b, x, 6), 2, 3, depthwise=True), 4, activate=False))
    residual = ["conv2d", "clamp", "depthwise_conv2d", "clamp", "conv2d", "add"]
    assert work(simplified(b.finish(x))) == [edge, "conv2d", "clamp", *residual * 3, edge]


def test_squeeze_and_excitation():
    b = Builder()
    x = block(b, b.argument((1, 3, 4, 4)), 4)
    gate = b.op("sigmoid", [block(b, b.reduce("sum", b.reduce("sum", x, 2), 3), 4, activate=False)])
    left = work(simplified(b.finish(block(b, b.binary("mul", x, gate), 2))))
    assert left.count("transpose") == 2 and "reshape" not in left


def test_a_transpose_stays_on_the_smaller_side():
    b = Builder()
    x = b.op("tile", [b.transpose(b.argument((2, 3)), (1, 0)), [4, 4]], (12, 8))
    assert work(simplified(b.finish(x))) == ["transpose", "tile"]


def test_a_value_added_to_its_own_transpose():
    b = Builder()
    x = b.op("exp", [b.transpose(b.argument((3, 3, 3)), (1, 2, 0))])
    y = b.transpose(b.binary("add", x, b.transpose(x, (0, 2, 1))), (2, 0, 1))
    assert work(simplified(b.finish(y))) == ["exp", "transpose", "add"]


def test_reshapes_merge_through_a_bias():
    b = Builder()
    x = b.reshape(b.argument((1, 4, 6)), (4, 6))
    y = b.reshape(b.clamp(b.binary("add", x, b.per_axis(x, 1)), 0, 1), (1, 4, 6))
    assert work(simplified(b.finish(y))) == ["add", "clamp"]


def test_a_lone_batch_norm_becomes_two_ops():
    b = Builder()
    assert work(simplified(b.finish(b.batch_norm(b.argument((2, 3, 4)))))) == ["mul", "add"]


def test_zeros_and_sums_of_one_lane_go():
    b = Builder()
    x = b.reduce("sum", b.binary("add", b.argument((2, 1)), b.const([[0]], "f32")), 1)
    assert not work(simplified(b.finish(x)))


def test_a_large_shift_is_not_reassociated():
    b = Builder()
    mask = b.binary("mul", b.binary("sub", b.const([1], "f32"), b.argument((2,))), b.const([-3e38], "f32"))
    graph = b.finish(b.binary("add", mask, b.const([5], "f32")))
    assert run(simplify(graph.text)[0], np.ones(2, np.float32))[0].tolist() == [5, 5]


def test_a_scale_that_is_not_per_channel_stays():
    b = Builder()
    x = b.conv(b.argument((1, 3, 3, 3)), 3)
    assert work(simplified(b.finish(b.binary("mul", x, b.per_axis(x, 2))))) == ["conv2d", "mul"]


@pytest.mark.parametrize("mode", ["PROPAGATE", "IGNORE"])
@pytest.mark.parametrize("names", [["maximum"], ["minimum"], ["maximum", "minimum"], ["minimum", "maximum"]])
def test_clamps_keep_nan_infinity_and_signed_zero(names, mode):
    b = Builder()
    x = b.argument((7,))
    for name in names:
        x = b.op(name, [x, b.const([6 * (name == "minimum")], "f32")], attributes=f"nan_mode = {mode}")
    text, values = b.finish(x).text, np.array([math.nan, math.inf, -math.inf, -0.0, 0.0, 3, 7], np.float32)
    module, _ = simplify(text)
    assert str(run(module, values)) == str(run(text, values))
    assert (work(module) == ["clamp"]) == (mode == "PROPAGATE" or names[0] == "maximum")


def test_resources_are_folded_and_leave_the_file():
    blob = "0x04000000" + np.arange(6, dtype=np.float32).tobytes().hex()
    b = Builder()
    b.lines.append('%w = "tosa.const"() <{values = dense_resource<old> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>')
    weights = b.argument((2, 3))._replace(name="%w")
    graph = b.finish(b.op("exp", [b.transpose(weights, (1, 0))]))
    module = simplified(
        graph._replace(text=graph.text + f'{{-# dialect_resources: {{builtin: {{old: "{blob}"}}}} #-}}')
    )
    assert not work(module) and "resource" not in ir.to_text(module)


def test_quantized_weights_are_transposed():
    quantized = "!quant.uniform<i8:f32, 0.5>"
    module, _ = simplify(f"""func.func @main() -> tensor<2x2x{quantized}> {{
      %w = tosa.const values(dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>) : () -> tensor<2x2x{quantized}>
      %t = tosa.transpose %w perms([1, 0]) : (tensor<2x2x{quantized}>) -> tensor<2x2x{quantized}>
      return %t : tensor<2x2x{quantized}>
    }}""")
    assert [op.values.elements for op in module.walk(tosa.Const)] == [(1, 3, 2, 4)]


def scaled_convolution(b, weights, scale=2):
    element, zero = weights.element, b.const([0], weights.element)
    window = f"pad = {sizes([0] * 4)}, stride = {sizes([1, 1])}, dilation = {sizes([1, 1])}, acc_type = f32"
    x = b.argument((1, 1, 1, weights.shape[3]), element)
    y = b.op("conv2d", [x, weights, zero, zero, zero], (1, 1, 1, weights.shape[0]), None, window)
    return b.binary("mul", y, b.const([[[[scale]]]], element))


def elided(b):
    b.lines.append(
        '%w = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>'
    )
    return [b.transpose(b.argument((2, 3))._replace(name="%w"), (1, 0))]


def unranked(b):
    x = b.argument((2, 3))
    b.lines.append(f"%u = tosa.transpose {x.name} perms([1, 0]) : ({x.type}) -> tensor<*xf32>")
    b.lines.append(f"%e = tosa.exp %u : (tensor<*xf32>) -> {x._replace(shape=(3, 2)).type}")
    return [x._replace(name="%e", shape=(3, 2))]


@pytest.mark.parametrize(
    ("build", "remark"),
    [
        (lambda b: [scaled_convolution(b, b.argument((2, 1, 1, 2)))], "weights are not a readable constant"),
        (lambda b: [scaled_convolution(b, b.const([[[[300, 1]]]], "f16"), 300)], "would not fit f16"),
        (lambda b: [scaled_convolution(b, b.weights((200, 1, 1, 200), "f16", 300), 300)], "would not fit f16"),
        (lambda b: [w := b.weights((70, 1, 1, 70), "f32"), scaled_convolution(b, w)], "have other users"),
        (lambda b: [w := b.weights((70, 70), "f32"), b.transpose(w, (1, 0))], "has other users"),
        (lambda b: [b.op("tile", [b.weights((2,), "f32"), [9999]], (19998,))], "the file would grow"),
        (lambda b: [b.op("intdiv", [b.const([1], "i32"), b.const([0], "i32")])], "not defined"),
        (elided, "does not hold its data"),
        (unranked, "must be ranked"),
    ],
)
def test_what_cannot_be_done_is_left_with_a_remark(build, remark):
    b = Builder()
    text = b.finish(*build(b)).text
    module, remarks = simplify(text)
    assert remark in remarks and work(module) == work(ir.parse(text))


def test_an_exported_int8_model_stays_bit_exact():
    model = Path(__file__).parents[1] / "data/models/tflite_int8.mlir"
    with np.load(model.with_suffix(".npz")) as saved:
        for module in (model.read_text(), simplify(model.read_text())[0]):
            assert_close(run(module, saved["arg0"]), [saved["out0"], saved["out1"]])


@pytest.mark.parametrize("seed", range(40))
def test_random_networks(seed):
    graph = random_network(seed, element="f16" if seed % 5 == 0 else "f32", regions=seed % 2, dynamic=seed % 3 == 0)
    assert "f64" not in str(simplified(graph, DEMOTING))
    if seed % 4 == 0:
        simplified(graph)


@pytest.mark.parametrize("element", ["f32", "f16"])
@pytest.mark.parametrize(
    ("layer", "shape", "left"),
    [
        (lambda b, x: b.dense(x, 3), (2, 4), ["reshape", "matmul", "add", "reshape"]),
        (lambda b, x: b.grouped_conv(x, 2), (1, 2, 2, 4), ["slice", "slice", "conv2d", "conv2d", "concat"]),
        (lambda b, x: b.grouped_conv(x, 70), (1, 1, 1, 140), ["slice", "slice", "conv2d", "conv2d", "concat"]),
        (lambda b, x: b.transposed_conv(x, 3), (1, 2, 2, 4), ["transpose_conv2d", "slice"]),
    ],
)
def test_batch_norms_fold_into_each_kind_of_layer(layer, shape, left, element):
    b = Layers()
    y = layer(b, b.argument(shape, element))
    assert work(simplified(b.finish(b.wide_batch_norm(y, len(shape) - 1)))) == left


def test_large_weights_that_are_widened_stay_narrow():
    b = Layers()
    weights = b.cast(b.weights((1, 300, 300), "f16", 0.05), "f32")
    y = b.cast(b.matmul(b.cast(b.argument((1, 2, 300), "f16"), "f32"), weights), "f16")
    scaled = b.binary("mul", b.cast(y, "f32"), b.const([[np.linspace(0.5, 2, 300)]], "f32"))
    module = simplified(b.finish(b.cast(b.binary("add", scaled, b.per_axis(scaled, 2)), "f16")))
    assert work(module) == ["cast", "cast", "matmul", "add", "cast"]
    assert "dense" in next(line for line in str(module).splitlines() if line.endswith("tensor<1x300x300xf16>"))


def test_a_scale_that_needs_a_wider_type_stays_in_it():
    b = Layers()
    y = b.with_number("mul", b.cast(b.conv(b.argument((1, 2, 2, 64), "f16"), 2), "f32"), 200_000)
    assert work(simplified(b.finish(y))) == ["conv2d", "cast", "mul"]
    small = b.with_number("minimum", b.op("abs", [b.argument((1, 2, 2))]), 1e-5)
    product = b.cast(b.matmul(b.reshape(y, (1, 4, 2)), small), "f16")
    assert "mul" in work(simplified(b.finish(product)))


def test_weights_are_not_rounded_more_than_the_result():
    b = Layers()
    y = b.matmul(b.argument((1, 2, 300)), b.cast(b.weights((1, 300, 300), "f16"), "f32"))
    module, remarks = simplify(b.finish(b.with_number("mul", y, 0.3)).text)
    assert "mul" in work(module) and "less precise" in remarks


@pytest.mark.parametrize("weights_first", [False, True])
@pytest.mark.parametrize("axis", [None, 1, 2])
@pytest.mark.parametrize("is_before", [False, True])
def test_a_scale_folds_into_the_matmul_beside_it(weights_first, axis, is_before):
    b = Layers()

    def scaled(x):
        return b.with_number("mul", x, 0.3) if axis is None else b.binary("mul", x, b.per_axis(x, axis))

    x, weights = b.argument((1, 3, 3)), b.weights((1, 3, 3), "f32")
    x = scaled(x) if is_before else x
    y = b.matmul(weights, x) if weights_first else b.matmul(x, weights)
    folds = axis in (None, 1 if weights_first else 2)
    assert ("mul" not in work(simplified(b.finish(y if is_before else scaled(y))))) == folds


def test_a_scale_folds_into_all_of_its_matmuls_or_none():
    for other in ("matmul", "exp"):
        b = Layers()
        x = b.argument((2, 3))
        x = b.binary("mul", x, b.per_axis(x, 1))
        graph = b.finish(b.dense(x, 2), b.dense(x, 4) if other == "matmul" else b.op("exp", [x]))
        assert ("mul" in work(simplified(graph))) == (other == "exp")


def test_a_transformer_block_loses_its_doubles_and_its_scale():
    b = Layers()
    graph = b.finish(b.attention(b.argument((1, 3, 6))))
    left = work(simplified(graph, DEMOTING))
    assert (left.count("cast"), left.count("reduce_sum"), left.count("mul")) == (0, 3, 6)
    assert "`demote-f64`" in simplify(graph.text)[1]


def test_a_batch_shares_its_weights():
    b = Layers()
    weights = b.op("tile", [b.weights((1, 70, 70), "f32"), [3, 1, 1]], (3, 70, 70))
    assert work(simplified(b.finish(b.matmul(b.argument((3, 2, 70)), weights)))) == ["reshape", "matmul", "reshape"]


@pytest.mark.parametrize(
    ("build", "remark"),
    [
        (lambda b: b.cast(b.op("exp", [b.argument((2,), "f64")]), "f32"), "from outside"),
        (lambda b: b.op("exp", [b.cast(b.argument((2,)), "f64")]), "used outside"),
        (lambda b: b.cast(b.with_number("add", b.cast(b.argument((2,)), "f64"), 1e-60), "f32"), "does not fit f32"),
    ],
)
def test_doubles_that_the_program_asks_for_stay(build, remark):
    b = Layers()
    text = b.finish(build(b)).text
    module, remarks = simplify(text, DEMOTING)
    assert remark in remarks and work(module) == work(ir.parse(text))
    assert "demote-f64" not in simplify(text)[1]


def test_a_clamp_is_demoted_with_its_bounds():
    b = Layers()
    graph = b.finish(b.cast(b.clamp(b.cast(b.argument((9,)), "f64"), -0.1, 0.3), "f32"))
    assert work(simplified(graph, DEMOTING)) == ["clamp"]


def test_transposes_cancel_around_an_op_with_another_user():
    b = Layers()
    y = b.clamp(b.transpose(b.argument((1, 3, 3, 2)), TO_NCHW), 0, 1)
    graph = b.finish(b.conv(b.transpose(y, TO_NHWC), 2), b.join_along(1, b.argument(y.shape), y))
    assert work(simplified(graph)).count("transpose") == 1


def test_a_chain_of_constants_may_grow_before_it_shrinks():
    b = Layers()
    grown = b.binary("mul", b.weights((100, 1), "f32"), b.weights((1, 100), "f32"))
    kept = b.op("tile", [b.weights((2,), "f32"), [9999]], (19998,))
    assert not work(simplified(b.finish(b.reduce("sum", b.op("tanh", [grown]), 0))))
    assert work(simplified(b.finish(b.reduce("max", kept, 0), kept))) == ["tile"]


@pytest.mark.parametrize(("indices", "left"), [([[0, 1, 2]] * 2, []), ([[0, 1, 2], [0, 2, 1]], ["gather"])])
def test_a_gather_of_every_row_in_order_goes(indices, left):
    b = Layers()
    assert work(simplified(b.finish(b.op("gather", [b.argument((2, 3, 4)), b.const(indices, "i32")])))) == left


def index_arithmetic(seed):
    """Small constants, rearranged at random."""
    b = Layers(seed)
    x = b.weights((2, 3, 2), b.random.choice(["i8", "i32", "f32"]))
    for _ in range(6):
        axis = b.random.randrange(3)
        doubled = [size * 2 if i == axis else size for i, size in enumerate(x.shape)]
        padding = [x.shape[axis] * (i == 2 * axis + seed % 2) for i in range(6)]
        rows = b.numbers.integers(0, x.shape[1], (x.shape[0], 3))
        x = b.random.choice(
            [
                b.transpose(x, b.random.sample(range(3), 3)),
                b.op("reverse", [x], attributes=f"axis = {axis} : i32"),
                b.op("tile", [x, [1 + (i == axis) for i in range(3)]], doubled),
                b.op("pad", [x, padding, b.const([7], x.element)], doubled),
                b.join_along(axis, b.weights(x.shape, x.element), x),
                b.cut(x, axis, x.shape[axis] // 2, (x.shape[axis] + 1) // 2),
                b.op("gather", [x, b.const(rows, "i32")], (x.shape[0], 3, x.shape[2])),
                b.binary("sub", b.per_axis(x, axis), x),
                b.reduce("sum", b.with_number("mul", x, 50), axis) if x.element != "f32" else x,
            ]
        )
    return b.finish(x)


@pytest.mark.parametrize("seed", range(30))
def test_small_constants_fold_to_what_the_ops_mean(seed):
    graph = index_arithmetic(seed)
    module, _ = simplify(graph.text)
    assert not work(module)
    np.testing.assert_array_equal(run(module)[0], run(graph.text)[0])


def test_python_is_started_only_to_compute_large_weights():
    def imports(text):
        flags = "--tosa-infer-shapes", "--tosa-to-dataflow=demote-f64=true", "--hls-outline-nodes"
        done = commands.opt(*flags, text=text, env={"PYTHONPROFILEIMPORTTIME": "1"})
        return {line.split()[-1] for line in done.stderr.splitlines() if line.startswith("import time")}

    b = Layers()
    large = imports(b.finish(block(b, b.argument((1, 200, 1, 1)), 200)).text)  # This also makes the pack.
    assert "numpy" in large and "ml_dtypes" not in large
    examples = [(commands.ROOT / f"examples/{name}.mlir").read_text() for name in ("residual", "encoder")]
    assert not any(imports(text) for text in [*examples, *(index_arithmetic(seed).text for seed in range(5))])
