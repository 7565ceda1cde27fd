"""Bounds on all that a local buffer ever holds, from what is written to it."""

from __future__ import annotations

from typing import NamedTuple

from rewright.define import Loop
from rewright.ir import Block, Op, Value
from rewright.passes.narrowing.minimize_bitwidths.growth import Growth, shifted
from rewright.passes.narrowing.minimize_bitwidths.knowledge import UNBOUNDED, Knowledge
from rewright.passes.narrowing.minimize_bitwidths.places import Place
from rewright.passes.narrowing.minimize_bitwidths.storage import Choice
from rewright.rewrite.lattices import Interval

_DEEPEST = 32
"""A write inside more loops than this is not counted, which keeps the time linear."""


class Update(NamedTuple):
    """What one op writes. With a growth, it adds to what it has read from the same buffer."""

    op: Op
    bounds: Interval
    growth: Growth | None


class Writes(NamedTuple):
    updates: list[Update]
    resets: dict[tuple[Block, Place | bool], int]
    """Where in the text a block first overwrites a place, or with True all of the buffer."""


def _is_reset(writes: Writes, block: Block, growth: Growth) -> bool:
    return any(writes.resets.get((block, place), growth.since) < growth.since for place in (True, growth.lanes))


def _total(known: Knowledge, buffer: Value, writes: Writes, op: Op, growth: Growth, in_place: bool) -> Growth:
    """What all runs of an update add to one element, since that was last overwritten."""
    growth = growth.repeated(1, growth.products) if in_place else growth.at(False).plain().repeated(1, None)
    for _ in range(_DEEPEST):
        block, holder = op.block, op.block.parent
        if in_place and _is_reset(writes, block, growth):
            return growth
        if len(block.region.blocks) > 1:
            break
        if block == buffer.block:
            return growth
        if not isinstance(holder, Choice):
            growth = known.repeat(growth if isinstance(holder, Loop) else growth.at(False), holder)
        op = holder
    return growth.plain().repeated(UNBOUNDED, None)


def contents(known: Knowledge, buffer: Value, writes: Writes) -> Interval:
    """An element that has not been written is poison, and counts as 0."""
    written = start = Interval.between(0, 0, buffer.type.width)
    in_place = all(growth is None or growth.lanes is not False for _, _, growth in writes.updates)
    low = high = 0
    for op, bounds, growth in writes.updates:
        written = written.join(bounds)
        if growth is None:
            start = start.join(bounds)
            continue
        start = start if growth.other is None else start.join(growth.other)
        total = _total(known, buffer, writes, op, growth, in_place).plain()
        low, high = low + total.low, high + total.high
    return written.meet(shifted(start, low, high))
