"""Looks for inputs on which a function has a defined outcome, and can be run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from rewright.define import RegionFlow
from rewright.ir import DYNAMIC, Op
from rewright.semantics.checking.variations import Bounds, aliased, emptied, idling, small, uniform
from rewright.semantics.errors import CannotRun, OverBudget, UndefinedBehaviour, headline
from rewright.semantics.running.budget import Budget
from rewright.semantics.running.calling import Outcome, Runner, argument_types, draw_arguments
from rewright.semantics.running.floats import Array
from rewright.semantics.running.inputs import Sampler, landmarks
from rewright.semantics.running.views import compact

TRIALS = 32
_QUICK = 2_000
"""The work that an input gets, until the function is known to need more."""
_ENOUGH = 50_000
"""A function that has taken this much work in all gets no more trials."""


class Trial(NamedTuple):
    arguments: list[Array]
    expected: Outcome


def record(
    function: Op, seed: int, reassociates: bool, budget: Budget, count: int, enough: int | None = None
) -> list[Trial]:
    """Runs a function on seeded inputs. Raises `CannotRun` unless that says something about it."""
    search = _Search(function, seed, reassociates, budget, enough)
    slow = search.explore(range(count if argument_types(function) else 1))
    if slow and not search.is_satisfied():
        search.explore_slowly(slow)
    if not search.trials:
        raise search.failure
    if enough is None:
        search.vary(count)
    return search.trials


class _Search:
    def __init__(self, function: Op, seed: int, reassociates: bool, budget: Budget, enough: int | None) -> None:
        self.trials: list[Trial] = []
        self.failure = CannotRun("no input was tried")
        self._function, self._seed, self._reassociates, self._budget = function, seed, reassociates, budget
        self._runner, self._types, self._landmarks = (
            Runner(function, budget),
            argument_types(function),
            landmarks(function),
        )
        self._bounds = Bounds()
        self._undefined: list[list[Array]] = []
        self._enough, self._allowance, self._work = enough, _QUICK, 0

    def is_satisfied(self) -> bool:
        return self._enough is not None and len(self.trials) >= self._enough

    def explore(self, numbers: Sequence[int]) -> list[int]:
        """Runs the inputs of these numbers. Returns those that need more work even when their integers are small."""
        slow: list[int] = []
        for position, number in enumerate(numbers):
            if self.is_satisfied() or (self.trials and position and self._work > _ENOUGH):
                break
            if len(slow) >= len(self.trials) + 2:
                return [*slow, *numbers[position:]]
            arguments = self._draw(number)
            if not self._ends(arguments, self._allowance) and not self._tame(arguments):
                slow.append(number)
        return slow

    def explore_slowly(self, numbers: Sequence[int]) -> None:
        """Measures what the function needs, and then goes on with room for that."""
        arguments = self._draw(numbers[0])
        mild = list(map(small, arguments))
        # A few slow inputs among quick ones mostly stand for a loop that never ends.
        allowance = None if len(numbers) >= len(self.trials) else _ENOUGH
        self._work = 0
        if self._ends(mild, allowance):
            self._allowance = max(_QUICK, 4 * self._runner.work)
            is_new = any(wild is not tame for wild, tame in zip(arguments, mild))
            if is_new or self._work <= _ENOUGH:
                self.explore(numbers if is_new else numbers[1:])

    def vary(self, count: int) -> None:
        """Adds the inputs that chance seldom draws. One that cannot be run is left out."""
        drawn = [trial.arguments for trial in self.trials]
        self._work = 0
        shared = (aliased(self._function, arguments, number) for number, arguments in enumerate(drawn[::2]))
        self._add(filter(None, shared), self._allowance)
        if not self._types:
            return
        self._work = 0
        self._add(islice(uniform(drawn[0], self._types, self._landmarks), count // 4), _QUICK)
        if not any(isinstance(op, RegionFlow) or op.successors for op in self._function.walk()):
            return
        # A trap that is hoisted out of a loop shows where the loop would have trapped, had it run.
        self._work = 0
        if any(DYNAMIC in type.shape for type in self._types):
            self._add((emptied(arguments, self._types) for arguments in [*drawn[:2], *self._undefined[-8:]]), _QUICK)
        self._add(islice(idling(self._undefined[::-1], self._types, self._landmarks), 2 * count), _QUICK)

    def _add(self, inputs: Iterator[list[Array]], allowance: int) -> None:
        for arguments in inputs:
            try:
                self._ends(arguments, allowance)
            except CannotRun:
                self._work += self._runner.work
            if self._work > _ENOUGH // 2:
                break

    def _draw(self, number: int) -> list[Array]:
        sampler = Sampler(self._seed, number, self._landmarks, self._reassociates)
        return self._bounds.hold(draw_arguments(self._function, sampler, self._budget))

    def _tame(self, wild: list[Array]) -> bool:
        """Finds the arguments that make a run too long, and bounds them. False if small ones do so too."""
        arguments = list(map(small, wild))
        suspects = [position for position, array in enumerate(arguments) if array is not wild[position]]
        if not suspects or not self._ends(arguments, self._allowance):
            return False
        for position in suspects:
            bolder = [*arguments[:position], wild[position], *arguments[position + 1 :]]
            if self._work <= _ENOUGH and self._ends(bolder, self._allowance):
                arguments = bolder
            else:
                self._bounds.exclude(position, wild[position])
        return True

    def _ends(self, arguments: list[Array], allowance: int | None) -> bool:
        """Whether a run ends within the allowance. If its outcome says something, it becomes a trial."""
        try:
            outcome = self._runner.run(arguments, allowance=allowance)
        except UndefinedBehaviour as error:
            self._undefined.append(arguments)
            self.failure = CannotRun(f"every input tried has undefined behaviour: {headline(error)}")
        except OverBudget as error:
            self._work += self._runner.work
            self.failure = error
            return False
        else:
            if _is_only_poison(outcome):
                self.failure = CannotRun("every input tried gives only poison")
            else:
                self.trials.append(Trial(arguments, outcome))
        self._work += self._runner.work + sum(array.size for array in arguments) // 16
        return True


def _is_only_poison(outcome: Outcome) -> bool:
    outputs = outcome.results + outcome.memory + outcome.printed
    return bool(outputs) and all(
        output.poisoned_by and compact(np.asarray(np.ma.getmask(output.array))).all() for output in outputs
    )
