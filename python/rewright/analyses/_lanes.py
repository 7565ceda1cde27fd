"""Ops that only move or combine lanes, which all analyses of integers treat alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeVar

from rewright.dialects import tensor, tensor_ext, vector
from rewright.ir import Op
from rewright.rewrite import ForwardAnalysis, transfer
from rewright.rewrite.lattices import Interval, KnownBits
from rewright.staging import require

Bits = TypeVar("Bits", Interval, KnownBits)

_OfFirst = (
    vector.Broadcast
    | vector.Extract
    | vector.ExtractElement
    | vector.ExtractStridedSlice
    | vector.ShapeCast
    | vector.Transpose
    | vector.FlatTranspose
    | vector.ScalableExtract
    | tensor.Splat
    | tensor.Extract
    | tensor.ExtractSlice
    | tensor.CollapseShape
    | tensor.ExpandShape
    | tensor.Cast
    | tensor_ext.Rotate
)
_OfTwo = (
    vector.Insert
    | vector.InsertElement
    | vector.InsertStridedSlice
    | vector.ScalableInsert
    | vector.Shuffle
    | vector.Interleave
    | tensor.Insert
    | tensor.InsertSlice
)
Move = _OfFirst | _OfTwo | vector.FromElements | tensor.FromElements | tensor.Concat
"""Each lane of the one result is a lane of a leading operand, or poison. Further operands are positions."""

Split = vector.Deinterleave | vector.ToElements
"""Each lane of every result is a lane of the one operand."""

Fold = vector.Reduction | vector.MultiReduction
"""Combines lanes of its first operand with an optional second."""

Product = vector.Contract | vector.OuterProduct
"""Combines products of lanes of two operands with an optional third."""


def moved_count(op: Op) -> int:
    """How many of a move's operands its lanes come from."""
    return 1 if isinstance(op, _OfFirst) else 2 if isinstance(op, _OfTwo) else len(op.operands)


def is_plain(op: Op) -> bool:
    """Whether a fold or product works on all lanes, and in one type."""
    element = op.type.element
    return not isinstance(op.parent, vector.Mask) and all(value.type.element == element for value in op.operands)


def lane_operand_count(op: Op) -> int:
    """How many leading operands hold the lanes of an op that moves them, or that combines all of them in one type.

    Further operands are positions. It is 0 for any other op.
    """
    if isinstance(op, Move):
        return moved_count(op)
    return len(op.operands) if isinstance(op, Fold | Product) and is_plain(op) else 0


def term_count(op: Op) -> int | None:
    """How many lanes or products are combined into each lane of the result, if that is fixed."""
    source = op.operands[0].type
    if isinstance(op, vector.OuterProduct):
        return 1
    if source.count is None:
        return None
    if isinstance(op, vector.Contract):
        kept, summed = op.loops_of(2), dict(zip(op.loops_of(0), source.shape))
        summed.update(dict(zip(op.loops_of(1), op.rhs.type.shape)))
        count = math.prod([size for loop, size in summed.items() if loop not in kept])
        return count if op.rhs.type.is_static else None
    return source.count // (op.type.count or 1)


def join_all(facts: Sequence[Bits]) -> Bits:
    result = facts[0]
    for fact in facts[1:]:
        result = result.join(fact)
    return result


class LaneAnalysis(ForwardAnalysis[Bits]):
    """One fact holds of all lanes of a value, so it survives moving them."""

    @classmethod
    def constant(cls, fact: Bits) -> int | None:
        return fact.constant() if fact.width else None

    @transfer
    def move(op: Move, *operands: Bits) -> Bits:
        require(operands)
        return join_all(operands[: moved_count(op)])

    @transfer
    def split(op: Split, source: Bits) -> Bits | list[Bits]:
        return source if len(op.results) == 1 else [source for _ in op.results]
