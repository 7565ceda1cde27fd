"""Exact identities of mathematical functions."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.math.floats import FPowI
from rewright.dialects.math.functions import AbsF, PowF, Rounding
from rewright.dialects.math.integers import AbsI, IPowI
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def magnitude_twice(op: AbsF | AbsI) -> Replacement:
    """abs(abs(x)) = abs(x)"""
    return op.operand.match(type(op))


@rule(canonical=True)
def magnitude_of_negation(op: AbsF) -> Replacement:
    """abs(-x) = abs(x)"""
    return op.rebuild([op.operand.match(arith.NegF).operand])


@rule(canonical=True)
def round_twice(op: Rounding) -> Replacement:
    """floor(ceil(x)) = ceil(x), and so on"""
    return op.operand.match(Rounding)


@rule(canonical=True)
def trivial_integer_power(op: IPowI | FPowI) -> Replacement:
    """x ** 0 = 1, and x ** 1 = x"""
    exponent = op.rhs.constant()
    if exponent == 1:
        return op.lhs
    require(exponent == 0)
    return arith.constant(1, op.type)


@rule(canonical=True)
def first_power(op: PowF) -> Replacement:
    """x ** 1.0 = x"""
    op.rhs.constant()
    require(arith.is_exactly(op.rhs, 1.0))
    return op.lhs
