"""Rules for `(x * m + r) >> s`, the form in which fixed-point code multiplies by a fraction.

The rounding `r` is a constant, or where TOSA rounds twice, a choice of two by the sign of `x`.
"""

from __future__ import annotations

from rewright.analyses import Ranges
from rewright.define import Loop
from rewright.dialects import arith, linalg
from rewright.dialects.arith import RightShift
from rewright.ir import Op, Value, integer_type
from rewright.passes.narrowing._widths import Widths, convert
from rewright.passes.narrowing.minimize_bitwidths.nests import has_short_rows, stays_scalar
from rewright.staging import Replacement, require, rule


def _fits(low: int, high: int, width: int) -> bool:
    return arith.signed_min(width) <= low and high <= arith.signed_max(width)


def _scaled(value: Value, multiplier: int) -> tuple[int, int]:
    """A guard: the exact bounds of a product with a multiplier that is not negative."""
    bounds = Ranges.known(value)
    return bounds.smin * multiplier, bounds.smax * multiplier


def _rescale(op: arith.ShRSI) -> tuple[Value, int, Value, int]:
    """A guard: `x`, `m`, `r` and `s`, where nothing wraps around."""
    total = op.lhs.match(arith.AddI)
    product = total.lhs.match(arith.MulI)
    multiplier, shift = product.rhs.constant(), op.rhs.constant()
    require(op.lhs.has_one_use and total.lhs.has_one_use and isinstance(total.rhs.op, arith.Constant | arith.Select))
    require(multiplier > 0 and 0 < shift < op.type.width)
    (low, high), rounding = _scaled(product.lhs, multiplier), Ranges.known(total.rhs)
    require(_fits(low + rounding.smin, high + rounding.smax, op.type.width))
    return product.lhs, multiplier, total.rhs, shift


def _times(value: Value, multiplier: int) -> Value:
    return arith.MulI(value, arith.constant(multiplier, value.type)).result


def _shifted(value: Value | Op, shift: int) -> Value:
    return arith.ShRSI(value, arith.constant(shift, value.type)).result


def _low_zeros(multiplier: int, most: int) -> int:
    return next((count for count in range(most) if multiplier >> count & 1), most)


def _pays(op: Op, multiplier: int) -> bool:
    """The compiler narrows a smaller product by itself, even in short rows. A power of two is a shift to it anyway."""
    return not has_short_rows(op.parent) or multiplier & (multiplier - 1) == 0


def _is_one_instruction(width: int, shift: int, widths: Widths) -> bool:
    """At a width that the processor has, the high half of a product is."""
    return width in widths and shift == width // 2


def _becomes_vector_code(op: Op) -> bool:
    """A scalar product is as fast in a wide register as in a narrow one."""
    holder = op.parent
    is_repeated = isinstance(holder, Loop | linalg.Structured)
    return op.type.is_shaped or (is_repeated and not stays_scalar(holder) and not has_short_rows(holder))


@rule(commute=True)
def merge_roundings(op: arith.AddI) -> Replacement:
    """(a + k) + (c ? i : j) = a + (c ? i + k : j + k)"""
    inner, choice = op.lhs.match(arith.AddI), op.rhs.match(arith.Select)
    offset, first, second = inner.rhs.constant(), choice.true_value.constant(), choice.false_value.constant()
    require(op.lhs.has_one_use and op.rhs.has_one_use)
    arms = arith.constant(first + offset, op.type), arith.constant(second + offset, op.type)
    return arith.AddI(inner.lhs, arith.Select(choice.condition, *arms))


@rule
def fold_into_choice(op: arith.ShRSI | arith.AndI) -> Replacement:
    """(c ? i : j) >> k = c ? i >> k : j >> k, and the same for a mask"""
    choice = op.lhs.match(arith.Select)
    require(all(value.splat is not None for value in (op.rhs, choice.true_value, choice.false_value)))
    return arith.Select(choice.condition, type(op)(choice.true_value, op.rhs), type(op)(choice.false_value, op.rhs))


