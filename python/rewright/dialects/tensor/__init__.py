"""Making, indexing and rearranging tensors."""

from rewright.dialects.tensor import element_rules, reshape_rules, slice_rules  # noqa: F401
from rewright.dialects.tensor.elements import (
    Dim,
    Empty,
    Extract,
    FromElements,
    Generate,
    Insert,
    Rank,
    Splat,
    Yield,
    dimension,
)
from rewright.dialects.tensor.gathers import Gather, Scatter
from rewright.dialects.tensor.reshapes import Bitcast, Cast, CollapseShape, Concat, ExpandShape, Reshape
from rewright.dialects.tensor.slices import ExtractSlice, InsertSlice, Pad, ParallelInsertSlice

__all__ = [
    "Bitcast",
    "Cast",
    "CollapseShape",
    "Concat",
    "Dim",
    "Empty",
    "ExpandShape",
    "Extract",
    "ExtractSlice",
    "FromElements",
    "Gather",
    "Generate",
    "Insert",
    "InsertSlice",
    "Pad",
    "ParallelInsertSlice",
    "Rank",
    "Reshape",
    "Scatter",
    "Splat",
    "Yield",
    "dimension",
]
