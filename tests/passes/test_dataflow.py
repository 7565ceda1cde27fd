"""`tosa-node-fusion` and `tosa-to-dataflow` keep the results, make the right nodes, and settle in one run."""

import math
from functools import cache

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.define import ConstantLike, Terminator
from rewright.dialects import hls, tosa
from rewright.semantics import run
from support.tools import run_tool
from support.tosa_graphs import TO_NCHW, TO_NHWC, Builder, random_graph, sizes, work
from support.tosa_networks import Layers, random_network

FUSION, DATAFLOW = "tosa-node-fusion", "tosa-to-dataflow"
STARTERS = (tosa.Conv2D, tosa.AvgPool2D, tosa.MaxPool2D, tosa.MatMul, tosa.Add)
NETWORKS = 10_000
"""Seeds from here on give networks with attention and norms."""
HEAVY = (tosa.Convolution, tosa.Pool, tosa.MatMul)


def transform(text, pipeline):
    """The module after the pass, and the remarks."""
    module = ir.parse(text)
    remarks = rewright.optimize(module, pipeline)
    again = ir.parse(str(module))
    rewright.optimize(again, pipeline)
    assert str(again) == str(module)
    for node in module.walk(hls.Node):
        exported = node.body.entry.terminator.operands
        assert all(value.is_used for value in node.results)
        assert len(set(exported)) == len(exported)
        assert not any(isinstance(op, ConstantLike) for op in node.body.entry.ops)
    return module, "\n".join(remarks)


def contents(module):
    return [[op.name.partition(".")[2] for op in node.body.entry.ops[:-1]] for node in module.walk(hls.Node)]


def figures(module, *names):
    return [tuple(node.attribute(name).value for name in names) for node in module.walk(hls.Node)]


def edges(module):
    """For each node, the depth of its edge from each other."""
    lists = [node.attribute("edges") for node in module.walk(hls.Node)]
    return [{e.value["from"].value: e.value["depth"].value for e in found.value} if found else {} for found in lists]


def calls(module):
    return [op.attribute("order").value for op in module.walk() if op.name == "func.call"]


def tangle(seed):
    """Few kinds of op on one type, wired at random: reshapes with several users, and calls that may have effects."""
    b = Builder(seed)
    values = [b.argument((1, 2, 2, 2))]

    def call(x):
        result = x._replace(name=b.fresh())
        b.lines.append(f"{result.name} = func.call @other({x.name}) {{order = {b.count}}} : ({x.type}) -> {x.type}")
        return result

    def pick():
        return b.random.choice(values[-b.random.choice([2, 6, 20]) :])

    steps = [lambda x: b.reshape(x, x.shape), lambda x: b.binary("add", x, pick())] * 3
    steps += [call, lambda x: b.clamp(x, -2, 2), lambda x: b.transpose(x, TO_NHWC), lambda x: b.conv(x, 2)]
    steps += [lambda x: b.op("tanh", [x]), lambda x: b.binary("sub", x, pick())]
    for _ in range(24):
        values.append(b.random.choice(steps)(pick()))
    graph, type = b.finish(*values[-3:], pick()), values[0].type
    other = f"func.func private @other(%x: {type}) -> {type} {{\nreturn %x : {type}\n}}"
    return graph._replace(text=graph.text + other)


@cache
def graph_of(seed):
    if seed >= NETWORKS:
        return random_network(seed, regions=seed % 2, dynamic=seed % 3 == 0)
    if seed % 2:
        return tangle(seed)
    element = ["f32", "i8", "f16", "i32", "f32"][seed % 5]
    return random_graph(seed, element=element, regions=seed % 4, dynamic=seed % 3 == 0)


def assert_identical(module, other, inputs):
    for got, want in zip(run(module, *inputs), run(other, *inputs), strict=True):
        np.testing.assert_array_equal(got, want)


def level_above(op):
    """The highest level among the nodes of the op's block that its results reach first."""
    holders = [o for o in op.block.ops if any(o.contains(user) for value in op.results for user in value.users)]
    return max((o.attribute("level").value if isinstance(o, hls.Node) else level_above(o) for o in holders), default=0)


