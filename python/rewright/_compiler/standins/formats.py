"""Python's format specifications, for integers, floats and strings."""

from __future__ import annotations

import math
from enum import Enum
from typing import Any, NamedTuple

from rewright._compiler import library

_BITS = (("b", 1), ("o", 3), ("x", 4), ("X", 4))
_FLOAT_KINDS = ("e", "E", "f", "F", "g", "G", "%")


class Specification(NamedTuple):
    fill: str
    align: str
    sign: str
    is_alternate: bool
    width: int
    separator: str
    precision: int | None
    kind: str


def _taken(text: str, characters: str, most: int = 1) -> tuple[str, str]:
    count = min(len(text) - len(text.lstrip(characters)), most)
    return text[:count], text[count:]


def parse(text: str) -> Specification | None:
    """None for one that is wrong, or that cannot be staged."""
    fill, rest = (text[0], text[1:]) if len(text) > 1 and text[1] in "<>=^" else ("", text)
    align, rest = _taken(rest, "<>=^")
    sign, rest = _taken(rest, "+- ")
    alternate, rest = _taken(rest, "#")
    zero, rest = _taken(rest, "0") if not fill else ("", rest)
    width, rest = _taken(rest, "0123456789", 9)
    separator, rest = _taken(rest, ",_")
    point, rest = _taken(rest, ".")
    precision, kind = _taken(rest, "0123456789", 3)
    if bool(point) != bool(precision) or kind not in ("", "s", "d", "b", "o", "x", "X", *_FLOAT_KINDS):
        return None
    if (separator and "0" in (fill, zero)) or (alternate and kind in _FLOAT_KINDS):
        return None
    align = align or ("0" if zero else "")
    digits = int(precision) if point else None
    return Specification(fill or zero or " ", align, sign, bool(alternate), int(width or 0), separator, digits, kind)


def _grouped(digits: str, separator: str, size: int) -> str:
    ends = range(len(digits) % size or size, len(digits) + 1, size)
    return separator.join([digits[max(end - size, 0) : end] for end in ends])


def _integer(size: int, spec: Specification) -> tuple[str, str]:
    """The prefix and the digits."""
    if spec.kind in ("", "d"):
        return "", _grouped(str(size), spec.separator, 3)
    bits = dict(_BITS)[spec.kind]
    if spec.separator == ",":
        raise ValueError("only decimal digits are grouped with commas")
    letters = "0123456789ABCDEF" if spec.kind == "X" else "0123456789abcdef"
    digits = [letters[(size >> low) % (1 << bits)] for low in range(0, max(size.bit_length(), 1), bits)]
    return f"0{spec.kind}" if spec.is_alternate else "", _grouped("".join(digits[::-1]), spec.separator, 4)


def _float(size: float, spec: Specification) -> str:
    kind, precision = spec.kind.lower(), 6 if spec.precision is None else spec.precision
    size, ending = (size * 100, "%") if kind == "%" else (size, "")
    if not math.isfinite(size):
        return str(size) + ending
    if not kind and spec.precision is None:
        digits, marker, power = str(size).partition("e")
        ending = marker + power
    elif kind in ("f", "%"):
        digits = library.float_digits(size, precision, False)
    else:
        places = precision if kind == "e" else max(precision - 1, 0)
        digits, _, power = library.float_digits(size, places, True).partition("e")
        if kind != "e" and -4 <= int(power) < places + (kind == "g"):
            digits = library.float_digits(size, places - int(power), False)
        else:
            ending = f"e{'-' if int(power) < 0 else '+'}{str(abs(int(power))).zfill(2)}"
        if kind != "e" and "." in digits:
            digits = digits.rstrip("0").rstrip(".")
        if not kind and not ending and "." not in digits:
            digits += ".0"
    whole, point, fraction = digits.partition(".")
    return _grouped(whole, spec.separator, 3) + point + fraction + ending


def _padded(head: str, body: str, spec: Specification, align: str) -> str:
    room = max(spec.width - len(head) - len(body), 0)
    if align == "=":
        return head + spec.fill * room + body
    left = 0 if align == "<" else room // 2 if align == "^" else room
    return spec.fill * left + head + body + spec.fill * (room - left)


def formatted(value: Any, text: str) -> str:
    if text == "":
        return str(value)
    value, spec = str(value) if isinstance(value, Enum) else value, parse(text)
    if spec is None:
        raise ValueError(f"the format {text!r} is wrong, or cannot be staged")
    is_for_numbers = spec.sign or spec.is_alternate or spec.separator or spec.align == "="
    if isinstance(value, str) and spec.kind in ("", "s") and not is_for_numbers:
        return _padded("", value[: spec.precision], spec, spec.align.strip("0") or "<")
    if isinstance(value, int) and spec.kind not in (*_FLOAT_KINDS, "s") and spec.precision is None:
        prefix, body = _integer(abs(value), spec)
        is_negative = value < 0
    elif (isinstance(value, float) and not spec.kind and not spec.is_alternate) or (
        isinstance(value, int | float) and spec.kind in _FLOAT_KINDS
    ):
        prefix, body = "", _float(abs(float(value)), spec)
        body = body.upper() if spec.kind.isupper() else body
        is_negative = not math.isnan(value) and math.copysign(1, value) < 0
    else:
        raise ValueError(f"a {type(value).__name__} cannot take the format {text!r}")
    sign = "-" if is_negative else spec.sign.strip("-")
    return _padded(sign + prefix, body, spec, "=" if spec.align == "0" else spec.align or ">")
