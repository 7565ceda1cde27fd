"""Runs a rule, and then meanings, on a program whose constants are unknown and whose inputs may yet become ops."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rewright.define import ConstantLike
from rewright.ir import Attribute, NoMatch, Op, Type, Value, number, registry
from rewright.rewrite import BackwardAnalysis
from rewright.semantics.errors import CannotRun, Stop, UndefinedBehaviour
from rewright.semantics.proof import facts, terms
from rewright.semantics.proof.bounds import Family
from rewright.semantics.proof.constants import Literal, value_field, value_name
from rewright.semantics.proof.instances import FLOATS, Instance, choice_fields, instances
from rewright.semantics.proof.integers import Integer
from rewright.semantics.proof.interception import Unseen, listening
from rewright.semantics.proof.lanes import SymbolicEvaluator, Symbols, each
from rewright.semantics.proof.paths import OutOfBounds, current, explore
from rewright.semantics.proof.sketches import Node, Program, Sketch, constant_instance
from rewright.semantics.proof.solver import GiveUp
from rewright.semantics.running.budget import DEFAULT_BUDGET, Account, account
from rewright.semantics.running.definitions import cached, fields_of, runs_as
from rewright.semantics.running.interpreter import Plans

BROAD = 16
"""A trait of more kinds of op than this is broad."""
_BROAD_SIZE = 4
"""What an op of a broad trait adds to the size of a pattern, so that the many such patterns come last."""
_EDITS = frozenset(
    {"Op.set", "Op.set_attribute", "Op.set_operand", "Op.replace", "Op.erase", "Value.replace_uses", "Value.set_type"}
)
_ABOUT_USES = frozenset({"Value.users", "Value.uses", "Value.is_used", "Value.has_one_use"})


class Grow(BaseException):
    """The rule asked something that the sketch leaves open. These sketches cover the answers."""

    def __init__(self, same_size: Sequence[Sketch], added: int = 0, larger: Iterable[Sketch] = ()) -> None:
        self.same_size, self.added, self.larger = same_size, added, larger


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


def _holds_a_value(kind: type[Op]) -> bool:
    return issubclass(kind, ConstantLike) and hasattr(kind, "value")


class _UnseenOp(Unseen):
    """The op that defines an input."""

    def __init__(self, trace: Trace, value: int) -> None:
        self._trace, self._value = trace, value

    def is_instance(self, kinds: Any) -> bool:
        self._trace.ask_kind(self._value, kinds)
        return False

    def __getattr__(self, name: str) -> NoReturn:
        raise GiveUp(f"it reads '{name}' of an op whose kind it has not tested")


class Run(NamedTuple):
    results: tuple[Symbols, ...]
    values: dict[int, Symbols]
    """Those of the sketch, unless the program was edited."""
    undefined: terms.Term


class Trace:
    """A program, and the listener for code that looks at it."""

    def __init__(self, sketch: Sketch, family: Family, prefix: str = "") -> None:
        self.sketch, self.family, self.program = sketch, family, Program(sketch)
        self.prefix = prefix
        self.facts: dict[tuple[Any, int], Any] = {}
        """The unknown facts that were asked for, by analysis and value."""
        self.is_edited = False
        self.is_growing = True
        self._plans: Plans = {}
        self.numbers = {value: number for number, value in self.program.values.items()}
        self.literals: dict[Op, Literal] = {}
        for op, node in self.program.nodes.items():
            if node.detail or (op == self.program.root and isinstance(op, ConstantLike) and facts.is_integral(op.type)):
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

    def input(self, value: int) -> Symbols:
        type = runs_as(self.sketch.types[value])
        if not type.width or type.is_memref:
            raise CannotRun(f"it needs a value of type {type}")
        shape = self.family.shape_of(type)
        data, poison = (
            np.array(
                [terms.unknown(f"{self.prefix}{name}{value}.{lane}", width) for lane in range(math.prod(shape))], object
            )
            for name, width in (("x", type.width), ("p", 1))
        )
        if path := current.get(None):
            data = each(lambda term: path.pinned.get(term, term), data)
        return Symbols(type, data.reshape(shape), poison.reshape(shape))

    def evaluate(self) -> Run:
        self.is_growing = False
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

    def settle(self, nodes: Iterable[Node]) -> None:
        """Has each variant of these nodes tried in place of this sketch."""
        if unsettled := [node for node in nodes if node.variants]:
            raise Grow(self.sketch.settled(unsettled))

    def _open_input(self, value: Value) -> int | None:
        number = self.numbers.get(value)
        return number if self.is_growing and number in self.program.inputs else None

    def _ask(self, question: object, size: int, sketches: Iterable[Sketch]) -> None:
        if question not in self.sketch.answers:
            denied = self.sketch.denying(question)
            raise Grow([denied], size, sketches) if size else Grow([denied, *sketches])

    def ask_kind(self, value: int, trait: Any) -> None:
        kinds = kinds_of(trait)
        if any(map(_holds_a_value, kinds)):
            self._ask_constant(value, "splat")
            self._ask_constant(value, "varied")
        sketch, family = self.sketch, self.family
        sketches = (
            sketch.define(value, instance, position)
            for kind in kinds
            if not _holds_a_value(kind)
            for instance, position in producers(kind, family, sketch.types[value])
        )
        self._ask((value, kinds), _BROAD_SIZE if len(kinds) > BROAD else 1, sketches)

    def _ask_constant(self, value: int, detail: str) -> None:
        type = self.sketch.types[value]
        if detail == "splat" or (type.count or 0) > 1:
            sketches = (self.sketch.define(value, one, 0, kept) for one, kept in self._constants(type, detail))
            self._ask((value, detail), 0, sketches)

    def _constants(self, type: Type, detail: str) -> Iterator[tuple[tuple[Instance, ...], str]]:
        if type.kind == "dialect":
            for kind in kinds_of(ConstantLike):
                if kind.__module__ == type.__class__.__module__:
                    yield from ((instance, detail) for instance, _ in producers(kind, self.family, type))
        elif type.count is not None and not type.element.is_float:
            yield constant_instance([0], type), detail
        elif type.count is not None and detail == "splat":
            yield from ((constant_instance([value], type), "") for value in FLOATS)
        elif type.count is not None:
            yield constant_instance(list(itertools.islice(itertools.cycle(FLOATS[1:]), type.count)), type), ""

    def _ask_uses(self, value: Value) -> None:
        number, sketch = self.numbers.get(value), self.sketch
        if number is not None and sketch.nodes[0].results != (number,) and (number, "used") not in sketch.answers:
            sketch = sketch.denying((number, "used"))
            raise Grow([sketch, sketch._replace(returned=sketch.returned ^ {number})])

    def same_value(self, first: Value, second: Value) -> bool:
        if self.is_growing and first in self.numbers and second in self.numbers:
            pair = frozenset((self.numbers[first], self.numbers[second]))
            if pair not in self.sketch.answers and (merged := self.sketch.merged(*sorted(pair, reverse=True))):
                self._ask(pair, 0, [merged])
        return False

    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        name = primitive.__qualname__
        is_choice = name == "Op.get" and arguments[1] in choice_fields(type(arguments[0]))
        if self.is_growing and (is_choice or name == "Op.attribute"):
            self.settle([node for op, node in self.program.nodes.items() if op == arguments[0]])
        if name in ("Value.splat", "Value.constant", "Value.literal"):
            return self._constant(name, primitive, arguments[0])
        if name in ("Value.op", "Value.match") and (number := self._open_input(arguments[0])) is not None:
            if name == "Value.op":
                return _UnseenOp(self, number)
            self.ask_kind(number, *arguments[1:], *keywords.values())
        elif name in _ABOUT_USES and self.is_growing:
            self._ask_uses(arguments[0])
        elif name == "Op.get" and arguments[0] in self.literals:
            op, field = arguments
            if field == value_field(type(op)).name:
                return self.literals[op] if isinstance(op.get(field), Attribute) else self.literals[op].splat
        elif name == "Op.attribute" and arguments[0] in self.literals:
            op, key = (*arguments, *keywords.values())
            if key == value_name(type(op)):
                return self.literals[op]
        elif name in ("number", "dense"):
            values, of_type = (*arguments, *keywords.values())
            values = [values] if name == "number" else values
            if not of_type.element.is_float and any(type(value) is Integer for value in values):
                return Literal.of(values, of_type)
        elif name == "_fact":
            return self._asked_fact(*arguments)
        elif name == "require":
            return primitive(bool(*arguments))
        self.is_edited |= name in _EDITS
        outcome = primitive(*map(_known, arguments), **{key: _known(value) for key, value in keywords.items()})
        if name in ("Op._copy", "Op.rebuild") and arguments[0] in self.literals:
            self.literals[outcome[0] if name == "Op._copy" else outcome] = self.literals[arguments[0]]
        elif name in ("Op.set", "Op.set_attribute") and arguments[0] in self.literals:
            raise GiveUp("it edits a constant in place")
        return outcome

    def _asked_fact(self, analysis: Any, value: Value | Op) -> Any:
        number = self.numbers.get(value if isinstance(value, Value) else value.result)
        if issubclass(analysis, BackwardAnalysis):
            raise GiveUp(f"it is right only for what the op's users need, by '{analysis.name}'")
        if number is None or not facts.is_integral(value.type) or facts.obstacle(analysis):
            raise GiveUp(facts.obstacle(analysis) or "it asks for a fact about a new value, or one of no integer type")
        return self.fact(analysis, number)

    def _constant(self, name: str, primitive: Any, value: Value) -> Any:
        if (number := self._open_input(value)) is not None:
            self._ask_constant(number, "splat")
            if name == "Value.literal":
                self._ask_constant(number, "varied")
        literal = self.literals.get(value.op)  # type: ignore[arg-type]
        if literal is None or name == "Value.literal":
            return literal or primitive(value)
        splat = literal.splat
        if splat is None and name == "Value.constant":
            raise NoMatch
        return splat

    def construct(self, kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any:
        unknown = None
        if issubclass(kind, ConstantLike) and not fields_of(kind, "operand") and fields_of(kind, "attribute"):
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
    if kind is Literal:
        return value.known()
    if kind in (list, tuple):
        return kind(map(_known, value))
    return value
