"""Canonical rules of func."""

from __future__ import annotations

from rewright.dialects.func.ops import (
    Call,
    CallIndirect,
    Constant,
)
from rewright.staging import Replacement, rule


@rule(canonical=True)
def call_directly(op: CallIndirect) -> Replacement:
    """call_indirect(constant @f, xs) = call @f(xs)"""
    callee = op.callee.match(Constant)
    return Call(callee.value, op.callee_operands, op.arg_attrs, op.res_attrs, type=callee.type.results).results
