"""Branches and loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from rewright.define import (
    Body,
    Edge,
    Evaluator,
    Lanes,
    Operand,
    Parser,
    Printer,
    RecursiveEffects,
    RegionFlow,
    Result,
    Sealed,
    Terminator,
    variadic,
)
from rewright.define.directives import parse_assignments, print_assignments
from rewright.dialects.tosa.base import Operator, TosaOp, require_compatible
from rewright.dialects.tosa.types import bool_tensor, tensor
from rewright.ir import Invalid, Region, Type, Value, function_type, i1


def _require_matching(first: Sequence[Value], second: Sequence[Value], what: str) -> None:
    if len(first) != len(second):
        raise Invalid(f"has {len(first)} and {len(second)} values for {what}")
    for a, b in zip(first, second):
        require_compatible(a.type, b.type, what)


def _require_condition(type: Type) -> None:
    if type.element != i1 or type.count not in (None, 1):
        raise Invalid(f"needs a condition of one i1, but has {type}")


def _exact(*lists: Sequence[Value]) -> list[list[Value]]:
    """The lists at the positions where all have one type. TOSA lets shapes differ, but an `Edge` does not."""
    positions = range(min([len(values) for values in lists]))
    kept = [i for i in positions if all(values[i].type == lists[0][i].type for values in lists)]
    return [[values[i] for i in kept] for values in lists]


def _yielded(region: Region) -> Sequence[Value]:
    return region.entry.terminator.operands


def _holds(condition: Lanes, run: Evaluator) -> bool:
    if any(size != 1 for size in condition.shape):
        run.undefined(f"has a condition of shape {condition.shape}")
    return bool(condition.reshape(()).to_int())


class Yield(Operator, Terminator, name="tosa.yield"):
    """Ends a region of a branch or a loop."""

    inputs = variadic(Operand(tensor))
    syntax = "$inputs attr-dict `:` type($inputs)"

    def has_custom_form(self) -> bool:
        """MLIR cannot read a colon that no type follows."""
        return bool(self.inputs)


class If(TosaOp, RecursiveEffects, RegionFlow, Sealed, name="tosa.cond_if"):
    """Runs one of two regions on `input_list`."""

    condition = Operand(bool_tensor)
    input_list = variadic(Operand(tensor))
    results = variadic(Result(tensor))
    then_graph = Body(terminator="tosa.yield")
    else_graph = Body(terminator="tosa.yield")
    syntax = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        condition = p.operand()
        listed = p.peek("(")
        inputs = parse_assignments(p)[1] if listed else []
        p.expect(":")
        condition_type = p.type()
        signature = p.type() if listed else function_type((), p.arrow_types())
        if signature.kind != "function_type":
            p.fail("expected the types of the inputs and the results")
        operands = p.resolve(condition, condition_type), p.resolve_all(inputs, signature.inputs)
        then_graph = p.region()
        p.expect("else")
        else_graph = p.region()
        return cls(
            *operands, then_graph=then_graph, else_graph=else_graph, type=signature.results, attributes=p.attributes()
        )

    def print(self, p: Printer) -> None:
        results = [value.type for value in self.results]
        p.write(" ", self.condition)
        if self.input_list:
            p.write(" ")
            print_assignments(p, self.then_graph.arguments, self.input_list)
            p.write(" : ", self.condition.type, " ", function_type([v.type for v in self.input_list], results))
        else:
            p.write(" : ", self.condition.type, "" if results else " -> ()")
            p.arrow_types(results)
        p.write(" ")
        p.region(self.then_graph)
        p.write(" else ")
        p.region(self.else_graph)
        p.attributes(self)

    def verify(self) -> None:
        _require_condition(self.condition.type)
        for region in self.regions:
            _require_matching(region.arguments, self.input_list, "a region's arguments and the inputs")
            _require_matching(_yielded(region), self.results, "what a region yields and the results")

    def flow(self) -> Sequence[Edge]:
        first, second = self.regions
        inputs, first_arguments, second_arguments = _exact(self.input_list, first.arguments, second.arguments)
        results, first_yields, second_yields = _exact(self.results, _yielded(first), _yielded(second))
        return [
            Edge(None, first, inputs, first_arguments),
            Edge(None, second, inputs, second_arguments),
            Edge(first, None, first_yields, results),
            Edge(second, None, second_yields, results),
        ]

    def takes(self, edge: Edge, constants: Sequence[int | None]) -> bool:
        return edge.source is not None or constants[0] is None or bool(constants[0]) == (edge.target == self.then_graph)

    def meaning(self, condition: Lanes, inputs: Sequence[Lanes], *, run: Evaluator) -> Sequence[Lanes]:
        return run.region(self.then_graph if _holds(condition, run) else self.else_graph, inputs)


class While(TosaOp, RecursiveEffects, RegionFlow, Sealed, name="tosa.while_loop"):
    """Passes values through `body_graph` for as long as `cond_graph` holds of them."""

    input_list = variadic(Operand(tensor))
    results = variadic(Result(tensor))
    cond_graph = Body(terminator="tosa.yield")
    body_graph = Body(terminator="tosa.yield")
    syntax = None

    def result_types(self) -> Sequence[Type]:
        return [value.type for value in self.input_list]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        arguments, initial = parse_assignments(p) if p.peek("(") else ([], [])
        p.expect(":")
        signature = p.type()
        if signature.kind != "function_type":
            p.fail("expected a function type")
        inputs = p.resolve_all(initial, signature.inputs)
        cond_graph = p.region(arguments, signature.inputs)
        p.expect("do")
        body_graph = p.region()
        return cls(
            inputs, cond_graph=cond_graph, body_graph=body_graph, type=signature.results, attributes=p.attributes(True)
        )

    def print(self, p: Printer) -> None:
        if self.input_list:
            p.write(" ")
            print_assignments(p, self.cond_graph.arguments, self.input_list)
        p.write(" : ", function_type([v.type for v in self.input_list], [v.type for v in self.results]), " ")
        p.region(self.cond_graph, arguments=False)
        p.write(" do ")
        p.region(self.body_graph)
        p.attributes(self, keyword=True)

    def verify(self) -> None:
        _require_matching(self.input_list, self.results, "the inputs and the results")
        _require_matching(self.input_list, _yielded(self.body_graph), "the inputs and what the body yields")
        for region in self.regions:
            _require_matching(region.arguments, self.input_list, "a region's arguments and the inputs")
        if len(_yielded(self.cond_graph)) != 1:
            raise Invalid("needs its first region to yield one condition")
        _require_condition(_yielded(self.cond_graph)[0].type)

    def flow(self) -> Sequence[Edge]:
        test, body = self.regions
        inputs, tested, current, following, results = _exact(
            self.input_list, test.arguments, body.arguments, _yielded(body), self.results
        )
        return [
            Edge(None, test, inputs, tested),
            Edge(test, body, tested, current),
            Edge(test, None, tested, results),
            Edge(body, test, following, tested),
        ]

    def meaning(self, values: Sequence[Lanes], *, run: Evaluator) -> Sequence[Lanes]:
        while _holds(run.region(self.cond_graph, values)[0], run):
            values = run.region(self.body_graph, values)
        return values
