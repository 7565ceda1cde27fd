"""Rules that fold the index arithmetic and masks of an export, which would otherwise cost the import of numpy."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from rewright.dialects import tosa
from rewright.ir import Attribute, Op, Type, Value, dense
from rewright.passes.networks.tosa_simplify.constants import FLOATS, is_readable, is_small
from rewright.passes.networks.tosa_simplify.views import is_plain_transpose, slice_start
from rewright.staging import Replacement, require, rule

Axes = Sequence[Sequence[int]]
"""For each axis of a result, how far each of its positions leads into the row-major lanes of an operand."""


def _literal(value: Value) -> Attribute:
    """A guard."""
    literal = value.literal
    require(is_readable(literal))
    assert literal is not None
    return literal


def _numbers(value: Value) -> Sequence[Any]:
    """A guard: the lanes of a small constant, where Python's numbers can hold them."""
    literal = _literal(value)
    element = (literal.type or value.type).element
    require(is_small(value) and (element.is_integer or element.is_index or element in FLOATS))
    return literal.elements or ()


def _strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _positions(axes: Axes) -> list[int]:
    positions = [0]
    for offsets in axes:
        positions = [position + offset for position in positions for offset in offsets]
    return positions


def _box(shape: Sequence[int], start: Sequence[int], size: Sequence[int]) -> list[Sequence[int]]:
    return [
        range(first * step, (first + count) * step, step) for step, first, count in zip(_strides(shape), start, size)
    ]


def broadcast_positions(shape: Sequence[int], result: Sequence[int]) -> list[int]:
    """Where each lane of a result comes from, if a tensor is repeated to fill it."""
    axes = zip(shape, _strides(shape), result)
    return _positions([[i % size * step for i in range(count)] for size, step, count in axes])


def _picked(source: Value, positions: Sequence[int], type: Type) -> Op:
    """A guard: a constant of some lanes of another."""
    literal = _literal(source)
    require(type.element == source.type.element and len(positions) == type.count)
    values = literal.gather(type.with_element((literal.type or type).element), positions)
    require(values is not None)
    return tosa.Const(values, type=type)


def _require_small(op: Op) -> None:
    require(all(value.literal is not None for value in op.operands) and op.type.is_static and is_small(op.result))


@rule
def rearrange_constant(op: tosa.Transpose | tosa.Slice | tosa.Tile | tosa.Reverse) -> Replacement:
    """A small rearrangement of a constant is a constant."""
    _require_small(op)
    shape, result = op.input1.type.shape, op.type.shape
    if isinstance(op, tosa.Tile):
        require(result == tuple([size * times for size, times in zip(shape, _numbers(op.multiples))]))
        return _picked(op.input1, broadcast_positions(shape, result), op.type)
    if isinstance(op, tosa.Slice):
        start = slice_start(op)
        return None if start is None else _picked(op.input1, _positions(_box(shape, start, result)), op.type)
    require(is_plain_transpose(op) if isinstance(op, tosa.Transpose) else shape == result)
    axes = _box(shape, [0] * len(shape), shape)
    if isinstance(op, tosa.Reverse):
        axes[op.axis] = list(reversed(axes[op.axis]))
    else:
        axes = [axes[axis] for axis in op.perms]
    return _picked(op.input1, _positions(axes), op.type)


@rule
def gather_constant(op: tosa.Gather) -> Replacement:
    """A few known rows of a constant are a constant."""
    _require_small(op)
    _, rows, width = op.values.type.shape
    indices = _numbers(op.indices)
    require(op.indices.type.element.is_integer and all(0 <= row < rows for row in indices))
    firsts = [(i // op.type.shape[1] * rows + row) * width for i, row in enumerate(indices)]
    return _picked(op.values, _positions([firsts, range(width)]), op.type)


@rule
def join_constants(op: tosa.Concat | tosa.Pad) -> Replacement:
    """Small constants that are joined or padded are one constant."""
    _require_small(op)
    require(op.type.width > 0)
    shape, start = op.type.shape, [0] * op.type.rank
    lanes = [_numbers(op.pad_const)[0] if isinstance(op, tosa.Pad) else 0] * math.prod(shape)
    if isinstance(op, tosa.Pad):
        amounts = _numbers(op.padding)
        require(min(amounts) >= 0)
        start = [amounts[2 * axis] for axis in range(len(shape))]
    for part in op.input1 if isinstance(op, tosa.Concat) else [op.input1]:
        for position, number in zip(_positions(_box(shape, start, part.type.shape)), _numbers(part)):
            lanes[position] = number
        if isinstance(op, tosa.Concat):
            start[op.axis] += part.type.shape[op.axis]
    return tosa.Const(dense(lanes, op.type))


@rule
def sum_constant(op: tosa.ReduceSum) -> Replacement:
    """The sums of a small constant of integers are a constant."""
    _require_small(op)
    require(op.type.element.is_integer and op.type.width >= 8)
    lanes, shape = _numbers(op.input), op.input.type.shape
    step = _strides(shape)[op.axis]
    firsts = _positions(_box(shape, [0] * len(shape), op.type.shape))
    return tosa.Const(dense([sum([lanes[i + k * step] for k in range(shape[op.axis])]) for i in firsts], op.type))


@rule
def broadcast_constants(op: tosa.Lanewise) -> Replacement:
    """The driver folds an elementwise op once each constant is a splat or has the result's shape."""
    _require_small(op)
    operands, shape = list(op.operands), op.type.shape
    narrow = [i for i in range(op.lane_operands) if operands[i].splat is None and operands[i].type.shape != shape]
    require(bool(narrow) and all(is_readable(value.literal) for value in operands))
    for i in narrow:
        type = operands[i].type
        require(type.rank == len(shape) and all(size in (1, whole) for size, whole in zip(type.shape, shape)))
        operands[i] = _picked(operands[i], broadcast_positions(type.shape, shape), type.with_shape(shape)).result
    return op.rebuild(operands, op.type)


RULES = (rearrange_constant, gather_constant, join_constants, sum_constant, broadcast_constants)
