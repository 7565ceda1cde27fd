"""Addresses in a form that shows when two are the same, and when they cannot be."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.define import Address
from rewright.dialects import affine, arith
from rewright.ir import AffineExpr, AffineMap, Strided, Type, Value

_DEEPEST = 8
_MOST_TERMS = 8
_LARGEST = 1 << 31
"""Numbers stay below this, so that those that differ still do in an index of 32 bits."""


class Subscript(NamedTuple):
    """A sum of multiples of things that are not known, and a constant."""

    terms: frozenset[tuple[Hashable, int]]
    offset: int


_NO_TERMS: frozenset[tuple[Hashable, int]] = frozenset()


def subscripts(address: Address, known: dict[Value, Subscript]) -> Sequence[Subscript]:
    """`known` remembers the form of each index."""
    inputs = [known.get(value) or _of_value(value, known, _DEEPEST) for value in address.indices]
    map = address.map
    return inputs if map is None or _is_identity(map) else [_of_expr(expr, map, inputs) for expr in map.results]


@lru_cache(maxsize=1024)
def _is_identity(map: AffineMap) -> bool:
    positions = [expr.value if expr.kind == "dim" else None for expr in map.results]
    return not map.symbols and positions == list(range(map.dims))


def _unknown(thing: Hashable) -> Subscript:
    return Subscript(frozenset([(thing, 1)]), 0)


def _constant(number: int) -> Subscript:
    return Subscript(_NO_TERMS, number) if abs(number) < _LARGEST else _unknown(number)


def _of_value(value: Value, known: dict[Value, Subscript], depth: int) -> Subscript:
    if (found := known.get(value)) is not None:
        return found
    op = value.op
    if isinstance(value.splat, int):
        found = _constant(value.splat)
    elif depth and value.type.is_index and isinstance(op, affine.Apply | arith.AddI | arith.SubI | arith.MulI):
        inputs = [_of_value(operand, known, depth - 1) for operand in op.operands]
        if isinstance(op, affine.Apply):
            found = _linear(op.map.results[0], op.map, inputs)
        elif isinstance(op, arith.SubI):
            found = _combine("add", inputs[0], _combine("mul", inputs[1], _constant(-1)))
        else:
            found = _combine("add" if isinstance(op, arith.AddI) else "mul", inputs[0], inputs[1])
    known[value] = found or _unknown(value)
    return known[value]


def _of_expr(expr: AffineExpr, map: AffineMap, inputs: Sequence[Subscript]) -> Subscript:
    return _linear(expr, map, inputs) or _unknown((expr, map.dims, tuple(inputs)))


def _linear(expr: AffineExpr, map: AffineMap, inputs: Sequence[Subscript | None]) -> Subscript | None:
    return expr.fold(map.dims, inputs, _combine, _constant)


def _combine(kind: str, lhs: Subscript | None, rhs: Subscript | None) -> Subscript | None:
    """None if the result is not linear, or too large."""
    if lhs is None or rhs is None:
        return None
    if kind == "add":
        both = lhs.terms | rhs.terms
        terms = {(thing, _factor(lhs, thing) + _factor(rhs, thing)) for thing, _ in both}
        offset = lhs.offset + rhs.offset
    elif kind == "mul" and not (lhs.terms and rhs.terms):
        scale = lhs.offset if rhs.terms else rhs.offset
        terms, offset = {(thing, factor * scale) for thing, factor in lhs.terms | rhs.terms}, lhs.offset * rhs.offset
    else:
        return None
    if len(terms) > _MOST_TERMS or abs(offset) >= _LARGEST or any(abs(factor) >= _LARGEST for _, factor in terms):
        return None
    return Subscript(frozenset({term for term in terms if term[1]}), offset)


def _factor(subscript: Subscript, thing: Hashable) -> int:
    return sum(factor for other, factor in subscript.terms if other == thing)


def differ(first: Sequence[Subscript], second: Sequence[Subscript]) -> bool:
    """Whether two lists of subscripts cannot be equal."""
    return any(a.terms == b.terms and a.offset != b.offset for a, b in zip(first, second))


@lru_cache(maxsize=1024)
def has_distinct_elements(type: Type) -> bool:
    """Whether different subscripts reach different memory, which they do not with a stride of 0."""
    if not type.is_memref or not type.is_ranked:
        return False
    if not isinstance(type.layout, Strided):
        return type.layout is None
    span = 1
    for stride, size in sorted([axis for axis in zip(type.layout.strides, type.shape) if axis[1] != 1]):
        if span <= 0 or stride < span:
            return False
        span = stride * max(size, 0)
    return True
