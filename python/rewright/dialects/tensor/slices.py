"""Strided windows of a tensor, and the borders around one."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    Body,
    Evaluator,
    IntsAttr,
    Lanes,
    Operand,
    Pure,
    RecursiveEffects,
    Result,
    Speculatable,
    TypeVariable,
    UnitAttr,
    variadic,
)
from rewright.define.constraints import ranked_tensor
from rewright.define.directives import MixedList
from rewright.dialects._shapes import (
    Windowed,
    check_shape,
    evaluate,
    first_overrun,
    kept_axes,
    verify_count,
    verify_same_element,
)
from rewright.dialects.tensor.elements import verify_element_region
from rewright.ir import DYNAMIC, Invalid, Op, Type, index

T = TypeVariable(ranked_tensor)
_WINDOW = (
    "`` custom<MixedList>($offsets, $static_offsets) custom<MixedList>($sizes, $static_sizes) "
    "custom<MixedList>($strides, $static_strides)"
)


# The last base gives the first fields, so these put the tensors before the window.
class _OfSource(Op):
    source = Operand(ranked_tensor)


class _IntoDest(_OfSource):
    dest = Operand(T)


class Slicing(Windowed):
    """Addresses a window of a tensor. The slice may lack dimensions of size 1."""

    def _verify_slice(self, whole: Type, part: Type) -> None:
        verify_count(len(self.static_offsets), whole.rank, "offsets")
        verify_count(len(self.static_sizes), whole.rank, "sizes")
        verify_count(len(self.static_strides), whole.rank, "strides")
        self._verify_signs()
        verify_same_element(whole, part)
        if kept_axes(self.static_sizes, part.shape) is None:
            raise Invalid(f"has a slice of type {part}, but its sizes make {whole.with_shape(self.static_sizes)}")
        axis = first_overrun(whole.shape, self.window)
        if axis is not None:
            raise Invalid(f"reaches past the end of dimension {axis} of {whole}")

    def _positions(
        self, run: Evaluator, whole: Lanes, offsets: Sequence[Lanes], sizes: Sequence[int], strides: Sequence[Lanes]
    ) -> tuple[slice, ...]:
        """The window as an index for numpy."""
        key = []
        starts, steps = evaluate(offsets, self.static_offsets), evaluate(strides, self.static_strides)
        for length, start, size, step in zip(whole.shape, starts, sizes, steps):
            last = start + (size - 1) * step
            if size < 0 or (size and not (0 <= start < length and 0 <= last < length)):
                run.undefined(f"reaches outside a tensor of shape {list(whole.shape)}")
            step = step or 1
            stop = last + step
            key.append(slice(start, stop if stop >= 0 else None, step) if size else slice(0))
        return tuple(key)


class ExtractSlice(Pure, Slicing, _OfSource, Speculatable, name="tensor.extract_slice"):
    """The elements in a window. One that is out of bounds is undefined behaviour."""

    result = Result(ranked_tensor)
    syntax = f"$source {_WINDOW} attr-dict `:` type($source) `to` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (self.source.type.with_shape(self.static_sizes),)

    def is_speculatable(self) -> bool:
        return self.lies_inside(self.source.type)

    def result_name(self) -> str:
        return "extracted_slice"

    def verify(self) -> None:
        self._verify_slice(self.source.type, self.type)

    def meaning(
        self,
        source: Lanes,
        offsets: Sequence[Lanes],
        sizes: Sequence[Lanes],
        strides: Sequence[Lanes],
        *,
        run: Evaluator,
    ) -> Lanes:
        shape = evaluate(sizes, self.static_sizes)
        key = self._positions(run, source, offsets, shape, strides)
        run.reserve(shape)
        # A stride of 0 selects one element, which then repeats.
        part = source[key].broadcast_to(shape)
        return part.reshape([shape[axis] for axis in kept_axes(self.static_sizes, self.type.shape) or ()])


class SliceInsertion(Slicing, _IntoDest):
    """Writes `source` over a window of `dest`."""

    syntax = f"$source `into` $dest {_WINDOW} attr-dict `:` type($source) `into` type($dest)"

    def verify(self) -> None:
        self._verify_slice(self.dest.type, self.source.type)

    def meaning(
        self,
        source: Lanes,
        dest: Lanes,
        offsets: Sequence[Lanes],
        sizes: Sequence[Lanes],
        strides: Sequence[Lanes],
        *,
        run: Evaluator,
    ) -> Lanes:
        shape = evaluate(sizes, self.static_sizes)
        key = self._positions(run, dest, offsets, shape, strides)
        if source.shape != tuple(shape[axis] for axis in kept_axes(self.static_sizes, self.source.type.shape) or ()):
            run.undefined(f"has a source of shape {list(source.shape)} for a window of shape {shape}")
        if dest[key].shape != tuple(shape):
            run.undefined("writes an element twice")
        return dest.updated(key, source.reshape(shape))


class InsertSlice(Pure, SliceInsertion, Speculatable, name="tensor.insert_slice"):
    """A tensor with a window replaced. One that is out of bounds is undefined behaviour."""

    result = Result(T)

    def is_speculatable(self) -> bool:
        return self.source.type.is_static and self.lies_inside(self.type)

    def result_name(self) -> str:
        return "inserted_slice"


class ParallelInsertSlice(SliceInsertion, name="tensor.parallel_insert_slice"):
    """One iteration's share of the result of a parallel loop. Its meaning gives `dest` with that share written."""

    parents = ("scf.forall.in_parallel",)