def products(op):
    """Counted from the weights: each is used once at each position of the image."""
    if not isinstance(op, (tosa.Convolution, tosa.MatMul)):
        return 0
    positions = op.input.type.shape[:-1] if isinstance(op, tosa.TransposeConv2D) else op.type.shape[:-1]
    matrices = op.b.type.shape[0] if isinstance(op, tosa.MatMul) else 1
    return math.prod(positions) * op.operands[1].type.count // matrices if op.type.is_static else None


def size_in_bytes(value):
    return value.type.count and value.type.count * math.ceil(value.type.width / 8)


def forms_before(value):
    while isinstance(value.op, tosa.Reshape | tosa.Transpose | tosa.Cast | tosa.Slice):
        value = value.op.operands[0]
        yield value


@pytest.mark.parametrize("seed", range(80))
def test_fusion_of_random_graphs(seed):
    graph = graph_of(seed)
    module, remarks = transform(graph.text, FUSION)
    assert_identical(module, graph.text, graph.inputs)
    assert calls(module) == calls(ir.parse(graph.text))
    for node in module.walk(hls.Node):
        assert sum(isinstance(op, STARTERS) for op in node.walk()) == 1
    left_out = 0
    for op in module.walk(tosa.TosaOp):
        if isinstance(op.parent, hls.Node):
            assert isinstance(op, (*STARTERS, tosa.Clamp, tosa.Transpose, tosa.Reshape))
        elif isinstance(op, (tosa.Clamp, tosa.Transpose)):
            assert not (isinstance(op.operands[0].op, hls.Node) and op.operands[0].block == op.block)
        elif isinstance(op, tosa.Reshape):
            left_out += any(isinstance(u.parent, hls.Node) and u.parent.block == op.block for u in op.result.users)
        else:
            assert not isinstance(op, STARTERS)
    assert remarks.count("this reshape stays outside") == left_out


@pytest.mark.parametrize("seed", [*range(60), 145, 194, 466, *range(NETWORKS, NETWORKS + 20)])
def test_partition_of_random_graphs(seed):
    graph = graph_of(seed)
    module, _ = transform(graph.text, DATAFLOW)
    simplified = ir.parse(graph.text)
    rewright.optimize(simplified, "tosa-simplify")
    assert_identical(module, simplified, graph.inputs)
    assert calls(module) == calls(ir.parse(graph.text))
    for op in module.walk(tosa.TosaOp):
        assert isinstance(op, (ConstantLike, Terminator)) or isinstance(op.parent, hls.Node)
    for node in module.walk(hls.Node):
        ops = node.body.entry.ops
        assert sum(isinstance(op, HEAVY) or bool(op.regions) for op in ops) <= 1
        assert node.attribute("level").value == 1 + level_above(node)
        exported = set(ops[-1].operands)
        assert not any(exported & set(forms_before(value)) for value in exported)
        for edge in node.attribute("edges").value if node.attribute("edges") else ():
            edge = {name: item.value for name, item in edge.value.items()}
            source = module.walk(hls.Node)[edge["from"]]
            value = source.results[edge["result"]]
            assert any(node.contains(user) for user in value.users)
            assert edge.get("bytes") == size_in_bytes(value)
            assert edge["depth"] == source.attribute("level").value - node.attribute("level").value
        macs = [None if any(products(inner) != 0 for inner in op.walk()) else products(op) for op in ops]
        lengths = [size_in_bytes(value) for value in node.results]
        for name, parts in (("macs", macs), ("output_bytes", lengths)):
            assert node.attribute(name) == (None if None in parts else ir.attribute(sum(parts)))


@pytest.mark.parametrize("pipeline", [FUSION, DATAFLOW])
def test_mlir_accepts_the_output(pipeline):
    modules = [ir.parse(graph_of(seed).text) for seed in range(16)]
    for module in modules:
        rewright.optimize(module, pipeline)
    text = "\n// -----\n".join(ir.to_text(module, generic=True) for module in modules)
    run_tool("mlir-opt-22", text, "--split-input-file", "--allow-unregistered-dialect")


