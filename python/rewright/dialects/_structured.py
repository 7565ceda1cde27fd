"""What the loops and conditionals of scf and affine have in common, with their canonical rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from rewright.define import Edge, Evaluator, Lanes, Loop, Name, Parser, Printer, RecursiveEffects, RegionFlow
from rewright.define.directives import parse_assignments, print_assignments
from rewright.dialects import arith
from rewright.ir import Invalid, Op, Region, Type, Value, index
from rewright.staging import Replacement, require, rule

T = TypeVar("T")

_LONGEST_DEAD_CYCLE = 32


class CountedLoop(Loop, RecursiveEffects):
    """A loop with one block, which carries values from each trip to the next."""

    def set_initial_values(self, values: Sequence[Value]) -> None:
        raise NotImplementedError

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
        if edge.source is None:
            trips = self.trip_count(dict(zip(self.operands, constants)))
            return trips is None or (trips == 0) == (edge.target is None)
        return edge.target is None or self.trip_count() != 1

    def verify_counter(self, type: Type) -> None:
        arguments = self.regions[0].arguments
        if not arguments or arguments[0].type != type:
            raise Invalid(f"needs a counter of type {type} as its body's first argument")

    def iterate(self, first: int, limit: int, step: int, values: Sequence[Any], run: Evaluator) -> Sequence[Any]:
        """The meaning of the loop, once its bounds are known."""
        body = self.regions[0]
        type = body.arguments[0].type
        counters = counter_values(first, limit, step, run)
        if first < limit and counters[-1] + step >= 1 << (type.width if self.is_unsigned() else type.width - 1):
            run.undefined("has a counter that overflows")
        for counter in counters:
            values = run.region(body, [run.lanes(counter, type), *values])
        return values


def counter_values(first: int, limit: int, step: int, run: Evaluator) -> range:
    if step <= 0 and first < limit:
        run.undefined(f"has a step of {step}, which is not positive")
    return range(first, limit, max(step, 1))


def counter_grid(ranges: Sequence[Sequence[int]], run: Evaluator) -> Iterator[list[Lanes]]:
    """Each point of a nest of counters, given the first value, the limit and the step of each."""
    axes = [counter_values(first, limit, step, run) for first, limit, step in ranges]
    sizes = [max(0, -((axis.start - axis.stop) // axis.step)) for axis in axes]
    for serial in range(math.prod(sizes)):
        point = []
        for axis, size in zip(reversed(axes), reversed(sizes)):
            serial, position = divmod(serial, size)
            point.append(run.lanes(axis[position], index))
        yield point[::-1]


class Choice(RegionFlow, RecursiveEffects):
    """Runs one of its regions, which has one block or none, and gives what that yields."""

    def chosen(self, constants: Sequence[int | None]) -> Region | None:
        """The region that runs, if what is known of the operands decides it."""
        raise NotImplementedError

    def flow(self) -> Sequence[Edge]:
        edges = []
        for region in self.regions:
            if region.is_empty:
                edges.append(Edge(None, None, (), self.results))
            else:
                edges.append(Edge(None, region, (), region.arguments))
                edges.append(Edge(region, None, region.entry.terminator.operands, self.results))
        return edges

    def takes(self, edge: Edge, constants: Sequence[int | None]) -> bool:
        region = self.chosen(constants) if edge.source is None else None
        return region is None or edge.target == (None if region.is_empty else region)


class Conditional(Choice):
    """A choice between a first region and an optional second."""

    def print_branches(self, p: Printer, elide: Sequence[str] = ()) -> None:
        then, otherwise = self.regions
        p.write(" ")
        p.region(then)
        if not otherwise.is_empty:
            p.write(" else ")
            p.region(otherwise)
        p.attributes(self, elide)


def parse_block(p: Parser, names: Sequence[Name] = (), types: Sequence[Type] = ()) -> Region:
    """A region that has a block even if it is written as `{}`."""
    if len(names) != len(types):
        p.fail(f"expected {len(names)} types for the region's arguments, but found {len(types)}")
    region = p.region(names, types)
    if region.is_empty:
        region.add_block()
    return region


def parse_carried(p: Parser, keyword: str) -> tuple[list[Name], tuple[Value, ...], tuple[Type, ...]]:
    """`keyword(%argument = %initial, ...) -> types`, if it is there."""
    if not p.accept(keyword):
        return [], (), ()
    names, initial = parse_assignments(p)
    types = p.arrow_types()
    return names, p.resolve_all(initial, types), types


def print_carried(p: Printer, keyword: str, arguments: Sequence[Value], initial: Sequence[Value]) -> None:
    if initial:
        p.write(" ", keyword)
        print_assignments(p, arguments, initial)
        p.write(" -> (", types_of(initial), ")")


def parse_names(p: Parser) -> tuple[Name, ...]:
    """`(%a, %b)`."""
    p.expect("(")
    names = p.operands()
    p.expect(")")
    return names


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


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
    for argument in reversed(region.arguments[start:]):
        if argument.index - start not in staying:
            region.entry.erase_argument(argument.index)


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


def _feeds_only_itself(argument: Value) -> bool:
    """Whether a carried value reaches nothing but its own place in the next trip."""
    own = (argument.block.terminator, argument.index - 1)
    pending, seen = [argument], 0
    while pending:
        for user, position in pending.pop().uses:
            if (user, position) == own:
                continue
            seen += 1
            if seen > _LONGEST_DEAD_CYCLE or user.regions or not user.results or not user.is_pure:
                return False
            pending.extend(user.results)
    return True


@rule(canonical=True)
def drop_carried_values(op: CountedLoop) -> Replacement:
    """A loop does not carry a value that never changes, that it carries already, or that nothing needs."""
    require(op.results)
    body, initial = op.regions[0], op.initial_values()
    arguments, yielded = body.arguments[1:], body.entry.terminator.operands
    kept: list[int] = []
    seen: dict[tuple[Value, Value], int] = {}
    replaced: list[tuple[Value, Value]] = []
    for position, result in enumerate(op.results):
        argument, first, following = arguments[position], initial[position], yielded[position]
        if following in (argument, first) or (not result.is_used and _feeds_only_itself(argument)):
            replaced += [(argument, first), (result, first)]
        elif (twin := seen.setdefault((first, following), position)) != position:
            replaced += [(argument, arguments[twin]), (result, op.results[twin])]
        else:
            kept.append(position)
    require(replaced)
    for old, new in replaced:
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
    require(op.results)
    yields = [region.entry.terminator.operands for region in op.regions]
    kept = []
    for position, result in enumerate(op.results):
        common = yields[0][position]
        if all(values[position] == common for values in yields) and not op.regions[0].contains(common):
            result.replace_uses(common)
        if result.is_used:
            kept.append(position)
    if len(kept) < len(op.results):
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
