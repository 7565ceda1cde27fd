"""Builds the scalar ops that the bodies of named ops are made of."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType

from rewright.ir import Invalid, Type, Value, number, op_class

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

FUNCTIONS = (*UNARY, *BINARY, "select")


def arity(function: str) -> int:
    return 1 if function in UNARY else 2 if function in BINARY else 3


def constant(value: float, type: Type) -> Value:
    return op_class("arith.constant")(number(value, type)).result


def binary(function: str, lhs: Value, rhs: Value) -> Value:
    return op_class(binary_name(function, lhs.type, rhs.type))(lhs, rhs).result


def binary_name(function: str, type: Type, other: Type) -> str:
    """The op that computes a function of two types. Raises `Invalid` if there is none."""
    floats, integers, bits, complexes = BINARY[function]
    if type.is_integer:
        name = bits if type.width == 1 else integers
    else:
        name = floats if type.is_float else complexes if type.kind == "complex_type" else ""
    if not name or other != type:
        raise Invalid(f"cannot compute {function} of {type} and {other}")
    return name


def apply(function: str, operands: Sequence[Value]) -> Value:
    """One of `FUNCTIONS`."""
    if function == "select":
        return op_class("arith.select")(*operands).result
    if function in BINARY:
        return binary(function, operands[0], operands[1])
    x = operands[0]
    if not x.type.is_float:
        raise Invalid(f"cannot compute {function} of {x.type}")
    before = [constant(1.0, x.type)] if function == "reciprocal" else [x] if function == "square" else []
    return op_class(UNARY[function])(*before, x).result


def convert(value: Value, type: Type, signed: bool = True) -> Value:
    source = value.type
    if source == type:
        return value
    if type.is_integer and source.is_index:
        name = "arith.index_cast"
    elif type.is_integer and source.is_float:
        name = "arith.fptosi" if signed else "arith.fptoui"
    elif type.is_float and source.is_integer:
        name = "arith.sitofp" if signed else "arith.uitofp"
    elif type.is_integer and source.is_integer and type.width != source.width:
        name = "arith.trunci" if type.width < source.width else "arith.extsi" if signed else "arith.extui"
    elif type.is_float and source.is_float and type.width != source.width:
        name = "arith.truncf" if type.width < source.width else "arith.extf"
    else:
        raise Invalid(f"cannot convert {source} to {type}")
    return op_class(name)(value, type=type).result