def test_a_reshape_joins_its_first_node():
    b = Builder()
    x, y = b.argument((2, 2)), b.argument((4,))
    flat = b.reshape(b.reshape(x, (1, 4)), (4,))
    early = b.op("exp", [flat])
    graph = b.finish(early, b.binary("add", flat, y), b.clamp(b.binary("add", y, flat), 0, 1))
    module, _ = transform(graph.text, FUSION)
    assert contents(module) == [["reshape", "reshape", "add"], ["add", "clamp"]]
    assert work(module)[3] == "exp"


@pytest.mark.parametrize(("distance", "joins"), [(10, True), (1000, False)])
def test_users_of_a_reshape_move_only_so_far(distance, joins):
    b = Builder()
    flat = early = b.reshape(b.argument((2, 2)), (4,))
    for _ in range(distance):
        early = b.op("tanh", [early])
    module, remarks = transform(b.finish(early, b.binary("add", flat, flat)).text, FUSION)
    assert contents(module) == [["reshape", "add"] if joins else ["add"]]
    assert ("stays outside" in remarks) != joins


def test_a_residual_block_takes_one_node_for_each_convolution():
    b = Builder()

    def layer(x):
        return b.batch_norm(b.transpose(b.conv(b.transpose(x, TO_NHWC), 4, 3), TO_NCHW))

    x = b.relu6(layer(b.argument((1, 3, 8, 8))))
    text = b.finish(b.relu6(b.binary("add", x, layer(x)))).text
    module, _ = transform(text, DATAFLOW)
    assert contents(module) == [["transpose", "conv2d", "clamp"], ["conv2d", "add", "clamp", "transpose"]]
    assert figures(module, "level", "macs", "output_bytes") == [(2, 6912, 1024), (1, 9216, 1024)]
    assert figures(module, "work", "weight_bytes") == [
        (6912 + 192 + 256, 4 * (108 + 4)),
        (9216 + 3 * 256, 4 * (144 + 4)),
    ]
    fused_first = ir.parse(text)
    rewright.optimize(fused_first, f"{FUSION},{DATAFLOW}")
    assert contents(fused_first) == contents(module)


@pytest.mark.parametrize("options", ["", "{demote-f64}"])
def test_the_stages_of_attention(options):
    b = Layers()
    x, mask = b.argument((2, 3, 4)), b.with_number("mul", b.argument((2, 1, 3)), -9)
    module, _ = transform(b.finish(b.attention(b.attention(x, mask), mask)).text, DATAFLOW + options)
    shared, norm, query, key, value, scores, softmax, *_ = contents(module)
    assert shared == ["mul"] and "rsqrt" in norm and "matmul" not in norm
    assert query == value == ["matmul", "add", "reshape"] and key == [*query, "transpose"]
    assert scores == ["matmul", "add"] and softmax == ["reduce_max", "sub", "exp", "reduce_sum", "reciprocal", "mul"]
    assert edges(module)[:9] == [{}, {}, {1: 1}, {1: 1}, {1: 3}, {2: 1, 3: 1, 0: 1}, {5: 1}, {6: 1, 4: 1}, {7: 1}]
    assert edges(module)[13][0] == 7 and edges(module)[16] == {15: 1, 8: 6}
    assert all(len(node.results) == 1 for node in module.walk(hls.Node))


def test_a_pooled_value_that_gates_through_a_convolution_is_no_norm():
    b = Layers()
    x = b.conv(b.argument((1, 3, 3, 2)), 2)
    module, _ = transform(b.finish(b.binary("mul", x, b.conv(b.reduce("sum", x, 1), 2))).text, DATAFLOW)
    assert contents(module) == [["conv2d", "reduce_sum"], ["conv2d", "mul"]]


def test_a_node_exports_the_parts_of_a_value_but_not_a_part_beside_the_whole():
    b = Layers()
    x = b.conv(b.argument((1, 3, 3, 2)), 4)
    halves = [b.conv(b.cut(x, 3, first, 2), 2) for first in (0, 2)]
    assert contents(transform(b.finish(*halves).text, DATAFLOW)[0])[0] == ["conv2d", "slice", "slice"]
    module, _ = transform(b.finish(*halves, b.conv(x, 2)).text, DATAFLOW)
    assert contents(module) == [["conv2d"], ["slice", "conv2d"], ["slice", "conv2d"], ["conv2d"]]


