"""Canonical rules for masks that are known, and for reductions that have nothing to combine."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.vector.arithmetic import Reduction
from rewright.dialects.vector.elements import Extract
from rewright.dialects.vector.masks import ConstantMask, CreateMask, Mask
from rewright.dialects.vector.memory import (
    Gather,
    Load,
    LoadWithMask,
    MaskedLoad,
    MaskedStore,
    Scatter,
    Store,
    StoreWithMask,
    is_contiguous,
)
from rewright.dialects.vector.transfers import Transfer
from rewright.ir import attribute, before
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def make_mask_constant(op: CreateMask) -> Replacement:
    """Constant limits give a constant mask, unless they cut into a scalable dimension."""
    limits, type = [size.splat for size in op.sizes], op.type
    if any(limit is not None and limit <= 0 for limit in limits):
        return ConstantMask([0 for _ in limits], type=type)
    require(None not in limits and type.is_static)
    return ConstantMask([min(limit, size) for limit, size in zip(limits, type.shape or (1,))], type=type)


@rule(canonical=True)
def make_mask_splat(op: ConstantMask) -> Replacement:
    """A mask that is all on or all off is a splat."""
    sizes = op.mask_dim_sizes
    require(not any(sizes) or sizes == (op.type.shape or (1,)))
    return arith.constant(int(any(sizes)), op.type)


@rule(canonical=True)
def drop_mask(op: Mask) -> Replacement:
    """A mask that is all on, or has no op to apply to, does nothing."""
    masked = op.masked
    if masked is not None:
        require(op.mask.constant() != 0)
        masked.move_to(before(op))
        return masked.results
    values = op.mask_region.entry.terminator.operands
    require(op.passthru is None and [value.type for value in values] == [result.type for result in op.results])
    return values


@rule(canonical=True)
def skip_masked_load(op: LoadWithMask | Gather) -> Replacement:
    """With no lane on, nothing is read."""
    require(op.mask.constant() == 0 and not isinstance(op.parent, Mask))
    return op.pass_thru


@rule(canonical=True)
def skip_masked_store(op: StoreWithMask | Scatter) -> Replacement:
    """With no lane on, nothing is written."""
    require(op.mask.constant() == 0 and all(result.type == op.base.type for result in op.results))
    return [op.base for _ in op.results]


@rule(canonical=True)
def unmask_load(op: MaskedLoad) -> Replacement:
    """With every lane on, it is a plain load."""
    require(op.mask.constant() != 0 and is_contiguous(op.base.type, op.type))
    return Load(base=op.base, indices=op.indices, alignment=op.alignment, type=op.type)


@rule(canonical=True)
def unmask_store(op: MaskedStore) -> Replacement:
    """With every lane on, it is a plain store."""
    require(op.mask.constant() != 0 and is_contiguous(op.base.type, op.value_to_store.type))
    return Store(value_to_store=op.value_to_store, base=op.base, indices=op.indices, alignment=op.alignment)


@rule(canonical=True)
def unmask_transfer(op: Transfer) -> Replacement:
    """A mask with every lane on does nothing."""
    require(op.mask is not None and op.mask.constant() != 0)
    op.mask = None
    return None


@rule(canonical=True)
def mark_in_bounds(op: Transfer) -> Replacement:
    """A transfer that ends inside a static dimension needs no check there."""
    base, vector = op.base.type, op.moved_type
    flags = [flag.value for flag in op.in_bounds]
    known = list(flags)
    for along, expr in enumerate(op.permutation_map.results):
        if expr.kind == "dim" and not vector.scalable[along] and base.element == vector.element:
            start = op.indices[expr.value].splat
            if start is not None and 0 <= start <= base.shape[expr.value] - vector.shape[along]:
                known[along] = True
    require(known != flags)
    op.in_bounds = [attribute(flag) for flag in known]
    return None


@rule(canonical=True)
def reduce_one_lane(op: Reduction) -> Replacement:
    """One lane, with nothing before it, is the result."""
    require(op.vector.type.count == 1 and op.acc is None and not op.is_masked)
    return Extract(op.vector, (), [0 for _ in op.vector.type.shape])
