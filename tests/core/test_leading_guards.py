"""The driver reads guards off the start of a rule, to skip it. It must skip only where the rule would fail."""

import pytest

import rewright
from rewright.dialects import arith
from rewright.ir.errors import NoMatch
from rewright.rewrite import Scope
from rewright.staging import require, rule

PROGRAM = """
func.func @f(%twice: i32, %shared: i32, %a: i32, %b: i32, %c: i32, %d: i32) {
  %0 = arith.addi %twice, %twice : i32
  %1 = arith.addi %a, %shared : i32
  %2 = arith.addi %shared, %b : i32
  %3 = arith.addi %c, %d : i32
  return
}"""


def same(op: arith.AddI):
    require(op.lhs == op.rhs)
    op.set_attribute("test.hit", True)


def different(op: arith.AddI):
    if op.lhs == op.rhs:
        raise NoMatch
    op.set_attribute("test.hit", True)


def left_alone(op: arith.AddI):
    require(op.lhs.has_one_use)
    op.set_attribute("test.hit", True)


def only_right_alone(op: arith.AddI):
    require(not op.lhs.has_one_use and op.rhs.has_one_use)
    op.set_attribute("test.hit", True)


def both_alone(op: arith.AddI):
    require(op.lhs.has_one_use and op.operands[1].has_one_use)
    op.set_attribute("test.hit", True)


def either(op: arith.AddI):
    require(op.lhs.has_one_use or op.lhs == op.rhs)
    op.set_attribute("test.hit", True)


@pytest.mark.parametrize(
    ("function", "commute", "expected"),
    [
        (same, False, [0]),
        (different, False, [1, 2, 3]),
        (left_alone, False, [1, 3]),
        (left_alone, True, [1, 2, 3]),
        (only_right_alone, False, [2]),
        (only_right_alone, True, [1, 2]),
        (both_alone, False, [3]),
        (either, False, [0, 1, 3]),
    ],
)
def test_a_rule_runs_wherever_its_guards_hold(function, commute, expected):
    module = rewright.parse(PROGRAM)
    Scope(module).apply(rule(commute=commute)(function), tidy=False)
    assert [n for n, op in enumerate(module.walk(arith.AddI)) if op.attribute("test.hit")] == expected
