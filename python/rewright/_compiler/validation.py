"""Finds the mistakes in definitions at once, rather than when an input first reaches them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

from rewright._compiler import advice, records
from rewright._compiler.functions import compile_function
from rewright.define.fields import DerivedType, Field, TypeVariable
from rewright.define.schema import describe_op, fields_of, spellings_of
from rewright.ir import DefinitionError, Diagnostic, Op, Place, Type, registry
from rewright.rewrite import analysis
from rewright.staging import rules
from rewright.staging.source import mistake

_OP_METHODS = ("flow", "takes", "forwarded", "materialize")
_ANALYSIS_METHODS = ("unknown", "join", "widen", "argument", "constant")


def check_definitions(module: ModuleType, *, eager: bool = False) -> int:
    """Checks the ops, rules and analyses of a module or package, and compiles them with every function they call.

    The modules that it has imported from its own folder count as part of it. Raises `DefinitionError` at the
    first mistake, and otherwise returns how many functions were compiled. With `eager`, rules are not compiled.
    """
    folder = os.path.dirname(os.path.abspath(module.__file__ or ""))

    def is_inside(name: str) -> bool:
        file = getattr(sys.modules.get(name), "__file__", None)
        return f"{name}.".startswith(f"{module.__name__}.") or os.path.dirname(file or "") == folder

    stager = _Stager()
    for definition in [op for op in dict.fromkeys(registry.ops.values()) if is_inside(op.__module__)]:
        _refuse(definition, _problem_of_fields(definition))
        description = describe_op(definition)
        _refuse(definition, _problem_of_syntax(definition))
        stager.stage_all(description, [definition])
        stager.stage_members([definition], _OP_METHODS)
    for rule in [] if eager else list(rules.defined):
        if rule.staged and is_inside(rule.function.__module__):
            stager.stage(rule.function, rule.roots, is_rule=True)
    for solver in [item for item in analysis.defined.values() if is_inside(item.__module__)]:
        try:
            analysis.describe_analysis(solver)
        except DefinitionError as error:
            import inspect

            place = Place(inspect.getfile(solver), inspect.getsourcelines(solver)[1])
            raise DefinitionError(Diagnostic(error.message, place=place)) from None
        if not solver.staged:
            continue
        for transfer in solver.transfers():
            stager.stage(transfer.function, transfer.roots, is_rule=True, others=[solver.lattice])
        stager.stage_members([solver, solver.lattice], _ANALYSIS_METHODS)
    return len(stager.programs)


def _refuse(definition: type[Op], problem: str | None) -> None:
    if problem:
        raise DefinitionError(Diagnostic(problem, place=registry.places[definition]))


def _problem_of_fields(definition: type[Op]) -> str | None:
    """The mistakes that the core would only notice in an op of this kind, or never."""
    name = registry.names[definition]
    if "." not in name:
        return f"the name '{name}' lacks its dialect; write 'DIALECT.{name}'"
    for member, item in vars(definition).items():
        if isinstance(item, type) and issubclass(item, Field):
            return f"the field '{member}' of '{name}' is not made; write `{member} = {item.__name__}()`"
    for member, annotation in _annotations(definition).items():
        kind = getattr(annotation, "__name__", str(annotation)).partition("[")[0]
        if kind in ("Operand", "Result", "Body", "Successor") and member not in vars(definition):
            return f"the field '{member}' of '{name}' is only annotated; write `{member} = {kind}()`"
    for field, constraint in _constraints(definition):
        if not isinstance(constraint, Type | FunctionType | TypeVariable | DerivedType | None):
            return f"the type of '{field.name}' of '{name}' must be a type, a predicate or a TypeVariable"
    return None


def _annotations(definition: type[Op]) -> dict[str, object]:
    try:
        return definition.__annotations__
    except NameError:  # From Python 3.14 on they are evaluated now, and may name what only a type checker imports.
        return {}


def _constraints(definition: type[Op]) -> list[tuple[Field[Any], object]]:
    return [(field, getattr(field, "type", None)) for field in fields_of(definition)]


def _problem_of_syntax(definition: type[Op]) -> str | None:
    name = registry.names[definition]
    for spelling in [text for texts in spellings_of(definition) for text in texts if text]:
        if field_name := _without_type(definition, "".join(spelling.split())):
            return f"the syntax of '{name}' does not give the type of '{field_name}'; add `type(${field_name})`"
    return None


def _without_type(definition: type[Op], syntax: str) -> str | None:
    def is_spelled(field: Field[Any]) -> bool:
        marks = (f"type(${field.name})", f"type({field.role}s)", "functional-type(")
        return field.role == "attribute" or any(mark in syntax for mark in marks)

    fields = _constraints(definition)
    known = [constraint for field, constraint in fields if is_spelled(field) and isinstance(constraint, TypeVariable)]
    for field, constraint in fields:
        is_needed = field.role == "operand" or (field.role == "result" and not hasattr(definition, "result_types"))
        is_implied = isinstance(constraint, Type) or getattr(constraint, "variable", constraint) in known
        if is_needed and not is_implied and not is_spelled(field):
            return field.name
    return None


class _Stager:
    """Methods are looked up at run time, so they are followed on the classes that a function is known to handle."""

    def __init__(self) -> None:
        self.programs: dict[Callable[..., Any], tuple[list[list[Any]], list[int], list[object]]] = {}
        self.visited: set[tuple[object, ...]] = set()

    def stage_all(self, data: object, owners: Sequence[type]) -> None:
        for item in _leaves(data):
            if isinstance(item, FunctionType):
                self.stage(item, owners)

    def stage_members(self, owners: Iterable[type | None], names: Iterable[str]) -> None:
        for owner in filter(None, owners):
            for name in names:
                member = next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)
                function = getattr(member, "__func__", member.fget if isinstance(member, property) else member)
                if isinstance(function, FunctionType) and not advice.is_from_library(function):
                    self.stage(function, [owner])

    def stage(
        self,
        function: Callable[..., Any],
        owners: Sequence[type],
        is_rule: bool = False,
        others: Sequence[type | None] = (),
    ) -> None:
        if (function, *owners) in self.visited:
            return
        self.visited.add((function, *owners))
        if function not in self.programs:
            code = compile_function(function)
            loaded = [instruction[2] for instruction in code.instructions if instruction[0] == "load"]
            self.programs[function] = code.instructions, code.lines, [*code.constants, *loaded]
        instructions, lines, constants = self.programs[function]
        accesses = [
            (at[2], at[3].partition("#")[0], line)
            for at, line in zip(instructions, lines)
            if at[0] in ("member", "method")
        ]
        if is_rule and not any(instruction[1:2] == [0] for instruction in instructions if instruction[0] != "return"):
            _check_members(function, owners, [(name, line) for owner, name, line in accesses if owner == 0])
        named = [
            item
            for item in _leaves(constants)
            if isinstance(item, type) and (issubclass(item, Op) or records.is_record(item))
        ]
        self.stage_members([*owners, *others, *named], dict.fromkeys(name for _, name, _ in accesses))
        self.stage_all(constants, ())


def _check_members(function: Callable[..., Any], roots: Sequence[type], accesses: list[tuple[str, int]]) -> None:
    """A trait says too little about its ops, since more of them may be defined later."""
    if not all(root in registry.names for root in roots):
        return
    kinds = [kind for kind in registry.names if issubclass(kind, tuple(roots))]
    for name, line in accesses:
        if not any(hasattr(kind, name) for kind in kinds):
            raise mistake(function, line, advice.for_member(roots[0], name))


def _leaves(data: object) -> Iterator[object]:
    if isinstance(data, Mapping):
        data = [*data.keys(), *data.values()]
    if isinstance(data, tuple | list | frozenset):
        yield type(data)
        for item in data:
            yield from _leaves(item)
    else:
        yield data
