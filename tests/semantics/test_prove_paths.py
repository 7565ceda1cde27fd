"""No rule is proved that is wrong on some path, however it gets there."""

import itertools
import math
import operator
import random
import sys

import pytest

import rewright
from rewright.dialects import arith, memref, scf, tosa
from rewright.ir import at_start, f64
from rewright.rewrite import BackwardAnalysis, ForwardAnalysis, transfer
from rewright.semantics import Bounds, Family, prove
from rewright.staging import Rule, pattern, require, rule
from support.lattices import Low

pytest.importorskip("z3")

INTEGERS, FLOATS = Family("i1 i3"), Family("i1 f32")
TENSORS = Family("i8", "tensor", ((2,),))
SEEN = []
is_eager = False


def make_eager():
    global is_eager
    is_eager = True


def verdict(target, *families):
    (only,) = prove(target, bounds=Bounds(families, families))
    return only


def drops_rhs_if(condition, is_wrong, root=arith.AddI, staged=True):
    """x + y = x where a helper says so. The right twin asks the same, and builds the op again."""

    def drop(op):
        if condition(op) and is_wrong:
            return op.operands[0]
        return op.rebuild(op.operands)

    def keep(op):
        condition(op)
        return op.rebuild(op.operands)

    return Rule(drop if is_wrong else keep, staged, on=[root])


def has_width(type):
    bits = type.width
    return bits == 24


def is_product(op):
    return type(op) is arith.MulI


def is_in_reduction(op) -> bool:
    return isinstance(op.parent, scf.For) and len(op.parent.results) > 0


REFUTED = {
    "block argument": lambda op: op.lhs.op is None,
    "no block argument": lambda op: op.lhs.op is not None,
    "truth of an op": lambda op: not op.lhs.op,
    "None among ops": lambda op: None in (op.lhs.op, op.rhs.op),
    "class by is": lambda op: type(op.lhs.op) is arith.MulI,
    "class by ==": lambda op: type(op.lhs.op) == arith.MulI,  # noqa: E721
    "class by in": lambda op: type(op.lhs.op) in (arith.MulI, arith.SubI),
    "subclass": lambda op: issubclass(type(op.lhs.op), arith.MulI),
    "name": lambda op: op.lhs.op is not None and op.lhs.op.name == "arith.muli",
    "one op twice": lambda op: op.lhs.match(arith.MulI) == op.rhs.match(arith.MulI),
    "op and value": lambda op: op.lhs.match(arith.MulI) == op.rhs,
    "value and op": lambda op: op.rhs in [op.lhs.match(arith.MulI)],
    "op before its value in a set": lambda op: len({op.lhs.match(arith.MulI), op.lhs, op.rhs}) == 2,
    "values in a set": lambda op: len({op.lhs, op.rhs}) == 1,
    "values in a dict": lambda op: op.rhs in {op.lhs: 1},
    "uses of the root": lambda op: not op.result.has_one_use,
    "many uses": lambda op: len(op.lhs.users) == 7,
    "constant in a set": lambda op: op.rhs.constant() in frozenset((2, 99)),
    "flag of a copy": lambda op: "nuw" in op.clone().overflow,
    "width beyond the bounds": lambda op: has_width(op.type),
    "rank beyond the bounds": lambda op: op.type.rank == 3,
    "length beyond the bounds": lambda op: op.type.count == 12,
}
OUT_OF_REACH = {
    "untested op and value": lambda op: op.lhs.op == op.rhs,
    "parent": lambda op: isinstance(op.parent, scf.For),
    "predicate": is_in_reduction,
    "blocks": lambda op: op.lhs.block != op.block,
    "op with regions": lambda op: isinstance(op.lhs.op, scf.If),
    "op on memory": lambda op: isinstance(op.lhs.op, memref.Load),
    "users": lambda op: any(isinstance(user, arith.MulI) for user in op.result.users),
    "position": lambda op: op.lhs.index == 3,
    "neighbour": lambda op: isinstance(op.next, arith.MulI),
    "undeclared attribute": lambda op: op.attribute("marked") is not None,
    "attributes": lambda op: len(op.attributes.value) > 0,
    "location": lambda op: "model.py" in str(op.location),
    "prefix of a name": lambda op: op.lhs.op is not None and op.lhs.op.name.startswith("scf."),
}
ONLY_IN_PYTHON = {
    "text": lambda op: "%x" in str(op),
    "state": lambda op: len(SEEN) > 0,
    "reassigned global": lambda op: is_eager,
    "state of a module": lambda op: "--fast" in sys.argv,
    "chance": lambda op: random.random() > 1,
    "class by map": lambda op: arith.MulI in list(map(type, [op.lhs.op])),
}


