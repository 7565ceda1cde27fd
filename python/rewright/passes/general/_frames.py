"""What inlining does to the stack. A callee's `alloca`s last until its return, and a copy's until the caller's."""

from __future__ import annotations

from rewright.define import Isolated, LoopLike, RegionFlow, Sealed
from rewright.ir import Op, Value

LARGEST_GAIN = 1 << 20
"""The bytes that inlining may add to the stack frame of one function."""


def allocas(function: Op) -> list[Op]:
    """The ops, of any dialect, that take stack memory for as long as the function runs."""
    return [op for op in function.walk() if op.name.endswith(".alloca") and not _is_scoped(op, function)]


def _is_scoped(op: Op, function: Op) -> bool:
    holder = op.block.parent
    while holder != function and holder.name != "memref.alloca_scope":
        holder = holder.block.parent
    return holder != function


def stack_bytes(alloca: Op) -> int:
    """One whose size is not known counts as all that a frame may gain."""
    if alloca.name != "memref.alloca" or alloca.type.count is None or not alloca.type.width:
        return LARGEST_GAIN
    return alloca.type.count * ((alloca.type.width + 7) // 8)


def can_hoist(alloca: Op) -> bool:
    """Whether it runs once in each call, and needs nothing to be computed first."""
    block = alloca.block
    is_first = isinstance(block.parent, Isolated) and block == block.region.entry
    return alloca.name == "memref.alloca" and not alloca.operands and is_first


def _ways_out(op: Op) -> list[Op]:
    """An op, and those around it in its function."""
    ops = [op]
    while not isinstance(ops[-1].block.parent, Isolated):
        ops.append(ops[-1].block.parent)
    return ops


def frame_of(op: Op) -> Op:
    return _ways_out(op)[-1].block.parent


def is_sequential(op: Op) -> bool:
    """Whether no two runs of an op in one call of its function overlap, so that they can share memory."""
    return all(isinstance(holder, RegionFlow) and not isinstance(holder, Sealed) for holder in _ways_out(op)[1:])


def runs_at_most_once(op: Op) -> bool:
    """In one call of its function. Any block but an entry is taken to lie in a cycle."""
    ops = _ways_out(op)
    return all(inner.block == inner.block.region.entry for inner in ops) and not any(may_repeat(op) for op in ops[1:])


def may_repeat(op: Op) -> bool:
    """Whether one run of an op may run a region more than once."""
    if isinstance(op, LoopLike) or not isinstance(op, RegionFlow):
        return True
    return any(edge.source is not None and edge.target is not None for edge in op.flow())


def is_used_early(value: Value, user: Op) -> bool:
    """Whether an op uses a value before it is defined, as it may in a graph or in code that cannot be reached."""
    source = value.op
    return source is not None and source.block == user.block and not source.is_before(user)
