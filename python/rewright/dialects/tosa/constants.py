"""Constant tensors and shapes."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Attr, ConstantLike, Result
from rewright.dialects._quantized import storage
from rewright.dialects.tosa.base import Operator, ShapeSource, length
from rewright.dialects.tosa.types import ShapeType, tensor, tosa_shape
from rewright.ir import Invalid, Type, Value, dense, index, tensor_type

ELEMENTS = ("dense", "dense_resource", "dense_strings", "sparse")


class Const(Operator, ConstantLike, name="tosa.const"):
    """A tensor. One of a quantized type is given by its stored integers."""

    values = Attr(*ELEMENTS)
    result = Result(tensor)
    syntax = None

    def result_types(self) -> Sequence[Type]:
        return (self.values.type,)

    def verify(self) -> None:
        given, type = self.values.type, self.type
        same_element = given.element in (type.element, storage(type))
        if not given.is_tensor or not type.is_ranked or given.shape != type.shape or not same_element:
            raise Invalid(f"has values of type {given} for a result of type {type}")


class ConstShape(Operator, ShapeSource, ConstantLike, name="tosa.const_shape"):
    """A list of sizes or offsets."""

    values = Attr("dense")
    result = Result(tosa_shape)

    def result_types(self) -> Sequence[Type]:
        return (ShapeType(self.values.type.count or 0),)

    def verify(self) -> None:
        given, wanted = self.values.type, length(self.result)
        if not given.element.is_index or given.rank != 1:
            raise Invalid(f"needs a list of index values, but has {given}")
        if given.count != wanted and (wanted, given.count) != (0, 1):
            raise Invalid(f"has {given.count} values for a result of type {self.type}")


def const_shape(sizes: Sequence[int]) -> Value:
    """Builds a constant `!tosa.shape`."""
    return ConstShape(dense(sizes, tensor_type([len(sizes)], index)), type=ShapeType(len(sizes))).result
