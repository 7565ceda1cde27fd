"""The bounds of affine expressions and of loop counters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rewright.define import Loop
from rewright.dialects import affine, scf
from rewright.ir import AffineMap, Op, Value
from rewright.rewrite.lattices import Interval
from rewright.staging import require

_INDEX_WIDTH = 64


def _exactly(number: int) -> Interval:
    return Interval.between(number, number, _INDEX_WIDTH)


def _combined(kind: str, lhs: Interval, rhs: Interval) -> Interval:
    if kind == "add":
        return Interval.between(lhs.smin + rhs.smin, lhs.smax + rhs.smax, _INDEX_WIDTH)
    if kind == "mul":
        return Interval.around([a * b for a in lhs.bounds(True) for b in rhs.bounds(True)], _INDEX_WIDTH)
    require(rhs.smax > 0)
    if kind == "mod":
        return Interval.between(0, min(lhs.umax, rhs.smax - 1), _INDEX_WIDTH)
    corners = [(a, b) for a in lhs.bounds(True) for b in (max(rhs.smin, 1), rhs.smax)]
    return Interval.around([a // b if kind == "floordiv" else -(-a // b) for a, b in corners], _INDEX_WIDTH)


def map_bounds(map: AffineMap, inputs: Sequence[Interval]) -> list[Interval]:
    """A guard: the bounds of each result of a map. Sums and products may wrap around."""
    return [expr.fold(map.dims, inputs, _combined, _exactly) for expr in map.results]


def extremum(choices: Sequence[Interval], greatest: bool, signed: bool = True) -> Interval:
    """The bounds of the greatest, or the least, of several integers."""
    lows, highs = [choice.bounds(signed)[0] for choice in choices], [choice.bounds(signed)[1] for choice in choices]
    low, high = (max(lows), max(highs)) if greatest else (min(lows), min(highs))
    return Interval.between(low, high, choices[0].width)


def _counter(first: Interval, limit: Interval, step: Interval, signed: bool = True) -> Interval:
    low, high = first.bounds(signed)[0], limit.bounds(signed)[1] - 1
    require(low <= high)
    if first.constant() is not None and step.constant() is not None and step.smin > 0:
        high -= (high - low) % step.smin
    return Interval.between(low, high, first.width)


def _bound(bound: Value | int, facts: Mapping[Value, Interval]) -> Interval:
    return facts[bound] if isinstance(bound, Value) else _exactly(bound)


def _loop_bound(bound: Value | int | None, facts: Mapping[Value, Interval], width: int) -> Interval:
    if isinstance(bound, int):
        return Interval.between(bound, bound, width)
    known = None if bound is None else facts.get(bound)
    return known if known is not None and known.width == width else Interval.full(width)


def is_counter(loop: Op, position: int) -> bool:
    """Whether an argument of an op's body may be a counter. Unlike its bounds, that takes no look at the operands."""
    return isinstance(loop, scf.Parallel | scf.Forall | affine.Parallel) or (position == 0 and isinstance(loop, Loop))


def counter_bounds(loop: Op, position: int, operands: Sequence[Interval]) -> Interval | None:
    """A guard: the bounds of an argument of a loop's body, if it is a counter, given those of the loop's operands."""
    require(is_counter(loop, position))
    facts = dict(zip(loop.operands, operands))
    if isinstance(loop, scf.Parallel | scf.Forall) and position < len(loop.ranges()):
        first, limit, step = [_bound(bound, facts) for bound in loop.ranges()[position]]
        return _counter(first, limit, step)
    if isinstance(loop, affine.For) and position == 0:
        lower = map_bounds(loop.lower_bound_map, [facts[value] for value in loop.lower_bound_operands])
        upper = map_bounds(loop.upper_bound_map, [facts[value] for value in loop.upper_bound_operands])
        return _counter(extremum(lower, True), extremum(upper, False), _bound(loop.step, facts))
    if isinstance(loop, affine.Parallel):
        lowers, uppers = loop.bound_groups(map_bounds, operands)[position]
        return _counter(extremum(lowers, True), extremum(uppers, False), _bound(loop.steps[position], facts))
    if isinstance(loop, Loop):
        width = loop.regions[0].arguments[0].type.width
        first, limit, step = [_loop_bound(bound, facts, width) for bound in loop.bounds()]
        return _counter(first, limit, step, not loop.is_unsigned())
    return None
