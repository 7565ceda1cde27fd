"""Ops that repeat, reorder, slice and reinterpret lanes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import (
    Directive,
    Evaluator,
    IntAttr,
    IntListAttr,
    IntsAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    Speculatable,
    TypeVariable,
)
from rewright.define.constraints import any_vector
from rewright.dialects._shapes import vector_with_dimensions, verify_same_element
from rewright.dialects.vector.elements import POISON_INDEX
from rewright.dialects.vector.types import (
    KeepsElement,
    fixed_vector,
    flatten,
    one_dimensional_vector,
    pick_axes,
    require_type,
    unflatten,
    with_sizes,
)
from rewright.ir import Invalid, Type, i32, integer_type, vector_type

_CAST = "$source attr-dict `:` type($source) `to` type(results)"

Vector = TypeVariable(any_vector)
Wide = TypeVariable(vector_with_dimensions)


class Rearrangement(Pure, KeepsElement, Speculatable):
    """Each lane of its result is a lane of its one operand."""

    def origin(self, position: Sequence[int]) -> Sequence[int]:
        """Where in the operand the lane at this position of a fixed-size result comes from."""
        raise NotImplementedError


def can_broadcast(source: Type, target: Type) -> bool:
    """Whether a scalar or vector of the right element type stretches to the target's shape."""
    if not source.is_vector:
        return not source.is_shaped
    added = target.rank - source.rank
    if added < 0:
        return False
    for axis, size in enumerate(source.shape):
        scalable = source.scalable[axis]
        if (size != 1 or scalable) and (size, scalable) != (target.shape[added + axis], target.scalable[added + axis]):
            return False
    return True


class SplatType(Directive):
    """The one type that `vector.splat` wrote, before MLIR 22 dropped it for `vector.broadcast`."""

    @staticmethod
    def parse(p: Parser) -> tuple[Type, Type]:
        type = p.type()
        return type.element, type

    @staticmethod
    def print(p: Printer, element: Type, type: Type) -> None:
        p.write(type)


class Broadcast(Rearrangement, name="vector.broadcast", aliases=("vector.splat",)):
    """A scalar or vector, repeated along new leading dimensions and those of size 1."""

    source = Operand()
    vector = Result(any_vector)
    syntax = (_CAST, "$source attr-dict `:` custom<SplatType>(type($source), type($vector))")
    directives = (SplatType,)

    def verify(self) -> None:
        if not can_broadcast(self.source.type, self.type):
            raise Invalid(f"cannot stretch {self.source.type} to {self.type}")

    def origin(self, position: Sequence[int]) -> Sequence[int]:
        shape = self.source.type.shape
        return [0 if size == 1 else at for at, size in zip(position[len(position) - len(shape) :], shape)]

    def meaning(self, source: Lanes) -> Lanes:
        return source.broadcast_to(self.type.shape)


class ShapeCast(Rearrangement, name="vector.shape_cast"):
    """The same lanes, in row-major order, under another shape."""

    source = Operand(any_vector)
    result = Result(any_vector)
    syntax = _CAST

    def verify(self) -> None:
        source, target = self.source.type, self.type
        if math.prod(source.shape) != math.prod(target.shape):
            raise Invalid(f"changes the number of lanes from {source} to {target}")
        if source.scalable.count(True) != target.scalable.count(True):
            raise Invalid(f"changes the number of scalable dimensions from {source} to {target}")

    def origin(self, position: Sequence[int]) -> Sequence[int]:
        return unflatten(flatten(position, self.type.shape), self.source.type.shape)

    def meaning(self, source: Lanes) -> Lanes:
        return source.reshape(self.type.shape)


class Transpose(Rearrangement, name="vector.transpose"):
    """Dimension `i` of the result is dimension `permutation[i]` of the operand."""

    vector = Operand(any_vector)
    permutation = IntsAttr()
    result = Result(any_vector)
    syntax = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"

    def result_types(self) -> tuple[Type, ...]:
        return (pick_axes(self.vector.type, self.permutation),)

    def verify(self) -> None:
        source = self.vector.type
        if sorted(self.permutation) != list(range(source.rank)):
            raise Invalid(f"needs a permutation of {source.rank} dimensions, but has {list(self.permutation)}")
        expected = pick_axes(source, self.permutation)
        if self.type.shape != expected.shape:
            require_type(self.type, expected, "its result")

    def origin(self, position: Sequence[int]) -> Sequence[int]:
        return [position[self.permutation.index(axis)] for axis in range(len(position))]

    def meaning(self, vector: Lanes) -> Lanes:
        return vector.transpose(self.permutation)


