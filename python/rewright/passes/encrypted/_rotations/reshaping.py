"""Builds the ops that bring an argument into the slots of a ciphertext, and that cut a result out of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import arith, tensor
from rewright.ir import Type, Value, at_end, index


def reshaped(value: Value, shape: Sequence[int]) -> Value:
    """The same elements in another static shape."""
    type, shape = value.type, tuple(shape)
    if type.shape == shape:
        return value
    flat = type.with_shape([math.prod(shape)])
    if type.rank > 1:
        value = tensor.CollapseShape(value, [list(range(type.rank))], type=flat).result
    elif type.rank == 0:
        value = tensor.ExpandShape(value, [], [], [1], type=flat).result
    if not shape:
        return tensor.CollapseShape(value, [], type=type.with_shape(())).result
    if len(shape) > 1:
        return tensor.ExpandShape(value, [list(range(len(shape)))], [], shape, type=type.with_shape(shape)).result
    return value


def padded(value: Value, shape: Sequence[int], filler: float = 0, nofold: bool = False) -> Value:
    """A tensor with `filler` added at the end of each axis."""
    added = [wanted - size for wanted, size in zip(shape, value.type.shape)]
    if not any(added) and not nofold:
        return value
    number = arith.constant(filler, value.type.element)
    pad = tensor.Pad(value, [], [], [0] * len(added), added, nofold=nofold, type=value.type.with_shape(shape))
    with at_end(pad.region.add_block([index] * len(added))):
        tensor.Yield(number)
    return pad.result


class Axis(NamedTuple):
    """`size` positions of a tensor, padded to `room`. Or, where `size` is 0, `room` copies of it."""

    size: int
    room: int


class Packing(NamedTuple):
    """Lays out the elements of a value in row-major order, along axes whose rooms are powers of two."""

    axes: tuple[Axis, ...]

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        (value,) = operands
        if not value.type.is_tensor:
            return tensor.Splat(value, [], type=type).result
        axes = self.merged().axes
        if len(axes) == 2 and not axes[0].size:
            value = Packing((axes[1],)).build([value], type.with_shape([axes[1].room]))
            return _repeated(value, 0, axes[0].room)
        value = reshaped(value, [axis.size or 1 for axis in axes])
        value = padded(value, [axis.room if axis.size else 1 for axis in axes])
        for position, axis in enumerate(axes):
            value = value if axis.size else _repeated(value, position, axis.room)
        return reshaped(value, type.shape)

    def merged(self) -> Packing:
        """The same, with the fewest axes."""
        axes: list[Axis] = []
        for size, room in self.axes:
            if room > 1 and axes and ((size == room and axes[-1].size) or (not size and not axes[-1].size)):
                axes[-1] = Axis(axes[-1].size * size, axes[-1].room * room)
            elif room > 1:
                axes.append(Axis(size, room))
        return Packing(tuple(axes or [Axis(1, 1)]))


def _repeated(value: Value, axis: int, copies: int) -> Value:
    for _ in range(copies.bit_length() - 1):
        shape = [size * 2 if position == axis else size for position, size in enumerate(value.type.shape)]
        value = tensor.Concat(axis, [value, value], type=value.type.with_shape(shape)).result
    return value


class Unpacking(NamedTuple):
    """Views the slots with `shape`, and takes one slice of that."""

    shape: tuple[int, ...]
    offsets: tuple[int, ...]
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        value = reshaped(operands[0], self.shape)
        if self.sizes != self.shape:
            part = value.type.with_shape(self.sizes)
            value = tensor.ExtractSlice(value, [], [], [], self.offsets, self.sizes, self.strides, type=part).result
        return reshaped(value, type.shape)