@pytest.mark.parametrize("condition", REFUTED.values(), ids=REFUTED)
def test_each_answer_to_a_question_is_tried(condition):
    found = verdict(drops_rhs_if(condition, True), INTEGERS)
    assert found.status == "refuted", found.detail
    example = found.counterexample
    assert str(rewright.run(example.program, *example.inputs)) != str(rewright.run(example.rewritten, *example.inputs))
    found = verdict(drops_rhs_if(condition, False), INTEGERS)
    assert found.status == "proved", found.detail


@pytest.mark.parametrize("name", [*OUT_OF_REACH, *ONLY_IN_PYTHON])
def test_a_rule_that_is_wrong_where_no_sketch_goes_is_not_proved(name):
    wrong = drops_rhs_if((OUT_OF_REACH | ONLY_IN_PYTHON)[name], True, staged=name in OUT_OF_REACH)
    found = verdict(wrong, INTEGERS)
    assert found.status != "proved" and "prover failed" not in found.detail and "staged" not in found.detail


@pytest.mark.parametrize("name", ["parent", "predicate", "blocks", "op with regions", "op on memory"])
def test_a_rule_that_is_right_for_any_answer_is_proved(name):
    found = verdict(drops_rhs_if(OUT_OF_REACH[name], False), INTEGERS)
    assert found.status == "proved", found.detail


@pytest.mark.parametrize(
    ("condition", "shown"),
    [
        (lambda op: op.rhs.constant() == 7.25, "7.25"),
        (lambda op: 1000 < op.rhs.constant() < 1000.0001, "1000.00006"),
        (lambda op: math.isfinite(op.rhs.constant()) and int(op.rhs.constant()) == -77, "-7"),
        (lambda op: op.rhs.constant() == 0 and math.copysign(1, op.rhs.constant()) > 0, " 0.0"),
        (lambda op: op.type == f64, "f64"),
        (lambda op: op.fastmath == ("ninf",), "fastmath<ninf>"),
    ],
)
def test_floats_are_unknown_too(condition, shown):
    assert shown in verdict(drops_rhs_if(condition, True, arith.AddF), FLOATS).counterexample.program
    assert verdict(drops_rhs_if(condition, False, arith.AddF), FLOATS).status == "proved"


def test_arithmetic_on_a_float_constant_can_refute_but_not_prove():
    def by_reciprocal(op: arith.DivF):
        require(op.rhs.constant() > 1)
        return arith.MulF(op.lhs, arith.constant(1 / op.rhs.constant(), op.type))

    def at_a_square(op: arith.AddF):
        addend = op.rhs.constant()
        return op.lhs if addend * addend == 49 else op.rebuild(op.operands)

    assert verdict(rule(by_reciprocal), Family("f16")).status == "refuted"
    assert "computes with a float" in verdict(rule(at_a_square), FLOATS).detail


def test_a_rule_that_uses_the_freedom_of_fast_math_is_not_refuted():
    @rule
    def add_zero(op: arith.AddF):
        require("nsz" in op.fastmath and op.rhs.constant() == 0)
        return op.lhs

    found = verdict(add_zero, Family("f16"))
    assert found.status == "not proved" and "fast-math" in found.detail


def test_each_kind_of_root_and_of_constant_is_tried():
    @rule
    def add_zero(op: arith.AddI | arith.AddF):
        require(op.rhs.constant() == 0)
        return op.lhs

    @rule
    def first_operand(op: arith.AndI | memref.Load):
        require(op.operands[0] == op.operands[-1])
        return op.operands[0]

    assert "addf" in prove(add_zero)[0].counterexample.program
    assert verdict(first_operand, INTEGERS).detail == "it cannot be tried on memref.load"
    of_tosa = drops_rhs_if(lambda op: isinstance(op.rhs.op, tosa.Const), True)
    assert "tosa.const" in verdict(of_tosa, TENSORS).counterexample.program


