"""How MLIR's bytecode encodes the types of `quant`, and the text that MLIR prints for each."""

from __future__ import annotations

from rewright.ir import Attribute, Invalid, Type


def _number(value: Attribute) -> str:
    return str(value).partition(" ")[0]


def _storage(flags: int, stored: Type, least: int, most: int) -> str:
    if flags > 1 or not stored.is_integer or not 0 < stored.width <= 32:
        raise Invalid(f"a quantized type in the bytecode has the flags {flags} and stores {stored}, which is not known")
    is_signed = flags == 1
    lowest = -(2 ** (stored.width - 1)) if is_signed else 0
    name = f"{'i' if is_signed else 'u'}{stored.width}"
    is_whole = (least, most) == (lowest, lowest + 2**stored.width - 1)
    return name if is_whole else f"{name}<{least}:{most}>"


def _scale(scale: Attribute, zero: int) -> str:
    return f"{_number(scale)}:{zero}" if zero else _number(scale)


def _any(flags: int, stored: Type, least: int, most: int) -> str:
    return f"!quant.any<{_storage(flags, stored, least, most)}>"


def _any_expressing(flags: int, stored: Type, expressed: Type, least: int, most: int) -> str:
    return f"!quant.any<{_storage(flags, stored, least, most)}:{expressed}>"


def _calibrated(expressed: Type, least: Attribute, most: Attribute) -> str:
    return f"!quant.calibrated<{expressed}<{_number(least)}:{_number(most)}>>"


def _uniform(flags: int, stored: Type, expressed: Type, scale: Attribute, zero: int, least: int, most: int) -> str:
    return f"!quant.uniform<{_storage(flags, stored, least, most)}:{expressed}, {_scale(scale, zero)}>"


def _per_axis(
    flags: int,
    stored: Type,
    expressed: Type,
    axis: int,
    least: int,
    most: int,
    scales: tuple[Attribute, ...],
    zeros: tuple[int, ...],
) -> str:
    if len(scales) != len(zeros):
        raise Invalid("a quantized type in the bytecode needs one zero point for each scale")
    listed = ",".join([_scale(scale, zero) for scale, zero in zip(scales, zeros)])
    return f"!quant.uniform<{_storage(flags, stored, least, most)}:{expressed}:{axis}, {{{listed}}}>"


ENCODINGS = (
    ("type", 1, ("unsigned", "type", "signed", "signed"), _any),
    ("type", 2, ("unsigned", "type", "type", "signed", "signed"), _any_expressing),
    ("type", 3, ("type", "f64", "f64"), _calibrated),
    ("type", 4, ("unsigned", "type", "type", "f64", "signed", "signed", "signed"), _uniform),
    ("type", 5, ("unsigned", "type", "type", "unsigned", "signed", "signed", "f64[]", "signed[]"), _per_axis),
)
