"""Run programs, compare two versions of a program, and prove rules, all from each op's `meaning` method."""

from rewright.semantics.checking.comparing import compare
from rewright.semantics.errors import CannotRun, Mismatch, OverBudget, UndefinedBehaviour
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.proving import prove
from rewright.semantics.proof.report import Report
from rewright.semantics.running.budget import Budget
from rewright.semantics.running.calling import run
from rewright.semantics.running.folding import evaluate

__all__ = [
    "Bounds",
    "Budget",
    "CannotRun",
    "Family",
    "Mismatch",
    "OverBudget",
    "Report",
    "UndefinedBehaviour",
    "compare",
    "evaluate",
    "prove",
    "run",
]
