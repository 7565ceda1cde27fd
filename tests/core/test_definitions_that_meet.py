"""A second definition never replaces the first in silence, and none is passed over."""

import pytest

import rewright
from rewright.define import Pure, Result, Successor, Terminator
from rewright.dialects import arith, scf
from rewright.ir import DefinitionError, Invalid
from rewright.rewrite import ForwardAnalysis, define_pass, transfer
from rewright.rewrite.lattices import Flat
from rewright.testing import returned_facts
from support.commands import python


def test_every_canonical_rule_of_a_factory_runs():
    script = """if True:
        import rewright
        from rewright.dialects import arith
        from rewright.staging import rule
        def define(old, new):
            rule(canonical=True, on=[old])(lambda op: new(op.lhs, op.rhs))
        define(arith.AndI, arith.MinUI), define(arith.OrI, arith.MaxUI)
        module = rewright.parse('''func.func @f(%a: i8, %b: i8) -> (i8, i8) {
          %0 = arith.andi %a, %b : i8
          %1 = arith.ori %a, %b : i8
          return %0, %1 : i8, i8 }''')
        rewright.optimize(module, "canonicalize")
        print(*(op.name for op in module.walk()[1:3]))
    """
    assert python("-W", "ignore", "-c", script).stdout.split() == ["arith.minui", "arith.maxui"]


def test_a_second_op_of_one_name_is_refused():
    with pytest.raises(DefinitionError, match=r"arith\.addi"):

        class Other(Pure, name="arith.addi"):
            result = Result()


def test_a_second_pass_of_one_name_is_refused():
    rewright.optimize(rewright.parse(""), "cse")
    with pytest.raises(DefinitionError, match="cse"):

        @define_pass("cse")
        def other(scope):
            pass


def test_a_transfer_function_on_an_op_with_regions_is_joined_with_what_they_yield():
    class Taint(ForwardAnalysis[Flat], name="meeting-taint", lattice=Flat):
        @transfer
        def constant_is_clean(op: arith.Constant) -> Flat:
            return Flat("clean")

        @transfer
        def choice_is_tainted(op: scf.If, condition: Flat) -> Flat:
            return Flat("tainted")

    text = """func.func @f(%c: i1) -> (i8, i8) {
      %k = arith.constant 3 : i8
      %r = scf.if %c -> i8 { scf.yield %k : i8 } else { scf.yield %k : i8 }
      return %k, %r : i8, i8 }"""
    plain, chosen = returned_facts(text, Taint)
    assert "clean" in plain
    assert "clean" not in chosen


class Split(Terminator, name="meeting.split"):
    one = Successor()
    other = Successor()

    def verify(self) -> None:
        if self.one == self.other:
            raise Invalid("goes one way only")


def test_an_invalid_op_is_refused_after_its_valid_twins():
    function = 'func.func @f{}() {{ "meeting.split"()[^x, ^{}] : () -> ()\n^x: return\n^y: return }}\n'
    text = "".join(function.format(number, target) for number, target in enumerate("yyyx"))
    with pytest.raises(rewright.Error, match=r":10:.*goes one way only"):
        rewright.parse(text)
