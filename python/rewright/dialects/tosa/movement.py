"""Ops that rearrange elements."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import Evaluator, IntAttr, IntsAttr, Lanes, Operand, Result, variadic
from rewright.dialects.tosa.base import (
    Operator,
    TakesShapes,
    agree,
    dims,
    known,
    length,
    require_at_least,
    require_axis,
    require_carried_element,
    require_same_element,
    require_same_rank,
    require_shape,
)
from rewright.dialects.tosa.types import (
    matrix_of_indices,
    single_number,
    tensor,
    tensor_3d,
    tensor_with_axes,
    tosa_shape,
)
from rewright.ir import DYNAMIC, Invalid, Value, i32

INFERRED = -1
"""In a shape operand, a size that follows from the others."""


def _require_length(shape: Value, wanted: int, what: str) -> None:
    if length(shape) != wanted:
        raise Invalid(f"needs {wanted} values for {what}, but has {length(shape)}")


def _per_axis(shape: Lanes, x: Lanes, run: Evaluator, each: int = 1) -> list[int]:
    values: list[int] = shape.to_numpy().tolist()
    if len(values) != each * len(x.shape):
        run.undefined(f"has {len(values)} values for a tensor of rank {len(x.shape)}")
    return values


class Identity(Operator, name="tosa.identity"):
    """The operand."""

    input1 = Operand(tensor)
    result = Result(tensor)

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        if self.type.element != self.input1.type.element:
            run.undefined("changes the element type")
        return x


class Reshape(TakesShapes, name="tosa.reshape"):
    """The same elements, row-major, in another shape. One size may be -1."""

    input1 = Operand(tensor)
    shape = Operand(tosa_shape)
    result = Result(tensor)

    def verify(self) -> None:
        require_same_element([self.input1, self.result])
        sizes, count = known(self.shape), self.input1.type.count
        if sizes is None:
            return
        if sizes.count(INFERRED) > 1:
            raise Invalid("can infer only one size")
        if not self.type.is_ranked:
            return
        require_at_least(INFERRED, [size for size in sizes if size != DYNAMIC], "size")
        require_shape(self.type, [DYNAMIC if size == INFERRED else size for size in sizes])
        if count is None:
            return
        given = math.prod([size for size in sizes if size > 0])
        if self.type.count not in (None, count) or given > count or (given < count and all(s > 0 for s in sizes)):
            raise Invalid(f"cannot reshape {self.input1.type} into {self.type}")

    def meaning(self, x: Lanes, shape: Lanes, *, run: Evaluator) -> Lanes:
        sizes = [max(size, INFERRED) for size in shape.to_numpy().tolist()]
        given, count = abs(math.prod(sizes)), math.prod(x.shape)
        if given != count if INFERRED not in sizes else sizes.count(INFERRED) > 1 or not given or count % given:
            run.undefined(f"cannot reshape {x.shape} into {tuple(sizes)}")
        return x.reshape(sizes)


class Transpose(Operator, name="tosa.transpose"):
    """Axis `i` of the result is axis `perms[i]` of the operand."""

    input1 = Operand(tensor_with_axes)
    perms = IntsAttr(i32)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        source, perms = self.input1.type, self.perms
        require_same_element([self.input1, self.result])
        agree("the rank", len(perms), *[type.rank for type in (source, self.type) if type.is_ranked])
        if sorted(perms) != list(range(len(perms))):
            raise Invalid("needs perms to name each axis once")
        if source.is_ranked:
            require_shape(self.type, [source.shape[axis] for axis in perms])

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        if len(x.shape) != len(self.perms):
            run.undefined(f"has {len(self.perms)} perms for a tensor of rank {len(x.shape)}")
        return x.transpose(self.perms)


class Reverse(Operator, name="tosa.reverse"):
    """Reverses the order along an axis."""

    input1 = Operand(tensor_with_axes)
    axis = IntAttr(i32)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        require_carried_element([self.input1, self.result])
        require_same_rank([self.input1, self.result])
        require_axis(self.axis, self.input1.type)
        require_axis(self.axis, self.type)

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        if self.axis >= len(x.shape):
            run.undefined(f"has axis {self.axis} for a tensor of rank {len(x.shape)}")
        return x[(slice(None),) * self.axis + (slice(None, None, -1),)]


class Concat(Operator, name="tosa.concat"):
    """Joins tensors along an axis."""

    input1 = variadic(Operand(tensor_with_axes))
    axis = IntAttr(i32)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        if not self.input1:
            raise Invalid("needs at least one operand")
        require_same_element([self.input1[0], self.result])
        require_carried_element(self.input1)
        require_same_rank([*self.input1, self.result])
        ranked = [value.type for value in self.input1 if value.type.is_ranked]
        if not ranked:
            return
        require_axis(self.axis, ranked[0])
        joined = []
        for axis in range(ranked[0].rank):
            sizes = [dims(value, ranked[0].rank)[axis] for value in self.input1]
            if axis != self.axis:
                joined.append(agree(f"dimension {axis}", *sizes))
            else:
                joined.append(DYNAMIC if DYNAMIC in sizes else sum(sizes))
        require_shape(self.type, joined)

    def meaning(self, parts: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        import numpy as np

        axis, shapes = self.axis, [part.shape for part in parts]
        if not all(0 <= axis < len(shape) for shape in shapes) or len({s[:axis] + s[axis + 1 :] for s in shapes}) > 1:
            run.undefined(f"cannot join the shapes {shapes} along axis {axis}")
        run.reserve([sum(map(math.prod, shapes))])
        return parts[0].move(lambda *arrays: np.concatenate(arrays, axis), *parts[1:])


class Slice(TakesShapes, name="tosa.slice"):
    """The box of `size` elements from `start`. A size of -1 reaches to the end."""

    input1 = Operand(tensor_with_axes)
    start = Operand(tosa_shape)
    size = Operand(tosa_shape)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        require_carried_element([self.input1, self.result])
        require_same_rank([self.input1, self.result])
        if self.input1.type.is_ranked:
            _require_length(self.start, self.input1.type.rank, "start")
            _require_length(self.size, self.input1.type.rank, "size")

    def meaning(self, x: Lanes, start: Lanes, size: Lanes, *, run: Evaluator) -> Lanes:
        box = []
        for first, count, limit in zip(_per_axis(start, x, run), _per_axis(size, x, run), x.shape):
            end = limit if count == INFERRED else first + count
            if not 0 <= first < end <= limit:
                run.undefined(f"takes {count} elements from position {first} of {limit}")
            box.append(slice(first, end))
        return x[tuple(box)]


class Pad(TakesShapes, name="tosa.pad"):
    """Surrounds a tensor with `pad_const`. `padding` holds the amounts before and after each axis."""

    input1 = Operand(tensor_with_axes)
    padding = Operand(tosa_shape)
    pad_const = Operand(single_number)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        require_carried_element([self.input1, self.pad_const, self.result])
        require_same_rank([self.input1, self.result])
        source, padding = self.input1.type, known(self.padding)
        if padding is None or not source.is_ranked or not self.type.is_ranked:
            return
        _require_length(self.padding, 2 * source.rank, "padding")
        require_at_least(INFERRED, padding, "padding")
        for axis, size in enumerate(source.shape):
            if size != DYNAMIC:
                agree(f"dimension {axis}", size + padding[2 * axis] + padding[2 * axis + 1], self.type.shape[axis])

    def meaning(self, x: Lanes, padding: Lanes, value: Lanes, *, run: Evaluator) -> Lanes:
        amounts = _per_axis(padding, x, run, each=2)
        if min(amounts, default=0) < 0:
            run.undefined("has negative padding")
        shape = [before + size + after for before, size, after in zip(amounts[::2], x.shape, amounts[1::2])]
        run.reserve(shape)
        inside = tuple(slice(before, before + size) for before, size in zip(amounts[::2], x.shape))
        return value.broadcast_to(shape).updated(inside, x)


class Tile(TakesShapes, name="tosa.tile"):
    """Repeats a tensor along each axis."""

    input1 = Operand(tensor_with_axes)
    multiples = Operand(tosa_shape)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        require_carried_element([self.input1, self.result])
        for type in (self.input1.type, self.type):
            if type.is_ranked:
                _require_length(self.multiples, type.rank, "multiples")
        require_at_least(1, [times for times in known(self.multiples) or () if times != INFERRED], "multiple")

    def meaning(self, x: Lanes, multiples: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        times = _per_axis(multiples, x, run)
        if min(times, default=1) < 1:
            run.undefined("has a multiple below 1")
        run.reserve([*times, *x.shape])
        return x.move(lambda array: np.tile(array, times))


def _batch_positions(indices: Lanes, run: Evaluator) -> Lanes:
    return run.lanes([[batch] for batch in range(indices.shape[0])], i32)


class Gather(Operator, name="tosa.gather"):
    """`result[n, w] = values[n, indices[n, w]]`."""

    values = Operand(tensor_3d)
    indices = Operand(matrix_of_indices)
    result = Result(tensor_3d)

    def verify(self) -> None:
        require_carried_element([self.values, self.result])
        values, indices = dims(self.values, 3), dims(self.indices, 2)
        require_shape(self.type, [agree("the batch", values[0], indices[0]), indices[1], values[2]])

    def meaning(self, values: Lanes, indices: Lanes, *, run: Evaluator) -> Lanes:
        if len(values.shape) != 3 or indices.shape[:-1] != values.shape[:1] or not indices.type.is_integer:
            run.undefined(f"cannot index the shape {values.shape} with {indices.type} of the shape {indices.shape}")
        run.reserve([*indices.shape, values.shape[2]])
        return values.take([_batch_positions(indices, run), indices])


class Scatter(Operator, name="tosa.scatter"):
    """`values_in`, with `result[n, indices[n, w]] = input[n, w]`."""

    values_in = Operand(tensor_3d)
    indices = Operand(matrix_of_indices)
    input = Operand(tensor_3d)
    result = Result(tensor_3d)

    def verify(self) -> None:
        require_carried_element([self.values_in, self.input, self.result])
        old, indices, rows, new = (
            dims(self.values_in, 3),
            dims(self.indices, 2),
            dims(self.input, 3),
            dims(self.result, 3),
        )
        agree("the batch", old[0], indices[0], rows[0], new[0])
        agree("the channels", old[2], rows[2], new[2])
        room, written = agree("the rows", old[1], new[1]), agree("the rows written", indices[1], rows[1])
        if room != DYNAMIC and written > room:
            raise Invalid(f"writes {written} rows into {room}")

    def meaning(self, values: Lanes, indices: Lanes, rows: Lanes, *, run: Evaluator) -> Lanes:
        fits = indices.shape[:-1] == values.shape[:1] and rows.shape == (*indices.shape, *values.shape[2:])
        if len(values.shape) != 3 or not fits or not indices.type.is_integer:
            run.undefined(f"cannot write the shape {rows.shape} into {values.shape} at the shape {indices.shape}")
        return values.put([_batch_positions(indices, run), indices], rows)
