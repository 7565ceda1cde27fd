"""Proves rules and transfer functions from the ops' meanings."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from rewright.ir import Diagnostic, Error
from rewright.rewrite import Pass, Step
from rewright.rewrite.analysis import Analysis
from rewright.semantics.proof.bounds import DEFAULT_BOUNDS, Bounds
from rewright.semantics.proof.report import Report
from rewright.staging import Rule

Target = str | Pass | Step | Rule | type[Analysis[Any]] | ModuleType


def prove(
    *targets: Target, bounds: Bounds = DEFAULT_BOUNDS, progress: Callable[[int, int], None] | None = None
) -> Report:
    """Proves with z3 that each rule preserves its program's results, and that each transfer function is sound.

    A target is a pass, a rule, an analysis, the name of one, or a module that defines some. Without targets,
    everything that is built in or loaded is proved. `progress` is called with the number of finished proofs and the
    total.

    The proofs run in forked processes. Raises `Error` if one of those is killed.
    """
    if find_spec("z3") is None:
        raise Error(
            Diagnostic("proving needs z3; install it with `pip install 'rewright[prove]'` or `pip install z3-solver`")
        )
    from rewright.semantics.proof.claims import claims_of
    from rewright.semantics.proof.workers import verdicts

    claims, found = claims_of(targets), []
    for verdict in verdicts(claims, bounds):
        found.append(verdict)
        if progress:
            progress(len(found), len(claims))
    return Report(found)
