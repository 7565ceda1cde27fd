"""What tensor types know of their shapes, and the positions of elements in them."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Evaluator, Lanes
from rewright.dialects._shapes import fit_64_bits, only_forgets
from rewright.ir import DYNAMIC, Type, Value, index


def refines(precise: Type, vague: Type) -> bool:
    """Whether one ranked tensor type says all that another does, and perhaps more."""
    if not (precise.is_ranked and vague.is_ranked) or precise.rank != vague.rank:
        return False
    if precise.element != vague.element or precise.encoding != vague.encoding:
        return False
    return only_forgets(precise, vague)


def merge_shapes(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """All that either of two compatible shapes knows."""
    return [b if a == DYNAMIC else a for a, b in zip(first, second)]


def row_major(indices: Sequence[Value], shape: Sequence[int]) -> int | None:
    """The position of an element, if all its indices are constant and in bounds."""
    position = 0
    for value, size in zip(indices, shape):
        if value.splat is None or not 0 <= value.splat < size:
            return None
        position = position * size + value.splat
    return position if fit_64_bits([position]) else None


def coordinates(run: Evaluator, shape: Sequence[int]) -> list[Lanes]:
    """For each axis the index of each lane, in a shape that broadcasts."""
    import numpy as np

    run.reserve(shape)
    return [run.lanes(axis, index) for axis in np.indices(shape, sparse=True)]
