"""Counted loops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from rewright.define.traits.flow import RegionFlow
from rewright.ir import Value


class Loop(RegionFlow):
    """Runs its first region for each value of a counter, which is that region's first argument."""

    def bounds(self) -> tuple[Value | int | None, Value | int | None, Value | int]:
        """The counter's first value, its exclusive limit and its step. None is neither a value nor a constant."""
        raise NotImplementedError

    def initial_values(self) -> Sequence[Value]:
        """What the region's other arguments start as. The terminator's operands follow them, and end as results."""
        raise NotImplementedError

    def is_unsigned(self) -> bool:
        """Whether the bounds are read as unsigned."""
        return False

    def trip_count(self, known: Mapping[Value, int | None] | None = None) -> int | None:
        """How often the body runs, from constant bounds or the `known` values. None too if the counter would wrap."""
        first, limit, step = self.bounds()
        if first is not None and first == limit:
            return 0
        if isinstance(first, Value):
            first = first.splat if known is None else known.get(first)
        if isinstance(limit, Value):
            limit = limit.splat if known is None else known.get(limit)
        if first is None or limit is None:
            return None
        stride = step if not isinstance(step, Value) else step.splat if known is None else known.get(step)
        return _trip_count(first, limit, stride, self.regions[0].arguments[0].type.width, self.is_unsigned())


@lru_cache(maxsize=1024)
def _trip_count(first: int, limit: int, step: int | None, width: int, is_unsigned: bool) -> int | None:
    span = 1 << width
    lowest = 0 if is_unsigned else -span // 2
    first, limit, step = [(number - lowest) % span + lowest for number in (first, limit, step or 0)]
    if first >= limit:
        return 0
    if step <= 0:
        return None
    count = (limit - first + step - 1) // step
    return count if first + count * step < lowest + span else None
