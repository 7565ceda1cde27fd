"""Loops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, cast

from rewright.define.lanes import Lanes
from rewright.define.meaning import Again, Evaluator
from rewright.define.traits.effects import Allocates, Reads, Speculatable, Writes
from rewright.define.traits.flow import Edge, RegionFlow
from rewright.ir import Op, Region, Type, Value
from rewright.ir.errors import NoMatch


class LoopLike(Op):
    """Runs its regions any number of times. What is the same on every trip may be computed before it."""

    def surely_runs(self, region: Region) -> bool:
        """Whether the region is known to run at least once, and before any other."""
        return False


class Loop(RegionFlow, LoopLike, Speculatable):
    """Runs its first region for each value of a counter, which is that region's first argument.

    A step that is not positive, in a loop that runs, and a counter that overflows are undefined behaviour.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        if "takes" in vars(cls) and cls.takes_each is Loop.takes_each:
            cls.takes_each = RegionFlow.takes_each  # type: ignore[method-assign]
        super().__init_subclass__(**options)

    def bounds(self) -> tuple[Value | int | None, Value | int | None, Value | int]:
        """The counter's first value, its exclusive limit and its step. None is neither a value nor a constant."""
        raise NotImplementedError

    def initial_values(self) -> Sequence[Value]:
        """What the region's other arguments start as. The terminator's operands follow them, and end as results."""
        raise NotImplementedError

    def set_initial_values(self, values: Sequence[Value]) -> None:
        """Gives it fewer initial values. Without this method, it keeps carrying those that it does not need."""
        raise NoMatch

    def result_types(self) -> Sequence[Type]:
        """The results have the types of the initial values."""
        return [value.type for value in self.initial_values()]

    def is_transparent(self) -> bool:
        """Whether it does nothing but run one block, so that copies of that block can take its place."""
        regions = self.regions
        return len(regions) == 1 and len(regions[0].blocks) == 1 and not isinstance(self, Reads | Writes | Allocates)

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

    def surely_runs(self, region: Region) -> bool:
        return region == self.regions[0] and bool(self.trip_count())

    def is_speculatable(self) -> bool:
        """A bound that is poison is undefined behaviour."""
        initial = set(self.initial_values())
        bounds = [*self.bounds(), *[value for value in self.operands if value not in initial]]
        return self.trip_count() is not None and all(not isinstance(v, Value) or v.splat is not None for v in bounds)

    def flow(self) -> Sequence[Edge]:
        body = self.regions[0]
        initial, carried, yielded = self.initial_values(), body.arguments[1:], body.entry.terminator.operands
        return (
            Edge(None, None, initial, self.results),
            Edge(None, body, initial, carried),
            Edge(body, body, yielded, carried),
            Edge(body, None, yielded, self.results),
        )

    def takes(self, edge: Edge, constants: Sequence[int | None]) -> bool:
        return Loop.takes_each(self, [edge], constants)[0]

    def takes_each(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
        """The trip count decides the edges of the first region. Those of any other region can always be taken."""
        body, source = self.regions[0], edges[0].source
        if source is None:
            trips = self.trip_count(dict(zip(self.operands, constants)))
            return [trips is None or edge.target != (body if trips == 0 else None) for edge in edges]
        repeats = source != body or self.trip_count() != 1
        return [repeats or edge.target != body for edge in edges]

    def iterate(self, first: int, limit: int, step: int, values: Sequence[Any], run: Evaluator) -> Sequence[Any]:
        """Runs the loop on these bounds and initial values, and gives its results. A `meaning` can end with this."""
        body = self.regions[0]
        type, signed = body.arguments[0].type, not self.is_unsigned()
        top = (1 << type.width - signed) - 1
        # Only comparisons and sums of the bounds run in the core, so the rare cases are told apart by those.
        if step <= 0 or limit > min(top, 2**63 - 1) - (step - 1):
            if step <= 0 and first < limit:
                run.undefined(f"has a step of {step}, which is not positive")
            if first < limit and range(first, limit, step)[-1] + step > top:
                run.undefined("has a counter that overflows")
        start, end, stride = run.lanes(first, type), run.lanes(limit, type), run.lanes(step, type)

        def turn(counter: Lanes, *values: Any) -> Any:
            if not counter.lt(end, signed).to_int():
                return values
            results = run.region(body, [counter, *values])
            return Again([counter + stride, *results])

        return cast("Sequence[Any]", run.repeat(turn, [start, *values]))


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
