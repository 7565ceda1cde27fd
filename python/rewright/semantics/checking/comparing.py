"""Whether one version of a function refines another, judged by running both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rewright.ir import Diagnostic, Op, parse
from rewright.semantics.checking.changes import signature, used_by_public
from rewright.semantics.checking.rounding import Rounding
from rewright.semantics.checking.trials import TRIALS, Trial, record
from rewright.semantics.errors import CannotRun, Mismatch, UndefinedBehaviour, headline
from rewright.semantics.running.aliasing import overlapping
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget
from rewright.semantics.running.calling import Outcome, Output, Runner, argument_types
from rewright.semantics.running.floats import Array
from rewright.semantics.running.functions import functions_of, is_public
from rewright.semantics.running.showing import shown
from rewright.semantics.running.views import compact


class Difference(NamedTuple):
    trial: Trial
    description: str

    def __str__(self) -> str:
        arguments = {f"arg{position}": array for position, array in enumerate(self.trial.arguments)}
        inputs = [f"  {name} = {shown(array)}" for name, array in arguments.items()]
        inputs += [
            f"  where {' and '.join(sorted(group))} share memory" for group in overlapping(arguments) if group[1:]
        ]
        return "\n".join([f"{self.description}{', for' * bool(inputs)}", *inputs])


def first_difference(function: Op, trials: Sequence[Trial], reassociates: bool, budget: Budget) -> Difference | None:
    """The first trial on which a function does not refine what was recorded."""
    runner = Runner(function, budget)
    for trial in trials:
        try:
            actual = runner.run(trial.arguments)
        except UndefinedBehaviour as error:
            return Difference(trial, f"the behaviour was defined, and now {headline(error)}")
        rounding = Rounding(trial.expected.function, trial.arguments, budget) if reassociates else None
        if description := _describe(trial.expected, actual, rounding):
            return Difference(trial, description)
    return None


def _describe(old: Outcome, new: Outcome, rounding: Rounding | None) -> str | None:
    if len(new.results) != len(old.results):
        return f"there were {len(old.results)} results, and now {len(new.results)}"
    if new.transcript != old.transcript:
        return f"it printed {old.transcript[:200]!r}, and now {new.transcript[:200]!r}, with {{}} for each number"
    outputs = _outputs(new, old)
    for name, expected in _outputs(old, new).items():
        if name not in outputs and name.startswith("arg"):
            return f"{name} was left allocated, and now is freed"
        if name in outputs and (text := _differs(expected, outputs[name].array, rounding)):
            actual = outputs[name].array
            if name.startswith("@") and (actual.shape, actual.dtype) != (expected.array.shape, expected.array.dtype):
                raise CannotRun(Diagnostic(f"it uses {name}, whose type has changed"))
            return text
    return None


def _outputs(run: Outcome, other: Outcome) -> dict[str, Output]:
    """What a run leaves, by name. A global that it has, but only the other run reached, is as it was at the start."""
    unchanged = [output for output in other.initial_globals if run.function.lookup(output.name[1:])]
    return {output.name: output for output in run.results + unchanged + run.memory + run.printed}


def _differs(expected: Output, actual: Array, rounding: Rounding | None) -> str | None:
    if expected.array.shape != actual.shape:
        return f"{expected.name} had the shape {list(expected.array.shape)}, and now has {list(actual.shape)}"
    old, new = (compact(np.ma.getdata(array)) for array in (expected.array, actual))
    was_poison, is_poison = (compact(np.asarray(np.ma.getmask(array))) for array in (expected.array, actual))
    with np.errstate(all="ignore"):
        wrong = ~was_poison & (is_poison | ~_same(old, new))
        if rounding and not _is_integer(old) and wrong.any():
            wrong = wrong & (is_poison | ~rounding.explains(expected.name, old, new, wrong))
    if not actual.size or not wrong.any():
        return None
    position = (0,) * (actual.ndim - wrong.ndim) + tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    before, after = (
        shown(array[tuple(slice(at, at + 1) for at in position) or ...].reshape(()))
        for array in (expected.array, actual)
    )
    return f"{expected.name}{list(position) or ''} was {before}, and now is {after}"


def _is_integer(array: Array) -> bool:
    return array.dtype.kind in "biuO"


def _same(old: Array, new: Array) -> Array:
    if _is_integer(old):
        return np.asarray(old == new, bool)
    old, new = old.astype(np.float64), new.astype(np.float64)
    return np.asarray(((old == new) & (np.signbit(old) == np.signbit(new))) | (np.isnan(old) & np.isnan(new)))


def compare(
    before: Op | str,
    after: Op | str,
    *,
    reassociates: bool = False,
    seed: int = 0,
    trials: int = TRIALS,
    budget: Budget = DEFAULT_BUDGET,
    private: bool = True,
) -> None:
    """Runs the functions of the same name in two modules on seeded random inputs, and compares their results.

    Raises `Mismatch` if a result differs, except where it was poison or the behaviour was undefined in `before`.
    Floats must be identical, unless `reassociates` allows for rounding. A private function that a public one uses
    may have been changed to suit its callers. It is left out if its type differs, or with `private=False`, and is
    then compared only through those callers. Raises `CannotRun` if any other function cannot be compared.
    """
    old, new = (functions_of(parse(module) if isinstance(module, str) else module) for module in (before, after))
    shared = [name for name in old if name in new]
    if not shared:
        raise CannotRun(Diagnostic("the modules have no function in common"))
    in_use = used_by_public(old[name] for name in shared)
    for name in shared:
        keeps_type = signature(old[name]) == signature(new[name])
        if not is_public(old[name]) and old[name] in in_use and not (keeps_type and private):
            continue
        if len(argument_types(old[name])) != len(argument_types(new[name])):
            raise CannotRun(Diagnostic(f"@{name} takes a different number of arguments in the two modules"))
        recorded = record(old[name], seed, reassociates, budget, trials)
        if difference := first_difference(new[name], recorded, reassociates, budget):
            raise Mismatch(Diagnostic(f"@{name} computes something else").with_notes(str(difference)))
