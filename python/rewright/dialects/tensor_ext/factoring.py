"""Moving equal rotations out of elementwise arithmetic, only where that leaves fewer of them."""

from __future__ import annotations

from typing import NamedTuple

from rewright.define import Elementwise
from rewright.dialects import arith
from rewright.dialects.tensor_ext.ops import Rotate
from rewright.dialects.tensor_ext.rules import is_uniform, rotated_constant
from rewright.ir import Op, Value
from rewright.staging import Replacement, require, rule

_LARGEST_TREE = 12
"""Bounds the work for each op. A larger expression is factored piece by piece."""


class _Tree(NamedTuple):
    """Elementwise ops that feed only one another, over rotations by one shift and values that need no rotation."""

    ops: list[Op]
    """The root first, and each op before those that it uses."""
    shift: Value
    freed: int
    """How many of the rotations nothing else uses."""


def _same_shift(first: Value, second: Value) -> bool:
    return first == second or (first.splat is not None and first.splat == second.splat)


def _used_only_by(value: Value, ops: list[Op]) -> bool:
    if value.has_one_use:
        return True
    uses = sum(op.operands.count(value) for op in ops)
    return uses > 1 and uses == len(value.users)


def _tree(root: Op) -> _Tree:
    """A guard: the tree under an op."""
    operands = root.operands
    for value in operands:
        # Most ops fail here, before any list is made.
        if not value.has_one_use and isinstance(value.op, Elementwise) and value.type.rank:
            require(operands.count(value) > 1)
    ops: list[Op] = [root]
    rotations: list[Rotate] = []
    position = 0
    while position < len(ops):
        op = ops[position]
        position += 1
        for value in op.operands:
            source = value.op
            if isinstance(source, Rotate):
                require(not rotations or _same_shift(source.shift, rotations[0].shift))
                if source not in rotations:
                    rotations.append(source)
            elif isinstance(source, Elementwise) and value.type.rank:
                require(_used_only_by(value, [op]) and len(source.results) == 1 and source.block == root.block)
                if source not in ops:
                    require(len(ops) < _LARGEST_TREE)
                    ops.append(source)
            else:
                require(
                    value.literal is not None or not value.type.is_shaped or (value.type.rank and is_uniform(value))
                )
    require(rotations and not rotations[0].shift.type.is_shaped)
    length = rotations[0].length
    require(all(rotation.length == length for rotation in rotations))
    require(all(op.is_pure and op.results[0].type.shape[-1:] == (length,) for op in ops))
    # A rotation in another block may run less often than the root does.
    freed = [rotation for rotation in rotations if rotation.block == root.block and _used_only_by(rotation.result, ops)]
    return _Tree(ops, rotations[0].shift, len(freed))


def _unrotated(tree: _Tree) -> tuple[Value, ...]:
    """Builds the tree on the tensors before rotation, and gives its root's results."""
    mapping: dict[Value, Value] = {}
    for op in reversed(tree.ops):
        for value in op.operands:
            if isinstance(value.op, Rotate):
                mapping[value] = value.op.tensor
            elif value.literal is not None and value.type.rank and not is_uniform(value):
                mapping[value] = rotated_constant(value, -tree.shift.constant())
        op.clone(mapping)
    return tuple(mapping[result] for result in tree.ops[0].results)


@rule(canonical=True, benefit=2)
def factor_two_rotations(op: arith.IntBinary | arith.FloatBinary) -> Replacement:
    """rotate(s, k) op rotate(t, k) = rotate(s op t, k), the commonest case of the next rule"""
    left = op.lhs.match(Rotate)
    right = op.rhs.match(Rotate)
    require(left.shift == right.shift and op.lhs.has_one_use and op.rhs.has_one_use)
    require(left.block == op.block == right.block and not left.shift.type.is_shaped)
    return Rotate(op.rebuild([left.tensor, right.tensor]), left.shift)


@rule(canonical=True)
def factor_rotations(op: Elementwise) -> Replacement:
    """f(rotate(s, k), rotate(t, k)) = rotate(f(s, t), k)"""
    require(op.results[0].type.is_tensor)
    tree = _tree(op)
    require(tree.freed > len([result for result in op.results if result.is_used]))
    return [Rotate(result, tree.shift) for result in _unrotated(tree)]


@rule(canonical=True)
def combine_rotations_across(op: Rotate) -> Replacement:
    """rotate(f(rotate(t, a)), b) = rotate(rotate(f(t), a), b), which then combine"""
    root = op.tensor.match(Elementwise)
    op.shift.constant()
    require(op.tensor.has_one_use and len(root.results) == 1 and root.block == op.block)
    tree = _tree(root)
    require(tree.freed and tree.shift.splat is not None and not op.shift.type.is_shaped)
    return op.rebuild([Rotate(_unrotated(tree)[0], tree.shift), op.shift])
