"""Loops whose trips may run in any order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self, cast

from rewright.define import (
    ArrayAttr,
    Body,
    Evaluator,
    Graph,
    IntsAttr,
    Lanes,
    LoopLike,
    NoTerminator,
    Operand,
    Parser,
    Printer,
    Pure,
    RecursiveEffects,
    Result,
    Terminator,
    optional,
    require_types,
    variadic,
)
from rewright.define.constraints import ranked_tensor
from rewright.define.directives import join_mixed, parse_mixed
from rewright.dialects._structured import (
    over_grid,
    parse_block,
    parse_carried,
    parse_names,
    print_carried,
    types_of,
)
from rewright.ir import DYNAMIC, Attribute, Invalid, Region, Type, Value, at_end, index

_FORALL_BOUNDS = ("staticLowerBound", "staticUpperBound", "staticStep")


def _has_points(ranges: Sequence[Sequence[Value | int]]) -> bool:
    ends = [[bound.splat if isinstance(bound, Value) else bound for bound in bounds[:2]] for bounds in ranges]
    return all(first is not None and limit is not None and first < limit for first, limit in ends)


class ReduceReturn(Pure, Terminator, name="scf.reduce.return"):
    """Gives the combination of two values of a reduction."""

    value = Operand()
    parents = ("scf.reduce",)
    syntax = "$value attr-dict `:` type($value)"


class Reduce(RecursiveEffects, Terminator, name="scf.reduce"):
    """Ends a trip of a parallel loop. Each operand joins a result of the loop, by a region of its own."""

    operands = variadic(Operand())
    reductions = variadic(Body(terminator="scf.reduce.return"))
    parents = ("scf.parallel",)
    syntax = "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict"

    def has_custom_form(self) -> bool:
        """Without regions, a dictionary of attributes would be read as one."""
        return bool(self.reductions) or not self.attributes.value

    def verify(self) -> None:
        if len(self.reductions) != len(self.operands):
            raise Invalid(f"has {len(self.reductions)} regions for {len(self.operands)} operands")
        for value, region in zip(self.operands, self.reductions):
            require_types(region.arguments, (value.type, value.type), "a reduction's arguments")
            require_types(region.entry.terminator.operands, (value.type,), "a reduction's result")


class Parallel(RecursiveEffects, LoopLike, name="scf.parallel"):
    """Runs its body for each point of a grid, and reduces what the trips give."""

    lower_bound = variadic(Operand(index))
    upper_bound = variadic(Operand(index))
    step = variadic(Operand(index))
    init_vals = variadic(Operand())
    results = variadic(Result())
    body = Body(terminator="scf.reduce", implicit=True)
    bytecode_properties = ("+unsignedCmp?",)

    def result_types(self) -> Sequence[Type]:
        return [value.type for value in self.init_vals]

    def surely_runs(self, region: Region) -> bool:
        return _has_points(self.ranges())

    def ranges(self) -> list[tuple[Value | int, Value | int, Value | int]]:
        """The first value, the limit and the step of each counter."""
        return list(zip(self.lower_bound, self.upper_bound, self.step))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        counters = parse_names(p)
        bounds = []
        for token in ("=", "to", "step"):
            p.expect(token)
            bounds.append(p.resolve_all(parse_names(p), index))
        lower, upper, step = bounds
        names = parse_names(p) if p.accept("init") else ()
        types = p.arrow_types()
        initial = p.resolve_all(names, types)
        body = parse_block(p, counters, [index for _ in counters])
        return cls(lower, upper, step, initial, type=types, body=body, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" (", self.body.arguments, ") = (", self.lower_bound, ") to (", self.upper_bound, ")")
        p.write(" step (", self.step, ")")
        if self.init_vals:
            p.write(" init (", self.init_vals, ")")
        p.arrow_types(types_of(self.results))
        p.write(" ")
        p.region(self.body, arguments=False, terminator=True)
        p.attributes(self)

    def verify(self) -> None:
        if self.attribute("unsignedCmp") is not None:
            raise Invalid("compares its bounds as unsigned, which is not supported")
        rank = len(self.step)
        if rank == 0 or len(self.lower_bound) != rank or len(self.upper_bound) != rank:
            raise Invalid("needs as many lower bounds as upper bounds and steps, and at least one")
        if any(step.splat is not None and step.splat <= 0 for step in self.step):
            raise Invalid("has a constant step that is not positive")
        require_types(self.body.arguments, types_of(self.step), "its counters")
        require_types(self.init_vals, types_of(self.results), "its initial values")
        require_types(self.body.entry.terminator.operands, types_of(self.results), "its reductions")

    def meaning(
        self,
        lower: Sequence[Lanes],
        upper: Sequence[Lanes],
        step: Sequence[Lanes],
        totals: Sequence[Any],
        *,
        run: Evaluator,
    ) -> Sequence[Any]:
        reductions = self.body.entry.terminator.regions

        def visit(point: Sequence[Lanes], totals: Sequence[Any]) -> Sequence[Any]:
            parts = run.region(self.body, point)
            return [run.region(region, pair)[0] for region, pair in zip(reductions, zip(totals, parts))]

        return over_grid([[bound.to_int() for bound in each] for each in zip(lower, upper, step)], visit, totals, run)


class InParallel(Pure, Terminator, NoTerminator, Graph, name="scf.forall.in_parallel"):
    """Ends a trip of a forall loop, with ops that each put a slice into one of its shared outputs."""

    body = Body()
    parents = ("scf.forall",)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(body=parse_block(p), attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ")
        p.region(self.body, arguments=False)
        p.attributes(self)

    def verify(self) -> None:
        for op in self.body.entry.ops:
            if op.name != "tensor.parallel_insert_slice":
                raise Invalid(f"can only hold tensor.parallel_insert_slice, but holds {op.name}")
            dest = op.get("dest")
            if dest.op is not None or dest.block != self.block:
                raise Invalid("can only insert into a shared output of its loop")


def device_mappings(items: Sequence[Attribute]) -> bool:
    return all(item.kind in ("dialect", "opaque") for item in items)


class Forall(RecursiveEffects, LoopLike, name="scf.forall"):
    """Runs its body for each point of a grid. The trips fill disjoint slices of shared output tensors."""

    dynamic_lower_bound = variadic(Operand(index))
    dynamic_upper_bound = variadic(Operand(index))
    dynamic_step = variadic(Operand(index))
    static_lower_bound = IntsAttr(name="staticLowerBound")
    static_upper_bound = IntsAttr(name="staticUpperBound")
    static_step = IntsAttr(name="staticStep")
    outputs = variadic(Operand(ranked_tensor))
    mapping = optional(ArrayAttr(check=device_mappings))
    results = variadic(Result())
    body = Body(terminator="scf.forall.in_parallel", implicit=True)

    def result_types(self) -> Sequence[Type]:
        return [value.type for value in self.outputs]

    def surely_runs(self, region: Region) -> bool:
        return _has_points(self.ranges())

    def ranges(self) -> list[tuple[Value | int, Value | int, Value | int]]:
        """The first value, the limit and the step of each counter."""
        lower = join_mixed(self.dynamic_lower_bound, self.static_lower_bound)
        upper = join_mixed(self.dynamic_upper_bound, self.static_upper_bound)
        return list(zip(lower, upper, join_mixed(self.dynamic_step, self.static_step)))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        counters = parse_names(p)
        if p.accept("in"):
            bounds = [([], [0 for _ in counters]), parse_mixed(p, "(", ")"), ([], [1 for _ in counters])]
        else:
            bounds = []
            for token in ("=", "to", "step"):
                p.expect(token)
                bounds.append(parse_mixed(p, "(", ")"))
        dynamic = [p.resolve_all(names, index) for names, _ in bounds]
        shared, outputs, types = parse_carried(p, "shared_outs")
        body = parse_block(p, [*counters, *shared], [*[index for _ in counters], *types])
        if not isinstance(body.entry.last, Terminator):
            with at_end(body.entry):
                InParallel().body.add_block()
        static = [integers for _, integers in bounds]
        return cls(*dynamic, *static, outputs, type=types, body=body, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        ranges = self.ranges()
        lower, upper, step = [[bounds[part] for bounds in ranges] for part in range(3)]
        p.write(" (", self.body.arguments[: len(ranges)], ")")
        if all(first == 0 and by == 1 for first, by in zip(self.static_lower_bound, self.static_step)):
            p.write(" in (", upper, ")")
        else:
            p.write(" = (", lower, ") to (", upper, ") step (", step, ")")
        print_carried(p, "shared_outs", self.body.arguments[len(ranges) :], self.outputs)
        p.write(" ")
        p.region(self.body, arguments=False, terminator=bool(self.results))
        p.attributes(self, _FORALL_BOUNDS)

    def verify(self) -> None:
        rank = len(self.static_lower_bound)
        if len(self.static_upper_bound) != rank or len(self.static_step) != rank:
            raise Invalid("needs as many lower bounds as upper bounds and steps")
        counters = [index for _ in self.ranges()]
        require_types(self.results, types_of(self.outputs), "its results")
        require_types(self.body.arguments, [*counters, *types_of(self.outputs)], "its body's arguments")
        if self.mapping and len(self.mapping) < rank:
            raise Invalid(f"has {len(self.mapping)} mappings for {rank} counters")
        if any(op.get("dest").index < rank for op in self.body.entry.terminator.regions[0].entry.ops):
            raise Invalid("can only insert into its shared outputs")

    def meaning(
        self,
        lower: Sequence[Lanes],
        upper: Sequence[Lanes],
        step: Sequence[Lanes],
        outputs: Sequence[Lanes],
        *,
        run: Evaluator,
    ) -> Sequence[Lanes]:
        static = (self.static_lower_bound, self.static_upper_bound, self.static_step)
        bounds = []
        for values, integers in zip((lower, upper, step), static):
            remaining = iter(values)
            bounds.append([next(remaining).to_int() if integer == DYNAMIC else integer for integer in integers])

        def visit(point: Sequence[Lanes], earlier: Sequence[Lanes]) -> Sequence[Lanes]:
            results = list(earlier)
            run.region(self.body, [*point, *outputs])
            for insertion in self.body.entry.terminator.regions[0].entry.ops:
                position = insertion.get("dest").index - len(point)
                window = [
                    [run.value(value) for value in insertion.get(part)] for part in ("offsets", "sizes", "strides")
                ]
                source = run.value(insertion.get("source"))
                results[position] = cast(Any, insertion).meaning(source, results[position], *window, run=run)
            return results

        return over_grid(list(zip(*bounds)), visit, outputs, run)
