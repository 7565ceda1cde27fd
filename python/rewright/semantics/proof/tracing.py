"""Runs meanings on a program whose inputs and constants are unknown."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rewright.define import ConstantLike
from rewright.ir import Attribute, Op, Type, Value, number, registry
from rewright.ir.errors import NoMatch
from rewright.semantics.errors import CannotRun, Stop, UndefinedBehaviour
from rewright.semantics.proof import facts, terms
from rewright.semantics.proof.bounds import Family
from rewright.semantics.proof.constants import Literal, value_field, value_name
from rewright.semantics.proof.instances import Instance, instances
from rewright.semantics.proof.integers import Integer
from rewright.semantics.proof.interception import Unseen, listening
from rewright.semantics.proof.lanes import SymbolicEvaluator, Symbols, each
from rewright.semantics.proof.paths import OutOfBounds, current, explore
from rewright.semantics.proof.reals import Real
from rewright.semantics.proof.sketches import Program, Sketch
from rewright.semantics.proof.solver import GiveUp, Model
from rewright.semantics.proof.unseen import Carried
from rewright.semantics.running.budget import DEFAULT_BUDGET, Account, account
from rewright.semantics.running.definitions import cached, fields_of, runs_as
from rewright.semantics.running.floats import Array
from rewright.semantics.running.interpreter import Plans

ABOUT_CONSTANTS = frozenset({"Value.splat", "Value.constant", "Value.literal"})


@cached
def kinds_of(trait: Any) -> tuple[type[Op], ...]:
    """The ops that are a `trait`, which may be a union or a tuple."""
    return tuple(kind for kind in dict.fromkeys(registry.ops.values()) if issubclass(kind, trait))


@cached
def runnable(kind: type[Op], family: Family) -> list[tuple[Instance, ...]]:
    """The instances whose meaning can be followed, grouped by their outline."""

    def can_run(instance: Instance) -> bool:
        try:
            next(explore(Trace(Sketch.around((instance,)), family).evaluate, None))
        except (CannotRun, GiveUp):
            return False
        except OutOfBounds:
            pass
        return True

    groups: dict[Instance, list[Instance]] = {}
    for instance in filter(can_run, instances(kind, family)):
        groups.setdefault(instance.outline, []).append(instance)
    return list(map(tuple, groups.values()))


@cached
def producers(kind: type[Op], family: Family, type: Type) -> list[tuple[tuple[Instance, ...], int]]:
    """The instances that have a result of this type, with that result's position."""
    found = runnable(kind, family)
    return [(group, at) for group in found for at, result in enumerate(group[0].results) if result == type]


def holds_a_value(kind: type[Op]) -> bool:
    return issubclass(kind, ConstantLike) and not fields_of(kind, "operand") and bool(fields_of(kind, "attribute"))


@cached
def _unknown_lanes(name: str, width: int, shape: tuple[int, ...]) -> list[Array]:
    """The bits of an input, and where it is poison."""
    lanes = range(math.prod(shape))
    return [
        np.array([terms.unknown(f"{part}{name}.{lane}", bits) for lane in lanes], object).reshape(shape)
        for part, bits in (("x", width), ("p", 1))
    ]


def _outer_uses(value: int) -> terms.Term:
    return terms.unknown(f"uses{value}", 8)


class Run(NamedTuple):
    results: tuple[Symbols, ...]
    values: dict[int, Symbols]
    """Those of the sketch, unless the program was edited."""
    undefined: terms.Term


