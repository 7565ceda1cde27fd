"""Elementwise ops, rotations, extractions and insertions, on symbols."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.dialects import arith
from rewright.ir import Op, Type, Value
from rewright.passes.encrypted._rotations import indices
from rewright.passes.encrypted._rotations.algebra import REGROUPABLE, Operator, Weight, accumulate, rotated, times
from rewright.passes.encrypted._rotations.filling import Filled
from rewright.passes.encrypted._rotations.graph import Budget, Graph, Ref, Refusal, Terms, frame_of
from rewright.passes.encrypted._rotations.indices import Index, Strides
from rewright.passes.encrypted._rotations.symbols import Carried, Slots, Stored, Symbol

LONGEST = 1 << 20
ROUNDING = (arith.AddF, arith.SubF, arith.MulF, arith.NegF)
KEEPS_ORDER = "floats are reassociated only under fastmath<reassoc> or the option reassociate-floats"
DEPENDENT = "an iteration depends on earlier ones, other than through one associative and commutative op"

_PROPERTIES = ("predicate", "overflowFlags", "fastmath", "isExact", "roundingmode")
DIFFERENCES: dict[type[Op], type[Op]] = {arith.SubI: arith.AddI, arith.SubF: arith.AddF, arith.NegF: arith.AddF}


class Like:
    """Builds an op like one of the input, on other operands."""

    def __init__(self, op: Op) -> None:
        self.op = op
        self._key = (op.name, op.attributes, *(op.attribute(name) for name in _PROPERTIES))

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        return self.op.rebuild(operands, type).result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Like) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def check_type(type: Type) -> None:
    """Refuses all but numbers that Python holds exactly, and tensors of them that have slots."""
    element = type.element
    is_number = element.is_signless or element.is_index or (element.is_float and 16 <= element.width <= 64)
    has_slots = type.is_tensor and type.is_static and type.rank and 0 < type.shape[-1] <= LONGEST
    if not is_number or (type.is_shaped and not has_slots):
        raise Refusal(f"{type} is not a tensor of 1 to {LONGEST} slots of integers or of 16-bit to 64-bit floats")


def keeps_order(op: Op, reassociate_floats: bool) -> bool:
    """Whether an op rounds, and may not be regrouped."""
    return isinstance(op, ROUNDING) and not reassociate_floats and "reassoc" not in op.get("fastmath")


def may_trap(op: Op) -> bool:
    return isinstance(op, arith.Division) or op.name == "math.ipowi"


def check_divisor(op: Op, is_positive: bool) -> None:
    """For an op that `may_trap`."""
    if not is_positive:
        raise Refusal(f"'{op.name}' might divide by zero in a slot that the program does not use")


def row_length(type: Type) -> int:
    check_type(type)
    if type.count != type.shape[-1]:
        raise Refusal(f"{type} has several rows, and a rotation moves slots only within a row")
    return type.shape[-1]


class Expressions:
    def __init__(self, graph: Graph, budget: Budget, reassociate_floats: bool) -> None:
        self.graph, self.budget, self.reassociate_floats = graph, budget, reassociate_floats

    def given(self, value: Value) -> Symbol:
        """The symbol of a value that is not looked into, unless it is a constant."""
        type, literal = value.type, value.literal
        check_type(type)
        if literal is not None and literal.splat is not None and literal.splat == literal.splat:
            splat: float = literal.splat
            return splat
        is_row = literal is not None and type.rank and type.count == type.shape[-1]
        if literal is not None and is_row and literal.elements is not None:
            return Slots(self.graph.constant(literal, type))
        return Slots(self.graph.value(value))

    def slots(self, symbol: Symbol, element: Type) -> Slots:
        if isinstance(symbol, Slots):
            return symbol
        if isinstance(symbol, Filled):
            return Slots(*symbol.whole(self.graph, self.budget))
        if isinstance(symbol, Carried | Stored):
            raise Refusal(DEPENDENT)
        if isinstance(symbol, Index):
            raise Refusal("a loop counter is used other than in an affine index")
        return Slots(self.graph.number(symbol, element))

    def _aligned(self, operands: Sequence[Slots], type: Type) -> tuple[list[Ref], Strides]:
        """Operands that move in step. A scalar that does not move, or has another length, is broadcast."""
        lead = max(operands, key=lambda operand: (bool(operand.strides), operand.node.frame is not None))
        return [self._beside(operand, lead.node.frame, lead.strides, type) for operand in operands], lead.strides

    def _beside(self, operand: Slots, frame: Type | None, strides: Strides, type: Type) -> Ref:
        node = operand.node
        if node.frame is None or (node.frame == frame and operand.strides == strides):
            return node, operand.offset
        if operand.strides or type.is_tensor:
            raise Refusal("it combines slots that do not move in step")
        return self.graph.pick(node, operand.offset), 0

    def broadcast(self, scalar: Symbol, type: Type) -> Slots:
        return Slots(*self._beside(self.slots(scalar, type), None, (), type))

    def elementwise(self, op: Op, operands: Sequence[Symbol]) -> Symbol:
        type, kind = op.type, op.__class__
        check_type(type)
        integers = [operand for operand in operands if isinstance(operand, int | Index)]
        if len(integers) == len(operands) and (known := indices.compute(op, integers)) is not None:
            return known
        if kind is arith.Select and isinstance(operands[0], int):
            return operands[1] if operands[0] else operands[2]
        if keeps_order(op, self.reassociate_floats):
            if any(isinstance(operand, Carried) for operand in operands):
                raise Refusal(KEEPS_ORDER)
        elif (regrouped := self._regrouped(op, operands)) is not None:
            return regrouped
        if may_trap(op):
            check_divisor(op, isinstance(operands[-1], int) and operands[-1] > 0)
        return self.mapped(Like(op), type, operands, [value.type for value in op.operands])

    def mapped(self, recipe: object, type: Type, operands: Sequence[Symbol], types: Sequence[Type]) -> Slots:
        slots = [self.slots(operand, each.element) for operand, each in zip(operands, types)]
        # A scalar beside tensors is the condition of a select.
        slots = [
            self.broadcast(operand, each) if type.is_tensor and not each.is_tensor else operand
            for operand, each in zip(slots, types)
        ]
        refs, strides = self._aligned(slots, type)
        return Slots(*self.graph.map(recipe, type.element, refs), strides)

    def _regrouped(self, op: Op, operands: Sequence[Symbol]) -> Symbol | None:
        type, kind, last = op.type, op.__class__, operands[-1]
        flags = ("reassoc",) if kind in ROUNDING and not self.reassociate_floats else ()
        if kind in DIFFERENCES:
            terms = [*((operand, 1) for operand in operands[:-1]), (last, -1)]
            return self.combined(Operator(DIFFERENCES[kind], type.element, flags), terms, type)
        if kind is arith.ShLI and isinstance(last, int) and 0 <= last < type.width:
            return self.combined(Operator(arith.AddI, type.element), [(operands[0], 1 << last)], type)
        if isinstance(op, arith.Select) and (spelled := extremum(op)) is not None:
            kind, operands = spelled, operands[1:]
        if kind not in REGROUPABLE:
            return None
        return self.combined(Operator(kind, type.element, flags), [(operand, 1) for operand in operands], type)

    def combined(self, operator: Operator, terms: Sequence[tuple[Symbol, Weight]], type: Type) -> Symbol:
        for position, (carried, weight) in enumerate(terms):
            if isinstance(carried, Carried) and weight == 1 and carried.operator in (None, operator):
                for other, factor in (*terms[:position], *terms[position + 1 :]):
                    carried = Carried(carried, operator, (self.slots(other, operator.element), factor))
                return carried
        refs, strides = self._aligned([self.slots(symbol, operator.element) for symbol, _ in terms], type)
        weighted = list(zip(refs, (weight for _, weight in terms)))
        # A fixed order, so that a * b and b * a are one node.
        weighted.sort(key=lambda term: (term[0][0].kind == "constant", term[0][0].rank))
        if operator.is_product and [weight for _, weight in weighted] == [1, 1]:
            return Slots(*self._product(operator, weighted[0][0], weighted[1][0]), strides)
        return Slots(*self._fold(operator, weighted), strides)

    def _fold(self, operator: Operator, weighted: Sequence[tuple[Ref, Weight]]) -> Ref:
        total: Terms = {}
        for ref, weight in weighted:
            accumulate(total, ref, weight)
        return self.graph.fold(operator, total)

    def _product(self, operator: Operator, first: Ref, second: Ref) -> Ref:
        """Constant factors become the weight of a sum, outside the product, where they hide no other factor."""
        if (weight := _as_weight(second)) is not None:
            inner, scale = _unscaled(first, operator.sum)
            return self.graph.fold(operator.sum, {inner: times(weight, scale)}, second[0].frame)
        factors = sorted((_unscaled(ref, operator.sum) for ref in (first, second)), key=lambda pair: pair[0][0].rank)
        product = self._fold(operator, [(ref, 1) for ref, _ in factors])
        return self.graph.fold(operator.sum, {product: factors[0][1] * factors[1][1]})

    def shifted(self, tensor: Symbol, shift: Symbol, type: Type) -> Slots:
        """A rotation, or the slot that it brings to the front."""
        node, offset, strides = self.slots(tensor, type.element)
        if node.frame is None:
            return Slots(node, 0, ())
        start, moves = indices.slot(shift, node.length)
        return Slots(node, (offset + start) % node.length, indices.merged(strides, moves, node.length))

    def extracted(self, tensor: Symbol, position: Symbol, type: Type) -> Symbol:
        length = row_length(type)
        if isinstance(tensor, Filled) and isinstance(position, int):
            tensor = Slots(*(tensor.source(position % length) or (self.graph.number(0, type.element), 0)))
        return self.shifted(tensor, position, type)

    def inserted(self, scalar: Symbol, dest: Symbol, position: Symbol, type: Type) -> Symbol:
        length = row_length(type)
        start, strides = indices.slot(position, length)
        node, offset = self._beside(self.slots(scalar, type.element), frame_of(type), strides, type.element)
        return self.stored(dest, {start: (node, (offset - start) % node.length)}, strides, type)

    def stored(self, dest: Symbol, slots: dict[int, Ref], strides: Strides, type: Type) -> Symbol:
        frame = frame_of(type) or type
        if isinstance(dest, Carried) and dest.operator is None:
            return Stored(dest, frame, strides, slots)
        if isinstance(dest, Stored) and dest.strides == strides:
            self.budget.spend(len(dest.slots))
            return dest._replace(slots=dest.slots | slots)
        if not isinstance(dest, Filled):
            node, offset, moves = self.slots(dest, type.element)
            strides = strides or moves
            dest = Filled(frame, type.element, (node, offset))
        if strides:
            raise Refusal("it inserts into a tensor that the loop does not carry")
        return dest.updated(slots, self.budget)


def _unscaled(ref: Ref, sum: Operator) -> tuple[Ref, float]:
    node, offset = ref
    if node.kind == "fold" and node.detail == sum and len(node.inputs) == 1 and not isinstance(node.weights[0], tuple):
        return (node.inputs[0][0], offset), node.weights[0]
    return ref, 1


def _as_weight(ref: Ref) -> Weight | None:
    node, offset = ref
    if node.kind != "constant":
        return None
    numbers = (node.detail.splat,) if node.frame is None else node.detail.elements
    if node.element.is_float and not (all(map(math.isfinite, numbers)) and any(numbers)):
        return None
    return rotated(numbers[0] if node.frame is None else numbers, offset)


def extremum(op: arith.Select) -> type[Op] | None:
    """The minimum or maximum that a comparison and a select spell out."""
    comparison, choices = op.condition.op, op.operands[1:]
    if not isinstance(comparison, arith.CmpI) or comparison.predicate in ("eq", "ne"):
        return None
    if comparison.operands not in (choices, choices[::-1]):
        return None
    greatest = (comparison.predicate[1] == "g") == (comparison.operands == choices)
    if comparison.predicate[0] == "s":
        return arith.MaxSI if greatest else arith.MinSI
    return arith.MaxUI if greatest else arith.MinUI
