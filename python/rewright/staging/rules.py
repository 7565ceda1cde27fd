"""Rewrite rules."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any, TypedDict, TypeVar, Unpack, overload

from rewright.ir import Op, Value, registry
from rewright.ir.blame import mistake_here
from rewright.ir.primitive import primitive
from rewright.staging.source import can_stage, mistake

T = TypeVar("T")
Replacement = Value | Op | Sequence[Value | Op] | None
"""The type of what a rule returns: the values that replace the results of its root, or None."""
RuleFunction = Callable[..., Replacement]


class _Options(TypedDict, total=False):
    canonical: bool
    benefit: int
    commute: bool
    on: Sequence[type[Op]]
    name: str
    repairs: bool


defined: list[Rule] = []
"""Every rule so far. One that a module or a notebook defines again, when it runs again, takes the place of the old."""
_by_name: dict[tuple[str, str], list[tuple[Rule, registry.Origin]]] = {}
_numbers = itertools.count()


class Rule:
    """A function from an op to what replaces it. Made by `@rule` or `@pattern`."""

    def __init__(
        self,
        function: RuleFunction,
        staged: bool,
        canonical: bool = False,
        benefit: int = 1,
        commute: bool = False,
        on: Sequence[type[Op]] = (),
        name: str = "",
        repairs: bool = False,
    ) -> None:
        if not isinstance(function, FunctionType):
            raise mistake_here(f"a rule is made from a function, but got {function!r}; its options go by keyword")
        if not isinstance(benefit, int):
            raise mistake_here(f"the `benefit` of a rule must be an integer, but is {benefit!r}")
        if not function.__code__.co_argcount:
            raise mistake_here(f"'{function.__name__}' needs a first parameter, for the op that it rewrites")
        staged = staged and can_stage(function, stacklevel=3)
        self.function, self.staged, self.canonical = function, staged, canonical
        self.benefit, self.commute, self.repairs = benefit, commute, repairs
        self.name = name or function.__name__
        self.roots = listed_roots(on) or annotated_roots(function)
        self.__doc__ = function.__doc__
        self.number = next(_numbers)
        self._register()

    def _register(self) -> None:
        origin, namesakes = registry.Origin.of_caller(), _by_name.setdefault((self.function.__module__, self.name), [])
        for old, earlier in list(namesakes):
            # A factory gives all its rules one name, so there the roots tell them apart.
            is_same = not origin.is_in_function or list(map(repr, old.roots)) == list(map(repr, self.roots))
            if is_same and origin.is_rerun_of(earlier):
                namesakes.remove((old, earlier))
                defined[:] = [rule for rule in defined if rule is not old]
        namesakes.append((self, origin))
        defined.append(self)

    def record(self) -> tuple[object, ...]:
        """The rule as the core takes it."""
        return self.function, self.number, self.name, self.roots, self.benefit, self.commute, self.staged, self.repairs

    @property
    def options(self) -> tuple[str, ...]:
        """The parameters after the root, which the pass fills by name."""
        code = self.function.__code__
        return code.co_varnames[1 : code.co_argcount]

    @property
    def source(self) -> str:
        return f"{self.function.__code__.co_filename}:{self.function.__code__.co_firstlineno}"

    def __repr__(self) -> str:
        return f"<Rule {self.name} at {self.source}>"


def owner_of(rule: Rule) -> str:
    """The name of the dialect's, the pass's or the plugin's module that defines a rule."""
    parts = rule.function.__module__.split(".")
    depth = 1 if parts[0] != "rewright" else 4 if "passes" in parts else 3
    return parts[:depth][-1].lstrip("_")


def canonical_rules(kind: type[Op]) -> list[tuple[object, ...]]:
    """With the repairs. They go by name, so that neither the order of imports nor that of files matters."""
    kinds = set(kind.__mro__)
    found = (rule for rule in defined if (rule.canonical or rule.repairs) and not kinds.isdisjoint(rule.roots))
    return [rule.record() for rule in sorted(found, key=lambda rule: (rule.name, rule.function.__module__))]


def _is_op_class(item: object) -> bool:
    return isinstance(item, type) and issubclass(item, Op)


def listed_roots(on: Iterable[type[Op]]) -> tuple[type[Op], ...]:
    roots: tuple[Any, ...] = tuple(on) if isinstance(on, Iterable) else (None,)
    if not all(map(_is_op_class, roots)):
        raise mistake_here("`on` must be a list of ops' classes or traits, as in `on=[arith.AddI]`")
    return roots


def annotated_roots(function: RuleFunction) -> tuple[type[Op], ...]:
    code = function.__code__
    annotation = function.__annotations__.get(code.co_varnames[0]) if code.co_argcount else None
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, function.__globals__)
        except (NameError, AttributeError, SyntaxError) as error:
            problem = f"the op that '{function.__name__}' is for cannot be found: {error}"
            raise mistake(function, code.co_firstlineno, problem) from None
    roots: tuple[Any, ...] = getattr(annotation, "__args__", (annotation,))
    if not all(map(_is_op_class, roots)):
        raise mistake(
            function,
            code.co_firstlineno,
            f"'{function.__name__}' does not say which op it rewrites; annotate its first parameter, as in "
            "`op: arith.AddI`",
        )
    return roots


def _check_options(options: Iterable[str]) -> None:
    for option in options:
        if option not in _Options.__annotations__:
            raise mistake_here(
                f"a rule has no option '{option}'{registry.suggestion(option, [*_Options.__annotations__])}"
            )


@overload
def rule(function: RuleFunction, /) -> Rule: ...
@overload
def rule(**options: Unpack[_Options]) -> Callable[[RuleFunction], Rule]: ...
def rule(function: RuleFunction | None = None, /, **options: Any) -> Any:
    """Makes a rule that is staged: compiled from its source, and run by the core without Python.

    The first parameter's annotation, or `on`, gives the ops or traits that it is tried on. It returns
    what replaces the op. It does not apply if a guard fails or it returns None, and the ops it built are
    then removed. It may instead edit the IR in place and return None.

    `canonical` rules are part of `canonicalize`. A higher `benefit` is tried first. With `commute`, it
    is also tried with the first two operands of a `Commutative` root exchanged. A rule that `repairs` runs
    in every `Scope.apply`. It is for an op that other rewrites can make invalid, as by folding a step to 0.
    """
    _check_options(options)
    return Rule(function, True, **options) if function else lambda function: Rule(function, True, **options)


@overload
def pattern(function: RuleFunction, /) -> Rule: ...
@overload
def pattern(**options: Unpack[_Options]) -> Callable[[RuleFunction], Rule]: ...
def pattern(function: RuleFunction | None = None, /, **options: Any) -> Any:
    """Makes a rule that runs as plain Python, so it can use any library, but is slower and uses one thread.

    It takes the same options as `rule`.
    """
    _check_options(options)
    return Rule(function, False, **options) if function else lambda function: Rule(function, False, **options)


@primitive
def require(condition: T | None) -> T:
    """Ends the running rule, which then does not apply, unless the condition is true.

    It returns the condition, so `literal = require(value.literal)` is not None for any type checker. With the
    plugin `rewright.mypy`, mypy also narrows after `require(literal is not None)`, as it does after `assert`.
    """
