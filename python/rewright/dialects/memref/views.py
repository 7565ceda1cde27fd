"""The same memory under another type, shape or layout."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import (
    ArrayAttr,
    Attr,
    Buffer,
    Directive,
    Evaluator,
    IntsAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Pure,
    Reads,
    Result,
    Speculatable,
    ViewLike,
    variadic,
)
from rewright.define.constraints import any_memref, compatible_shapes, integer_or_index, ranked_memref
from rewright.define.directives import MixedList, join_mixed
from rewright.dialects._shapes import (
    Windowed,
    check_reshape,
    check_shape,
    collapsed_shape,
    evaluate,
    first_overrun,
    lists_of_axes,
    only_forgets,
    verify_count,
    verify_groups,
    verify_same_element,
)
from rewright.dialects.memref.layouts import (
    Layout,
    has_identity_layout,
    layout_of,
    needed_layout,
    plus,
    running_layout,
    strided_memref,
    times,
    verify_identity_layouts,
    verify_same_memory,
)
from rewright.ir import (
    DYNAMIC,
    AffineMap,
    Attribute,
    Invalid,
    Op,
    Type,
    Value,
    affine_dim,
    affine_map,
    i8,
    index,
    memref_type,
    strided,
)


def list_of_sizes(type: Type) -> bool:
    return type.is_memref and type.rank == 1 and integer_or_index(type.element)


def list_of_bytes(type: Type) -> bool:
    return type.is_memref and type.rank == 1 and type.element == i8


def can_cast(source: Type, result: Type) -> bool:
    """Whether one memref could have both types."""
    if source.element != result.element or source.memory_space != result.memory_space:
        return False
    if not (source.is_ranked and result.is_ranked):
        return source.is_ranked or result.is_ranked
    if not compatible_shapes(source.shape, result.shape):
        return False
    if source.layout == result.layout:
        return True
    first, second = layout_of(source), layout_of(result)
    if first is None or second is None:
        return False
    return compatible_shapes([first.offset, *first.strides], [second.offset, *second.strides])


class _Retyping(Pure, ViewLike, Speculatable):
    source = Operand(any_memref)
    result = Result(any_memref)
    keeps_indices = True
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    def is_speculatable(self) -> bool:
        source, result = self.source.type, self.type
        if not only_forgets(source, result):
            return False
        if not result.is_ranked or source.layout == result.layout:
            return True
        known, claimed = needed_layout(source), needed_layout(result)
        pairs = zip([known.offset, *known.strides], [claimed.offset, *claimed.strides])
        return all(after in (before, DYNAMIC) for before, after in pairs)

    def meaning(self, source: Buffer, *, run: Evaluator) -> Buffer:
        check_shape(run, source.shape, self.type)
        return source


class Cast(_Retyping, name="memref.cast"):
    """The same memref under a type that knows more or less of it. A wrong claim is undefined behaviour."""

    def result_name(self) -> str:
        return "cast"

    def verify(self) -> None:
        if not can_cast(self.source.type, self.type):
            raise Invalid(f"cannot cast {self.source.type} to {self.type}")


class MemorySpaceCast(_Retyping, name="memref.memory_space_cast"):
    """The same memory, seen from another memory space."""

    def result_name(self) -> str:
        return "memspacecast"

    def verify(self) -> None:
        source, result = self.source.type, self.type
        verify_same_element(source, result)
        if (source.is_ranked, source.shape, source.layout) != (result.is_ranked, result.shape, result.layout):
            raise Invalid(f"can only change the memory space, but casts {source} to {result}")


# The last base gives the first fields, so this puts the memref before the window.
class _OfSource(Op):
    source = Operand(any_memref)


class _Windowing(Pure, Windowed, _OfSource, ViewLike):
    result = Result(strided_memref)

    def verify_window(self, offsets: int, rank: int) -> None:
        window = self.window
        verify_count(len(window.offsets), offsets, "offsets")
        verify_count(len(window.sizes), rank, "sizes")
        verify_count(len(window.strides), rank, "strides")
        self._verify_signs()
        verify_same_memory(self.source.type, self.type)


class SubView(_Windowing, Speculatable, name="memref.subview"):
    """A strided window of a memref. The result may lack dimensions of size 1."""

    source = Operand(strided_memref)
    syntax = """
        $source `` custom<MixedList>($offsets, $static_offsets) custom<MixedList>($sizes, $static_sizes)
        custom<MixedList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)
    """

    def result_types(self) -> Sequence[Type]:
        source, full = self.source.type, self.full_layout()
        return (
            memref_type(self.static_sizes, source.element, strided(full.strides, full.offset), source.memory_space),
        )

    def is_speculatable(self) -> bool:
        return self.lies_inside(self.source.type)

    def result_name(self) -> str:
        return "subview"

    def full_layout(self) -> Layout:
        """The layout of the result before any dimension is dropped."""
        strides, offset = needed_layout(self.source.type)
        for start, stride in zip(self.static_offsets, strides):
            offset = plus(offset, times(start, stride))
        return Layout([times(stride, step) for stride, step in zip(strides, self.static_strides)], offset)

    def kept_axes(self) -> list[int]:
        """The dimension of the source for each dimension of the result."""
        full, actual = self.full_layout(), needed_layout(self.type)
        wanted = list(zip(self.type.shape, actual.strides))
        kept: list[int] = []
        fits = full.offset == actual.offset
        for axis, size in enumerate(self.static_sizes):
            if len(kept) < len(wanted) and (size, full.strides[axis]) == wanted[len(kept)]:
                kept.append(axis)
            elif size != 1:
                fits = False
        if not fits or len(kept) < len(wanted):
            made = self.result_types()[0]
            raise Invalid(f"has type {self.type}, but needs {made}, or that without dimensions of size 1")
        return kept

    def verify(self) -> None:
        source = self.source.type
        self.verify_window(source.rank, source.rank)
        self.kept_axes()
        if (axis := first_overrun(source.shape, self.window)) is not None:
            raise Invalid(f"reaches past the end of dimension {axis} of {source}")

    def meaning(
        self,
        source: Buffer,
        offsets: Sequence[Lanes],
        sizes: Sequence[Lanes],
        strides: Sequence[Lanes],
        *,
        run: Evaluator,
    ) -> Buffer:
        import numpy as np

        starts, steps = evaluate(offsets, self.static_offsets), evaluate(strides, self.static_strides)
        shape = evaluate(sizes, self.static_sizes)
        for length, start, size, step in zip(source.shape, starts, shape, steps):
            if size < 0 or (size and not (0 <= start < length and 0 <= start + (size - 1) * step < length)):
                run.undefined(f"reaches outside a memref of shape {list(source.shape)}")
        run.reserve(shape)
        key = np.ix_(*(start + step * np.arange(size) for start, size, step in zip(starts, shape, steps)))
        return source.view(lambda array: array[key].reshape([shape[axis] for axis in self.kept_axes()]))


class ReinterpretCast(_Windowing, Speculatable, name="memref.reinterpret_cast"):
    """The allocation behind a memref, under any offset, sizes and strides."""

    syntax = """
        $source `to` `offset` `` `:` custom<MixedList>($offsets, $static_offsets) `` `,`
        `sizes` `` `:` custom<MixedList>($sizes, $static_sizes) `` `,`
        `strides` `` `:` custom<MixedList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)
    """

    def is_speculatable(self) -> bool:
        return len(self.operands) == 1

    def result_name(self) -> str:
        return "reinterpret_cast"

    def verify(self) -> None:
        self.verify_window(1, self.type.rank)
        strides, offset = needed_layout(self.type)
        given = (*self.static_offsets, *self.static_sizes, *self.static_strides)
        if any(
            claimed not in (DYNAMIC, number) for claimed, number in zip((offset, *self.type.shape, *strides), given)
        ):
            raise Invalid(f"has type {self.type}, which does not match its offset, sizes and strides")

    def meaning(
        self,
        source: Buffer,
        offsets: Sequence[Lanes],
        sizes: Sequence[Lanes],
        strides: Sequence[Lanes],
        *,
        run: Evaluator,
    ) -> Buffer:
        import numpy as np

        if not self.source.type.is_ranked or self.source.type.layout is not None:
            running_layout(source, self.source.type, run)
        shape, steps = evaluate(sizes, self.static_sizes), evaluate(strides, self.static_strides)
        check_shape(run, shape, self.type)
        run.reserve(shape)
        positions = np.full(shape, evaluate(offsets, self.static_offsets)[0])
        for axis, step in zip(np.indices(shape, sparse=True), steps):
            positions += axis * step
        if ((positions < 0) | (positions >= source.base.shape[0])).any():
            run.unsupported("reaches outside its allocation")
        return source.base.view(lambda array: array[positions])


def _reshaped(run: Evaluator, source: Buffer, shape: Sequence[int], type: Type) -> Buffer:
    check_reshape(run, source.shape, shape, type)
    return source.view(lambda array: array.reshape(shape))


class Reshape(Reads, ViewLike, name="memref.reshape"):
    """The same elements, row-major, in a shape that is read from memory."""

    source = Operand(any_memref)
    shape = Operand(list_of_sizes)
    result = Result(any_memref)
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"

    def read_buffers(self) -> Sequence[Value]:
        return (self.shape,)

    def result_name(self) -> str:
        return "reshape"

    def verify(self) -> None:
        verify_same_element(self.source.type, self.type)
        verify_identity_layouts(self.source.type, self.type)
        if self.type.is_ranked and self.shape.type.shape[0] != self.type.rank:
            raise Invalid(f"needs a shape of {self.type.rank} sizes, but has {self.shape.type}")

    def meaning(self, source: Buffer, shape: Buffer, *, run: Evaluator) -> Buffer:
        return _reshaped(run, source, [shape.load([axis]).to_int() for axis in range(shape.shape[0])], self.type)


class _Regrouping(Pure, ViewLike):
    """Each dimension of the type of lower rank stands for a group of neighbouring dimensions of the other."""

    src = Operand(strided_memref)
    reassociation = ArrayAttr(check=lists_of_axes)
    result = Result(strided_memref)

    @property
    def groups(self) -> list[list[int]]:
        """The reassociation, as numbers."""
        return [[axis.value for axis in group.value] for group in self.reassociation]

    def strides_from(self, strides: Sequence[int]) -> list[int]:
        """The result's strides, given those of the source."""
        raise NotImplementedError

    def _result_layout(self) -> Attribute | None:
        strides, offset = needed_layout(self.src.type)
        return None if has_identity_layout(self.src.type) else strided(self.strides_from(strides), offset)

    def regrouped(self, shape: Sequence[int]) -> Type:
        """The type of a result with this shape."""
        return memref_type(shape, self.src.type.element, self._result_layout(), self.src.type.memory_space)

    def verify_regrouping(self, expanded: Type, collapsed: Type) -> None:
        source, groups = self.src.type, self.groups
        verify_same_memory(source, self.type)
        verify_groups(groups, expanded, collapsed)
        if not groups and any(size != 1 for size in expanded.shape):
            raise Invalid(f"needs all sizes of {expanded} to be 1")
        layout = self._result_layout()
        if self.type.layout != layout:
            raise Invalid(f"has type {self.type}, but needs the layout {layout or 'of the identity'}")


