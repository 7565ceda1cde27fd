"""Buffers: allocating, reading and writing them, and looking at them in other shapes."""

from rewright.dialects.memref import rules as rules
from rewright.dialects.memref.access import (
    AtomicRMW,
    AtomicYield,
    Copy,
    DmaStart,
    DmaWait,
    GenericAtomicRMW,
    Load,
    Prefetch,
    Store,
)
from rewright.dialects.memref.allocation import (
    Alloc,
    Alloca,
    AllocaScope,
    AllocaScopeReturn,
    Dealloc,
    GetGlobal,
    Global,
    Realloc,
)
from rewright.dialects.memref.layouts import layout_of as layout_of
from rewright.dialects.memref.queries import (
    AssumeAlignment,
    Dim,
    DistinctObjects,
    ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata,
    Rank,
)
from rewright.dialects.memref.views import (
    Cast,
    CollapseShape,
    ExpandShape,
    MemorySpaceCast,
    ReinterpretCast,
    Reshape,
    SubView,
    Transpose,
    View,
)

__all__ = [
    "Alloc",
    "Alloca",
    "AllocaScope",
    "AllocaScopeReturn",
    "AssumeAlignment",
    "AtomicRMW",
    "AtomicYield",
    "Cast",
    "CollapseShape",
    "Copy",
    "Dealloc",
    "Dim",
    "DistinctObjects",
    "DmaStart",
    "DmaWait",
    "ExpandShape",
    "ExtractAlignedPointerAsIndex",
    "ExtractStridedMetadata",
    "GenericAtomicRMW",
    "GetGlobal",
    "Global",
    "Load",
    "MemorySpaceCast",
    "Prefetch",
    "Rank",
    "Realloc",
    "ReinterpretCast",
    "Reshape",
    "Store",
    "SubView",
    "Transpose",
    "View",
]
