"""Lattices of facts about integers of one width. A fact about a vector or tensor holds of each lane but poison."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.ir import Value

_WIDENING_STOPS = (0, 7, 8, 15, 16, 31, 32)
"""A bound that keeps moving tries the limits of the usual types before that of its own."""


def bits_of(number: int, signed: bool) -> int:
    """The least width that holds a number. Zero needs one bit, and the signed reading counts the sign."""
    return max(number, ~number).bit_length() + 1 if signed else (number | 1).bit_length()


def _integer_width(value: Value) -> int:
    """What is not made of integers has no bits to know."""
    type = value.type
    return 0 if type.element.is_float else type.width


def _next_stop(bound: int, limit: int) -> int:
    for bits in _WIDENING_STOPS:
        if bound < 1 << bits:
            return min((1 << bits) - 1, limit)
    return limit


class Interval(NamedTuple):
    """Inclusive bounds on an integer, in its signed and in its unsigned reading. Both hold at once."""

    width: int
    smin: int
    smax: int
    umin: int
    umax: int

    @classmethod
    def unknown(cls, value: Value) -> Interval:
        return Interval.full(_integer_width(value))

    @staticmethod
    def full(width: int) -> Interval:
        """Every integer of this width."""
        ones = (1 << width) - 1
        return Interval(width, (ones >> 1) - ones, ones >> 1, 0, ones)

    @staticmethod
    def between(low: int, high: int, width: int) -> Interval:
        """The integers from `low` to `high`, of any size, once they have wrapped around to this width."""
        ones = (1 << width) - 1
        greatest = ones >> 1
        if low >= 0 and high <= greatest:
            return Interval(width, low, high, low, high)
        least = greatest - ones
        smin, umin = ((low - least) & ones) + least, low & ones
        smax, umax = smin + (high - low), umin + (high - low)
        if smax > greatest:
            smin, smax = least, greatest
        if umax > ones:
            umin, umax = 0, ones
        return Interval(width, smin, smax, umin, umax)

    @staticmethod
    def around(numbers: Sequence[int], width: int) -> Interval:
        """The integers from the least of these to the greatest."""
        return Interval.between(min(numbers), max(numbers), width)

    def is_valid(self) -> bool:
        """Whether the bounds are in order, and within the width."""
        full = Interval.full(self.width)
        return full.smin <= self.smin <= self.smax <= full.smax and 0 <= self.umin <= self.umax <= full.umax

    def holds(self, number: int) -> bool:
        """Whether the integer with the low bits of `number` is within the bounds."""
        _, least, _, _, ones = Interval.full(self.width)
        return self.smin <= ((number - least) & ones) + least <= self.smax and self.umin <= number & ones <= self.umax

    def bounds(self, signed: bool) -> tuple[int, int]:
        """The least and the greatest value in one reading."""
        return (self.smin, self.smax) if signed else (self.umin, self.umax)

    def bits(self, signed: bool) -> int:
        """The least width from which an extension of this kind gives every value back."""
        width, smin, smax, _, umax = self
        # Exclusive or with the sign leaves the bits that differ from it.
        return ((smin ^ smin >> width) | (smax ^ smax >> width)).bit_length() + 1 if signed else bits_of(umax, False)

    def constant(self) -> int | None:
        """The only value, read as signed, if there is only one."""
        return self.smin if self.smin == self.smax else None

    def join(self, other: Interval) -> Interval:
        smin, smax = min(self.smin, other.smin), max(self.smax, other.smax)
        return Interval(self.width, smin, smax, min(self.umin, other.umin), max(self.umax, other.umax))

    def meet(self, other: Interval) -> Interval:
        """What holds where both do. If that is nowhere, any answer is true, and it is this one."""
        smin, smax = max(self.smin, other.smin), min(self.smax, other.smax)
        umin, umax = max(self.umin, other.umin), min(self.umax, other.umax)
        return Interval(self.width, smin, smax, umin, umax) if smin <= smax and umin <= umax else self

    def widen(self, newer: Interval) -> Interval:
        full = Interval.full(self.width)
        width, smin, smax, umin, umax = self
        if newer.smin < smin:
            smin = 0 if newer.smin >= 0 else ~_next_stop(~newer.smin, full.smax)
        if newer.smax > smax:
            smax = _next_stop(newer.smax, full.smax)
        if newer.umax > umax:
            umax = _next_stop(newer.umax, full.umax)
        return Interval(width, smin, smax, 0 if newer.umin < umin else umin, umax)

    def known_bits(self) -> KnownBits:
        """The leading bits that all values share."""
        varying = (1 << (self.umin ^ self.umax).bit_length()) - 1
        return KnownBits.but_for(self.umin, varying, self.width)

    def __str__(self) -> str:
        if self.width == 0:
            return "no integer"
        signed, unsigned = f"[{self.smin}, {self.smax}]", f"[{self.umin}, {self.umax}]"
        return signed if signed == unsigned else f"signed {signed}, unsigned {unsigned}"


class KnownBits(NamedTuple):
    """Masks of the bits of an integer that are always 0, and of those that are always 1."""

    width: int
    zeros: int
    ones: int

    @classmethod
    def unknown(cls, value: Value) -> KnownBits:
        return KnownBits(_integer_width(value), 0, 0)

    @staticmethod
    def but_for(number: int, varying: int, width: int) -> KnownBits:
        """The bits of `number`, but for those in the mask `varying`. Both may have any size and sign."""
        known = ~varying & ((1 << width) - 1)
        return KnownBits(width, ~number & known, number & known)

    @property
    def varying(self) -> int:
        """The mask of the bits that are not known."""
        return ((1 << self.width) - 1) ^ (self.zeros | self.ones)

    def is_valid(self) -> bool:
        """Whether the masks are disjoint, and within the width."""
        return self.zeros & self.ones == 0 and (self.zeros | self.ones) >> self.width == 0

    def holds(self, number: int) -> bool:
        """Whether the low bits of `number` are as they are known to be."""
        return (number & self.zeros) | (~number & self.ones) == 0

    def constant(self) -> int | None:
        """The only value, read as signed, if there is only one."""
        return self.interval().smin if self.varying == 0 else None

    def join(self, other: KnownBits) -> KnownBits:
        return KnownBits(self.width, self.zeros & other.zeros, self.ones & other.ones)

    def widen(self, newer: KnownBits) -> KnownBits:
        """Joins may lose one bit at a time, which takes too long in a very wide integer."""
        joined = self.join(newer)
        return joined if self.width <= 256 or joined == self else KnownBits(self.width, 0, 0)

    def and_with(self, other: KnownBits) -> KnownBits:
        """What is known of the bitwise and."""
        return KnownBits(self.width, self.zeros | other.zeros, self.ones & other.ones)

    def or_with(self, other: KnownBits) -> KnownBits:
        """What is known of the bitwise or."""
        return KnownBits(self.width, self.zeros & other.zeros, self.ones | other.ones)

    def xor_with(self, other: KnownBits) -> KnownBits:
        """What is known of the bitwise exclusive or."""
        return KnownBits.but_for(self.ones ^ other.ones, self.varying | other.varying, self.width)

    def interval(self) -> Interval:
        """The tightest bounds on the integers with these bits."""
        sign, least, greatest = (1 << self.width) >> 1, self.ones, self.ones | self.varying
        smin = (least & ~sign) - (greatest & sign)
        return Interval(self.width, smin, (greatest & ~sign) - (least & sign), least, greatest)

    def __str__(self) -> str:
        if self.width == 0:
            return "no integer"
        positions = reversed(range(self.width))
        return "".join("0" if self.zeros >> at & 1 else "1" if self.ones >> at & 1 else "?" for at in positions)
