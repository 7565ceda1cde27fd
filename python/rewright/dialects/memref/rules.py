"""Canonical rules of memref. None of them needs to know what may alias."""

from __future__ import annotations

from rewright.define.directives import join_mixed, split_mixed
from rewright.dialects import arith
from rewright.dialects._shapes import inline_constants, only_forgets
from rewright.dialects.memref.access import Access, Copy, Store
from rewright.dialects.memref.allocation import Allocation, Dealloc
from rewright.dialects.memref.queries import Dim, Rank
from rewright.dialects.memref.views import Cast, CollapseShape, ExpandShape, SubView, can_cast
from rewright.ir import DYNAMIC, Op, Value, index, memref_type
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def known_memref_dim(op: Dim) -> Replacement:
    """The size of a dimension is in the type, or is what the memref was made with."""
    axis = op.axis.constant()
    shape, source = op.source.type.shape, op.source.op
    require(0 <= axis < len(shape))
    if shape[axis] != DYNAMIC:
        return arith.constant(shape[axis], index)
    if isinstance(source, Allocation):
        return source.dynamic_sizes[shape[:axis].count(DYNAMIC)]
    return op.source.match(SubView).sizes[shape[:axis].count(DYNAMIC)]


@rule(canonical=True)
def known_memref_rank(op: Rank) -> Replacement:
    """The rank of a ranked memref is a constant."""
    require(op.memref.type.is_ranked)
    return arith.constant(op.memref.type.rank, index)


@rule(canonical=True)
def merge_memref_casts(op: Cast) -> Replacement:
    """cast(x : A to A) = x, and cast(cast(x)) = cast(x)"""
    if op.source.type == op.type:
        return op.source
    original = op.source.match(Cast).source
    if original.type == op.type:
        return original
    require(can_cast(original.type, op.type))
    return Cast(original, type=op.type)


def _uncast(cast: Cast) -> Value:
    """A guard: the memref before a cast that only forgets sizes."""
    source = cast.source.type
    require(source.is_ranked and source.rank > 0 and only_forgets(source, cast.type))
    return cast.source


@rule(canonical=True)
def look_through_memref_casts(op: Access | Rank | Dealloc) -> Replacement:
    """An op that takes any memref needs no cast of it."""
    op.memref = _uncast(op.memref.match(Cast))
    return None


@rule(canonical=True)
def memref_dim_through_cast(op: Dim) -> Replacement:
    """dim(cast(m), i) = dim(m, i)"""
    op.source = _uncast(op.source.match(Cast))
    return None


@rule(canonical=True)
def drop_idle_copy(op: Copy) -> Replacement:
    """A copy of a memref to itself, or of no elements, does nothing."""
    require(op.source == op.target or 0 in op.source.type.shape or 0 in op.target.type.shape)
    return ()


@rule(canonical=True)
def drop_whole_subview(op: SubView) -> Replacement:
    """A window over all of a memref is that memref."""
    source = op.source.type
    require(source.is_static and op.type.shape == source.shape and op.static_sizes == source.shape)
    require(not any(op.static_offsets) and all(stride == 1 for stride in op.static_strides))
    return op.source if op.type == source else Cast(op.source, type=op.type)


@rule(canonical=True)
def collapse_expanded_memref(op: CollapseShape) -> Replacement:
    """collapse(expand(m)) = m, with the same groups"""
    inner = op.src.match(ExpandShape)
    require(inner.src.type == op.type and inner.reassociation == op.reassociation)
    return inner.src


@rule(canonical=True)
def static_allocation(op: Allocation) -> Replacement:
    """alloc(4) : memref<?xT> = cast(alloc() : memref<4xT>)"""
    require(op.operands)
    sizes, shape = split_mixed(inline_constants(join_mixed(op.dynamic_sizes, op.type.shape)))
    require(len(sizes) < len(op.dynamic_sizes))
    static = memref_type(shape, op.type.element, op.type.layout, op.type.memory_space)
    return Cast(type(op)(sizes, op.symbol_operands, op.alignment, type=static, attributes=op.attributes), type=op.type)


@rule(canonical=True)
def drop_unread_allocation(op: Allocation | Dealloc) -> Replacement:
    """Memory that is only written and freed is not needed."""
    memory = op.memref if isinstance(op, Dealloc) else op.result
    doomed: list[Op] = [memory.match(Allocation)]
    pending = [memory]
    while pending:
        memory = pending.pop()
        for user in memory.users:
            if isinstance(user, Cast):
                pending.append(user.result)
            else:
                require(isinstance(user, Dealloc) or (isinstance(user, Store) and user.value != memory))
            doomed.append(user)
    for user in reversed(doomed):
        user.erase()
    return None
