"""What the loops and conditionals of scf and affine have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

from rewright.define import (
    Again,
    Edge,
    Evaluator,
    Lanes,
    Loop,
    Name,
    Parser,
    Printer,
    Prunable,
    RecursiveEffects,
    RegionFlow,
    Speculatable,
    Terminator,
)
from rewright.define.directives import parse_assignments, print_assignments
from rewright.ir import Invalid, Region, Type, Value, index


def verify_counter(loop: Loop, type: Type) -> None:
    arguments = loop.regions[0].arguments
    if not arguments or arguments[0].type != type:
        raise Invalid(f"needs a counter of type {type} as its body's first argument")


def over_grid(
    ranges: Sequence[Sequence[int]],
    body: Callable[[Sequence[Lanes], Sequence[Any]], Sequence[Any]],
    values: Sequence[Any],
    run: Evaluator,
) -> Sequence[Any]:
    """Carries values through `body(counters, values)`, given each counter's first value, limit and step."""
    for first, limit, step in ranges:
        if step <= 0 and first < limit:
            run.undefined(f"has a step of {step}, which is not positive")
    if any(first >= limit for first, limit, _ in ranges):
        return values
    starts, ends, strides = ([run.lanes(bounds[part], index) for bounds in ranges] for part in range(3))

    def turn(*state: Any) -> Any:
        point = state[: len(ranges)]
        values = body(point, state[len(ranges) :])
        for axis in reversed(range(len(ranges))):
            if strides[axis].lt(ends[axis] - point[axis], signed=False).to_int():
                return Again([*point[:axis], point[axis] + strides[axis], *starts[axis + 1 :], *values])
        return values

    return cast("Sequence[Any]", run.repeat(turn, [*starts, *values]))


class Choice(RegionFlow, RecursiveEffects, Prunable, Speculatable):
    """Runs one of its regions, which has one block or none, and gives what that yields."""

    def result_types(self) -> Sequence[Type]:
        return yielded_types(self.regions[0])

    def is_speculatable(self) -> bool:
        """To choose by poison is undefined behaviour, and so is a condition that divides by zero."""
        constants = [value.splat for value in self.operands]
        return None not in constants and self.chosen(constants) is not None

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
        return self.takes_each([edge], constants)[0]

    def takes_each(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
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
    return p.region(names, types)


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


def yielded_types(region: Region) -> list[Type]:
    """The types that a region gives, if it was handed to a constructor with its terminator."""
    end = None if region.is_empty else region.entry.last
    return [value.type for value in end.operands] if isinstance(end, Terminator) else []
