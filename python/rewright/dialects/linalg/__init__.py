"""Loop nests over tensors and buffers.

Beside the names below it has a class for each op of `table`, such as `Add`, `Matvec` and `Conv2DNhwcHwcf`. An op
whose body is implied gets it from `complete`, as in `linalg.Matmul([a, b], [c]).complete()`.
"""

from rewright.dialects.linalg import rules  # noqa: F401
from rewright.dialects.linalg.by_dimension import Broadcast, Map, Reduce, Transpose
from rewright.dialects.linalg.named import Copy, Fill, FillRng2D, Named, fill
from rewright.dialects.linalg.remappable import BatchMatmul, BatchReduceMatmul, Contract, Elementwise, Matmul
from rewright.dialects.linalg.structured import PARALLEL, REDUCTION, Generic, Index, Structured, Yield, projection
from rewright.dialects.linalg.table import OPS as _TABLE
from rewright.dialects.linalg.whole import (
    Pack,
    Softmax,
    UnPack,
    WinogradFilterTransform,
    WinogradInputTransform,
    WinogradOutputTransform,
)

__all__ = [
    "PARALLEL",
    "REDUCTION",
    "BatchMatmul",
    "BatchReduceMatmul",
    "Broadcast",
    "Contract",
    "Copy",
    "Elementwise",
    "Fill",
    "FillRng2D",
    "Generic",
    "Index",
    "Map",
    "Matmul",
    "Named",
    "Pack",
    "Reduce",
    "Softmax",
    "Structured",
    "Transpose",
    "UnPack",
    "WinogradFilterTransform",
    "WinogradInputTransform",
    "WinogradOutputTransform",
    "Yield",
    "fill",
    "projection",
]
__all__ += list(_TABLE)


def __getattr__(name: str) -> type[Named]:
    if name not in _TABLE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _TABLE[name]
