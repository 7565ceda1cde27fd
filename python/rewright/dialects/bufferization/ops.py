"""The ops of the bufferization dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from rewright.define import (
    Allocates,
    Attr,
    Buffer,
    Evaluator,
    Frees,
    Lanes,
    OnlyOnBuffers,
    Operand,
    Reads,
    Result,
    TypeVariable,
    UnitAttr,
    Writes,
    optional,
    variadic,
)
from rewright.define.constraints import any_memref, any_tensor
from rewright.dialects._shapes import (
    check_shape,
    could_be_same_shape,
    evaluate,
    tensor_or_memref,
    verify_count,
    verify_same_element,
)
from rewright.dialects._spellings import with_clauses
from rewright.ir import DYNAMIC, Invalid, Type, Value, i1, index, tensor_type

T = TypeVariable(any_tensor)

_SIZES = "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?"


def _verify_holds(buffer: Type, tensor: Type) -> None:
    verify_same_element(buffer, tensor)
    if buffer.is_ranked != tensor.is_ranked or buffer.shape != tensor.shape:
        raise Invalid(f"needs one shape for {buffer} and {tensor}")


class AllocTensor(Allocates, name="bufferization.alloc_tensor"):
    """A tensor that will have a buffer of its own. Without `copy` its contents are not specified."""

    dynamic_sizes = variadic(Operand(index))
    copy = optional(Operand(T))
    size_hint = optional(Operand(index))
    memory_space = optional(Attr())
    result = Result(T)
    syntax = f"{_SIZES} attr-dict `:` type($result)"
    later_syntax = with_clauses(syntax, "` ` `<` `{` `memory_space` `=` $memory_space `}` `>`")

    def verify(self) -> None:
        needed = self.type.shape.count(DYNAMIC) if self.copy is None else 0
        verify_count(len(self.dynamic_sizes), needed, "dynamic sizes")

    def meaning(self, sizes: Sequence[Lanes], copy: Lanes | None, size_hint: Lanes | None, *, run: Evaluator) -> Lanes:
        if copy is not None:
            return copy
        shape = evaluate(sizes, self.type.shape)
        check_shape(run, shape, self.type)
        return run.poison(self.type, shape)


class DeallocTensor(Writes, name="bufferization.dealloc_tensor"):
    """Frees the buffer that a tensor will have."""

    tensor = Operand(any_tensor)
    syntax = "$tensor attr-dict `:` type($tensor)"

    def meaning(self, tensor: Lanes) -> None:
        return None


class Clone(Reads, Allocates, name="bufferization.clone"):
    """New memory with the same contents."""

    input = Operand(any_memref)
    output = Result(any_memref)
    syntax = "$input attr-dict `:` type($input) `to` type($output)"

    def result_types(self) -> Sequence[Type]:
        return (self.input.type,)

    def read_buffers(self) -> Sequence[Value]:
        return (self.input,)

    def meaning(self, input: Buffer, *, run: Evaluator) -> Buffer:
        return run.buffer(input.load())


# It names no buffer, since after bufferization the tensor is a reference to it.
class ToTensor(Reads, name="bufferization.to_tensor"):
    """What a buffer holds now."""

    buffer = Operand(any_memref)
    restrict = UnitAttr()
    writable = UnitAttr()
    result = Result(any_tensor)
    syntax = """
        $buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)
    """

    def result_types(self) -> Sequence[Type]:
        buffer = self.buffer.type
        return (tensor_type(buffer.shape if buffer.is_ranked else None, buffer.element),)

    def verify(self) -> None:
        _verify_holds(self.buffer.type, self.type)

    def meaning(self, buffer: Buffer) -> Lanes:
        return buffer.load()


class ToBuffer(Allocates, name="bufferization.to_buffer"):
    """A buffer that holds a tensor. Two of one tensor are never merged, since programs write to them."""

    tensor = Operand(any_tensor)
    read_only = UnitAttr()
    buffer = Result(any_memref)
    syntax = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"

    def new_buffers(self) -> Sequence[Value]:
        """Bufferization gives it the memory of the tensor, which others may have too."""
        return ()

    def verify(self) -> None:
        _verify_holds(self.type, self.tensor.type)

    def meaning(self, tensor: Lanes, *, run: Evaluator) -> Buffer:
        return run.buffer(tensor)


class MaterializeInDestination(Reads, Writes, OnlyOnBuffers, name="bufferization.materialize_in_destination"):
    """Puts a tensor into a buffer, or into the one that another tensor will have."""

    source = Operand(any_tensor)
    dest = Operand(tensor_or_memref)
    restrict = UnitAttr()
    writable = UnitAttr()
    results = variadic(Result(any_tensor))
    syntax = """
        $source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict
        `:` functional-type(operands, results)
    """

    def result_types(self) -> Sequence[Type]:
        return [self.dest.type] if self.dest.type.is_tensor else []

    def read_buffers(self) -> Sequence[Value]:
        return ()

    def written_buffers(self) -> Sequence[Value]:
        return (self.dest,)

    def verify(self) -> None:
        source, dest = self.source.type, self.dest.type
        verify_same_element(source, dest)
        if source.is_ranked != dest.is_ranked or not could_be_same_shape(source, dest):
            raise Invalid(f"needs one shape for {source} and {dest}")
        if [result.type for result in self.results] != self.result_types():
            raise Invalid("needs one result of its destination's type if that is a tensor, and none otherwise")
        if self.writable != dest.is_memref or (self.restrict and dest.is_tensor):
            raise Invalid("needs 'writable' with a memref, and neither that nor 'restrict' with a tensor")

    def meaning(self, source: Lanes, dest: Lanes | Buffer, *, run: Evaluator) -> Lanes | None:
        if source.shape != dest.shape:
            run.undefined(f"puts the shape {list(source.shape)} into the shape {list(dest.shape)}")
        if self.dest.type.is_tensor:
            return source
        cast(Buffer, dest).store(source)
        return None


class Dealloc(Frees, name="bufferization.dealloc"):
    """Frees each allocation once whose condition holds, unless it is retained. The results say which were spared."""

    memrefs = variadic(Operand(any_memref))
    conditions = variadic(Operand(i1))
    retained = variadic(Operand(any_memref))
    results = variadic(Result(i1))
    syntax = """
        (` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
        (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict
    """

    def freed_buffers(self) -> Sequence[Value]:
        return self.memrefs

    def result_types(self) -> list[Type]:
        return [i1 for _ in self.retained]

    def verify(self) -> None:
        verify_count(len(self.conditions), len(self.memrefs), "conditions")
        verify_count(len(self.results), len(self.retained), "results")

    def meaning(
        self, memrefs: Sequence[Buffer], conditions: Sequence[Lanes], retained: Sequence[Buffer], *, run: Evaluator
    ) -> list[Lanes]:
        owned = [memref.base for memref, condition in zip(memrefs, conditions) if condition.to_int()]
        spared = [memref.base for memref in retained]
        results = [run.lanes(int(any(base.overlaps(other) for other in owned)), i1) for base in spared]
        for base in owned:
            if not any(base.overlaps(other) for other in spared):
                spared.append(base)
                base.free()
        return results
