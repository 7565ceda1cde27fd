"""Functions of integers."""

from __future__ import annotations

from rewright.define import Elementwise, Lanes, Operand, Pure, Result, Speculatable, TypeVariable
from rewright.define.constraints import integer_like
from rewright.dialects import arith

T = TypeVariable(integer_like)


class _IntUnary(Pure, Elementwise, Speculatable):
    operand = Operand(T)
    result = Result(T)
    syntax = "$operand attr-dict `:` type($result)"


class AbsI(_IntUnary, name="math.absi"):
    """The magnitude. The least integer stays as it is."""

    def meaning(self, operand: Lanes) -> Lanes:
        return operand.lt(0).select(-operand, operand)


class CountLeadingZeros(_IntUnary, name="math.ctlz"):
    """The zeros above the highest set bit."""

    def meaning(self, operand: Lanes) -> Lanes:
        return operand.apply("ctlz")


class CountTrailingZeros(_IntUnary, name="math.cttz"):
    """The zeros below the lowest set bit."""

    def meaning(self, operand: Lanes) -> Lanes:
        return operand.apply("cttz")


class CtPop(_IntUnary, name="math.ctpop"):
    """The number of set bits."""

    def meaning(self, operand: Lanes) -> Lanes:
        return operand.apply("ctpop")


class IPowI(arith.IntBinary, Speculatable, name="math.ipowi"):
    """`lhs` to the power of `rhs`, both signed. A negative power divides, so it is undefined for 0."""

    def is_speculatable(self) -> bool:
        return self.rhs.splat is not None and self.rhs.splat >= 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        power, square = lhs.like(1), lhs
        for bit in range(lhs.width):
            power = (rhs.shr(bit, False) & 1).eq(0).select(power, power * square)
            square = square * square
        negative = rhs.lt(0)
        result = (negative & ~(lhs.eq(1) | lhs.eq(-1))).select(lhs.like(0), power)
        return result.undefined_if(negative.select(lhs.eq(0), negative))
