"""Computes each integer op at the narrowest width that the ranges of its operands and result allow."""

from __future__ import annotations

from rewright.analyses import Ranges
from rewright.dialects import arith
from rewright.dialects.arith import CAST_RULES, IndexConversion, RightShift
from rewright.ir import Op, integer_type
from rewright.passes.narrowing._figures import bit_work
from rewright.passes.narrowing._narrow_forms import Binary, Facts, Wrapping, data_positions, reading, rebuild
from rewright.passes.narrowing._widths import Widths, checked_widths, convert
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule


def least_width(op: Binary | arith.CmpI, lhs: Facts, rhs: Facts) -> int:
    """The fewest bits in which an op could read its operands. Nothing narrower is worth trying."""
    if isinstance(op, Wrapping):
        return 1
    if isinstance(op, arith.ShLI):
        return rhs.range.umax + 1
    if isinstance(op, RightShift):
        return max(min(lhs.signed_bits, lhs.unsigned_bits), rhs.range.umax + 1)
    signed, unsigned = max(lhs.signed_bits, rhs.signed_bits), max(lhs.unsigned_bits, rhs.unsigned_bits)
    return unsigned if isinstance(op, arith.Division) and not op.signed else min(signed, unsigned)


def narrowed(op: Binary | arith.CmpI, bits: int, widths: Widths) -> Op | None:
    """The op on truncated operands, at the narrowest width from `bits` up at which it reads them as before."""
    operands = Facts.of(Ranges.known(op.lhs)), Facts.of(Ranges.known(op.rhs))
    bits = max(bits, least_width(op, *operands))
    for width in widths:
        if bits <= width < op.lhs.type.width and (signed := reading(op, width, operands, -1)) is not None:
            element = integer_type(width)
            return rebuild(op, [convert(value, element, True) for value in op.operands], element, signed)
    return None


@rule
def narrow_by_range(op: Binary, widths: Widths) -> Replacement:
    """a op b = ext(trunc(a) op trunc(b)), at a width that holds the result and does not change it"""
    require(widths[0] < op.type.width and data_positions(op))
    result = Facts.of(Ranges.known(op.result))
    narrow = narrowed(op, min(result.signed_bits, result.unsigned_bits), widths)
    if narrow is None:
        return None
    return convert(narrow.result, op.type.element, not result.fits(narrow.type.width, False))


@rule
def compare_by_range(op: arith.CmpI, widths: Widths) -> Replacement:
    """(a < b) = (trunc(a) < trunc(b)), and so on, at a width that holds both"""
    require(widths[0] < op.lhs.type.width)
    return narrowed(op, 1, widths)


@rule
def cast_through_index(op: IndexConversion) -> Replacement:
    """index_cast(index_cast(a)) = a, ext(a) or trunc(a), if an index holds the result"""
    inner = op.operand.match(IndexConversion)
    require(inner.type.element.is_index and op.type.width <= inner.type.width and not op.type.is_memref)
    return convert(inner.operand, op.type.element, inner.signed)


RULES = (narrow_by_range, compare_by_range, cast_through_index, *CAST_RULES)


@define_pass("arith-int-range-narrowing", rules=RULES, measure=bit_work)
def arith_int_range_narrowing(scope: Scope, *, int_bitwidths_supported: tuple[int, ...] = ()) -> None:
    """Computes integer arithmetic and comparisons in as few bits as their ranges need, whatever the casts cost.

    `int-bitwidths-supported` lists the widths that may be used, and must be given.
    """
    scope.apply(RULES, widths=checked_widths(int_bitwidths_supported, "arith-int-range-narrowing"))
