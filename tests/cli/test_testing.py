import pytest

import rewright
from rewright import testing
from rewright.define import UnitAttr
from rewright.dialects import arith
from rewright.ir import Op
from rewright.semantics import Mismatch
from rewright.staging import require, rule


def function(body):
    return f"func.func @f(%x: i8) -> i8 {{\n %two = arith.constant 2 : i8\n {body} : i8\n return %r : i8\n}}"


DOUBLED = function("%r = arith.muli %x, %two")
SUMMED = "func.func @f(%a: i8) -> i8 { %b = arith.addi %a, %a : i8  return %b : i8 }"


@rule
def double(op: arith.MulI):
    require(op.rhs.constant() == 2)
    return arith.AddI(op.lhs, op.lhs)


@rule
def wrong(op: arith.MulI):
    return op.lhs


class Forgetful(Op, name="testing_helpers.forgetful"):
    mark = UnitAttr()

    @classmethod
    def parse(cls, p):
        return cls(p.accept("marked"))

    def print(self, p):
        pass


def test_rewrites_are_compared_whatever_their_names():
    testing.assert_rewrites(DOUBLED, SUMMED, double)
    testing.assert_unchanged(SUMMED, [double, wrong])
    with pytest.raises(AssertionError, match=r"(?s)-    %0 = arith.muli.*\+    %0 = arith.addi"):
        testing.assert_unchanged(DOUBLED, double)


def test_a_failure_says_why_the_rule_did_not_fire():
    with pytest.raises(AssertionError, match=r"stopped here\n  require\(op.rhs.constant\(\) == 2\)"):
        testing.assert_rewrites(function("%r = arith.muli %x, %x"), SUMMED, double)


def test_a_wrong_rule_is_caught_by_running():
    with pytest.raises(Mismatch, match="the rule 'wrong'"):
        testing.rewritten(DOUBLED, wrong)
    assert not testing.rewritten(DOUBLED, wrong, check=False).walk(arith.MulI)


def test_round_trips():
    testing.assert_round_trips(DOUBLED)
    with pytest.raises(AssertionError, match="the custom form loses something"):
        testing.assert_round_trips("testing_helpers.forgetful marked")


def test_refusals():
    testing.assert_refused("bad", "unknown op")
    with pytest.raises(AssertionError, match="does not say 'type'"):
        testing.assert_refused("bad", "type")
    with pytest.raises(AssertionError, match="accepted"):
        testing.assert_refused(DOUBLED, "")


def test_facts():
    assert testing.returned_facts(function("%r = arith.muli %two, %two"), "constants") == ["4 : i8"]


def test_reprs_say_what_and_where():
    (product,) = rewright.parse(DOUBLED, "f.mlir").walk(arith.MulI)
    assert repr(product) == '<Op arith.muli at loc("f.mlir":3:7)>'
    assert repr(product.rhs) == "<Value %c2_i8: i8>"
    assert repr(double) == f"<Rule double at {__file__}:{double.function.__code__.co_firstlineno}>"
