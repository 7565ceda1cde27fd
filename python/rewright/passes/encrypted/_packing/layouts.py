"""Which slot holds which element, and the layouts that are worth trying."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice, permutations

import numpy as np

from rewright.passes.encrypted._packing.elements import NONE, Group, Ids, ranks
from rewright.passes.encrypted._rotations.reshaping import Axis, Packing, Unpacking
from rewright.passes.encrypted.stages import room_for

_MOST_ORDERS = 120


class Layout:
    """A slot for each element. The first `period` slots repeat over the ciphertext, and may hold anything else too.

    An argument's layout has the `packing` that makes it.
    """

    def __init__(self, slots: Ids, period: int | None = None, packing: Packing | None = None) -> None:
        self.period = period or room_for(int(slots.max()) + 1)
        self.slots, self.packing = slots.ravel() % self.period, packing
        self._key = (self.period, self.slots.tobytes(), packing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def is_injective(self) -> bool:
        return bool(np.bincount(self.slots).max() == 1)


def _grid(sizes: Sequence[int], strides: Sequence[int]) -> Ids:
    return sum((each * stride for each, stride in zip(np.indices(sizes), strides)), np.zeros(sizes, np.int64))


def _row_major(sizes: Sequence[int], rooms: Sequence[int]) -> Ids:
    return _grid(sizes, [math.prod(rooms[axis + 1 :]) for axis in range(len(rooms))])


def compact(count: int) -> Layout:
    return Layout(np.arange(count))


def aligned(shape: Sequence[int]) -> Layout:
    """Row-major, with each axis padded to a power of two."""
    return Layout(_row_major(shape, list(map(room_for, shape))))


def packings(group: Group, row_length: int = 1) -> list[Layout]:
    """The layouts that an argument can be given at no cost. One leaves room for rows of the given length."""
    found = []
    for shape in dict.fromkeys([(group.count,), group.shape, *group.views]):
        sizes = [size for size in shape if size > 1] or [1]
        rooms = list(map(room_for, sizes))
        for last in dict.fromkeys([rooms[-1], max(rooms[-1], room_for(row_length) * (len(sizes) > 1))]):
            rooms[-1] = last
            found.append(Layout(_row_major(sizes, rooms), math.prod(rooms), Packing(tuple(map(Axis, sizes, rooms)))))
    return list({each.slots.tobytes(): each for each in reversed(found)}.values())[::-1]


def orders(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Ways to order the axes, of which those of size 1 stay in front."""
    long = [axis for axis, size in enumerate(shape) if size > 1]
    short = [axis for axis in range(len(shape)) if axis not in long]
    return ((*short, *order) for order in islice(permutations(long), _MOST_ORDERS))


def ordered(shape: Sequence[int], order: Sequence[int]) -> Layout:
    """`aligned`, with the axes in another order."""
    sizes = [shape[axis] for axis in order]
    return Layout(aligned(sizes).slots.reshape(sizes).transpose(np.argsort(order)))


def spread(ids: Ids, order: Sequence[int], argument: Group) -> Packing | None:
    """The packing that puts a broadcast of an argument into the layout `ordered`, if there is one."""
    ids, axes = ids.transpose(order), []
    for axis, size in enumerate(ids.shape):
        first = ids.take([0], axis)
        repeats = bool((ids == first).all())
        ids = first if repeats else ids
        axes.append(Axis(0 if repeats else size, room_for(size)))
    return Packing(tuple(axes)) if np.array_equal(ids.ravel(), argument.ids.ravel()) else None


def near(anchors: Ids, shape: Sequence[int], period: int) -> Iterator[Layout]:
    """Layouts that keep each row of a linear map near its anchor, which is the first slot that it reads, or `NONE`.

    Rows at a border read less, so a grid with the usual distances between anchors is tried too.
    """
    bases = [anchors] if anchors.min() > NONE else []
    grid, known = anchors.reshape(shape), anchors > NONE
    strides = []
    for axis in range(len(shape)):
        is_pair = np.delete(grid, 0, axis).clip(max=0) + np.delete(grid, -1, axis).clip(max=0) == 0
        steps = np.diff(grid, axis=axis)[is_pair]
        strides.append(_middle(steps) if steps.size else 0)
    regular = _grid(shape, strides).ravel()
    regular -= regular.min()
    if known.any():
        bases += [
            regular,
            (regular + _middle((anchors - regular)[known])) % max(period, room_for(int(regular.max()) + 1)),
        ]
    for base in {base.tobytes(): base for base in bases}.values():
        yield from _apart(base, period)


def _middle(numbers: Ids) -> int:
    return int(np.partition(numbers, numbers.size // 2)[numbers.size // 2])


def _apart(base: Ids, period: int) -> Iterator[Layout]:
    """Rows with one anchor, such as the channels of a pixel, go into gaps, after all anchors, or to other copies."""
    copies = ranks(base)
    used = int(np.bitwise_or.reduce(base - base.min()))
    for lowest in dict.fromkeys([0, used.bit_length(), period.bit_length() - 1] if copies.any() else [0]):
        free = (bit for bit in range(lowest, 62) if not used >> bit & 1)
        slots = base.copy()
        for digit, bit in zip(range(int(copies.max()).bit_length()), free):
            slots += (copies >> digit & 1) << bit
        yield Layout(slots)


def unpacking(slots: Ids, length: int) -> Unpacking | None:
    """The one slice that has the elements in these slots in order, if there is one."""
    axes: list[tuple[int, int]] = []
    start = int(slots[0])
    while slots.size > 1:
        steps = np.diff(slots)
        stride = int(steps[0])
        size = int(np.argmax(np.append(steps, stride + 1) != stride)) + 1
        if stride <= 0 or slots.size % size or (np.diff(slots.reshape(-1, size)) != stride).any():
            return None
        axes.append((size, stride))
        slots = slots[::size]
    rows, unit = [], 1
    for position, (size, stride) in enumerate(axes or [(1, 1)]):
        outer = axes[position + 1][1] & -axes[position + 1][1] if position + 1 < len(axes) else length
        offset = start % outer // unit
        if (outer <= unit and length > 1) or offset + (size - 1) * (stride // unit) >= outer // unit:
            return None
        rows.append((outer // unit, offset, size, stride // unit))
        unit = outer
    shape, offsets, sizes, strides = zip(*reversed(rows))
    return Unpacking(shape, offsets, sizes, strides)
