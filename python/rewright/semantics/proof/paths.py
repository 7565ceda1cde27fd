"""Runs Python code down every branch that it can take on unknown values, by replaying it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

from rewright.semantics.proof import terms
from rewright.semantics.proof.solver import CannotFollow, GiveUp, Model, OutOfWork, solve
from rewright.semantics.proof.terms import Term

T = TypeVar("T")
MAX_VALUES = 256
"""How many values of one unknown are tried where code needs a plain number."""
SIZES = range(-1, 8)
"""The values that are tried for an unknown size or count that a meaning needs as a plain number."""
MAX_DECISIONS = 1000


class OutOfBounds(BaseException):
    """Ends a path that lies outside the bounds of the proof."""


class Path:
    """The branches taken so far. Without `effort`, both sides of every branch count as possible."""

    def __init__(self, effort: int | None, conditions: Sequence[Term] = (), planned: Sequence[bool] = ()) -> None:
        self.effort, self.conditions = effort, list(conditions)
        self.undefined = terms.FALSE
        """Where the program being evaluated has undefined behaviour."""
        self.pinned: dict[Term, Term] = dict(filter(None, map(terms.as_assignment, conditions)))
        """Terms that have only one value here. Using it makes later queries easier."""
        self.alternatives: list[tuple[bool, ...]] = []
        self._planned = planned
        self._taken: list[bool] = []

    def allows(self, condition: Term) -> bool:
        """False only if the condition cannot hold here. Just what shares unknowns with it is consulted."""
        if condition.value is not None:
            return bool(condition.value)
        if self.effort is None:
            return True
        flag = condition.arguments[0] if condition.form == "(bvnot {})" else condition
        if flag.form[0] == "?" and not any(flag.form in known.unknowns for known in self.conditions):
            return True
        reached, rest = condition.unknowns, {known: known.unknowns for known in self.conditions}
        while linked := [known for known, unknowns in rest.items() if unknowns & reached]:
            reached = reached.union(*map(rest.pop, linked))
        relevant = [known for known in self.conditions if known not in rest]
        return solve([*relevant, condition], self.effort, relaxed=True) is not None

    def assume(self, condition: Term) -> None:
        if condition is not terms.TRUE:
            self.conditions.append(condition)

    def witness(self, condition: Term) -> Model | None:
        """Values that lead down this path and satisfy the condition."""
        assert self.effort is not None
        return solve([*self.conditions, condition], self.effort) if self.allows(condition) else None

    def example(self, condition: Term, free: Sequence[Term]) -> Model | None:
        """A `witness`, if one is easy to find. The `free` terms that it leaves open get some bits set."""
        assert self.effort is not None
        try:
            model = solve([*self.conditions, condition], self.effort // 10) if self.conditions else {}
        except OutOfWork:
            raise
        except GiveUp:
            return None
        patterns = {term: 0x9E3779B97F4A7C15 * (n + 3) % (1 << term.width) for n, term in enumerate(free)}
        return None if model is None else patterns | model

    def decide(self, condition: Term) -> bool:
        """Takes one side of a condition, and leaves the other for a later replay."""
        opposite = terms.invert(condition)
        if condition.value is not None or condition in self.conditions or opposite in self.conditions:
            return condition.value == 1 or condition in self.conditions
        if len(self._taken) >= MAX_DECISIONS:
            raise CannotFollow("it branches on unknown values without end")
        if len(self._taken) < len(self._planned):
            holds = self._planned[len(self._taken)]
        else:
            holds = self.allows(condition)
            if holds and self.allows(opposite):
                self.alternatives.append((*self._taken, False))
        self._taken.append(holds)
        self.conditions.append(condition if holds else opposite)
        if assignment := terms.as_assignment(self.conditions[-1]):
            self.pinned.update([assignment])
        return holds

    def below(self, term: Term, limit: int) -> int:
        """The value of a term that is known to lie in `range(limit)`."""
        if term.value is not None:
            return term.value
        last = min(limit, 1 << term.width) - 1
        value = next((n for n in range(last) if self.decide(terms.equal(term, terms.constant(n, term.width)))), last)
        self.pinned[term] = terms.constant(value, term.width)
        return value

    def size(self, term: Term) -> int:
        """The value of a signed term. Raises `OutOfBounds` where it is unknown and outside `SIZES`."""
        if term.value is not None:
            return terms.as_signed(term.value, term.width)
        wide = terms.resize(term, max(term.width, 8), True)
        for size in SIZES:
            if self.decide(terms.equal(wide, terms.constant(size, wide.width))):
                return size
        raise OutOfBounds

    def value(self, term: Term) -> int:
        """The value of any term, read as signed."""
        if term.value is not None:
            return terms.as_signed(term.value, term.width)
        if self.effort is None:
            raise CannotFollow("a predicate of the lattice needs a plain number")
        half = min(MAX_VALUES, 1 << term.width) // 2
        shifted = terms.binary("bvadd", term, terms.constant(half, term.width))
        if self.allows(terms.less(terms.constant(2 * half - 1, term.width), shifted, False)):
            raise GiveUp(f"it needs a plain number where an unknown can lie outside -{half}..{half - 1}")
        low, high = -half, half
        while high - low > 1:
            middle = (low + high) // 2
            below = self.decide(terms.less(term, terms.constant(middle, term.width), True))
            low, high = (low, middle) if below else (middle, high)
        return low


current: ContextVar[Path] = ContextVar("path")


def explore(code: Callable[[], T], effort: int | None, conditions: Sequence[Term] = ()) -> Iterator[tuple[Path, T]]:
    """Each path through `code` that the conditions allow, with what it returns there."""
    pending: list[tuple[bool, ...]] = [()]
    while pending:
        path = Path(effort, conditions, pending.pop())
        token = current.set(path)
        try:
            outcome = code()
        finally:
            current.reset(token)
        pending += path.alternatives
        yield path, outcome
