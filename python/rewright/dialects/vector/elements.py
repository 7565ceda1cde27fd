"""Ops that read and write lanes by position."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import (
    Directive,
    Evaluator,
    IntAttr,
    IntsAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    Speculatable,
    TypeVariable,
    optional,
    variadic,
)
from rewright.define.constraints import any_vector, integer_or_index
from rewright.define.directives import MixedList
from rewright.dialects.vector.types import (
    KeepsElement,
    fixed_vector,
    one_dimensional_vector,
    require_type,
    unflatten,
    without_axes,
)
from rewright.ir import DYNAMIC, Invalid, Type, Value, index

POISON_INDEX = -1

Vector = TypeVariable(any_vector)


class Positioned(Pure, KeepsElement):
    """Addresses a part of a vector by its leading dimensions. A position out of bounds gives poison."""

    static_position: IntsAttr
    directives = (MixedList,)

    def part_type(self, whole: Type) -> Type:
        return without_axes(whole, range(len(self.static_position)))

    def verify_position(self, whole: Type, operands: int) -> None:
        position = self.static_position
        if position.count(DYNAMIC) != operands:
            raise Invalid(f"has {operands} values for {position.count(DYNAMIC)} dynamic positions")
        if len(position) > whole.rank:
            raise Invalid(f"has {len(position)} positions for {whole}")
        for at, size in zip(position, whole.shape):
            if at != DYNAMIC and not POISON_INDEX <= at < size:
                raise Invalid(f"has position {at} in a dimension of size {size}")

    def indices(self, dynamic: Sequence[Lanes]) -> list[Lanes | int]:
        values = iter(dynamic)
        return [next(values) if at == DYNAMIC else at for at in self.static_position]


class Extract(Positioned, Speculatable, name="vector.extract"):
    """The scalar or smaller vector at a position."""

    source = Operand(any_vector)
    dynamic_position = variadic(Operand(index))
    static_position = IntsAttr()
    result = Result()
    syntax = (
        "$source `` custom<MixedList>($dynamic_position, $static_position) attr-dict"
        " `:` type($result) `from` type($source)"
    )

    def result_types(self) -> tuple[Type, ...]:
        return (self.part_type(self.source.type),)

    def verify(self) -> None:
        self.verify_position(self.source.type, len(self.dynamic_position))
        part = self.part_type(self.source.type)
        # MLIR lets a vector of one lane stand for a scalar.
        if part.is_vector or not self.type.is_vector or self.type.shape != (1,):
            require_type(self.type, part, "its result")

    def meaning(self, source: Lanes, position: Sequence[Lanes]) -> Lanes:
        part = source.take(self.indices(position), "poison") if self.static_position else source
        return part.reshape(self.type.shape)


class Insert(Positioned, Speculatable, name="vector.insert"):
    """A vector with the part at a position replaced."""

    value_to_store = Operand()
    dest = Operand(Vector)
    dynamic_position = variadic(Operand(index))
    static_position = IntsAttr()
    result = Result(Vector)
    syntax = (
        "$value_to_store `,` $dest custom<MixedList>($dynamic_position, $static_position) attr-dict"
        " `:` type($value_to_store) `into` type($dest)"
    )

    def is_speculatable(self) -> bool:
        return self.fits

    @property
    def fits(self) -> bool:
        """Whether the value has the type of the part it replaces. MLIR verifies only its rank."""
        return self.value_to_store.type == self.part_type(self.type)

    def verify(self) -> None:
        self.verify_position(self.type, len(self.dynamic_position))
        value, part = self.value_to_store.type, self.part_type(self.type)
        if value.is_vector != part.is_vector or (value.is_vector and value.rank != part.rank):
            require_type(value, part, "the value")

    def meaning(self, value: Lanes, dest: Lanes, position: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        if not self.fits:
            run.undefined(f"puts a {self.value_to_store.type} in the place of a {self.part_type(self.type)}")
        return dest.put(self.indices(position), value, "poison") if self.static_position else value


class ElementAccess(Pure, Speculatable):
    """An op of MLIR 19 that addresses one lane of a vector with at most one dimension."""

    def verify_position(self, whole: Type, position: Value | None) -> None:
        if whole.rank != (0 if position is None else 1):
            raise Invalid(f"needs a 1-D vector with a position, or a 0-D one without, but has {whole}")


class ExtractElement(ElementAccess, name="vector.extractelement"):
    """The lane at an unsigned position."""

    vector = Operand(Vector)
    position = optional(Operand(integer_or_index))
    result = Result(Vector.element)
    syntax = "$vector `[` ($position^ `:` type($position))? `]` attr-dict `:` type($vector)"

    def verify(self) -> None:
        self.verify_position(self.vector.type, self.position)

    def meaning(self, vector: Lanes, position: Lanes | None) -> Lanes:
        return vector if position is None else vector.take([position.cast(index, False)], "poison")


class InsertElement(ElementAccess, name="vector.insertelement"):
    """A vector with the lane at an unsigned position replaced."""

    source = Operand(Vector.element)
    dest = Operand(Vector)
    position = optional(Operand(integer_or_index))
    result = Result(Vector)
    syntax = "$source `,` $dest `[` ($position^ `:` type($position))? `]` attr-dict `:` type($result)"

    def verify(self) -> None:
        self.verify_position(self.type, self.position)

    def meaning(self, source: Lanes, dest: Lanes, position: Lanes | None) -> Lanes:
        return source if position is None else dest.put([position.cast(index, False)], source, "poison")


def _require_one_for_each_lane(values: Sequence[Value], whole: Type) -> None:
    if len(values) != math.prod(whole.shape):
        raise Invalid(f"has {len(values)} elements for {whole}")
    for value in values:
        require_type(value.type, whole.element, "each element")


class VectorOfElements(Directive):
    """A vector's type, which gives the types of its lanes too."""

    @staticmethod
    def parse(p: Parser) -> tuple[Type, list[Type]]:
        whole = p.type()
        if not whole.is_vector or math.prod(whole.shape) > 1 << 24:
            p.fail(f"expected a vector whose lanes can be listed, but found {whole}")
        return whole, [whole.element for _ in range(math.prod(whole.shape))]

    @staticmethod
    def print(p: Printer, whole: Type, elements: Sequence[Type]) -> None:
        p.write(whole)


