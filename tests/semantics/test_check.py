import pytest

import rewright
from rewright.dialects import arith
from rewright.rewrite import Scope, define_pass
from rewright.semantics import Budget, Mismatch
from rewright.semantics.checking.checker import Checker
from rewright.staging import Replacement, require, rule

PROGRAM = """func.func @fine(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %a = arith.addi %x, %zero : i8
  return %a : i8
}
func.func @halve(%x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %two = arith.constant 2 : i8
  %a = arith.addi %x, %zero : i8
  %b = arith.muli %a, %two : i8
  %c = arith.divsi %y, %two : i8
  %d = arith.xori %b, %c : i8
  %e = arith.ori %d, %d : i8
  return %e : i8
}"""


@rule
def double_by_adding(op: arith.MulI) -> Replacement:
    require(op.rhs.constant() == 2)
    return arith.AddI(op.lhs, op.lhs)


@rule
def halve_by_shifting(op: arith.DivSI) -> Replacement:
    """Wrong for odd negative numbers."""
    require(op.rhs.constant() == 2)
    return arith.ShRSI(op.lhs, arith.constant(1, op.type))


@define_pass("test-planted")
def planted(scope: Scope, *, wrong: bool = True):
    scope.apply([double_by_adding, halve_by_shifting][: 1 + wrong], canonical=True)


def test_a_wrong_rule_among_right_ones_is_named():
    with pytest.raises(Mismatch) as caught:
        rewright.optimize(rewright.parse(PROGRAM, "in.mlir"), "cse,test-planted", check=True)
    message = str(caught.value)
    assert message.startswith("in.mlir:11:")
    assert "the rule 'halve_by_shifting' in 'test-planted' changes what @halve computes" in message
    assert f"{halve_by_shifting.source}: note" in message and "arith.divsi %y, %two" in message
    assert "\n  arg1 = -" in message and "double_by_adding" not in message


def test_right_rules_pass():
    remarks = rewright.optimize(rewright.parse(PROGRAM), "test-planted{wrong=false},cse", check=True)
    assert remarks == ["note: 2 of 2 functions passed the check"]


def test_an_edit_outside_any_rule_is_blamed_on_its_pass():
    @define_pass("test-edit")
    def edit(scope):
        scope.apply(canonical=True)
        for op in scope.walk(arith.DivSI):
            op.lhs = op.rhs

    with pytest.raises(Mismatch, match="the pass 'test-edit' changes what @halve computes, by an edit outside"):
        rewright.optimize(rewright.parse(PROGRAM), edit, check=True)


def test_functions_that_cannot_be_checked_are_listed_and_not_passed():
    text = """func.func @opaque() -> i8 {
      %r = "other.op"() : () -> i8
      return %r : i8
    }
    func.func @undefined(%x: i8) -> i8 {
      %zero = arith.constant 0 : i8
      %r = arith.divui %x, %zero : i8
      return %r : i8
    }
    func.func @endless() {
      cf.br ^again
    ^again:
      cf.br ^again
    }"""
    checker = Checker(Budget(steps=100))
    rewright.optimize(rewright.parse(text + PROGRAM, allow_unregistered=True), instruments=[checker])
    assert checker.passed == {"fine", "halve"}
    opaque, undefined, endless, total = checker.remarks()
    assert opaque.startswith("warning: @opaque was not checked") and "'other.op' op has no meaning" in opaque
    assert "every input tried has undefined behaviour" in undefined and "--max-steps" in endless
    assert total == "note: 2 of 5 functions passed the check"


@rule
def regroup(op: arith.AddF) -> Replacement:
    inner = op.lhs.match(arith.AddF)
    return arith.AddF(inner.lhs, arith.AddF(inner.rhs, op.rhs))


def test_rounding_may_change_only_in_a_pass_that_says_so():
    @define_pass("test-regroup", reassociates="declared")
    def regrouping(scope, *, declared: bool = False):
        scope.apply([regroup])

    text = """func.func @sum(%a: f32, %b: f32, %c: f32) -> f32 {
      %p = arith.addf %a, %b : f32
      %q = arith.addf %p, %c : f32
      return %q : f32
    }"""
    rewright.optimize(rewright.parse(text), "test-regroup{declared=true}", check=True)
    with pytest.raises(Mismatch, match="the rule 'regroup'"):
        rewright.optimize(rewright.parse(text), "test-regroup", check=True)
