"""Passes, with typed options."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from rewright import _core
from rewright.ir import Op, registry
from rewright.ir.blame import mistake_here
from rewright.rewrite.analysis import confine_analyses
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


def _fits(default: object, kind: str) -> bool:
    """None is let through, since a pass can tell by it that the option was left out."""
    classes = {"bool": int, "int": int, "float": int | float, "str": str}
    return default is None or isinstance(default, classes.get(kind, tuple | list))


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
        if not isinstance(function, FunctionType) or not function.__code__.co_argcount:
            raise mistake_here(f"the pass '{name}' must be a function whose first parameter is its `Scope`")
        self.name, self.function = name, function
        self.rules = (rules,) if isinstance(rules, Rule) else tuple(rules)
        if not all(isinstance(rule, Rule) for rule in self.rules):
            raise mistake_here(f"the `rules` of '{name}' must be a list of functions with @rule or @pattern above them")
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
            if not _fits(defaults[parameter], kind):
                problem = f"the default of the option '{parameter}' must be of its type, {kind}"
                raise mistake(function, code.co_firstlineno, problem)
            self.options[parameter.replace("_", "-")] = Option(parameter, kind, defaults[parameter])
        if isinstance(reassociates, str) and reassociates.replace("_", "-") not in self.options:
            raise mistake_here(f"`reassociates` names '{reassociates}', which is no option of '{name}'")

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
        raise mistake_here('the pass needs a name, as in `@define_pass("my-pass")`')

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
        outer = confine_analyses(module, len(self.nesting)) if self.nesting else None
        try:
            self.pass_(Scope(self.roots(module), instruments), **self.options)
        finally:
            if outer is not None:
                confine_analyses(module, outer)
