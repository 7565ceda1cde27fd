"""Affine loops and conditionals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self, TypeVar

from rewright.define import (
    Attr,
    Body,
    Evaluator,
    IntAttr,
    IntListAttr,
    Lanes,
    Loop,
    LoopLike,
    Name,
    Operand,
    Parser,
    Printer,
    Prunable,
    Pure,
    RecursiveEffects,
    Result,
    Terminator,
    require_types,
    variadic,
)
from rewright.dialects._reductions import ATOMIC_KINDS, combine, neutral
from rewright.dialects._shapes import verify_count
from rewright.dialects._structured import (
    Conditional,
    over_grid,
    parse_block,
    parse_carried,
    parse_names,
    print_carried,
    types_of,
    verify_counter,
)
from rewright.dialects.affine.expressions import INPUTS, conditions, evaluate, input_position, run_on_scalars
from rewright.dialects.affine.operands import (
    HasCounters,
    can_spell,
    parse_expressions,
    parse_operands,
    print_expressions,
    print_operands,
    verify_operands,
)
from rewright.ir import (
    AffineExpr,
    AffineMap,
    AffineSet,
    Attribute,
    Invalid,
    Region,
    Type,
    Value,
    affine_dim,
    affine_map,
    affine_symbol,
    dense,
    i32,
    index,
    tensor_type,
)

T = TypeVar("T")

_PARALLEL_FIELDS = ("reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps")


class Yield(Pure, Terminator, name="affine.yield"):
    """Ends a region, and passes values to the op that holds it."""

    operands = variadic(Operand())
    parents = ("affine.for", "affine.if", "affine.parallel")
    syntax = "attr-dict ($operands^ `:` type($operands))?"


class For(Loop, RecursiveEffects, Prunable, HasCounters, name="affine.for"):
    """Runs its body for each value of a counter, from the greatest result of a map up to the least of another."""

    lower_bound_map = Attr("affine_map", name="lowerBoundMap")
    lower_bound_operands = variadic(Operand(index))
    upper_bound_map = Attr("affine_map", name="upperBoundMap")
    upper_bound_operands = variadic(Operand(index))
    step = IntAttr(index)
    inits = variadic(Operand())
    results = variadic(Result())
    body = Body(terminator="affine.yield", implicit=True)

    def bounds(self) -> tuple[Value | int | None, Value | int | None, int]:
        if not self.operands:
            return _fixed_bounds(self.lower_bound_map, self.upper_bound_map, self.step)
        lower = _simple_bound(self.lower_bound_map, self.lower_bound_operands, True)
        return lower, _simple_bound(self.upper_bound_map, self.upper_bound_operands, False), self.step

    def initial_values(self) -> Sequence[Value]:
        return self.inits

    def set_initial_values(self, values: Sequence[Value]) -> None:
        self.inits = values

    def is_transparent(self) -> bool:
        return True

    @classmethod
    def parse(cls, p: Parser) -> Self:
        counter = p.operand()
        p.expect("=")
        lower = _parse_bound(p, "max")
        p.expect("to")
        upper = _parse_bound(p, "min")
        step = p.integer() if p.accept("step") else 1
        if step < 0:
            p.fail("the step cannot be negative")
        names, initial, types = parse_carried(p, "iter_args")
        body = parse_block(p, [counter, *names], [index, *types])
        return cls(*lower, *upper, step, initial, type=types, body=body, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        arguments = self.body.arguments
        if numbers := _spell_range(self.lower_bound_map, self.upper_bound_map):
            p.write(" ", arguments[0], numbers)
        else:
            p.write(" ", arguments[0], " = ")
            _print_bound(p, "max ", self.lower_bound_map, self.lower_bound_operands)
            p.write(" to ")
            _print_bound(p, "min ", self.upper_bound_map, self.upper_bound_operands)
        if self.step != 1:
            p.write(" step ", self.step)
        if len(arguments) > 1:
            print_carried(p, "iter_args", arguments[1:], self.inits)
        p.write(" ")
        p.region(self.body, arguments=False)
        p.attributes(self, ("lowerBoundMap", "upperBoundMap", "step"))

    def verify(self) -> None:
        verify_counter(self, index)
        if self.step < 0:
            raise Invalid("cannot have a negative step")
        if not self.lower_bound_map.results or not self.upper_bound_map.results:
            raise Invalid("needs at least one result in the map of each bound")
        verify_operands(self, self.lower_bound_map, self.lower_bound_operands)
        verify_operands(self, self.upper_bound_map, self.upper_bound_operands)

    def meaning(self, lower: Sequence[Lanes], upper: Sequence[Lanes], initial: Sequence[Any], *, run: Evaluator) -> Any:
        first = max(run_on_scalars(self.lower_bound_map, lower, run))
        return self.iterate(first, min(run_on_scalars(self.upper_bound_map, upper, run)), self.step, initial, run)


def _simple_bound(map: AffineMap, operands: Sequence[Value], greatest: bool) -> Value | int | None:
    if numbers := evaluate(map, [value.splat for value in operands]):
        return max(numbers) if greatest else min(numbers)
    results = map.results
    return operands[input_position(results[0], map.dims)] if len(results) == 1 and results[0].kind in INPUTS else None


@lru_cache(maxsize=1024)
def _fixed_bounds(lower: AffineMap, upper: AffineMap, step: int) -> tuple[Value | int | None, Value | int | None, int]:
    return _simple_bound(lower, (), True), _simple_bound(upper, (), False), step


@lru_cache(maxsize=1024)
def _constant_map(number: int) -> AffineMap:
    return affine_map(0, 0, [number])


@lru_cache(maxsize=1024)
def _spell_range(lower: AffineMap, upper: AffineMap) -> str:
    """` = 0 to 8`, or nothing unless both bounds are plain numbers."""
    if any(
        len(map.results) != 1 or map.results[0].kind != "constant" or map.dims + map.symbols for map in (lower, upper)
    ):
        return ""
    return f" = {lower.results[0].value} to {upper.results[0].value}"


def _parse_bound(p: Parser, keyword: str) -> tuple[AffineMap, Sequence[Value]]:
    may_have_several = p.accept(keyword)
    if p.peek("%"):
        return affine_map(0, 1, [affine_symbol(0)]), [p.resolve(p.operand(), index)]
    bound = p.attribute(index)
    if bound.kind == "integer":
        return _constant_map(bound.splat), ()
    if not isinstance(bound, AffineMap):
        p.fail("expected a number, a value or an affine map as a loop's bound")
    if len(bound.results) > 1 and not may_have_several:
        p.fail(f"a bound with several results needs '{keyword}' before it")
    return bound, parse_operands(p, bound)


def _print_bound(p: Printer, keyword: str, map: AffineMap, operands: Sequence[Value]) -> None:
    only = map.results[0] if len(map.results) == 1 else None
    if only is not None and not operands and only.kind == "constant":
        p.write(only.value)
    elif only is not None and len(operands) == 1 and only.kind == "symbol_ref":
        p.write(operands[0])
    else:
        p.write(keyword if only is None else "")
        print_operands(p, map, operands)


class If(Conditional, name="affine.if"):
    """Runs its first region if its operands lie in a set, and otherwise its second."""

    condition = Attr("affine_set")
    operands = variadic(Operand(index))
    results = variadic(Result())
    then_region = Body(terminator="affine.yield", implicit=True)
    else_region = Body("at most one", terminator="affine.yield", implicit=True)

    def region_for(self, numbers: Sequence[int]) -> Region:
        """The region that runs when the constraints' expressions have these values."""
        tests = zip(numbers, self.condition.constraints)
        holds = all(number == 0 if constraint[1] else number >= 0 for number, constraint in tests)
        return self.then_region if holds else self.else_region

    def chosen(self, constants: Sequence[int | None]) -> Region | None:
        numbers = evaluate(conditions(self.condition), constants)
        return None if numbers is None else self.region_for(numbers)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        set = p.attribute()
        if not isinstance(set, AffineSet):
            p.fail("expected an affine set")
        operands = parse_operands(p, set)
        types = p.arrow_types()
        then = parse_block(p)
        otherwise = parse_block(p) if p.accept("else") else None
        return cls(set, operands, type=types, then_region=then, else_region=otherwise, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ")
        print_operands(p, self.condition, self.operands)
        p.arrow_types(types_of(self.results))
        self.print_branches(p, ("condition",))

    def verify(self) -> None:
        verify_operands(self, self.condition, self.operands)

    def meaning(self, operands: Sequence[Lanes], *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.region_for(run_on_scalars(conditions(self.condition), operands, run)))


class Parallel(HasCounters, RecursiveEffects, LoopLike, name="affine.parallel"):
    """Runs its body for each point of a grid, and reduces what the trips yield.

    Each bound is a group of a map's results: the greatest for a lower bound, and the least for an upper one.
    """

    lower_bounds_map = Attr("affine_map", name="lowerBoundsMap")
    lower_bounds_groups = Attr("dense", name="lowerBoundsGroups")
    upper_bounds_map = Attr("affine_map", name="upperBoundsMap")
    upper_bounds_groups = Attr("dense", name="upperBoundsGroups")
    operands = variadic(Operand(index))
    steps = IntListAttr()
    reductions = IntListAttr()
    results = variadic(Result())
    body = Body(terminator="affine.yield", implicit=True)
    counts_all = True

    def surely_runs(self, region: Region) -> bool:
        known, split = [value.splat for value in self.operands], self.lower_operand_count
        lower, upper = evaluate(self.lower_bounds_map, known[:split]), evaluate(self.upper_bounds_map, known[split:])
        if lower is None or upper is None:
            return False
        ranges = zip(_grouped(lower, self.lower_bounds_groups), _grouped(upper, self.upper_bounds_groups))
        return all(max(first) < min(limit) for first, limit in ranges)

    @property
    def lower_operand_count(self) -> int:
        """How many of the operands belong to the lower bounds."""
        return int(self.lower_bounds_map.dims + self.lower_bounds_map.symbols)

    @property
    def reduction_kinds(self) -> list[str]:
        """The name of each reduction, such as `addf`."""
        return [ATOMIC_KINDS[kind] for kind in self.reductions]

    def bound_groups(
        self, compute: Callable[[AffineMap, Sequence[Any]], Sequence[T]], operands: Sequence[Any]
    ) -> list[tuple[Sequence[T], Sequence[T]]]:
        """The lower and the upper bounds of each counter, as `compute` finds them from a map and its operands."""
        split = self.lower_operand_count
        lower = _grouped(compute(self.lower_bounds_map, operands[:split]), self.lower_bounds_groups)
        return list(zip(lower, _grouped(compute(self.upper_bounds_map, operands[split:]), self.upper_bounds_groups)))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        counters = parse_names(p)
        p.expect("=")
        lower, lower_groups, lower_operands = _parse_groups(p, "max")
        p.expect("to")
        upper, upper_groups, upper_operands = _parse_groups(p, "min")
        steps = [1 for _ in counters]
        if p.accept("step"):
            p.expect("(")
            exprs = parse_expressions(p, ")", [], [])
            if any(expr.kind != "constant" for expr in exprs):
                p.fail("steps must be constant")
            steps = [expr.value for expr in exprs]
        reductions = _parse_reductions(p) if p.accept("reduce") else []
        types = p.arrow_types()
        body = parse_block(p, counters, [index for _ in counters])
        bounds = (lower, lower_groups, upper, upper_groups, [*lower_operands, *upper_operands])
        return cls(*bounds, steps, reductions, type=types, body=body, attributes=p.attributes())

    def has_custom_form(self) -> bool:
        lower, upper, split = self.lower_bounds_map, self.upper_bounds_map, self.lower_operand_count
        operands = self.operands
        return can_spell(lower.results, lower.dims, operands[:split]) and can_spell(
            upper.results, upper.dims, operands[split:]
        )

    def print(self, p: Printer) -> None:
        split = self.lower_operand_count
        p.write(" (", self.body.arguments, ") = ")
        _print_groups(p, "max", self.lower_bounds_map, self.lower_bounds_groups, self.operands[:split])
        p.write(" to ")
        _print_groups(p, "min", self.upper_bounds_map, self.upper_bounds_groups, self.operands[split:])
        if any(step != 1 for step in self.steps):
            p.write(" step (", self.steps, ")")
        if self.results:
            p.write(" reduce (", [f'"{kind}"' for kind in self.reduction_kinds], ")")
            p.write(" -> (", types_of(self.results), ")")
        p.write(" ")
        p.region(self.body, arguments=False)
        p.attributes(self, _PARALLEL_FIELDS)

    def verify(self) -> None:
        split = self.lower_operand_count
        verify_count(len(self.body.arguments), len(self.steps), "counters")
        _verify_groups(self, self.lower_bounds_map, self.lower_bounds_groups, self.operands[:split], len(self.steps))
        _verify_groups(self, self.upper_bounds_map, self.upper_bounds_groups, self.operands[split:], len(self.steps))
        require_types(self.body.entry.terminator.operands, types_of(self.results), "its results")
        if len(self.reductions) != len(self.results):
            raise Invalid(f"has {len(self.reductions)} reductions for {len(self.results)} results")
        for kind, result in zip(self.reductions, self.results):
            if not 0 <= kind < len(ATOMIC_KINDS) or not _can_reduce(ATOMIC_KINDS[kind], result.type):
                raise Invalid(f"has a reduction that does not apply to {result.type}")

    def meaning(self, operands: Sequence[Lanes], *, run: Evaluator) -> Sequence[Lanes]:
        groups = self.bound_groups(lambda map, inputs: run_on_scalars(map, inputs, run), operands)
        kinds = self.reduction_kinds
        totals = [neutral(kind, run.poison(result.type)) for kind, result in zip(kinds, self.results)]
        # MLIR starts a sum of floats from 0.0, not from the neutral -0.0.
        totals = [total.like(0) if kind == "addf" else total for kind, total in zip(kinds, totals)]

        def visit(point: Sequence[Lanes], totals: Sequence[Lanes]) -> Sequence[Lanes]:
            return [combine(*each) for each in zip(kinds, totals, run.region(self.body, point))]

        ranges = [(max(lower), min(upper), step) for (lower, upper), step in zip(groups, self.steps)]
        return over_grid(ranges, visit, totals, run)


def _grouped(items: Sequence[Any], groups: Attribute) -> list[Sequence[Any]]:
    parts, start = [], 0
    for size in groups.elements or ():
        parts.append(items[start : start + size])
        start += size
    return parts


def _parse_groups(p: Parser, keyword: str) -> tuple[AffineMap, Attribute, Sequence[Value]]:
    dims: list[Name] = []
    symbols: list[Name] = []
    groups: list[list[AffineExpr]] = []
    p.expect("(")
    while not p.accept(")"):
        if groups:
            p.expect(",")
        # A value may be a dimension in one group and a symbol in another.
        own_dims: list[Name] = []
        own_symbols: list[Name] = []
        if p.accept(keyword):
            p.expect("(")
            group = parse_expressions(p, ")", own_dims, own_symbols)
        else:
            group = [p.affine_expr(own_dims, own_symbols)]
        dims += [name for name in own_dims if name not in dims]
        symbols += [name for name in own_symbols if name not in symbols]
        dim_leaves = [affine_dim(dims.index(name)) for name in own_dims]
        symbol_leaves = [affine_symbol(symbols.index(name)) for name in own_symbols]
        groups.append([expr.substitute(dim_leaves, symbol_leaves) for expr in group])
    map = affine_map(len(dims), len(symbols), [expr for group in groups for expr in group])
    sizes = dense([len(group) for group in groups], tensor_type([len(groups)], i32))
    return map, sizes, p.resolve_all([*dims, *symbols], index)


def _print_groups(p: Printer, keyword: str, map: AffineMap, groups: Attribute, operands: Sequence[Value]) -> None:
    p.write("(")
    for position, group in enumerate(_grouped(map.results, groups)):
        p.write(", " if position else "", "" if len(group) == 1 else f"{keyword}(")
        print_expressions(p, group, map.dims, operands)
        p.write("" if len(group) == 1 else ")")
    p.write(")")


def _verify_groups(op: Parallel, map: AffineMap, groups: Attribute, operands: Sequence[Value], rank: int) -> None:
    sizes = groups.elements or ()
    if groups.type is None or groups.type.element != i32 or len(sizes) != rank:
        raise Invalid(f"needs an i32 group size for each bound of its {rank} counters")
    if any(size <= 0 for size in sizes) or sum(sizes) != len(map.results):
        raise Invalid(f"has groups that do not divide the {len(map.results)} results of their map")
    verify_operands(op, map, operands)


def _parse_reductions(p: Parser) -> list[int]:
    kinds: list[int] = []
    p.expect("(")
    while not p.accept(")"):
        if kinds:
            p.expect(",")
        name = p.string()
        if name not in ATOMIC_KINDS:
            p.fail(f"'{name}' is not a kind of reduction")
        kinds.append(ATOMIC_KINDS.index(name))
    return kinds


def _can_reduce(kind: str, type: Type) -> bool:
    if kind in ("maxs", "mins", "maxu", "minu"):
        return type.is_integer and not type.is_signless and type.is_unsigned == kind.endswith("u")
    return kind == "assign" or (type.is_float if kind.endswith("f") else type.is_integer)
