"""When an op can be computed in fewer bits, given the range and the demanded bits of its operands and result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from rewright.analyses import lane_operand_count
from rewright.dialects import affine, arith, math, vector
from rewright.dialects.arith import IntExtremum, IntToFloat, RightShift
from rewright.ir import Op, Type, Value
from rewright.passes.narrowing._widths import is_integer_like
from rewright.rewrite.lattices import Interval

Wrapping = arith.AddI | arith.SubI | arith.MulI | arith.AndI | arith.OrI | arith.XOrI
Binary = Wrapping | arith.ShLI | RightShift | arith.Division | IntExtremum
Fold = vector.Reduction | vector.MultiReduction
Product = vector.Contract | vector.OuterProduct
Consumer = arith.CmpI | IntToFloat
"""The type of its result does not depend on the width of its operands."""

_UNSIGNED: Mapping[type[Op], type[Op]] = MappingProxyType(
    {
        arith.DivSI: arith.DivUI,
        arith.FloorDivSI: arith.DivUI,
        arith.CeilDivSI: arith.CeilDivUI,
        arith.RemSI: arith.RemUI,
        arith.MaxSI: arith.MaxUI,
        arith.MinSI: arith.MinUI,
        arith.ShRSI: arith.ShRUI,
    }
)


class Facts(NamedTuple):
    """What is known of a value. Bits that are not demanded may have been changed by narrowing another op."""

    range: Interval
    demanded: int
    signed_bits: int
    unsigned_bits: int

    @staticmethod
    def of(range: Interval, demanded: int = -1) -> Facts:
        return Facts(range, demanded, range.bits(True), range.bits(False))

    def fits(self, width: int, signed: bool) -> bool:
        """Whether an extension from this width gives the demanded bits back."""
        if signed:
            return self.signed_bits <= width and self.demanded >> (width - 1) & 1 == 1
        return self.unsigned_bits <= width

    def extension(self, width: int) -> bool | None:
        """Whether the extension that restores it from this width is signed. None if neither does."""
        if self.fits(width, False):
            return False
        if self.fits(width, True):
            return True
        return False if self.demanded >> width == 0 else None


def data_positions(op: Op) -> Sequence[int]:
    """The operands that narrow with an op. There are none if it cannot be narrowed."""
    positions: Sequence[int]
    if isinstance(op, Binary | Consumer | math.AbsI | math.CtPop):
        positions = range(len(op.operands))
    else:
        positions = (1, 2) if isinstance(op, arith.Select) else range(lane_operand_count(op))
    if not positions or not is_integer_like(op.operands[positions[0]].type):
        return ()
    # An affine op may use this index as a symbol, which a cast inside a loop cannot be.
    is_symbol = op.type.is_index and not affine.is_top_level(op.result) and affine.is_valid_symbol(op.result)
    return () if is_symbol else positions


def _shift_reading(op: RightShift, width: int, value: Facts, amount: int, demanded: int) -> bool | None:
    reached = arith.as_unsigned(demanded, width) << amount
    if reached >> width == 0:
        return op.signed
    if value.fits(width, op.signed):
        return op.signed
    if value.fits(width, False):
        return False
    # The two kinds of shift differ only in the bits that come in from beyond the original width.
    return True if value.fits(width, True) and reached >> op.type.width == 0 else None


def reading(op: Op, width: int, operands: Sequence[Facts], demanded: int) -> bool | None:
    """Whether the op at this width, on truncated operands, gives the demanded ones among its low bits.

    True if it does so as it is, or as a signed shift; False if its unsigned form does; None if neither does.
    """
    if isinstance(op, Wrapping | arith.Select):
        return True
    if isinstance(op, arith.ShLI | RightShift):
        amount = operands[1].range.umax
        if amount >= width:
            return None
        return _shift_reading(op, width, operands[0], amount, demanded) if isinstance(op, RightShift) else True
    if lane_operand_count(op) and (not isinstance(op, Fold | Product) or op.kind in ("add", "mul", "and", "or", "xor")):
        return True
    if isinstance(op, Product):
        return None
    # Sign extension keeps the unsigned order too, but not the unsigned value.
    reads_unsigned = isinstance(op, math.CtPop) or (isinstance(op, arith.Division | IntToFloat) and not op.signed)
    if not reads_unsigned and all(operand.fits(width, True) for operand in operands):
        overflows = isinstance(op, arith.Division) and operands[0].range.smin == arith.signed_min(width)
        return None if overflows and operands[1].range.holds(-1) else True
    is_unsigned = not isinstance(op, math.AbsI) and all(operand.fits(width, False) for operand in operands)
    return False if is_unsigned else None


def rebuild(op: Op, operands: Sequence[Value], element: Type, signed: bool) -> Op:
    """Builds the op on narrower operands, in the form that `reading` chose and without flags."""
    if isinstance(op, arith.CmpI):
        return arith.CmpI(op.predicate if signed else op.predicate.replace("s", "u"), *operands, type=op.type)
    if isinstance(op, IntToFloat):
        return (arith.SIToFP if signed else arith.UIToFP)(*operands, type=op.type)
    narrow, kind = op.type.with_element(element), type(op)
    if isinstance(op, RightShift) and signed:
        return arith.ShRSI(*operands, type=narrow)
    if isinstance(op, Binary):
        return (kind if signed else _UNSIGNED.get(kind, kind))(*operands, type=narrow)
    result = op.rebuild(operands, narrow)
    if isinstance(op, Fold) and not signed:
        result.set("kind", op.kind.replace("si", "ui"))
    return result
