"""A pass with an option: products, quotients and remainders with constants become shifts, sums and masks.

rewright optimize --load examples/strength_reduction.py input.mlir -p 'reduce-strength{max-terms=3}' --check
"""

from rewright.dialects import arith
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule


@rule(commute=True)
def multiply_by_shifting(op: arith.MulI, max_terms: int) -> Replacement:
    """x * (2**k + rest) = (x << k) + x * rest"""
    factor = op.rhs.constant()
    require(factor > 1 and factor.bit_count() <= max_terms)
    k = factor.bit_length() - 1
    shifted = arith.ShLI(op.lhs, arith.constant(k, op.type))
    # The driver comes back for the smaller product.
    return arith.AddI(shifted, arith.MulI(op.lhs, arith.constant(factor - (1 << k), op.type)))


@rule
def divide_by_shifting(op: arith.DivUI) -> Replacement:
    """x / 2**k = x >> k. Not for `divsi`, which rounds toward zero where a shift rounds down."""
    divisor = op.rhs.constant()
    require(divisor > 0 and divisor.bit_count() == 1)
    return arith.ShRUI(op.lhs, arith.constant(divisor.bit_length() - 1, op.type))


@rule
def remainder_by_masking(op: arith.RemUI) -> Replacement:
    """x % 2**k = x & (2**k - 1)"""
    divisor = op.rhs.constant()
    require(divisor > 0 and divisor.bit_count() == 1)
    return arith.AndI(op.lhs, arith.constant(divisor - 1, op.type))


RULES = (multiply_by_shifting, divide_by_shifting, remainder_by_masking)


@define_pass("reduce-strength", rules=RULES)
def reduce_strength(scope: Scope, *, max_terms: int = 2) -> None:
    """Turns a product into a sum of at most `max-terms` shifts, and unsigned division into a shift or a mask."""
    scope.apply(RULES, canonical=True, max_terms=max_terms)
