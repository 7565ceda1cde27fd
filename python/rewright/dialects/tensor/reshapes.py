"""Giving the same elements another type or shape."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    ArrayAttr,
    Evaluator,
    IntAttr,
    IntsAttr,
    Lanes,
    Operand,
    Pure,
    Result,
    Speculatable,
    variadic,
)
from rewright.define.constraints import any_tensor, compatible_shapes, integer_or_index, ranked_tensor
from rewright.define.directives import MixedList
from rewright.dialects._shapes import (
    check_reshape,
    check_shape,
    collapsed_shape,
    could_be_same_shape,
    evaluate,
    lists_of_axes,
    only_forgets,
    verify_count,
    verify_groups,
    verify_same_element,
)
from rewright.dialects.tensor.shapes import merge_shapes
from rewright.ir import DYNAMIC, Invalid, Type, index


def tensor_of_bits(type: Type) -> bool:
    return type.is_tensor and (type.element.is_integer or type.element.is_float)


def list_of_sizes(type: Type) -> bool:
    return type.is_tensor and type.rank == 1 and integer_or_index(type.element)


class _Retyping(Pure, Speculatable):
    source = Operand(any_tensor)
    dest = Result(any_tensor)
    syntax = "$source attr-dict `:` type($source) `to` type($dest)"

    def is_speculatable(self) -> bool:
        return only_forgets(self.source.type, self.type)

    def verify(self) -> None:
        if not could_be_same_shape(self.source.type, self.type):
            raise Invalid(f"cannot change the shape, from {self.source.type} to {self.type}")


class Cast(_Retyping, name="tensor.cast"):
    """The same tensor under a type that knows more or less of its shape. A wrong claim is undefined behaviour."""

    def result_name(self) -> str:
        return "cast"

    def verify(self) -> None:
        verify_same_element(self.source.type, self.type)

    def meaning(self, source: Lanes, *, run: Evaluator) -> Lanes:
        check_shape(run, source.shape, self.type)
        return source


class Bitcast(_Retyping, name="tensor.bitcast"):
    """The same bits as another element type."""

    source = Operand(tensor_of_bits)
    dest = Result(tensor_of_bits)

    def verify(self) -> None:
        if self.source.type.width != self.type.width:
            raise Invalid(f"needs one width for {self.source.type.element} and {self.type.element}")

    def meaning(self, source: Lanes, *, run: Evaluator) -> Lanes:
        check_shape(run, source.shape, self.type)
        return source.bitcast(self.type.element)


def _reshaped(run: Evaluator, source: Lanes, shape: Sequence[int], type: Type) -> Lanes:
    check_reshape(run, source.shape, shape, type)
    return source.reshape(shape)


class Reshape(Pure, name="tensor.reshape"):
    """The same elements, row-major, in a shape that is given at run time."""

    source = Operand(any_tensor)
    shape = Operand(list_of_sizes)
    result = Result(any_tensor)
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"

    def result_name(self) -> str:
        return "reshape"

    def verify(self) -> None:
        source, result = self.source.type, self.type
        verify_same_element(source, result)
        if source.is_static and result.is_static and source.count != result.count:
            raise Invalid(f"needs as many elements in {result} as in {source}")
        if result.is_ranked and self.shape.type.shape[0] != result.rank:
            raise Invalid(f"needs a shape of {result.rank} sizes, but has {self.shape.type}")

    def meaning(self, source: Lanes, shape: Lanes, *, run: Evaluator) -> Lanes:
        return _reshaped(run, source, [shape[axis].to_int() for axis in range(shape.shape[0])], self.type)


class Regrouping(Pure):
    """Each dimension of the type of lower rank stands for a group of neighbouring dimensions of the other."""

    src = Operand(any_tensor)
    reassociation = ArrayAttr(check=lists_of_axes)
    result = Result(any_tensor)

    @property
    def groups(self) -> list[list[int]]:
        """The reassociation, as numbers."""
        return [[axis.value for axis in group.value] for group in self.reassociation]


class CollapseShape(Regrouping, Speculatable, name="tensor.collapse_shape"):
    """Merges each group of dimensions into one."""

    syntax = "$src $reassociation attr-dict `:` type($src) `into` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (self.src.type.with_shape(collapsed_shape(self.src.type.shape, self.groups)),)

    def result_name(self) -> str:
        return "collapsed"

    def verify(self) -> None:
        verify_groups(self.groups, self.src.type, self.type)

    def meaning(self, src: Lanes, *, run: Evaluator) -> Lanes:
        return _reshaped(run, src, collapsed_shape(src.shape, self.groups), self.type)


class ExpandShape(Regrouping, Speculatable, name="tensor.expand_shape"):
    """Splits each dimension into a group."""

    output_shape = variadic(Operand(index))
    static_output_shape = IntsAttr()
    directives = (MixedList,)
    syntax = (
        "$src $reassociation `output_shape` custom<MixedList>($output_shape, $static_output_shape) attr-dict "
        "`:` type($src) `into` type($result)"
    )

    def result_types(self) -> Sequence[Type]:
        return (self.src.type.with_shape(self.static_output_shape),)

    def is_speculatable(self) -> bool:
        return self.type.is_static and self.static_output_shape == self.type.shape

    def result_name(self) -> str:
        return "expanded"

    def verify(self) -> None:
        verify_groups(self.groups, self.type, self.src.type)
        verify_count(len(self.static_output_shape), self.type.rank, "output sizes")
        verify_count(len(self.output_shape), self.static_output_shape.count(DYNAMIC), "dynamic output sizes")

    def meaning(self, src: Lanes, output_shape: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        shape = merge_shapes(self.type.shape, evaluate(output_shape, self.static_output_shape))
        if collapsed_shape(shape, self.groups) != list(src.shape):
            run.undefined(f"cannot expand the shape {list(src.shape)} to {shape}")
        return _reshaped(run, src, shape, self.type)


class Concat(Pure, Speculatable, name="tensor.concat"):
    """Joins tensors along one dimension."""

    dim = IntAttr()
    inputs = variadic(Operand(ranked_tensor))
    result = Result(ranked_tensor)
    syntax = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"

    def result_types(self) -> Sequence[Type]:
        if not self.inputs or not all(0 <= self.dim < input.type.rank for input in self.inputs):
            raise Invalid(f"needs inputs that have a dimension {self.dim}")
        return (self.inputs[0].type.with_shape(self.joined_shape()),)

    def is_speculatable(self) -> bool:
        return all(input.type.is_static for input in self.inputs)

    def result_name(self) -> str:
        return "concat"

    def joined_shape(self) -> list[int]:
        """What the inputs' types say of the result's shape."""
        shape = [DYNAMIC for _ in self.inputs[0].type.shape]
        lengths: list[int] = []
        for input in self.inputs:
            sizes = list(input.type.shape)
            lengths.append(sizes[self.dim])
            sizes[self.dim] = DYNAMIC
            if not compatible_shapes(shape, sizes):
                raise Invalid(f"has {input.type}, which differs from an earlier input outside dimension {self.dim}")
            shape = merge_shapes(shape, sizes)
        shape[self.dim] = DYNAMIC if DYNAMIC in lengths else sum(lengths)
        return shape

    def verify(self) -> None:
        if not self.inputs:
            raise Invalid("needs at least one input")
        if not 0 <= self.dim < self.type.rank:
            raise Invalid(f"joins along dimension {self.dim}, which {self.type} does not have")
        for input in self.inputs:
            verify_same_element(input.type, self.type)
            verify_count(input.type.rank, self.type.rank, "dimensions in an input")
        if not compatible_shapes(self.joined_shape(), self.type.shape):
            raise Invalid(f"has type {self.type}, but its inputs make {self.type.with_shape(self.joined_shape())}")

    def meaning(self, inputs: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        import numpy as np

        axis, shape = self.dim, list(inputs[0].shape)
        if len({input.shape[:axis] + input.shape[axis + 1 :] for input in inputs}) > 1:
            run.undefined(f"has inputs that differ outside dimension {axis}")
        shape[axis] = sum(input.shape[axis] for input in inputs)
        check_shape(run, shape, self.type)
        run.reserve(shape)
        return inputs[0].move(lambda *arrays: np.concatenate(arrays, axis), *inputs[1:])
