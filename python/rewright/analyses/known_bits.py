"""The bits of each integer that never change."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.analyses._counters import counter_bounds, is_counter
from rewright.analyses._lanes import Fold, LaneAnalysis, is_plain, join_all
from rewright.define import Loop
from rewright.dialects import arith
from rewright.dialects.arith import IndexConversion, IntExtremum, RightShift
from rewright.ir import Value
from rewright.rewrite import transfer
from rewright.rewrite.lattices import KnownBits
from rewright.staging import require


def _lowest(bits: int, width: int) -> int:
    """The lowest set bit, or the first one beyond the width."""
    bits |= 1 << width
    return bits & -bits


def _sum(lhs: KnownBits, rhs: KnownBits, carry: int) -> KnownBits:
    """A carry is known where the least and the greatest sum agree on it."""
    least = lhs.ones + rhs.ones + carry
    greatest = least + lhs.varying + rhs.varying
    return KnownBits.but_for(least, (least ^ greatest) | lhs.varying | rhs.varying, lhs.width)


def _extended(bits: int, width: int, signed: bool) -> int:
    return arith.as_signed(bits, width) if signed else bits


def _amounts(amount: KnownBits) -> list[int]:
    """A guard: each shift that is possible and does not give poison."""
    most = min(amount.ones | amount.varying, amount.width - 1)
    amounts = [shift for shift in range(min(amount.ones, amount.width), most + 1) if amount.holds(shift)]
    require(amounts)
    return amounts


class KnownBitsAnalysis(LaneAnalysis[KnownBits], name="known-bits", lattice=KnownBits):
    """The bits that are always 0 or always 1 in an integer, or in all elements of a vector or tensor of integers."""

    @classmethod
    def argument(cls, argument: Value, operands: Sequence[KnownBits]) -> KnownBits | None:
        loop = argument.block.parent
        require(is_counter(loop, argument.index))
        bounds = counter_bounds(loop, argument.index, [operand.interval() for operand in operands])
        if bounds is None:
            return None
        width, zeros, ones = bounds.known_bits()
        if isinstance(loop, Loop):
            # Below the step's lowest set bit, a counter keeps the bits of its first value.
            first, _, step = [bound.splat if isinstance(bound, Value) else bound for bound in loop.bounds()]
            if isinstance(first, int) and isinstance(step, int):
                low = KnownBits.but_for(first, -_lowest(step, width), width)
                zeros, ones = zeros | low.zeros, ones | low.ones
        return KnownBits(width, zeros, ones)

    @transfer
    def literal(op: arith.Constant) -> KnownBits | None:
        require(op.type.element.is_integer or op.type.element.is_index)
        numbers = op.value.elements if op.result.splat is None else (op.result.splat,)
        if not numbers:
            return None
        varying = 0
        for number in numbers:
            varying |= number ^ numbers[0]
        return KnownBits.but_for(numbers[0], varying, op.type.width)

    @transfer
    def add(op: arith.AddI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return _sum(lhs, rhs, 0)

    @transfer
    def subtract(op: arith.SubI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return _sum(lhs, KnownBits(rhs.width, rhs.ones, rhs.zeros), 1)

    @transfer
    def multiply(op: arith.MulI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        width, left, right = lhs.width, lhs.ones | lhs.varying, rhs.ones | rhs.varying
        # An unknown bit of one factor reaches no lower than the trailing zeros of the other let it.
        lowest = min(
            _lowest(lhs.varying, width) * _lowest(right, width), _lowest(rhs.varying, width) * _lowest(left, width)
        )
        return KnownBits.but_for(lhs.ones * rhs.ones, -lowest & ((1 << (left * right).bit_length()) - 1), width)

    @transfer
    def divide(op: arith.DivUI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        greatest = (lhs.ones | lhs.varying) // max(rhs.ones, 1)
        return KnownBits.but_for(0, (1 << greatest.bit_length()) - 1, lhs.width)

    @transfer
    def remainder(op: arith.RemUI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        divisor = rhs.ones | rhs.varying
        require(divisor != 0)
        possible = (1 << min(lhs.ones | lhs.varying, divisor - 1).bit_length()) - 1
        # Multiples of the divisor leave the bits below its lowest set bit as they are.
        changed = -_lowest(divisor, lhs.width)
        return KnownBits.but_for(lhs.ones & possible, (lhs.varying | changed) & possible, lhs.width)

    @transfer
    def conjoin(op: arith.AndI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return lhs.and_with(rhs)

    @transfer
    def disjoin(op: arith.OrI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return lhs.or_with(rhs)

    @transfer
    def differ(op: arith.XOrI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return lhs.xor_with(rhs)

    @transfer
    def choose(op: IntExtremum, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return lhs.join(rhs)

    @transfer
    def shift_left(op: arith.ShLI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        return join_all([KnownBits.but_for(lhs.ones << by, lhs.varying << by, lhs.width) for by in _amounts(rhs)])

    @transfer
    def shift_right(op: RightShift, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        ones, varying = _extended(lhs.ones, lhs.width, op.signed), _extended(lhs.varying, lhs.width, op.signed)
        return join_all([KnownBits.but_for(ones >> by, varying >> by, lhs.width) for by in _amounts(rhs)])

    @transfer
    def convert(op: arith.Extension | arith.TruncI | IndexConversion, operand: KnownBits) -> KnownBits:
        ones, varying = [_extended(bits, operand.width, op.signed) for bits in (operand.ones, operand.varying)]
        return KnownBits.but_for(ones, varying, op.type.width)

    @transfer
    def compare(op: arith.CmpI, lhs: KnownBits, rhs: KnownBits) -> KnownBits:
        require(op.predicate in ("eq", "ne"))
        difference = lhs.xor_with(rhs)
        require(difference.ones != 0 or difference.varying == 0)
        return KnownBits.but_for(int((difference.ones != 0) == (op.predicate == "ne")), 0, 1)

    @transfer
    def select(op: arith.Select, condition: KnownBits, if_true: KnownBits, if_false: KnownBits) -> KnownBits:
        return if_true if condition.ones else if_false if condition.zeros else if_true.join(if_false)

    @transfer
    def fold(op: Fold, *operands: KnownBits) -> KnownBits:
        require(is_plain(op) and op.kind in ("and", "or", "minsi", "minui", "maxsi", "maxui"))
        return join_all(operands)
