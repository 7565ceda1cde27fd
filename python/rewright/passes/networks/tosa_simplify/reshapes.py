"""Merges two reshapes that have only elementwise ops with constants between them."""

from __future__ import annotations

from rewright.dialects import tosa
from rewright.ir import Op, Value, before
from rewright.passes.networks._graph import erase_unused, only_user, own_ops
from rewright.passes.networks.tosa_simplify.constants import is_cheap_constant
from rewright.passes.networks.tosa_simplify.views import has_free_layout, is_plain_reshape, period_of, shape_with


def _constant_shapes(op: Op | None, value: Value, shape: tuple[int, ...]) -> dict[int, tuple[int, ...]] | None:
    """The shape that each constant operand needs for `op` to work on `value` in another shape, if it can."""
    if not isinstance(op, tosa.Lanewise) or not has_free_layout(op.type) or op.type.shape != value.type.shape:
        return None
    if value in op.operands[op.lane_operands :]:
        return None
    shapes = {}
    for position, operand in enumerate(op.operands[: op.lane_operands]):
        if operand != value:
            if not (is_cheap_constant(operand) and has_free_layout(operand.type)):
                return None
            period = period_of(operand.type.shape, value.type.shape)
            if period is None or (sizes := shape_with(period, shape)) is None:
                return None
            shapes[position] = sizes
    return shapes


def merge_reshapes(root: Op) -> bool:
    changed = False
    for first in own_ops(root, tosa.Reshape):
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
