"""Changes of element type."""

from __future__ import annotations

from typing import ClassVar

from rewright.define import Elementwise, FlagsAttr, IntEnumAttr, Lanes, Operand, Pure, Result, Speculatable, optional
from rewright.define.constraints import compatible_shapes, fixed_width_integer_like, float_like, integer_or_index
from rewright.dialects.arith.constants import constant
from rewright.dialects.arith.flags import (
    FASTMATH,
    FASTMATH_SYNTAX,
    OVERFLOW,
    OVERFLOW_SYNTAX,
    Overflowing,
    check_fastmath,
)
from rewright.ir import Invalid, Op, Type, Value, i32, index, integer_type, parse_type

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
_POWER_OF_TWO = parse_type("f8E8M0FNU")
_TYPES = "attr-dict `:` type($operand) `to` type($result)"
_SCALED_TYPES = "attr-dict `:` type($operand) `,` type($scale) `to` type($result)"


def integer_or_index_elements(type: Type) -> bool:
    return integer_or_index(type.element)


def integer_or_float_elements(type: Type) -> bool:
    return type.element.is_signless or type.element.is_float


def verify_same_shape(first: Type, second: Type) -> None:
    """Raises `Invalid` unless two types are both scalars, or the same kind of container with one shape."""
    if first.is_shaped or second.is_shaped:
        shapes_agree = first.shape == second.shape and first.is_ranked == second.is_ranked
        if first.is_memref:
            shapes_agree = not (first.is_ranked and second.is_ranked) or compatible_shapes(first.shape, second.shape)
        if first.kind != second.kind or not shapes_agree or any(first.scalable) != any(second.scalable):
            raise Invalid(f"needs one shape for {first} and {second}")


class Cast(Pure, Elementwise):
    """An operand and a result of one shape. Built as `Kind(operand, type=...)`."""

    operand = Operand()
    result = Result()
    signed: ClassVar[bool] = True
    syntax = f"$operand {_TYPES}"

    def verify(self) -> None:
        verify_same_shape(self.operand.type, self.type)

    def meaning(self, operand: Lanes) -> Lanes:
        return self._lanes(operand).cast(self.type.element, self.signed)

    def _lanes(self, operand: Lanes) -> Lanes:
        if self.type.is_memref:
            raise Invalid("has no meaning on memrefs")
        return operand


class _Widening(Op):
    def verify(self) -> None:
        if self.type.width <= self.operands[0].type.width:
            raise Invalid(f"needs a result wider than {self.operands[0].type.element}, but has {self.type.element}")


class _Narrowing(Op):
    def verify(self) -> None:
        if self.type.width >= self.operands[0].type.width:
            raise Invalid(f"needs a result narrower than {self.operands[0].type.element}, but has {self.type.element}")


class _IntToInt(Cast, Speculatable):
    operand = Operand(fixed_width_integer_like)
    result = Result(fixed_width_integer_like)


class Extension(_IntToInt, _Widening):
    """Widens an integer, keeping its value in the reading that `signed` gives."""


class ExtSI(Extension, name="arith.extsi"):
    """Widens an integer by repeating its sign bit."""


class ExtUI(Extension, name="arith.extui"):
    """Widens an integer with zeros."""

    signed = False
    bytecode_properties = ("+nonNeg?",)


class TruncI(_IntToInt, _Narrowing, Overflowing, name="arith.trunci"):
    """Keeps an integer's low bits."""

    overflow = FlagsAttr(OVERFLOW, default=(), name="overflowFlags")
    syntax = f"$operand {OVERFLOW_SYNTAX} {_TYPES}"

    def meaning(self, operand: Lanes) -> Lanes:
        return self.checked(operand.cast(self.type.element), operand)

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        return ~result.cast(operands[0].type, signed).eq(operands[0])


class IndexConversion(Cast, Speculatable):
    """Converts between index and an integer type."""

    operand = Operand(integer_or_index_elements)
    result = Result(integer_or_index_elements)

    def verify(self) -> None:
        if self.operand.type.element.is_index == self.type.element.is_index:
            raise Invalid(f"must cast between index and an integer, not from {self.operand.type} to {self.type}")


class IndexCast(IndexConversion, name="arith.index_cast"):
    """Converts to or from index, by truncation or sign extension."""


class IndexCastUI(IndexConversion, name="arith.index_castui"):
    """Converts to or from index, by truncation or zero extension."""

    signed = False


def to_index(value: Value, signed: bool = True) -> Value:
    """A signless integer or index as an index. Builds a cast, or a constant, only where one is needed."""
    type = value.type
    if type.element.is_index:
        return value
    if signed and value.splat is not None:
        return constant(value.splat, type.with_element(index))
    return (IndexCast if signed else IndexCastUI)(value, type=type.with_element(index)).result


class IntToFloat(Cast, Speculatable):
    """Gives the float nearest to an integer."""

    operand = Operand(fixed_width_integer_like)
    result = Result(float_like)


