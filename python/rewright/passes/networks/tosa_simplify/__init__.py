"""The pass `tosa-simplify`."""

from __future__ import annotations

import math

from rewright.dialects import tosa
from rewright.ir import Op, number
from rewright.passes.networks.tosa_simplify.constants import fold_constants
from rewright.passes.networks.tosa_simplify.graph import Remarks
from rewright.passes.networks.tosa_simplify.layouts import choose_layouts
from rewright.passes.networks.tosa_simplify.reshapes import merge_reshapes
from rewright.passes.networks.tosa_simplify.scales import fold_into_convolutions, shorten_chains
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule

_MOST_ROUNDS = 32
"""Each step is one sweep in the order of the text, so networks settle in a few rounds. This keeps the rest linear."""


def _keeps_shape(op: Op) -> bool:
    """Whether the second operand cannot stretch the first."""
    return op.operands[0].type == op.type and (op.type.is_static or op.operands[1].type.count == 1)


@rule
def extremum_to_clamp(op: tosa.Extremum) -> Replacement:
    """maximum(x, c) = clamp(x, c, greatest), and minimum(x, c) = clamp(x, least, c)"""
    bound, x, element = op.input2.constant(), op.input1, op.type.element
    least, greatest = tosa.value_range(element)
    require(_keeps_shape(op))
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


RULES = (extremum_to_clamp, add_any_zero, sum_of_one)


def _sweep(scope: Scope, remarks: Remarks) -> bool:
    changes = [
        fold_constants(scope, remarks, large=False),
        fold_into_convolutions(scope, remarks),
        shorten_chains(scope),
        choose_layouts(scope, remarks),
        merge_reshapes(scope),
    ]
    # Large weights wait until nothing else wants to change them, so that each is copied once.
    return any(changes) or fold_constants(scope, remarks, large=True)


@define_pass("tosa-simplify", rules=RULES, reassociates=True)
def tosa_simplify(scope: Scope) -> None:
    """Folds constants and batch norms, and removes transposes and reshapes. It may change float rounding."""
    remarks: Remarks = {}
    for _ in range(_MOST_ROUNDS):
        scope.apply(RULES, canonical=True)
        scope.cse()
        while scope.apply(RULES, canonical=True):
            scope.cse()
        remarks.clear()
        if not _sweep(scope, remarks):
            break
    for op in scope.walk(tosa.TosaOp) if remarks else ():
        if op in remarks:
            op.remark(f"'{op.name}' {remarks[op]}")
