"""Arithmetic on `!tosa.shape` values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rewright.define import Evaluator, IntAttr, Lanes, Operand, Result, variadic
from rewright.dialects._shapes import fit_64_bits
from rewright.dialects.tosa.base import ChecksConstants, ShapeSource, TakesShapes, agree, length, require_axis
from rewright.dialects.tosa.types import ShapeType, single_i32, tensor_with_axes, tosa_shape
from rewright.ir import Type, i32, index


class ShapeOp(TakesShapes, ShapeSource):
    result = Result(tosa_shape)


class ShapeFunction(ShapeOp):
    """Its `compute`, which is staged, both folds and runs it."""

    def compute(self, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """The result, or None where TOSA does not define it."""
        raise NotImplementedError

    def meaning(self, *operands: Any, run: Evaluator) -> Lanes:
        flat = operands[0] if isinstance(operands[0], tuple) else operands
        sizes = self.compute([lanes.to_numpy().tolist() for lanes in flat])
        if sizes is None:
            run.undefined("has operands outside its domain")
        return run.lanes(list(sizes), index)


class ShapeArithmetic(ShapeFunction):
    """Works on each position by itself."""

    def result_types(self) -> Sequence[Type]:
        return (self.operands[0].type,)

    def lane(self, a: int, b: int) -> int | None:
        """One position of the result. An op with one operand gets it twice."""
        raise NotImplementedError

    def verify(self) -> None:
        agree("the length", *[length(value) for value in (*self.operands, self.result)])

    def compute(self, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        sizes = []
        for a, b in zip(operands[0], operands[-1]):
            size = self.lane(a, b)
            if size is None:
                return None
            sizes.append(size)
        return sizes if fit_64_bits(sizes) else None


class UnaryShape(ShapeArithmetic):
    input = Operand(tosa_shape)


class BinaryShape(ShapeArithmetic):
    input1 = Operand(tosa_shape)
    input2 = Operand(tosa_shape)


class AddShape(BinaryShape, name="tosa.add_shape"):
    """The sum."""

    def lane(self, a: int, b: int) -> int | None:
        return a + b


class SubShape(BinaryShape, name="tosa.sub_shape"):
    """The difference."""

    def lane(self, a: int, b: int) -> int | None:
        return a - b


class MulShape(BinaryShape, name="tosa.mul_shape"):
    """The product."""

    def lane(self, a: int, b: int) -> int | None:
        return a * b


class DivFloorShape(BinaryShape, name="tosa.div_floor_shape"):
    """The quotient, rounded down."""

    def lane(self, a: int, b: int) -> int | None:
        return a // b if a >= 0 and b > 0 else None


class DivCeilShape(BinaryShape, name="tosa.div_ceil_shape"):
    """The quotient, rounded up."""

    def lane(self, a: int, b: int) -> int | None:
        return (a + b - 1) // b if a >= 0 and b > 0 else None


class ModShape(BinaryShape, name="tosa.mod_shape"):
    """The remainder."""

    def lane(self, a: int, b: int) -> int | None:
        return a % b if a >= 0 and b > 0 else None


class MaxShape(BinaryShape, name="tosa.max_shape"):
    """The greater."""

    def lane(self, a: int, b: int) -> int | None:
        return max(a, b)


class MinShape(BinaryShape, name="tosa.min_shape"):
    """The lesser."""

    def lane(self, a: int, b: int) -> int | None:
        return min(a, b)


class Exp2Shape(UnaryShape, name="tosa.exp2_shape"):
    """2 to this power."""

    def lane(self, a: int, b: int) -> int | None:
        return 1 << a if 0 <= a < 63 else None


class Log2FloorShape(UnaryShape, name="tosa.log2_floor_shape"):
    """The binary logarithm, rounded down."""

    def lane(self, a: int, b: int) -> int | None:
        return a.bit_length() - 1 if a > 0 else None


class Log2CeilShape(UnaryShape, name="tosa.log2_ceil_shape"):
    """The binary logarithm, rounded up."""

    def lane(self, a: int, b: int) -> int | None:
        return (a - 1).bit_length() if a > 0 else None


class ConcatShape(ShapeFunction, name="tosa.concat_shape"):
    """The operands, one after another."""

    input = variadic(Operand(tosa_shape))

    def result_types(self) -> Sequence[Type]:
        return (ShapeType(sum([length(value) for value in self.input])),)

    def verify(self) -> None:
        agree("the length", sum([length(value) for value in self.input]), length(self.result))

    def compute(self, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        return [size for sizes in operands for size in sizes]


class SliceShape(ShapeFunction, ChecksConstants, name="tosa.slice_shape"):
    """`size` positions from `start`."""

    input = Operand(tosa_shape)
    start = Operand(single_i32)
    size = Operand(single_i32)

    def objection(self, position: int, number: float) -> str:
        if position == -1:
            return "" if number == length(self.result) > 0 else f"has a size of {number} for a result of {self.type}"
        if number < 0:
            return "needs a start of at least 0"
        is_past = self.size.splat is not None and number + self.size.splat > length(self.input)
        return f"reaches past the end of {self.input.type}" if is_past else ""

    def compute(self, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        sizes, start, size = operands[0], operands[1][0], operands[2][0]
        return sizes[start : start + size] if start >= 0 and 0 < size <= len(sizes) - start else None


class Dim(ShapeOp, name="tosa.dim"):
    """The size of one axis of a tensor."""

    input1 = Operand(tensor_with_axes)
    axis = IntAttr(i32)

    def result_types(self) -> Sequence[Type]:
        return (ShapeType(1),)

    def verify(self) -> None:
        agree("the length", 1, length(self.result))
        if self.input1.type.is_ranked:
            require_axis(self.axis, self.input1.type)

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        if not 0 <= self.axis < len(x.shape):
            run.undefined(f"has axis {self.axis} for a tensor of rank {len(x.shape)}")
        return run.lanes([x.shape[self.axis]], index)
