"""Replaces the integers that their ranges or known bits decide."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rewright.analyses import KnownBitsAnalysis, Ranges
from rewright.define import ConstantLike, FixedBody, SymbolTable
from rewright.dialects import arith
from rewright.ir import Op, Value, at_start
from rewright.passes.narrowing._figures import bit_work
from rewright.passes.narrowing._widths import is_integer_like
from rewright.rewrite import Scope, define_pass
from rewright.rewrite.lattices import Interval
from rewright.staging import Replacement, require, rule


def bounds_of(value: Value) -> Interval | None:
    """What both forward analyses say of an integer. None if it is never computed."""
    bounds, bits = Ranges.of(value), KnownBitsAnalysis.of(value)
    return None if bounds is None or bits is None else bounds.meet(bits.interval())


def _can_be_constant(value: Value) -> bool:
    type = value.type
    must_stay = isinstance(value.op, ConstantLike) or isinstance(value.block.parent, FixedBody)
    return value.is_used and not must_stay and is_integer_like(type) and arith.has_constants(type)


def known_constants(function: Op, tighter: Mapping[Value, Interval]) -> list[tuple[Value, int]]:
    """Each integer that has only one value. A tensor that only `tighter` decides is cheaper to fill than to store."""
    ops = function.walk()
    arguments = [value for op in ops for region in op.regions for block in region.blocks for value in block.arguments]
    arguments += [value for region in function.regions for block in region.blocks for value in block.arguments]
    found = []
    for value in [*arguments, *[result for op in ops for result in op.results]]:
        if _can_be_constant(value):
            bounds = tighter[value] if value in tighter and not value.type.is_tensor else bounds_of(value)
            if bounds is not None and bounds.constant() is not None:
                found.append((value, bounds.smin))
    return found


def use_constants(constants: Sequence[tuple[Value, int]]) -> None:
    for value, number in constants:
        with at_start(value.block):
            value.replace_uses(arith.constant(number, value.type))


def materialize_constants(function: Op) -> None:
    """Makes the users of each integer that has only one value use a constant."""
    if not isinstance(function, SymbolTable):
        # All facts are read before the first edit, which would have some of them found again.
        use_constants(known_constants(function, {}))


@rule
def drop_remainder(op: arith.RemSI | arith.RemUI) -> Replacement:
    """a % b = a, where 0 <= a < b"""
    require(Ranges.known(op.lhs).umax < Ranges.known(op.rhs).bounds(op.signed)[0])
    return op.lhs


@define_pass("int-range-optimizations", rules=(drop_remainder,), measure=bit_work)
def int_range_optimizations(scope: Scope) -> None:
    """Replaces integers and comparisons that can have only one value, and remainders that change nothing."""
    scope.each(materialize_constants)
    scope.apply([drop_remainder])
