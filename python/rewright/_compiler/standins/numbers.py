"""The functions of `math`, and the methods of numbers."""

from __future__ import annotations

import math
from typing import Any

from rewright._compiler.library import Unassigned, float_bits, real_function


def _real(name: str) -> Any:
    def function(x: float, /) -> Any:
        return real_function(name, x)

    function.__name__ = name
    return staticmethod(function)


def _natural(number: int) -> int:
    if not isinstance(number, int) or number < 0:
        raise ValueError("expected an integer that is not negative")
    return int(number)


def _as_float(number: float) -> float:
    """Unlike `float`, it takes no string."""
    return math.copysign(number, number)


def _parts(number: float) -> tuple[int, int]:
    """The integers m and e for which the number is m * 2**e."""
    if not math.isfinite(number):
        raise ValueError(f"{number} is no fraction")
    bits = float_bits(number)
    exponent = bits >> 52 & 2047
    mantissa = bits & (1 << 52) - 1 | (1 << 52 if exponent else 0)
    return -mantissa if bits < 0 else mantissa, max(exponent, 1) - 1075


def _scaled(mantissa: int, exponent: int) -> float:
    return float(mantissa << exponent) if exponent >= 0 else mantissa / (1 << -exponent)


class Int:
    def as_integer_ratio(self: Any) -> Any:
        return int(self), 1

    def is_integer(self: Any) -> Any:
        return True


class Float:
    def as_integer_ratio(self: Any) -> Any:
        mantissa, exponent = _parts(self)
        numerator, denominator = mantissa << max(exponent, 0), 1 << max(-exponent, 0)
        common = math.gcd(numerator, denominator)
        return numerator // common, denominator // common

    def is_integer(self: Any) -> Any:
        return math.isfinite(self) and self % 1 == 0


class Math:
    sqrt, exp, exp2, expm1, log2, log10, log1p = map(_real, ["sqrt", "exp", "exp2", "expm1", "log2", "log10", "log1p"])
    sin, cos, tan, asin, acos, atan = map(_real, ["sin", "cos", "tan", "asin", "acos", "atan"])
    sinh, cosh, tanh, erf, erfc = map(_real, ["sinh", "cosh", "tanh", "erf", "erfc"])

    @staticmethod
    def log(x: float, base: Any = Unassigned, /) -> Any:
        return real_function("log", x) if base is Unassigned else real_function("log", x) / real_function("log", base)

    @staticmethod
    def atan2(y: float, x: float, /) -> Any:
        return real_function("atan2", y, x)

    @staticmethod
    def fmod(x: float, y: float, /) -> Any:
        return real_function("fmod", x, y)

    @staticmethod
    def pow(x: float, y: float, /) -> Any:
        return _as_float(x) ** _as_float(y)

    @staticmethod
    def fabs(x: float, /) -> float:
        return abs(_as_float(x))

    @staticmethod
    def degrees(x: float, /) -> float:
        return _as_float(x) * (180 / math.pi)

    @staticmethod
    def radians(x: float, /) -> float:
        return _as_float(x) * (math.pi / 180)

    @staticmethod
    def floor(x: float, /) -> int:
        return int(x // 1)

    @staticmethod
    def ceil(x: float, /) -> int:
        return -int(-x // 1)

    @staticmethod
    def trunc(x: float, /) -> int:
        return int(x - 0)

    @staticmethod
    def modf(x: float, /) -> tuple[float, float]:
        fraction = math.copysign(0 if math.isinf(x) else math.fmod(x, 1), x)
        return fraction, math.copysign(x - fraction, x)

    @staticmethod
    def frexp(x: float, /) -> tuple[float, int]:
        if not math.isfinite(x) or x == 0:
            return float(x), 0
        mantissa, exponent = _parts(x)
        return _scaled(mantissa, -mantissa.bit_length()), exponent + mantissa.bit_length()

    @staticmethod
    def ldexp(x: float, i: int, /) -> float:
        i = min(max(i | 0, -4096), 4096)
        if not math.isfinite(x) or x == 0:
            return float(x)
        mantissa, exponent = _parts(x)
        return math.copysign(_scaled(mantissa, exponent + i), x)

    @staticmethod
    def fsum(items: Any, /) -> float:
        parts = [_parts(item) for item in items]
        least = min([exponent for mantissa, exponent in parts if mantissa], default=0)
        return _scaled(sum([mantissa << exponent - least for mantissa, exponent in parts if mantissa]), least)

    @staticmethod
    def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
        a, b = _as_float(a), _as_float(b)
        if rel_tol < 0 or abs_tol < 0:
            raise ValueError("a tolerance cannot be negative")
        if a == b or math.isinf(a) or math.isinf(b):
            return a == b
        return abs(a - b) <= abs(rel_tol * a) or abs(a - b) <= abs(rel_tol * b) or abs(a - b) <= abs_tol

    @staticmethod
    def isqrt(n: int, /) -> int:
        root = 1 << (_natural(n).bit_length() + 1) // 2
        while root * root > n:
            root = (root + n // root) // 2
        return root

    @staticmethod
    def lcm(*integers: int) -> int:
        result = 1
        for integer in integers:
            result = abs(result * integer) // (math.gcd(result, integer) or 1)
        return result

    @staticmethod
    def factorial(n: int, /) -> int:
        return math.prod(range(2, _natural(n) + 1))

    @staticmethod
    def perm(n: int, k: int | None = None, /) -> int:
        n, k = _natural(n), _natural(n if k is None else k)
        return math.prod([n - taken for taken in range(k)]) if k <= n else 0

    @staticmethod
    def comb(n: int, k: int, /) -> int:
        fewer = min(_natural(k), _natural(n) - k)
        return math.perm(n, fewer) // math.factorial(fewer) if fewer >= 0 else 0
