"""Dataflow analyses, which the core's sparse solver runs through branches, loops, region ops and calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from rewright import _core
from rewright.ir import Op, Value, blame, registry
from rewright.ir.primitive import primitive
from rewright.staging.rules import annotated_roots, require
from rewright.staging.source import can_stage, mistake

Fact = TypeVar("Fact")

defined: dict[str, type[Analysis[Any]]] = {}
"""Every analysis that has been imported, by name."""
in_python: list[type] = []
"""Those that are not staged. While there is one, rules run on one thread, since any might ask it."""


class Transfer:
    """What one kind of op does to facts. Made by `@transfer`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.roots = function, annotated_roots(function)


def transfer(function: Callable[..., Any]) -> Transfer:
    """Marks a function in an analysis's class. It has no `self`; its first annotation gives the ops or traits.

    Going forward it gets the op and a fact for each operand, and returns the result's fact, or a list with
    one for each result. Going backward it gets a fact for each result, None for one that nothing
    needs, and returns a list with one for each operand. None or a failed guard means that nothing is known.
    Of several that fit an op, the one for the most specific class is used.

    Values that pass through regions or branches carry their facts by themselves. The transfer function of such an op
    adds to those: its facts are joined with theirs, and None adds nothing. One for a kind of call takes the place of
    what the callee's body says, except where it gives None. One for `Op` itself is not asked about a followed call.
    """
    function = getattr(function, "__func__", function)
    if function.__code__.co_varnames[:1] in (("self",), ("cls",)):
        problem = "a transfer function has no `self`; its first parameter is the op, as in `op: arith.AddI`"
        raise mistake(function, function.__code__.co_firstlineno, problem)
    return Transfer(function)


class Analysis(Generic[Fact]):
    """Subclass `ForwardAnalysis` or `BackwardAnalysis`, with `name=`, and usually `lattice=`.

    A lattice is a class of immutable facts with `join(self, other)`, a classmethod `unknown(cls, value)`,
    and, if it has infinite chains, `widen(self, newer)`. If it is a NamedTuple, it and the transfer functions
    are staged, and run in the core. Any other class that compares by value runs as plain Python.
    The classmethods below default to the lattice's, and can be overridden.

    Facts pass from calls into functions and back. With `follow_calls=False` each function is solved by itself, as
    suits facts that name values of their function.
    """

    name: ClassVar[str] = ""
    lattice: ClassVar[Any] = None
    staged: ClassVar[bool] = True
    follow_calls: ClassVar[bool] = True

    def __init_subclass__(
        cls, name: str = "", lattice: type | None = None, staged: bool | None = None, follow_calls: bool | None = None
    ) -> None:
        super().__init_subclass__()
        blame.note_class(cls)
        if not isinstance(lattice, type | None):
            raise blame.mistake_here(f"`lattice=` takes the class of the facts, but got {lattice!r}")
        if lattice is not None:
            cls.lattice, cls.staged = lattice, issubclass(lattice, tuple)
        if follow_calls is not None:
            cls.follow_calls = follow_calls
        if staged is not None:
            cls.staged = staged
        cls.staged = cls.staged and all(can_stage(item.function, stacklevel=3) for item in cls.transfers())
        if not cls.staged:
            in_python.append(cls)
        if name:
            registry.claim("analysis", name)
            cls.name = name
            defined[name] = cls

    @classmethod
    def of(cls, value: Value | Op) -> Fact | None:
        """A value's fact. None if it is never computed, or going backward, never needed.

        The function around the value is solved when first asked about, together with those that calls connect it
        to. After an edit the facts that may have changed are found again, or given up as unknown. In a rule, in
        `Scope.each` and in a pass that is nested under a function, no call is followed.
        """
        fact: Fact | None = _fact(cls, value)
        return fact

    @classmethod
    def known(cls, value: Value | Op) -> Fact:
        """A guard: `of`, which must not be None."""
        fact: Fact = _fact(cls, value)
        require(fact is not None)
        return fact

    @classmethod
    def across(cls, op: Op, facts: Sequence[Fact]) -> tuple[Fact | None, ...]:
        """What the op's transfer function makes of these facts, whatever the solver found. None is unknown."""
        found: tuple[Fact | None, ...] = _across(cls, op, facts)
        return found

    @classmethod
    def unknown(cls, value: Value) -> Fact:
        """The fact that holds of anything: of a function's argument, or of what an op without a transfer gives."""
        fact: Fact = cls.lattice.unknown(value)
        return fact

    @classmethod
    def join(cls, first: Any, second: Any) -> Fact | None:
        """A fact that holds wherever either does. None means `unknown`."""
        fact: Fact | None = first.join(second)
        return fact

    @classmethod
    def widen(cls, older: Any, newer: Any) -> Fact | None:
        """Used in place of `join` where a fact keeps changing. Without one, the solver goes on joining."""
        fact: Fact | None = older.widen(newer)
        return fact

    @classmethod
    def describe(cls, fact: Fact) -> str:
        """A fact as `rewright analyze` shows it. This is plain Python."""
        return str(fact)

    @classmethod
    def transfers(cls) -> list[Transfer]:
        members = {name: item for base in reversed(cls.__mro__) for name, item in vars(base).items()}
        return [item for item in members.values() if isinstance(item, Transfer)]


