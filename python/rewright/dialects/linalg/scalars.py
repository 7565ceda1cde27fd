"""The scalar ops that the bodies of named ops are made of."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

from rewright.ir import Attribute, Invalid, Op, Type, Value, attribute, index, number, op_class

UNARY = MappingProxyType(
    {
        "exp": "math.exp",
        "log": "math.log",
        "abs": "math.absf",
        "ceil": "math.ceil",
        "floor": "math.floor",
        "negf": "arith.negf",
        "reciprocal": "arith.divf",
        "round": "math.round",
        "sqrt": "math.sqrt",
        "rsqrt": "math.rsqrt",
        "square": "arith.mulf",
        "tanh": "math.tanh",
        "erf": "math.erf",
    }
)
"""Each function's op. They take only floats."""

BINARY = MappingProxyType(
    {
        "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
        "sub": ("arith.subf", "arith.subi", "", "complex.sub"),
        "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
        "div": ("arith.divf", "arith.divsi", "", "complex.div"),
        "div_unsigned": ("", "arith.divui", "", ""),
        "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", ""),
        "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", ""),
        "max_unsigned": ("", "arith.maxui", "", ""),
        "min_unsigned": ("", "arith.minui", "", ""),
        "powf": ("math.powf", "", "", ""),
    }
)
"""Each function's op for floats, integers, i1 and complex numbers, where it has one."""

_LATER_UNARY = ("sin", "cos", "tan", "acos", "acosh", "asin", "asinh", "atan", "atanh", "log10", "log1p", "log2")
"""The ops of math that `linalg.elementwise` has gained since MLIR 22."""

FUNCTIONS = (*UNARY, *_LATER_UNARY, *BINARY, "select")

_NO_ATTRIBUTES = attribute({})


def arity(function: str) -> int:
    return 3 if function == "select" else 2 if function in BINARY else 1


def _binary_name(function: str, type: Type, other: Type) -> str:
    """The op that computes a function of two types, or an empty string if there is none."""
    floats, integers, bits, complexes = BINARY[function]
    if other != type:
        return ""
    if type.is_integer:
        return bits if type.width == 1 else integers
    return floats if type.is_float else complexes if type.kind == "complex_type" else ""


def _conversion_name(source: Type, type: Type, signed: bool) -> str:
    if type.is_integer and source.is_index:
        return "arith.index_cast"
    if type.is_integer and source.is_float:
        return "arith.fptosi" if signed else "arith.fptoui"
    if type.is_float and source.is_integer:
        return "arith.sitofp" if signed else "arith.uitofp"
    if type.is_integer and source.is_integer and type.width != source.width:
        return "arith.trunci" if type.width < source.width else "arith.extsi" if signed else "arith.extui"
    if type.is_float and source.is_float and type.width != source.width:
        return "arith.truncf" if type.width < source.width else "arith.extf"
    return ""


def _has_only_defaults(op: Op) -> bool:
    if (
        op.attributes != _NO_ATTRIBUTES
        or op.attribute("isExact") is not None
        or op.attribute("roundingmode") is not None
    ):
        return False
    overflow, fastmath = op.attribute("overflowFlags"), op.attribute("fastmath")
    return (overflow is None or not overflow.value) and (fastmath is None or not fastmath.value)


class Scalar(NamedTuple):
    """A value in a `Recipe`: one of the body's arguments, or the result of the op with this name."""

    position: int
    type: Type
    name: str = ""
    operands: tuple[Scalar, ...] = ()
    detail: Attribute | None = None
    """A constant's value, or an index's loop."""

    def describes(self, value: Value, arguments: Sequence[Value]) -> bool:
        """Whether a value is computed in this way. Constants may have been shared, and moved out of the body."""
        op = value.op
        if self.position < len(arguments):
            return value == arguments[self.position]
        if op is None or op.name != self.name or value.type != self.type or not _has_only_defaults(op):
            return False
        if self.name == "linalg.index":
            return op.attribute("dim") == self.detail and op.block == arguments[0].block
        return value.literal == self.detail and all(
            scalar.describes(operand, arguments) for scalar, operand in zip(self.operands, op.operands)
        )


class Recipe(NamedTuple):
    """The ops that a name implies, in order. It both builds a body, and tells whether a body is still that one."""

    scalars: list[Scalar]
    problems: list[str]
    """What the types do not allow."""

    def add(
        self, type: Type, name: str = "", operands: Sequence[Scalar] = (), detail: Attribute | None = None
    ) -> Scalar:
        self.scalars.append(Scalar(len(self.scalars), type, name, tuple(operands), detail))
        return self.scalars[-1]

    def constant(self, value: float, type: Type) -> Scalar:
        return self.add(type, "arith.constant", (), number(value, type))

    def counter(self, loop: int) -> Scalar:
        return self.add(index, "linalg.index", (), attribute(loop))

    def binary(self, function: str, lhs: Scalar, rhs: Scalar) -> Scalar:
        name = _binary_name(function, lhs.type, rhs.type)
        if not name:
            self.problems.append(f"cannot compute {function} of {lhs.type} and {rhs.type}")
        return self.add(lhs.type, name, (lhs, rhs))

    def apply(self, function: str, operands: Sequence[Scalar]) -> Scalar:
        """One of `FUNCTIONS`."""
        if function == "select":
            return self.add(operands[1].type, "arith.select", operands)
        if function in BINARY:
            return self.binary(function, operands[0], operands[1])
        x = operands[0]
        if not x.type.is_float:
            self.problems.append(f"cannot compute {function} of {x.type}")
            return x
        before = [self.constant(1.0, x.type)] if function == "reciprocal" else [x] if function == "square" else []
        return self.add(x.type, UNARY.get(function, f"math.{function}"), (*before, x))

    def convert(self, value: Scalar, type: Type, signed: bool = True) -> Scalar:
        if value.type == type:
            return value
        name = _conversion_name(value.type, type, signed)
        if not name:
            self.problems.append(f"cannot convert {value.type} to {type}")
        return self.add(type, name, (value,))

    def build(self, arguments: Sequence[Value]) -> list[Value]:
        """Builds the ops, and gives the value of each scalar."""
        if self.problems:
            raise Invalid(self.problems[0])
        values = list(arguments)
        for scalar in self.scalars[len(arguments) :]:
            operands = [values[operand.position] for operand in scalar.operands]
            values.append(op_class(scalar.name)(*(operands or (scalar.detail,)), type=scalar.type).result)
        return values
