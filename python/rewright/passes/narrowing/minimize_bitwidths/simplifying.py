"""Removes the ops that bounds and known bits show to do nothing, and takes bit fields out of their wide words."""

from __future__ import annotations

from rewright.analyses import KnownBitsAnalysis, Ranges
from rewright.define import FixedBody, SymbolTable
from rewright.dialects import arith
from rewright.dialects.arith import IntExtremum, RightShift
from rewright.ir import Op, before, integer_type
from rewright.passes.narrowing._widths import Widths, convert
from rewright.passes.narrowing.int_range_optimizations import known_constants, use_constants
from rewright.passes.narrowing.minimize_bitwidths.bounds import find_bounds
from rewright.passes.narrowing.minimize_bitwidths.costs import USUAL_CAST_COST
from rewright.passes.narrowing.minimize_bitwidths.knowledge import Knowledge
from rewright.passes.narrowing.minimize_bitwidths.starts import better_starts
from rewright.rewrite.lattices import Interval
from rewright.staging import Replacement, require, rule

_SATURATING = (-128, 127, 0, 255, -32768, 32767, 65535)
"""A processor truncates faster with a clamp to these limits than without, since its pack instructions saturate."""


def _always_wins(op: IntExtremum, first: Interval, second: Interval) -> bool:
    small, large = (second, first) if op.greatest else (first, second)
    return small.bounds(op.signed)[1] <= large.bounds(op.signed)[0]


@rule
def drop_mask(op: arith.AndI) -> Replacement:
    """a & k = a, where the bits that k clears are known to be zero"""
    cleared = arith.as_unsigned(~op.rhs.constant(), op.type.width)
    require(cleared & ~KnownBitsAnalysis.known(op.lhs).zeros == 0)
    return op.lhs


@rule(commute=True)
def drop_clamp(op: IntExtremum, for_processor: bool = False) -> Replacement:
    """max(a, b) = a and min(b, a) = b, where a >= b"""
    require(not for_processor or op.rhs.splat not in _SATURATING)
    require(_always_wins(op, Ranges.known(op.lhs), Ranges.known(op.rhs)))
    return op.lhs


@rule
def narrow_bit_field(op: RightShift, widths: Widths, cast_cost: int = USUAL_CAST_COST) -> Replacement:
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


def _chosen_operand(known: Knowledge, op: Op, for_processor: bool) -> int | None:
    """The position of the operand that a select, maximum or minimum always gives."""
    if isinstance(op, arith.Select):
        truth = known.of(op.condition).constant()
        return None if truth is None else 1 if truth else 2
    if not isinstance(op, IntExtremum) or (for_processor and op.rhs.splat in _SATURATING):
        return None
    lhs, rhs = known.of(op.lhs), known.of(op.rhs)
    return 0 if _always_wins(op, lhs, rhs) else 1 if _always_wins(op, rhs, lhs) else None


def _hidden_width(known: Knowledge, op: Op) -> int | None:
    """The bits of a rescaled value, if the rules cannot see how few they are."""
    if not isinstance(op, arith.MulI) or op.lhs not in known.bounds or known.of(op.rhs).constant() is None:
        return None
    bits, seen = known.of(op.lhs).bits(True), Ranges.of(op.lhs)
    return 16 if bits <= 16 and op.type.width > 32 and seen is not None and seen.bits(True) > 16 else None


def simplify(function: Op, for_processor: bool) -> None:
    """Goes by the bounds that hold whatever a blank tensor contains, since a clamp may guard against just that."""
    if isinstance(function, SymbolTable):
        return
    ops = function.walk()
    known = Knowledge(find_bounds(ops, {}, False), {}, set())
    ops = tuple([op for op in ops if not isinstance(op.parent, FixedBody)])
    # All facts are read before the first edit, which would have some of them found again.
    constants = known_constants(function, known.bounds)
    choices = [(op, position) for op in ops if (position := _chosen_operand(known, op, for_processor)) is not None]
    factors = [(op, width) for op in ops if for_processor and (width := _hidden_width(known, op)) is not None]
    starts = [start for op in ops for start in better_starts(known, op)]
    for start in starts:
        start.use()
    use_constants(constants)
    for op, width in factors:
        with before(op):
            op.set_operand(0, convert(convert(op.operands[0], integer_type(width), True), op.type.element, True))
    for op, position in choices:
        if op.operands[position] != op.result:
            op.replace(op.operands[position])