def fixed_one_dimensional_vector(type: Type) -> bool:
    return one_dimensional_vector(type) and type.is_static


class FlatTranspose(Pure, KeepsElement, name="vector.flat_transpose"):
    """MLIR 19's transposition of a matrix that is stored column by column."""

    matrix = Operand(fixed_one_dimensional_vector)
    rows = IntAttr(i32)
    columns = IntAttr(i32)
    res = Result(fixed_one_dimensional_vector)
    syntax = "$matrix attr-dict `:` type($matrix) `->` type($res)"

    def result_types(self) -> Sequence[Type]:
        return (self.matrix.type,)

    @property
    def fits(self) -> bool:
        """Whether both vectors have a lane for each element of the matrix, which MLIR does not verify."""
        return self.rows > 0 and self.matrix.type == self.type and self.type.count == self.rows * self.columns

    def meaning(self, matrix: Lanes, *, run: Evaluator) -> Lanes:
        if not self.fits:
            run.undefined(f"has vectors that do not hold {self.rows} rows of {self.columns} columns")
        return matrix.reshape((self.columns, self.rows)).transpose((1, 0)).reshape(matrix.shape)


def _verify_window(whole: Type, offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int]) -> None:
    if any(stride != 1 for stride in strides):
        raise Invalid(f"needs strides of 1, but has {list(strides)}")
    for offset, size, limit in zip(offsets, sizes, whole.shape):
        if offset < 0 or size < 1 or offset + size > limit:
            raise Invalid(f"cannot fit {size} lanes at offset {offset} into a dimension of size {limit}")


class ExtractStridedSlice(Rearrangement, name="vector.extract_strided_slice"):
    """A window on the leading dimensions of a vector."""

    source = Operand(vector_with_dimensions)
    offsets = IntListAttr()
    sizes = IntListAttr()
    strides = IntListAttr()
    result = Result(vector_with_dimensions)
    syntax = _CAST

    def result_types(self) -> tuple[Type, ...]:
        source = self.source.type
        return (with_sizes(source, [*self.sizes, *source.shape[len(self.sizes) :]]),)

    def verify(self) -> None:
        source, sizes = self.source.type, self.sizes
        if not len(self.offsets) == len(self.strides) == len(sizes) <= source.rank:
            raise Invalid(f"needs as many offsets as sizes and strides, and at most {source.rank}")
        _verify_window(source, self.offsets, sizes, self.strides)
        require_type(self.type, self.result_types()[0], "its result")
        if any(source.scalable[axis] and size != source.shape[axis] for axis, size in enumerate(sizes)):
            raise Invalid("cannot take a part of a scalable dimension")

    def origin(self, position: Sequence[int]) -> Sequence[int]:
        offsets = self.offsets
        return [at + (offsets[axis] if axis < len(offsets) else 0) for axis, at in enumerate(position)]

    def meaning(self, source: Lanes) -> Lanes:
        return source[tuple(slice(offset, offset + size) for offset, size in zip(self.offsets, self.sizes))]


class InsertStridedSlice(Pure, KeepsElement, Speculatable, name="vector.insert_strided_slice"):
    """A vector with a window on its trailing dimensions replaced."""

    value_to_store = Operand(vector_with_dimensions)
    dest = Operand(Wide)
    offsets = IntListAttr()
    strides = IntListAttr()
    result = Result(Wide)
    syntax = "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)"

    @property
    def sizes(self) -> list[int]:
        """The window's size in each dimension of the result."""
        part = self.value_to_store.type
        return [*[1 for _ in range(self.type.rank - part.rank)], *part.shape]

    def verify(self) -> None:
        part, whole = self.value_to_store.type, self.type
        added = whole.rank - part.rank
        if added < 0 or len(self.offsets) != whole.rank or len(self.strides) != part.rank:
            raise Invalid(f"needs an offset for each dimension of {whole}, and a stride for each of a smaller {part}")
        _verify_window(whole, self.offsets, self.sizes, self.strides)
        for axis, scalable in enumerate(part.scalable):
            if scalable != whole.scalable[added + axis] or (scalable and part.shape[axis] != whole.shape[added + axis]):
                raise Invalid(f"needs the same scalable dimensions in {part} and {whole}")

    def meaning(self, value: Lanes, dest: Lanes) -> Lanes:
        window = tuple(slice(offset, offset + size) for offset, size in zip(self.offsets, self.sizes))
        return dest.updated(window, value.reshape(self.sizes))


