"""`tosa-infer-shapes` finds the shapes that a run has."""

import re

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.dialects import func, tosa
from support.refining import remarked
from support.samples import DATA
from support.tools import compiled, run_tool
from support.tosa_graphs import BATCH, random_graph, sizes
from support.tosa_networks import Layers, assert_close, random_network


def infer(text, options=""):
    return remarked(text, f"tosa-infer-shapes{{{options}}}")


def graph_of(seed):
    if seed % 2:
        return random_network(seed, regions=seed % 3, dynamic=True, wide="f32")
    return random_graph(seed, element=["f32", "i8"][seed % 4 // 2], regions=seed % 3, dynamic=True)


def signature(module):
    return str(module.walk(func.Func)[0].function_type)


@pytest.mark.parametrize("seed", range(24))
def test_a_fixed_batch_makes_random_graphs_static(seed):
    graph = graph_of(seed)
    module = ir.parse(graph.text)
    rewright.optimize(module, "tosa-to-dataflow" if seed % 5 == 0 else "")
    want = rewright.run(module, *graph.inputs)
    module, _ = infer(str(module), f"sizes={BATCH}")
    assert "?" not in str(module) and "tensor.cast" not in str(module)
    assert [result.shape for result in want] == [type.shape for type in module.walk()[0].function_type.results]
    for got, wanted in zip(rewright.run(module, *graph.inputs), want, strict=True):
        np.testing.assert_array_equal(got, wanted)
    assert str(infer(str(module))[0]) == str(module)


def test_forgotten_shapes_are_found_again():
    """Each operator in the sample of the dialect gets a twin whose results have no rank."""
    module, twins = ir.parse_file(DATA / "dialects/tosa.mlir"), {}
    for op in module.walk(tosa.Operator):
        if (
            op.operands
            and op.results
            and not isinstance(op, tosa.ApplyScale)
            and all(value.type.is_static for value in op.results)
        ):
            with ir.before(op):
                twins[op] = op.rebuild(op.operands, [ir.tensor_type(None, v.type.element) for v in op.results])
    rewright.optimize(module, "tosa-infer-shapes")
    seen = {op.name for op, twin in twins.items() if twin.results[0].type.is_static}
    for op, twin in twins.items():
        assert not twin.results[0].type.is_static or twin.results[0].type == op.results[0].type, op.name
    missed = {op.name for op in twins} - seen
    assert all("block_scaled" in name for name in missed), missed
    assert len(seen) > 60


def test_a_dynamic_export_is_lowered():
    graph = graph_of(3)
    text = str(infer(graph.text, f"sizes={BATCH}")[0])
    run_tool(
        "mlir-opt-22", text, "--tosa-attach-target=profiles=pro_int,pro_fp", "--tosa-validate=strict-op-spec-alignment"
    )
    b = Layers()
    graph = b.finish(b.attention(b.argument((None, 3, 4))))
    text = str(infer(graph.text, f"sizes={BATCH}")[0])
    assert_close(compiled(text)(*graph.inputs), rewright.run(graph.text, *graph.inputs))


def two_arguments():
    b = Layers()
    return b.finish(b.binary("add", b.argument((None, 3)), b.argument((None, None)))).text


def test_each_dynamic_size_can_have_its_own_number():
    assert (
        signature(infer(two_arguments(), "sizes=5,1,3")[0]) == "(tensor<5x3xf32>, tensor<1x3xf32>) -> tensor<5x3xf32>"
    )
    assert "`sizes=N`" in infer(two_arguments())[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("sizes=5", ":2:7: error: 'tosa.add' op does not fit the given sizes, with which it gets tensor<5x3xf32>, t"),
        ("sizes=1,2", "have 3 dynamic sizes, but 'sizes' gives 2"),
        ("sizes=0", "takes sizes from 1"),
        ("sizes=3 function=other", "finds no function 'other'"),
    ],
)
def test_sizes_that_do_not_fit_change_nothing(options, message):
    module = ir.parse(two_arguments())
    with pytest.raises(ir.Error, match=re.escape(message)):
        rewright.optimize(module, f"tosa-infer-shapes{{{options}}}")
    assert str(module) == str(ir.parse(two_arguments()))


def test_a_stride_must_divide_the_image():
    b = Layers()
    window = f"kernel = {sizes([2, 2])}, stride = {sizes([2, 2])}, pad = {sizes([0] * 4)}"
    text = b.finish(b.op("max_pool2d", [b.argument((1, None, None, 1))], attributes=window)).text
    assert signature(infer(text, "sizes=6,4")[0]).endswith("tensor<1x3x2x1xf32>")
    with pytest.raises(ir.Error, match="max_pool2d' op does not fit"):
        infer(text, "sizes=5")


def test_shapes_that_are_computed_from_sizes_become_constants():
    module, _ = infer(
        """func.func @main(%x: tensor<?x2xf32>) -> tensor<?xf32> {
          %rows = tosa.dim %x {axis = 0 : i32} : (tensor<?x2xf32>) -> !tosa.shape<1>
          %size = tosa.add_shape %rows, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
          %flat = tosa.reshape %x, %size : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
          return %flat : tensor<?xf32>
        }""",
        "sizes=4",
    )
    assert signature(module).endswith("tensor<8xf32>") and not module.walk(tosa.Dim)


def test_a_loop_that_grows_and_a_callee_keep_their_types():
    text = """
    func.func @main(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
      %grown = tosa.while_loop (%a = %x) : (tensor<?xi32>) -> tensor<?xi32> {
        %sum = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<?xi32>) -> tensor<1xi32>
        %none = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
        %total = tosa.reshape %sum, %none : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
        %limit = "tosa.const"() <{values = dense<10> : tensor<i32>}> : () -> tensor<i32>
        %more = tosa.greater %limit, %total : (tensor<i32>, tensor<i32>) -> tensor<i1>
        tosa.yield %more : tensor<i1>
      } do {
      ^body(%a: tensor<?xi32>):
        %b = tosa.concat %a, %x {axis = 0 : i32} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
        tosa.yield %b : tensor<?xi32>
      }
      %ones = func.call @ones(%x) : (tensor<?xi32>) -> tensor<?xi32>
      return %grown, %ones : tensor<?xi32>, tensor<?xi32>
    }
    func.func @ones(%x: tensor<?xi32>) -> tensor<?xi32> {
      %one = "tosa.const"() <{values = dense<1> : tensor<3xi32>}> : () -> tensor<3xi32>
      %y = tosa.abs %one : (tensor<3xi32>) -> tensor<?xi32>
      return %y : tensor<?xi32>
    }"""
    module, _ = infer(text, "sizes=2")
    assert signature(module) == "(tensor<2xi32>) -> (tensor<?xi32>, tensor<?xi32>)"
    assert [array.tolist() for array in rewright.run(module, np.array([1, 3], np.int32))] == [[1, 3] * 3, [1] * 3]
    run_tool("mlir-opt-22", str(module), "--pass-pipeline=builtin.module(func.func(tosa-to-scf))")


def test_shapes_that_cannot_fit_are_left_with_a_remark():
    module, remarks = infer("""func.func @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
      %a = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
      %b = tosa.add %a, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
      return %b : tensor<?xf32>
    }""")
    assert "'tosa.add' keeps its types" in remarks and signature(module).endswith("tensor<?xf32>")
