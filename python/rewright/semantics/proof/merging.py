"""Joins the paths through a small function into one term, where following each to the end would multiply them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

from rewright.ir.errors import NoMatch
from rewright.semantics.proof import solver, terms
from rewright.semantics.proof.integers import Integer, choose
from rewright.semantics.proof.paths import current, explore
from rewright.semantics.proof.solver import CannotFollow, GiveUp, OutOfWork
from rewright.semantics.proof.terms import Term

_MOST_PATHS = 40


def _outcomes(code: Callable[[], Any]) -> list[tuple[Term, Any]]:
    """What the code returns or raises, and when. The solver is not asked which paths are possible."""

    def attempt() -> Any:
        try:
            return code()
        except (NoMatch, ArithmeticError, ValueError) as error:
            return error

    paths = list(itertools.islice(explore(attempt, None), _MOST_PATHS + 1))
    solver.session.charge(len(paths) // 4)
    if len(paths) > _MOST_PATHS:
        raise CannotFollow("a predicate of the lattice has too many branches")
    return [(terms.all_of(path.conditions), outcome) for path, outcome in paths]


def as_condition(predicate: Callable[..., object], *arguments: Any) -> Term:
    """When a predicate on unknown integers holds."""
    return terms.any_of(when for when, holds in _outcomes(lambda: bool(predicate(*arguments))) if holds is True)


def _joined(conditions: Sequence[Term], values: Sequence[Any]) -> Any:
    """Raises `GiveUp` unless the values are integers, or tuples of one kind that hold integers."""
    first = values[0]
    if all(value is first for value in values):
        return first
    if all(type(value) in (int, Integer) for value in values):
        for condition, value in zip(conditions[1:], values[1:]):
            first = choose(condition, value, first)
        return first
    if isinstance(first, tuple) and all(type(value) is type(first) and len(value) == len(first) for value in values):
        return tuple.__new__(type(first), [_joined(conditions, column) for column in zip(*values)])
    raise GiveUp


def merged(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that gives the same results, on one path where it can."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        path = current.get()
        try:
            outcomes = _outcomes(partial(function, *arguments, **keywords))
            possible = [pair for pair in outcomes if not isinstance(pair[1], Exception) or path.allows(pair[0])]
            if possible and not any(isinstance(outcome, Exception) for _, outcome in possible):
                return _joined(*zip(*possible))
        except OutOfWork:
            raise
        except GiveUp:
            pass
        return function(*arguments, **keywords)

    return call