class ForwardAnalysis(Analysis[Fact]):
    """Facts flow from operands to results. Code that cannot be reached contributes nothing."""

    @classmethod
    def argument(cls, argument: Value, operands: Sequence[Fact]) -> Fact | None:
        """The fact of an argument that its op sets itself, such as a loop counter, given those of the op's operands."""
        return None

    @classmethod
    def control(cls, condition: Fact) -> Fact | None:
        """What is joined into each value that a condition or a loop bound with this fact helps to choose."""
        return None

    @classmethod
    def constant(cls, fact: Fact) -> int | None:
        """The integer that a value with this fact must be. It decides which branches are taken."""
        return None


class BackwardAnalysis(Analysis[Fact]):
    """Facts flow from uses to definitions. A value's fact is the join of what its uses ask for."""

    @classmethod
    def unneeded(cls, result: Value) -> Fact | None:
        """What a transfer function gets for a result that nothing needs. With None, a dead op asks for nothing."""
        return None


@primitive
def _fact(analysis: type, value: Value | Op) -> Any: ...


@primitive
def _across(analysis: type, op: Op, facts: Sequence[Any]) -> Any: ...


@primitive
def confine_analyses(module: Op, depth: int) -> int:
    """Lets analyses follow calls only inside the ops that lie this deep in a module. Returns the depth so far."""


def _through_core(function: Callable[..., Any], is_single: Callable[..., bool] | None = None) -> Callable[..., Any]:
    """Wraps the facts that plain Python returns, so that the core holds them as they are."""

    def wrap(fact: object) -> object:
        return None if fact is None else _core.Opaque(fact)

    def call(*arguments: Any) -> object:
        result = function(*arguments)
        if result is None or is_single is None or (is_single(*arguments) and not isinstance(result, list)):
            return wrap(result)
        return [*map(wrap, result)]

    return call


@_core.bind
def describe_analysis(analysis: Any) -> tuple[object, ...]:
    def overridden(name: str) -> Any:
        function = getattr(getattr(analysis, name, None), "__func__", getattr(analysis, name, None))
        if function is not None and not hasattr(getattr(analysis, name), "__self__"):
            problem = f"`{name}` of the analysis {analysis.__name__} must be a classmethod"
            raise blame.mistake_in(analysis, name, problem)
        return None if function is None or function.__module__ == __name__ else function

    hooks = {name: overridden(name) for name in ("unknown", "join", "widen", "argument", "unneeded", "control")}
    for name in ("unknown", "join", "widen"):
        if hooks[name] is None and hasattr(analysis.lattice, name):
            hooks[name] = vars(Analysis)[name].__func__
        if hooks[name] is None and name != "widen":
            problem = f"the analysis {analysis.__name__} needs `{name}`, or a `lattice=` that has it"
            raise blame.mistake_in(analysis, "", problem)
    functions = [hook if hook is None or analysis.staged else _through_core(hook) for hook in hooks.values()]
    is_forward = issubclass(analysis, ForwardAnalysis)

    def callable_by_core(function: Callable[..., Any]) -> Callable[..., Any]:
        return (
            function if analysis.staged else _through_core(function, lambda op, *_: is_forward and len(op.results) == 1)
        )

    transfers = [(root, callable_by_core(item.function)) for item in analysis.transfers() for root in item.roots]
    name = analysis.name or analysis.__name__
    has_tuples = analysis.staged and not overridden("join") and issubclass(analysis.lattice, tuple)
    lattice = analysis.lattice.__name__ if has_tuples else None
    functions.append(overridden("constant"))
    return name, is_forward, analysis.follow_calls, analysis.staged, lattice, tuple(functions), transfers


def transfer_for(analysis: type[Analysis[Any]], kind: type[Op]) -> Transfer | None:
    """The transfer function for the class that comes first in the op's method resolution order."""
    by_root = {root: item for item in analysis.transfers() for root in item.roots}
    return next((by_root[base] for base in kind.__mro__ if base in by_root), None)
