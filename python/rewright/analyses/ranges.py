"""The least and the greatest value of each integer, in both readings."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.analyses._counters import counter_bounds, extremum, map_bounds
from rewright.analyses._lanes import Fold, LaneAnalysis, Product, is_plain, join_all, term_count
from rewright.dialects import affine, arith, linalg, math, tensor, vector
from rewright.dialects.arith import IndexConversion, IntExtremum, RightShift
from rewright.ir import DYNAMIC, Op, Value
from rewright.rewrite import transfer
from rewright.rewrite.lattices import Interval, KnownBits
from rewright.staging import require

_LARGEST_SIZE = (1 << 63) - 1


def _wrapped(low: int, high: int, width: int, signed: bool, flags: Sequence[str]) -> Interval:
    """Bounds on an exact result, in one reading. What a flag forbids to wrap is poison instead."""
    if ("nsw" if signed else "nuw") in flags:
        least, greatest = Interval.full(width).bounds(signed)
        if low <= greatest and high >= least:
            low, high = max(low, least), min(high, greatest)
    return Interval.between(low, high, width)


def _sum(lhs: Interval, rhs: Interval, flags: Sequence[str] = ()) -> Interval:
    signed = _wrapped(lhs.smin + rhs.smin, lhs.smax + rhs.smax, lhs.width, True, flags)
    return signed.meet(_wrapped(lhs.umin + rhs.umin, lhs.umax + rhs.umax, lhs.width, False, flags))


def _product(lhs: Interval, rhs: Interval, flags: Sequence[str] = ()) -> Interval:
    corners = [a * b for a in lhs.bounds(True) for b in rhs.bounds(True)]
    signed = _wrapped(min(corners), max(corners), lhs.width, True, flags)
    return signed.meet(_wrapped(lhs.umin * rhs.umin, lhs.umax * rhs.umax, lhs.width, False, flags))


def _quotient(op: arith.Division, dividend: int, divisor: int) -> int:
    rounds_up = isinstance(op, arith.CeilDivSI | arith.CeilDivUI)
    if rounds_up or (isinstance(op, arith.DivSI) and dividend ^ divisor < 0):
        return -(-dividend // divisor)
    return dividend // divisor


def _amounts(amount: Interval) -> tuple[int, int]:
    """A guard: the least and the greatest shift that do not give poison."""
    require(amount.umin < amount.width)
    return amount.umin, min(amount.umax, amount.width - 1)


def _bitwise(bits: KnownBits, lhs: Interval, rhs: Interval) -> Interval:
    """A bitwise op also keeps as many copies of the sign as both of its operands have."""
    size = 1 << max(lhs.bits(True), rhs.bits(True)) - 1
    return bits.interval().meet(Interval.between(-size, size - 1, lhs.width))


def _combined(op: Op, term: Interval, accumulator: Sequence[Interval]) -> Interval:
    """A guard: the bounds of what a fold or product makes of its terms."""
    kind, count, width = op.get("kind"), term_count(op), term.width
    if kind == "add" and count is not None:
        signed = Interval.between(count * term.smin, count * term.smax, width)
        total = signed.meet(Interval.between(count * term.umin, count * term.umax, width))
        return _sum(total, accumulator[0]) if accumulator else total
    either = join_all([term, *accumulator])
    if kind in ("and", "or", "xor"):
        return Interval.between(0, (1 << either.umax.bit_length()) - 1, width)
    require(kind in ("minsi", "minui", "maxsi", "maxui"))
    return either


def _chosen(op: arith.Select, when: bool, fact: Interval, other: Interval) -> Interval:
    """The bounds of one arm of a select where it is chosen, if the condition compares it with something known."""
    arm, other_arm = (op.true_value, op.false_value) if when else (op.false_value, op.true_value)
    test = op.condition.op
    if not isinstance(test, arith.CmpI) or test.predicate in ("eq", "ne") or arm not in (test.lhs, test.rhs):
        return fact
    compared = test.rhs if test.lhs == arm else test.lhs
    if compared.splat is not None:
        other = Interval.between(compared.splat, compared.splat, fact.width)
    elif compared != other_arm:
        return fact
    is_less = test.predicate.endswith(("lt", "le")) == (when == (test.lhs == arm))
    return fact.meet(extremum([fact, other], not is_less, test.predicate.startswith("s")))


class Ranges(LaneAnalysis[Interval], name="ranges", lattice=Interval):
    """Signed and unsigned bounds on each integer, and on all elements of a vector or tensor of integers."""

    @classmethod
    def argument(cls, argument: Value, operands: Sequence[Interval]) -> Interval | None:
        op, position = argument.block.parent, argument.index
        if isinstance(op, linalg.Generic) and position < len(op.inputs):
            return operands[position] if op.inputs[position].type.element == argument.type else None
        return counter_bounds(op, position, operands)

    @transfer
    def literal(op: arith.Constant) -> Interval | None:
        require(op.type.element.is_integer or op.type.element.is_index)
        numbers = op.value.elements if op.result.splat is None else (op.result.splat,)
        if not numbers:
            return None
        width = op.type.width
        unsigned = Interval.around([arith.as_unsigned(number, width) for number in numbers], width)
        return Interval.around(numbers, width).meet(unsigned)

    @transfer
    def add(op: arith.AddI, lhs: Interval, rhs: Interval) -> Interval:
        return _sum(lhs, rhs, op.overflow)

    @transfer
    def subtract(op: arith.SubI, lhs: Interval, rhs: Interval) -> Interval:
        signed = _wrapped(lhs.smin - rhs.smax, lhs.smax - rhs.smin, lhs.width, True, op.overflow)
        return signed.meet(_wrapped(lhs.umin - rhs.umax, lhs.umax - rhs.umin, lhs.width, False, op.overflow))

    @transfer
    def multiply(op: arith.MulI, lhs: Interval, rhs: Interval) -> Interval:
        product = _product(lhs, rhs, op.overflow)
        if op.lhs != op.rhs:
            return product
        return product.meet(Interval.between(0, max(-lhs.smin, lhs.smax) ** 2, lhs.width))

    @transfer
    def divide(op: arith.Division, lhs: Interval, rhs: Interval) -> Interval:
        low, high = rhs.bounds(op.signed)
        divisors = [divisor for divisor in (low, high, -1, 1) if divisor != 0 and low <= divisor <= high]
        require(divisors)
        return Interval.around([_quotient(op, a, b) for a in lhs.bounds(op.signed) for b in divisors], lhs.width)

    @transfer
    def remainder(op: arith.RemSI | arith.RemUI, lhs: Interval, rhs: Interval) -> Interval:
        low, high = lhs.bounds(op.signed)
        least, greatest = rhs.bounds(op.signed)
        if low >= 0 and least == greatest > 0 and low // least == high // least:
            return Interval.between(low % least, high % least, lhs.width)
        size = max(-least, greatest, 1) - 1
        return Interval.between(max(min(low, 0), -size), min(max(high, 0), size), lhs.width)

    @transfer
    def choose(op: IntExtremum, lhs: Interval, rhs: Interval) -> Interval:
        return extremum([lhs, rhs], op.greatest, op.signed).meet(lhs.join(rhs))

    @transfer
    def conjoin(op: arith.AndI, lhs: Interval, rhs: Interval) -> Interval:
        bits = _bitwise(lhs.known_bits().and_with(rhs.known_bits()), lhs, rhs)
        return bits.meet(Interval.between(0, min(lhs.umax, rhs.umax), lhs.width))

    @transfer
    def disjoin(op: arith.OrI, lhs: Interval, rhs: Interval) -> Interval:
        return _bitwise(lhs.known_bits().or_with(rhs.known_bits()), lhs, rhs)

    @transfer
    def differ(op: arith.XOrI, lhs: Interval, rhs: Interval) -> Interval:
        return _bitwise(lhs.known_bits().xor_with(rhs.known_bits()), lhs, rhs)

    @transfer
    def shift_left(op: arith.ShLI, lhs: Interval, rhs: Interval) -> Interval:
        least, most = _amounts(rhs)
        corners = [a << b for a in lhs.bounds(True) for b in (least, most)]
        signed = _wrapped(min(corners), max(corners), lhs.width, True, op.overflow)
        return signed.meet(_wrapped(lhs.umin << least, lhs.umax << most, lhs.width, False, op.overflow))

    @transfer
    def shift_right(op: RightShift, lhs: Interval, rhs: Interval) -> Interval:
        return Interval.around([a >> b for a in lhs.bounds(op.signed) for b in _amounts(rhs)], lhs.width)

    @transfer
    def convert(op: arith.Extension | arith.TruncI | IndexConversion, operand: Interval) -> Interval:
        width = op.type.width
        signed = Interval.between(operand.smin, operand.smax, width)
        unsigned = Interval.between(operand.umin, operand.umax, width)
        if width <= operand.width:
            return signed.meet(unsigned)
        return signed if op.signed else unsigned

    @transfer
    def compare(op: arith.CmpI, lhs: Interval, rhs: Interval) -> Interval:
        relation, signed = op.predicate[-2:], op.predicate.startswith("s")
        if relation in ("eq", "ne"):
            apart = lhs.smax < rhs.smin or rhs.smax < lhs.smin or lhs.umax < rhs.umin or rhs.umax < lhs.umin
            require(apart or lhs.smin == lhs.smax == rhs.smin == rhs.smax)
            truth = apart == (relation == "ne")
        else:
            small, large = (lhs, rhs) if relation.startswith("l") else (rhs, lhs)
            gap = int(relation.endswith("t"))
            truth = small.bounds(signed)[1] + gap <= large.bounds(signed)[0]
            require(truth or small.bounds(signed)[0] + gap > large.bounds(signed)[1])
        return Interval.between(int(truth), int(truth), 1)

    @transfer
    def select(op: arith.Select, condition: Interval, if_true: Interval, if_false: Interval) -> Interval:
        if condition.umin == condition.umax:
            return if_true if condition.umin else if_false
        return _chosen(op, True, if_true, if_false).join(_chosen(op, False, if_false, if_true))

    @transfer
    def magnitude(op: math.AbsI, operand: Interval) -> Interval:
        low, high = operand.bounds(True)
        return Interval.between(max(low, -high, 0), max(-low, high), operand.width)

    @transfer
    def count_bits(op: math.CtPop | math.CountLeadingZeros | math.CountTrailingZeros, operand: Interval) -> Interval:
        most = operand.umax.bit_length() if isinstance(op, math.CtPop) else operand.width
        return Interval.between(0, most, operand.width)

    @transfer
    def fold(op: Fold, source: Interval, *accumulator: Interval) -> Interval:
        require(is_plain(op))
        return _combined(op, source, accumulator)

    @transfer
    def fold_products(op: Product, lhs: Interval, rhs: Interval, *accumulator: Interval) -> Interval:
        require(is_plain(op))
        return _combined(op, _product(lhs, rhs), accumulator)

    @transfer
    def position(op: linalg.Index | vector.Step) -> Interval:
        limit = op.limit() if isinstance(op, linalg.Index) else op.type.count
        return Interval.between(0, (limit or _LARGEST_SIZE) - 1, op.type.width)

    @transfer
    def dimension(op: tensor.Dim, source: Interval, axis: Interval) -> Interval:
        sizes = op.source.type.shape[axis.umin : axis.umax + 1] if axis.umax < op.source.type.rank else ()
        return Interval.around(sizes if sizes and DYNAMIC not in sizes else (0, _LARGEST_SIZE), op.type.width)

    @transfer
    def affine_map(op: affine.Apply | affine.Min | affine.Max, *operands: Interval) -> Interval:
        return extremum(map_bounds(op.map, operands), isinstance(op, affine.Max))
