"""Unknown integers that behave as Python's do. A comparison gives a plain bool, and so splits the path."""

from __future__ import annotations

import math
from builtins import max, min  # noqa: UP029  These stay the plain ones while a rule runs.
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from rewright.semantics.proof import terms
from rewright.semantics.proof.paths import current
from rewright.semantics.proof.terms import Term

_LONGEST_SHIFT = 130


def _bits(low: int, high: int) -> int:
    return max((~bound if bound < 0 else bound).bit_length() for bound in (low, high)) + 1


class Integer:
    """A signed term that is wide enough never to wrap, with bounds that keep it as narrow as can be.

    It is no subclass of int, so nothing can read it as a number without `__index__`, which tries each value.
    """

    def __init__(self, term: Term, low: int | None = None, high: int | None = None) -> None:
        half = 1 << term.width - 1
        self.low, self.high = -half if low is None else low, half - 1 if high is None else high
        self.term = terms.resize(term, _bits(self.low, self.high), True)
        self.summands: tuple[Integer, Integer] | None = None

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return int

    @staticmethod
    def of(value: Any) -> Integer:
        if type(value) is Integer:
            return value
        value = value.__index__()
        return Integer(terms.constant(value, _bits(value, value)), value, value)

    @staticmethod
    def reading(term: Term, signed: bool) -> Any:
        """The number that some bits stand for: a plain one, if they are known."""
        if term.value is not None:
            return terms.as_signed(term.value, term.width) if signed else term.value
        return Integer(term) if signed else Integer(terms.resize(term, term.width + 1, False), 0, (1 << term.width) - 1)

    def bits(self, width: int) -> Term:
        return terms.resize(self.term, width, True)

    def _combine(self, name: str, other: Integer, *extremes: int) -> Any:
        low, high = min(extremes), max(extremes)
        if low == high:
            return low
        width = max(_bits(low, high), self.term.width, other.term.width)
        return Integer(terms.binary(name, self.bits(width), other.bits(width)), low, high)

    def __add__(self, value: Any) -> Any:
        other = Integer.of(value)
        total = self._combine("bvadd", other, self.low + other.low, self.high + other.high)
        if type(total) is Integer:
            total.summands = (self, other)
        return total

    def __sub__(self, value: Any) -> Any:
        other = Integer.of(value)
        return self._combine("bvsub", other, self.low - other.high, self.high - other.low)

    def __mul__(self, value: Any) -> Any:
        other = Integer.of(value)
        return self._combine("bvmul", other, *(a * b for a in (self.low, self.high) for b in (other.low, other.high)))

    def __mod__(self, value: Any) -> Any:
        other = Integer.of(value)
        if other.low == other.high > 0:
            if self.low >= 0 and self.high < other.low:
                return self
            # A solver takes minutes to find that a remainder distributes over a wide sum.
            if self.summands and self.term.width > other.term.width + 2:
                first, second = (Integer.of(part % other) for part in self.summands)
                return Integer(terms.residue(Integer.of(first + second).term, other.low), 0, other.low - 1)
            return Integer(terms.residue(self.term, other.low), 0, other.low - 1)
        if not other:
            raise ZeroDivisionError("integer modulo by zero")
        return self._combine("bvsmod", other, min(other.low + 1, 0), max(other.high - 1, 0))

    def __floordiv__(self, value: Any) -> Any:
        other, size = Integer.of(value), max(-self.low, self.high)
        return Integer.of(self - self % other)._combine("bvsdiv", other, -size, size)

    def __divmod__(self, value: Any) -> tuple[Any, Any]:
        return self // value, self % value

    def _bitwise(self, name: str, value: Any) -> Any:
        other = Integer.of(value)
        half = 1 << max(self.term.width, other.term.width) - 1
        masks = [side.high for side in (self, other) if side.low >= 0]
        if name == "bvand" and masks:
            return self._combine(name, other, 0, min(masks))
        return self._combine(name, other, 0 if len(masks) == 2 else -half, half - 1)

    def __and__(self, value: Any) -> Any:
        return self._bitwise("bvand", value)

    def __or__(self, value: Any) -> Any:
        return self._bitwise("bvor", value)

    def __xor__(self, value: Any) -> Any:
        return self._bitwise("bvxor", value)

    def __lshift__(self, value: Any) -> Any:
        if value < 0:
            raise ValueError("negative shift count")
        other = Integer.of(value)
        if other.high > _LONGEST_SHIFT and other <= _LONGEST_SHIFT:
            other = Integer(other.term, 0, _LONGEST_SHIFT)
        elif other.high > _LONGEST_SHIFT:
            other = Integer.of(other.__index__())
        amounts = (max(other.low, 0), other.high)
        return self._combine("bvshl", other, *(bound << by for bound in (self.low, self.high) for by in amounts))

    def __rshift__(self, value: Any) -> Any:
        if value < 0:
            raise ValueError("negative shift count")
        other = Integer.of(value)
        amounts = (max(other.low, 0), other.high)
        return self._combine("bvashr", other, *(bound >> by for bound in (self.low, self.high) for by in amounts))

    def __pow__(self, value: Any) -> Any:
        return math.prod([self] * value.__index__())

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__

    def __rsub__(self, value: int) -> Any:
        return Integer.of(value) - self

    def __rmod__(self, value: int) -> Any:
        return Integer.of(value) % self

    def __rfloordiv__(self, value: int) -> Any:
        return Integer.of(value) // self

    def __rdivmod__(self, value: int) -> Any:
        return divmod(Integer.of(value), self)

    def __rlshift__(self, value: int) -> Any:
        return Integer.of(value) << self

    def __rrshift__(self, value: int) -> Any:
        return Integer.of(value) >> self

    def __rpow__(self, value: int) -> Any:
        return value ** self.__index__()

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return Integer(terms.invert(self.term), ~self.high, ~self.low)

    def __abs__(self) -> Any:
        if self.low >= 0:
            return self
        width = self.term.width + 1
        zero, term = terms.constant(0, width), self.bits(width)
        size = terms.select(terms.less(term, zero, True), terms.binary("bvsub", zero, term), term)
        return Integer(size, 0, max(-self.low, self.high))

    def bit_length(self) -> Any:
        size = abs(self)
        width = size.term.width + 1
        leading = terms.count_bits("ctlz", size.bits(width))
        return Integer(terms.binary("bvsub", terms.constant(width, width), leading), 0, size.high.bit_length())

    def bit_count(self) -> Any:
        size = abs(self).term
        return Integer(terms.count_bits("ctpop", size), 0, size.width - 1)

    def equals(self, value: Any) -> Term:
        other = Integer.of(value)
        if self.high < other.low or other.high < self.low:
            return terms.FALSE
        width = max(self.term.width, other.term.width)
        return terms.equal(self.bits(width), other.bits(width))

    def is_below(self, value: Any) -> Term:
        other = Integer.of(value)
        if self.high < other.low or other.high <= self.low:
            return terms.constant(self.high < other.low, 1)
        width = max(self.term.width, other.term.width)
        return terms.less(self.bits(width), other.bits(width), True)

    def __eq__(self, value: object) -> bool:
        if type(value) is float:
            return value.is_integer() and self == int(value)
        if isinstance(value, int):
            return current.get().decide(self.equals(value))
        return self == int(value) if isinstance(value, Integral) else NotImplemented

    def __lt__(self, value: Any) -> bool:
        if type(value) is float:
            return self < math.ceil(value) if math.isfinite(value) else value > 0
        return NotImplemented if isinstance(value, float) else current.get().decide(self.is_below(value))

    def __gt__(self, value: Any) -> bool:
        if type(value) is float:
            return self > math.floor(value) if math.isfinite(value) else value < 0
        return NotImplemented if isinstance(value, float) else current.get().decide(Integer.of(value).is_below(self))

    def __le__(self, value: Any) -> bool:
        return self < value or self == value if isinstance(value, float) else not self > value

    def __ge__(self, value: Any) -> bool:
        return self > value or self == value if isinstance(value, float) else not self < value

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        return current.get().value(self.term)

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __format__(self, spec: str) -> str:
        return format(self.__index__(), spec)

    def __repr__(self) -> str:
        return str(self.__index__())


def choose(condition: Term, then: Any, otherwise: Any) -> Any:
    """One of two integers, without splitting the path."""
    if condition.value is not None or (type(then) is type(otherwise) is int and then == otherwise):
        return then if condition.value else otherwise
    a, b = Integer.of(then), Integer.of(otherwise)
    width = max(a.term.width, b.term.width)
    return Integer(terms.select(condition, a.bits(width), b.bits(width)), min(a.low, b.low), max(a.high, b.high))


def extremum(values: Sequence[Any], greatest: bool) -> Any:
    """`max` or `min`, without splitting the path."""
    best = values[0]
    for value in values[1:]:
        a, b = Integer.of(best), Integer.of(value)
        best, pick = choose(a.is_below(b) if greatest else b.is_below(a), value, best), max if greatest else min
        if type(best) is Integer:
            best = Integer(best.term, pick(a.low, b.low), pick(a.high, b.high))
    return best


def bits_of(value: Any, width: int) -> Term:
    """The low bits of a plain or an unknown integer."""
    return value.bits(width) if type(value) is Integer else terms.constant(int(value), width)
