"""Passes, with typed options."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rewright import _core
from rewright.ir import Op, registry
from rewright.rewrite.instruments import Instrument
from rewright.rewrite.scope import Scope
from rewright.staging import Rule
from rewright.staging.source import mistake

defined: dict[str, Pass] = {}
"""Every pass that has been imported, by name."""

_OPTION_TYPES = dict(_core.option_types())


class Option(NamedTuple):
    name: str
    type: str
    default: object

    @property
    def wanted(self) -> str:
        """What it takes, in words."""
        return _OPTION_TYPES[self.type]


class Pass:
    """Made by `@define_pass`. Calling it with a `Scope` and options runs it."""

    def __init__(
        self,
        name: str,
        function: Callable[..., object],
        rules: Sequence[Rule],
        reassociates: bool | str,
        measure: Callable[[Op], Mapping[str, int]] | None,
    ) -> None:
        self.name, self.function, self.rules = name, function, tuple(rules)
        self.reassociates, self.measure = reassociates, measure
        self.__doc__ = function.__doc__
        code, defaults = function.__code__, function.__kwdefaults__ or {}
        self.options: dict[str, Option] = {}
        for parameter in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]:
            annotation = function.__annotations__.get(parameter)
            kind = annotation.__name__ if isinstance(annotation, type) else str(annotation)
            if kind not in _OPTION_TYPES or parameter not in defaults:
                types = ", ".join(_OPTION_TYPES)
                problem = f"the option '{parameter}' must follow a `*`, have a default, and be one of {types}"
                raise mistake(function, code.co_firstlineno, problem)
            self.options[parameter.replace("_", "-")] = Option(parameter, kind, defaults[parameter])

    def __call__(self, scope: Scope, **options: object) -> None:
        self.function(scope, **options)

    def __repr__(self) -> str:
        return f"<Pass {self.name}>"


def define_pass(
    name: str,
    *,
    rules: Sequence[Rule] = (),
    reassociates: bool | str = False,
    measure: Callable[[Op], Mapping[str, int]] | None = None,
) -> Callable[[Callable[..., Any]], Pass]:
    """Makes `function(scope, *, options)` a pass. `max_size: int = 4` is `max-size=4` in a pipeline.

    `rules` are those that it applies, for listing and proving. `reassociates` says that it may change
    float rounding, always or when the option of that name is set. `measure` gives figures of a module
    for `--stats` to show before and after.
    """
    if not isinstance(name, str):
        problem = 'the pass needs a name, as in `@define_pass("my-pass")`'
        raise mistake(name, name.__code__.co_firstlineno, problem)

    def define(function: Callable[..., Any]) -> Pass:
        made = Pass(name, function, rules, reassociates, measure)
        registry.claim("pass", name)
        defined[name] = made
        return made

    return define


class Step(NamedTuple):
    """One pass of a pipeline."""

    pass_: Pass
    options: Mapping[str, object]
    nesting: tuple[str, ...] = ()
    """The names of the ops that it is nested under, from the module down."""

    @property
    def reassociates(self) -> bool:
        declared = self.pass_.reassociates
        return declared if isinstance(declared, bool) else bool(self.options.get(declared.replace("-", "_")))

    def roots(self, module: Op) -> list[Op]:
        """The ops that it runs on."""
        return _core.nested_ops(module, self.nesting)

    def run(self, module: Op, instruments: Sequence[Instrument] = ()) -> None:
        self.pass_(Scope(self.roots(module), instruments), **self.options)
