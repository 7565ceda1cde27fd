"""Loads and stores of vectors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from rewright.define import (
    Address,
    BoolAttr,
    Buffer,
    Evaluator,
    IntAttr,
    Lanes,
    LoadLike,
    OnlyOnBuffers,
    Operand,
    Pure,
    Reads,
    Result,
    Speculatable,
    StoreLike,
    TypeVariable,
    ViewLike,
    Writes,
    optional,
    variadic,
)
from rewright.define.constraints import any_memref, any_vector, ranked_memref, ranked_tensor
from rewright.dialects._indexing import ranked_tensor_or_memref
from rewright.dialects._shapes import (
    power_of_two,
    static_memref,
    vector_with_dimensions,
    verify_indices,
    verify_same_element,
)
from rewright.dialects.vector.addresses import Addresses
from rewright.dialects.vector.masks import Maskable
from rewright.dialects.vector.types import (
    mask_with_dimensions,
    require_type,
)
from rewright.ir import AffineMap, Invalid, Op, Strided, Type, Value, i1, index, memref_type, vector_type

Loaded = TypeVariable(vector_with_dimensions)


def fixed_mask(type: Type) -> bool:
    return mask_with_dimensions(type) and type.is_static


def integer_vector(type: Type) -> bool:
    return vector_with_dimensions(type) and (type.element.is_integer or type.element.is_index)


def _verify_masked(base: Type, indices: Sequence[Value], mask: Type, vector: Type, rank: int | None = None) -> None:
    """With `rank`, only that many dimensions of the mask must be the vector's."""
    verify_same_element(base, vector)
    verify_indices(base, indices)
    if mask.shape[:rank] != vector.shape[:rank]:
        require_type(mask, vector.with_element(i1), "the mask")


class Aligned(Op):
    alignment = optional(IntAttr(check=power_of_two))


def _has_unit_stride(base: Type) -> bool:
    layout = base.layout
    if base.rank == 0 or layout is None:
        return True
    if isinstance(layout, Strided):
        return layout.strides[-1] == 1
    if not isinstance(layout, AffineMap) or len(layout.results) != 1:
        return False
    offset, origin, symbols = layout.results[0], [0 for _ in base.shape], [0 for _ in range(layout.symbols)]
    return offset.substitute([*origin[1:], 1], symbols) == offset.substitute(origin, symbols) + 1


def is_contiguous(base: Type, vector: Type) -> bool:
    """Whether a plain load or store can move the vector."""
    return base.rank >= vector.rank and (vector.count == 1 or _has_unit_stride(base))


def _verify_contiguous(base: Type, indices: Sequence[Value], vector: Type) -> None:
    if not is_contiguous(base, vector):
        raise Invalid(f"needs the dimensions of {vector} in {base}, with a stride of 1 in the last")
    if base.element.is_vector:
        require_type(vector, base.element, "the vector")
    else:
        verify_same_element(base, vector)
    verify_indices(base, indices)


