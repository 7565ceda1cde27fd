"""What the loops and conditionals of scf and affine have in common."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from rewright.define import Edge, Evaluator, Lanes, Loop, Name, Parser, Printer, RecursiveEffects, RegionFlow
from rewright.define.directives import parse_assignments, print_assignments
from rewright.ir import Invalid, Region, Type, Value, index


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
        return self.taken([edge], constants)[0]

    def taken(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
        if edges[0].source is None:
            trips = self.trip_count(dict(zip(self.operands, constants)))
            return [trips is None or (trips == 0) == (edge.target is None) for edge in edges]
        repeats = self.trip_count() != 1
        return [repeats or edge.target is None for edge in edges]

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
        return self.taken([edge], constants)[0]

    def taken(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
        region = self.chosen(constants) if edges[0].source is None else None
        return [region is None or edge.target == (None if region.is_empty else region) for edge in edges]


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