@rule
def shift_in_signs(op: arith.TruncI) -> Replacement:
    """trunc(a >>u k) = trunc(a >>s k), where the bits that differ are dropped, and a may be negative"""
    shift = op.operand.match(arith.ShRUI)
    require(0 < shift.rhs.constant() <= shift.type.width - op.type.width and op.operand.has_one_use)
    bounds = Ranges.known(shift.lhs)
    require(bounds.smin < 0 and bounds.bits(True) < bounds.width)
    return arith.TruncI(arith.ShRSI(shift.lhs, shift.rhs), type=op.type)


@rule
def shift_rescale_as_signed(op: arith.ShRUI) -> Replacement:
    """(x * m + r) >>u s = (x * m + r) >>s s, where the sum is not negative"""
    product = op.lhs.match(arith.AddI).lhs.match(arith.MulI)
    require(product.rhs.constant() & 1 == 0 or op.type.width > 32)
    require(Ranges.known(op.lhs).smin >= 0)
    return arith.ShRSI(op.lhs, op.rhs)


@rule(benefit=2)
def cancel_low_zeros(op: arith.ShRSI, for_processor: bool = False) -> Replacement:
    """(x * (m << k) + r) >> s = (x * m + (r >> k)) >> (s - k), where k <= s and nothing wraps"""
    value, multiplier, rounding, shift = _rescale(op)
    require(multiplier & 1 == 0)
    require(not for_processor or _pays(op, multiplier))
    zeros = _low_zeros(multiplier, shift)
    return _shifted(arith.AddI(_times(value, multiplier >> zeros), _shifted(rounding, zeros)), shift - zeros)


@rule
def cancel_low_zeros_unrounded(op: RightShift, for_processor: bool = False) -> Replacement:
    """(x * (m << k)) >> s = (x * m) >> (s - k), where k <= s and nothing wraps"""
    product = op.lhs.match(arith.MulI)
    multiplier, shift = product.rhs.constant(), op.rhs.constant()
    require(op.lhs.has_one_use and multiplier > 0 and multiplier & 1 == 0 and 0 < shift < op.type.width)
    low, high = _scaled(product.lhs, multiplier)
    require(_fits(low, high, op.type.width) and (op.signed or low >= 0))
    require(not for_processor or _pays(op, multiplier))
    zeros = _low_zeros(multiplier, shift)
    return _shifted(_times(product.lhs, multiplier >> zeros), shift - zeros)


@rule
def split_multiplier(op: arith.ShRSI, widths: Widths | None = None) -> Replacement:
    """(x * (h << k | l) + r) >> s = (x * h + (r >> k) + ((x * l + r % 2**k) >> k)) >> (s - k), in half the bits

    Without `widths` it applies wherever it is right, and with them only where it pays.
    """
    wide = op.type
    half, cut = wide.width // 2, wide.width // 4
    require(not wide.element.is_index and cut > 0)
    require(widths is None or (half in widths and _becomes_vector_code(op)))
    value, multiplier, rounding, shift = _rescale(op)
    require(cut <= shift < cut + half)
    require(widths is None or not _is_one_instruction(wide.width, shift, widths))
    mask, added = (1 << cut) - 1, Ranges.known(rounding)
    low, high = _scaled(value, multiplier)
    low, high = low + added.smin, high + added.smax
    require(not _fits(low, high, half) and _fits(low >> cut, high >> cut, half))
    low, high = _scaled(value, multiplier & mask)
    require(_fits(low, high + mask, half))
    narrow, lower, upper = [
        convert(part, integer_type(half), True)
        for part in (value, arith.AndI(rounding, arith.constant(mask, wide)).result, _shifted(rounding, cut))
    ]
    carry = _shifted(arith.AddI(_times(narrow, multiplier & mask), lower), cut)
    total = arith.AddI(arith.AddI(_times(narrow, multiplier >> cut), upper), carry)
    return convert(_shifted(total, shift - cut), op.type.element, True)


RULES = (
    *(merge_roundings, fold_into_choice, shift_in_signs, shift_rescale_as_signed),
    *(cancel_low_zeros, cancel_low_zeros_unrounded, *arith.CONSTANT_RULES),
)
"""Those that pay on any target."""
