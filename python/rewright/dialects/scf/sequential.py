"""Loops and conditionals that run one thing at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from rewright.define import (
    Again,
    Body,
    Edge,
    Evaluator,
    IntsAttr,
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
    RegionFlow,
    Result,
    Terminator,
    TypeVariable,
    UnitAttr,
    variadic,
)
from rewright.define.constraints import integer_or_index
from rewright.define.directives import parse_assignments, print_assignments
from rewright.dialects._structured import (
    Choice,
    Conditional,
    parse_block,
    parse_carried,
    print_carried,
    types_of,
    verify_counter,
    yielded_types,
)
from rewright.ir import Invalid, Region, Type, Value, function_type, i1, index

_COUNTER = TypeVariable(integer_or_index)


class Yield(Pure, Terminator, name="scf.yield"):
    """Ends a region, and passes values to the op that holds it."""

    operands = variadic(Operand())
    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")
    syntax = "attr-dict ($operands^ `:` type($operands))?"


class For(Loop, RecursiveEffects, Prunable, name="scf.for"):
    """Runs its body for each value of a counter, from a lower bound up to but not including an upper one."""

    lower_bound = Operand(_COUNTER)
    upper_bound = Operand(_COUNTER)
    step = Operand(_COUNTER)
    init_args = variadic(Operand())
    unsigned_cmp = UnitAttr(name="unsignedCmp")
    results = variadic(Result())
    body = Body(terminator="scf.yield", implicit=True)

    def bounds(self) -> tuple[Value, Value, Value]:
        return self.lower_bound, self.upper_bound, self.step

    def is_unsigned(self) -> bool:
        return self.unsigned_cmp

    def initial_values(self) -> Sequence[Value]:
        return self.init_args

    def set_initial_values(self, values: Sequence[Value]) -> None:
        self.init_args = values

    def is_transparent(self) -> bool:
        return True

    @classmethod
    def parse(cls, p: Parser) -> Self:
        unsigned = p.accept("unsigned")
        counter = p.operand()
        p.expect("=")
        first = p.operand()
        p.expect("to")
        limit = p.operand()
        p.expect("step")
        bounds = (first, limit, p.operand())
        names, initial, types = parse_carried(p, "iter_args")
        type = p.type() if p.accept(":") else index
        lower, upper, step = p.resolve_all(bounds, type)
        body = parse_block(p, [counter, *names], [type, *types])
        return cls(lower, upper, step, initial, unsigned, type=types, body=body, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        arguments = self.body.arguments
        counter = arguments[0]
        p.write(" unsigned " if self.unsigned_cmp else " ", counter)
        p.write(" = ", self.lower_bound, " to ", self.upper_bound, " step ", self.step)
        if len(arguments) > 1:
            print_carried(p, "iter_args", arguments[1:], self.init_args)
        if not counter.type.is_index:
            p.write("  : ", counter.type)
        p.write(" ")
        p.region(self.body, arguments=False)
        p.attributes(self, ("unsignedCmp",))

    def verify(self) -> None:
        verify_counter(self, self.step.type)

    def meaning(self, lower: Lanes, upper: Lanes, step: Lanes, initial: Sequence[Any], *, run: Evaluator) -> Any:
        signed = not self.unsigned_cmp
        return self.iterate(lower.to_int(signed), upper.to_int(signed), step.to_int(signed), initial, run)


class If(Conditional, name="scf.if"):
    """Runs its first region if a condition holds, and otherwise its second."""

    condition = Operand(i1)
    results = variadic(Result())
    then_region = Body(terminator="scf.yield", implicit=True)
    else_region = Body("at most one", terminator="scf.yield", implicit=True)

    def chosen(self, constants: Sequence[int | None]) -> Region | None:
        return None if constants[0] is None else self.then_region if constants[0] else self.else_region

    @classmethod
    def parse(cls, p: Parser) -> Self:
        condition = p.resolve(p.operand(), i1)
        types = p.arrow_types()
        then = parse_block(p)
        otherwise = parse_block(p) if p.accept("else") else None
        return cls(condition, type=types, then_region=then, else_region=otherwise, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ", self.condition)
        if self.results:
            p.write(" -> (", types_of(self.results), ")")
        self.print_branches(p)

    def meaning(self, condition: Lanes, *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.then_region if condition.to_int() else self.else_region)


class IndexSwitch(Choice, name="scf.index_switch"):
    """Runs the region of the case that equals an index, or else the default one."""

    arg = Operand(index)
    cases = IntsAttr()
    results = variadic(Result())
    default_region = Body(terminator="scf.yield", implicit=True)
    case_regions = variadic(Body(terminator="scf.yield"))

    def region_for(self, key: int) -> Region:
        return self.case_regions[self.cases.index(key)] if key in self.cases else self.default_region

    def chosen(self, constants: Sequence[int | None]) -> Region | None:
        if constants[0] is None:
            return None if self.cases else self.default_region
        return self.region_for(constants[0])

    @classmethod
    def parse(cls, p: Parser) -> Self:
        arg = p.resolve(p.operand(), index)
        attributes = p.attributes()
        types = p.types() if p.accept("->") else ()
        cases, regions = [], []
        while p.accept("case"):
            cases.append(p.integer())
            regions.append(p.region())
        p.expect("default")
        return cls(arg, cases, type=types, default_region=parse_block(p), case_regions=regions, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.arg)
        p.attributes(self, ("cases",))
        if self.results:
            p.write(" -> ", types_of(self.results))
        p.write(" ")
        for case, region in zip(self.cases, self.case_regions):
            p.newline()
            p.write("case ", case, " ")
            p.region(region)
        p.newline()
        p.write("default ")
        p.region(self.default_region)

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise Invalid(f"has {len(self.case_regions)} case regions for {len(self.cases)} case values")
        if len(set(self.cases)) != len(self.cases):
            raise Invalid("has the same case value twice")

    def meaning(self, arg: Lanes, *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.region_for(arg.to_int()))


class Condition(Pure, Terminator, name="scf.condition"):
    """Passes values to the body of a while loop if a condition holds, and otherwise to its results."""

    condition = Operand(i1)
    args = variadic(Operand())
    parents = ("scf.while",)
    syntax = "`(` $condition `)` attr-dict ($args^ `:` type($args))?"


class While(RegionFlow, RecursiveEffects, Prunable, LoopLike, name="scf.while"):
    """Runs its two regions in turn, until the condition that ends the first is false."""

    inits = variadic(Operand())
    results = variadic(Result())
    before = Body(terminator="scf.condition")
    after = Body(terminator="scf.yield")

    def result_types(self) -> Sequence[Type]:
        # The condition comes first. Without a body yet, the loop is taken to give what it carries.
        yielded = yielded_types(self.before)
        return yielded[1:] if yielded else [value.type for value in self.inits]

    def surely_runs(self, region: Region) -> bool:
        return region == self.before

    def flow(self) -> Sequence[Edge]:
        before, after = self.before, self.after
        passed = before.entry.terminator.operands[1:]
        return (
            Edge(None, before, self.inits, before.arguments),
            Edge(before, after, passed, after.arguments),
            Edge(before, None, passed, self.results),
            Edge(after, before, after.entry.terminator.operands, before.arguments),
        )

    def takes(self, edge: Edge, constants: Sequence[int | None]) -> bool:
        return edge.source != self.before or constants[0] is None or (constants[0] == 0) == (edge.target is None)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        names: list[Name] = []
        initial: list[Name] = []
        if p.peek("("):
            names, initial = parse_assignments(p)
        p.expect(":")
        signature = p.type()
        if signature.kind != "function_type":
            p.fail(f"expected a function type, but found {signature}")
        inits = p.resolve_all(initial, signature.inputs)
        before = p.region(names, signature.inputs)
        p.expect("do")
        after = p.region()
        return cls(inits, type=signature.results, before=before, after=after, attributes=p.attributes(keyword=True))

    def print(self, p: Printer) -> None:
        if self.inits:
            p.write(" ")
            print_assignments(p, self.before.arguments, self.inits)
        p.write(" : ", function_type(types_of(self.inits), types_of(self.results)), " ")
        p.region(self.before, arguments=False)
        p.write(" do ")
        p.region(self.after)
        p.attributes(self, keyword=True)

    def meaning(self, values: Sequence[Any], *, run: Evaluator) -> Any:
        def turn(*values: Any) -> Any:
            condition, *passed = run.region(self.before, values)
            return Again(run.region(self.after, passed)) if condition.to_int() else passed

        return run.repeat(turn, values)


class ExecuteRegion(RegionFlow, RecursiveEffects, Prunable, name="scf.execute_region"):
    """Runs its region, which may have several blocks, once."""

    no_inline = UnitAttr()
    results = variadic(Result())
    body = Body("any")

    def flow(self) -> Sequence[Edge]:
        body = self.body
        exits = [block.terminator for block in body.blocks if isinstance(block.last, Yield)]
        return [Edge(None, body, (), body.arguments), *[Edge(body, None, op.operands, self.results) for op in exits]]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        types = p.arrow_types()
        no_inline = p.accept("no_inline")
        return cls(no_inline, type=types, body=p.region(), attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.arrow_types(types_of(self.results))
        p.write(" no_inline " if self.no_inline else " ")
        p.region(self.body, arguments=False)
        p.attributes(self, ("no_inline",))

    def verify(self) -> None:
        if self.body.is_empty:
            raise Invalid("needs at least one block")

    def meaning(self, *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.body)