def _rows(type: Type) -> int:
    return type.shape[0] if type.rank else 1


class Shuffle(Pure, KeepsElement, Speculatable, name="vector.shuffle"):
    """The rows that `mask` picks from those of both operands. An entry of -1 gives poison."""

    v1 = Operand(fixed_vector)
    v2 = Operand(fixed_vector)
    mask = IntsAttr()
    vector = Result(vector_with_dimensions)
    syntax = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)"

    def result_types(self) -> tuple[Type, ...]:
        if not self.mask:
            raise Invalid("needs a mask with at least one entry")
        return (vector_type([len(self.mask), *self.v1.type.shape[1:]], self.v1.type.element),)

    def verify(self) -> None:
        first, second = self.v1.type, self.v2.type
        verify_same_element(first, second)
        if first.rank != second.rank or first.shape[1:] != second.shape[1:]:
            raise Invalid(f"needs rows of one shape, but has {first} and {second}")
        require_type(self.type, self.result_types()[0], "its result")
        for row in self.mask:
            if not POISON_INDEX <= row < _rows(first) + _rows(second):
                raise Invalid(f"picks row {row}, but its operands have {_rows(first) + _rows(second)}")

    def meaning(self, v1: Lanes, v2: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        # The poison comes last, where an index of -1 finds it.
        poison = run.poison(self.type, (1, *v1.shape[1:]))
        return v1.move(lambda *parts: np.concatenate(np.atleast_1d(*parts))[list(self.mask)], v2, poison)


def _doubled(type: Type) -> Type:
    if type.rank == 0:
        return vector_type([2], type.element)
    return with_sizes(type, [*type.shape[:-1], type.shape[-1] * 2])


class Interleave(Pure, Speculatable, name="vector.interleave"):
    """The lanes of two vectors in turn, along the last dimension."""

    lhs = Operand(Vector)
    rhs = Operand(Vector)
    result = Result(Vector.map(_doubled))
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        import numpy as np

        return lhs.move(lambda *pair: np.stack(pair, -1).reshape(self.type.shape), rhs)


def vector_of_pairs(type: Type) -> bool:
    return vector_with_dimensions(type) and type.shape[-1] % 2 == 0


def _halved(type: Type) -> Type:
    return with_sizes(type, [*type.shape[:-1], type.shape[-1] // 2]) if vector_of_pairs(type) else type


Pairs = TypeVariable(vector_of_pairs)


class Deinterleave(Pure, Speculatable, name="vector.deinterleave"):
    """The even and the odd lanes of the last dimension."""

    source = Operand(Pairs)
    res1 = Result(Pairs.map(_halved))
    res2 = Result(Pairs.map(_halved))
    syntax = "$source attr-dict `:` type($source) `->` type($res1)"

    def result_name(self) -> tuple[str, ...]:
        return "res1", "res2"

    def meaning(self, source: Lanes) -> tuple[Lanes, Lanes]:
        return source[..., 0::2], source[..., 1::2]


def _row_bits(type: Type) -> int:
    return type.width * (type.shape[-1] if type.rank else 1)


class BitCast(Pure, Speculatable, name="vector.bitcast"):
    """The bits along the last dimension as lanes of another type, the low bits first."""

    source = Operand(any_vector)
    result = Result(any_vector)
    syntax = _CAST

    def verify(self) -> None:
        source, target = self.source.type, self.type
        if source.rank != target.rank or source.shape[:-1] != target.shape[:-1]:
            raise Invalid(f"can change only the last dimension, but casts {source} to {target}")
        if _row_bits(source) != _row_bits(target):
            raise Invalid(f"changes the bits in the last dimension from {_row_bits(source)} to {_row_bits(target)}")

    def meaning(self, source: Lanes) -> Lanes:
        import numpy as np

        target = self.type.element
        if source.width == target.width:
            return source.bitcast(target)
        step = math.gcd(source.width, target.width)
        bits, whole = source.bitcast(integer_type(source.width)), integer_type(target.width)
        first, *rest = (bits.shr(low, False).cast(integer_type(step), False) for low in range(0, source.width, step))
        pieces = first.move(lambda *arrays: np.stack(arrays, -1).reshape(*self.type.shape, -1), *rest)
        joined = pieces[..., 0].cast(whole, False)
        for position in range(1, target.width // step):
            joined |= pieces[..., position].cast(whole, False) << position * step
        return joined.bitcast(target)
