"""Reads and checks what stands inside a quantized type's `<...>`, and writes it as MLIR does."""

from __future__ import annotations

import math
from types import MappingProxyType
from typing import NamedTuple, cast

from rewright.ir import Invalid, Type, bf16, f16, f32, f64, number, parse_type

_FLOAT_STORAGE = MappingProxyType({"f8E5M2": (8, 57344), "f8E4M3FN": (8, 448), "f4E2M1FN": (4, 6)})
"""What later releases can store in besides integers, with its width and its greatest value."""
_SCALE_RANGES = (
    (f16, 2.0**-24, 65504.0),
    (bf16, 2.0**-133, (2 - 2.0**-7) * 2.0**127),
    (f32, 2.0**-149, (2 - 2.0**-23) * 2.0**127),
)
_FLOAT_NAMES = (
    "f16 bf16 tf32 f32 f64 f80 f128 f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f8E8M0FNU "
    "f6E2M3FN f6E3M2FN f4E2M1FN"
)
_FLOATS = MappingProxyType({name: parse_type(name) for name in _FLOAT_NAMES.split()})
_DIGITS = "0123456789"


class Storage(NamedTuple):
    name: str
    width: int
    limits: tuple[int, int]
    is_narrowed: bool

    def spelled(self) -> str:
        return f"{self.name}<{self.limits[0]}:{self.limits[1]}>" if self.is_narrowed else self.name


class Uniform(NamedTuple):
    storage: Storage
    expressed: Type
    axis: int | None
    blocks: tuple[tuple[int, int], ...] | None
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    shape: tuple[int, ...]
    """How the scales are nested."""


def tokens_of(text: str) -> list[str]:
    """The next token is the last, and an empty one stands for the end."""
    for mark in "<>:,{}":
        text = text.replace(mark, f" {mark} ")
    return ["", *text.split()[::-1]]


def accept(tokens: list[str], token: str) -> bool:
    found = tokens[-1] == token
    if found and token:
        tokens.pop()
    return found


def _unexpected(tokens: list[str], wanted: str) -> str:
    return f"needs {wanted}, but has '{tokens[-1][:40] or '>'}'"


def expect(tokens: list[str], token: str) -> None:
    if not accept(tokens, token):
        raise Invalid(_unexpected(tokens, f"'{token or '>'}'"))


def _is_digits(text: str) -> bool:
    return bool(text) and not text.strip(_DIGITS)


def _is_hex(text: str) -> bool:
    return text.startswith("0x") and 2 < len(text) <= 18 and not text[2:].strip(_DIGITS + "abcdefABCDEF")


def _integer(tokens: list[str]) -> int:
    digits = tokens[-1].removeprefix("-")
    if _is_hex(digits) or (_is_digits(digits) and len(digits) < 40):
        value = int(tokens[-1], 16 if _is_hex(digits) else 10)
        if -(2**63) <= value < 2**63:
            tokens.pop()
            return value
    raise Invalid(_unexpected(tokens, "an integer of 64 bits"))


def read_float(tokens: list[str]) -> float:
    if _is_hex(tokens[-1]):
        bits = int(tokens.pop(), 16)
        exponent, fraction = bits >> 52 & 2047, bits & (2**52 - 1)
        if exponent == 2047:
            size = math.nan if fraction else math.inf
        else:
            size = math.ldexp(fraction + 2**52, exponent - 1075) if exponent else math.ldexp(fraction, -1074)
        return -size if bits >> 63 else size
    mantissa, mark, power = tokens[-1].removeprefix("-").replace("E", "e").partition("e")
    whole, point, rest = mantissa.partition(".")
    has_power = _is_digits(power[1:] if power.startswith(("+", "-")) else power)
    if not (point and _is_digits(whole) and _is_digits("0" + rest) and (has_power or not mark)):
        raise Invalid(_unexpected(tokens, "a float, such as 1.0"))
    return float(tokens.pop())


def float_text(value: float, type: Type = f64) -> str:
    return str(number(value, type)).partition(" ")[0]


def read_expressed(tokens: list[str]) -> Type:
    if tokens[-1] not in _FLOATS:
        raise Invalid(_unexpected(tokens, "a float type to express"))
    return _FLOATS[tokens.pop()]


