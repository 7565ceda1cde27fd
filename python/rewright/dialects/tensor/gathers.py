"""Reading and writing the parts of a tensor that another tensor lists."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Evaluator, IntsAttr, Lanes, Operand, Pure, Result, UnitAttr
from rewright.define.constraints import integer_or_index, ranked_tensor
from rewright.dialects._shapes import check_shape
from rewright.ir import Invalid, Type


def tensor_of_indices(type: Type) -> bool:
    return ranked_tensor(type) and integer_or_index(type.element)


def _parts_shape(whole: Sequence[int], indices: Sequence[int], dims: Sequence[int], keep: bool) -> list[int]:
    """One part for each row of indices. A dimension that they address has size 1 if it is kept at all."""
    return [
        *indices[:-1],
        *(1 if axis in dims else size for axis, size in enumerate(whole) if keep or axis not in dims),
    ]


def _verify_parts(whole: Type, indices: Type, dims: Sequence[int], parts: Type) -> None:
    if not dims or list(dims) != sorted(set(dims)) or dims[0] < 0 or dims[-1] >= whole.rank:
        raise Invalid(f"needs one or more dimensions of {whole}, in increasing order")
    if not indices.rank or indices.shape[-1] != len(dims):
        raise Invalid(f"needs rows of {len(dims)} indices, but has {indices}")
    allowed = [whole.with_shape(_parts_shape(whole.shape, indices.shape, dims, keep)) for keep in (True, False)]
    if parts not in allowed:
        raise Invalid(f"has {parts}, but needs {allowed[0]} or {allowed[1]}")


def _addressed_first(dims: Sequence[int], rank: int) -> list[int]:
    return [*dims, *(axis for axis in range(rank) if axis not in dims)]


def _columns(indices: Lanes) -> list[Lanes]:
    return [indices[..., column] for column in range(indices.shape[-1])]


class Gather(Pure, name="tensor.gather"):
    """For each row of `indices`, the part of `source` that lies there in `gather_dims`."""

    source = Operand(ranked_tensor)
    indices = Operand(tensor_of_indices)
    gather_dims = IntsAttr()
    unique = UnitAttr()
    result = Result(ranked_tensor)
    syntax = (
        "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict "
        "`:` functional-type(operands, results)"
    )

    def result_name(self) -> str:
        return "gather"

    def verify(self) -> None:
        _verify_parts(self.source.type, self.indices.type, self.gather_dims, self.type)

    def meaning(self, source: Lanes, indices: Lanes, *, run: Evaluator) -> Lanes:
        dims, rank = self.gather_dims, len(source.shape)
        shape = _parts_shape(source.shape, indices.shape, dims, keep=self.type.rank == len(indices.shape) - 1 + rank)
        run.reserve(shape)
        return source.transpose(_addressed_first(dims, rank)).take(_columns(indices)).reshape(shape)


class Scatter(Pure, name="tensor.scatter"):
    """`dest`, with the parts that `gather` would read replaced by those of `source`. No row may repeat."""

    source = Operand(ranked_tensor)
    dest = Operand(ranked_tensor)
    indices = Operand(tensor_of_indices)
    scatter_dims = IntsAttr()
    unique = UnitAttr()
    result = Result(ranked_tensor)
    syntax = (
        "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict "
        "`:` functional-type(operands, results)"
    )

    def result_types(self) -> Sequence[Type]:
        return (self.dest.type,)

    def result_name(self) -> str:
        return "scatter"

    def verify(self) -> None:
        if not self.unique:
            raise Invalid("needs the promise `unique`")
        _verify_parts(self.dest.type, self.indices.type, self.scatter_dims, self.source.type)

    def meaning(self, source: Lanes, dest: Lanes, indices: Lanes, *, run: Evaluator) -> Lanes:
        import numpy as np

        dims, rank = self.scatter_dims, len(dest.shape)
        shapes = [_parts_shape(dest.shape, indices.shape, dims, keep) for keep in (True, False)]
        if list(source.shape) not in shapes:
            run.undefined(f"has a source of shape {list(source.shape)} for parts of shape {shapes[1]}")
        rows = indices.to_numpy().reshape(-1, len(dims)).tolist()
        if len(set(map(tuple, rows))) < len(rows):
            run.undefined("writes an element twice")
        if dest.type != self.type.element:
            run.unsupported("changes the element type")
        check_shape(run, dest.shape, self.type)
        order = _addressed_first(dims, rank)
        written = dest.transpose(order).put(_columns(indices), source.reshape(shapes[1]))
        return written.transpose(np.argsort(order).tolist())
