"""What the vector ops ask of their types."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects._shapes import verify_same_element
from rewright.ir import Invalid, Op, Type, i1, vector_type


def one_dimensional_vector(type: Type) -> bool:
    return type.is_vector and type.rank == 1


def fixed_vector(type: Type) -> bool:
    return type.is_vector and type.is_static


def any_mask(type: Type) -> bool:
    return type.is_vector and type.element == i1


def mask_with_dimensions(type: Type) -> bool:
    return any_mask(type) and type.rank > 0


def pick_axes(type: Type, axes: Sequence[int]) -> Type:
    """The vector that has these dimensions of another, in this order."""
    shape, scalable = type.shape, type.scalable
    return vector_type([shape[axis] for axis in axes], type.element, [scalable[axis] for axis in axes])


def without_axes(type: Type, axes: Sequence[int]) -> Type:
    """What is left of a vector without these dimensions: a scalar if none is."""
    kept = [axis for axis in range(type.rank) if axis not in axes]
    return pick_axes(type, kept) if kept else type.element


def with_sizes(type: Type, shape: Sequence[int]) -> Type:
    """A vector of the same rank, in which the same dimensions are scalable."""
    return vector_type(shape, type.element, type.scalable)


def require_type(actual: Type, expected: Type, what: str) -> None:
    if actual != expected:
        raise Invalid(f"needs type {expected} for {what}, but has {actual}")


class KeepsElement(Op):
    """Its result has the element type of its first operand."""

    def verify(self) -> None:
        verify_same_element(self.operands[0].type, self.type)


def flatten(position: Sequence[int], shape: Sequence[int]) -> int:
    """The row-major number of the first lane whose position starts like this."""
    lane = 0
    for axis, size in enumerate(shape):
        lane = lane * size + (position[axis] if axis < len(position) else 0)
    return lane


def unflatten(lane: int, shape: Sequence[int]) -> list[int]:
    position: list[int] = []
    for size in reversed(shape):
        position.insert(0, lane % size)
        lane //= size
    return position
