"""Finds the mistakes in definitions at once, rather than when an input first reaches them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

from rewright._compiler import advice, records
from rewright._compiler.functions import compile_function
from rewright.define import dialect_types
from rewright.define.mistakes import check_class, check_syntax
from rewright.define.schema import describe_op
from rewright.define.trait_checks import own_methods
from rewright.ir import Op, registry
from rewright.rewrite import analysis
from rewright.staging import rules
from rewright.staging.source import mistake

_ANALYSIS_METHODS = ("unknown", "join", "widen", "argument", "constant", "control")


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
        check_class(definition)
        description = describe_op(definition)
        check_syntax(definition)
        stager.stage_all(description, [definition])
        stager.stage_members([definition], ["materialize", *sorted(own_methods(definition).keys() - {"iterate"})])
    for kind in [kind for kind in dialect_types.defined.values() if is_inside(kind.__module__)]:
        stager.stage_all(dialect_types.hooks_of(kind), [kind])
    for rule in [] if eager else list(rules.defined):
        if rule.staged and is_inside(rule.function.__module__):
            stager.stage(rule.function, rule.roots, is_rule=True)
    for solver in [item for item in analysis.defined.values() if is_inside(item.__module__)]:
        analysis.describe_analysis(solver)
        if not solver.staged:
            continue
        for transfer in solver.transfers():
            stager.stage(transfer.function, transfer.roots, is_rule=True, others=[solver.lattice])
        stager.stage_members([solver, solver.lattice], _ANALYSIS_METHODS)
    return len(stager.programs)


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