def test_a_transpose_that_several_stages_share_is_done_once():
    b = Layers()
    x = b.conv(b.argument((1, 3, 3, 3)), 3)
    turned = b.transpose(x, TO_NCHW)
    module, _ = transform(b.finish(b.conv(x, 2), b.conv(turned, 2), b.conv(turned, 1)).text, DATAFLOW)
    assert contents(module) == [["conv2d"], ["transpose"], ["conv2d"], ["conv2d"], ["conv2d"]]


def test_costs_of_a_transposed_convolution_on_quantized_types():
    b = Builder()
    quantized = "!quant.uniform<i8:f32, 0.5>"
    operands = [b.argument((1, 4, 4, 3), quantized), b.argument((5, 2, 2, 3), quantized), b.argument((5,), "i32")]
    attributes = f"acc_type = i32, out_pad = {sizes([0] * 4)}, stride = {sizes([2, 2])}"
    y = b.op(
        "transpose_conv2d",
        [*operands, *[b.const([0], "i8")] * 2],
        (1, 8, 8, 5),
        "!quant.uniform<i32:f32, 0.25>",
        attributes,
    )
    b.sample = lambda shape, element: None
    (node,) = transform(b.finish(y).text, DATAFLOW)[0].walk(hls.Node)
    assert node.attribute("macs").value == (4 * 4 * 3) * (5 * 2 * 2)
    assert node.attribute("output_bytes").value == 8 * 8 * 5 * 4


def test_shapes_and_variables_stay_outside():
    text = """
    tosa.variable @state : tensor<4xf32>
    func.func @main(%x: tensor<?x2xf32>, %y: tensor<4xf32>) -> (tensor<?xf32>, tensor<4xf32>) {
      %e = tosa.exp %x : (tensor<?x2xf32>) -> tensor<?x2xf32>
      %rows = tosa.dim %e {axis = 0 : i32} : (tensor<?x2xf32>) -> !tosa.shape<1>
      %size = tosa.add_shape %rows, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %old = tosa.variable_read @state : tensor<4xf32>
      tosa.variable_write @state, %y : tensor<4xf32>
      %flat = tosa.reshape %e, %size : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
      return %flat, %old : tensor<?xf32>, tensor<4xf32>
    }"""
    module, remarks = transform(text, DATAFLOW)
    assert contents(module) == [["exp"], ["variable_read"], ["variable_write"], ["reshape"]]
    assert remarks.count("no shape leave") == 2
    assert "or 'output_bytes', since that is known only at run time" in remarks
    run_tool("mlir-opt-22", ir.to_text(module, generic=True), "--allow-unregistered-dialect")


@pytest.mark.parametrize("pipeline", [FUSION, DATAFLOW])
def test_a_cycle_in_a_graph_region_stays_valid(pipeline):
    text = """
    %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %sum = tosa.add %clamped, %flat : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %clamped = tosa.clamp %sum {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
    %flat = tosa.reshape %sum, %shape : (tensor<4xf32>, !tosa.shape<1>) -> tensor<4xf32>
    """
    assert "defined after it" in transform(text, pipeline)[1]


@pytest.mark.parametrize("pipeline", [FUSION, DATAFLOW])
def test_nodes_do_not_deepen_regions_past_the_limit(pipeline):
    write = "tosa.variable_write @v, %c : tensor<i1>\n"
    end = '"tosa.yield"() : () -> ()'
    nest = '"tosa.cond_if"(%c) ({\n' * 2100 + write + f"{end} }}, {{ {end} }}) : (tensor<i1>) -> ()\n" * 2100
    module = ir.parse(f"tosa.variable @v : tensor<i1>\nfunc.func @f(%c: tensor<i1>) {{ {nest} return }}")
    (remark,) = rewright.optimize(module, pipeline)
    assert "nested too deeply" in remark


def test_the_sample_of_hls_runs_and_round_trips(request):
    text = (request.config.rootpath / "tests/data/dialects/hls.mlir").read_text()
    module = ir.parse(text)
    assert str(ir.parse(ir.to_text(module, generic=True))) == str(module)
    assert [line.strip() for line in str(module).splitlines() if "node" in line] == [
        line.strip() for line in text.splitlines() if "node" in line
    ]
    np.testing.assert_array_equal(run(module, np.ones(4, np.float32)), [[2] * 4, [-2] * 4])
