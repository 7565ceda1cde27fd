"""Recognises TOSA from before version 1.0, so that its errors can say what is the matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from rewright.define import Operand, Parser, Result, variadic
from rewright.ir import Invalid, Op, Type

_ADVICE = (
    "this is TOSA from before version 1.0, which cannot be read; export the model with tools from LLVM 21 or later"
)

_OLD_OPERAND_COUNTS = {
    **dict.fromkeys(("AvgPool2D", "Negate", "Rescale", "Reshape", "Resize", "Slice", "Tile"), 1),
    **dict.fromkeys(("MatMul", "Mul", "Pad", "Transpose"), 2),
    **dict.fromkeys(("Conv2D", "Conv3D", "DepthwiseConv2D", "TransposeConv2D"), 3),
}
_OLD_ATTRIBUTES = frozenset(("value", "min_fp", "min_int", "quantization_info", "out_shape", "identifier", "new_shape"))


def explain_old_form(kind: type[Op], operands: Sequence[Type], attributes: Sequence[str]) -> str | None:
    if (
        _OLD_OPERAND_COUNTS.get(kind.__name__) == len(operands)
        or _OLD_ATTRIBUTES.intersection(attributes)
        or (kind.__name__ == "Pad" and len(operands) > 1 and operands[1].is_tensor)
    ):
        return _ADVICE
    return None


class FullyConnected(Op, name="tosa.fully_connected"):
    """Left TOSA before version 1.0, and is always refused."""

    operands = variadic(Operand())
    results = variadic(Result())

    @classmethod
    def parse(cls, p: Parser) -> NoReturn:
        p.fail(f"'tosa.fully_connected' no longer exists: {_ADVICE}")

    def verify(self) -> None:
        raise Invalid(f"no longer exists: {_ADVICE}")
