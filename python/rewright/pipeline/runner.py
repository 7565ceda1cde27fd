"""Runs a pipeline on a module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rewright import _core
from rewright.ir import Diagnostic, Op
from rewright.pipeline.catalog import find_pass
from rewright.rewrite import Instrument, Pass, Step

if TYPE_CHECKING:
    from rewright.semantics import Budget
    from rewright.semantics.checking.checker import Checker

DEFAULT_PIPELINE = "canonicalize,cse"


def optimize(
    module: Op,
    pipeline: str | Pass | Sequence[str | Pass | Step] = DEFAULT_PIPELINE,
    *,
    check: bool | Budget = False,
    allow_unchecked: bool = False,
    instruments: Sequence[Instrument] = (),
) -> list[Diagnostic]:
    """Runs passes on a module, in place, and verifies the result. Returns the passes' remarks.

    With `check`, each function is run before and after each pass, and a difference raises `semantics.Mismatch`.
    A function that was changed and cannot be compared raises `semantics.CannotRun`, unless `allow_unchecked`. The
    remarks end with the functions that were not checked. A `Budget` sets the limits of each run.
    """
    passes = Passes(steps_of(pipeline), instruments, check, allow_unchecked)
    return _core.optimize(module, passes.names, passes)


class Passes:
    """The passes of a pipeline with those who watch them, as the core calls them for one module after another."""

    def __init__(
        self, steps: Sequence[Step], instruments: Sequence[Instrument], check: bool | Budget, allow_unchecked: bool
    ) -> None:
        self.steps, self.instruments, self.check, self.allow_unchecked = steps, instruments, check, allow_unchecked
        self.names = [step.pass_.name for step in steps]
        self._checkers = self._new_checkers()

    def _new_checkers(self) -> list[Checker]:
        if not self.check:
            return []
        from rewright.semantics.checking.checker import Checker

        return [Checker() if self.check is True else Checker(self.check)]

    def run_pass(self, module: Op, position: int) -> None:
        if position == 0:
            self._checkers = self._new_checkers()
        step, instruments = self.steps[position], [*self.instruments, *self._checkers]
        for instrument in instruments:
            instrument.before_pass(step, module)
        try:
            step.run(module, instruments)
            for instrument in reversed(instruments):
                instrument.after_pass(step, module)
        except Exception:
            for instrument in reversed(instruments):
                instrument.pass_failed(step, module)
            raise

    def finish(self, module: Op) -> list[Diagnostic]:
        for checker in () if self.allow_unchecked else self._checkers:
            checker.require_changes_checked()
        return [remark for checker in self._checkers for remark in checker.remarks()]


def steps_of(pipeline: str | Pass | Sequence[str | Pass | Step]) -> list[Step]:
    if isinstance(pipeline, str):
        return as_steps(_core.read_pipeline(pipeline))
    if isinstance(pipeline, Pass):
        return [Step(pipeline, {})]
    return [step for item in pipeline for step in ([item] if isinstance(item, Step) else steps_of(item))]


def as_steps(read: Iterable[tuple[str, Mapping[str, object], Sequence[str]]]) -> list[Step]:
    return [Step(find_pass(name), options, tuple(nesting)) for name, options, nesting in read]
