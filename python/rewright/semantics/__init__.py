"""Run programs, check optimizations and prove rules, all from the ops' meanings."""

from rewright.semantics.budget import Budget
from rewright.semantics.checking import Checker
from rewright.semantics.comparing import compare
from rewright.semantics.errors import CannotRun, Mismatch, OverBudget, UndefinedBehaviour
from rewright.semantics.folding import evaluate
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.report import Report
from rewright.semantics.proving import prove
from rewright.semantics.running import run

__all__ = [
    "Bounds",
    "Budget",
    "CannotRun",
    "Checker",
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
