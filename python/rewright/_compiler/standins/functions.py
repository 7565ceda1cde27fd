"""Python's built-in functions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from types import FunctionType, MethodType
from typing import Any

from rewright._compiler import library
from rewright._compiler.library import Unassigned
from rewright._compiler.standins import formats

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_PREFIXES = (("0b", 2), ("0o", 8), ("0x", 16))


def _extreme(items: Any, key: Any, default: Any, is_max: bool) -> Any:
    if key is None:
        choose: Any = max if is_max else min
        return choose(*items) if default is Unassigned else choose(*items, default=default)
    if len(items) != 1 and default is not Unassigned:
        raise TypeError("a default goes only with one sequence")
    best, best_key = default, Unassigned
    for item in items[0] if len(items) == 1 else items:
        its_key = key(item)
        if best_key is Unassigned or (its_key > best_key if is_max else its_key < best_key):
            best, best_key = item, its_key
    if best is Unassigned:
        raise ValueError("an empty sequence has no least or greatest item")
    return best


def _nearest(numerator: int, denominator: int) -> int:
    """The nearest integer to a fraction, and of two the even one."""
    whole, rest = divmod(numerator, denominator)
    return whole + (2 * rest > denominator or (2 * rest == denominator and whole % 2 == 1))


def _with_prefix(number: int, kind: str) -> str:
    if not isinstance(number, int):
        raise TypeError("expected an integer")
    return formats.formatted(number, f"#{kind}")


def _mapped(function: Any, rows: Any) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


class Builtins:
    @staticmethod
    def sorted(items: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
        if key is None:
            return sorted(items, reverse=reverse)
        pairs = [(key(item), item) for item in list(items)]
        return [item for _, item in library.sorted_by_first(pairs, reverse)]

    @staticmethod
    def min(*items: Any, key: Any = None, default: Any = Unassigned) -> Any:
        return _extreme(items, key, default, is_max=False)

    @staticmethod
    def max(*items: Any, key: Any = None, default: Any = Unassigned) -> Any:
        return _extreme(items, key, default, is_max=True)

    @staticmethod
    def map(function: Any, first: Any, /, *others: Any) -> Any:
        return _mapped(function, zip(first, *others))

    @staticmethod
    def filter(function: Any, items: Any, /) -> Any:
        return (item for item in items if (item if function is None else function(item)))

    @staticmethod
    def callable(value: Any, /) -> bool:
        return isinstance(value, FunctionType | MethodType | type)

    @staticmethod
    def int(text: Any, /, base: Any) -> Any:
        digits = str.strip(text).lower()
        sign = -1 if digits.startswith("-") else 1
        digits = digits[1:] if digits.startswith(("-", "+")) else digits
        for prefix, its_base in _PREFIXES:
            if digits.startswith(prefix) and base in (0, its_base):
                digits, base = digits[2:].removeprefix("_"), its_base
                break
        is_valid = all(digits.split("_")) and not (base == 0 and digits.startswith("0") and digits.strip("0_"))
        base, number = base or 10, 0
        for digit in digits.replace("_", ""):
            is_valid = is_valid and digit in _DIGITS[:base]
            number = number * base + _DIGITS.find(digit)
        if not is_valid or not 2 <= base <= 36:
            raise ValueError(f"{text!r} is not an integer in base {base}")
        return sign * number

    @staticmethod
    def pow(base: Any, exp: Any, mod: Any = None) -> Any:
        if mod is None:
            return base**exp
        if math.gcd(base, exp, mod) >= 0 and exp < 0:
            # Euclid's algorithm gives the inverse.
            a, b, x, y = base % abs(mod), abs(mod), 1, 0
            while b:
                a, b, x, y = b, a % b, y, x - a // b * y
            if a != 1:
                raise ValueError("the base has no inverse for this modulus")
            base, exp = x, -exp
        result = 1 % mod
        while exp:
            result = result * base % mod if exp & 1 else result
            base, exp = base * base % mod, exp >> 1
        return result

    @staticmethod
    def round(number: Any, ndigits: Any = None) -> Any:
        if ndigits is None:
            return _nearest(*number.as_integer_ratio())
        scale = 10 ** abs(ndigits | 0)
        if isinstance(number, float) and not math.isfinite(number):
            return number
        numerator, denominator = number.as_integer_ratio()
        if ndigits < 0:
            whole = _nearest(numerator, denominator * scale) * scale
            return math.copysign(whole, number) if isinstance(number, float) else whole
        if isinstance(number, float):
            return math.copysign(_nearest(numerator * scale, denominator) / scale, number)
        return numerator

    @staticmethod
    def bin(number: Any, /) -> Any:
        return _with_prefix(number, "b")

    @staticmethod
    def oct(number: Any, /) -> Any:
        return _with_prefix(number, "o")

    @staticmethod
    def hex(number: Any, /) -> Any:
        return _with_prefix(number, "x")

    @staticmethod
    def format(value: Any, specification: Any = "", /) -> Any:
        return formats.formatted(value, specification)

    @staticmethod
    def print(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
        """The compiler passes True for the file `sys.stderr`."""
        text = (" " if sep is None else sep).join([str(value) for value in values])
        library.write_text(text + ("\n" if end is None else end), file)
