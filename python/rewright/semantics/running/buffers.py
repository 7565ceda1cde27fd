"""The memory behind memrefs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rewright.define import Buffer, Lanes
from rewright.ir import Type, integer_type
from rewright.semantics.errors import Stop, UndefinedBehaviour
from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import Format, Numbers, format_of


class Allocation:
    """Cells of one format, in flat arrays that the core reads and writes too."""

    def __init__(self, contents: Numbers) -> None:
        state = account.get()
        state.reserve(math.prod(contents.shape), contents.format.item_size + 12)
        self.format, self.is_live = contents.format, np.ones(1, np.uint8)
        self.data, self.poison = contents.full_data().flatten(), contents.full_poison().flatten()
        self.positions = np.arange(self.data.size)
        for array in (self.data, self.poison, self.positions):
            state.hold(array)

    def read(self, where: Array) -> Numbers:
        poison = np.asarray(self.poison[where])
        return Numbers(self.format, np.asarray(self.data[where], self.format.dtype), poison if poison.any() else None)

    def write(self, where: Array, values: Numbers) -> None:
        values = values.broadcast_to(where.shape)
        self.data[where] = values.data[()]
        self.poison[where] = 0 if values.poison is None else values.poison


@dataclass(frozen=True, eq=False)
class Memory:
    """A `Buffer`: for each of its lanes, a position in an allocation."""

    allocation: Allocation
    positions: Array
    whole: Array
    """The positions of the `base`."""
    format: Format
    span: int = 0
    """If the cells are bytes and the lanes are not, how many make up a lane, the lowest first."""

    @staticmethod
    def holding(contents: Numbers) -> Memory:
        allocation = Allocation(contents)
        return Memory(allocation, allocation.positions.reshape(contents.shape), allocation.positions, contents.format)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.positions.shape

    @property
    def is_live(self) -> bool:
        return bool(self.allocation.is_live[0])

    @property
    def base(self) -> Memory:
        return replace(self, positions=self.whole)

    @property
    def offsets(self) -> Array:
        if self.whole is self.allocation.positions:
            return self.positions
        order = np.argsort(self.whole)
        return np.asarray(order[np.searchsorted(self.whole, self.positions, sorter=order)])

    @cached_property
    def layout(self) -> tuple[tuple[int, ...], int, bool, list[Array]]:
        """What the core needs to reach the lanes."""
        held = self.allocation
        arrays = np.require(self.positions, np.int64, ["C", "W"]).reshape(-1), held.data, held.poison, held.is_live
        return self.shape, held.data.itemsize, bool(self.span), [array.view(np.uint8) for array in arrays]

    def view(self, function: Callable[[Any], Any]) -> Memory:
        return replace(self, positions=np.asarray(function(self.positions)))

    def reinterpret(self, type: Type) -> Memory:
        format = format_of(type)
        span = 1 << max(0, (format.width - 1).bit_length() - 3)
        positions = self.positions[: self.positions.size // span * span : span]
        return Memory(self.allocation, positions, positions, format, span)

    def overlaps(self, other: Buffer) -> bool:
        assert isinstance(other, Memory)
        return self.allocation is other.allocation and bool(np.isin(self._cells(), other._cells()).any())

    def _cells(self) -> Array:
        return np.add.outer(self.positions, np.arange(self.span or 1))

    def _reach(self, indices: Sequence[Lanes | int]) -> Array:
        if not self.is_live:
            raise Stop(UndefinedBehaviour, "uses memory that was freed, which is undefined behaviour")
        key, _ = Numbers(self.format, self.positions[...]).locate(indices, "undefined")
        return np.asarray(self.positions[key])

    def load(self, indices: Sequence[Lanes | int] = ()) -> Numbers:
        where = self._reach(indices)
        if not self.span:
            return self.allocation.read(where)
        bits = Numbers.of(0, integer_type(self.format.width))
        for byte in range(-(-self.format.width // 8)):
            bits |= self.allocation.read(np.asarray(where + byte)).cast(bits.type, signed=False) << 8 * byte
        return bits.bitcast(self.format.type)

    def store(self, values: Lanes, indices: Sequence[Lanes | int] = ()) -> None:
        assert isinstance(values, Numbers)
        where = self._reach(indices)
        if not self.span:
            return self.allocation.write(where, values)
        bits = values.bitcast(integer_type(self.format.width))
        for byte in range(-(-self.format.width // 8)):
            part = bits.shr(8 * byte, signed=False).cast(self.allocation.format.type, signed=False)
            self.allocation.write(np.asarray(where + byte), part)

    def free(self) -> None:
        if not self.is_live:
            raise Stop(UndefinedBehaviour, "frees memory a second time, which is undefined behaviour")
        self.allocation.is_live[0] = False
