"""HEIR's additions to the math dialect, which it later approximates by polynomials."""

from __future__ import annotations

from rewright.define import Elementwise, Evaluator, Lanes, Operand, Pure, Result, TypeVariable
from rewright.define.constraints import float_like, integer_like
from rewright.ir import Type

__all__ = ["Sigmoid", "Sign", "Softmax"]


def integer_or_float_like(type: Type) -> bool:
    return integer_like(type) or float_like(type)


Floats = TypeVariable(float_like)
Numbers = TypeVariable(integer_or_float_like)

_SYNTAX = "$value attr-dict `:` type($result)"


class Sign(Pure, Elementwise, name="math_ext.sign"):
    """-1 for a negative number, and 1 for a positive one. Zero and NaN stay as they are."""

    value = Operand(Numbers)
    result = Result(Numbers)
    syntax = _SYNTAX

    def meaning(self, value: Lanes) -> Lanes:
        return value.lt(0).select(value.like(-1), value.like(0).lt(value).select(value.like(1), value))


class Sigmoid(Pure, Elementwise, name="math_ext.sigmoid"):
    """1 / (1 + exp(-x))."""

    value = Operand(Floats)
    result = Result(Floats)
    syntax = _SYNTAX

    def meaning(self, value: Lanes) -> Lanes:
        return value.like(1) / ((-value).apply("exp") + 1)


class Softmax(Pure, name="math_ext.softmax"):
    """exp(x), divided by its sum along the last axis, or along the one in the attribute `dimension`."""

    value = Operand(Floats)
    result = Result(Floats)
    syntax = _SYNTAX

    def meaning(self, value: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        dimension, rank = self.attribute("dimension"), len(value.shape)
        axis = -1 if dimension is None else dimension.splat
        if not isinstance(axis, int) or not -rank <= axis < rank:
            run.unsupported("has no axis to sum along")
        numbers = value.to_numpy().astype(np.float64)
        with np.errstate(all="ignore"):
            powers = np.exp(numbers - numbers.max(axis, keepdims=True, initial=-np.inf))
            return run.lanes(powers / powers.sum(axis, keepdims=True), self.type)
