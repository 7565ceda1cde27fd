"""Computes on extended integers at the narrowest width that holds the result, and extends that instead."""

from __future__ import annotations

from rewright import analyses
from rewright.dialects import arith, vector
from rewright.dialects.arith import CAST_RULES
from rewright.ir import Op, Type, Value, integer_type
from rewright.passes.narrowing._figures import bit_work
from rewright.passes.narrowing._widths import Widths, checked_widths, convert
from rewright.rewrite import Scope, define_pass
from rewright.rewrite.lattices import bits_of
from rewright.staging import Replacement, require, rule

Unary = (
    vector.Broadcast
    | vector.Extract
    | vector.ExtractElement
    | vector.ExtractStridedSlice
    | vector.ShapeCast
    | vector.Transpose
    | vector.FlatTranspose
)


def needs(value: Value, signed: bool) -> int:
    """The bits from which an extension of this kind gives the value back."""
    source = value.op
    if isinstance(source, arith.Extension) and source.signed == signed:
        return source.operand.type.width
    width = value.type.width
    if isinstance(source, arith.Constant):
        numbers = source.value.elements if value.splat is None else (value.splat,)
        if numbers:
            return max([bits_of(n if signed else arith.as_unsigned(n, width), signed) for n in numbers])
    return width


def extended(lhs: Value, rhs: Value) -> tuple[bool, int]:
    """A guard: one of two operands is an extension. Gives whether it is signed, and the greater need."""
    extension = lhs.op
    if not isinstance(extension, arith.Extension):
        extension, rhs = rhs.match(arith.Extension), lhs
    signed = extension.signed
    return signed, max(extension.operand.type.width, needs(rhs, signed))


def narrowest(bits: int, widths: Widths, type: Type) -> Type:
    """A guard: the narrowest allowed integer type that holds `bits`, which must be narrower than `type`."""
    for width in widths:
        if width >= bits:
            break
    require(bits <= width < type.width)
    return integer_type(width)


def truncate(value: Value, element: Type) -> Value:
    """A constant or an extension in an element type that still holds it."""
    extension = value.op
    if not isinstance(extension, arith.Extension):
        return convert(value, element, True)
    source = extension.operand
    if source.type.element == element:
        return source
    return type(extension)(source, type=source.type.with_element(element)).result


def compute(op: arith.IntBinary, signed: bool, bits: int, widths: Widths) -> Op:
    """A guard: the op in fewer bits than it has, without its flags, and extended again."""
    wide = op.type
    element = narrowest(bits, widths, wide)
    narrow = type(op)(truncate(op.lhs, element), truncate(op.rhs, element))
    return (arith.ExtSI if signed else arith.ExtUI)(narrow, type=wide)


@rule
def narrow_sum(op: arith.AddI, widths: Widths) -> Replacement:
    """ext(a) + ext(b) = ext(a + b), with a bit for the carry"""
    signed, bits = extended(op.lhs, op.rhs)
    return compute(op, signed, bits + 1, widths)


@rule
def narrow_product(op: arith.MulI, widths: Widths) -> Replacement:
    """ext(a) * ext(b) = ext(a * b), with twice the bits"""
    signed, bits = extended(op.lhs, op.rhs)
    return compute(op, signed, 2 * bits, widths)


@rule
def narrow_negating(op: arith.SubI | arith.DivSI, widths: Widths) -> Replacement:
    """extsi(a) - extsi(b) = extsi(a - b), and so for a / b, with a bit to negate the least integer"""
    signed, bits = extended(op.lhs, op.rhs)
    require(signed)
    return compute(op, signed, bits + 1, widths)


@rule
def narrow_bounded(
    op: arith.MaxSI | arith.MinSI | arith.MaxUI | arith.MinUI | arith.DivUI, widths: Widths
) -> Replacement:
    """max(ext(a), ext(b)) = ext(max(a, b)), and so for min and unsigned a / b, if all are of one signedness"""
    signed, bits = extended(op.lhs, op.rhs)
    require(signed == op.signed)
    return compute(op, signed, bits, widths)


@rule
def narrow_to_float(op: arith.SIToFP | arith.UIToFP, widths: Widths) -> Replacement:
    """float(ext(a)) = float(a)"""
    element = narrowest(needs(op.operand, op.signed), widths, op.operand.type)
    return type(op)(truncate(op.operand, element), type=op.type)


@rule
def narrow_index_cast(op: arith.IndexCast | arith.IndexCastUI, widths: Widths) -> Replacement:
    """index_cast(i) = ext(index_cast(i)), through a width that holds the bounds of i"""
    require(op.operand.type.is_index)
    element = narrowest(analyses.Ranges.known(op.operand).bits(op.signed), widths, op.type)
    return convert(type(op)(op.operand, type=element).result, op.type, op.signed)


@rule(benefit=2)
def extend_after_move(op: Unary) -> Replacement:
    """move(ext(a)) = ext(move(a))"""
    extension = op.operands[0].match(arith.Extension)
    source = extension.operand
    narrow = op.rebuild([source, *op.operands[1:]], op.type.with_element(source.type.element))
    return type(extension)(narrow, type=op.type)


@rule(benefit=2)
def extend_after_insert(
    op: vector.Insert | vector.InsertElement | vector.InsertStridedSlice, widths: Widths
) -> Replacement:
    """insert(ext(a), ext(b)) = ext(insert(a, b)), at a width that holds both"""
    part, whole, *positions = op.operands
    signed, bits = extended(part, whole)
    element = narrowest(bits, widths, op.type)
    operands = [truncate(part, element), truncate(whole, element), *positions]
    return convert(op.rebuild(operands, op.type.with_element(element)).result, op.type.element, signed)


RULES = (
    narrow_sum,
    narrow_product,
    narrow_negating,
    narrow_bounded,
    narrow_to_float,
    narrow_index_cast,
    extend_after_move,
    extend_after_insert,
    *CAST_RULES,
)


@define_pass("arith-int-narrowing", rules=RULES, measure=bit_work)
def arith_int_narrowing(scope: Scope, *, int_bitwidths_supported: tuple[int, ...] = ()) -> None:
    """Moves extensions below integer arithmetic and vector ops, which then work on fewer bits.

    `int-bitwidths-supported` lists the widths that may be used, and must be given.
    """
    scope.apply(RULES, widths=checked_widths(int_bitwidths_supported, "arith-int-narrowing"))
