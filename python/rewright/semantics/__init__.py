"""Run programs, check optimizations and prove rules, all from the ops' meanings."""

from rewright.semantics.budget import Budget
from rewright.semantics.checking import Checker
from rewright.semantics.comparing import compare
from rewright.semantics.errors import CannotRun, Mismatch, OverBudget, UndefinedBehaviour
from rewright.semantics.folding import evaluate
from rewright.semantics.running import run

__all__ = ["Budget", "CannotRun", "Checker", "Mismatch", "OverBudget", "UndefinedBehaviour", "compare", "evaluate", "run"]
