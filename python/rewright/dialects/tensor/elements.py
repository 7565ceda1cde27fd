"""Making tensors, and reading and writing their elements and sizes."""

from __future__ import annotations

from collections.abc import Sequence

from rewright import ir
from rewright.define import (
    Body,
    Evaluator,
    Lanes,
    Operand,
    Pure,
    RecursiveEffects,
    Result,
    Speculatable,
    Terminator,
    TypeVariable,
    require_types,
    variadic,
)
from rewright.define.constraints import any_tensor, ranked_tensor
from rewright.dialects import arith
from rewright.dialects._shapes import are_below, check_shape, evaluate, verify_count
from rewright.dialects.tensor.shapes import coordinates
from rewright.ir import DYNAMIC, Invalid, Region, Type, Value, tensor_type


def static_tensor(type: Type) -> bool:
    return type.is_tensor and type.is_static


def tensor_with_dimensions(type: Type) -> bool:
    return type.is_tensor and (type.rank > 0 or not type.is_ranked)


T = TypeVariable(ranked_tensor)
Static = TypeVariable(static_tensor)


class Sized(Speculatable):
    """Makes a tensor, and has an operand for each dynamic dimension."""

    def is_speculatable(self) -> bool:
        return all(size.splat is not None and size.splat >= 0 for size in self.extents)

    @property
    def extents(self) -> tuple[Value, ...]:
        """Those operands."""
        return self.operands

    def verify(self) -> None:
        verify_count(len(self.extents), self.type.shape.count(DYNAMIC), "dynamic sizes")

    def _shape(self, extents: Sequence[Lanes], run: Evaluator) -> list[int]:
        shape = evaluate(extents, self.type.shape)
        check_shape(run, shape, self.type)
        return shape


class Empty(Pure, Sized, name="tensor.empty"):
    """A tensor whose elements are not specified."""

    dynamic_sizes = variadic(Operand(ir.index))
    result = Result(ranked_tensor)
    syntax = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"

    def meaning(self, dynamic_sizes: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return run.poison(self.type, self._shape(dynamic_sizes, run))


class Splat(Pure, Sized, name="tensor.splat"):
    """A tensor with one value in every element."""

    input = Operand(T.element)
    dynamic_sizes = variadic(Operand(ir.index))
    aggregate = Result(T)
    syntax = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)"

    @property
    def extents(self) -> tuple[Value, ...]:
        return self.dynamic_sizes

    def result_name(self) -> str:
        return "splat"

    def meaning(self, input: Lanes, dynamic_sizes: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return input.broadcast_to(self._shape(dynamic_sizes, run))


def verify_element_region(region: Region, type: Type, element: Type) -> None:
    """Raises `Invalid` unless the region takes an index for each dimension of `type`, and yields an `element`."""
    require_types(region.arguments, [ir.index for _ in type.shape], "its region's arguments")
    require_types(region.entry.terminator.operands, [element], "what its region yields")


class Generate(RecursiveEffects, Sized, name="tensor.generate"):
    """A tensor whose elements a region computes from their indices."""

    dynamic_extents = variadic(Operand(ir.index))
    result = Result(ranked_tensor)
    body = Body(terminator="tensor.yield")
    syntax = "$dynamic_extents $body attr-dict `:` type($result)"

    def result_name(self) -> str:
        return "generated"

    def verify(self) -> None:
        verify_element_region(self.body, self.type, self.type.element)

    def meaning(self, dynamic_extents: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        shape = self._shape(dynamic_extents, run)
        return run.map(self.body, coordinates(run, shape), shape)[0]


class Yield(Pure, Terminator, name="tensor.yield"):
    """Gives one element."""

    value = Operand()
    parents = ("tensor.generate", "tensor.pad")
    syntax = "$value attr-dict `:` type($value)"


class FromElements(Pure, Speculatable, name="tensor.from_elements"):
    """A tensor of these elements, in row-major order."""

    elements = variadic(Operand(Static.element))
    result = Result(Static)
    syntax = "$elements attr-dict `:` type($result)"

    def result_types(self) -> Sequence[Type]:
        if not self.elements:
            raise Invalid("needs `type=`, since it has no elements")
        return (tensor_type([len(self.elements)], self.elements[0].type),)

    def result_name(self) -> str:
        return "from_elements"

    def verify(self) -> None:
        verify_count(len(self.elements), self.type.count or 0, "elements")

    def meaning(self, elements: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        import numpy as np

        if not elements:
            return run.poison(self.type, self.type.shape)
        return elements[0].move(lambda *scalars: np.stack(scalars), *elements[1:]).reshape(self.type.shape)


class Extract(Pure, Speculatable, name="tensor.extract"):
    """One element. An index out of bounds is undefined behaviour."""

    tensor = Operand(T)
    indices = variadic(Operand(ir.index))
    result = Result(T.element)
    syntax = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"

    def is_speculatable(self) -> bool:
        return are_below(self.indices, self.tensor.type.shape)

    def result_name(self) -> str:
        return "extracted"

    def verify(self) -> None:
        verify_count(len(self.indices), self.tensor.type.rank, "indices")

    def meaning(self, tensor: Lanes, indices: Sequence[Lanes]) -> Lanes:
        return tensor.take(indices)


class Insert(Pure, Speculatable, name="tensor.insert"):
    """A tensor with one element changed. An index out of bounds is undefined behaviour."""

    scalar = Operand(T.element)
    dest = Operand(T)
    indices = variadic(Operand(ir.index))
    result = Result(T)
    syntax = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"

    def is_speculatable(self) -> bool:
        return are_below(self.indices, self.type.shape)

    def result_name(self) -> str:
        return "inserted"

    def verify(self) -> None:
        verify_count(len(self.indices), self.type.rank, "indices")

    def meaning(self, scalar: Lanes, dest: Lanes, indices: Sequence[Lanes]) -> Lanes:
        return dest.put(indices, scalar)


class Dim(Pure, Speculatable, name="tensor.dim"):
    """The size of one dimension. A dimension that is not there is undefined behaviour."""

    source = Operand(tensor_with_dimensions)
    index = Operand(ir.index)
    result = Result(ir.index)
    syntax = "attr-dict $source `,` $index `:` type($source)"

    def is_speculatable(self) -> bool:
        return are_below([self.index], [self.source.type.rank])

    def result_name(self) -> str:
        return "dim"

    def meaning(self, source: Lanes, index: Lanes, *, run: Evaluator) -> Lanes:
        return run.lanes(source.shape, ir.index).take([index])


class Rank(Pure, Speculatable, name="tensor.rank"):
    """The number of dimensions."""

    tensor = Operand(any_tensor)
    result = Result(ir.index)
    syntax = "$tensor attr-dict `:` type($tensor)"

    def result_name(self) -> str:
        return "rank"

    def meaning(self, tensor: Lanes, *, run: Evaluator) -> Lanes:
        return run.lanes(len(tensor.shape), ir.index)


def dimension(tensor: Value, axis: int) -> Value:
    """Builds the size of one dimension of a ranked tensor, as a constant if its type gives it."""
    size = tensor.type.shape[axis]
    if size != DYNAMIC:
        return arith.constant(size, ir.index)
    return Dim(tensor, arith.constant(axis % tensor.type.rank, ir.index)).result
