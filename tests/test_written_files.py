"""Files that a release wrote must open in every later one. They are added to, and never written again."""

from pathlib import Path

import numpy as np

import rewright
from rewright.dialects import hls
from support import commands

FIRST = Path(__file__).parent / "data" / "written" / "0.1.0"


def test_dataflow_nodes():
    module = rewright.parse_file(FIRST / "stages.mlir")
    first, second = module.walk(hls.Node)
    assert first.attribute("level").value == 1 and not second.results
    sums, negated = rewright.run(module, np.array([1, 2, 3, 4], np.float32))
    assert sums.tolist() == [2, 4, 6, 8] and negated.tolist() == [-2, -4, -6, -8]


def test_arrays_of_types_that_numpy_lacks():
    shown = commands.rewright("run", FIRST / "exchange.mlir", "--inputs", FIRST / "exchange.npz").stdout
    assert shown.splitlines()[:3] == [f"out0 = {-(2**80)}", "out1 = 0.333984", "out2 = true"]
