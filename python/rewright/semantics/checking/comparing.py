"""Whether one version of a function refines another, judged by running both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rewright.ir import Op, parse
from rewright.semantics.errors import CannotRun, Mismatch, OverBudget, UndefinedBehaviour, headline
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget
from rewright.semantics.running.calling import Outcome, Output, argument_types, draw_arguments, execute
from rewright.semantics.running.floats import Array, limits
from rewright.semantics.running.functions import functions_of
from rewright.semantics.running.inputs import Sampler, landmarks
from rewright.semantics.running.interpreter import Plans
from rewright.semantics.running.showing import shown
from rewright.semantics.running.views import compact

TRIALS = 32
_ENOUGH_STEPS = 50_000
"""A function that has taken this many in all gets no more trials."""


class Trial(NamedTuple):
    arguments: list[Array]
    expected: Outcome


class Difference(NamedTuple):
    trial: Trial
    description: str

    def __str__(self) -> str:
        inputs = [f"  arg{position} = {shown(array)}" for position, array in enumerate(self.trial.arguments)]
        return "\n".join([f"note: {self.description}{', for' * bool(inputs)}", *inputs])


def record(
    function: Op, seed: int, reassociates: bool, budget: Budget, count: int, enough: int | None = None
) -> list[Trial]:
    """Runs a function on seeded inputs. Raises `CannotRun` unless that says something about it."""
    trials: list[Trial] = []
    plans: Plans = {}
    steps, known, failure = 0, landmarks(function), None
    for number in range(count if argument_types(function) else 1):
        arguments = draw_arguments(function, Sampler(seed, number, known, reassociates), budget)
        steps += sum(array.size for array in arguments) // 16
        try:
            # A wild trip count must not use up the whole budget once milder inputs have worked.
            allowed = budget._replace(steps=min(budget.steps, _ENOUGH_STEPS)) if trials else budget
            outcome = execute(function, arguments, allowed, plans)
        except UndefinedBehaviour as error:
            failure = f"every input tried has undefined behaviour: {headline(error)}"
        except OverBudget:
            if not trials:
                raise
            steps += _ENOUGH_STEPS // 2
        else:
            steps += outcome.steps
            outputs = outcome.results + outcome.memory
            if outputs and all(output.poisoned_by and compact(np.ma.getmask(output.array)).all() for output in outputs):  # type: ignore[arg-type]
                failure = "every input tried gives only poison"
            else:
                trials.append(Trial(arguments, outcome))
        if trials and (steps > _ENOUGH_STEPS or len(trials) == enough):
            break
    if not trials:
        raise CannotRun(failure)
    return trials


def first_difference(function: Op, trials: Sequence[Trial], reassociates: bool, budget: Budget) -> Difference | None:
    """The first trial on which a function does not refine what was recorded."""
    plans: Plans = {}
    for trial in trials:
        try:
            actual = execute(function, trial.arguments, budget, plans)
        except UndefinedBehaviour as error:
            return Difference(trial, f"the behaviour was defined, and now {headline(error)}")
        if len(actual.results) != len(trial.expected.results):
            return Difference(trial, f"there were {len(trial.expected.results)} results, and now {len(actual.results)}")
        outputs = _outputs(actual, trial.expected)
        for name, expected in _outputs(trial.expected, actual).items():
            if name not in outputs and name.startswith("arg"):
                return Difference(trial, f"{name} was left allocated, and now is freed")
            if name in outputs and (text := _differs(expected, outputs[name].array, reassociates)):
                return Difference(trial, text)
    return None


def _outputs(run: Outcome, other: Outcome) -> dict[str, Output]:
    """What a run leaves, by name. A global that it has, but only the other run reached, is as it was at the start."""
    unchanged = [output for output in other.initial_globals if run.function.lookup(output.name[1:])]
    return {output.name: output for output in run.results + unchanged + run.memory}


def _differs(expected: Output, actual: Array, reassociates: bool) -> str | None:
    if expected.array.shape != actual.shape:
        return f"{expected.name} had the shape {list(expected.array.shape)}, and now has {list(actual.shape)}"
    old, new = (compact(np.ma.getdata(array)) for array in (expected.array, actual))
    was_poison, is_poison = (compact(np.asarray(np.ma.getmask(array))) for array in (expected.array, actual))
    with np.errstate(all="ignore"):
        wrong = ~was_poison & (is_poison | ~_same(old, new, reassociates))
    if not actual.size or not wrong.any():
        return None
    position = (0,) * (actual.ndim - wrong.ndim) + tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    before, after = (
        shown(array[tuple(slice(at, at + 1) for at in position) or ...].reshape(()))
        for array in (expected.array, actual)
    )
    return f"{expected.name}{list(position) or ''} was {before}, and now is {after}"


def _same(old: Array, new: Array, reassociates: bool) -> Array:
    if old.dtype.kind in "biuO":
        return np.asarray(old == new, bool)
    tolerance = 4 * float(limits(old.dtype).eps) ** 0.5
    old, new = old.astype(np.float64), new.astype(np.float64)
    same = ((old == new) & (np.signbit(old) == np.signbit(new))) | (np.isnan(old) & np.isnan(new))
    if reassociates:
        scale = np.abs(old[np.isfinite(old)]).max(initial=1)
        same = same | (np.abs(old - new) <= min(tolerance, 0.1) * scale)
    return np.asarray(same)


def compare(
    before: Op | str,
    after: Op | str,
    *,
    reassociates: bool = False,
    seed: int = 0,
    trials: int = TRIALS,
    budget: Budget = DEFAULT_BUDGET,
) -> None:
    """Raises `Mismatch` unless each function of `after` refines its namesake in `before` on seeded inputs.

    To refine is to give the same results, except where they were poison or the behaviour was undefined. Floats
    must be identical, unless `reassociates`. Raises `CannotRun` if a function cannot be compared.
    """
    old, new = (functions_of(parse(module) if isinstance(module, str) else module) for module in (before, after))
    shared = [name for name in old if name in new]
    if not shared:
        raise CannotRun("error: the modules have no function in common")
    for name in shared:
        recorded = record(old[name], seed, reassociates, budget, trials)
        if difference := first_difference(new[name], recorded, reassociates, budget):
            raise Mismatch(f"error: @{name} computes something else\n{difference}")
