"""Loops, conditions and memory accesses whose indices are affine functions of counters and symbols."""

from rewright.dialects.affine import rules as rules
from rewright.dialects.affine.access import DmaStart, DmaWait, Load, Prefetch, Store, VectorLoad, VectorStore
from rewright.dialects.affine.control import For, If, Parallel, Yield
from rewright.dialects.affine.expressions import evaluate, expand
from rewright.dialects.affine.indices import Apply, DelinearizeIndex, LinearizeIndex, Max, Min
from rewright.dialects.affine.operands import is_top_level, is_valid_dim, is_valid_symbol

__all__ = [
    "Apply",
    "DelinearizeIndex",
    "DmaStart",
    "DmaWait",
    "For",
    "If",
    "LinearizeIndex",
    "Load",
    "Max",
    "Min",
    "Parallel",
    "Prefetch",
    "Store",
    "VectorLoad",
    "VectorStore",
    "Yield",
    "evaluate",
    "expand",
    "is_top_level",
    "is_valid_dim",
    "is_valid_symbol",
]
