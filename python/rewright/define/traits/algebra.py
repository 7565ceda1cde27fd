"""What an op computes, as far as folding and reordering need to know."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define.traits.effects import Pure, Speculatable
from rewright.ir import Attribute, Op, op_class
from rewright.ir.primitive import primitive


class ConstantLike(Pure, Speculatable):
    """Its one result is the value of its first attribute field."""


class Commutative(Op):
    """Its first two operands can change places. Constants are moved to the right."""


class Associative(Op):
    """`op(op(a, b), c)` equals `op(a, op(b, c))`: exactly for integers, and up to rounding for floats."""


class Elementwise(Op):
    """Each lane of its results depends only on that lane of its operands.

    Its `meaning` is staged, and folds the op when all operands are constant. It raises `Invalid` for types
    that it does not cover.
    """

    @primitive
    def evaluate(self, constants: Sequence[Attribute]) -> tuple[Attribute, ...] | None:
        """The results on these operands. None for poison, undefined behaviour, NaN, or more than 65,536 lanes."""

    def materialize(self, value: Attribute) -> Op:
        """Builds the constant that stands for a folded result."""
        return op_class("arith.constant")(value, type=value.type)
