"""Facts about a memref, asked for or promised."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    Buffer,
    Evaluator,
    IntAttr,
    Lanes,
    Operand,
    Pure,
    Result,
    ShapeQuery,
    Speculatable,
    Symbol,
    TypeVariable,
    ViewLike,
    require_types,
    variadic,
)
from rewright.define.constraints import any_memref, ranked_memref
from rewright.dialects._shapes import are_below, power_of_two
from rewright.dialects._structured import types_of
from rewright.dialects.memref.layouts import dense_strides, running_layout, strided_memref
from rewright.ir import DYNAMIC, Invalid, Type, Value, i32, index, memref_type

M = TypeVariable(ranked_memref)


def memref_with_dimensions(type: Type) -> bool:
    return type.is_memref and (type.rank > 0 or not type.is_ranked)


class Dim(Pure, ShapeQuery, Speculatable, name="memref.dim"):
    """The size of one dimension."""

    source = Operand(memref_with_dimensions)
    axis = Operand(index)
    result = Result(index)
    syntax = "attr-dict $source `,` $axis `:` type($source)"

    def is_speculatable(self) -> bool:
        return are_below([self.axis], [self.source.type.rank])

    def result_name(self) -> str:
        return "dim"

    def meaning(self, source: Buffer, axis: Lanes, *, run: Evaluator) -> Lanes:
        if not 0 <= axis.to_int() < len(source.shape):
            run.undefined(f"asks for dimension {axis.to_int()} of the shape {list(source.shape)}")
        return axis.like(source.shape[axis.to_int()])


class Rank(Pure, ShapeQuery, Speculatable, name="memref.rank"):
    """The number of dimensions."""

    memref = Operand(any_memref)
    result = Result(index)
    syntax = "$memref attr-dict `:` type($memref)"

    def meaning(self, memref: Buffer, *, run: Evaluator) -> Lanes:
        return run.lanes(len(memref.shape), index)


class ExtractAlignedPointerAsIndex(Pure, Speculatable, name="memref.extract_aligned_pointer_as_index"):
    """The address of the allocation."""

    source = Operand(any_memref)
    result = Result(index)
    syntax = "$source `:` type($source) `->` type($result) attr-dict"

    def result_name(self) -> str:
        return "intptr"


class ExtractStridedMetadata(Pure, Speculatable, ViewLike, name="memref.extract_strided_metadata"):
    """The allocation, the offset into it, and the size and stride of each dimension."""

    source = Operand(strided_memref)
    base_buffer = Result()
    offset = Result(index)
    sizes = variadic(Result(index))
    strides = variadic(Result(index))
    equal_segments = True
    syntax = "$source `:` type($source) `->` type(results) attr-dict"

    def result_types(self) -> tuple[Type, ...]:
        source = self.source.type
        base = memref_type((), source.element, None, source.memory_space)
        return (base, *[index for _ in range(1 + 2 * source.rank)])

    def result_name(self) -> tuple[str, ...]:
        groups = [name if axis == 0 else "" for name in ("sizes", "strides") for axis in range(len(self.sizes))]
        return ("base_buffer", "offset", *groups)

    def verify(self) -> None:
        require_types(self.results, self.result_types(), "its results")

    def meaning(self, source: Buffer, *, run: Evaluator) -> Sequence[Buffer | Lanes]:
        layout = running_layout(source, self.source.type, run)
        numbers = [layout.offset, *source.shape, *layout.strides]
        # Memory that comes from outside, or has no layout, is dense even where no lane shows that.
        block = self.source.block
        is_argument = self.source.op is None and isinstance(block.parent, Symbol) and block == block.region.entry
        if self.source.type.layout is None or is_argument:
            dense = [0, *source.shape, *dense_strides(source.shape)]
            numbers = [usual if number == DYNAMIC else number for number, usual in zip(numbers, dense)]
        unknown = [result for result, number in zip(self.results[1:], numbers) if number == DYNAMIC]
        if any(result.is_used for result in unknown) or not source.base.shape[0]:
            run.unsupported("asks for a stride or an offset that a memref with so few lanes does not show")
        return [source.base.view(lambda array: array[0]), *(run.lanes(number, index) for number in numbers)]


class AssumeAlignment(Pure, ViewLike, name="memref.assume_alignment"):
    """The same memref, with a promise that its address is a multiple of a number of bytes."""

    memref = Operand(M)
    alignment = IntAttr(i32, check=power_of_two)
    result = Result(M)
    keeps_indices = True
    syntax = "$memref `,` $alignment attr-dict `:` type($memref)"

    def result_name(self) -> str:
        return "assume_align"

    def meaning(self, memref: Buffer) -> Buffer:
        return memref


class DistinctObjects(Pure, ViewLike, name="memref.distinct_objects"):
    """The same memrefs, with a promise that they do not overlap."""

    operands = variadic(Operand(ranked_memref))
    results = variadic(Result())
    keeps_indices = True
    syntax = "$operands attr-dict `:` type($operands)"

    def viewed(self, result: Value) -> Value:
        return self.operands[result.index]

    def result_types(self) -> Sequence[Type]:
        return types_of(self.operands)

    def verify(self) -> None:
        if not self.operands:
            raise Invalid("needs at least one operand")
        require_types(self.results, self.result_types(), "its results")

    def meaning(self, memrefs: Sequence[Buffer], *, run: Evaluator) -> Sequence[Buffer]:
        if any(memref.overlaps(other) for count, memref in enumerate(memrefs) for other in memrefs[:count]):
            run.undefined("has operands that share memory")
        return memrefs