class Load(LoadLike, Aligned, name="vector.load"):
    """The elements of a buffer from a position on."""

    base = Operand(ranked_memref)
    indices = variadic(Operand(index))
    nontemporal = optional(BoolAttr())
    result = Result(any_vector)
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"

    def address(self) -> Address:
        return Address(self.base, self.indices)

    def verify(self) -> None:
        _verify_contiguous(self.base.type, self.indices, self.type)

    def meaning(self, base: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return Addresses(self.type.shape, indices, None, run).contiguous().read(base, run.poison(self.type))


class Store(StoreLike, Aligned, name="vector.store"):
    """Overwrites the elements of a buffer from a position on."""

    value_to_store = Operand(any_vector)
    base = Operand(ranked_memref)
    indices = variadic(Operand(index))
    nontemporal = optional(BoolAttr())
    syntax = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)"

    def address(self) -> Address:
        return Address(self.base, self.indices)

    def verify(self) -> None:
        _verify_contiguous(self.base.type, self.indices, self.value_to_store.type)

    def meaning(self, value: Lanes, base: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> None:
        Addresses(value.shape, indices, None, run).contiguous().write(base, value)


class LoadWithMask(Reads, Aligned):
    """Reads the lanes that a mask leaves on, and takes the others from `pass_thru`."""

    base = Operand(ranked_memref)
    indices = variadic(Operand(index))
    mask = Operand(mask_with_dimensions)
    pass_thru = Operand(Loaded)
    result = Result(Loaded)
    syntax = (
        "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict"
        " `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)"
    )

    def read_buffers(self) -> Sequence[Value]:
        return (self.base,)


class MaskedLoad(LoadWithMask, name="vector.maskedload"):
    """Each lane comes from its own place after the position."""

    def verify(self) -> None:
        _verify_masked(self.base.type, self.indices, self.mask.type, self.type)

    def meaning(self, base: Buffer, indices: Sequence[Lanes], mask: Lanes, others: Lanes, *, run: Evaluator) -> Lanes:
        return Addresses(mask.shape, indices, mask, run).contiguous().read(base, others)


class ExpandLoad(LoadWithMask, name="vector.expandload"):
    """The lanes come from consecutive elements."""

    mask = Operand(fixed_mask)

    def verify(self) -> None:
        _verify_masked(self.base.type, self.indices, self.mask.type, self.type, 1)

    def meaning(self, base: Buffer, indices: Sequence[Lanes], mask: Lanes, others: Lanes, *, run: Evaluator) -> Lanes:
        return Addresses(others.shape, indices, mask, run).packed().read(base, others)


class StoreWithMask(Writes, Aligned):
    """Writes the lanes that a mask leaves on."""

    base = Operand(ranked_memref)
    indices = variadic(Operand(index))
    mask = Operand(mask_with_dimensions)
    value_to_store = Operand(vector_with_dimensions)
    syntax = (
        "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict"
        " `:` type($base) `,` type($mask) `,` type($value_to_store)"
    )

    def written_buffers(self) -> Sequence[Value]:
        return (self.base,)


class MaskedStore(StoreWithMask, name="vector.maskedstore"):
    """Each lane goes to its own place after the position."""

    def verify(self) -> None:
        _verify_masked(self.base.type, self.indices, self.mask.type, self.value_to_store.type)

    def meaning(self, base: Buffer, indices: Sequence[Lanes], mask: Lanes, value: Lanes, *, run: Evaluator) -> None:
        Addresses(mask.shape, indices, mask, run).contiguous().write(base, value)


class CompressStore(StoreWithMask, name="vector.compressstore"):
    """The lanes go to consecutive elements."""

    mask = Operand(fixed_mask)

    def verify(self) -> None:
        _verify_masked(self.base.type, self.indices, self.mask.type, self.value_to_store.type, 1)

    def meaning(self, base: Buffer, indices: Sequence[Lanes], mask: Lanes, value: Lanes, *, run: Evaluator) -> None:
        Addresses(value.shape, indices, mask, run).packed().write(base, value)


class Scattered(OnlyOnBuffers, Aligned):
    """Each lane that a mask leaves on lies `indices` elements after the position `offsets`."""

    base = Operand(ranked_tensor_or_memref)
    offsets = variadic(Operand(index))
    indices = Operand(integer_vector)
    mask = Operand(mask_with_dimensions)

    def verify(self) -> None:
        vector = self.operands[-1].type
        _verify_masked(self.base.type, self.offsets, self.mask.type, vector)
        if self.indices.type.shape != vector.shape:
            raise Invalid(f"needs an index for each lane of {vector}, but has {self.indices.type}")


class Gather(Scattered, Reads, Maskable, name="vector.gather"):
    """Reads scattered lanes, and takes the others from `pass_thru`."""

    pass_thru = Operand(Loaded)
    result = Result(Loaded)
    syntax = (
        "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict"
        " `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)"
    )
    takes_passthru = True

    def read_buffers(self) -> Sequence[Value]:
        return (self.base,)

    def mask_type(self) -> Type:
        return self.indices.type.with_element(i1)

    def meaning(
        self, base: Any, offsets: Sequence[Lanes], indices: Lanes, mask: Lanes, others: Lanes, *, run: Evaluator
    ) -> Lanes:
        return Addresses(mask.shape, offsets, self.active(run, mask), run).displaced(indices, base).read(base, others)


class Scatter(Scattered, Writes, name="vector.scatter"):
    """Writes scattered lanes to a buffer, or gives a tensor that has them."""

    value_to_store = Operand(vector_with_dimensions)
    written = optional(Result(ranked_tensor))
    syntax = (
        "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict"
        " `:` type($base) `,` type($indices) `,` type($mask) `,` type($value_to_store) (`->` type($written)^)?"
    )

    def written_buffers(self) -> Sequence[Value]:
        return (self.base,)

    def meaning(
        self, base: Any, offsets: Sequence[Lanes], indices: Lanes, mask: Lanes, value: Lanes, *, run: Evaluator
    ) -> Lanes | None:
        if self.written is not None and self.written.type != self.base.type:
            run.undefined(f"gives a {self.written.type} for a {self.base.type}")
        written = Addresses(mask.shape, offsets, mask, run).displaced(indices, base).write(base, value)
        return written if self.results else None


class TypeCast(Pure, Speculatable, ViewLike, name="vector.type_cast"):
    """A view of a buffer whose last dimensions have moved into its element type."""

    memref = Operand(static_memref)
    result = Result(any_memref)
    syntax = "$memref attr-dict `:` type($memref) `to` type($result)"

    def result_types(self) -> Sequence[Type]:
        source = self.memref.type
        lanes = vector_type([*source.shape, *source.element.shape], source.element.element)
        return (memref_type((), lanes, None, source.memory_space),)

    def verify(self) -> None:
        source, target = self.memref.type, self.type
        if target.layout is not None or not _is_row_major(source):
            raise Invalid("needs buffers with the identity layout")
        if source.memory_space != target.memory_space:
            raise Invalid("cannot change the memory space")
        verify_same_element(source.element, target.element)
        if [*source.shape, *source.element.shape] != [*target.shape, *target.element.shape]:
            raise Invalid(f"needs the same dimensions in {source} and {target}")


def _is_row_major(type: Type) -> bool:
    layout = type.layout
    if not isinstance(layout, Strided):
        return True
    return layout.offset == 0 and all(
        stride == math.prod(type.shape[axis + 1 :]) for axis, stride in enumerate(layout.strides)
    )