def read_storage(tokens: list[str]) -> Storage:
    name = tokens[-1]
    digits = name.lstrip("siu")
    prefix = name.removesuffix(digits)
    if name in _FLOAT_STORAGE:
        width, most = _FLOAT_STORAGE[name]
        least = -most
    elif prefix in ("i", "si", "u", "ui") and _is_digits(digits) and len(digits) < 9 and 0 < int(digits) <= 32:
        width = int(digits)
        name, least = (f"u{width}", 0) if "u" in prefix else (f"i{width}", -(2 ** (width - 1)))
        most = least + 2**width - 1
    else:
        raise Invalid(_unexpected(tokens, "a storage type of 1 to 32 bits, such as i8 or u8"))
    tokens.pop()
    low, high = least, most
    if accept(tokens, "<"):
        low = _integer(tokens)
        expect(tokens, ":")
        high = _integer(tokens)
        expect(tokens, ">")
        if not least <= low < high <= most:
            raise Invalid(f"needs rising limits within {least}:{most}, but has {low}:{high}")
    return Storage(name, width, (low, high), (low, high) != (least, most))


def _axis(tokens: list[str]) -> int:
    axis = _integer(tokens)
    if not 0 <= axis < 2**31:
        raise Invalid(f"cannot have the axis {axis}")
    return axis


def _blocks(tokens: list[str]) -> tuple[tuple[int, int], ...]:
    blocks: list[tuple[int, int]] = []
    while not accept(tokens, "}"):
        if blocks:
            expect(tokens, ",")
        axis = _axis(tokens)
        expect(tokens, ":")
        size = _integer(tokens)
        if size < 1:
            raise Invalid(f"cannot have blocks of {size}")
        blocks.append((axis, size))
    return tuple(blocks)


def _scales(tokens: list[str], scales: list[float], zero_points: list[int], depth: int) -> tuple[int, ...]:
    """Reads one scale, or lists of them that nest at most `depth` deep, and returns their shape."""
    if not depth or not accept(tokens, "{"):
        scales.append(read_float(tokens))
        zero_points.append(_integer(tokens) if accept(tokens, ":") else 0)
        return ()
    inner, count = _scales(tokens, scales, zero_points, depth - 1), 1
    while accept(tokens, ","):
        if _scales(tokens, scales, zero_points, depth - 1) != inner:
            raise Invalid("needs lists of scales that have one shape")
        count += 1
    expect(tokens, "}")
    return (count, *inner)


def _check_scales(scales: list[float], expressed: Type) -> None:
    least, most = 0.0, math.inf
    for type, low, high in _SCALE_RANGES:
        if type == expressed:
            least, most = low, high
    for scale in scales:
        if not (least <= scale <= most and 0 < scale < math.inf):
            raise Invalid(f"needs scales above 0 that {expressed} can hold, but has {scale}")


def read_uniform(text: str) -> Uniform:
    tokens = tokens_of(text)
    storage = read_storage(tokens)
    expect(tokens, ":")
    expressed = read_expressed(tokens)
    axis, blocks, depth = None, None, 0
    if accept(tokens, ":"):
        if accept(tokens, "{"):
            blocks, depth = _blocks(tokens), 64
        else:
            axis, depth = _axis(tokens), 1
    expect(tokens, ",")
    if depth and tokens[-1] != "{":
        raise Invalid(_unexpected(tokens, "'{'"))
    scales: list[float] = []
    zero_points: list[int] = []
    shape = _scales(tokens, scales, zero_points, depth)
    expect(tokens, "")
    if blocks is not None:
        # MLIR keeps these in a tensor of the expressed type.
        scales = [cast(float, number(scale, expressed).splat) for scale in scales]
    _check_scales(scales, expressed)
    return Uniform(storage, expressed, axis, blocks, tuple(scales), tuple(zero_points), shape)


def uniform_text(parts: Uniform) -> str:
    type = f64 if parts.blocks is None or parts.expressed.width > 64 else parts.expressed
    items = [
        float_text(scale, type) + (f":{zero}" if zero else "") for scale, zero in zip(parts.scales, parts.zero_points)
    ]
    separator, where = ",", "" if parts.axis is None else f":{parts.axis}"
    if parts.blocks is not None:
        separator, where = ", ", ":{" + ", ".join([f"{axis}:{size}" for axis, size in parts.blocks]) + "}"
    for size in parts.shape[::-1]:
        items = ["{" + separator.join(items[start : start + size]) + "}" for start in range(0, len(items), size)]
    return f"{parts.storage.spelled()}:{parts.expressed}{where}, {items[0]}"
