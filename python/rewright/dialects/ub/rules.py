"""Canonical rules that spread poison."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.ub.ops import Poison
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def spread_poison(
    op: arith.IntBinary | arith.FloatBinary | arith.FloatUnary | arith.Cast | arith.CmpI | arith.CmpF,
) -> Replacement:
    """f(poison, x) = poison"""
    require(any(isinstance(operand.op, Poison) for operand in op.operands) and op.type.count is not None)
    return Poison(type=op.type)


@rule(canonical=True)
def select_past_poison(op: arith.Select) -> Replacement:
    """select(c, poison, x) = select(c, x, poison) = x"""
    if isinstance(op.true_value.op, Poison):
        return op.false_value
    op.false_value.match(Poison)
    return op.true_value