class SIToFP(IntToFloat, name="arith.sitofp"):
    """The float nearest to a signed integer."""


class UIToFP(IntToFloat, name="arith.uitofp"):
    """The float nearest to an unsigned integer."""

    signed = False
    bytecode_properties = ("+nonNeg?",)


class _FloatToInt(Cast, Speculatable):
    operand = Operand(float_like)
    result = Result(fixed_width_integer_like)


class FPToSI(_FloatToInt, name="arith.fptosi"):
    """Rounds toward zero to a signed integer. What does not fit gives poison."""


class FPToUI(_FloatToInt, name="arith.fptoui"):
    """Rounds toward zero to an unsigned integer. What does not fit gives poison."""

    signed = False


class Bitcast(Cast, Speculatable, name="arith.bitcast"):
    """The same bits as another type."""

    operand = Operand(integer_or_float_elements)
    result = Result(integer_or_float_elements)

    def verify(self) -> None:
        if self.operand.type.width != self.type.width:
            raise Invalid(f"needs one width for {self.operand.type.element} and {self.type.element}")

    def meaning(self, operand: Lanes) -> Lanes:
        return self._lanes(operand).bitcast(self.type.element)


class _FloatToFloat(Cast, Speculatable):
    operand = Operand(float_like)
    result = Result(float_like)


class ExtF(_FloatToFloat, _Widening, name="arith.extf"):
    """Widens a float."""

    fastmath = optional(FlagsAttr(FASTMATH))
    syntax = f"$operand {FASTMATH_SYNTAX} {_TYPES}"

    def meaning(self, operand: Lanes) -> Lanes:
        return check_fastmath(self.fastmath, operand.cast(self.type.element), (operand,))


def _round(x: Lanes, type: Type, mode: str | None) -> Lanes:
    """A float in a narrower type. Directed rounding picks one of the two neighbours of its magnitude."""
    if mode is None or mode == "to_nearest_even":
        return x.cast(type)
    size = x.apply("abs")
    nearest = size.cast(type)
    back, bits = nearest.cast(x.type), nearest.bitcast(integer_type(type.width))
    below = size.lt(back).select((bits - 1).bitcast(type), nearest)
    above = back.lt(size).select((bits + 1).bitcast(type), nearest)
    negative = x.like(1).apply("copysign", x).lt(0)
    if mode == "to_nearest_away":
        chosen = (size - below.cast(x.type)).eq(above.cast(x.type) - size).select(above, nearest)
    elif mode == "toward_zero":
        chosen = below
    else:
        chosen = (negative if mode == "downward" else ~negative).select(above, below)
    return negative.select(-chosen, chosen)


class TruncF(_FloatToFloat, _Narrowing, name="arith.truncf"):
    """Rounds a float to a narrower type."""

    roundingmode = optional(IntEnumAttr(ROUNDING_MODES, i32))
    fastmath = optional(FlagsAttr(FASTMATH))
    syntax = f"$operand ($roundingmode^)? {FASTMATH_SYNTAX} {_TYPES}"

    def meaning(self, operand: Lanes) -> Lanes:
        return check_fastmath(self.fastmath, _round(operand, self.type.element, self.roundingmode), (operand,))


class _Scaling(Pure, Elementwise, Speculatable):
    operand = Operand(float_like)
    scale = Operand(float_like)
    result = Result(float_like)

    def verify(self) -> None:
        verify_same_shape(self.operand.type, self.type)
        if self.scale.type.is_shaped:
            verify_same_shape(self.scale.type, self.type)


class ScalingExtF(_Scaling, _Widening, name="arith.scaling_extf"):
    """Widens a float and multiplies it by a power of two."""

    fastmath = optional(FlagsAttr(FASTMATH))
    syntax = f"$operand `,` $scale {FASTMATH_SYNTAX} {_SCALED_TYPES}"

    def meaning(self, operand: Lanes, scale: Lanes) -> Lanes:
        wide = self.type.element
        return check_fastmath(
            self.fastmath, operand.cast(wide) * scale.cast(_POWER_OF_TWO).cast(wide), (operand, scale)
        )


class ScalingTruncF(_Scaling, _Narrowing, name="arith.scaling_truncf"):
    """Divides a float by a power of two and rounds it to a narrower type."""

    roundingmode = optional(IntEnumAttr(ROUNDING_MODES, i32))
    fastmath = optional(FlagsAttr(FASTMATH))
    syntax = f"$operand `,` $scale ($roundingmode^)? {FASTMATH_SYNTAX} {_SCALED_TYPES}"

    def meaning(self, operand: Lanes, scale: Lanes) -> Lanes:
        scaled = operand / scale.cast(_POWER_OF_TWO).cast(operand.type)
        return check_fastmath(self.fastmath, _round(scaled, self.type.element, self.roundingmode), (operand, scale))
