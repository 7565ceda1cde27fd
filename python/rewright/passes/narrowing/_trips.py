"""How often the body of a loop or of a linalg op runs."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import Loop
from rewright.dialects import affine, arith, linalg, scf, tensor
from rewright.ir import DYNAMIC, Op, Value

NOMINAL_SIZE = 64
"""What a dynamic dimension or an unknown number of trips counts as in a cost."""

Repeating = Loop | linalg.Structured | scf.While | scf.Parallel | scf.Forall | affine.Parallel | tensor.Generate


def nominal_product(sizes: Sequence[int | None]) -> int:
    return math.prod([NOMINAL_SIZE if size is None or size == DYNAMIC else size for size in sizes])


def number_of(bound: Value | int | None) -> int | None:
    number: int | None = bound.splat if isinstance(bound, Value) else bound
    return number


def _span(first: Value | int | None, limit: Value | int | None) -> int | None:
    """How far a counter goes, if its bounds are constants or if the limit is the first value plus a constant."""
    start, end = number_of(first), number_of(limit)
    if start is not None and end is not None:
        return end - start
    add = limit.op if isinstance(limit, Value) else None
    if not isinstance(add, arith.AddI) or first not in (add.lhs, add.rhs):
        return None
    return number_of(add.rhs if add.lhs == first else add.lhs)


def _affine_span(loop: affine.For) -> int | None:
    """The width of a tile, whose bounds differ by a constant."""
    lower, upper = loop.lower_bound_map, loop.upper_bound_map
    if loop.lower_bound_operands != loop.upper_bound_operands or lower.dims != upper.dims:
        return None
    spans = [
        limit.rhs.value
        for limit in upper.results
        if limit.kind == "add" and limit.rhs.kind == "constant" and limit.lhs in lower.results
    ]
    return min(spans) if spans else None


def _steps(span: int | None, step: Value | int) -> int | None:
    size = number_of(step)
    return None if span is None or span < 0 or size is None or size <= 0 else -(-span // size)


def most_trips(loop: Loop) -> int | None:
    """A limit on a loop's trips that its own bounds show."""
    if (trips := loop.trip_count()) is not None or loop.is_unsigned():
        return trips
    first, limit, step = loop.bounds()
    span = _span(first, limit)
    return _steps(_affine_span(loop) if span is None and isinstance(loop, affine.For) else span, step)


def _parallel_trips(loop: affine.Parallel) -> list[int | None]:
    lower, upper = loop.lower_bounds_map.results, loop.upper_bounds_map.results
    if len(lower) != len(loop.steps) or len(upper) != len(loop.steps):
        return [None for _ in loop.steps]
    return [
        _steps(limit.value - first.value if first.kind == limit.kind == "constant" else None, step)
        for first, limit, step in zip(lower, upper, loop.steps)
    ]


def trips_by_counter(op: Op) -> Sequence[int | None]:
    """The most values that each counter of a `Repeating` op takes. None is unknown."""
    if isinstance(op, Loop):
        return [most_trips(op)]
    if isinstance(op, scf.Parallel | scf.Forall):
        return [_steps(_span(first, limit), step) for first, limit, step in op.ranges()]
    if isinstance(op, affine.Parallel):
        return _parallel_trips(op)
    if isinstance(op, linalg.Structured | tensor.Generate):
        sizes = op.loop_sizes() if isinstance(op, linalg.Structured) else op.type.shape
        return [None if size == DYNAMIC else size for size in sizes]
    return [None]


def runs_inside(ops: Sequence[Op]) -> dict[Op | None, int]:
    """For each of these ops that has regions, how often the ops in them run. They must be in the order of the text."""
    runs: dict[Op | None, int] = {}
    for op in ops:
        if op.regions:
            trips = nominal_product(trips_by_counter(op)) if isinstance(op, Repeating) else 1
            runs[op] = min(runs.get(op.parent, 1) * trips, 1 << 128)
    return runs
