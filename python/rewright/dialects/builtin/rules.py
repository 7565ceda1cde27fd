"""Canonical rules of builtin."""

from __future__ import annotations

from rewright.dialects.builtin.ops import UnrealizedConversionCast
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def cancel_conversions(op: UnrealizedConversionCast) -> Replacement:
    """cast(x : A to A) = x, and cast(cast(x : A to B) to A) = x"""
    wanted = [value.type for value in op.outputs]
    if [value.type for value in op.inputs] == wanted:
        return op.inputs
    require(op.inputs)
    inner = op.inputs[0].match(UnrealizedConversionCast)
    require(inner != op and inner.outputs == op.inputs and [value.type for value in inner.inputs] == wanted)
    return inner.inputs
