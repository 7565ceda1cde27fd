"""Absolute values and differences that are spelled without `math.absi`, whose sign no operand's bounds show."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.arith import IntExtremum
from rewright.ir import Op, Value
from rewright.passes.narrowing.minimize_bitwidths.knowledge import Knowledge


def _difference(known: Knowledge, value: Value) -> tuple[Value, Value] | None:
    """The operands of a subtraction that does not wrap around, read as signed."""
    op = value.op
    if not isinstance(op, arith.SubI):
        return None
    is_exact = max(known.of(op.lhs).bits(True), known.of(op.rhs).bits(True)) < op.type.width
    return (op.lhs, op.rhs) if is_exact else None


def _are_opposite(known: Knowledge, first: Value, second: Value) -> bool:
    one, other = _difference(known, first), _difference(known, second)
    if one is not None and ((one[0].splat == 0 and one[1] == second) or (one[1], one[0]) == other):
        return True
    return other is not None and other[0].splat == 0 and other[1] == first


def _is_read_as(known: Knowledge, value: Value, compared: Value, signed: bool) -> bool:
    """Whether the signed reading of a value is the number that a comparison sees in its operand."""
    op = value.op
    if isinstance(op, arith.Extension) and op.operand == compared:
        return op.signed == signed
    is_same = value == compared or (value.splat == 0 and compared.splat == 0)
    return is_same and (signed or known.of(value).smin >= 0)


def _chooses_the_positive(known: Knowledge, op: arith.Select) -> bool:
    test = op.condition.op
    if not isinstance(test, arith.CmpI) or test.predicate in ("eq", "ne"):
        return False
    signed = test.predicate.startswith("s")
    large, small = (test.lhs, test.rhs) if test.predicate.endswith(("gt", "ge")) else (test.rhs, test.lhs)
    if signed and op.true_value == large and small.splat == 0:
        return True
    pair = _difference(known, op.true_value)
    return (
        pair is not None and _is_read_as(known, pair[0], large, signed) and _is_read_as(known, pair[1], small, signed)
    )


def is_magnitude(known: Knowledge, op: Op) -> bool:
    """Whether an op is `max(d, -d)`, `a > b ? a - b : b - a` or `max(a, b) - min(a, b)`, and so not negative."""
    if isinstance(op, arith.MaxSI):
        return _are_opposite(known, op.lhs, op.rhs)
    if isinstance(op, arith.Select):
        return _are_opposite(known, op.true_value, op.false_value) and _chooses_the_positive(known, op)
    if not isinstance(op, arith.SubI):
        return False
    large, small = op.lhs.op, op.rhs.op
    if (
        not isinstance(large, IntExtremum)
        or not isinstance(small, IntExtremum)
        or _difference(known, op.result) is None
    ):
        return False
    is_ordered = large.greatest and not small.greatest and large.signed == small.signed
    return is_ordered and set(large.operands) == set(small.operands) and (large.signed or known.of(op.lhs).smin >= 0)
