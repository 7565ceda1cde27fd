"""What the tensor ops share: checks on shapes, and the handling of sizes that may be known only at run time."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Evaluator, Lanes
from rewright.define.constraints import compatible_shapes
from rewright.ir import DYNAMIC, Type, Value, index


def could_be_same_shape(first: Type, second: Type) -> bool:
    return not (first.is_ranked and second.is_ranked) or compatible_shapes(first.shape, second.shape)


def refines(precise: Type, vague: Type) -> bool:
    """Whether one ranked tensor type says all that another does, and perhaps more."""
    if not (precise.is_ranked and vague.is_ranked) or precise.rank != vague.rank:
        return False
    if precise.element != vague.element or precise.encoding != vague.encoding:
        return False
    return all(size in (known, DYNAMIC) for known, size in zip(precise.shape, vague.shape))


def merge_shapes(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """All that either of two compatible shapes knows."""
    return [b if a == DYNAMIC else a for a, b in zip(first, second)]


def inline_constants(items: Sequence[Value | int], least: int = 0) -> list[Value | int]:
    """The items, with its number in place of each constant that is not below `least`."""
    return [
        item.splat if isinstance(item, Value) and item.splat is not None and item.splat >= least else item
        for item in items
    ]


def row_major(indices: Sequence[Value], shape: Sequence[int]) -> int | None:
    """The position of an element, if all its indices are constant and in bounds."""
    position = 0
    for value, size in zip(indices, shape):
        if value.splat is None or not 0 <= value.splat < size:
            return None
        position = position * size + value.splat
    return position


def evaluate(values: Sequence[Lanes], integers: Sequence[int]) -> list[int]:
    """A mixed list at run time."""
    left = iter(values)
    return [next(left).to_int() if integer == DYNAMIC else integer for integer in integers]


def check_shape(run: Evaluator, shape: Sequence[int], type: Type) -> None:
    """Stops unless a tensor of this type can have this shape."""
    if any(size < 0 for size in shape) or (type.is_ranked and not compatible_shapes(shape, type.shape)):
        run.undefined(f"gives the shape {list(shape)}, which {type} cannot have")


def coordinates(run: Evaluator, shape: Sequence[int]) -> list[Lanes]:
    """For each axis the index of each lane, in a shape that broadcasts."""
    import numpy as np

    run.reserve(shape)
    return [run.lanes(axis, index) for axis in np.indices(shape, sparse=True)]
