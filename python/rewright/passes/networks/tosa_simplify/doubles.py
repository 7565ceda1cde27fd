"""Finds what an exporter computes in f64 between narrower values, and on request computes it in f32."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import ConstantLike
from rewright.dialects import tosa
from rewright.ir import Op, Value, before, f32, f64, number
from rewright.passes._uses import connected
from rewright.passes.networks._graph import own_ops
from rewright.passes.networks.tosa_simplify.constants import Remarks, is_readable
from rewright.passes.networks.tosa_simplify.weights import NORMAL_RANGES

_LEAST_F32, _GREATEST_F32 = NORMAL_RANGES[f32]


def _doubles(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if value.type.element == f64]


def _fits_f32(constant: Value) -> bool:
    literal, splat = constant.literal, constant.splat
    if literal is None or not is_readable(literal):
        return False
    numbers = literal.elements if splat is None else [splat]
    return numbers is not None and all(
        not x or not math.isfinite(x) or _LEAST_F32 <= abs(x) <= _GREATEST_F32 for x in numbers
    )


def _obstacle(part: Sequence[Op]) -> str:
    inside = set(part)
    for op in part:
        for value in _doubles(op.operands):
            if value.literal is None and value.op not in inside:
                return "it takes f64 from outside TOSA's operators"
            if value.literal is not None and not _fits_f32(value):
                return "one of its constants cannot be read or does not fit f32"
        if any(user not in inside for value in _doubles(op.results) for user in value.users):
            return "its f64 result is used outside TOSA's operators"
    return ""


def _demote(op: Op) -> None:
    for position, value in enumerate(op.operands):
        if value.literal is not None and value.type.element == f64:
            with before(op):
                op.set_operand(position, tosa.Cast(value, type=value.type.with_element(f32)))
    for value in _doubles(op.results):
        value.set_type(value.type.with_element(f32))
    if isinstance(op, tosa.Clamp):
        op.min_val, op.max_val = number(op.min_val.value, f32), number(op.max_val.value, f32)


def demote_doubles(root: Op, is_wanted: bool) -> Remarks:
    """Each connected computation changes as a whole or not at all, so types outside it stay as they are."""
    ops: list[Op] = [
        op
        for op in own_ops(root, tosa.Operator)
        if any(value.type.element == f64 for value in [*op.operands, *op.results])
        and not isinstance(op, (ConstantLike, tosa.Yield))
    ]
    remarks: Remarks = {}
    for part in connected(ops):
        obstacle = _obstacle(part)
        if is_wanted and obstacle:
            remarks[part[0]] = f"starts a computation that stays in f64: {obstacle}"
        elif is_wanted:
            for op in part:
                _demote(op)
        elif not obstacle:
            remarks[part[0]] = "starts a computation in f64, which no TOSA profile has; `demote-f64` does it in f32"
    return remarks
