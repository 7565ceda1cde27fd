"""How the interpreter moves a vector to and from a tensor or buffer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rewright.define import Buffer, Evaluator, Lanes
from rewright.ir import index


class Addresses:
    """Where in a tensor or buffer each lane of a vector lies, and which lanes take part."""

    def __init__(self, shape: Sequence[int], start: Sequence[Lanes], active: Lanes | None, run: Evaluator) -> None:
        import numpy as np

        run.reserve(shape)
        self.run = run
        self.coordinates: list[Any] = [np.full(shape, at.to_int()) for at in start]
        self.active: Any = np.ones(shape, bool)
        if active is not None:
            self.active &= active.to_numpy() != 0

    def advance(self, axis: int, along: int) -> Addresses:
        """Makes the lanes step through an axis of the base as they go along one of the vector."""
        import numpy as np

        self.coordinates[axis] += np.indices(self.active.shape, sparse=True)[along]
        return self

    def contiguous(self) -> Addresses:
        """Lays the vector over the last axes of the base."""
        if self.active.ndim > len(self.coordinates):
            self.run.unsupported("has a vector with more dimensions than its base")
        for axis in range(-self.active.ndim, 0):
            self.advance(axis, axis)
        return self

    def packed(self) -> Addresses:
        """Lays the active lanes one after the other."""
        if not self.coordinates:
            self.run.unsupported("has a base without dimensions")
        self.coordinates[-1] += self.active.cumsum().reshape(self.active.shape) - 1
        return self

    def displaced(self, distances: Lanes, base: Lanes | Buffer) -> Addresses:
        """Moves each lane by a number of elements, in row-major order."""
        carry: Any = distances.to_numpy()
        for axis in reversed(range(len(self.coordinates))):
            moved = self.coordinates[axis] + carry
            carry, self.coordinates[axis] = divmod(moved, max(base.shape[axis], 1)) if axis else (0, moved)
        return self

    def _indices(self) -> list[Lanes]:
        return [self.run.lanes(coordinate[self.active], index) for coordinate in self.coordinates]

    def read(self, base: Lanes | Buffer, others: Lanes) -> Lanes:
        """The active lanes from the base, and the rest from `others`."""
        others = others.broadcast_to(self.active.shape)
        if not self.active.any():
            return others
        indices = self._indices()
        if isinstance(base, Lanes):
            return others.updated(self.active, base.take(indices) if indices else base)
        return others.updated(self.active, base.load(indices))

    def write(self, base: Lanes | Buffer, vector: Lanes) -> Lanes | None:
        """Stores the active lanes in a buffer, or gives a tensor that has them."""
        if not self.active.any():
            return base if isinstance(base, Lanes) else None
        indices, values = self._indices(), vector[self.active]
        values = values if indices else values[-1]
        if isinstance(base, Lanes):
            return base.put(indices, values) if indices else values
        base.store(values, indices)
        return None
