"""The driver reaches a fixed point, and follows the strategy that it is given."""

import pytest

import rewright
from rewright.dialects import arith, scf
from rewright.ir import before
from rewright.rewrite import Scope, Strategy
from rewright.staging import require, rule
from support.commands import PROGRAM, opt

NEST = """
func.func @f(%n: index, %x: i32, %m: memref<i32>) {
  scf.for %i = %n to %n step %n { scf.for %j = %n to %n step %n { scf.for %k = %n to %n step %n {
    %a = arith.xori %x, %x : i32
    %b = arith.ori %a, %x : i32
    memref.store %b, %m[] : memref<i32>
  } } }
  return
}"""
UNREACHABLE = "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n^lost:\n  cf.br ^lost\n}"
SUMS = """
func.func @f(%x: i32) -> (i32, i32) {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  return %a, %b : i32, i32
}"""


@rule
def lift_first(loop: scf.For):
    first = loop.body.entry.ops[0]
    require(isinstance(first, arith.XOrI | arith.OrI) and not any(loop.body.contains(v) for v in first.operands))
    first.move_to(before(loop))


@rule
def add_to_sub(op: arith.AddI):
    return arith.SubI(op.lhs, op.rhs)


def test_apply_ends_only_when_no_rule_matches():
    module = rewright.parse(NEST)
    assert Scope(module).apply([lift_first], tidy=False) == 6
    assert [op.parent.name for op in module.walk() if op.name.startswith("arith.")] == ["func.func"] * 2


@pytest.mark.parametrize(("top_down", "names"), [(True, ["subi", "addi"]), (False, ["addi", "subi"])])
def test_a_limit_on_rewrites_shows_where_the_driver_starts(top_down, names):
    module = rewright.parse(SUMS)
    assert Scope(module).apply([add_to_sub], strategy=Strategy(top_down=top_down, max_rewrites=1)) == 1
    assert [op.name.removeprefix("arith.") for op in module.walk()[1:3]] == names


@pytest.mark.parametrize(("level", "stays"), [("disabled", True), ("normal", False), ("aggressive", False)])
def test_region_simplify_decides_about_unreachable_blocks(level, stays):
    assert ("cf.br" in opt(f"--canonicalize=region-simplify={level}", text=UNREACHABLE).stdout) == stays


@pytest.mark.parametrize(
    ("options", "complaint"),
    [("region-simplify=some", "disabled, normal or aggressive"), ("max-num-rewrites=0 test-convergence", "error")],
)
def test_options_that_cannot_be_met_are_errors(options, complaint):
    assert complaint in opt(f"--canonicalize={options}", text=PROGRAM, status=1).stderr
