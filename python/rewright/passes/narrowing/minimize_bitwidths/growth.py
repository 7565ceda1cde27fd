"""How a value differs from an accumulator that it was computed from, which lets trip counts bound the accumulator.

All sums are taken modulo the width, so a bound is true even where the program wraps around.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewright.ir import Value
from rewright.passes.narrowing.minimize_bitwidths.places import Place
from rewright.passes.narrowing.minimize_bitwidths.weights import Products
from rewright.rewrite.lattices import Interval

_MOST_BASES = 4
"""A value is compared with only so many accumulators, which keeps the time linear."""

Lanes = Place | bool
"""Which lane of the accumulator a lane comes from: True for the same, False for any, or else the one at a place.

In a tensor, a place says that only the elements there have changed, each from its own earlier value.
"""


def shifted(bounds: Interval, low: int, high: int) -> Interval:
    signed = Interval.between(bounds.smin + low, bounds.smax + high, bounds.width)
    return signed.meet(Interval.between(bounds.umin + low, bounds.umax + high, bounds.width))


def either(first: Interval | None, second: Interval | None) -> Interval | None:
    return second if first is None else first if second is None else first.join(second)


def ends(bounds: Interval) -> tuple[int, int]:
    """The bounds in the reading that has them closer together."""
    return bounds.bounds(bounds.smax - bounds.smin <= bounds.umax - bounds.umin)


def _common(first: Lanes, second: Lanes) -> Lanes:
    return second if first is True else first if second is True or first == second else False


class Growth(NamedTuple):
    """Each lane is a lane of the accumulator plus `low` to `high` plus the `products`, or else is within `other`."""

    low: int = 0
    high: int = 0
    products: Products | None = None
    other: Interval | None = None
    lanes: Lanes = True
    since: int = 0
    """Where in the text the accumulator was read, if it is a buffer."""

    def plain(self) -> Growth:
        """The same without `products`."""
        if self.products is None:
            return self
        low, high = self.products.bounds()
        return Growth(self.low + low, self.high + high, None, self.other, self.lanes, self.since)

    def plus(self, term: Interval, negated: bool, products: Products | None) -> Growth:
        """With a term added, of which `products` may tell more than its bounds do."""
        low, high = ends(term)
        if negated:
            low, high = -high, -low
        other = None if self.other is None else shifted(self.other, low, high)
        if products is not None and self.products is None:
            return Growth(self.low, self.high, products, other, self.lanes, self.since)
        return Growth(self.low + low, self.high + high, self.products, other, self.lanes, self.since)

    def at(self, lanes: Lanes) -> Growth:
        return Growth(self.low, self.high, self.products, self.other, _common(self.lanes, lanes), self.since)

    def or_within(self, bounds: Interval) -> Growth:
        return Growth(self.low, self.high, self.products, either(self.other, bounds), self.lanes, self.since)

    def union(self, growth: Growth) -> Growth:
        first, second = (self, growth) if self.products is not None else (growth, self)
        second = second.plain()
        low, high, lanes = min(first.low, second.low), max(first.high, second.high), _common(first.lanes, second.lanes)
        return Growth(
            low, high, first.products, either(first.other, second.other), lanes, min(first.since, second.since)
        )

    def repeated(self, times: int, products: Products | None) -> Growth:
        """After up to so many steps like this one, whose products add up to these."""
        low, high = min(self.low, 0) * times, max(self.high, 0) * times
        total = Growth(low, high, products, None, self.lanes, self.since)
        if self.other is None:
            return total
        # A lane that has started again from another value has one step fewer to go.
        rest = Growth(low - min(self.low, 0), high - max(self.high, 0), products).reached_from(self.other)
        return total.or_within(rest) if times else total

    def reached_from(self, start: Interval) -> Interval:
        """The bounds of the value, given those of the accumulator."""
        low, high, _, other, _, _ = self.plain()
        reached = shifted(start, low, high)
        return reached if other is None else reached.join(other)

    def after(self, earlier: Growth) -> Growth:
        """This growth on top of an earlier one."""
        if self.products is not None:
            earlier = earlier.plain()
        other = self.other if earlier.other is None else self.reached_from(earlier.other)
        products = earlier.products if self.products is None else self.products
        lanes = _common(earlier.lanes, self.lanes)
        return Growth(earlier.low + self.low, earlier.high + self.high, products, other, lanes, earlier.since)


Growths = Mapping[Value, Growth]
"""By accumulator: a value that a loop carries, the output of a linalg op as its body sees it, or a buffer."""


def bases_of(growths: Sequence[Growths]) -> list[Value]:
    """The accumulators of several values, with the first of each if there are too many."""
    bases = {base: None for table in growths for base in list(table)[:1]}
    bases.update({base: None for table in growths for base in table})
    return list(bases)[:_MOST_BASES]


def one_of(growths: Sequence[Growths], bounds: Sequence[Interval], lanes: Lanes = True) -> dict[Value, Growth]:
    """The growths of a value whose lanes each come from one of several values, with these growths and bounds."""
    found = {}
    for base in bases_of(growths):
        related = [table[base] for table in growths if base in table]
        growth = related[0]
        for more in related[1:]:
            growth = growth.union(more)
        for table, fact in zip(growths, bounds):
            if base not in table:
                growth = growth.or_within(fact)
        found[base] = growth.at(lanes)
    return found
