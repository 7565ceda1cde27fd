"""What the passes that narrow integers share: their list of widths, and casts."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects import arith
from rewright.dialects.arith import IndexConversion
from rewright.ir import Diagnostic, Error, Type, Value
from rewright.passes.narrowing._trips import nominal_product

Widths = tuple[int, ...]
"""The widths that may be used, narrowest first."""

IntegerCast = arith.Extension | arith.TruncI | IndexConversion

_WIDEST = (1 << 24) - 1


def checked_widths(widths: Sequence[int], pass_name: str) -> Widths:
    """The option `int-bitwidths-supported` in order, or an error that says what is wrong with it."""
    option = f"the option 'int-bitwidths-supported' of '{pass_name}'"
    if not widths:
        raise Error(Diagnostic(f"{option} needs at least one width, as in int-bitwidths-supported=8,16,32"))
    for width in widths:
        if not 0 < width <= _WIDEST:
            raise Error(Diagnostic(f"{option} lists {width}, but a width must be from 1 to {_WIDEST}"))
    return tuple(sorted(set(widths)))


def convert(value: Value, element: Type, signed: bool) -> Value:
    """An integer or index with another element type, by at most one cast."""
    old = value.type
    type = old.with_element(element)
    if type == old:
        return value
    if element.is_index or old.element.is_index:
        return (arith.IndexCast if signed else arith.IndexCastUI)(value, type=type).result
    if element.width < old.width:
        return arith.TruncI(value, type=type).result
    return (arith.ExtSI if signed else arith.ExtUI)(value, type=type).result


def is_integer_like(type: Type) -> bool:
    """Whether `arith` can compute on this type's elements as integers."""
    return (type.element.is_signless or type.element.is_index) and not type.is_memref


def lanes(type: Type) -> int:
    return nominal_product(type.shape)
