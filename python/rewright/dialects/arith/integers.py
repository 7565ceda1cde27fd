"""Integer arithmetic. Values are bits; each op says whether it reads them as signed."""

from __future__ import annotations

from typing import ClassVar

from rewright.define import (
    Associative,
    Commutative,
    Elementwise,
    FlagsAttr,
    Lanes,
    Operand,
    Pure,
    Result,
    Speculatable,
    TypeVariable,
    UnitAttr,
)
from rewright.define.constraints import bools_of, integer_like
from rewright.dialects.arith.constants import as_signed, signed_min
from rewright.dialects.arith.flags import OVERFLOW, OVERFLOW_SYNTAX, Overflowing
from rewright.ir import Value, integer_type

T = TypeVariable(integer_like)


class IntBinary(Pure, Elementwise):
    """Two integer operands and a result, all of one type."""

    lhs = Operand(T)
    rhs = Operand(T)
    result = Result(T)
    syntax = "$lhs `,` $rhs attr-dict `:` type($result)"


class _OverflowingBinary(IntBinary, Overflowing, Speculatable):
    overflow = FlagsAttr(OVERFLOW, default=(), name="overflowFlags")
    syntax = f"$lhs `,` $rhs {OVERFLOW_SYNTAX} attr-dict `:` type($result)"


class _ExactBinary(IntBinary):
    exact = UnitAttr(name="isExact")
    syntax = "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"


class AddI(_OverflowingBinary, Commutative, Associative, name="arith.addi"):
    """The sum."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs + rhs, lhs, rhs)

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        lhs, rhs = operands
        return ((result ^ lhs) & (result ^ rhs)).lt(0) if signed else result.lt(lhs, signed=False)


class SubI(_OverflowingBinary, name="arith.subi"):
    """The difference."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs - rhs, lhs, rhs)

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        lhs, rhs = operands
        return ((lhs ^ rhs) & (lhs ^ result)).lt(0) if signed else lhs.lt(rhs, signed=False)


def _full_product(lhs: Lanes, rhs: Lanes, signed: bool) -> Lanes:
    wide = integer_type(2 * lhs.width)
    return lhs.cast(wide, signed) * rhs.cast(wide, signed)


class MulI(_OverflowingBinary, Commutative, Associative, name="arith.muli"):
    """The product."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs * rhs, lhs, rhs)

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        product = _full_product(operands[0], operands[1], signed)
        return ~product.eq(result.cast(product.type, signed))


class AndI(IntBinary, Commutative, Associative, Speculatable, name="arith.andi"):
    """Bitwise and."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs & rhs


class OrI(IntBinary, Commutative, Associative, Speculatable, name="arith.ori"):
    """Bitwise or."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs | rhs


class XOrI(IntBinary, Commutative, Associative, Speculatable, name="arith.xori"):
    """Bitwise exclusive or."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs ^ rhs


class IntExtremum(IntBinary, Commutative, Associative, Speculatable):
    """Chooses the greater or the lesser operand."""

    signed: ClassVar[bool]
    greatest: ClassVar[bool]

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        less = lhs.lt(rhs, self.signed)
        return less.select(rhs, lhs) if self.greatest else less.select(lhs, rhs)


class MaxSI(IntExtremum, name="arith.maxsi"):
    """The signed maximum."""

    signed, greatest = True, True


class MaxUI(IntExtremum, name="arith.maxui"):
    """The unsigned maximum."""

    signed, greatest = False, True


class MinSI(IntExtremum, name="arith.minsi"):
    """The signed minimum."""

    signed, greatest = True, False


class MinUI(IntExtremum, name="arith.minui"):
    """The unsigned minimum."""

    signed, greatest = False, False


def _shifted(result: Lanes, amount: Lanes) -> Lanes:
    return result.poison_if(~amount.lt(amount.width, signed=False))


