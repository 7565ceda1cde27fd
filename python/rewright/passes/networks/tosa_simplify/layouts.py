"""Removes transposes by choosing the order of axes for each connected group of ops that work in any order.

Moving one transpose at a time stops at the first value with two users. A group takes in whole residual chains, so
it sees that the transposes on all of its edges cancel together. Where it is better off as it is, its parts that lie
between transposes get a turn of their own.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.dialects import tosa
from rewright.ir import DYNAMIC, Op, Type, Value, after, at_start, before
from rewright.passes._uses import connected, connected_through
from rewright.passes.networks._graph import erase_unused, own_ops
from rewright.passes.networks.tosa_simplify.constants import Remarks, is_cheap_constant
from rewright.passes.networks.tosa_simplify.views import has_free_layout, is_plain_reshape, is_plain_transpose

Order = tuple[int, ...]
"""A permutation of axes, as in `tosa.transpose`."""

_CANDIDATES = 4
"""How many of the orders that a group's edges suggest are weighed, the most frequent first."""
_DYNAMIC_SIZE = 16
"""A guess, for comparing how many lanes two transposes move."""


class Cost(NamedTuple):
    transposes: int
    ops: int
    lanes: int


_FREE, _RESHAPE = Cost(0, 0, 0), Cost(0, 1, 0)


def _total(costs: Sequence[Cost]) -> Cost:
    transposes = ops = lanes = 0
    for cost in costs:
        transposes, ops, lanes = transposes + cost.transposes, ops + cost.ops, lanes + cost.lanes
    return Cost(transposes, ops, lanes)


@lru_cache
def _permuted(items: tuple[int, ...], order: Order) -> Order:
    return tuple(items[axis] for axis in order)


@lru_cache
def _inverse(order: Order) -> Order:
    return tuple(order.index(axis) for axis in range(len(order)))


@lru_cache
def _transpose_cost(shape: tuple[int, ...], order: Order) -> Cost:
    if tosa.keeps_order(shape, order):
        return _FREE if _permuted(shape, order) == tuple(shape) else _RESHAPE
    if list(order) == sorted(order):
        return _FREE
    return Cost(1, 1, math.prod(_DYNAMIC_SIZE if size == DYNAMIC else size for size in shape))


@lru_cache
def _order_between(shape: tuple[int, ...], other: tuple[int, ...]) -> Order | None:
    """The transpose that does what a reshape does, if it only moves axes of size 1."""
    if len(shape) != len(other) or [size for size in shape if size != 1] != [size for size in other if size != 1]:
        return None
    units, rest = [[axis for axis, size in enumerate(shape) if (size == 1) == unit] for unit in (True, False)]
    return tuple([(units if size == 1 else rest).pop(0) for size in other])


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
    rank = _free_rank(op.type) if count else 0
    return count if rank > 1 and all(_free_rank(value.type) == rank for value in op.operands[:count]) else 0


@lru_cache
def _free_rank(type: Type) -> int:
    return type.rank if has_free_layout(type) else 0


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


@lru_cache
def _family(type: Type) -> str:
    """Elements of one family can be transposed under the same TOSA profiles. Those of "" can wherever they occur."""
    element = tosa.storage(type)
    if element.is_float or element.width == 1:
        return ""
    return "integer profile" if element.width in (8, 16, 32) else str(element)


