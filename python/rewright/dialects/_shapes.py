"""Sizes, windows and groups of dimensions, which tensors, memrefs and vectors have in common."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Evaluator, IntsAttr, Lanes, Operand, variadic
from rewright.define.constraints import compatible_shapes
from rewright.define.directives import MixedList, join_mixed
from rewright.ir import DYNAMIC, Attribute, Invalid, Op, Type, Value, index


def power_of_two(value: int) -> bool:
    return value > 0 and value.bit_count() == 1


def tensor_or_memref(type: Type) -> bool:
    return type.is_tensor or type.is_memref


def static_memref(type: Type) -> bool:
    return type.is_memref and type.is_static


def vector_with_dimensions(type: Type) -> bool:
    return type.is_vector and type.rank > 0


def could_be_same_shape(first: Type, second: Type) -> bool:
    return not (first.is_ranked and second.is_ranked) or compatible_shapes(first.shape, second.shape)


def verify_count(found: int, needed: int, what: str) -> None:
    if found != needed:
        raise Invalid(f"has {found} {what}, but needs {needed}")


def verify_indices(base: Type, indices: Sequence[object]) -> None:
    if len(indices) != base.rank:
        raise Invalid(f"has {len(indices)} indices for {base}, but needs {base.rank}")


def verify_same_element(first: Type, second: Type) -> None:
    if first.element != second.element:
        raise Invalid(f"needs one element type for {first} and {second}")


def fit_64_bits(numbers: Sequence[int]) -> bool:
    """Python's sums and products never wrap, so a rule asks this of those that it puts in a type or an attribute."""
    return all(-(1 << 63) <= number < 1 << 63 for number in numbers)


def inline_constants(items: Sequence[Value | int], least: int = 0) -> list[Value | int]:
    """The items, with its number in place of each constant that is not below `least`."""
    return [
        item.splat if isinstance(item, Value) and item.splat is not None and item.splat >= least else item
        for item in items
    ]


def are_below(indices: Sequence[Value], limits: Sequence[int]) -> bool:
    """Whether each index is a constant from 0 up to its limit, which must be static."""
    return all(value.splat is not None and 0 <= value.splat < limit for value, limit in zip(indices, limits))


def only_forgets(source: Type, result: Type) -> bool:
    """Whether a cast claims no size that its source does not have."""
    if not (source.is_ranked and result.is_ranked):
        return not result.is_ranked
    return all(after in (before, DYNAMIC) for before, after in zip(source.shape, result.shape))


def evaluate(values: Sequence[Lanes], integers: Sequence[int]) -> list[int]:
    """A mixed list at run time."""
    left = iter(values)
    return [next(left).to_int() if integer == DYNAMIC else integer for integer in integers]


def check_shape(run: Evaluator, shape: Sequence[int], type: Type) -> None:
    """Stops unless a value of this type can have this shape."""
    if any(size < 0 for size in shape) or (type.is_ranked and not compatible_shapes(shape, type.shape)):
        run.undefined(f"gives the shape {list(shape)}, which {type} cannot have")


def check_reshape(run: Evaluator, old: Sequence[int], shape: Sequence[int], type: Type) -> None:
    """`check_shape`, for a shape that must also hold as many elements as the old one."""
    check_shape(run, shape, type)
    if math.prod(shape) != math.prod(old):
        run.undefined(f"cannot give the shape {list(shape)} to {math.prod(old)} elements")


class Window(NamedTuple):
    """For each dimension, where a slice starts, how many elements it has, and how far apart they lie."""

    offsets: Sequence[Value | int]
    sizes: Sequence[Value | int]
    strides: Sequence[Value | int]


class Windowed(Op):
    """Has a window, whose entries are each a number or an operand."""

    offsets = variadic(Operand(index))
    sizes = variadic(Operand(index))
    strides = variadic(Operand(index))
    static_offsets = IntsAttr()
    static_sizes = IntsAttr()
    static_strides = IntsAttr()
    directives = (MixedList,)

    @property
    def window(self) -> Window:
        return Window(
            join_mixed(self.offsets, self.static_offsets),
            join_mixed(self.sizes, self.static_sizes),
            join_mixed(self.strides, self.static_strides),
        )

    def lies_inside(self, whole: Type) -> bool:
        """Whether the window is constant, and known to hold distinct elements of a value of this type."""
        for length, entries in zip(whole.shape, zip(*self.window)):
            numbers = [number for number in inline_constants(entries) if isinstance(number, int) and number >= 0]
            if len(numbers) < 3 or not numbers[2] or numbers[0] + max(numbers[1] - 1, 0) * numbers[2] >= length:
                return False
        return True

    def _verify_signs(self) -> None:
        if any(DYNAMIC < entry < 0 for entry in (*self.static_offsets, *self.static_sizes)):
            raise Invalid("cannot have a negative offset or size")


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
        if max(offset, last) >= length or not fit_64_bits([last]):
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
