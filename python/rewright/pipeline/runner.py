"""Runs a pipeline on a module."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rewright import _core
from rewright.ir import Error, Op, verify
from rewright.pipeline.syntax import parse_pipeline
from rewright.rewrite import Instrument, Pass, Step

if TYPE_CHECKING:
    from rewright.semantics import Budget

DEFAULT_PIPELINE = "canonicalize,cse"


def optimize(
    module: Op,
    pipeline: str | Pass | Sequence[str | Pass | Step] = DEFAULT_PIPELINE,
    *,
    check: bool | Budget = False,
    allow_unchecked: bool = False,
    instruments: Sequence[Instrument] = (),
) -> list[str]:
    """Runs passes on a module, in place, and verifies the result. Returns the passes' remarks.

    With `check`, each function is run before and after each pass, and a difference raises `semantics.Mismatch`.
    A function that was changed and cannot be compared raises `semantics.CannotRun`, unless `allow_unchecked`. The
    remarks end with the functions that were not checked. A `Budget` sets the limits of each run.
    """
    if check:
        from rewright.semantics import Checker

        checker = Checker() if check is True else Checker(check)
        remarks = optimize(module, pipeline, instruments=[*instruments, checker])
        if not allow_unchecked:
            checker.require_changes_checked()
        return remarks + checker.remarks()
    steps = steps_of(pipeline)
    for step in steps:
        for instrument in instruments:
            instrument.before_pass(step, module)
        step.run(module, instruments)
        for instrument in reversed(instruments):
            instrument.after_pass(step, module)
    if steps:
        try:
            verify(module)
        except Error as error:
            raise Error(f"{error}\nnote: a pass left invalid IR; --verify-each-rewrite finds the rule") from None
    return _core.take_remarks(module)


def steps_of(pipeline: str | Pass | Sequence[str | Pass | Step]) -> list[Step]:
    if isinstance(pipeline, str):
        return parse_pipeline(pipeline)
    if isinstance(pipeline, Pass):
        return [Step(pipeline, {})]
    return [step for item in pipeline for step in ([item] if isinstance(item, Step) else steps_of(item))]
