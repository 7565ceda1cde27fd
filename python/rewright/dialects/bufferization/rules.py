"""Canonical rules of the bufferization dialect.

`to_buffer(to_tensor(m))` is not replaced by `m`, since a later write to either would then show in the other.
"""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.bufferization.ops import Dealloc, ToBuffer, ToTensor
from rewright.ir import i1
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def tensor_of_untouched_buffer(op: ToTensor) -> Replacement:
    """to_tensor(to_buffer(t)) = t, if nothing can have written to the buffer"""
    made = op.buffer.match(ToBuffer)
    require(made.tensor.type == op.type and (op.buffer.has_one_use or made.next == op))
    return made.tensor


@rule(canonical=True)
def dealloc_of_nothing(op: Dealloc) -> Replacement:
    """A dealloc whose conditions are all false frees nothing, and spares nothing."""
    require(all(condition.splat == 0 for condition in op.conditions))
    return [arith.constant(0, i1) for _ in op.results]
