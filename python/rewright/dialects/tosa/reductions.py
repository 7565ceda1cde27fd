"""Ops that combine the elements along one axis."""

from __future__ import annotations

from typing import ClassVar

from rewright.define import Evaluator, IntAttr, Lanes, Operand, Result
from rewright.dialects.tosa.base import (
    Operator,
    is_signed,
    nan_mode_field,
    require_axis,
    require_same_element,
    require_shape,
)
from rewright.dialects.tosa.scalars import extremum, integers
from rewright.dialects.tosa.types import tensor, tensor_with_axes
from rewright.ir import Invalid, f32, i32


def _require_run_time_axis(x: Lanes, axis: int, run: Evaluator) -> None:
    if not 0 <= axis < len(x.shape) or not x.shape[axis]:
        run.undefined(f"has nothing to reduce along axis {axis} of the shape {x.shape}")


class Reduction(Operator):
    """Leaves `axis` with one element. Floats narrower than f32 are accumulated in f32."""

    input = Operand(tensor_with_axes)
    axis = IntAttr(i32)
    result = Result(tensor_with_axes)

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        raise NotImplementedError

    def verify(self) -> None:
        source, axis = self.input.type, self.axis
        require_axis(axis, source)
        require_axis(axis, self.type)
        require_same_element([self.input, self.result])
        if source.is_ranked:
            require_shape(self.type, [*source.shape[:axis], 1, *source.shape[axis + 1 :]])
        elif self.type.is_ranked and self.type.shape[axis] > 1:
            raise Invalid(f"must leave 1 element along axis {axis}")

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        _require_run_time_axis(x, self.axis, run)
        total = x.cast(f32) if x.type.is_float and x.width < 32 else x
        leading, odd_ones = (slice(None),) * self.axis, []
        # Halving takes few numpy calls however long the axis is.
        while (size := total.shape[self.axis]) > 1:
            if size % 2:
                odd_ones.append(total[(*leading, slice(size - 1, size))])
            total = self.combine(total[(*leading, slice(0, size - 1, 2))], total[(*leading, slice(1, size, 2))])
        for lanes in reversed(odd_ones):
            total = self.combine(total, lanes)
        return total.cast(x.type)


class ReduceSum(Reduction, name="tosa.reduce_sum"):
    """The sum, starting from 0."""

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        return a + b

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        return super().meaning(x, run=run) + 0


class ReduceProduct(Reduction, name="tosa.reduce_product", aliases=("tosa.reduce_prod",)):
    """The product."""

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        return a * b


class ReduceAll(Reduction, name="tosa.reduce_all"):
    """Whether all hold."""

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        return integers(a) & b


class ReduceAny(Reduction, name="tosa.reduce_any"):
    """Whether any holds."""

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        return integers(a) | b


class ExtremeReduction(Reduction):
    """Where NaN is ignored, it is the result only if there is nothing else."""

    nan_mode = nan_mode_field()
    greatest: ClassVar[bool]

    def combine(self, a: Lanes, b: Lanes) -> Lanes:
        return extremum(a, b, self.greatest, self.nan_mode)


class ReduceMax(ExtremeReduction, name="tosa.reduce_max"):
    """The greatest."""

    greatest = True


class ReduceMin(ExtremeReduction, name="tosa.reduce_min"):
    """The least."""

    greatest = False


class ArgMax(Operator, name="tosa.argmax"):
    """Removes `axis`, and gives the position of its first greatest element. A propagated NaN counts as greatest."""

    input = Operand(tensor_with_axes)
    axis = IntAttr(i32)
    nan_mode = nan_mode_field()
    result = Result(tensor)

    def verify(self) -> None:
        source, axis = self.input.type, self.axis
        if not self.type.element.is_integer:
            raise Invalid("needs a result of integers")
        if source.is_ranked:
            require_axis(axis, source)
            require_shape(self.type, [*source.shape[:axis], *source.shape[axis + 1 :]])

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        _require_run_time_axis(x, self.axis, run)
        values = (x.cast(f32) if x.type.is_float and x.width < 32 else x).to_numpy(is_signed(x.type))
        if x.type.is_float and self.nan_mode == "IGNORE":
            values = values == np.fmax.reduce(values, self.axis, keepdims=True)
        return run.lanes(values.argmax(self.axis), self.type)
