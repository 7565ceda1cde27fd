"""The meanings and canonical rules of tensor."""

import re

import numpy as np
import pytest

from rewright.semantics import UndefinedBehaviour, run
from support.refining import canonical
from support.samples import assert_leaves, rule_cases
from support.tools import compiled, run_tool

RULES = rule_cases("tensor.mlir")
GRID = np.arange(24).reshape(4, 6)


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    assert_leaves(RULES[name], trials=64)


def test_rules_leave_what_mlir_accepts():
    run_tool("mlir-opt-22", str(canonical("".join(case.partition("\n")[2] for case in RULES.values()))))


def test_a_parallel_insertion_learns_its_sizes():
    text = """func.func @main(%t: tensor<8xi8>, %pair: tensor<?xi8>) -> tensor<8xi8> {
      %c2 = arith.constant 2 : index
      %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%out = %t) -> tensor<8xi8> {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %pair into %out[%i] [%c2] [1] : tensor<?xi8> into tensor<8xi8>
        }
      }
      return %r : tensor<8xi8>
    }"""
    after = str(canonical(text))
    assert "[2] [1] : tensor<2xi8> into" in after
    assert run(after, np.zeros(8, np.int8), [1, 2])[0].tolist() == [1, 2, 0, 0, 1, 2, 0, 0]


def on_grid(body, type):
    return f"""func.func @main(%t: tensor<4x6xi32>, %i: index) -> {type} {{
      %c1 = arith.constant 1 : index
      %c9 = arith.constant 9 : index
      %minus = arith.constant -1 : index
      %vague = tensor.cast %t : tensor<4x6xi32> to tensor<?x?xi32>
      {body}
      return %r : {type}
    }}"""


def test_meanings_match_machine_code():
    text = on_grid(
        """
      %x = tensor.extract %t[%i, %c1] : tensor<4x6xi32>
      %with = tensor.insert %x into %t[%c1, %i] : tensor<4x6xi32>
      %column = tensor.extract_slice %with[0, %i] [4, 1] [1, 1] : tensor<4x6xi32> to tensor<4xi32>
      %moved = tensor.insert_slice %column into %with[%i, 1] [1, 4] [1, 1] : tensor<4xi32> into tensor<4x6xi32>
      %sparse = tensor.extract_slice %moved[1, 0] [2, 3] [2, 2] : tensor<4x6xi32> to tensor<2x3xi32>
      %framed = tensor.pad %sparse low[1, 2] high[0, 1] {
      ^bb0(%row: index, %col: index):
        %sum = arith.addi %row, %col : index
        %e = arith.index_cast %sum : index to i32
        tensor.yield %e : i32
      } : tensor<2x3xi32> to tensor<3x6xi32>
      %made = tensor.generate {
      ^bb0(%row: index, %col: index):
        %e = tensor.extract %t[%col, %row] : tensor<4x6xi32>
        tensor.yield %e : i32
      } : tensor<3x4xi32>
      %flat = tensor.collapse_shape %made [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
      %wide = tensor.expand_shape %flat [[0, 1]] output_shape [2, 6] : tensor<12xi32> into tensor<2x6xi32>
      %n = tensor.dim %vague, %c1 : tensor<?x?xi32>
      %six = arith.index_cast %n : index to i32
      %listed = tensor.from_elements %x, %six, %x, %x, %six, %six : tensor<1x6xi32>
      %splat = tensor.splat %x : tensor<1x6xi32>
      %r = tensor.concat dim(0) %moved, %framed, %wide, %listed, %splat : (tensor<4x6xi32>, tensor<3x6xi32>,
        tensor<2x6xi32>, tensor<1x6xi32>, tensor<1x6xi32>) -> tensor<11x6xi32>""",
        "tensor<11x6xi32>",
    )
    native = compiled(text)
    for i in range(4):
        np.testing.assert_array_equal(run(text, GRID, i)[0], native(GRID, i)[0])


def test_gather_and_scatter():
    text = on_grid(
        """
      %from = arith.constant dense<[[5], [0]]> : tensor<2x1xindex>
      %to = arith.constant dense<[[1], [2]]> : tensor<2x1xi8>
      %two = tensor.gather %t[%from] gather_dims([1]) : (tensor<4x6xi32>, tensor<2x1xindex>) -> tensor<2x4x1xi32>
      %r = tensor.scatter %two into %t[%to] scatter_dims([1]) unique
        : (tensor<2x4x1xi32>, tensor<4x6xi32>, tensor<2x1xi8>) -> tensor<4x6xi32>""",
        "tensor<4x6xi32>",
    )
    np.testing.assert_array_equal(run(text, GRID, 0)[0], GRID[:, [0, 5, 0, 3, 4, 5]])


@pytest.mark.parametrize(
    ("op", "type"),
    [
        ("extract %t[%c1, %c9] : tensor<4x6xi32>", "i32"),
        ("dim %t, %c9 : tensor<4x6xi32>", "index"),
        ("dim %t, %minus : tensor<4x6xi32>", "index"),
        ("empty(%minus) : tensor<?xi8>", "tensor<?xi8>"),
        ("cast %vague : tensor<?x?xi32> to tensor<5x?xi32>", "tensor<5x?xi32>"),
        ("extract_slice %t[0, 0] [1, %c9] [1, 1] : tensor<4x6xi32> to tensor<?xi32>", "tensor<?xi32>"),
        ("extract_slice %vague[%minus, 0] [1, 2] [1, 1] : tensor<?x?xi32> to tensor<2xi32>", "tensor<2xi32>"),
        (
            "insert_slice %vague into %t[0, 0] [%c1, %c1] [1, 1] : tensor<?x?xi32> into tensor<4x6xi32>",
            "tensor<4x6xi32>",
        ),
        (
            "expand_shape %vague [[0], [1, 2]] output_shape [%c9, %c1, 6] : tensor<?x?xi32> into tensor<?x?x6xi32>",
            "tensor<?x?x6xi32>",
        ),
    ],
)
def test_undefined_behaviour_is_reported_and_still_canonicalizes(op, type):
    text = on_grid(f"%r = tensor.{op}", type)
    with pytest.raises(UndefinedBehaviour, match=re.match(r"\w+", op)[0]):
        run(text, GRID, 0)
    canonical(text)
