"""Recognises TOSA from before version 1.0, so that its errors can say what is the matter."""

from __future__ import annotations

from types import MappingProxyType
from typing import NoReturn

from rewright.define import Operand, Parser, Result, variadic
from rewright.ir import Invalid, Op

_ADVICE = (
    "this is TOSA from before version 1.0, which cannot be read; export the model with tools from LLVM 21 or later"
)

_OLD_OPERAND_COUNTS = MappingProxyType(
    {
        **dict.fromkeys(("AvgPool2D", "Negate", "Rescale", "Reshape", "Resize", "Slice", "Tile"), 1),
        **dict.fromkeys(("MatMul", "Mul", "Pad", "Transpose"), 2),
        **dict.fromkeys(("Conv2D", "Conv3D", "DepthwiseConv2D", "TransposeConv2D"), 3),
    }
)
_OLD_ATTRIBUTES = ("value", "min_fp", "min_int", "max_fp", "quantization_info", "out_shape", "identifier", "new_shape")


def explain_old_form(kind: type[Op], line: str) -> str:
    """The advice, if the line of a refused op has the operands or attributes that this op once had."""
    operands = len(line.split(":")[0].split("%")) - 1
    packed = line.replace(" ", "").replace("{", ",")
    is_old = (
        _OLD_OPERAND_COUNTS.get(kind.__name__) == operands
        or any(f",{name}=" in packed for name in _OLD_ATTRIBUTES)
        or (kind.__name__ == "Pad" and "->" in line and "tosa.shape" not in line)
    )
    return _ADVICE if is_old else ""


class FullyConnected(Op, name="tosa.fully_connected"):
    """Left TOSA before version 1.0, and is always refused."""

    operands = variadic(Operand())
    results = variadic(Result())

    @classmethod
    def parse(cls, p: Parser) -> NoReturn:
        p.fail(f"'tosa.fully_connected' no longer exists: {_ADVICE}")

    def verify(self) -> None:
        raise Invalid(f"no longer exists: {_ADVICE}")
