"""Ops that TOSA leaves to the target."""

from __future__ import annotations

from rewright.define import (
    Operand,
    Result,
    StrAttr,
    variadic,
)
from rewright.dialects.tosa.base import TosaOp
from rewright.dialects.tosa.types import tensor


class Custom(TosaOp, name="tosa.custom"):
    """An operator that only its target knows. It may have any effect, and cannot be run."""

    operator_name = StrAttr()
    domain_name = StrAttr()
    implementation_attrs = StrAttr()
    input_list = variadic(Operand(tensor))
    results = variadic(Result(tensor))
