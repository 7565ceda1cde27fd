"""Integer arithmetic on constants and on the counters of loops that are not unrolled."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from rewright.dialects import arith
from rewright.ir import AffineExpr, Op
from rewright.passes.encrypted._rotations.graph import Refusal

Strides: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of a loop, by its depth, and how far each of its trips moves. Sorted, and without zeros."""

NOT_AFFINE = "an index is not affine in the loop counters, modulo the length of its tensor"

_ON_NUMBERS: Mapping[type[Op], Callable[[int, int], int]] = {
    arith.AndI: operator.and_,
    arith.OrI: operator.or_,
    arith.XOrI: operator.xor,
    arith.MinSI: min,
    arith.MaxSI: max,
    arith.MinUI: min,
    arith.MaxUI: max,
    arith.DivUI: operator.floordiv,
    arith.FloorDivSI: operator.floordiv,
    arith.DivSI: lambda a, b: abs(a) // b * (-1 if a < 0 else 1),
    arith.ShRSI: operator.rshift,
    arith.ShRUI: operator.rshift,
}
_UNSIGNED = (arith.MinUI, arith.MaxUI, arith.DivUI, arith.ShRUI)


class Index(NamedTuple):
    """An integer from `low` to `high` that equals `start` plus the strides, modulo `modulus` unless that is 0."""

    start: int
    strides: Strides
    modulus: int
    low: int
    high: int


Integer: TypeAlias = int | Index


def _index(value: Integer) -> Index:
    return value if isinstance(value, Index) else Index(value, (), 0, value, value)


def _simplest(value: Index) -> Integer:
    return value.low if value.low == value.high else value


def merged(first: Strides, second: Strides, modulus: int = 0) -> Strides:
    total = dict(first)
    for loop, stride in second:
        total[loop] = total.get(loop, 0) + stride
    reduced = ((loop, stride % modulus if modulus else stride) for loop, stride in sorted(total.items()))
    return tuple(pair for pair in reduced if pair[1])


def counter(loop: int, first: Integer, step: int, trips: int) -> Integer:
    return add(first, Index(0, ((loop, step),), 0, 0, step * (trips - 1)))


def add(first: Integer, second: Integer) -> Integer:
    if isinstance(first, int) and isinstance(second, int):
        return first + second
    a, b = _index(first), _index(second)
    strides, modulus = merged(a.strides, b.strides), math.gcd(a.modulus, b.modulus)
    if not strides and not modulus:
        return a.start + b.start
    return Index(a.start + b.start, strides, modulus, a.low + b.low, a.high + b.high)


def multiply(first: Integer, second: Integer) -> Integer:
    value, factor = (second, first) if isinstance(first, int) else (first, second)
    if isinstance(factor, Index):
        raise Refusal(NOT_AFFINE)
    if isinstance(value, int):
        return value * factor
    low, high = sorted((value.low * factor, value.high * factor))
    strides = tuple((loop, stride * factor) for loop, stride in value.strides)
    return _simplest(Index(value.start * factor, strides, abs(value.modulus * factor), low, high))


def _within(value: Integer, low: int, span: int) -> Integer:
    """The integer from `low` on that is congruent to `value` modulo `span`."""
    if isinstance(value, int):
        return (value - low) % span + low
    if low <= value.low and value.high < low + span:
        return value
    return _simplest(value._replace(modulus=math.gcd(value.modulus, span), low=low, high=low + span - 1))


def signed(value: Integer, width: int) -> Integer:
    return _within(value, arith.signed_min(width), 1 << width)


def unsigned(value: Integer, width: int) -> Integer:
    return _within(value, 0, 1 << width)


def slot(value: object, length: int) -> tuple[int, Strides]:
    """An index or a shift, modulo a length."""
    if isinstance(value, int):
        return value % length, ()
    if not isinstance(value, Index):
        raise Refusal("an index or a shift is not known at compile time")
    if value.modulus % length:
        raise Refusal(NOT_AFFINE)
    return value.start % length, merged(value.strides, (), length)


def compute(op: Op, operands: Sequence[Integer]) -> Integer | None:
    """The result of an arith op, or None. Where that would be poison, it is some number."""
    result = _unwrapped(op, operands, op.operands[0].type.width)
    return None if result is None else signed(result, op.type.width)


def _unwrapped(op: Op, operands: Sequence[Integer], width: int) -> Integer | None:
    kind, a, b = type(op), operands[0], operands[-1]
    if kind in (arith.AddI, arith.SubI):
        return add(a, b if kind is arith.AddI else multiply(b, -1))
    if kind is arith.MulI:
        return multiply(a, b)
    if kind in (arith.IndexCast, arith.ExtSI, arith.TruncI):
        return a
    if kind in (arith.IndexCastUI, arith.ExtUI):
        return unsigned(a, width)
    if isinstance(b, Index) or (isinstance(op, arith.Division) and b <= 0):
        return None
    if kind in (arith.ShLI, arith.ShRSI, arith.ShRUI) and not 0 <= b < width:
        return None
    if kind is arith.ShLI:
        return multiply(a, 1 << b)
    if kind is arith.RemUI:
        return _within(unsigned(a, width), 0, b)
    if kind is arith.RemSI:
        if isinstance(a, int):
            return -(-a % b) if a < 0 else a % b
        return _within(a, 0, b) if a.low >= 0 else a._replace(modulus=math.gcd(a.modulus, b), low=1 - b, high=b - 1)
    if kind is arith.AndI and b >= 0 and b & (b + 1) == 0:
        return _within(a, 0, b + 1)
    if isinstance(a, Index):
        return None
    predicate = op.predicate if isinstance(op, arith.CmpI) else ""
    if kind in _UNSIGNED or predicate.startswith("u"):
        a, b = arith.as_unsigned(a, width), arith.as_unsigned(b, width)
    if predicate:
        return int(getattr(operator, predicate[-2:])(a, b))
    return _ON_NUMBERS[kind](a, b) if kind in _ON_NUMBERS else None


def _known(operand: object) -> Integer:
    if not isinstance(operand, int | Index):
        raise Refusal("an index or a bound is not known at compile time")
    return operand


def evaluate(expr: AffineExpr, dims: int, operands: Sequence[object]) -> Integer:
    return _known(expr.fold(dims, operands, _affine_step))


def _affine_step(kind: str, lhs: object, rhs: object) -> Integer:
    a, b = _known(lhs), _known(rhs)
    if kind in ("add", "mul"):
        return signed(add(a, b) if kind == "add" else multiply(a, b), 64)
    if isinstance(b, int) and b > 0:
        if kind == "mod":
            return _within(a, 0, b)
        if isinstance(a, int):
            return a // b if kind == "floordiv" else -(-a // b)
    raise Refusal(NOT_AFFINE)
