"""IEEE 754 arithmetic, rounded to nearest even."""

from __future__ import annotations

from types import MappingProxyType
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
)
from rewright.define.constraints import float_like
from rewright.dialects.arith.flags import FASTMATH, FASTMATH_SYNTAX, FastMath, is_nan
from rewright.ir import Invalid, Type

T = TypeVariable(float_like)
_FRACTION_BITS = MappingProxyType({"bf16": 7, "f16": 10, "tf32": 10, "f32": 23, "f64": 52, "f80": 64, "f128": 112})


def fraction_bits(type: Type) -> int:
    """How many bits follow the exponent in a float type, or in its elements."""
    name = str(type.element)
    # The small types spell it out, as in f8E4M3FN.
    return _FRACTION_BITS[name] if name in _FRACTION_BITS else int(name.split("M")[1][0])


class FloatUnary(Pure, Elementwise, FastMath):
    """A float operand and a result of its type."""

    operand = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T)
    syntax = f"$operand {FASTMATH_SYNTAX} attr-dict `:` type($result)"


class FloatBinary(Pure, Elementwise, FastMath):
    """Two float operands and a result, all of one type."""

    lhs = Operand(T)
    rhs = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T)
    syntax = f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($result)"


class _Rounded(FloatBinary):
    """Later releases of MLIR let these have a rounding mode, which folding and the rules would not heed."""

    bytecode_properties = ("fastmath?", "+roundingmode?")

    def verify(self) -> None:
        if self.attribute("roundingmode") is not None:
            raise Invalid("has a rounding mode, which is not supported")


class NegF(FloatUnary, Speculatable, name="arith.negf"):
    """The operand with its sign flipped."""

    def meaning(self, operand: Lanes) -> Lanes:
        return self.checked(-operand)


class AddF(_Rounded, Commutative, Associative, Speculatable, name="arith.addf"):
    """The sum."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs + rhs, lhs, rhs)


class SubF(_Rounded, Speculatable, name="arith.subf"):
    """The difference."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs - rhs, lhs, rhs)


class MulF(_Rounded, Commutative, Associative, Speculatable, name="arith.mulf"):
    """The product."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs * rhs, lhs, rhs)


class DivF(_Rounded, Speculatable, name="arith.divf"):
    """The quotient."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs / rhs, lhs, rhs)


class RemF(FloatBinary, Speculatable, name="arith.remf"):
    """The remainder, which has the dividend's sign."""

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs.rem(rhs), lhs, rhs)


def float_extremum(lhs: Lanes, rhs: Lanes, greatest: bool, propagates_nan: bool = True) -> Lanes:
    """The meaning of `FloatExtremum`, for other ops that combine floats in the same way."""
    # Equal operands differ only as zeros, and a sum of zeros is negative only if both are.
    zero = lhs + rhs if greatest else -(-lhs - rhs)
    lhs_loses = lhs.lt(rhs) if greatest else rhs.lt(lhs)
    nan_decides = is_nan(rhs) if propagates_nan else is_nan(lhs)
    return (lhs.eq(rhs) & lhs.eq(-rhs)).select(zero, (lhs_loses | nan_decides).select(rhs, lhs))


class FloatExtremum(FloatBinary, Commutative, Associative, Speculatable):
    """Chooses the greater or the lesser operand, with -0.0 below 0.0."""

    greatest: ClassVar[bool]
    propagates_nan: ClassVar[bool]

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(float_extremum(lhs, rhs, self.greatest, self.propagates_nan), lhs, rhs)


class MaximumF(FloatExtremum, name="arith.maximumf"):
    """The maximum, or NaN if either operand is."""

    greatest, propagates_nan = True, True


class MinimumF(FloatExtremum, name="arith.minimumf"):
    """The minimum, or NaN if either operand is."""

    greatest, propagates_nan = False, True


class MaxNumF(FloatExtremum, name="arith.maxnumf"):
    """The maximum of those operands that are not NaN."""

    greatest, propagates_nan = True, False


class MinNumF(FloatExtremum, name="arith.minnumf"):
    """The minimum of those operands that are not NaN."""

    greatest, propagates_nan = False, False
