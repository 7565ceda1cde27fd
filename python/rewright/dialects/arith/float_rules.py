"""Identities of floats. Each is exact for NaN, the infinities and both zeros, whatever the flags allow."""

from __future__ import annotations

import math

from rewright.dialects.arith.constants import is_exactly
from rewright.dialects.arith.floats import AddF, DivF, FloatExtremum, MulF, NegF, SubF
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def negate_twice(op: NegF) -> Replacement:
    """-(-x) = x"""
    return op.operand.match(NegF).operand


@rule(canonical=True)
def neutral_float(op: AddF | SubF | MulF | DivF) -> Replacement:
    """x + -0.0 = x - 0.0 = x * 1.0 = x / 1.0 = x"""
    op.rhs.constant()
    require(is_exactly(op.rhs, -0.0 if isinstance(op, AddF) else 0.0 if isinstance(op, SubF) else 1.0))
    return op.lhs


@rule(canonical=True)
def cancel_signs(op: MulF | DivF) -> Replacement:
    """-x * -y = x * y, and -x / -y = x / y"""
    left = op.lhs.match(NegF)
    right = op.rhs.match(NegF)
    return op.rebuild([left.operand, right.operand])


@rule(canonical=True)
def extremum_of_itself(op: FloatExtremum) -> Replacement:
    """max(x, x) = min(x, x) = x"""
    require(op.lhs == op.rhs)
    return op.lhs


@rule(canonical=True)
def neutral_extremum(op: FloatExtremum) -> Replacement:
    """maximum(x, -inf) = minimum(x, inf) = maxnum(x, NaN) = minnum(x, NaN) = x"""
    bound = op.rhs.constant()
    if op.propagates_nan:
        require(is_exactly(op.rhs, -math.inf if op.greatest else math.inf))
    else:
        require(math.isnan(bound))
    return op.lhs