class Trace:
    """A program, and the listener for code that reads its constants."""

    def __init__(self, sketch: Sketch, family: Family, prefix: str = "") -> None:
        self.sketch, self.family, self.program = sketch, family, Program(sketch)
        self.prefix = prefix
        self.facts: dict[tuple[Any, int], Any] = {}
        """The unknown facts that were asked for, by analysis and value."""
        self.is_edited = False
        self._plans: Plans = {}
        self.numbers = {value: number for number, value in self.program.values.items()}
        self.literals: dict[Op, Literal] = {}
        for op, node in self.program.nodes.items():
            if node.detail or (holds_a_value(node.instance.kind) and runs_as(op.type).width):
                type = self._literal_type(op)
                lanes = range(1 if node.detail == "splat" else math.prod(type.shape))
                self.literals[op] = Literal(type, [terms.unknown(f"c{node.results[0]}.{n}", type.width) for n in lanes])

    @staticmethod
    def _literal_type(constant: Op) -> Type:
        literal = constant.result.literal
        assert literal is not None and literal.type is not None
        return literal.type

    def assume_constants(self) -> None:
        for op, literal in self.literals.items():
            if self.program.nodes[op].detail == "varied":
                current.get().assume(terms.invert(literal.is_splat))

    def fact(self, analysis: Any, value: int) -> Any:
        if (analysis, value) not in self.facts:
            self.facts[analysis, value] = facts.unknown_fact(analysis, str(value), self.sketch.types[value])
        return self.facts[analysis, value]

    def filled_in(self, model: Model) -> Trace:
        """A real program of this sketch, with the model's constants and numbers of uses."""
        real = Trace(self.sketch, self.family)
        real.facts, program = self.facts, real.program
        for op, literal in real.literals.items():
            field = value_field(type(op)).name
            value = literal.holding([model.get(term, 0) for term in literal.terms])
            op.set(field, value if isinstance(op.get(field), Attribute) else value.splat)
        real.literals = {}
        counts = {value: model.get(_outer_uses(value), 0) + 1 for value in program.returned}
        if sum(counts.values()) > len(counts):
            program.set_results([program.values[value] for value, count in counts.items() for _ in range(count)])
        return real

    def true_of_inputs(self) -> terms.Term:
        """When the facts about inputs are true of them, and those are not poison."""
        given = [(fact, self.input(value)) for (_, value), fact in self.facts.items() if value in self.program.inputs]
        sound = (terms.invert(poison) for _, lanes in given for poison in lanes.poison.flat)
        return terms.all_of([*sound, *(lane for fact, lanes in given for lane in facts.holds(fact, lanes))])

    def constant_bits(self) -> list[terms.Term]:
        return [term for op, literal in self.literals.items() if op in self.program.nodes for term in literal.terms]

    def outer_uses(self, value: int) -> Any:
        """How many uses a value has beyond the sketch, if it has any."""
        return Integer.reading(_outer_uses(value), False) + 1

    def input(self, value: int) -> Symbols:
        type = runs_as(self.sketch.types[value])
        if not type.width or type.is_memref:
            raise CannotRun(f"it needs a value of type {type}")
        data, poison = _unknown_lanes(f"{self.prefix}{value}", type.width, self.family.shape_of(type))
        if (path := current.get(None)) and any(term in path.pinned for term in data.flat):
            data = each(lambda term: path.pinned.get(term, term), data)
        return Symbols(type, data, poison)

    def evaluate(self) -> Run:
        path, state = current.get(), Account(DEFAULT_BUDGET)
        path.undefined = terms.FALSE
        token = account.set(state)
        try:
            inputs = [self.input(value) for value in self.program.inputs]
            evaluator, body = SymbolicEvaluator(state, self._plans), self.program.function.regions[0]
            results = listening(self if self.literals else None, evaluator.region, body, inputs)
            values = {} if self.is_edited else self.program.values
            return Run(results, {number: evaluator.value(value) for number, value in values.items()}, path.undefined)
        except UndefinedBehaviour:
            return Run((), {}, terms.TRUE)
        except Stop as stop:
            raise CannotRun(f"the pattern {stop.reason}") from None
        finally:
            account.reset(token)

    def premise(self, run: Run) -> terms.Term:
        """When a run's behaviour is defined, and the facts that were asked for are true of it."""
        known = (lane for (_, value), fact in self.facts.items() for lane in facts.holds(fact, run.values[value]))
        return terms.all_of([terms.invert(run.undefined), *known])

    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        name = primitive.__qualname__
        if name in ABOUT_CONSTANTS:
            return self._constant(name, primitive, arguments[0])
        if name in ("Op.get", "Op.attribute") and arguments[0] in self.literals:
            op, key = (*arguments, *keywords.values())
            if name == "Op.get" and key == value_field(type(op)).name:
                return self.literals[op] if isinstance(op.get(key), Attribute) else self.literals[op].splat
            if name == "Op.attribute" and key == value_name(type(op)):
                return self.literals[op]
        elif name in ("number", "dense") and not keywords:
            values, of_type = [arguments[0]] if name == "number" else list(arguments[0]), arguments[1]
            unknown = Real if of_type.element.is_float else Integer
            if unknown in map(type, values) and (name == "number" or len(values) == of_type.count):
                return Literal.of(values, of_type)
        elif name == "require":
            [condition] = *arguments, *keywords.values()
            primitive(bool(condition))
            return condition
        outcome = primitive(*map(_known, arguments), **{key: _known(value) for key, value in keywords.items()})
        if name in ("Op._copy", "Op.rebuild") and arguments[0] in self.literals:
            self.literals[outcome[0] if name == "Op._copy" else outcome] = self.literals[arguments[0]]
        return outcome

    def _constant(self, name: str, primitive: Any, value: Value) -> Any:
        literal = self.literals.get(value.op)  # type: ignore[arg-type]
        if literal is None or name == "Value.literal":
            return literal or primitive(value)
        splat = literal.splat
        if splat is None and name == "Value.constant":
            raise NoMatch
        return splat

    def construct(self, kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any:
        unknown = None
        if holds_a_value(kind):
            first = value_field(kind).name
            given = arguments[0] if arguments else fields.get(first)
            if type(given) in (Literal, Integer):
                unknown, stand_in = given, number(0, given.type) if type(given) is Literal else 0
                arguments, fields = arguments[1:] and (stand_in, *arguments[1:]), dict(fields)
                if not arguments:
                    fields[first] = stand_in
        built = kind(*map(_known, arguments), **{key: _known(value) for key, value in fields.items()})
        if unknown is not None:
            self.literals[built] = (
                unknown if type(unknown) is Literal else Literal.of([unknown], self._literal_type(built))
            )
        return built


def _known(value: Any) -> Any:
    """What the core can take in place of an argument. Each value of an unknown gets a path of its own."""
    kind = type(value)
    if kind is Integer:
        return value.__index__()
    if kind is Real:
        return float(value)
    if kind is Literal:
        return value.known()
    if kind is Carried:
        return value.carried
    if issubclass(kind, Unseen):
        value.refuse()
    if kind is dict:
        return {key: _known(item) for key, item in value.items()}
    if kind in (list, tuple):
        return kind(map(_known, value))
    return value
