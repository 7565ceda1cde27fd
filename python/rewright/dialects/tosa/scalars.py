"""The arithmetic that the meanings of several ops share."""

from __future__ import annotations

from rewright.define import Lanes
from rewright.dialects._quantized import storage
from rewright.dialects.tosa.base import integer_range, is_signed
from rewright.ir import Invalid, Type, i64


def floats(lanes: Lanes) -> Lanes:
    """MLIR lets most ops take any number, but TOSA defines some of them only for floats."""
    if not lanes.type.is_float:
        raise Invalid(f"is defined for floats, and not for {lanes.type}")
    return lanes


def integers(lanes: Lanes) -> Lanes:
    if not lanes.type.is_integer:
        raise Invalid(f"is defined for integers, and not for {lanes.type}")
    return lanes


def lane_type(result: Type) -> Type:
    """What the elements of a result are made of."""
    element = storage(result)
    if not element.width:
        raise Invalid(f"is not defined for results of {element}")
    return element


def less(a: Lanes, b: Lanes) -> Lanes:
    return a.lt(b, is_signed(a.type))


def extremum(a: Lanes, b: Lanes, greatest: bool, nan_mode: str) -> Lanes:
    """The greater or the lesser. As in IEEE 754, -0.0 is below 0.0."""
    below = less(a, b)
    if not a.type.is_float:
        return below.select(b, a) if greatest else below.select(a, b)
    below = below | (a.eq(b) & (a.like(1) / a).lt(0))
    chosen = below.select(b, a) if greatest else below.select(a, b)
    if nan_mode == "IGNORE":
        return a.eq(a).select(b.eq(b).select(chosen, a), b)
    return a.eq(a).select(b.eq(b).select(chosen, b), a)


def saturate(wide: Lanes, type: Type, signed: bool) -> Lanes:
    """Signed integers, clipped to the range of a type that is no wider."""
    if type.width >= wide.width:
        return wide.cast(type)
    least, greatest = integer_range(type.width, signed)
    return wide.lt(least).select(wide.like(least), wide.lt(greatest).select(wide, wide.like(greatest))).cast(type)


def scale(value: Lanes, multiplier: Lanes, shift: Lanes, double_round: bool = False) -> Lanes:
    """`value * multiplier >> shift` in 64 bits, with halves rounded up."""
    value, shift = value.cast(i64), shift.cast(i64, False)
    total = value * multiplier.cast(i64) + (value.like(1) << shift).shr(1, False)
    if double_round:
        away = value.lt(0).select(value.like(-(1 << 30)), value.like(1 << 30))
        total = shift.lt(32).select(total, total + away)
    return total.shr(shift, True).poison_if(~shift.lt(64))
