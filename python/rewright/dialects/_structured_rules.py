"""The canonical rules that scf and affine share, and the edits of regions that such rules are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from rewright.dialects import arith
from rewright.dialects._carried import changing_arguments, dead_arguments
from rewright.dialects._structured import Choice, Conditional, CountedLoop, types_of
from rewright.ir import Op, Region, Value
from rewright.staging import Replacement, require, rule

T = TypeVar("T")


def pick(items: Sequence[T], positions: Sequence[int]) -> list[T]:
    return [items[position] for position in positions]


def inline_region(region: Region, op: Op, arguments: Sequence[Value] = ()) -> Sequence[Value]:
    """Moves the one block of a region before `op`, and gives what its terminator passed on."""
    terminator = region.entry.terminator
    region.entry.inline_before(op, arguments)
    values = terminator.operands
    terminator.erase()
    return values


def keep_results(op: Op, kept: Sequence[int]) -> None:
    """Replaces an op by one with only these results. The others must be unused."""
    results = pick(op.results, kept)
    smaller = op.rebuild(op.operands, types_of(results))
    for new, old in zip(smaller.regions, op.regions):
        new.take_blocks(old)
    for result, value in zip(results, smaller.results):
        result.replace_uses(value)
    op.erase()


def keep_arguments(region: Region, kept: Sequence[int], start: int = 0) -> None:
    """Erases the arguments from `start` on, but for those at `kept` positions counted from there."""
    staying = set(kept)
    region.entry.erase_arguments([value for value in region.arguments[start:] if value.index - start not in staying])


def keep_yielded(region: Region, kept: Sequence[int]) -> None:
    terminator = region.entry.terminator
    terminator.set("operands", pick(terminator.operands, kept))


@rule(canonical=True, benefit=2)
def drop_short_loop(op: CountedLoop) -> Replacement:
    """A loop of no trips is its initial values, and a loop of one trip is its body."""
    trips = op.trip_count()
    if trips == 0:
        return op.initial_values()
    require(trips == 1)
    body, first = op.regions[0], op.bounds()[0]
    assert first is not None
    counter = first if isinstance(first, Value) else arith.constant(first, body.arguments[0].type)
    return inline_region(body, op, [counter, *op.initial_values()])


@rule(canonical=True)
def drop_carried_values(op: CountedLoop) -> Replacement:
    """A loop does not carry a value that never changes, that it carries already, or that nothing needs."""
    require(op.results)
    body, initial = op.regions[0], op.initial_values()
    end, results = body.entry.terminator, op.results
    arguments, yielded = body.arguments[1:], end.operands
    receivers = {(end, result.index): arguments[result.index] for result in results if not result.is_used}
    dead, changing = (
        dead_arguments(list(receivers.values()), receivers),
        changing_arguments(arguments, initial, yielded),
    )
    kept: list[int] = []
    seen: dict[tuple[Value, Value], int] = {}
    replaced: dict[Value, Value] = {}
    for position, result in enumerate(results):
        argument, first, following = arguments[position], initial[position], yielded[position]
        if argument in dead or argument not in changing:
            replaced.update({argument: first, result: first})
        elif (twin := seen.setdefault((first, replaced.get(following, following)), position)) != position:
            replaced.update({argument: arguments[twin], result: results[twin]})
        else:
            kept.append(position)
    require(replaced)
    for old, new in replaced.items():
        old.replace_uses(new)
    keep_yielded(body, kept)
    keep_arguments(body, kept, 1)
    op.set_initial_values(pick(initial, kept))
    keep_results(op, kept)
    return None


@rule(canonical=True)
def forward_invariant_results(op: CountedLoop) -> Replacement:
    """A loop that is sure to run, and yields a value from outside, gives that value."""
    require(op.results and op.trip_count())
    body = op.regions[0]
    for result, value in zip(op.results, body.entry.terminator.operands):
        if result.is_used and not body.contains(value):
            result.replace_uses(value)
    return None


@rule(canonical=True, benefit=2)
def take_known_branch(op: Choice) -> Replacement:
    """A choice on constants is the region that it chooses."""
    region = op.chosen([value.splat for value in op.operands])
    if region is None:
        return None
    return () if region.is_empty else inline_region(region, op)


@rule(canonical=True)
def drop_choice_results(op: Choice) -> Replacement:
    """A choice does not yield what nothing uses, or what all its regions agree on."""
    results = op.results
    require(results)
    first = op.regions[0]
    yields = [region.entry.terminator.operands for region in op.regions]
    kept = []
    for position, result in enumerate(results):
        common = yields[0][position]
        if all(values[position] == common for values in yields) and not first.contains(common):
            result.replace_uses(common)
        if result.is_used:
            kept.append(position)
    if len(kept) < len(results):
        for region in op.regions:
            keep_yielded(region, kept)
        keep_results(op, kept)
    return None


@rule(canonical=True)
def drop_empty_else(op: Conditional) -> Replacement:
    """if c { ... } else {} = if c { ... }"""
    otherwise = op.regions[1]
    require(not op.results and not otherwise.is_empty and otherwise.entry.first == otherwise.entry.last)
    otherwise.entry.erase()
    return None
