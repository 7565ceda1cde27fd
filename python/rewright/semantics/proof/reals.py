"""Unknown floats. Tests of one, its sign and its whole part are exact. Arithmetic needs its value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from rewright.ir import Type
from rewright.semantics.proof import terms
from rewright.semantics.proof.bounds import FLOATS
from rewright.semantics.proof.integers import Integer, choose
from rewright.semantics.proof.lanes import IEEE_FORMATS, Symbols, infinity, sign_and_size
from rewright.semantics.proof.paths import current
from rewright.semantics.proof.solver import CannotFollow
from rewright.semantics.proof.terms import Term
from rewright.semantics.running.numbers import format_of

_MODERATE = 8
"""An exponent up to which a narrower shifter does."""


def as_float(bits: int, type: Type) -> float:
    dtype = format_of(type).dtype
    return float(np.array(bits % (1 << type.width), f"u{dtype.itemsize}").view(dtype))


def float_bits(value: Any, element: Type) -> Term:
    """A plain or an unknown number, rounded to a float type."""
    with np.errstate(all="ignore"):
        lanes = Symbols(value.type, value.term) if type(value) is Real else Symbols.of(float(value), element)
    bits: Term = (lanes if lanes.type == element else lanes.cast(element)).data.item()
    return bits


def plain_bits(term: Term, type: Type) -> int:
    """The bits of a float. A few values get a path of their own, on which a wrong rule may show itself."""
    path = current.get()
    for candidate in () if term in path.pinned or term.value is not None else FLOATS:
        if path.decide(terms.equal(term, float_bits(candidate, type))):
            break
    bits = path.pinned.get(term, term).value
    if bits is None:
        raise CannotFollow("it computes with a float constant that can have any value")
    return bits


def _is_number(item: object) -> bool:
    return isinstance(item, int | float)


def _on_value(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Real, *others: Any) -> Any:
        plain = [float(item) if type(item) is Real else int(item) if type(item) is Integer else item for item in others]
        return function(*plain, float(self)) if is_reflected else function(float(self), *plain)

    return method


class Real:
    """The bits of a float constant. Like `Integer` it is no subclass, so nothing reads it without `__float__`."""

    def __init__(self, term: Term, type: Type) -> None:
        if str(type) not in IEEE_FORMATS:
            raise CannotFollow(f"it reads a constant of {type}, which z3 lacks")
        self.term, self.type = term, type
        self._sign, self._infinity = 1 << term.width - 1, infinity(type).value or 0
        self._fraction = (self._infinity & -self._infinity).bit_length() - 1
        self._is_negative, size = sign_and_size(term)
        self._size = Integer.reading(size, False)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float

    @staticmethod
    def reading(term: Term, type: Type) -> Any:
        return Real(term, type) if term.value is None else as_float(term.value, type)

    def is_nan(self) -> bool:
        return bool(self._size > self._infinity)

    def is_infinite(self) -> bool:
        return bool(self._size == self._infinity)

    def is_finite(self) -> bool:
        return bool(self._size < self._infinity)

    def is_negative(self) -> bool:
        return current.get().decide(self._is_negative)

    def is_integer(self) -> bool:
        return self.is_finite() and self._halves() & 1 == 0

    def _signed(self, size: Any) -> Any:
        return choose(self._is_negative, -size, size)

    def _halves(self) -> Any:
        """Twice the whole part of a finite magnitude, and one more if there is a fraction."""
        bias = (self._infinity >> self._fraction) // 2
        exponent = self._size >> self._fraction
        is_moderate = bias > _MODERATE and not current.get().allows(Integer.of(bias + _MODERATE).is_below(exponent))
        width = (_MODERATE if is_moderate else bias) + self._fraction + 3
        is_small = exponent.is_below(bias)
        significand = (self._size & (1 << self._fraction) - 1) | 1 << self._fraction
        scaled = terms.binary("bvshl", significand.bits(width), Integer.of(exponent - bias).bits(width))
        fixed = Integer(scaled, 0, (1 << width - 1) - 1)
        has_fraction = terms.invert(Integer.of(fixed & (1 << self._fraction) - 1).equals(0))
        large = (fixed >> self._fraction << 1) + choose(has_fraction, 1, 0)
        return choose(is_small, choose(self._size.equals(0), 0, 1), large)

    def truncated(self) -> Any:
        if not self.is_finite():
            return int(math.nan if self.is_nan() else math.inf)
        return self._signed(self._halves() >> 1)

    def _compare(self, other: Any, relation: Callable[[Any, Any], Any]) -> Any:
        if not _is_number(other):
            return NotImplemented if type(other).__module__ != "numpy" else relation(float(self), other)
        if type(other) is Real and other.type != self.type:
            return relation(float(self), float(other))
        if self.is_nan() or (other.is_nan() if type(other) is Real else type(other) is not Integer and other != other):
            return False
        if type(other) is Real and other.term is self.term:
            return relation(0, 0)
        if type(other) is Real:
            return relation(self._signed(self._size), other._signed(other._size))
        if type(other) is Integer:
            if self.is_infinite():
                return relation(-1 if self.is_negative() else 1, 0)
            return relation(self._signed(self._halves()), other * 2)
        # Floats of one sign are in the order of their bits, and `other` is one of them or lies between two.
        nearest = float_bits(other, self.type)
        bits = nearest.value or 0
        value = as_float(bits, self.type)
        if relation is operator.eq and value == other != 0:
            return current.get().decide(terms.equal(self.term, nearest))
        place = 2 * (bits if bits < self._sign else self._sign - bits) + (value < other) - (value > other)
        return relation(self._signed(self._size) * 2, place)

    def __eq__(self, other: object) -> Any:
        return self._compare(other, operator.eq)

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, operator.le)

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, operator.ge)

    def __bool__(self) -> bool:
        return bool(self._size != 0)

    def __neg__(self) -> Real:
        return Real(terms.binary("bvxor", self.term, terms.constant(self._sign, self.term.width)), self.type)

    def __abs__(self) -> Real:
        return Real(terms.binary("bvand", self.term, terms.constant(self._sign - 1, self.term.width)), self.type)

    def __float__(self) -> float:
        return as_float(plain_bits(self.term, self.type), self.type)

    def __getattr__(self, name: str) -> Any:
        return getattr(float(self) if hasattr(float, name) else 0.0, name)

    __hash__, __repr__, __format__ = _on_value(hash), _on_value(repr), _on_value(format)
    __int__, __round__ = _on_value(int), _on_value(round)


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    setattr(Real, f"__{_name}__", _on_value(getattr(operator, _name)))
    setattr(Real, f"__r{_name}__", _on_value(getattr(operator, _name), is_reflected=True))


def copysign(size: Any, sign: Any) -> Any:
    is_negative = sign.is_negative() if type(sign) is Real else math.copysign(1, sign) < 0
    size = abs(size if type(size) is Real else float(size))
    return -size if is_negative else size
