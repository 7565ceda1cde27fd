"""Where the elements of a memref lie."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Buffer, Evaluator
from rewright.ir import DYNAMIC, AffineExpr, AffineMap, Invalid, Strided, Type


class Layout(NamedTuple):
    """Element `i` lies at `offset + sum(i * strides)`. Any of the numbers may be `DYNAMIC`."""

    strides: list[int]
    offset: int


def times(a: int, b: int) -> int:
    return 0 if a == 0 or b == 0 else DYNAMIC if DYNAMIC in (a, b) else a * b


def plus(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else a + b


def dense_strides(shape: Sequence[int]) -> list[int]:
    """The strides of row-major order."""
    strides, stride = [], 1
    for size in reversed(shape):
        strides.append(stride)
        stride = times(stride, size or DYNAMIC)
    return strides[::-1]


def _add_terms(expr: AffineExpr, factor: int, numbers: list[int]) -> bool:
    """Adds to the strides, and to the offset that follows them. False if the expression is not linear."""
    kind = expr.kind
    if kind == "add":
        return _add_terms(expr.lhs, factor, numbers) and _add_terms(expr.rhs, factor, numbers)
    if kind == "mul":
        return _add_terms(expr.lhs, times(factor, expr.rhs.value if expr.rhs.kind == "constant" else DYNAMIC), numbers)
    if kind == "dim":
        numbers[expr.value] = plus(numbers[expr.value], factor)
    else:
        numbers[-1] = plus(numbers[-1], times(factor, expr.value if kind == "constant" else DYNAMIC))
    return kind in ("dim", "constant", "symbol_ref")


def running_layout(memref: Buffer, type: Type, run: Evaluator) -> Layout:
    """Where the lanes are at run time. A number that neither they nor the type show is `DYNAMIC`."""
    import numpy as np

    claimed = layout_of(type) if type.is_ranked else None
    if claimed is None:
        run.unsupported(f"needs the strides of {type}")
    offsets = memref.offsets
    if not offsets.size:
        return claimed
    first = int(offsets.flat[0]) if claimed.offset == DYNAMIC else claimed.offset
    strides, expected = list(claimed.strides), np.full(offsets.shape, first)
    for axis, counts in enumerate(np.ix_(*map(np.arange, offsets.shape))):
        if counts.size > 1:
            if strides[axis] == DYNAMIC:
                strides[axis] = int(offsets.take(1, axis).flat[0]) - first
            expected += counts * strides[axis]
    if (expected != offsets).any():
        run.unsupported(f"needs memory that is laid out as {type}, but arguments and allocations are dense in a run")
    return Layout(strides, first)


def layout_of(type: Type) -> Layout | None:
    """The strides and offset of a ranked memref, if its layout can be given so."""
    layout = type.layout
    if layout is None:
        return Layout(dense_strides(type.shape), 0)
    if isinstance(layout, Strided):
        return Layout(list(layout.strides), layout.offset)
    numbers = [0 for _ in range(type.rank + 1)]
    if isinstance(layout, AffineMap) and len(layout.results) == 1 and _add_terms(layout.results[0], 1, numbers):
        return Layout(numbers[:-1], numbers[-1])
    return None


def needed_layout(type: Type) -> Layout:
    layout = layout_of(type)
    if layout is None:
        raise Invalid(f"needs a strided layout, but has {type}")
    return layout


def strided_memref(type: Type) -> bool:
    return type.is_memref and type.is_ranked and layout_of(type) is not None


def verify_same_memory(source: Type, result: Type) -> None:
    if source.element != result.element or source.memory_space != result.memory_space:
        raise Invalid(f"needs one element type and one memory space for {source} and {result}")


def has_identity_layout(type: Type) -> bool:
    """Whether the layout is the identity map, which with one dimension can be spelled as strides too."""
    return type.layout is None or (isinstance(type.layout, Strided) and layout_of(type) == Layout([1], 0))


def verify_identity_layouts(source: Type, result: Type) -> None:
    if not has_identity_layout(source) or not has_identity_layout(result):
        raise Invalid(f"needs the identity layout for {source} and {result}")