def test_a_branch_that_no_case_takes_is_named():
    @rule
    def rarely(op: arith.AddI):
        require(op.rhs.constant() == 0 or op.type.width * 2 == 4242)
        return op.lhs

    found = verdict(rarely, INTEGERS)
    assert found.status == "not proved" and "`op.type.width * 2 == 4242` at test_prove_paths.py" in found.detail


def test_an_edit_of_another_op_is_judged_with_its_other_uses():
    @rule
    def negate_inside(op: arith.SubI):
        inner = op.rhs.match(arith.SubI)
        require(op.lhs.constant() == 0)
        inner.lhs, inner.rhs = inner.rhs, inner.lhs
        return inner

    @rule
    def hoist(op: arith.DivSI):
        with at_start(op.lhs.block):
            return op.rebuild(op.operands)

    assert [verdict(wrong, INTEGERS).status for wrong in (negate_inside, hoist)] == ["refuted", "not proved"]


def test_a_handler_cannot_hide_a_path():
    @pattern
    def guarded(op: arith.AddI):
        try:
            is_small = op.rhs.constant() / 2 < 1
        except TypeError:
            is_small = False
        return [op.rebuild(op.operands), op.lhs][is_small]

    assert verdict(guarded, INTEGERS).status != "proved"


@pytest.mark.parametrize(
    ("kind", "ask"),
    [
        (rule, lambda op: any(itertools.starmap(is_product, [(op,)]))),
        (pattern, lambda op: operator.call(is_product, op)),
    ],
)
def test_a_helper_that_a_library_calls_is_followed(kind, ask):
    def drop(op: arith.AddI):
        return [op.rebuild(op.operands), op.lhs][ask(op.lhs.op)]

    assert verdict(kind(drop), INTEGERS).status == "refuted"


def test_a_rule_that_staging_refuses_is_not_proved():
    def unstageable(op: arith.AddI):
        try:
            return op.rebuild(op.operands)
        finally:
            pass

    assert verdict(pattern(unstageable), INTEGERS).status == "proved"
    found = verdict(rule(unstageable), INTEGERS)
    assert found.status == "not proved" and "cannot be staged" in found.detail


def test_a_rule_whose_staged_form_differs_is_not_proved(monkeypatch):
    monkeypatch.setattr("rewright.semantics.proof.staged.run_staged", lambda function, op: op.rhs)
    assert "staged form" in verdict("arith.neutral_zero", INTEGERS).detail


class Forward(ForwardAnalysis, lattice=Low):
    @transfer
    def of_argument(op: arith.AddI, lhs, rhs):
        return Low(lhs.width, lhs.width if op.lhs.op is None else 0)

    @transfer
    def of_class(op: arith.SubI, lhs, rhs):
        return Low(lhs.width, lhs.width if type(op.lhs.op) is arith.MulI else 0)

    @transfer
    def of_vector(op: arith.OrI, lhs, rhs):
        return Low(lhs.width, lhs.width if op.type.is_vector else 0)


class Backward(BackwardAnalysis, lattice=Low):
    @transfer
    def of_unneeded(op: arith.MulUIExtended, low, high):
        return [Low(low.width, 0), None] if high is None else [None, None]


@pytest.mark.parametrize("analysis", [Forward, Backward])
def test_transfer_functions_are_followed_as_rules_are(analysis):
    report = prove(analysis, bounds=Bounds(transfer_families=(INTEGERS,)))
    assert report and not report.having("proved")
    assert all("it finds" in found.detail or "may be wrong" in found.detail for found in report), str(report)


def test_no_mutant_that_a_program_catches_is_proved(tmp_path):
    from support import rule_mutants

    slow = ("high_half", "compare_converted", "convert_ext", "scale_product", "divide_product")
    claims = [claim for claim in rule_mutants.built_in_claims("arith.") if not claim.rule.name.startswith(slow)]
    found = list(rule_mutants.trials(range(16), claims, tmp_path, attempts=300, most_firings=8))
    assert [change for change, verdict, program in found if program and verdict.status == "proved"] == []
    assert sum(bool(program) and verdict.status == "refuted" for _, verdict, program in found) >= 4
