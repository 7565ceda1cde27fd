"""Merges two reshapes that have only elementwise ops with constants between them."""

from __future__ import annotations

from rewright.dialects import tosa
from rewright.ir import Op, Value, before
from rewright.passes.networks.tosa_simplify.constants import Constant
from rewright.passes.networks.tosa_simplify.graph import (
    Period,
    erase_unused,
    has_free_layout,
    is_plain_reshape,
    live_ops,
    only_user,
)
from rewright.rewrite import Scope


def _constant_shapes(op: Op | None, value: Value, shape: tuple[int, ...]) -> dict[int, list[int]] | None:
    """The shape that each constant operand needs for `op` to work on `value` in another shape, if it can."""
    if not isinstance(op, tosa.Lanewise) or not has_free_layout(op.type) or op.type.shape != value.type.shape:
        return None
    if value in op.operands[op.lane_operands :]:
        return None
    shapes = {}
    for position, operand in enumerate(op.operands[: op.lane_operands]):
        if operand != value:
            constant = Constant(operand)
            if not (constant.is_readable and constant.is_cheap and has_free_layout(operand.type)):
                return None
            period = Period.of(operand.type.shape, value.type.shape)
            if period is None or (sizes := period.shape_in(shape)) is None:
                return None
            shapes[position] = sizes
    return shapes


def merge_reshapes(scope: Scope) -> bool:
    changed = False
    for first in live_ops(scope, tosa.Reshape):
        if not is_plain_reshape(first):
            continue
        chain, value, source = [], first.result, first.input1
        while (user := only_user(value)) and (shapes := _constant_shapes(user, value, source.type.shape)) is not None:
            chain.append((user, shapes))
            value = user.result
        if not chain or not is_plain_reshape(user):
            continue
        first.result.replace_uses(source)
        erase_unused([first])
        for op, shapes in chain:
            op.result.set_type(op.type.with_shape(source.type.shape))
            with before(op):
                for position, shape in shapes.items():
                    op.set_operand(position, tosa.reshaped(op.operands[position], shape))
        changed = True
    return changed