class CollapseShape(_Regrouping, Speculatable, name="memref.collapse_shape"):
    """Merges each group of dimensions, which must be contiguous in memory, into one."""

    syntax = "$src $reassociation attr-dict `:` type($src) `into` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (self.regrouped(collapsed_shape(self.src.type.shape, self.groups)),)

    def is_speculatable(self) -> bool:
        """The verifier has seen that the groups are contiguous only if it knew the sizes and the strides."""
        source = self.src.type
        return source.layout is None or (source.is_static and DYNAMIC not in needed_layout(source).strides)

    def result_name(self) -> str:
        return "collapse_shape"

    def strides_from(self, strides: Sequence[int]) -> list[int]:
        shape, merged = self.src.type.shape, []
        for group in self.groups:
            last = max([group[0], *[axis for axis in group if shape[axis] != 1]])
            stride = strides[last] if shape[last] != DYNAMIC or last == group[0] else DYNAMIC
            merged.append(stride)
            for axis in reversed(group[:-1]):
                stride = times(stride, shape[axis + 1])
                if shape[axis] != 1 and not compatible_shapes([stride], [strides[axis]]):
                    raise Invalid(f"cannot merge dimensions of {self.src.type} that are not contiguous")
        return merged

    def verify(self) -> None:
        self.verify_regrouping(self.src.type, self.type)

    def meaning(self, src: Buffer, *, run: Evaluator) -> Buffer:
        return _reshaped(run, src, collapsed_shape(src.shape, self.groups), self.type)