class ShLI(_OverflowingBinary, name="arith.shli"):
    """A left shift. An amount from the width up gives poison."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return _shifted(self.checked(lhs << rhs, lhs, rhs), rhs)

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        return ~result.shr(operands[1], signed).eq(operands[0])


class RightShift(_ExactBinary, Speculatable):
    """An amount from the width up gives poison, and so does an `exact` shift that drops a set bit."""

    signed: ClassVar[bool]

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        result = _shifted(lhs.shr(rhs, self.signed), rhs)
        return result.poison_if(~(result << rhs).eq(lhs)) if self.exact else result


class ShRSI(RightShift, name="arith.shrsi"):
    """A right shift that repeats the sign bit."""

    signed = True


class ShRUI(RightShift, name="arith.shrui"):
    """A right shift that fills with zeros."""

    signed = False


def is_undefined_division(lhs: Lanes, rhs: Lanes, signed: bool) -> Lanes:
    return rhs.eq(-1).select(lhs.eq(signed_min(lhs.width)), rhs.eq(0)) if signed else rhs.eq(0)


def is_safe_divisor(divisor: Value, signed: bool) -> bool:
    """Whether it is a constant by which any number can be divided. An index may have only 32 bits."""
    literal = divisor.literal
    numbers = None if literal is None else literal.elements if literal.splat is None else (literal.splat,)
    if numbers is None:
        return False
    if divisor.type.element.is_index:
        numbers = tuple([as_signed(number, 32) for number in numbers])
    return 0 not in numbers and not (signed and -1 in numbers)


class Division(IntBinary, Speculatable):
    """Undefined for a divisor of 0, and if signed for the least integer over -1."""

    signed: ClassVar[bool]

    def is_speculatable(self) -> bool:
        return is_safe_divisor(self.rhs, self.signed)

    def defined(self, result: Lanes, lhs: Lanes, rhs: Lanes) -> Lanes:
        """The result, with the cases of undefined behaviour attached."""
        return result.undefined_if(is_undefined_division(lhs, rhs, self.signed))


class _TruncatingDivision(Division, _ExactBinary):
    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        result = self.defined(lhs.div(rhs, self.signed), lhs, rhs)
        return result.poison_if(~(result * rhs).eq(lhs)) if self.exact else result


class DivSI(_TruncatingDivision, name="arith.divsi"):
    """The signed quotient, rounded toward zero. If it is `exact`, a remainder gives poison."""

    signed = True


class DivUI(_TruncatingDivision, name="arith.divui"):
    """The unsigned quotient, rounded down. If it is `exact`, a remainder gives poison."""

    signed = False


class CeilDivSI(Division, name="arith.ceildivsi"):
    """The signed quotient, rounded up."""

    signed = True

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        quotient, short = lhs.div(rhs, True), ~lhs.rem(rhs).eq(0) & ~(lhs ^ rhs).lt(0)
        return self.defined(short.select(quotient + 1, quotient), lhs, rhs)


class CeilDivUI(Division, name="arith.ceildivui"):
    """The unsigned quotient, rounded up."""

    signed = False

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        quotient = lhs.div(rhs, False)
        return self.defined(lhs.rem(rhs, False).eq(0).select(quotient, quotient + 1), lhs, rhs)


class FloorDivSI(Division, name="arith.floordivsi"):
    """The signed quotient, rounded down."""

    signed = True

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        quotient, over = lhs.div(rhs, True), ~lhs.rem(rhs).eq(0) & (lhs ^ rhs).lt(0)
        return self.defined(over.select(quotient - 1, quotient), lhs, rhs)


class _Remainder(Division):
    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.defined(lhs.rem(rhs, self.signed), lhs, rhs)


class RemSI(_Remainder, name="arith.remsi"):
    """The signed remainder, which has the dividend's sign. As in LLVM, it is undefined where the quotient is."""

    signed = True


class RemUI(_Remainder, name="arith.remui"):
    """The unsigned remainder."""

    signed = False


class _Extended(Pure, Elementwise, Commutative, Speculatable):
    lhs = Operand(T)
    rhs = Operand(T)


class AddUIExtended(_Extended, name="arith.addui_extended"):
    """The sum, and its carry."""

    sum = Result(T)
    overflow = Result(T.map(bools_of))
    syntax = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"

    def result_name(self) -> tuple[str, ...]:
        return ("sum", "overflow")

    def meaning(self, lhs: Lanes, rhs: Lanes) -> tuple[Lanes, Lanes]:
        total = lhs + rhs
        return total, total.lt(lhs, signed=False)


class ExtendedProduct(_Extended):
    """Both halves of a product of twice the width."""

    signed: ClassVar[bool]
    low = Result(T)
    high = Result(T)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def result_name(self) -> tuple[str, ...]:
        return ("low", "high")

    def meaning(self, lhs: Lanes, rhs: Lanes) -> tuple[Lanes, Lanes]:
        return lhs * rhs, _full_product(lhs, rhs, self.signed).shr(lhs.width, False).cast(lhs.type)


class MulSIExtended(ExtendedProduct, name="arith.mulsi_extended"):
    """Both halves of the signed product."""

    signed = True


class MulUIExtended(ExtendedProduct, name="arith.mului_extended"):
    """Both halves of the unsigned product."""

    signed = False
