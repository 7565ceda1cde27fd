"""Files that a release wrote must open in every later one. They are added to, and never written again."""

import json
from pathlib import Path

import numpy as np
import pytest

import rewright
from rewright.dialects import hls
from support import commands

FIRST = Path(__file__).parent / "data" / "written" / "0.1.0"
SECOND = FIRST.with_name("0.2.0")


def test_dataflow_nodes():
    module = rewright.parse_file(FIRST / "stages.mlir")
    first, second = module.walk(hls.Node)
    assert first.attribute("level").value == 1 and not second.results
    sums, negated = rewright.run(module, np.array([1, 2, 3, 4], np.float32))
    assert sums.tolist() == [2, 4, 6, 8] and negated.tolist() == [-2, -4, -6, -8]


@pytest.mark.parametrize("way_out", ["hls-outline-nodes", "hls-dissolve-nodes"])
def test_nodes_without_costs_can_leave(way_out):
    module = rewright.parse_file(FIRST / "stages.mlir")
    rewright.optimize(module, way_out)
    assert not module.walk(hls.Node)
    assert rewright.run(module, np.ones(4, np.float32))[1].tolist() == [-2] * 4


@pytest.mark.parametrize(("path", "work"), [(FIRST / "stages.mlir", 8), (SECOND / "stages.mlir", 24)])
def test_nodes_are_reported_and_drawn(path, work):
    assert json.loads(commands.rewright("report", path, "--format", "json").stdout)["totals"]["work"] == work
    assert "#1 " in rewright.view(rewright.parse_file(path), boxes="nodes").to_dot()


def test_nodes_with_edges():
    module = rewright.parse_file(SECOND / "stages.mlir")
    assert [edge.value["depth"].value for edge in module.walk(hls.Node)[2].attribute("edges").value] == [1, 2]
    assert rewright.run(module, np.eye(2, dtype=np.float32)[None])[0].tolist() == [[[1, 6], [0, 1]]]


def test_arrays_of_types_that_numpy_lacks():
    shown = commands.rewright("run", FIRST / "exchange.mlir", "--inputs", FIRST / "exchange.npz").stdout
    assert shown.splitlines()[:3] == [f"out0 = {-(2**80)}", "out1 = 0.333984", "out2 = true"]


def test_bytecode():
    module = rewright.parse_file(SECOND / "stages.mlirbc")
    assert str(module) == str(rewright.parse_file(SECOND / "stages.mlir")) and module.walk(hls.Node)