class ExpandShape(_Regrouping, Speculatable, name="memref.expand_shape"):
    """Splits each dimension into a group."""

    output_shape = variadic(Operand(index))
    static_output_shape = IntsAttr()
    directives = (MixedList,)
    syntax = """
        $src $reassociation `output_shape` custom<MixedList>($output_shape, $static_output_shape) attr-dict
        `:` type($src) `into` type($result)
    """

    def is_speculatable(self) -> bool:
        return self.type.is_static

    def result_name(self) -> str:
        return "expand_shape"

    def strides_from(self, strides: Sequence[int]) -> list[int]:
        split = [1 for _ in self.type.shape]
        for group, stride in zip(self.groups, strides):
            for axis in reversed(group):
                split[axis] = stride
                stride = times(stride, self.type.shape[axis])
        return split

    def verify(self) -> None:
        self.verify_regrouping(self.type, self.src.type)
        verify_count(len(join_mixed(self.output_shape, self.static_output_shape)), self.type.rank, "output sizes")
        if any(size not in (DYNAMIC, given) for size, given in zip(self.type.shape, self.static_output_shape)):
            raise Invalid(f"has type {self.type}, which does not match its output shape")

    def meaning(self, src: Buffer, output_shape: Sequence[Lanes], *, run: Evaluator) -> Buffer:
        return _reshaped(run, src, evaluate(output_shape, self.static_output_shape), self.type)


