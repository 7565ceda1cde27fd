"""The bits of each integer that some result depends on."""

from __future__ import annotations

from typing import NamedTuple

from rewright.analyses._lanes import Fold, Move, Product, is_plain, moved_count
from rewright.dialects import arith
from rewright.dialects.arith import IndexConversion, RightShift
from rewright.ir import Value
from rewright.rewrite import BackwardAnalysis, transfer
from rewright.staging import require


class Demand(NamedTuple):
    """A mask of the bits that matter, in any lane."""

    width: int
    bits: int

    @classmethod
    def unknown(cls, value: Value) -> Demand:
        return Demand.of(-1, value.type.width)

    @staticmethod
    def of(bits: int, width: int) -> Demand:
        """Those of some bits that are within a width."""
        return Demand(width, arith.as_unsigned(bits, width))

    def is_valid(self) -> bool:
        """Whether the mask is within the width."""
        return self.bits >> self.width == 0

    def agrees(self, first: int, second: int) -> bool:
        """Whether one number would do as well as the other."""
        return (first ^ second) & self.bits == 0

    def join(self, other: Demand) -> Demand:
        return Demand(self.width, self.bits | other.bits)

    def widen(self, newer: Demand) -> Demand:
        """Joins may add one bit at a time, which takes too long in a very wide integer."""
        joined = self.join(newer)
        return joined if self.width <= 256 or joined == self else Demand.of(-1, self.width)

    def with_carries(self) -> Demand:
        """These bits and all below them."""
        return Demand(self.width, (1 << self.bits.bit_length()) - 1)

    def __str__(self) -> str:
        return "".join("x" if self.bits >> at & 1 else "-" for at in reversed(range(self.width)))


def _before_extension(bits: int, width: int, signed: bool) -> Demand:
    """A sign extension takes the bits beyond the width from the sign."""
    sign = (1 << width) >> 1
    return Demand.of(bits | sign if signed and bits >> width != 0 else bits, width)


def _amount(value: Value) -> int | None:
    amount: int | None = value.splat
    return amount if amount is not None and 0 <= amount < value.type.width else None


class DemandedBits(BackwardAnalysis[Demand], name="demanded-bits", lattice=Demand):
    """The bits that matter. The others can change, provided that the ops that then see them lose their flags.

    Divisors, shift amounts and positions matter in full, since they can cause poison or undefined behaviour.
    """

    @classmethod
    def unneeded(cls, result: Value) -> Demand:
        return Demand(result.type.width, 0)

    @transfer
    def carry(op: arith.AddI | arith.SubI | arith.MulI, result: Demand) -> list[Demand | None]:
        return [result.with_carries(), result.with_carries()]

    @transfer
    def mask(op: arith.AndI | arith.OrI, result: Demand) -> list[Demand | None]:
        fixed = op.rhs.splat
        if fixed is None:
            return [result, result]
        return [Demand(result.width, result.bits & (fixed if isinstance(op, arith.AndI) else ~fixed)), None]

    @transfer
    def differ(op: arith.XOrI, result: Demand) -> list[Demand | None]:
        return [result, result]

    @transfer
    def shift_left(op: arith.ShLI, result: Demand) -> list[Demand | None]:
        amount = _amount(op.rhs)
        return [result.with_carries() if amount is None else Demand(result.width, result.bits >> amount), None]

    @transfer
    def shift_right(op: RightShift, result: Demand) -> list[Demand | None]:
        amount = _amount(op.rhs)
        if amount is None:
            return [Demand.of(result.bits | -result.bits, result.width), None]
        return [_before_extension(result.bits << amount, result.width, op.signed), None]

    @transfer
    def convert(op: arith.Extension | arith.TruncI | IndexConversion, result: Demand) -> list[Demand | None]:
        return [_before_extension(result.bits, op.operand.type.width, op.signed)]

    @transfer
    def select(op: arith.Select, result: Demand) -> list[Demand | None]:
        return [None, result, result]

    @transfer
    def move(op: Move, result: Demand) -> list[Demand | None]:
        moved = moved_count(op)
        return [result if position < moved else None for position in range(len(op.operands))]

    @transfer
    def fold(op: Fold | Product, result: Demand) -> list[Demand | None]:
        require(is_plain(op) and not op.type.element.is_float and op.kind in ("add", "mul", "and", "or", "xor"))
        return [result.with_carries() for _ in op.operands]