class Pad(RecursiveEffects, Speculatable, name="tensor.pad"):
    """A tensor with a border, whose elements a region computes from their indices."""

    source = Operand(ranked_tensor)
    low = variadic(Operand(index))
    high = variadic(Operand(index))
    static_low = IntsAttr()
    static_high = IntsAttr()
    nofold = UnitAttr()
    result = Result(ranked_tensor)
    region = Body(terminator="tensor.yield")
    directives = (MixedList,)
    syntax = (
        "$source (`nofold` $nofold^)? `low` `` custom<MixedList>($low, $static_low) "
        "`high` `` custom<MixedList>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)"
    )

    def result_types(self) -> Sequence[Type]:
        return (self.source.type.with_shape(padded_shape(self.source.type.shape, self.static_low, self.static_high)),)

    def is_speculatable(self) -> bool:
        return self.source.type.is_static and not self.low and not self.high

    def result_name(self) -> str:
        return "padded"

    def verify(self) -> None:
        source = self.source.type
        verify_count(self.type.rank, source.rank, "dimensions in its result")
        for values, amounts in ((self.low, self.static_low), (self.high, self.static_high)):
            verify_count(len(amounts), source.rank, "amounts of padding")
            verify_count(len(values), amounts.count(DYNAMIC), "dynamic amounts of padding")
        for axis, size in enumerate(padded_shape(source.shape, self.static_low, self.static_high)):
            if size not in (DYNAMIC, self.type.shape[axis]):
                raise Invalid(f"has type {self.type}, but the padding makes dimension {axis} have size {size}")
        verify_element_region(self.region, self.type, self.type.element)

    def meaning(self, source: Lanes, low: Sequence[Lanes], high: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        import numpy as np

        before, after = evaluate(low, self.static_low), evaluate(high, self.static_high)
        if any(amount < 0 for amount in (*before, *after)) or source.type != self.type.element:
            run.unsupported("has negative padding, or changes the element type")
        shape = padded_shape(source.shape, before, after)
        check_shape(run, shape, self.type)
        run.reserve(shape)
        inside = tuple(slice(start, start + size) for start, size in zip(before, source.shape))
        # The region runs only on the border, since it may be undefined elsewhere.
        is_border = np.ones(shape, bool)
        is_border[inside] = False
        result = run.poison(self.type, shape).updated(inside, source)
        if not is_border.any():
            return result
        border = np.nonzero(is_border)
        return result.updated(border, run.map(self.region, [run.lanes(i, index) for i in border], border[0].shape)[0])


def padded_shape(shape: Sequence[int], low: Sequence[int], high: Sequence[int]) -> list[int]:
    return [DYNAMIC if DYNAMIC in parts else sum(parts) for parts in zip(low, shape, high)]