class BareMap(Directive):
    """`(i, j) -> (j, i)`."""

    @staticmethod
    def parse(p: Parser) -> AffineMap:
        inputs = _parse_words(p)
        p.expect("->")
        results = _parse_words(p)
        if len(set(inputs)) < len(inputs) or any(word not in inputs for word in results):
            p.fail("expected a permutation of distinct names")
        return affine_map(len(inputs), 0, [affine_dim(inputs.index(word)) for word in results])

    @staticmethod
    def print(p: Printer, map: AffineMap) -> None:
        p.write("(", [f"d{axis}" for axis in range(map.dims)], ") -> (", [f"d{e.value}" for e in map.results], ")")


def _parse_words(p: Parser) -> list[str]:
    words: list[str] = []
    p.expect("(")
    while not p.accept(")"):
        if words:
            p.expect(",")
        words.append(p.keyword())
    return words


class Transpose(Pure, ViewLike, Speculatable, name="memref.transpose"):
    """The same memory with its dimensions in another order."""

    source = Operand(strided_memref)
    permutation = Attr("affine_map")
    result = Result(strided_memref)
    directives = (BareMap,)
    syntax = "$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)"

    def result_types(self) -> Sequence[Type]:
        source, (strides, offset) = self.source.type, needed_layout(self.source.type)
        layout = strided([strides[axis] for axis in self.axes], offset)
        return (memref_type([source.shape[axis] for axis in self.axes], source.element, layout, source.memory_space),)

    @property
    def axes(self) -> list[int]:
        """The dimension of the source for each dimension of the result."""
        return [expr.value if expr.kind == "dim" else -1 for expr in self.permutation.results]

    def result_name(self) -> str:
        return "transpose"

    def verify(self) -> None:
        source, axes = self.source.type, self.axes
        if self.permutation.dims != source.rank or sorted(axes) != list(range(source.rank)):
            raise Invalid(f"needs a permutation of the {source.rank} dimensions of its source")
        verify_same_memory(source, self.type)
        strides, offset = needed_layout(source)
        layout = Layout([strides[axis] for axis in axes], offset)
        if list(self.type.shape) != [source.shape[axis] for axis in axes] or needed_layout(self.type) != layout:
            raise Invalid(f"has type {self.type}, which is not the transpose of {source}")

    def meaning(self, source: Buffer) -> Buffer:
        return source.view(lambda array: array.transpose(self.axes))


class View(Pure, ViewLike, name="memref.view"):
    """Bytes, from some position on, as a memref of any element type."""

    source = Operand(list_of_bytes)
    byte_shift = Operand(index)
    sizes = variadic(Operand(index))
    result = Result(ranked_memref)
    syntax = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"

    def result_name(self) -> str:
        return "view"

    def verify(self) -> None:
        verify_identity_layouts(self.source.type, self.type)
        if self.source.type.memory_space != self.type.memory_space:
            raise Invalid(f"needs one memory space for {self.source.type} and {self.type}")
        verify_count(len(self.sizes), self.type.shape.count(DYNAMIC), "dynamic sizes")

    def meaning(self, source: Buffer, byte_shift: Lanes, sizes: Sequence[Lanes], *, run: Evaluator) -> Buffer:
        if self.type.element.is_shaped:
            run.unsupported(f"holds elements of type {self.type.element}, which cannot be run")
        start, shape = byte_shift.to_int(), evaluate(sizes, self.type.shape)
        check_shape(run, shape, self.type)
        elements = source.view(lambda array: array[start:]).reinterpret(self.type.element)
        if not 0 <= start <= source.shape[0] or math.prod(shape) > elements.shape[0]:
            run.undefined(f"reaches outside a memref of {source.shape[0]} bytes")
        return elements.view(lambda array: array[: math.prod(shape)].reshape(shape))
