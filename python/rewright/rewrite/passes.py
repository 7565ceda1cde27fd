"""Passes, with typed options."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rewright.ir import Error, Op
from rewright.ir.registry import suggestion
from rewright.rewrite.instruments import Instrument
from rewright.rewrite.scope import Scope
from rewright.staging import Rule
from rewright.staging.source import mistake

defined: dict[str, Pass] = {}
"""Every pass that has been imported, by name."""

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_READERS: dict[str, tuple[str, Callable[[str], object]]] = {
    "bool": ("true or false", lambda text: _TRUTHS[text.lower()]),
    "int": ("an integer", int),
    "float": ("a number", float),
    "str": ("text", str),
    "tuple[int, ...]": ("integers with commas between", lambda text: tuple(map(int, text.split(","))) if text else ()),
    "tuple[str, ...]": ("words with commas between", lambda text: tuple(text.split(",")) if text else ()),
}


class Option(NamedTuple):
    name: str
    type: str
    default: object

    @property
    def wanted(self) -> str:
        """What it takes, in words."""
        return _READERS[self.type][0]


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
            if kind not in _READERS or parameter not in defaults:
                problem = (
                    f"the option '{parameter}' must follow a `*`, have a default, and be one of {', '.join(_READERS)}"
                )
                raise mistake(function, code.co_firstlineno, problem)
            self.options[parameter.replace("_", "-")] = Option(parameter, kind, defaults[parameter])

    def __call__(self, scope: Scope, **options: object) -> None:
        self.function(scope, **options)

    def read_options(self, given: Mapping[str, str | None]) -> dict[str, object]:
        """Options as they are spelled in a pipeline, as keyword arguments. None is an option without a value."""
        values = {}
        for name, text in given.items():
            if name not in self.options:
                hint = suggestion(name, list(self.options)) or f"; it has {', '.join(self.options) or 'none'}"
                raise Error(f"error: the pass '{self.name}' has no option '{name}'{hint}")
            option = self.options[name]
            wanted, read = _READERS[option.type]
            try:
                values[option.name] = read("true" if text is None and option.type == "bool" else text or "")
            except (KeyError, ValueError):
                raise Error(f"error: the option '{name}' of '{self.name}' takes {wanted}, not '{text or ''}'") from None
        return values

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
        defined[name] = Pass(name, function, rules, reassociates, measure)
        return defined[name]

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
        roots = [module]
        for name in self.nesting:
            inside = (op for root in roots for region in root.regions for block in region.blocks for op in block.ops)
            roots = [op for op in inside if op.name == name or (name == "any" and op.regions)]
        return roots

    def run(self, module: Op, instruments: Sequence[Instrument] = ()) -> None:
        self.pass_(Scope(self.roots(module), instruments), **self.options)