class Group(NamedTuple):
    """Connected ops that can all change their order of axes together, and the uses that cross their edge."""

    members: dict[Op, int]
    """With their counts of data operands."""
    inputs: dict[Value, list[tuple[Op, int]]]
    outputs: dict[Value, list[tuple[Op, int]]]
    use_counts: dict[Value, int]

    def _is_loop(self, op: Op) -> bool:
        """Whether a transpose or a reshape leads from the group back into it, and so stays in any order."""
        return op.operands[0].op in self.members and op.result in self.inputs

    def _serves_only_group(self, value: Value) -> bool:
        # Counted once, since a value may feed very many groups.
        if value not in self.use_counts:
            self.use_counts[value] = len(value.uses)
        return self.use_counts[value] == len(self.inputs[value])

    def _input_cost(self, value: Value, order: Order) -> Cost:
        maker, shape = value.op, value.type.shape
        if is_cheap_constant(value):
            return _FREE
        plain = _transpose_cost(shape, order)
        if isinstance(maker, tosa.Transpose) and is_plain_transpose(maker):
            if self._is_loop(maker) or (list(order) == sorted(order) and not self._serves_only_group(value)):
                return _FREE
            return _transpose_cost(maker.input1.type.shape, _permuted(maker.perms, order))
        if isinstance(maker, tosa.Reshape) and is_plain_reshape(maker) and not self._is_loop(maker):
            if plain == _RESHAPE:
                return _FREE if _permuted(shape, order) == maker.input1.type.shape else _RESHAPE
            return _total([plain, _RESHAPE]) if self._serves_only_group(value) else plain
        return plain

    def _output_cost(self, value: Value, order: Order) -> Cost:
        shape, back, restore = _permuted(value.type.shape, order), _inverse(order), False
        costs = []
        for user, _ in self.outputs[value]:
            if isinstance(user, tosa.Transpose) and is_plain_transpose(user):
                if not self._is_loop(user):
                    costs.append(_transpose_cost(shape, _permuted(back, user.perms)))
                elif not user.result.has_one_use:
                    restore = True
            elif is_plain_reshape(user) and not self._is_loop(user) and tosa.keeps_order(shape, back):
                costs.append(_FREE if user.type.shape == shape else _RESHAPE)
            else:
                restore = True
                costs.append(_RESHAPE if is_plain_reshape(user) and not self._is_loop(user) else _FREE)
        return _total([*costs, _transpose_cost(shape, back) if restore else _FREE])

    def _costs(self, order: Order) -> list[tuple[Value, Cost]]:
        """Of the ops at each value on the group's edge, if all values in it were transposed by `order`."""
        inputs = [(value, self._input_cost(value, order)) for value in self.inputs]
        return inputs + [(value, self._output_cost(value, order)) for value in self.outputs]

    def _suggestions(self) -> list[Order]:
        """The orders that would remove transposes or reshapes on the edge, the most frequent first."""
        edges = [(value.op, True) for value in self.inputs]
        edges += [(user, False) for uses in self.outputs.values() for user, _ in uses]
        votes: dict[Order, int] = {}
        for op, incoming in edges:
            order = None
            if isinstance(op, tosa.Transpose) and is_plain_transpose(op):
                order = _inverse(op.perms) if incoming else op.perms
            elif isinstance(op, tosa.Reshape) and is_plain_reshape(op):
                source, result = op.input1.type.shape, op.type.shape
                order = _order_between(result, source) if incoming else _order_between(source, result)
            if order and order != tuple(range(len(order))):
                votes[order] = votes.get(order, 0) + 1
        ranking = sorted([(-votes[order], position, order) for position, order in enumerate(votes)])
        return [order for _, _, order in ranking[:_CANDIDATES]]

    def better_order(self) -> Order | None:
        """An order with fewer transposes, or failing that fewer ops, that moves no more lanes."""
        orders = self._suggestions()
        if not orders:
            return None
        costs = self._costs(tuple(range(len(orders[0]))))
        now = _total([cost for _, cost in costs])
        families = {"", *[_family(value.type) for value, cost in costs if cost != _FREE]}
        options = []
        for order in orders:
            costs = self._costs(order)
            total = _total([cost for _, cost in costs])
            is_valid = all(cost == _FREE or _family(value.type) in families for value, cost in costs)
            if is_valid and total < now and total.lanes <= now.lanes:
                options.append((total, order))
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
                op.result.replace_uses(merged)
                makers.append(op)
        erase_unused(makers)


def _group(ops: Sequence[Op], counts: dict[Op, int], use_counts: dict[Value, int]) -> Group:
    group = Group({op: counts[op] for op in ops}, {}, {}, use_counts)
    for op, count in group.members.items():
        for position, value in enumerate(op.operands[:count]):
            if value.op not in group.members:
                group.inputs.setdefault(value, []).append((op, position))
        if outside := [(user, i) for user, i in op.result.uses if i >= group.members.get(user, 0)]:
            group.outputs[op.result] = outside
    return group


def _improve(group: Group) -> bool:
    order = group.better_order()
    if order is not None:
        group.reorder(order)
    return order is not None


def _between_transposes(members: dict[Op, int], only: bool) -> list[Op]:
    """The ops on a path from one transpose to another, and with `only` on no path from anything else."""
    fed: set[Op | None] = set()
    ops = list(members)
    for op in ops:
        values = [value for value in op.operands[: members[op]] if value.literal is None]
        marks = [value.op in fed or is_plain_transpose(value.op) for value in values]
        if any(marks) and (not only or all(marks)):
            fed.add(op)
    feeding: set[Op] = set()
    for op in reversed(ops):
        if op in fed and any(user in feeding or is_plain_transpose(user) for user in op.result.users):
            feeding.add(op)
    return [op for op in ops if op in feeding]


def choose_layouts(root: Op) -> bool:
    changed = False
    use_counts: dict[Value, int] = {}
    counts: dict[Op, int] = {op: count for op in own_ops(root, tosa.Operator) if (count := _data_operands(op))}
    for ops in connected_through({op: op.operands[:count] for op, count in counts.items()}):
        group = _group(ops, counts, use_counts)
        is_enclosed = any(is_plain_transpose(value.op) for value in group.inputs) and any(
            is_plain_transpose(user) for uses in group.outputs.values() for user, _ in uses
        )
        improved = _improve(group)
        for only in (True, False) if is_enclosed else ():
            for part in [] if improved else connected(_between_transposes(group.members, only)):
                if len(part) < len(ops):
                    improved = _improve(_group(part, counts, use_counts)) or improved
        changed = changed or improved
    return changed


def fixed_transposes(root: Op) -> Remarks:
    reason = "is not moved: its types must be ranked, agree in full, and have no per-axis data"
    return {op: reason for op in own_ops(root, tosa.Transpose) if not is_plain_transpose(op)}
