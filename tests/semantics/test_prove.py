"""The prover on planted faults and their right twins. `rewright prove` covers what is built in."""

import pytest

import rewright
from rewright.dialects import arith, scf, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import index, integer_type, number
from rewright.rewrite import BackwardAnalysis, ForwardAnalysis, transfer
from rewright.semantics import Bounds, Family, UndefinedBehaviour, prove
from rewright.staging import require, rule
from support.lattices import Low

pytest.importorskip("z3")

SCALARS, TENSORS = Family("i3 i8"), Family("i4", "tensor", ((3,),))


def verdict(target, *families):
    (only,) = prove(target, bounds=Bounds(families, families))
    return only


def narrowed_sum(carry, keep_flags):
    @rule
    def narrow(op: arith.AddI):
        a, b = op.lhs.match(arith.ExtUI).operand, op.rhs.match(arith.ExtUI).operand
        type = integer_type(a.type.width + carry)
        require(a.type == b.type and type.width < op.type.width)
        a, b = [arith.ExtUI(x, type=type).result if carry else x for x in (a, b)]
        return arith.ExtUI(arith.AddI(a, b, op.overflow if keep_flags else ()), type=op.type)

    return narrow


def normalized_shift(is_signed):
    @rule
    def normalize(op: Rotate):
        shift = op.shift.constant()
        shift = shift if is_signed else arith.as_unsigned(shift, op.shift.type.width)
        return Rotate(op.tensor, arith.constant(shift % op.length, index))

    return normalize


def extract_of_rotation(with_modulo):
    @rule
    def extract(op: tensor.Extract):
        rotation = op.tensor.match(Rotate)
        slot = arith.AddI(op.indices[0], arith.constant(rotation.shift.constant() % rotation.length, index))
        if with_modulo:
            slot = arith.RemUI(slot, arith.constant(rotation.length, index))
        return tensor.Extract(rotation.tensor, [slot])

    return extract


@pytest.mark.parametrize(
    ("wrong", "right", "family", "problem"),
    [
        pytest.param(narrowed_sum(0, False), narrowed_sum(1, False), SCALARS, "out0 was", id="missing carry bit"),
        pytest.param(narrowed_sum(1, True), narrowed_sum(1, False), SCALARS, "now is poison", id="kept nsw"),
        pytest.param(normalized_shift(False), normalized_shift(True), TENSORS, "out0[", id="unsigned remainder"),
        pytest.param(extract_of_rotation(False), extract_of_rotation(True), TENSORS, "undefined", id="no modulo"),
    ],
)
def test_a_planted_fault_is_refuted_by_a_program_that_shows_it(wrong, right, family, problem):
    assert verdict(right, family).status == "proved"
    refuted = verdict(wrong, family)
    assert refuted.status == "refuted" and problem in refuted.detail
    example = refuted.counterexample
    module = rewright.parse(str(example))
    expected = rewright.run(module, *example.inputs)[0].tolist()
    try:
        assert rewright.run(example.rewritten, *example.inputs)[0].tolist() != expected
    except UndefinedBehaviour:
        assert problem == "undefined"


def test_one_wrong_constant_among_all_is_found():
    @rule
    def rarely_wrong(op: arith.MulI):
        factor = op.rhs.constant()
        return arith.MulI(op.lhs, arith.constant(factor + (factor == 123456789), op.type))

    assert "constant 123456789 : i32" in verdict(rarely_wrong, Family("i32")).counterexample.program


def read_by_name(is_wrong):
    @rule
    def drop(op: arith.AddI):
        value = op.rhs.match(arith.Constant).attribute("value").value
        require(value == 0 or (is_wrong and value == 3))
        return op.lhs

    return drop


def cloned(is_wrong):
    @rule
    def add_again(op: arith.AddI):
        copy = op.rhs.match(arith.Constant).clone()
        return arith.AddI(op.lhs, arith.AddI(op.rhs, copy) if is_wrong else copy)

    return add_again


@pytest.mark.parametrize("make", [read_by_name, cloned])
def test_a_constant_stays_unknown_however_a_rule_reaches_it(make):
    assert [verdict(make(is_wrong), Family("i3")).status for is_wrong in (False, True)] == ["proved", "refuted"]


def test_a_rule_that_edits_a_constant_in_place_is_not_proved():
    @rule
    def overwrite(op: arith.AddI):
        op.rhs.match(arith.Constant).value = number(1, op.type)

    found = verdict(overwrite, Family("i3"))
    assert (found.status, found.detail) == ("not proved", "it edits a constant in place")


def test_poison_inputs_count():
    @rule
    def select_as_and(op: arith.Select):
        require(op.type.width == 1 and op.false_value.constant() == 0)
        return arith.AndI(op.condition, op.true_value)

    assert "arg1 = poison" in str(verdict(select_as_and, Family("i1")).counterexample)


def test_a_rule_that_builds_invalid_ir_is_refuted():
    @rule
    def careless(op: arith.TruncI):
        return arith.TruncI(op.operand.match(arith.ExtSI).operand, type=op.type)

    assert "builds invalid IR" in verdict(careless, SCALARS).detail


def test_nothing_is_proved_vacuously():
    @rule
    def never(op: arith.AddI):
        require(op.rhs.constant() > 1000)
        return op.lhs

    @rule
    def only_when_undefined(op: arith.DivUI):
        require(op.rhs.constant() == 0)
        return op.lhs

    @rule
    def structured(op: scf.If):
        return None

    report = prove(never, only_when_undefined, structured, bounds=Bounds((SCALARS,)))
    assert report.summary == "0 proved, 0 refuted, 3 not proved"
    assert "applies to no program" in report[0].detail and "has regions" in report[2].detail


def test_a_proof_states_its_bounds():
    proved = verdict("arith.add_to_sum", Family("i3"), Family("i2", "vector", ((3,),)), Family("f16"))
    assert proved.status == "proved" and proved.detail.endswith("cases over i3; vector<3 of i2>")


def test_a_pass_gives_its_rules_their_options_and_facts():
    report = prove("narrow_sum", "narrow_index_cast", bounds=Bounds((Family("i3 i8 index"),)))
    assert report.summary == "2 proved, 0 refuted, 0 not proved"


class Zeros(ForwardAnalysis, lattice=Low):
    @transfer
    def right(op: arith.MulI, lhs, rhs):
        return Low(lhs.width, min(lhs.count + rhs.count, lhs.width))

    @transfer
    def wrong(op: arith.AddI, lhs, rhs):
        return Low(lhs.width, max(lhs.count, rhs.count))


class Needed(BackwardAnalysis, lattice=Low):
    @transfer
    def right(op: arith.MulI, result):
        return [result, result]

    @transfer
    def wrong(op: arith.ShRUI, result):
        return [result, None]


@pytest.mark.parametrize("analysis", [Zeros, Needed])
def test_transfer_functions(analysis):
    right, wrong = prove(analysis, bounds=Bounds(transfer_families=(Family("i3"),)))
    assert (right.status, wrong.status) == ("proved", "refuted") and "it finds" in wrong.detail


def test_require_gives_its_argument_to_the_prover_too():
    @rule
    def by_itself(op: arith.MulI):
        return arith.MulI(op.lhs, arith.constant(require(op.rhs.constant()), op.type))

    @rule
    def as_if_by_one(op: arith.MulI):
        return op.lhs if require(op.rhs.constant()) > 0 else None

    assert (verdict(by_itself, SCALARS).status, verdict(as_if_by_one, SCALARS).status) == ("proved", "refuted")
