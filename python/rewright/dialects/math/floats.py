"""The float ops that are more than one named function."""

from __future__ import annotations

from rewright.define import Elementwise, FlagsAttr, Lanes, Operand, Pure, Result, Speculatable, TypeVariable
from rewright.define.constraints import bools_of, float_like, integer_like
from rewright.dialects import arith
from rewright.dialects._spellings import with_clauses
from rewright.dialects.arith import FASTMATH, FASTMATH_SYNTAX
from rewright.ir import Invalid, f64, integer_type

T = TypeVariable(float_like)


class Rsqrt(arith.FloatUnary, Speculatable, name="math.rsqrt"):
    """1 / sqrt(x)."""

    def meaning(self, operand: Lanes) -> Lanes:
        return self.checked(operand.like(1) / operand.apply("sqrt"), operand)


class SinCos(Pure, Elementwise, arith.FastMath, Speculatable, name="math.sincos"):
    """The sine and the cosine."""

    operand = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    sin = Result(T)
    cos = Result(T)
    syntax = f"$operand {FASTMATH_SYNTAX} attr-dict `:` type($operand)"

    def result_name(self) -> tuple[str, ...]:
        return ("sin", "cos")

    def meaning(self, operand: Lanes) -> tuple[Lanes, Lanes]:
        return self.checked(operand.apply("sin"), operand), self.checked(operand.apply("cos"), operand)


class Fma(Pure, Elementwise, arith.FastMath, Speculatable, name="math.fma"):
    """a * b + c, rounded once."""

    a = Operand(T)
    b = Operand(T)
    c = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T)
    syntax = f"$a `,` $b `,` $c {FASTMATH_SYNTAX} attr-dict `:` type($result)"
    bytecode_properties = ("fastmath?", "+roundingmode?")

    def verify(self) -> None:
        if self.attribute("roundingmode") is not None:
            raise Invalid("has a rounding mode, which is not supported")

    def meaning(self, a: Lanes, b: Lanes, c: Lanes) -> Lanes:
        return self.checked(a.apply("fma", b, c), a, b, c)


class ClampF(Pure, Elementwise, arith.FastMath, Speculatable, name="math.clampf"):
    """The value, limited to lie between `min` and `max`. NaN spreads."""

    value = Operand(T)
    min = Operand(T)
    max = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T)
    syntax = f"$value `to` ` ` `[` $min `,` $max `]` {FASTMATH_SYNTAX} attr-dict `:` type($result)"

    def meaning(self, value: Lanes, low: Lanes, high: Lanes) -> Lanes:
        capped = arith.float_extremum(value, high, greatest=False)
        return self.checked(arith.float_extremum(capped, low, greatest=True), value, low, high)


class FPowI(Pure, Elementwise, arith.FastMath, Speculatable, name="math.fpowi"):
    """A float to the power of a signed integer."""

    lhs = Operand(T)
    rhs = Operand(integer_like)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T)
    syntax = f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($lhs) `,` type($rhs)"

    def verify(self) -> None:
        arith.verify_same_shape(self.lhs.type, self.rhs.type)

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        # As a float, a large exponent would lose the last bit, which decides the sign.
        wide = f64 if lhs.width < 64 else lhs.type
        size = lhs.cast(wide).apply("abs").apply("pow", rhs.cast(wide)).cast(lhs.type)
        return self.checked((rhs & 1).eq(0).select(size, size.apply("copysign", lhs)), lhs)


class _Classification(Pure, Elementwise, arith.FastMath, Speculatable):
    operand = Operand(T)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(T.map(bools_of))
    syntax = "$operand attr-dict `:` type($operand)"
    later_syntax = with_clauses(syntax, FASTMATH_SYNTAX)

    def holds(self, x: Lanes) -> Lanes:
        raise NotImplementedError

    def meaning(self, operand: Lanes) -> Lanes:
        return self.checked(self.holds(operand), operand)


class IsNaN(_Classification, name="math.isnan"):
    """Whether it is NaN."""

    def holds(self, x: Lanes) -> Lanes:
        return arith.is_nan(x)


class IsInf(_Classification, name="math.isinf"):
    """Whether it is infinite."""

    def holds(self, x: Lanes) -> Lanes:
        return arith.is_infinite(x)


class IsFinite(_Classification, name="math.isfinite"):
    """Whether it is neither infinite nor NaN."""

    def holds(self, x: Lanes) -> Lanes:
        return ~arith.is_nan(x - x)


class IsNormal(_Classification, name="math.isnormal"):
    """Whether it is finite, and neither zero nor subnormal."""

    def holds(self, x: Lanes) -> Lanes:
        fraction = arith.fraction_bits(x.type)
        if not fraction:  # A bare exponent has neither zero nor subnormals.
            return ~arith.is_nan(x)
        exponent = (x.bitcast(integer_type(x.width)) << 1).shr(fraction + 1, False)
        return ~arith.is_nan(x - x) & ~exponent.eq(0)
