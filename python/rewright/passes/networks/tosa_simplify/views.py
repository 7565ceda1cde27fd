"""Transposes and reshapes that their types describe, and where a broadcast constant varies when seen through them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.dialects import tosa
from rewright.ir import DYNAMIC, Op, Type


@lru_cache
def has_free_layout(type: Type) -> bool:
    """Whether nothing in a type but its shape refers to its axes, as an encoding or per-axis scales would."""
    return type.is_ranked and type.encoding is None and (type.width > 0 or "{" not in str(type.element))


@lru_cache
def _is_transposed(source: Type, perms: tuple[int, ...], result: Type) -> bool:
    return has_free_layout(source) and result == source.with_shape([source.shape[axis] for axis in perms])


@lru_cache
def _is_reshaped(source: Type, result: Type) -> bool:
    free = all(has_free_layout(type) and type.shape.count(DYNAMIC) <= 1 for type in (source, result))
    return free and source.count == result.count


def is_plain_transpose(op: Op | None) -> bool:
    """Whether this is a transpose whose result type follows from its operand's."""
    return isinstance(op, tosa.Transpose) and _is_transposed(op.input1.type, op.perms, op.type)


def is_plain_reshape(op: Op | None) -> bool:
    """Whether this is a reshape that its two types describe in full."""
    return isinstance(op, tosa.Reshape) and _is_reshaped(op.input1.type, op.type)


def slice_start(op: Op | None) -> Sequence[int] | None:
    """Where a slice starts, if that is constant and its types say the rest."""
    if not isinstance(op, tosa.Slice) or op.start.literal is None or op.size.literal is None:
        return None
    source, start, size = op.input1.type, op.start.literal.elements, op.size.literal.elements
    if start is None or size is None or not has_free_layout(source) or not op.type.is_ranked:
        return None
    if op.type != source.with_shape(op.type.shape):
        return None
    for first, count, whole, taken in zip(start, size, source.shape, op.type.shape):
        rest = DYNAMIC if whole == DYNAMIC else whole - first
        if first < 0 or taken != (rest if count == -1 else count) or (whole != DYNAMIC and not 0 < taken <= rest):
            return None
    return start


class Period(NamedTuple):
    """A list of `size` numbers that is repeated over a tensor in row-major order, each `run` times in a row.

    That is what broadcasting does to a constant whose varying axes are adjacent, and a reshape leaves it as it is.
    """

    size: int
    run: int


UNIFORM = Period(1, 1)


@lru_cache
def period_of(constant: tuple[int, ...], shape: tuple[int, ...]) -> Period | None:
    """Of a constant of one shape that is broadcast to another."""
    varying = [axis for axis, size in enumerate(constant) if size != 1]
    if not varying:
        return UNIFORM
    first, end = varying[0], varying[-1] + 1
    if constant[first:end] != shape[first:end] or DYNAMIC in shape[first:]:
        return None
    return Period(math.prod(constant), math.prod(shape[end:]))


def period_along(axis: int, shape: tuple[int, ...]) -> Period | None:
    return period_of(tuple([size if other == axis else 1 for other, size in enumerate(shape)]), shape)


@lru_cache
def shape_with(period: Period, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """The shape under which a list broadcasts to `shape` with this period, if there is one."""
    sizes, inner = [1] * len(shape), 1
    for axis in reversed(range(len(shape))):
        if inner >= period.size * period.run or shape[axis] == DYNAMIC:
            break
        sizes[axis] = shape[axis] if inner >= period.run else 1
        inner *= shape[axis]
    return tuple(sizes) if period_of(tuple(sizes), shape) == period else None


def period_after(op: Op, period: Period) -> Period | None:
    """The period in the result of a reshape, a transpose or a slice, if its list stays whole and in order."""
    if is_plain_reshape(op):
        return period
    if not is_plain_transpose(op) and slice_start(op) is None:
        return None
    sizes = shape_with(period, op.operands[0].type.shape)
    if sizes is None or period.size not in sizes:
        return None
    moved = tuple([sizes[axis] for axis in op.perms]) if isinstance(op, tosa.Transpose) else sizes
    return period_of(moved, op.type.shape)
