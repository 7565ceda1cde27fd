"""Removes transposes by choosing the order of axes for each connected group of ops that work in any order.

Moving one transpose at a time stops at the first value with two users. A group takes in whole residual chains, so
it sees that the transposes on all of its edges cancel together.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rewright.dialects import tosa
from rewright.ir import DYNAMIC, Op, Value, after, at_start, before
from rewright.passes.networks.tosa_simplify.constants import Constant
from rewright.passes.networks.tosa_simplify.graph import (
    Remarks,
    erase_unused,
    has_free_layout,
    is_plain_reshape,
    is_plain_transpose,
    replace,
)
from rewright.rewrite import Scope

Order = tuple[int, ...]
"""A permutation of axes, as in `tosa.transpose`."""

_CANDIDATES = 4
"""How many of the orders that a group's edges suggest are weighed, the most frequent first."""
_DYNAMIC_SIZE = 16
"""A guess, for comparing how many lanes two transposes move."""


class Cost(NamedTuple):
    transposes: int = 0
    ops: int = 0
    lanes: int = 0


_RESHAPE = Cost(ops=1)


def _total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs)))


def _permuted(items: Sequence[int], order: Sequence[int]) -> Order:
    return tuple(items[axis] for axis in order)


def _inverse(order: Order) -> Order:
    return tuple(order.index(axis) for axis in range(len(order)))


def _transpose_cost(shape: Sequence[int], order: Order) -> Cost:
    if tosa.keeps_order(shape, order):
        return Cost() if _permuted(shape, order) == tuple(shape) else _RESHAPE
    if list(order) == sorted(order):
        return Cost()
    return Cost(1, 1, math.prod(_DYNAMIC_SIZE if size == DYNAMIC else size for size in shape))


def _order_between(shape: Sequence[int], other: Sequence[int]) -> Order | None:
    """The transpose that does what a reshape does, if it only moves axes of size 1."""
    if len(shape) != len(other) or [size for size in shape if size != 1] != [size for size in other if size != 1]:
        return None
    units, rest = (iter([axis for axis, size in enumerate(shape) if (size == 1) == unit]) for unit in (True, False))
    return tuple(next(units if size == 1 else rest) for size in other)


def _transposed(value: Value, order: Order) -> Value:
    """Builds a transpose, merged with the transpose or reshape that makes its operand."""
    if isinstance(maker := value.op, tosa.Transpose) and is_plain_transpose(maker):
        value, order = maker.input1, _permuted(maker.perms, order)
    if list(order) == sorted(order):
        return value
    shape = _permuted(value.type.shape, order)
    if not tosa.keeps_order(value.type.shape, order):
        return tosa.Transpose(value, order, type=value.type.with_shape(shape)).result
    if shape != value.type.shape and isinstance(maker := value.op, tosa.Reshape) and is_plain_reshape(maker):
        value = maker.input1
    return tosa.reshaped(value, shape)


def _data_operands(op: Op) -> int:
    """How many leading operands have the result's order of axes. It is 0 for an op that needs one certain order."""
    if isinstance(op, tosa.Lanewise):
        count = op.lane_operands
    elif isinstance(op, tosa.Concat):
        count = len(op.operands)
    elif isinstance(op, tosa.Rescale):
        count = int(not op.per_channel)
    elif isinstance(op, tosa.Pad | tosa.Slice | tosa.Tile):
        count = int(all(_integers(value) is not None for value in _axis_lists(op)))
    else:
        count = int(isinstance(op, tosa.Reduction | tosa.Reverse | tosa.Table))
    values = [*op.operands[:count], op.result] if count else []
    free = all(has_free_layout(value.type) and value.type.rank == op.type.rank > 1 for value in values)
    return count if free else 0


def _integers(value: Value) -> Sequence[int] | None:
    return None if value.literal is None else value.literal.elements


def _axis_lists(op: Op) -> Sequence[Value]:
    return [value for value in op.operands if isinstance(value.type, tosa.ShapeType)]


def _reorder(op: Op, order: Order) -> None:
    op.result.set_type(op.type.with_shape(_permuted(op.type.shape, order)))
    if isinstance(op, tosa.Reduction | tosa.Reverse | tosa.Concat):
        op.axis = order.index(op.axis)
    for position, value in enumerate(_axis_lists(op), 1):
        sizes = _integers(value) or ()
        each = len(sizes) // len(order)
        with before(op):
            op.set_operand(position, tosa.const_shape([sizes[axis * each + i] for axis in order for i in range(each)]))


