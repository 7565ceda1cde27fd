"""The memory behind memrefs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rewright.define import Lanes
from rewright.semantics.errors import Stop, UndefinedBehaviour
from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import Numbers


class _Allocation:
    def __init__(self, contents: Numbers) -> None:
        state = account.get()
        state.reserve(math.prod(contents.shape), contents.format.item_size + 12)
        self.format, self.is_live = contents.format, True
        self.data, self.poison = contents.full_data().flatten(), contents.full_poison().flatten()
        self.positions = np.arange(self.data.size)
        for array in (self.data, self.poison, self.positions):
            state.hold(array)


class Memory:
    """A `Buffer`: for each of its lanes, a position in an allocation."""

    def __init__(self, allocation: _Allocation, positions: Array) -> None:
        self._allocation, self._positions = allocation, positions

    @staticmethod
    def holding(contents: Numbers) -> Memory:
        allocation = _Allocation(contents)
        return Memory(allocation, allocation.positions.reshape(contents.shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._positions.shape

    @property
    def is_live(self) -> bool:
        return self._allocation.is_live

    @property
    def base(self) -> Memory:
        return Memory(self._allocation, self._allocation.positions)

    def view(self, function: Callable[[Any], Any]) -> Memory:
        return Memory(self._allocation, np.asarray(function(self._positions)))

    def _reach(self, indices: Sequence[Lanes | int]) -> Array:
        if not self.is_live:
            raise Stop(UndefinedBehaviour, "uses memory that was freed, which is undefined behaviour")
        key, _ = Numbers(self._allocation.format, self._positions[...]).locate(indices, "undefined")
        return np.asarray(self._positions[key])

    def load(self, indices: Sequence[Lanes | int] = ()) -> Numbers:
        allocation, where = self._allocation, self._reach(indices)
        poison = np.asarray(allocation.poison[where])
        data = np.asarray(allocation.data[where], allocation.format.dtype)
        return Numbers(allocation.format, data, poison if poison.any() else None)

    def store(self, values: Lanes, indices: Sequence[Lanes | int] = ()) -> None:
        assert isinstance(values, Numbers)
        where = self._reach(indices)
        values = values.broadcast_to(where.shape)
        self._allocation.data[where] = values.data[()]
        self._allocation.poison[where] = 0 if values.poison is None else values.poison

    def free(self) -> None:
        if not self.is_live:
            raise Stop(UndefinedBehaviour, "frees memory a second time, which is undefined behaviour")
        self._allocation.is_live = False
