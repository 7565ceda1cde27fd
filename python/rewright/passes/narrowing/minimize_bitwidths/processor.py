"""What a compiler makes of integer ops on a processor with vector registers, such as AVX2's or Neon's."""

from __future__ import annotations

from rewright.define import Elementwise
from rewright.dialects import arith, linalg, math, tensor
from rewright.dialects.arith import IntExtremum, IntToFloat, RightShift
from rewright.ir import Op, Type, Value
from rewright.passes.narrowing._narrow_forms import Fold, Product
from rewright.passes.narrowing.minimize_bitwidths.storage import Read, Write, data_operands

REGISTER = 256
SMALLEST_REGISTER = 128
ACCESS = 2
"""A load or a store, in plain instructions."""

# Plain instructions for each register, with lanes of 8, 16, 32 and 64 bits.
_PLAIN = (1, 1, 1, 1)
_PRODUCT = (6, 1, 2, 3)
_COMPARISON = (1, 1, 1, 3)
_SHIFT = (3, 1, 1, 2)
_SHIFT_BY_LANE = (16, 6, 1, 2)
_DIVISION_BY_CONSTANT = (12, 4, 8, 24)
_DIVISION = (256, 128, 64, 48)
_POPULATION = (6, 9, 11, 7)
_TO_FLOAT = (12, 5, 2, 8)


def lane_width(width: int) -> int:
    return max(1 << (width - 1).bit_length(), 8)


def _instructions(op: Op) -> tuple[int, int, int, int]:
    if isinstance(op, arith.MulI):
        factor = op.rhs.splat
        return _SHIFT if factor is not None and factor > 0 and factor.bit_count() == 1 else _PRODUCT
    if isinstance(op, arith.ShLI | RightShift):
        return _SHIFT_BY_LANE if op.rhs.splat is None else _SHIFT
    if isinstance(op, arith.Division):
        return _DIVISION if op.rhs.splat is None else _DIVISION_BY_CONSTANT
    if isinstance(op, IntExtremum | math.AbsI | arith.CmpI):
        return _COMPARISON
    if isinstance(op, math.CtPop | IntToFloat):
        return _TO_FLOAT if isinstance(op, IntToFloat) else _POPULATION
    return _PRODUCT if isinstance(op, Product) else _PLAIN


def work_of(op: Op, width: int) -> tuple[Type, int] | None:
    """The type that an op works on, and its instructions for each register. None if it only names data."""
    if isinstance(op, Read | tensor.Extract):
        return op.results[0].type, ACCESS
    if isinstance(op, Write | tensor.Insert):
        return next(
            value.type for value in data_operands(op) if not value.type.is_shaped or value.type.is_vector
        ), ACCESS
    if isinstance(op, Elementwise) or op.name.startswith("vector."):
        count = _instructions(op)[min(width.bit_length() - 4, 3)]
        type = op.operands[0].type if isinstance(op, Fold | Product) else op.results[0].type
        return type, count + (2 * ACCESS if type.is_tensor else 0)
    is_copy = isinstance(op, tensor.Pad | tensor.Concat | tensor.Generate | tensor.Splat)
    return (op.results[0].type, ACCESS) if is_copy else None


def cast_bits(root: Value, wide: int, extends: bool) -> int:
    """A load extends at little cost. Otherwise lanes move between registers, which takes longer than arithmetic."""
    if not extends:
        return 2 * wide
    is_loaded = (
        isinstance(root.block.parent, linalg.Structured)
        if root.op is None
        else isinstance(root.op, Read | tensor.Extract)
    )
    return wide // 2 if is_loaded else 3 * wide // 2
