"""Structured control flow: loops and conditionals as ops with regions."""

from rewright.dialects.scf import rules as rules
from rewright.dialects.scf.parallel import Forall, InParallel, Parallel, Reduce, ReduceReturn
from rewright.dialects.scf.sequential import Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield

__all__ = [
    "Condition",
    "ExecuteRegion",
    "For",
    "Forall",
    "If",
    "InParallel",
    "IndexSwitch",
    "Parallel",
    "Reduce",
    "ReduceReturn",
    "While",
    "Yield",
]
