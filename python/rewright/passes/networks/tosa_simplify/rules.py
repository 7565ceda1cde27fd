"""The local rewrites that the pass adds to those of `canonicalize`."""

from __future__ import annotations

import math

from rewright.dialects import tosa
from rewright.ir import Op, i1, i64, number
from rewright.passes.networks.tosa_simplify import small_constants
from rewright.passes.networks.tosa_simplify.views import has_free_layout
from rewright.staging import Replacement, require, rule


def _keeps_shape(op: Op) -> bool:
    """Whether the second operand cannot stretch the first."""
    return op.operands[0].type == op.type and (op.type.is_static or op.operands[1].type.count == 1)


@rule
def extremum_to_clamp(op: tosa.Extremum) -> Replacement:
    """maximum(x, c) = clamp(x, c, greatest), and minimum(x, c) = clamp(x, least, c)"""
    bound, x, element = op.input2.constant(), op.input1, op.type.element
    least, greatest = tosa.value_range(element)
    # TOSA's profiles clamp no integer of more than 16 bits.
    require(_keeps_shape(op) and (element.is_float or element.width <= 16))
    require(element.is_integer or not math.isnan(bound))
    mode = op.nan_mode
    if op.greatest:
        return tosa.Clamp(x, number(bound, element), number(greatest, element), mode, type=op.type)
    # Where NaN is ignored, a minimum gives its constant for it, but a clamp gives its lower bound.
    require(mode == "PROPAGATE" or element.is_integer or x.match(tosa.Clamp).nan_mode == "IGNORE")
    return tosa.Clamp(x, number(least, element), number(bound, element), type=op.type)


@rule
def add_any_zero(op: tosa.Add | tosa.Sub) -> Replacement:
    """x + 0.0 = x - -0.0 = x, but for the sign of a zero"""
    require(op.input2.constant() == 0 and op.type.element.is_float and _keeps_shape(op))
    return op.input1


@rule
def sum_of_one(op: tosa.ReduceSum) -> Replacement:
    """A sum along an axis of size 1 is its operand, but for the sign of a zero."""
    require(op.input.type == op.type and op.type.is_ranked and op.type.shape[op.axis] == 1)
    return op.input


@rule
def gather_in_order(op: tosa.Gather) -> Replacement:
    """gather(x, [0, 1, ...]) = x"""
    literal = op.indices.literal
    indices = None if literal is None or op.values.type != op.type or not op.type.is_static else literal.elements
    require(indices is not None and all(row == i % op.type.shape[1] for i, row in enumerate(indices)))
    return op.values


@rule
def matmul_with_tiled_weights(op: tosa.MatMul) -> Replacement:
    """A batch that shares one matrix of weights is one tall matrix."""
    weights = op.b.match(tosa.Tile).input1
    require(
        op.type.element.is_float and all(v.type.is_static and has_free_layout(v.type) for v in (op.a, op.b, op.result))
    )
    (batch, rows, columns), depth = op.type.shape, op.a.type.shape[2]
    require(op.a.type.shape[:2] == (batch, rows) and op.b.type.shape == (batch, depth, columns))
    require(weights.type == op.b.type.with_shape([1, depth, columns]) and batch * rows < 2**63)
    tall = tosa.reshaped(op.a, [1, batch * rows, depth])
    product = op.rebuild([tall, weights, op.a_zp, op.b_zp], op.type.with_shape([1, batch * rows, columns]))
    return tosa.reshaped(product.result, op.type.shape)


@rule
def compare_instead_of_cast(op: tosa.Cast) -> Replacement:
    """cast(x) = not (x == 0), from i64 to i1. Attention masks are exported so, but TOSA has no such cast."""
    source = op.input.type
    require(
        source.element == i64 and source.is_ranked and op.type == source.with_element(i1) and op.input.literal is None
    )
    zero = tosa.Const(number(0, source.with_shape([1] * source.rank)))
    return tosa.LogicalNot(tosa.Equal(op.input, zero, type=op.type), type=op.type)


RULES = (
    extremum_to_clamp,
    add_any_zero,
    sum_of_one,
    gather_in_order,
    matmul_with_tiled_weights,
    compare_instead_of_cast,
    *small_constants.RULES,
)
