"""Dataflow analyses, which the core's sparse solver runs through branches, loops and region ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from rewright.ir import Op, Value
from rewright.ir.primitive import primitive
from rewright.staging.rules import annotated_roots

Fact = TypeVar("Fact")

defined: dict[str, type[Analysis[Any]]] = {}
"""Every analysis that has been imported, by name."""


class Transfer:
    """What one kind of op does to facts. Made by `@transfer`."""

    def __init__(self, function: Callable[..., Any], on: Sequence[type[Op]] = ()) -> None:
        self.function, self.roots = function, tuple(on) or annotated_roots(function)


def transfer(function: Callable[..., Any]) -> Transfer:
    """Marks a function in an analysis's class. It has no `self`; its first annotation gives the ops or traits.

    Going forward it gets the op and a fact for each operand, and returns the result's fact, or a list if
    there are several results. Going backward it gets a fact for each result, None for one that nothing
    needs, and returns a list with one for each operand. None or a failed guard means that nothing is known.
    Of several that fit an op, the one for the most specific class is used.
    """
    return Transfer(function)


class Analysis(Generic[Fact]):
    """Subclass `ForwardAnalysis` or `BackwardAnalysis`, with `name=`, and usually `lattice=`.

    A lattice is a class of immutable facts with `join(self, other)`, a classmethod `unknown(cls, value)`,
    and, if it has infinite chains, `widen(self, newer)`. If it is a NamedTuple, it and the transfer functions
    are staged, and run in the core. Any other class that compares by value runs as plain Python.
    The classmethods below
    default to the lattice's, and can be overridden.
    """

    name: ClassVar[str] = ""
    lattice: ClassVar[Any] = None
    staged: ClassVar[bool] = True

    def __init_subclass__(cls, name: str = "", lattice: type | None = None, staged: bool | None = None) -> None:
        super().__init_subclass__()
        if lattice is not None:
            cls.lattice, cls.staged = lattice, issubclass(lattice, tuple)
        if staged is not None:
            cls.staged = staged
        if name:
            cls.name = name
            defined[name] = cls

    @classmethod
    def of(cls, value: Value | Op) -> Fact | None:
        """A value's fact. None if it is never computed, or going backward, never needed.

        Rules can call it. The function around the value is solved when first asked about, and after an edit
        the facts that may have changed are found again, or given up as unknown.
        """
        fact: Fact | None = _fact(cls, value)
        return fact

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
    def constant(cls, fact: Fact) -> int | None:
        """The integer that a value with this fact must be. It decides which branches are taken."""
        return None


class BackwardAnalysis(Analysis[Fact]):
    """Facts flow from uses to definitions. A value's fact is the join of what its uses ask for."""


@primitive
def _fact(analysis: type, value: Value | Op) -> Any: ...
