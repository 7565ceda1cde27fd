"""Gives each integer op the width at which its function costs least, casts included."""

from __future__ import annotations

from rewright.analyses import KnownBitsAnalysis, Ranges
from rewright.define import SymbolTable
from rewright.dialects import arith
from rewright.dialects.arith import CAST_RULES, IntExtremum, RightShift
from rewright.ir import Error, Op, integer_type
from rewright.passes.narrowing._widths import Widths, bit_work, checked_widths, convert
from rewright.passes.narrowing.int_range_optimizations import drop_remainder, materialize_constants
from rewright.passes.narrowing.minimize_bitwidths.editing import carry_out
from rewright.passes.narrowing.minimize_bitwidths.graph import read_graph
from rewright.passes.narrowing.minimize_bitwidths.search import choose_widths
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule

_CAST_COST = 4


@rule
def drop_mask(op: arith.AndI) -> Replacement:
    """a & k = a, where the bits that k clears are known to be zero"""
    cleared = arith.as_unsigned(~op.rhs.constant(), op.type.width)
    require(cleared & ~KnownBitsAnalysis.known(op.lhs).zeros == 0)
    return op.lhs


@rule(commute=True)
def drop_clamp(op: IntExtremum) -> Replacement:
    """max(a, b) = a and min(b, a) = b, where a >= b"""
    lhs, rhs = Ranges.known(op.lhs), Ranges.known(op.rhs)
    small, large = (rhs, lhs) if op.greatest else (lhs, rhs)
    require(small.bounds(op.signed)[1] <= large.bounds(op.signed)[0])
    return op.lhs


@rule
def narrow_bit_field(op: RightShift, widths: Widths, cast_cost: int = _CAST_COST) -> Replacement:
    """(a << j) >> k = ext((trunc(a) << (j - n)) >> (k - n)), in n bits fewer, where n <= j and n <= k"""
    left = op.lhs.match(arith.ShLI)
    down, up, wide = op.rhs.constant(), left.rhs.constant(), op.type
    require(op.lhs.has_one_use and not wide.element.is_index and max(up, down) < wide.width)
    for width in widths:
        saved = wide.width - width
        if cast_cost < saved <= min(up, down):
            field = convert(left.lhs, integer_type(width), True)
            raised = arith.ShLI(field, arith.constant(up - saved, field.type))
            return convert(type(op)(raised, arith.constant(down - saved, field.type)).result, wide.element, op.signed)
    return None


RULES = (drop_mask, drop_clamp, drop_remainder, narrow_bit_field, *CAST_RULES)


def narrow_function(function: Op, widths: Widths, cast_cost: int) -> None:
    if not isinstance(function, SymbolTable):
        graph = read_graph(function, widths)
        carry_out(graph, choose_widths(graph, cast_cost))


@define_pass("minimize-bitwidths", rules=RULES, measure=bit_work)
def minimize_bitwidths(
    scope: Scope, *, int_bitwidths_supported: tuple[int, ...] = (8, 16, 32), cast_cost: int = _CAST_COST
) -> None:
    """Narrows integer ops by their ranges, known bits and demanded bits, where that is worth the casts."""
    widths = checked_widths(int_bitwidths_supported, "minimize-bitwidths")
    if cast_cost < 0:
        raise Error(f"error: the option 'cast-cost' of 'minimize-bitwidths' is {cast_cost}, but must not be negative")
    scope.each(materialize_constants)
    scope.apply(RULES, widths=widths, cast_cost=cast_cost)
    scope.each(narrow_function, widths, cast_cost)
    scope.apply([drop_mask])
