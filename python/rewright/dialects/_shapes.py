"""Windows and groups of dimensions, which tensors and memrefs have in common."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.ir import DYNAMIC, Attribute, Invalid, Type, Value


def verify_count(found: int, needed: int, what: str) -> None:
    if found != needed:
        raise Invalid(f"has {found} {what}, but needs {needed}")


def verify_same_element(first: Type, second: Type) -> None:
    if first.element != second.element:
        raise Invalid(f"needs one element type for {first} and {second}")


class Window(NamedTuple):
    """For each dimension, where a slice starts, how many elements it has, and how far apart they lie."""

    offsets: Sequence[Value | int]
    sizes: Sequence[Value | int]
    strides: Sequence[Value | int]


def kept_axes(sizes: Sequence[int], shape: Sequence[int]) -> list[int] | None:
    """Which of the sizes remain in the shape, if it only lacks some that are 1."""
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if len(kept) < len(shape) and size == shape[len(kept)]:
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def first_overrun(shape: Sequence[int], window: Window) -> int | None:
    """The first dimension in which the numbers alone show that a window passes the end."""
    for axis, length in enumerate(shape):
        offset, size, stride = window.offsets[axis], window.sizes[axis], window.strides[axis]
        if length == DYNAMIC or isinstance(offset, Value):
            continue
        last = offset if isinstance(size, Value) or isinstance(stride, Value) else offset + (size - 1) * stride
        if max(offset, last) >= length:
            return axis
    return None


def lists_of_axes(groups: Sequence[Attribute]) -> bool:
    return all(group.kind == "array" and all(axis.kind == "integer" for axis in group.value) for group in groups)


def collapsed_shape(shape: Sequence[int], groups: Sequence[Sequence[int]]) -> list[int]:
    sizes = [[shape[axis] for axis in group] for group in groups]
    return [DYNAMIC if DYNAMIC in group else math.prod(group) for group in sizes]


def verify_groups(groups: Sequence[Sequence[int]], expanded: Type, collapsed: Type) -> None:
    if not (expanded.is_ranked and collapsed.is_ranked):
        raise Invalid("needs ranked tensors")
    verify_same_element(expanded, collapsed)
    verify_count(len(groups), collapsed.rank, "groups of dimensions")
    if not groups:
        return
    if not all(groups) or [axis for group in groups for axis in group] != list(range(expanded.rank)):
        raise Invalid(f"needs groups that are not empty, and list the dimensions of {expanded} in order")
    shape = collapsed_shape(expanded.shape, groups)
    if shape != list(collapsed.shape):
        raise Invalid(f"has {collapsed}, but the groups make {collapsed.with_shape(shape)} of {expanded}")