class Group:
    """Connected ops that can all change their order of axes together, and the uses that cross their edge."""

    def __init__(self, members: dict[Op, int], use_counts: dict[Value, int]) -> None:
        self.members, self._use_counts = members, use_counts
        self.inputs: dict[Value, list[tuple[Op, int]]] = {}
        self.outputs: dict[Value, list[tuple[Op, int]]] = {}
        for op, count in members.items():
            for position, value in enumerate(op.operands[:count]):
                if value.op not in members:
                    self.inputs.setdefault(value, []).append((op, position))
            if outside := [(user, position) for user, position in op.result.uses if position >= members.get(user, 0)]:
                self.outputs[op.result] = outside

    def _is_loop(self, op: Op) -> bool:
        """Whether a transpose or a reshape leads from the group back into it, and so stays in any order."""
        return op.operands[0].op in self.members and op.result in self.inputs

    def _serves_only_group(self, value: Value) -> bool:
        # Counted once, since a value may feed very many groups.
        if value not in self._use_counts:
            self._use_counts[value] = len(value.uses)
        return self._use_counts[value] == len(self.inputs[value])

    def _input_cost(self, value: Value, order: Order) -> Cost:
        maker, shape, constant = value.op, value.type.shape, Constant(value)
        if constant.is_readable and constant.is_cheap:
            return Cost()
        plain = _transpose_cost(shape, order)
        if isinstance(maker, tosa.Transpose) and is_plain_transpose(maker):
            if self._is_loop(maker) or (list(order) == sorted(order) and not self._serves_only_group(value)):
                return Cost()
            return _transpose_cost(maker.input1.type.shape, _permuted(maker.perms, order))
        if isinstance(maker, tosa.Reshape) and is_plain_reshape(maker) and not self._is_loop(maker):
            if plain == _RESHAPE:
                return Cost() if _permuted(shape, order) == maker.input1.type.shape else _RESHAPE
            return _total([plain, _RESHAPE]) if self._serves_only_group(value) else plain
        return plain

    def _output_costs(self, value: Value, order: Order) -> Iterator[Cost]:
        shape, back, restore = _permuted(value.type.shape, order), _inverse(order), False
        for user, _ in self.outputs[value]:
            if isinstance(user, tosa.Transpose) and is_plain_transpose(user):
                if not self._is_loop(user):
                    yield _transpose_cost(shape, _permuted(back, user.perms))
                elif not user.result.has_one_use:
                    restore = True
            elif is_plain_reshape(user) and not self._is_loop(user) and tosa.keeps_order(shape, back):
                yield Cost() if user.type.shape == shape else _RESHAPE
            else:
                restore = True
                yield _RESHAPE if is_plain_reshape(user) and not self._is_loop(user) else Cost()
        if restore:
            yield _transpose_cost(shape, back)

    def cost(self, order: Order) -> Cost:
        """Of the ops on the group's edge, if all values in it were transposed by `order`."""
        inputs = [self._input_cost(value, order) for value in self.inputs]
        return _total([*inputs, *(cost for value in self.outputs for cost in self._output_costs(value, order))])

    def _suggestions(self) -> Iterator[Order | None]:
        """For each transpose or reshape on the edge, the order that would remove it."""
        edges = [(value.op, True) for value in self.inputs]
        edges += [(user, False) for uses in self.outputs.values() for user, _ in uses]
        for op, incoming in edges:
            if isinstance(op, tosa.Transpose) and is_plain_transpose(op):
                yield _inverse(op.perms) if incoming else op.perms
            elif isinstance(op, tosa.Reshape) and is_plain_reshape(op):
                shapes = op.input1.type.shape, op.type.shape
                yield _order_between(*(shapes[::-1] if incoming else shapes))

    def better_order(self) -> Order | None:
        """An order with fewer transposes, or failing that fewer ops, that moves no more lanes."""
        orders = [order for order, _ in Counter(filter(None, self._suggestions())).most_common(_CANDIDATES)]
        if not orders:
            return None
        now = self.cost(tuple(range(len(orders[0]))))
        options = [(cost, order) for order in orders if (cost := self.cost(order)) < now and cost.lanes <= now.lanes]
        return min(options)[1] if options else None

    def reorder(self, order: Order) -> None:
        leaving = {
            value: [user for user, _ in uses if is_plain_transpose(user)] for value, uses in self.outputs.items()
        }
        makers = [value.op for value in self.inputs]
        for op in self.members:
            _reorder(op, order)
        back = _inverse(order)
        for value, uses in self.outputs.items():
            assert value.op is not None
            with after(value.op):
                restored = _transposed(value, back)
            makers.append(restored.op)
            for user, position in uses:
                user.set_operand(position, restored)
        for value, uses in self.inputs.items():
            with after(value.op) if value.op else at_start(value.block):
                moved = _transposed(value, order)
            for user, position in uses:
                user.set_operand(position, moved)
        for value, transposes in leaving.items():
            for op in transposes:
                with before(op):
                    merged = _transposed(value, _permuted(back, op.get("perms")))
                replace(op, merged)
        erase_unused(makers)


def _groups(scope: Scope) -> Iterator[dict[Op, int]]:
    """Each group's ops, with their counts of data operands, in the order of the groups' first ops."""
    free: dict[Op, int] = {op: count for op in scope.walk(tosa.Operator) if (count := _data_operands(op))}
    for first in list(free):
        members, pending = {}, [first]
        for op in pending:
            if op in free:
                count = members[op] = free.pop(op)
                pending += [value.op for value in op.operands[:count] if value.op is not None]
                pending += [user for user, position in op.result.uses if position < free.get(user, 0)]
        if members:
            yield members


def choose_layouts(scope: Scope, remarks: Remarks) -> bool:
    for op in scope.walk(tosa.Transpose):
        if not is_plain_transpose(op):
            remarks[op] = "is not moved: its types must be ranked, agree in full, and have no per-axis data"
    changed = False
    use_counts: dict[Value, int] = {}
    for members in _groups(scope):
        group = Group(members, use_counts)
        if order := group.better_order():
            group.reorder(order)
            changed = True
    return changed