class FromElements(Pure, Speculatable, name="vector.from_elements"):
    """A vector of the given scalars, in row-major order."""

    elements = variadic(Operand())
    dest = Result(fixed_vector)
    syntax = "$elements attr-dict `:` custom<VectorOfElements>(type($dest), type($elements))"
    directives = (VectorOfElements,)

    def verify(self) -> None:
        _require_one_for_each_lane(self.elements, self.type)

    def meaning(self, elements: Sequence[Lanes]) -> Lanes:
        import numpy as np

        return elements[0].move(lambda *arrays: np.stack(arrays).reshape(self.type.shape), *elements[1:])


class ToElements(Pure, Speculatable, name="vector.to_elements"):
    """A vector's lanes as scalars, in row-major order."""

    source = Operand(any_vector)
    elements = variadic(Result())
    syntax = "$source attr-dict `:` custom<VectorOfElements>(type($source), type($elements))"
    directives = (VectorOfElements,)

    def result_types(self) -> list[Type]:
        return [self.source.type.element for _ in range(math.prod(self.source.type.shape))]

    def verify(self) -> None:
        _require_one_for_each_lane(self.elements, self.source.type)

    def meaning(self, source: Lanes) -> list[Lanes]:
        return [source[tuple(unflatten(lane, source.shape))] for lane in range(len(self.elements))]


def scalable_one_dimensional_vector(type: Type) -> bool:
    return one_dimensional_vector(type) and type.scalable[0]


Scalable = TypeVariable(scalable_one_dimensional_vector)


class ScalableAccess(Pure, KeepsElement):
    """Addresses a run of lanes in a scalable vector."""

    pos: IntAttr

    def verify_position(self, part: Type) -> None:
        if self.pos % part.shape[0]:
            raise Invalid(f"needs a position that is a multiple of {part.shape[0]}, but has {self.pos}")

    def run_of(self, part: Type, whole: Lanes, run: Evaluator) -> slice:
        if not 0 <= self.pos <= whole.shape[0] - part.shape[0]:
            run.unsupported("needs a larger vscale than 1")
        return slice(self.pos, self.pos + part.shape[0])


class ScalableExtract(ScalableAccess, name="vector.scalable.extract"):
    """The lanes of a scalable vector from a position on."""

    source = Operand(scalable_one_dimensional_vector)
    pos = IntAttr()
    result = Result(one_dimensional_vector)
    syntax = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"

    def verify(self) -> None:
        self.verify_position(self.type)

    def meaning(self, source: Lanes, *, run: Evaluator) -> Lanes:
        return source[self.run_of(self.type, source, run)]


class ScalableInsert(ScalableAccess, name="vector.scalable.insert"):
    """A scalable vector with the lanes from a position on replaced."""

    value_to_store = Operand(one_dimensional_vector)
    dest = Operand(Scalable)
    pos = IntAttr()
    result = Result(Scalable)
    syntax = "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)"

    def verify(self) -> None:
        self.verify_position(self.value_to_store.type)

    def meaning(self, value: Lanes, dest: Lanes, *, run: Evaluator) -> Lanes:
        return dest.updated(self.run_of(self.value_to_store.type, dest, run), value)


def one_dimensional_index_vector(type: Type) -> bool:
    return one_dimensional_vector(type) and type.element.is_index


class Step(Pure, Speculatable, name="vector.step"):
    """The position of each lane: 0, 1, 2 and so on."""

    result = Result(one_dimensional_index_vector)
    syntax = "attr-dict `:` type($result)"

    def meaning(self, *, run: Evaluator) -> Lanes:
        run.reserve(self.type.shape)
        return run.lanes(range(self.type.shape[0]), index)


class VScale(Pure, Speculatable, name="vector.vscale"):
    """The factor by which the machine multiplies scalable dimensions. The interpreter's is 1."""

    res = Result(index)
    syntax = "attr-dict"

    def result_name(self) -> str:
        return "vscale"

    def meaning(self, *, run: Evaluator) -> Lanes:
        return run.lanes(1, index)
