"""The ops of the dialect `math_ext`."""

from __future__ import annotations

from rewright.define import Elementwise, Evaluator, Lanes, Operand, Pure, Result, Speculatable, TypeVariable
from rewright.define.constraints import float_like, integer_like
from rewright.ir import Type


def integer_or_float_like(type: Type) -> bool:
    return integer_like(type) or float_like(type)


def float_tensor_of_rank_1_to_3(type: Type) -> bool:
    return type.is_tensor and type.element.is_float and 1 <= type.rank <= 3


Rows = TypeVariable(float_tensor_of_rank_1_to_3)
Floats = TypeVariable(float_like)
Numbers = TypeVariable(integer_or_float_like)

_SYNTAX = "$value attr-dict `:` type($result)"


class Sign(Pure, Elementwise, Speculatable, name="math_ext.sign"):
    """-1 for a negative number, and 1 for a positive one. Zero and NaN stay as they are."""

    value = Operand(Numbers)
    result = Result(Numbers)
    syntax = _SYNTAX

    def meaning(self, value: Lanes) -> Lanes:
        return value.lt(0).select(value.like(-1), value.like(0).lt(value).select(value.like(1), value))


class Sigmoid(Pure, Elementwise, Speculatable, name="math_ext.sigmoid"):
    """1 / (1 + exp(-x))."""

    value = Operand(Floats)
    result = Result(Floats)
    syntax = _SYNTAX

    def meaning(self, value: Lanes) -> Lanes:
        return value.like(1) / ((-value).apply("exp") + 1)


class Softmax(Pure, name="math_ext.softmax"):
    """exp(x), divided by its sum along the last axis."""

    value = Operand(Rows)
    result = Result(Rows)
    syntax = _SYNTAX

    def meaning(self, value: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        numbers = value.to_numpy().astype(np.float64)
        with np.errstate(all="ignore"):
            powers = np.exp(numbers - numbers.max(-1, keepdims=True, initial=-np.inf))
            return run.lanes(powers / powers.sum(-1, keepdims=True), self.type)
