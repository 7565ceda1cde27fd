"""The passage between tensors and the buffers that hold them."""

from rewright.dialects.bufferization import rules as rules
from rewright.dialects.bufferization.ops import (
    AllocTensor,
    Clone,
    Dealloc,
    DeallocTensor,
    MaterializeInDestination,
    ToBuffer,
    ToTensor,
)

__all__ = ["AllocTensor", "Clone", "Dealloc", "DeallocTensor", "MaterializeInDestination", "ToBuffer", "ToTensor"]
