"""Constants, and the two readings of an integer's bits."""

from __future__ import annotations

from rewright.define import Attr, ConstantLike, Result
from rewright.ir import Invalid, Type, Value, number
from rewright.staging import require


class Constant(ConstantLike, name="arith.constant"):
    """A number, or a vector or tensor of them."""

    value = Attr("integer", "float", "dense", "dense_strings", "dense_resource", "sparse")
    result = Result()
    syntax = "attr-dict $value"

    def result_types(self) -> tuple[Type, ...]:
        return (self.value.type,)

    def result_name(self) -> str:
        type = self.type
        if self.value.kind != "integer":
            return "cst"
        if type.width == 1:
            return "true" if self.value.splat else "false"
        return f"c{self.value.splat}" if type.is_index else f"c{self.value.splat}_{type}"

    def verify(self) -> None:
        type = self.type
        if self.value.type != type:
            raise Invalid(f"has type {type}, but its value has type {self.value.type}")
        if type.is_integer and not type.is_signless:
            raise Invalid(f"needs a signless integer type, but has {type}")
        if any(type.scalable) and self.value.splat is None:
            raise Invalid("needs equal elements to fill a scalable vector")


def constant(value: float, type: Type) -> Value:
    """Builds a scalar constant, or a splat. Integers wrap and floats round. See `has_constants`."""
    # With its type given, the driver can answer with a constant that is there already.
    return Constant(number(value, type), type=type).result


def has_constants(type: Type) -> bool:
    """Whether a constant can have this type, which a tensor of unknown shape cannot."""
    return not type.is_tensor or type.is_static


def filled(value: float, type: Type) -> Value:
    """A guard: `constant`, for a type that may have none."""
    require(has_constants(type))
    return constant(value, type)


def is_exactly(value: Value, expected: float) -> bool:
    """Whether a value is this float constant, with its sign, even in a type that is finer than Python's float."""
    return bool(value.splat == expected) and value.literal == number(expected, value.type)


def as_unsigned(value: int, width: int) -> int:
    """The low `width` bits of an integer, read as unsigned."""
    return value & ((1 << width) - 1)


def as_signed(value: int, width: int) -> int:
    """The low `width` bits of an integer, read as signed."""
    return as_unsigned(value - signed_min(width), width) + signed_min(width)


def signed_min(width: int) -> int:
    """The least integer in the signed reading."""
    return -((1 << width) >> 1)


def signed_max(width: int) -> int:
    """The greatest integer in the signed reading."""
    return ((1 << width) - 1) >> 1
