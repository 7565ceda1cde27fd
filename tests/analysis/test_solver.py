import pytest

import rewright
from rewright.analyses.constants import Constants
from rewright.analyses.ranges import Ranges
from rewright.define import ConstantLike
from rewright.dialects import arith, func, scf
from rewright.ir import before
from rewright.rewrite import BackwardAnalysis, ForwardAnalysis, Scope, transfer
from rewright.rewrite.lattices import Flat, Interval, Map, Set, product
from rewright.staging import require, rule

COUNTING = """
func.func @f(%n: index, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %one, %b = %one) -> (i32, i32) {
    %odd = arith.addi %a, %two : i32
    %any = arith.addi %b, %one : i32
    scf.yield %odd, %any : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}"""

BRANCHING = """
func.func @f(%x: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one, %one : i32, i32)
^head(%same: i32, %i: i32):
  %is_one = arith.cmpi eq, %same, %one : i32
  cf.cond_br %is_one, ^latch(%one : i32), ^never
^never:
  cf.br ^latch(%x : i32)
^latch(%next: i32):
  %j = arith.addi %i, %one : i32
  %more = arith.cmpi slt, %j, %n : i32
  cf.cond_br %more, ^head(%next, %j : i32, i32), ^done
^done:
  %r = arith.addi %next, %same : i32
  return %r : i32
}"""


class Parity(ForwardAnalysis, lattice=Flat):
    @transfer
    def literal(op: ConstantLike):
        return Flat(op.result.constant() % 2)

    @transfer
    def add(op: arith.AddI, lhs, rhs):
        return Flat((lhs.known() + rhs.known()) % 2)


def returned(text):
    return rewright.parse(text).walk(func.Return)[0].operands


def test_facts_pass_through_a_loop():
    assert [Parity.of(value) for value in returned(COUNTING)] == [Flat(1), Flat(None)]


def test_a_branch_that_is_never_taken_contributes_nothing():
    assert Constants.of(returned(BRANCHING)[0]).value.splat == 2


def test_only_the_exits_of_a_region_that_can_run_contribute():
    [result] = returned("""func.func @f(%x: i32) -> i32 {
      %one = arith.constant 1 : i32  %true = arith.constant true
      %r = scf.execute_region -> i32 { cf.cond_br %true, ^a, ^b  ^a: scf.yield %one : i32  ^b: scf.yield %x : i32 }
      return %r : i32
    }""")
    assert Constants.of(result).value.splat == 1


def test_sccp_keeps_results_and_finds_the_constant():
    module = rewright.parse(BRANCHING)
    rewright.optimize(module, "sccp")
    assert module.walk(func.Return)[0].operands[0].splat == 2
    assert rewright.run(module, 7, 5) == rewright.run(BRANCHING, 7, 5)


class Residues(ForwardAnalysis, lattice=Set):
    @transfer
    def literal(op: ConstantLike):
        return Set(frozenset([op.result.constant() % 4]))

    @transfer
    def add(op: arith.AddI, lhs, rhs):
        return Set(frozenset((a + b) % 4 for a in lhs.known() for b in rhs.known()))


def test_sets_grow_to_a_fixed_point():
    assert [str(Residues.of(value)) for value in returned(COUNTING)] == ["{1, 3}", "{0, 1, 2, 3}"]


Both = product(Flat, Map)


class Composed(ForwardAnalysis, lattice=Both):
    @transfer
    def literal(op: ConstantLike):
        number = op.result.constant()
        return Both(Flat(number > 0), Map({base: Flat(number % base) for base in (2, 3)}))

    @transfer
    def add(op: arith.AddI, lhs, rhs):
        left, right = lhs.second.facts, rhs.second.facts
        known = [base for base in left if base in right and left[base].value is not None]
        return Both(lhs.first.join(rhs.first), Map({b: Flat((left[b].value + right[b].known()) % b) for b in known}))


def test_lattices_compose():
    assert str(Composed.of(returned(COUNTING)[0])) == "True, {2: 1}"


class AtMost:
    """A lattice that is an ordinary Python class, and has no widening."""

    def __init__(self, bound):
        self.bound = bound

    def __eq__(self, other):
        return self.bound == other.bound

    @classmethod
    def unknown(cls, value):
        return cls(float("inf"))

    def join(self, other):
        return AtMost(max(self.bound, other.bound))


class Growing(ForwardAnalysis, name="test-growing", lattice=AtMost):
    @transfer
    def literal(op: ConstantLike):
        return AtMost(op.result.constant())

    @transfer
    def add(op: arith.AddI, lhs, rhs):
        return AtMost(lhs.bound + rhs.bound)


class Widening(Growing):
    @classmethod
    def widen(cls, older, newer):
        return None


def test_an_analysis_that_does_not_settle_is_named():
    with pytest.raises(rewright.Error, match=r"<string>:\d+:\d+: error: the analysis 'test-growing' does not settle"):
        Growing.of(returned(COUNTING)[0])


def test_any_python_lattice_works_once_it_widens():
    assert Widening.of(returned(COUNTING)[0]).bound == float("inf")


class Needed(BackwardAnalysis, lattice=Flat):
    pass


def test_backward_facts_follow_loop_carried_values():
    module = rewright.parse(COUNTING.replace("%r#0, %r#1", "%r#0, %r#0"))
    odd, unneeded = module.walk(arith.AddI)
    loop = module.walk(scf.For)[0]
    assert Needed.of(odd) is not None
    assert Needed.of(unneeded) is None
    assert Needed.of(loop.operands[1]) is not None
    module.walk(func.Return)[0].set_operand(1, loop.results[1])
    assert Needed.of(unneeded) is not None


def test_an_edit_drops_the_facts_that_depend_on_it():
    module = rewright.parse(COUNTING)
    add, result = module.walk(arith.AddI)[0], module.walk(scf.For)[0].results[0]
    assert Parity.of(result) == Flat(1)
    with before(add):
        add.rhs = arith.constant(3, add.type)
    assert Parity.of(result) == Flat(None)


@rule
def low_bit(op: arith.AndI):
    require(op.rhs.constant() == 1)
    return arith.constant(Parity.of(op.lhs).known(), op.type)


@rule
def double(op: arith.MulI):
    require(op.rhs.constant() == 2)
    return arith.AddI(op.lhs, op.lhs)


def test_a_rule_asks_for_facts_of_old_and_new_values():
    masks = "%m = arith.andi %r#0, %one : i32\n %s = arith.muli %r#0, %two : i32\n %t = arith.andi %s, %one : i32\n"
    module = rewright.parse(COUNTING.replace("return %r#0, %r#1", masks + "return %m, %t"))
    assert Scope(module).apply([low_bit, double]) == 3
    assert [value.splat for value in module.walk(func.Return)[0].operands] == [1, 0]


def test_a_transfer_function_runs_on_facts_that_the_caller_gives():
    module = rewright.parse("""func.func @f(%a: i8, %b: i8) -> i8 {
        %r = arith.shrui %a, %b : i8
        return %r : i8
    }""")
    (shift,), forty = module.walk(arith.ShRUI), Interval.between(40, 40, 8)
    assert Ranges.across(shift, [forty, Interval.between(1, 2, 8)]) == (Interval.between(10, 20, 8),)
    assert Ranges.across(shift, [forty, forty]) == (None,)
    with pytest.raises(rewright.Error, match="needs 2 facts, but there are 1"):
        Ranges.across(shift, [forty])
