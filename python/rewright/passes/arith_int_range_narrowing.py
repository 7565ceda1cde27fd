"""Computes each integer op at the narrowest width that the ranges of its operands and result allow."""

from __future__ import annotations

from typing import cast

from rewright.analyses import Ranges
from rewright.dialects import arith
from rewright.dialects.arith import cast_rules
from rewright.dialects.arith.casts import IndexConversion
from rewright.ir import Type, Value, integer_type
from rewright.passes._narrow_forms import Binary, Facts, data_positions, reading, rebuild
from rewright.passes._widths import CAST_RULES, Widths, bit_work, checked_widths, convert
from rewright.rewrite import Scope, define_pass
from rewright.rewrite.lattices import Interval
from rewright.staging import Replacement, require, rule


def facts_of(value: Value) -> Facts:
    """A guard: the range of a value that can be reached."""
    bounds = Ranges.of(value)
    require(bounds is not None)
    return Facts.of(cast(Interval, bounds))


def low_bits(value: Value, element: Type) -> Value:
    """A value in fewer bits. Those of an extension, or of a cast to index, come straight from its source."""
    source = value.op
    if isinstance(source, arith.Extension) or (isinstance(source, IndexConversion) and value.type.element.is_index):
        return convert(source.operand, element, source.signed)
    return convert(value, element, True)


@rule
def narrow_by_range(op: Binary, widths: Widths) -> Replacement:
    """a op b = ext(trunc(a) op trunc(b)), at a width that holds the result and does not change it"""
    require(widths[0] < op.type.width and data_positions(op))
    operands, result = (facts_of(op.lhs), facts_of(op.rhs)), facts_of(op.result)
    for width in widths:
        require(width < op.type.width)
        if (extension := result.extension(width)) is None or (signed := reading(op, width, operands, -1)) is None:
            continue
        element = integer_type(width)
        narrow = rebuild(op, [low_bits(op.lhs, element), low_bits(op.rhs, element)], element, signed)
        return convert(narrow.result, op.type.element, extension)
    return None


@rule
def compare_by_range(op: arith.CmpI, widths: Widths) -> Replacement:
    """(a < b) = (trunc(a) < trunc(b)), and so on, at a width that holds both"""
    require(widths[0] < op.lhs.type.width)
    operands = facts_of(op.lhs), facts_of(op.rhs)
    for width in widths:
        require(width < op.lhs.type.width)
        if (signed := reading(op, width, operands, -1)) is not None:
            element = integer_type(width)
            return rebuild(op, [low_bits(op.lhs, element), low_bits(op.rhs, element)], element, signed)
    return None


RULES = (narrow_by_range, compare_by_range, cast_rules.index_round_trip, *CAST_RULES)


@define_pass("arith-int-range-narrowing", rules=RULES, measure=bit_work)
def arith_int_range_narrowing(scope: Scope, *, int_bitwidths_supported: tuple[int, ...] = ()) -> None:
    """Computes integer arithmetic and comparisons in as few bits as their ranges need, whatever the casts cost."""
    scope.apply(RULES, widths=checked_widths(int_bitwidths_supported, "arith-int-range-narrowing"))
