"""What has been found out about a function's integers, beyond what the solver's analyses say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Loop
from rewright.ir import Op, Value
from rewright.passes.narrowing._trips import Repeating, most_trips, trips_by_counter
from rewright.passes.narrowing.int_range_optimizations import bounds_of
from rewright.passes.narrowing.minimize_bitwidths.growth import Growth, Growths, Lanes, one_of
from rewright.passes.narrowing.minimize_bitwidths.places import Place, extent_along
from rewright.rewrite.lattices import Interval

UNBOUNDED = 1 << 256
"""Stands for any number of trips, since no program lives to make more."""


class Knowledge(NamedTuple):
    """Each bound is true when it is added, so the search for better ones can stop at any time."""

    bounds: dict[Value, Interval]
    """Only those that are tighter than the solver's."""
    growths: dict[Value, dict[Value, Growth]]
    outdated: set[Value]
    """The values whose bounds got tighter after they had been used."""

    def of(self, value: Value) -> Interval:
        return self.bounds.get(value) or bounds_of(value) or Interval.unknown(value)

    def tighten(self, value: Value, bounds: Interval) -> bool:
        """Returns whether that says anything new."""
        old = self.of(value)
        new = old.meet(bounds)
        if new != old:
            self.bounds[value] = new
        return new != old

    def tighten_late(self, value: Value, bounds: Interval) -> None:
        if self.tighten(value, bounds):
            self.outdated.add(value)

    def growths_of(self, value: Value) -> Growths:
        return self.growths.get(value) or {}

    def join(self, values: Sequence[Value]) -> Interval:
        bounds = self.of(values[0])
        for value in values[1:]:
            bounds = bounds.join(self.of(value))
        return bounds

    def choose(self, result: Value, sources: Sequence[Value], lanes: Lanes = True) -> None:
        """Notes the growths of a value whose lanes each come from one of some others."""
        if any(source in self.growths for source in sources):
            growths = [self.growths_of(source) for source in sources]
            self.growths[result] = one_of(growths, [self.of(source) for source in sources], lanes)

    def merge(self, result: Value, sources: Sequence[Value], lanes: Lanes = True) -> None:
        """Notes its bounds too."""
        self.tighten(result, self.join(sources))
        self.choose(result, sources, lanes)

    def least_step(self, loop: Loop) -> int:
        step = loop.bounds()[2]
        return max(self.of(step).smin if isinstance(step, Value) else step, 1)

    def trips(self, op: Op) -> int:
        """The most times that a `Repeating` op runs its body."""
        if not isinstance(op, Loop):
            total = 1
            for count in trips_by_counter(op) if isinstance(op, Repeating) else [None]:
                total *= UNBOUNDED if count is None else count
            return min(total, UNBOUNDED)
        if (trips := most_trips(op)) is not None:
            return trips
        low, high = self.of(op.regions[0].arguments[0]).bounds(not op.is_unsigned())
        return (high - low) // self.least_step(op) + 1

    def repeat(self, growth: Growth, loop: Op, left_out: int = 0) -> Growth:
        """The growth over all trips of a loop but some, given that of one trip."""
        trips, products, lanes = max(self.trips(loop) - left_out, 0), growth.products, growth.lanes
        if not isinstance(loop, Loop) or lanes is False:
            return growth.plain().repeated(trips, None)
        counter = loop.regions[0].arguments[0]
        extent = extent_along(lanes, counter) if isinstance(lanes, Place) else None
        if extent is None or extent > self.least_step(loop):
            return growth.repeated(trips, None if products is None else products.over(loop, counter, trips))
        # Each element is in one trip's place at most.
        return growth.repeated(min(trips, 1), products if products is None or extent > 1 else products.for_one(counter))
