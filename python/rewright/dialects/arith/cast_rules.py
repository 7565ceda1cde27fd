"""Chains of casts. An index has 64 bits."""

from __future__ import annotations

from rewright.dialects.arith.casts import (
    Bitcast,
    Extension,
    ExtF,
    IndexConversion,
    IntToFloat,
    SIToFP,
    TruncF,
    TruncI,
    UIToFP,
)
from rewright.dialects.arith.constants import as_unsigned
from rewright.dialects.arith.flags import common_flags
from rewright.dialects.arith.floats import fraction_bits
from rewright.dialects.arith.integers import MulI, MulSIExtended, MulUIExtended, RightShift, ShRSI, ShRUI
from rewright.ir import f16
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def extend_twice(op: Extension) -> Replacement:
    """ext(ext(x)) = ext(x), unless zeros follow copies of the sign"""
    inner = op.operand.match(Extension)
    require(op.signed or not inner.signed)
    return type(inner)(inner.operand, type=op.type)


@rule(canonical=True)
def truncate_extension(op: TruncI) -> Replacement:
    """trunc(ext(x)) = x, ext(x) or trunc(x), whichever has the width"""
    inner = op.operand.match(Extension)
    source = inner.operand
    if source.type.width < op.type.width:
        return type(inner)(source, type=op.type)
    if source.type.width > op.type.width:
        return TruncI(source, type=op.type)
    require(source.type == op.type)
    return source


@rule(canonical=True)
def truncate_twice(op: TruncI) -> Replacement:
    """trunc(trunc(x)) = trunc(x)"""
    inner = op.operand.match(TruncI)
    return TruncI(inner.operand, common_flags(op.overflow, inner.overflow), type=op.type)


@rule(canonical=True)
def truncate_shifted_sign(op: TruncI) -> Replacement:
    """trunc(x >>s k) = trunc(x >>u k), where the k bits that differ are those dropped"""
    shift = op.operand.match(ShRSI)
    require(shift.rhs.constant() == shift.type.width - op.type.width and op.operand.has_one_use)
    return TruncI(ShRUI(shift.lhs, shift.rhs), type=op.type)


@rule(canonical=True, benefit=2)
def high_half_of_product(op: TruncI) -> Replacement:
    """trunc((ext(x) * ext(y)) >> n) = the high half of x * y, where x and y have n bits and the product has 2n"""
    shift = op.operand.match(RightShift)
    product = shift.lhs.match(MulI)
    left = product.lhs.match(Extension)
    right = product.rhs.match(Extension)
    require(left.signed == right.signed and left.operand.type == op.type and right.operand.type == op.type)
    require(as_unsigned(shift.rhs.constant(), shift.type.width) == op.type.width)
    require(product.type.width >= 2 * op.type.width)
    return (MulSIExtended if left.signed else MulUIExtended)(left.operand, right.operand).high


@rule(canonical=True)
def index_round_trip(op: IndexConversion) -> Replacement:
    """index_cast(index_cast(x)) = x, if the type between is as wide as that of x"""
    inner = op.operand.match(IndexConversion)
    require(inner.operand.type == op.type and inner.type.width >= op.type.width)
    return inner.operand


@rule(canonical=True)
def index_of_extension(op: IndexConversion) -> Replacement:
    """index_cast(extsi(x)) = index_cast(x), and index_castui(extui(x)) = index_castui(x)"""
    inner = op.operand.match(Extension)
    require(inner.signed == op.signed)
    return type(op)(inner.operand, type=op.type)


@rule(canonical=True)
def float_of_extension(op: IntToFloat) -> Replacement:
    """sitofp(extsi(x)) = sitofp(x), and sitofp(extui(x)) = uitofp(extui(x)) = uitofp(x)"""
    inner = op.operand.match(Extension)
    require(op.signed or not inner.signed)
    return (SIToFP if inner.signed else UIToFP)(inner.operand, type=op.type)


@rule(canonical=True)
def bitcast_to_itself(op: Bitcast) -> Replacement:
    """bitcast(x : T to T) = x"""
    require(op.operand.type == op.type)
    return op.operand


@rule(canonical=True)
def bitcast_twice(op: Bitcast) -> Replacement:
    """bitcast(bitcast(x)) = bitcast(x)"""
    return Bitcast(op.operand.match(Bitcast).operand, type=op.type)


@rule(canonical=True)
def convert_extended_float(op: ExtF | TruncF) -> Replacement:
    """truncf(extf(x)) = x, extf(x) or truncf(x), whichever has the type, and extf(extf(x)) = extf(x)"""
    inner = op.operand.match(ExtF)
    source = inner.operand
    # From 32 bits up, a float type holds every value of every narrower one.
    require(inner.type.width >= 32)
    if source.type == op.type:
        return source
    if source.type.width > op.type.width:
        return op.rebuild([source], op.type)
    require(source.type.width < op.type.width and op.type.width >= 32)
    return ExtF(source, type=op.type)


@rule(canonical=True)
def truncate_converted_integer(op: TruncF) -> Replacement:
    """truncf(sitofp(x)) = sitofp(x), where only the second of the two could round"""
    inner = op.operand.match(IntToFloat)
    require(op.roundingmode is None and inner.type.width >= 32)
    # An integer that f32 must round is infinite in f16 either way.
    require(inner.operand.type.width <= fraction_bits(inner.type) or op.type.element == f16)
    return type(inner)(inner.operand, type=op.type)


CAST_RULES = (extend_twice, truncate_extension, truncate_twice)
"""The rules that merge two integer casts, for a pass that makes casts and does not run all canonical rules."""
