"""Ops that combine lanes: products, reductions and scans."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any, Self, cast

from rewright.define import (
    ArrayAttr,
    BoolAttr,
    Elementwise,
    Enum,
    EnumAttr,
    Evaluator,
    FlagsAttr,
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
)
from rewright.define.constraints import any_vector
from rewright.dialects import arith
from rewright.dialects._indexing import lists_distinct_loops, parse_more_attributes, parse_traits
from rewright.dialects._reductions import combine, neutral
from rewright.dialects._shapes import vector_with_dimensions, verify_same_element
from rewright.dialects.vector.masks import Maskable
from rewright.dialects.vector.types import (
    KeepsElement,
    one_dimensional_vector,
    pick_axes,
    require_type,
    without_axes,
)
from rewright.ir import AffineMap, Invalid, Type, attribute, i1, vector_type

_INTEGER_KINDS = ("minui", "minsi", "maxui", "maxsi", "and", "or", "xor")
_FLOAT_KINDS = ("minnumf", "maxnumf", "minimumf", "maximumf")

KIND = Enum("vector.kind", ("add", "mul", *_INTEGER_KINDS, *_FLOAT_KINDS))
ITERATOR = Enum("vector.iterator_type", ("parallel", "reduction"))
_PARALLEL, _REDUCTION = ITERATOR.cases["parallel"], ITERATOR.cases["reduction"]


def float_vector(type: Type) -> bool:
    return type.is_vector and type.element.is_float


Floats = TypeVariable(float_vector)
Vector = TypeVariable(any_vector)
Wide = TypeVariable(vector_with_dimensions)
Accumulator = TypeVariable()


class FMA(Pure, Elementwise, Speculatable, name="vector.fma"):
    """`lhs * rhs + acc`, rounded once."""

    lhs = Operand(Floats)
    rhs = Operand(Floats)
    acc = Operand(Floats)
    result = Result(Floats)
    syntax = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"

    def meaning(self, lhs: Lanes, rhs: Lanes, acc: Lanes) -> Lanes:
        return lhs.apply("fma", rhs, acc)


class Combining(Pure):
    """Combines lanes with the operation that `kind` names."""

    kind: EnumAttr

    def suits(self, element: Type) -> bool:
        if element.is_float:
            return self.kind not in _INTEGER_KINDS
        return (element.is_integer or element.is_index) and self.kind not in _FLOAT_KINDS

    def verify_kind(self, element: Type) -> None:
        if not self.suits(element):
            raise Invalid(f"cannot combine lanes of {element} by {self.kind}")

    def combine(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return combine(self.kind, lhs, rhs)

    def fold(self, lanes: Lanes, axes: Sequence[int], initial: Lanes | None, active: Lanes | None) -> Lanes:
        """Combines the active lanes along some axes, in row-major order."""
        if active is not None:
            lanes = active.select(lanes, neutral(self.kind, lanes))
        kept = [axis for axis in range(len(lanes.shape)) if axis not in axes]
        rows = lanes.transpose([*kept, *(axis for axis in range(len(lanes.shape)) if axis in axes)])
        return rows.reshape([*(lanes.shape[axis] for axis in kept), -1]).reduce(self.combine, -1, initial)


class Reduction(Combining, Maskable, KeepsElement, arith.FastMath, Speculatable, name="vector.reduction"):
    """All lanes of a 1-D vector combined in order, after `acc`."""

    kind = EnumAttr(KIND)
    vector = Operand(any_vector)
    acc = optional(Operand(Accumulator))
    fastmath = FlagsAttr(arith.FASTMATH, default=())
    dest = Result(Accumulator)
    syntax = f"$kind `,` $vector (`,` $acc^)? {arith.FASTMATH_SYNTAX} attr-dict `:` type($vector) `into` type($dest)"

    def verify(self) -> None:
        if self.vector.type.rank > 1:
            raise Invalid(f"needs a vector with at most one dimension, but has {self.vector.type}")
        self.verify_kind(self.type)

    def meaning(self, vector: Lanes, acc: Lanes | None, *, run: Evaluator) -> Lanes:
        return self.checked(self.fold(vector, (0,), acc, self.active(run)))


class MultiReduction(Combining, Maskable, Speculatable, name="vector.multi_reduction"):
    """The lanes along some dimensions combined, after `acc`."""

    kind = EnumAttr(KIND)
    source = Operand(vector_with_dimensions)
    acc = Operand(Accumulator)
    reduction_dims = IntsAttr()
    dest = Result(Accumulator)
    syntax = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"

    def is_speculatable(self) -> bool:
        return self.suits(self.source.type.element)

    def verify(self) -> None:
        require_type(self.type, without_axes(self.source.type, self.reduction_dims), "its result")

    def meaning(self, source: Lanes, acc: Lanes, *, run: Evaluator) -> Lanes:
        if not self.suits(source.type):
            run.undefined(f"cannot combine lanes of {source.type} by {self.kind}")
        return self.fold(source, self.reduction_dims, acc, self.active(run))


class Scan(Combining, name="vector.scan"):
    """The running results along a dimension, and the last of them. An exclusive scan starts at `initial_value`."""

    kind = EnumAttr(KIND)
    source = Operand(Wide)
    initial_value = Operand(Vector)
    reduction_dim = IntAttr()
    inclusive = BoolAttr()
    dest = Result(Wide)
    accumulated_value = Result(Vector)
    syntax = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"

    def result_name(self) -> tuple[str, ...]:
        return "dest", "accumulated_value"

    def verify(self) -> None:
        source, initial = self.source.type, self.initial_value.type
        if not 0 <= self.reduction_dim < source.rank:
            raise Invalid(f"scans dimension {self.reduction_dim} of {source}")
        if initial.shape != without_axes(source, [self.reduction_dim]).shape:
            raise Invalid(f"cannot start from {initial} along dimension {self.reduction_dim} of {source}")
        self.verify_kind(source.element)

    def meaning(self, source: Lanes, initial: Lanes, *, run: Evaluator) -> tuple[Lanes, Lanes]:
        import numpy as np

        if initial.type != source.type:
            run.undefined(f"starts a scan of {source.type} from {initial.type}")
        axis = self.reduction_dim
        rows = [source[(slice(None),) * axis + (position,)] for position in range(source.shape[axis])]
        totals, rest = ([rows[0]], rows[1:]) if self.inclusive else ([initial], rows[:-1])
        for row in rest:
            totals.append(self.combine(totals[-1], row))
        return totals[0].move(lambda *arrays: np.stack(arrays, axis), *totals[1:]), totals[-1]


def _outer_type(lhs: Type, rhs: Type) -> Type:
    return vector_type([*lhs.shape, *rhs.shape], lhs.element, [*lhs.scalable, *rhs.scalable])


class OuterProduct(Combining, Maskable, KeepsElement, Speculatable, name="vector.outerproduct"):
    """Each lane of `lhs` times each of `rhs`, or times a scalar, combined with `acc`."""

    lhs = Operand(one_dimensional_vector)
    rhs = Operand()
    acc = optional(Operand(vector_with_dimensions))
    kind = EnumAttr(KIND, default="add")
    result = Result(vector_with_dimensions)

    def result_types(self) -> Sequence[Type]:
        return (_outer_type(self.lhs.type, self.rhs.type),)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        names = p.operands()
        attributes = p.attributes()
        p.expect(":")
        types = p.types()
        if len(names) not in (2, 3) or len(types) != 2 or not types[0].is_vector or types[1].rank > 1:
            p.fail("expected two or three operands, and the types of a vector and of a vector or scalar")
        type = _outer_type(types[0], types[1] if types[1].is_vector else types[1].element)
        acc = p.resolve(names[2], type) if len(names) == 3 else None
        return cls(p.resolve(names[0], types[0]), p.resolve(names[1], types[1]), acc, type=type, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.operands)
        if self.acc is None:
            p.attributes(self)
        else:
            attributes = dict(self.attributes.value)
            attributes["kind"] = self.attribute("kind")
            p.write(" ", attribute(attributes))
        p.write(" : ", self.lhs.type, ", ", self.rhs.type)

    def verify(self) -> None:
        lhs, rhs = self.lhs.type, self.rhs.type
        verify_same_element(lhs, rhs)
        if rhs.is_shaped and not one_dimensional_vector(rhs):
            raise Invalid(f"needs a scalar or a 1-D vector on the right, but has {rhs}")
        if self.type.shape != _outer_type(lhs, rhs).shape:
            require_type(self.type, _outer_type(lhs, rhs), "its result")
        if rhs.is_vector and lhs.scalable[0] and not rhs.scalable[0]:
            raise Invalid("needs a scalable vector on the right, since it has one on the left")
        if self.acc is not None:
            require_type(self.acc.type, self.type, "the accumulator")
        self.verify_kind(lhs.element)

    def mask_type(self) -> Type:
        return self.type.with_element(i1)

    def meaning(self, lhs: Lanes, rhs: Lanes, acc: Lanes | None, *, run: Evaluator) -> Lanes:
        column = lhs[:, None] if rhs.shape else lhs
        if acc is None:
            result, acc = column * rhs, run.poison(self.type)
        elif self.kind == "add" and lhs.type.is_float:
            result = column.apply("fma", rhs, acc)
        else:
            result = self.combine(column * rhs, acc)
        active = self.active(run)
        return result if active is None else active.select(result, acc)


class Contract(Combining, Maskable, Speculatable, name="vector.contract"):
    """Products of lanes that `indexing_maps` pair up, combined along the reduction dimensions after `acc`."""

    lhs = Operand(vector_with_dimensions)
    rhs = Operand(vector_with_dimensions)
    acc = Operand(Accumulator)
    indexing_maps = ArrayAttr()
    iterator_types = ArrayAttr()
    kind = EnumAttr(KIND, default="add")
    result = Result(Accumulator)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        attributes = dict(parse_traits(p, _PARALLEL, _REDUCTION).value)
        names = p.operands()
        parse_more_attributes(p, attributes)
        p.expect(":")
        types = p.types()
        p.expect("into")
        lhs, rhs, acc = p.resolve_all(names, [*types, p.type()])
        return cls(lhs, rhs, acc, attributes=attributes)

    def print(self, p: Printer) -> None:
        words = ["parallel" if iterator == _PARALLEL else "reduction" for iterator in self.iterator_types]
        p.write(" {indexing_maps = ", attribute(self.indexing_maps), ", iterator_types = ", attribute(words))
        p.write(", kind = #vector.kind<", self.kind, ">} ", self.operands)
        p.attributes(self, ("indexing_maps", "iterator_types", "kind"))
        p.write(" : ", self.lhs.type, ", ", self.rhs.type, " into ", self.type)

    def loops_of(self, operand: int) -> list[int]:
        """The loop that runs over each dimension of an operand."""
        return [expr.value for expr in cast(AffineMap, self.indexing_maps[operand]).results]

    def mask_type(self) -> Type:
        both = _outer_type(self.lhs.type, self.rhs.type)
        loops = [*self.loops_of(0), *self.loops_of(1)]
        return pick_axes(both, [loops.index(loop) for loop in range(len(self.iterator_types))]).with_element(i1)

    def verify(self) -> None:
        lhs, rhs, count = self.lhs.type, self.rhs.type, len(self.iterator_types)
        verify_same_element(lhs, rhs)
        self.verify_kind(self.type.element)
        if self.type.is_integer and lhs.element.is_integer and not lhs.element.is_signless:
            raise Invalid(f"needs signless integers, but has {lhs.element}")
        if any(iterator not in (_PARALLEL, _REDUCTION) for iterator in self.iterator_types):
            raise Invalid("needs iterator_types that are each a #vector.iterator_type")
        if len(self.indexing_maps) != 3:
            raise Invalid(f"needs 3 indexing maps, but has {len(self.indexing_maps)}")
        for position, map in enumerate(self.indexing_maps):
            rank = self.operands[position].type.rank
            if not isinstance(map, AffineMap) or map.symbols or map.dims != count or len(map.results) != rank:
                raise Invalid(f"needs indexing map #{position} to go from {count} loops to {rank} dimensions")
            if not lists_distinct_loops(map):
                raise Invalid(f"needs indexing map #{position} to list distinct loops")
        left, right, kept = self.loops_of(0), self.loops_of(1), self.loops_of(2)
        if any(loop not in left and loop not in right for loop in range(count)):
            raise Invalid("has a loop that indexes neither factor")
        shared = [loop for loop in left if loop in right]
        contracted = [loop for loop in shared if self.iterator_types[loop] == _REDUCTION]
        if not contracted:
            raise Invalid("needs a reduction loop that indexes both factors")
        if any(lhs.shape[left.index(loop)] != rhs.shape[right.index(loop)] for loop in shared):
            raise Invalid(f"pairs dimensions of different sizes in {lhs} and {rhs}")
        if len(contracted) == count:
            require_type(self.type, self.type.element, "its result")
        else:
            require_type(self.type, pick_axes(self.mask_type(), kept).with_element(self.type.element), "its result")

    def meaning(self, lhs: Lanes, rhs: Lanes, acc: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        sizes, kept, active = self.mask_type().shape, self.loops_of(2), self.active(run)
        lhs, rhs = lhs.cast(acc.type), rhs.cast(acc.type)
        at: dict[int, Any] = dict(zip(kept, np.indices(acc.shape, sparse=True)))
        reduced = [loop for loop in range(len(sizes)) if loop not in kept]
        for point in product(*(range(sizes[loop]) for loop in reduced)):
            at.update(zip(reduced, point))
            left, right = (tuple(at[loop] for loop in self.loops_of(side)) for side in (0, 1))
            total = self.combine(lhs[left] * rhs[right], acc)
            acc = total if active is None else active[tuple(at[loop] for loop in sorted(at))].select(total, acc)
        return acc
