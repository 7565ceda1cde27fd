"""Runs ops on symbols. A loop's body runs once, with its counter unknown, or failing that once for each trip."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Loop, RegionFlow
from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Type, Value, i1
from rewright.passes.encrypted._rotations import indices
from rewright.passes.encrypted._rotations.algebra import Call, Weight, times
from rewright.passes.encrypted._rotations.expressions import DEPENDENT, Expressions, check_type, row_length
from rewright.passes.encrypted._rotations.filling import Filled
from rewright.passes.encrypted._rotations.graph import Budget, Graph, Ref, Refusal, Terms
from rewright.passes.encrypted._rotations.indices import Index, Integer, Strides
from rewright.passes.encrypted._rotations.symbols import Carried, Slots, Stored, Symbol
from rewright.passes.encrypted.stages import is_slotwise

_DEEPEST_NEST = 32


class Unsupported(Refusal):
    """A refusal that unrolling would not change."""


class Cost(NamedTuple):
    """How often a program rotates, and how often it reads or writes one slot, which under encryption is as dear."""

    rotations: int = 0
    accesses: int = 0

    def plus(self, other: Cost, times: int = 1) -> Cost:
        return Cost(self.rotations + other.rotations * times, self.accesses + other.accesses * times)


class Lifted(NamedTuple):
    cost: Cost
    obstacle: str
    """Why a loop had to be unrolled, if one had."""


class Lifter:
    """Gives symbols to the values of one block."""

    def __init__(self, graph: Graph, budget: int, reassociate_floats: bool) -> None:
        self._steps = budget
        self._budget = Budget(budget, f"following it slot by slot would exceed the budget of {budget} ops")
        self.expressions = Expressions(graph, self._budget, reassociate_floats)
        self._symbols: dict[Value, Symbol] = {}
        self._cost, self._obstacle, self._depth = Cost(), "", 0

    def symbol(self, value: Value) -> Symbol:
        if (symbol := self._symbols.get(value)) is None:
            if isinstance(value.op, tensor.Empty) and value.type.rank == 1:
                check_type(value.type)
                symbol = Filled(value.type.with_element(i1), value.type.element, None)
            else:
                symbol = self.expressions.given(value)
            self._symbols[value] = symbol
        return symbol

    def lift(self, op: Op) -> Lifted | None:
        """Runs an op of the block. None if it has nothing to do with slots, and so stays whatever happens."""
        self._cost, self._obstacle, self._depth = Cost(), "", 0
        self._budget.left = self._steps + len(op.walk())
        try:
            results = self._run(op)
            if op.regions:
                results = [self._completed(symbol, value.type) for symbol, value in zip(results, op.results)]
        except Refusal as refusal:
            reasons = dict.fromkeys(filter(None, (self._obstacle, str(refusal))))
            raise Refusal(str(refusal) if isinstance(refusal, Unsupported) else ", and ".join(reasons)) from None
        if not any(self._cost) and not op.regions:
            if isinstance(results[0], int | float):
                self._symbols[op.result] = results[0]
                return None
            if isinstance(results[0], Slots) and results[0].node.frame is None and not op.type.is_tensor:
                return None
        self._symbols.update(zip(op.results, results))
        return Lifted(self._cost, self._obstacle)

    def whole(self, value: Value) -> Ref:
        self._budget.left = self._steps
        return self.expressions.slots(self.symbol(value), value.type.element)[:2]

    def _completed(self, symbol: Symbol, type: Type) -> Symbol:
        return self.expressions.slots(symbol, type.element) if isinstance(symbol, Filled) else symbol

    def _run_block(self, block: Block, arguments: Sequence[Symbol]) -> list[Symbol]:
        self._symbols.update(zip(block.arguments, arguments))
        *ops, terminator = block.ops
        self._budget.spend(len(ops) + 1)
        for op in ops:
            if not isinstance(op, arith.Constant | tensor.Empty):
                self._symbols.update(zip(op.results, self._run(op)))
        return [self.symbol(value) for value in terminator.operands]

    def _run(self, op: Op) -> Sequence[Symbol]:
        name = op.name
        if is_slotwise(op) and len(op.results) == 1:
            return [self._elementwise(op)]
        if isinstance(op, Loop) and name in ("affine.for", "scf.for"):
            return self._loop(op)
        if isinstance(op, RegionFlow) and name in ("affine.if", "scf.if") and self._depth:
            return self._conditional(op)
        if name == "affine.apply":
            map = op.get("map")
            return [indices.evaluate(map.results[0], map.dims, [self.symbol(value) for value in op.operands])]
        return [self._movement(op)]

    def _elementwise(self, op: Op) -> Symbol:
        operands = [self.symbol(value) for value in op.operands]
        if isinstance(op, arith.CmpI) and any(isinstance(operand, Carried) for operand in operands):
            return Carried()  # Refused wherever it is used, unless that is to spell a minimum or a maximum.
        return self.expressions.elementwise(op, operands)

    def _movement(self, op: Op) -> Symbol:
        expressions = self.expressions
        if isinstance(op, Rotate) and not op.shift.type.is_shaped:
            self._cost = self._cost.plus(Cost(rotations=1))
            return expressions.shifted(self.symbol(op.tensor), self.symbol(op.shift), op.type)
        if isinstance(op, tensor.Extract) and op.indices:
            position = [self.symbol(value) for value in op.indices]
            if (element := _constant_element(op.tensor, position)) is not None:
                return element
            self._cost = self._cost.plus(Cost(accesses=op.tensor.literal is None))
            return expressions.extracted(self.symbol(op.tensor), position[-1], op.tensor.type)
        if isinstance(op, tensor.Insert) and op.indices:
            self._cost = self._cost.plus(Cost(accesses=1))
            scalar, dest, *_, slot = [self.symbol(value) for value in op.operands]
            return expressions.inserted(scalar, dest, slot, op.type)
        if isinstance(op, tensor.FromElements):
            self._cost = self._cost.plus(Cost(accesses=row_length(op.type)))
            filled: Symbol = Filled(op.type.with_element(i1), op.type.element, None)
            for slot, value in enumerate(op.elements):
                filled = expressions.inserted(self.symbol(value), filled, slot, op.type)
            return filled
        if isinstance(op, tensor.Splat):
            check_type(op.type)
            return expressions.broadcast(self.symbol(op.input), op.input.type)
        if isinstance(op, tensor.Dim) and op.source.type.is_static:
            axis = self.symbol(op.index)
            if isinstance(axis, int) and 0 <= axis < op.source.type.rank:
                return op.source.type.shape[axis]
        raise Unsupported(f"'{op.name}' has no whole-tensor form")

    def _conditional(self, op: RegionFlow) -> Sequence[Symbol]:
        operands = [self.symbol(value) for value in op.operands]
        known = [operand if isinstance(operand, int) else None for operand in operands]
        taken = [edge.target for edge in op.flow() if edge.source is None and op.takes(edge, known)]
        before, branches = self._cost, []
        if len(taken) > 1 and (op.name != "scf.if" or not isinstance(operands[0], Slots)):
            raise Refusal("a branch depends on a loop counter, or on an index that is not known")
        for region in taken:
            self._cost = before
            branches.append(([] if region is None else self._run_block(region.entry, ()), self._cost))
        self._cost = min(cost for _, cost in branches)
        if len(taken) == 1:
            return branches[0][0]
        return [
            self.expressions.mapped(Call(arith.Select), result.type, (operands[0], *pair), (i1, *[result.type] * 2))
            for result, *pair in zip(op.results, branches[0][0], branches[1][0])
        ]

    def _loop(self, loop: Loop) -> Sequence[Symbol]:
        first, step, trips = self._range(loop)
        values = [self.symbol(value) for value in loop.initial_values()]
        body, cost, depth = loop.regions[0].entry, self._cost, self._depth
        if depth >= _DEEPEST_NEST:
            raise Unsupported(f"loops are nested more than {_DEEPEST_NEST} deep")
        width = body.arguments[0].type.width
        self._depth += 1
        if trips > 1:
            try:
                self._cost = Cost()
                carried = [Carried() for _ in values]
                counter = indices.signed(indices.counter(depth, first, step, trips), width)
                yielded = self._run_block(body, [counter, *carried])
                rows = zip(values, carried, yielded, loop.results)
                results = [self._closed(a, b, c, result.type, depth, trips) for a, b, c, result in rows]
                self._cost, self._depth = cost.plus(self._cost, trips), depth
                return results
            except Unsupported:
                raise
            except Refusal as refusal:
                self._cost, self._depth, self._obstacle = cost, depth + 1, self._obstacle or str(refusal)
        if trips * len(body.ops) > self._budget.left:
            raise Refusal(self._budget.complaint)
        for trip in range(trips):
            values = self._run_block(body, [indices.signed(indices.add(first, trip * step), width), *values])
        self._depth = depth
        return values

    def _range(self, loop: Loop) -> tuple[Integer, int, int]:
        """The counter's first value, its step, and the number of trips."""
        lower, upper, step = (self.symbol(bound) if isinstance(bound, Value) else bound for bound in loop.bounds())
        if loop.name == "affine.for":
            lower, upper = self._affine_bound(loop, "lower"), self._affine_bound(loop, "upper")
        if not (isinstance(lower, int | Index) and isinstance(upper, int | Index) and isinstance(step, int)):
            raise Refusal("the trip count is not known at compile time")
        width = loop.regions[0].arguments[0].type.width
        read = indices.unsigned if loop.is_unsigned() else indices.signed
        lower, upper = read(lower, width), read(upper, width)
        span = indices.add(upper, indices.multiply(lower, -1))
        if not isinstance(span, int):
            raise Refusal("the trip count depends on a loop counter")
        trips = max(0, -(-span // step)) if step > 0 else 0
        end = indices.add(lower, trips * step)
        if step <= 0 or read(end, width) != end:
            raise Refusal("the counter does not rise to its bound")
        return lower, step, trips

    def _affine_bound(self, loop: Op, side: str) -> Integer:
        map, operands = loop.get(f"{side}_bound_map"), [self.symbol(v) for v in loop.get(f"{side}_bound_operands")]
        bounds = [indices.evaluate(expr, map.dims, operands) for expr in map.results]
        if len(bounds) > 1 and any(isinstance(bound, Index) for bound in bounds):
            raise Refusal("the trip count depends on a loop counter")
        return max(bounds) if side == "lower" else min(bounds)

    def _closed(self, initial: Symbol, carried: Carried, last: Symbol, type: Type, loop: int, trips: int) -> Symbol:
        """A result of a loop, from what one trip does to the value that it carries."""
        if not isinstance(last, Carried | Stored) or last.origin is not carried:
            raise Refusal(DEPENDENT)
        if isinstance(last, Stored):
            length = last.frame.shape[-1]
            stride, outer = _split(last.strides, loop)
            slots: dict[int, Ref] = {}
            for shift in _visits(stride, trips, length):
                for slot, source in last.slots.items():
                    if slots.setdefault((slot + shift) % length, source) != source:
                        raise Refusal("an iteration overwrites a slot that another has written")
            return self.expressions.stored(initial, slots, outer, type)
        if last.operator is None:
            return initial
        totals: list[tuple[Symbol, Weight]] = [(initial, 1)]
        for (node, offset, strides), weight in last.terms():
            stride, outer = _split(strides, loop)
            visits = _visits(stride, trips, node.length).items()
            terms: Terms = {(node, (offset + shift) % node.length): times(weight, count) for shift, count in visits}
            totals.append((Slots(*self.expressions.graph.fold(last.operator, terms), outer), 1))
        return self.expressions.combined(last.operator, totals, type)


def _split(strides: Strides, loop: int) -> tuple[int, Strides]:
    return dict(strides).get(loop, 0), tuple(pair for pair in strides if pair[0] != loop)


def _visits(stride: int, trips: int, length: int) -> dict[int, int]:
    """How often a loop comes to each offset."""
    period = length // math.gcd(stride, length)
    rounds, rest = divmod(trips, period)
    return {trip * stride % length: rounds + (trip < rest) for trip in range(min(trips, period))}


def _constant_element(source: Value, position: Sequence[Symbol]) -> float | None:
    literal, type, flat = source.literal, source.type, 0
    if literal is None:
        return None
    check_type(type.element)
    for coordinate, size in zip(position, type.shape):
        if not isinstance(coordinate, int) or not 0 <= coordinate < size:
            return None
        flat = flat * size + coordinate
    element = literal.gather(type.element, [flat]) if flat < 1 << 63 else None
    return None if element is None or element.splat != element.splat else element.splat
