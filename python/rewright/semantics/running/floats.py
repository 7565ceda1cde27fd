"""Float conversions and functions that round once, as the core's constant folder does."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def limits(dtype: np.dtype[Any]) -> Any:
    if dtype in (np.float16, np.float32, np.float64):
        return np.finfo(dtype)
    import ml_dtypes  # It can take longer to load than a run takes.

    return ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]


def blur(dtype: np.dtype[Any]) -> float:
    """A relative error that is well above rounding, and well below what a wrong formula causes."""
    return float(float(limits(dtype).eps) ** (2 / 3))


def blurred(values: Array, noise: np.random.Generator) -> Array:
    factors = 1 + blur(values.dtype) * noise.uniform(-1, 1, values.shape)
    return rounded(np.asarray(values.astype(np.float64) * factors), values.dtype)


def rounded(values: Array, dtype: np.dtype[Any]) -> Array:
    """Rounds f64 to a float dtype."""
    if dtype.kind == "f" and dtype.itemsize > 1:
        return values.astype(dtype, copy=False)
    # The small dtypes convert through f32. Rounding to odd on the way keeps that from rounding twice.
    near = values.astype(np.float32)
    bits = near.view(np.uint32) - (np.abs(near) > np.abs(values)).astype(np.uint32)
    odd = np.asarray(bits | (near != values).astype(np.uint32)).view(np.float32)
    return np.where(np.isfinite(values), odd, near).astype(dtype)


def from_integers(values: Array, dtype: np.dtype[Any]) -> Array:
    """Rounds integers to a float dtype."""
    if values.dtype != object and dtype in (np.float32, np.float64):
        return values.astype(dtype)
    near = _each(_nearest if dtype == np.float64 else _rounded_to_odd, values)
    return rounded(near, dtype)


def _nearest(value: int | Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _rounded_to_odd(value: int) -> float:
    extra = max(abs(value).bit_length() - 53, 0)
    kept = abs(value) >> extra | (abs(value) % (1 << extra) != 0)
    return _nearest(kept << extra) * (-1 if value < 0 else 1)


def _each(function: Callable[..., float], *arrays: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), np.float64)


def _round_half_away(values: Array) -> Array:
    whole = np.trunc(values)
    return np.where(np.abs(values - whole) >= 0.5, whole + np.sign(values), whole)


def _fused(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    return _nearest(exact) if exact else a * b + c


def _fused_narrow(a: Array, b: Array, c: Array) -> Array:
    """The product of narrow floats is exact in f64, so only the sum needs rounding to odd."""
    product = a * b
    total = np.asarray(product + c)
    part = total - product
    error = (product - (total - part)) + (c - part)
    inexact = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(inexact, np.nextafter(total, np.copysign(np.inf, error)), total)


_EXACT: dict[str, Callable[..., Array]] = {
    "ceil": np.ceil,
    "floor": np.floor,
    "trunc": np.trunc,
    "round": _round_half_away,
    "roundeven": np.rint,
    "sqrt": np.sqrt,
}


def apply(function: str, *operands: Array) -> Array:
    """One of the functions that `Lanes.apply` lists."""
    dtype = operands[0].dtype
    wide = [operand.astype(np.float64) for operand in operands]
    if function in _EXACT:
        result = _EXACT[function](*wide)
    elif function == "fma":
        result = _each(_fused, *wide) if dtype == np.float64 else _fused_narrow(*wide)
    elif function in ("erf", "erfc"):
        result = _each(getattr(math, function), *wide)
    else:
        result = getattr(np, function)(*wide)
        if dtype == np.float64:
            # numpy's last bit depends on the processor. The C library's is the one that folding gives.
            result = _each(_from_c_library(function), result, *wide)
    return rounded(np.asarray(result), dtype)


def _from_c_library(name: str) -> Callable[..., float]:
    function: Callable[..., float] = getattr(math, name)

    def compute(special: float, *operands: float) -> float:
        try:
            return function(*operands)
        except (ValueError, OverflowError):
            return special

    return compute
