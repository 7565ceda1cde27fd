"""Named ops whose indexing maps are attributes: `linalg.elementwise` and the contractions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self, cast

from rewright.define import ArrayAttr, Enum, EnumAttr, Parser, Printer, optional
from rewright.dialects._indexing import affine_maps, lists_distinct_loops
from rewright.dialects.linalg.named import MEMO, TYPE_FN, Named, SumOfProducts
from rewright.dialects.linalg.scalars import FUNCTIONS, Recipe, Scalar, arity
from rewright.dialects.linalg.structured import (
    identity,
    projection,
)
from rewright.ir import AffineMap, Attribute, Invalid

ELEMENTWISE_KIND = Enum("linalg.elementwise_kind", FUNCTIONS)

_KINDS = tuple(ELEMENTWISE_KIND.cases.values())


class Remappable(Named):
    """Its custom form may give `indexing_maps = [...]` in place of those that its name implies."""

    indexing_maps = optional(ArrayAttr(check=affine_maps))

    def default_maps(self) -> Sequence[AffineMap]:
        raise NotImplementedError

    def maps(self) -> Sequence[AffineMap]:
        given = self.indexing_maps
        return self.default_maps() if given is None else cast("Sequence[AffineMap]", given)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls.parse_maps(p, {})

    @classmethod
    def parse_maps(cls, p: Parser, attributes: dict[str, Attribute]) -> Self:
        if p.accept("indexing_maps"):
            p.expect("=")
            attributes["indexing_maps"] = p.attribute()
        op = cls.parse_rest(p, attributes)
        if "indexing_maps" not in attributes:
            op.indexing_maps = op.default_maps()
        return op.complete()

    def print(self, p: Printer) -> None:
        self.print_maps(p, ())

    def print_maps(self, p: Printer, elide: Sequence[str]) -> None:
        if list(self.maps()) != list(self.default_maps()):
            p.write(" indexing_maps = [", self.maps(), "]")
        self.print_rest(p, (MEMO, "indexing_maps", *elide))


class Elementwise(Remappable, name="linalg.elementwise"):
    """The function that `kind` names, of operands that the maps may transpose and broadcast."""

    kind = EnumAttr(ELEMENTWISE_KIND)

    def input_count(self) -> int:
        return arity(self.kind)

    def loop_count(self) -> int:
        return self.operands[-1].type.rank

    def default_maps(self) -> Sequence[AffineMap]:
        return [identity(self.loop_count()) for _ in self.operands]

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        return body.apply(self.kind, inputs)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if p.peek("<"):
            p.note_later_spelling()
            return cls.parse_maps(p, {"kind": _KINDS[FUNCTIONS.index(p.field(cls, "kind"))]})
        p.expect("kind", "=")
        kind = p.attribute()
        if kind not in _KINDS:
            p.fail("expected a #linalg.elementwise_kind")
        return cls.parse_maps(p, {"kind": kind})

    def print(self, p: Printer) -> None:
        p.write(" <" if p.wants_later_spelling() else " kind=#linalg.elementwise_kind<", self.kind, ">")
        self.print_maps(p, ("kind",))


class Contraction(Remappable, SumOfProducts):
    """A sum of products whose maps are attributes."""

    cast = optional(EnumAttr(TYPE_FN))

    def input_count(self) -> int:
        return 2

    def is_signed(self) -> bool:
        return self.cast != "cast_unsigned"

    def loops_of(self, operand: int) -> list[int]:
        """The loop that runs over each dimension of an operand."""
        return [expr.value for expr in self.maps()[operand].results]

    def verify(self) -> None:
        for map in self.maps():
            if not lists_distinct_loops(map):
                raise Invalid(f"needs maps that list distinct loops, but has {map}")


class Contract(Contraction, name="linalg.contract"):
    """Sums products along the loops that index both inputs and not the output."""

    bytecode_properties = ("cast?", "indexing_maps")

    def default_maps(self) -> Sequence[AffineMap]:
        return ()

    def verify(self) -> None:
        lhs, rhs, output = self.loops_of(0), self.loops_of(1), self.loops_of(2)
        if any(loop not in lhs and loop not in rhs for loop in output):
            raise Invalid("has a loop that indexes neither input")
        summed = [loop for loop in range(self.loop_count()) if loop not in output]
        if not summed or any(loop not in lhs or loop not in rhs for loop in summed):
            raise Invalid("needs loops to sum along, each of which indexes both inputs")


@lru_cache
def _projections(count: int, operands: tuple[tuple[int, ...], ...]) -> tuple[AffineMap, ...]:
    return tuple([projection(count, loops) for loops in operands])


class MatrixProduct(Contraction):
    """Its maps may transpose an input, or leave out any of its loops but the last."""

    usual: ClassVar[tuple[tuple[int, ...], ...]]
    """The loops of each operand by default."""

    def loop_count(self) -> int:
        return len(self.usual[0]) + 1

    def default_maps(self) -> Sequence[AffineMap]:
        return _projections(self.loop_count(), self.usual)

    def verify(self) -> None:
        summed = self.loop_count() - 1
        for operand in (0, 1):
            loops, usual = self.loops_of(operand), self.usual[operand]
            in_order = loops == [loop for loop in usual if loop in loops]
            if not set(loops) <= set(usual) or summed not in loops or not (in_order or len(loops) == len(usual)):
                raise Invalid(f"cannot index input #{operand} by {self.maps()[operand]}")
        if summed == 3 and tuple(self.loops_of(2)) != self.usual[2]:
            raise Invalid(f"cannot index its output by {self.maps()[2]}")


class Matmul(MatrixProduct, name="linalg.matmul"):
    """Adds a product of two matrices to the output."""

    usual = ((0, 2), (2, 1), (0, 1))


class BatchMatmul(MatrixProduct, name="linalg.batch_matmul"):
    """Adds a product of two matrices to each matrix of the output."""

    usual = ((0, 1, 3), (0, 3, 2), (0, 1, 2))


class BatchReduceMatmul(MatrixProduct, name="linalg.batch_reduce_matmul"):
    """Adds the products of a batch of pairs of matrices to one output."""

    usual = ((0, 1, 3), (0, 3, 2), (1, 2))
