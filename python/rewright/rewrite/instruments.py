"""How tools watch a pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rewright.ir import Op
from rewright.staging import Rule

if TYPE_CHECKING:
    from rewright.rewrite.passes import Step


class Instrument:
    """Observes a pipeline. Override the methods that you need. A `rule` of None stands for constant folding."""

    watches_rewrites = False
    """Whether `trying`, `failed` and `applied` are called. The driver then uses one thread, and is much slower."""
    timed = False
    """Whether `tally` needs times."""
    eager = False
    """Whether staged rules must run as plain Python."""

    def before_pass(self, step: Step, module: Op) -> None:
        """The pass is about to run."""

    def after_pass(self, step: Step, module: Op) -> None:
        """The pass has finished."""

    def pass_failed(self, step: Step, module: Op) -> None:
        """The pass has raised an exception, or an instrument has after it. The IR may be invalid."""

    def trying(self, rule: Rule | None, op: Op) -> None:
        """The rule is about to be tried on the op."""

    def failed(self, rule: Rule | None, op: Op, guard: tuple[str, int] | None) -> None:
        """The rule did not apply, because of the guard at this file and line."""

    def applied(self, rule: Rule | None, op: Op, built: Sequence[Op]) -> None:
        """The rule changed the IR, and has probably erased `op`."""

    def tally(self, rule: Rule | None, tries: int, firings: int, seconds: float, native: bool) -> None:
        """The totals of one run of the driver."""
