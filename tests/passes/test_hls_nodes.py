"""`hls-outline-nodes` and `hls-dissolve-nodes` leave plain MLIR that computes the same."""

import re
import shutil

import numpy as np
import pytest

import rewright
from rewright.dialects import func, hls, tosa
from support import commands
from support.commands import ROOT
from support.refining import remarked
from support.tools import compiled, need, run_tool
from support.tosa_graphs import random_graph, work
from support.tosa_networks import Layers, assert_close, random_network

OUTLINE, DISSOLVE = "hls-outline-nodes", "hls-dissolve-nodes"


def graph_of(seed):
    if seed % 2:
        return random_network(seed, 6, regions=seed % 3, dynamic=seed % 5 == 0)
    return random_graph(seed, element=["f32", "i8"][seed % 4 // 2], regions=seed % 3, dynamic=seed % 5 == 0)


@pytest.mark.parametrize("seed", range(24))
def test_random_graphs(seed):
    graph = graph_of(seed)
    staged, _ = remarked(graph.text, "tosa-to-dataflow" if seed % 3 else "tosa-node-fusion")
    want = rewright.run(staged, *graph.inputs)
    for way_out, functions in ((OUTLINE, 1 + len(staged.walk(hls.Node))), (DISSOLVE, 1)):
        module, _ = remarked(staged, way_out)
        assert "hls." not in str(module) and len(module.walk(func.Func)) == functions
        assert sorted(work(module)) == sorted(work(staged))
        for got, wanted in zip(rewright.run(module, *graph.inputs), want, strict=True):
            np.testing.assert_array_equal(got, wanted)


def test_mlir_reads_the_output_without_a_flag():
    ways = [f"tosa-to-dataflow,{way_out}" for way_out in (OUTLINE, DISSOLVE)]
    texts = [str(remarked(graph_of(seed).text, way)[0]) for seed in range(6) for way in ways]
    run_tool("mlir-opt-22", "\n// -----\n".join(texts), "--split-input-file")


def test_outlined_machine_code_agrees():
    b = Layers()
    graph = b.finish(b.attention(b.argument((2, 3, 4))))
    module, _ = remarked(graph.text, f"tosa-to-dataflow,{OUTLINE}")
    assert_close(compiled(str(module))(*graph.inputs), rewright.run(graph.text, *graph.inputs))


def test_the_top_function_is_calls_and_the_others_have_the_costs():
    staged, _ = remarked((ROOT / "examples/residual.mlir").read_text(), "tosa-to-dataflow")
    top, *stages = remarked(staged, OUTLINE)[0].walk(func.Func)
    assert [op.name for op in top.walk()] == ["func.call", "func.call", "func.return"]
    assert [(op.sym_name, op.is_private) for op in stages] == [("main_0_conv2d", True), ("main_1_conv2d", True)]
    assert [op.attributes for op in stages] == [node.attributes for node in staged.walk(hls.Node)]


def test_large_weights_that_stages_share_are_written_once():
    b = Layers()
    weights = b.weights((1, 70, 70), "f32", 0.1)
    graph = b.finish(b.matmul(b.matmul(b.argument((1, 2, 70)), weights), weights))
    module, _ = remarked(graph.text, f"tosa-to-dataflow,{OUTLINE}")
    assert [op.parent.sym_name for op in module.walk(tosa.Const) if op.type.count > 1] == ["main"]
    assert_close(rewright.run(module, *graph.inputs), rewright.run(graph.text, *graph.inputs))


def test_a_computed_shape_is_computed_in_the_stage_and_a_taken_name_is_avoided():
    text = """
    func.func private @main_1_reshape()
    func.func @main(%x: tensor<?x2xf32>) -> tensor<?xf32> {
      %e = tosa.exp %x : (tensor<?x2xf32>) -> tensor<?x2xf32>
      %rows = tosa.dim %e {axis = 0 : i32} : (tensor<?x2xf32>) -> !tosa.shape<1>
      %size = tosa.add_shape %rows, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %flat = tosa.reshape %e, %size : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
      return %flat : tensor<?xf32>
    }"""
    module, _ = remarked(text, f"tosa-to-dataflow,{OUTLINE}")
    assert work(module.lookup("main_1_reshape_1")) == ["dim", "add_shape", "reshape"]
    assert not work(module.lookup("main"))
    assert rewright.run(module, np.zeros((3, 2), np.float32))[0].tolist() == [1] * 6


def test_a_buffer_on_the_stack_is_not_returned():
    text = """
    func.func @main(%x: i32) -> i32 {
      %cell = hls.dataflow.node() -> memref<i32> {
        %new = memref.alloca() : memref<i32>
        "hls.dataflow.output"(%new) : (memref<i32>) -> ()
      }
      hls.dataflow.node() {
        memref.store %x, %cell[] : memref<i32>
        "hls.dataflow.output"() : () -> ()
      }
      %y = memref.load %cell[] : memref<i32>
      return %y : i32
    }"""
    module, remarks = remarked(text, OUTLINE)
    assert "might outlive" in remarks and module.walk(func.Func)[0].walk()[0].name == "memref.alloca"
    assert "hls." not in str(module) and rewright.run(module, 7) == [7]


@pytest.mark.parametrize("model", ["encoder", "residual"])
def test_the_manual_leads_to_code_that_agrees_with_pytorch(tmp_path, model):
    for name in ("mlir-opt-22", "mlir-translate-22", "llc-22", "llvm-config-22", "cc"):
        need(name)
    section = (ROOT / "docs/pytorch.md").read_text().partition("## Compile")[2].replace("encoder", model)
    (_, steps), (_, script) = re.findall(r"(?ms)^```(sh|py)\n(.*?)^```$", section)
    assert "assert_allclose" in script
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands.shell(steps, cwd=tmp_path)
    commands.python("-c", script, cwd=tmp_path)
