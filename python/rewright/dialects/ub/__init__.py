"""Poison and undefined behaviour, as ops."""

from rewright.dialects.ub import rules as rules
from rewright.dialects.ub.ops import Poison, Unreachable

__all__ = [
    "Poison",
    "Unreachable",
]
