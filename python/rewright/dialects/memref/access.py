"""Reading and writing buffers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from rewright.define import (
    Address,
    Body,
    BoolAttr,
    Buffer,
    Evaluator,
    IntAttr,
    IntEnumAttr,
    Lanes,
    LoadLike,
    Name,
    Operand,
    Parser,
    Printer,
    Pure,
    Reads,
    Result,
    StoreLike,
    Terminator,
    TypeVariable,
    Writes,
    optional,
    require_types,
    variadic,
)
from rewright.define.constraints import any_memref, ranked_memref
from rewright.dialects._memory import Prefetching, parse_hints
from rewright.dialects._reductions import ATOMIC_KINDS, combine
from rewright.dialects._shapes import (
    could_be_same_shape,
    power_of_two,
    verify_indices,
    verify_same_element,
)
from rewright.dialects._spellings import with_clauses
from rewright.dialects._structured import types_of
from rewright.ir import Invalid, Op, Value, index

M = TypeVariable(ranked_memref)

_HINTS = "oilist(`alignment` `(` $alignment `)` | `nontemporal` `(` $nontemporal `)`)"


class Access(Op):
    """Reaches one element of a memref."""

    memref = Operand(M)
    indices = variadic(Operand(index))

    def address(self) -> Address:
        return Address(self.memref, self.indices)

    def verify(self) -> None:
        verify_indices(self.memref.type, self.indices)


class _Hinted(Op):
    nontemporal = optional(BoolAttr())
    alignment = optional(IntAttr(check=power_of_two))


class _OfValue(Op):
    value = Operand(M.element)


class Load(_Hinted, Access, LoadLike, name="memref.load"):
    """Reads one element."""

    result = Result(M.element)
    syntax = "$memref `[` $indices `]` attr-dict `:` type($memref)"
    later_syntax = with_clauses(syntax, _HINTS)
    bytecode_properties = ("alignment?", "+invariant?", "nontemporal?")

    def meaning(self, memref: Buffer, indices: Sequence[Lanes]) -> Lanes:
        return memref.load(indices)


class Store(_Hinted, Access, _OfValue, StoreLike, name="memref.store"):
    """Writes one element."""

    syntax = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"
    later_syntax = with_clauses(syntax, _HINTS)

    def meaning(self, value: Lanes, memref: Buffer, indices: Sequence[Lanes]) -> None:
        memref.store(value, indices)


class Copy(Reads, Writes, name="memref.copy"):
    """Copies all elements of a memref to another of the same shape."""

    source = Operand(any_memref)
    target = Operand(any_memref)
    syntax = "$source `,` $target attr-dict `:` type($source) `to` type($target)"

    def read_buffers(self) -> Sequence[Value]:
        return (self.source,)

    def written_buffers(self) -> Sequence[Value]:
        return (self.target,)

    def verify(self) -> None:
        verify_same_element(self.source.type, self.target.type)
        if not could_be_same_shape(self.source.type, self.target.type):
            raise Invalid(f"needs one shape for {self.source.type} and {self.target.type}")

    def meaning(self, source: Buffer, target: Buffer, *, run: Evaluator) -> None:
        if source.shape != target.shape:
            run.undefined(f"copies the shape {list(source.shape)} to the shape {list(target.shape)}")
        target.store(source.load())


class _Atomic(Access, Reads, Writes):
    """Replaces an element in one indivisible step. It names no buffer, since it orders the accesses of threads."""

    result = Result(M.element)

    def verify(self) -> None:
        if not (self.type.is_signless or self.type.is_float):
            raise Invalid(f"needs signless integers or floats, but has {self.type}")


class AtomicRMW(_Atomic, _OfValue, name="memref.atomic_rmw"):
    """Combines a value into an element, and gives what the element was."""

    kind = IntEnumAttr(ATOMIC_KINDS)
    syntax = """
        $kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)`
        `->` type($result)
    """

    def verify(self) -> None:
        # MLIR leaves these three unchecked.
        if self.kind not in ("assign", "maxnumf", "minnumf") and self.kind.endswith("f") != self.type.is_float:
            raise Invalid(f"cannot apply '{self.kind}' to {self.type}")

    def meaning(self, value: Lanes, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        if self.kind.endswith("f") and not self.type.is_float:
            run.unsupported(f"applies '{self.kind}' to integers")
        old = memref.load(indices)
        memref.store(combine(self.kind, old, value), indices)
        return old


class AtomicYield(Pure, Terminator, name="memref.atomic_yield"):
    """Gives the new value of an element."""

    value = Operand()
    parents = ("memref.generic_atomic_rmw",)
    syntax = "$value attr-dict `:` type($value)"


class GenericAtomicRMW(_Atomic, name="memref.generic_atomic_rmw"):
    """Replaces an element by what a region makes of it, and gives what it was."""

    body = Body(terminator="memref.atomic_yield")
    syntax = "$memref `[` $indices `]` `:` type($memref) $body attr-dict"

    def verify(self) -> None:
        require_types(self.body.arguments, (self.type,), "its body's arguments")
        require_types(self.body.entry.terminator.operands, (self.type,), "its new value")
        if not all(op.is_pure for op in self.body.entry.ops):
            raise Invalid("can only hold ops without side effects")

    def meaning(self, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        old = memref.load(indices)
        memref.store(run.region(self.body, [old])[0], indices)
        return old


def _parse_element(p: Parser) -> tuple[Name, tuple[Value, ...]]:
    """`%memref[%i, %j]`."""
    memref = p.operand()
    p.expect("[")
    indices = p.resolve_all(p.operands(), index)
    p.expect("]")
    return memref, indices


class Prefetch(Prefetching, Access, name="memref.prefetch"):
    """Hints that an element will soon be needed."""

    def has_custom_form(self) -> bool:
        """MLIR prints attributes here that it cannot read."""
        return not self.attributes.value

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name, indices = _parse_element(p)
        hints = parse_hints(p)
        attributes = p.attributes()
        p.expect(":")
        return cls(p.resolve(name, p.type()), indices, *hints, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.memref, "[", self.indices, "]")
        self.print_hints(p)


class DmaStart(Reads, Writes, name="memref.dma_start"):
    """Starts to copy a number of elements between memrefs, perhaps with a stride, under a tag."""

    operands = variadic(Operand())

    def parts(self) -> list[Sequence[Value]]:
        """The source, the target, the count, the tag and the stride. Each memref is followed by its indices."""
        parts: list[Sequence[Value]] = []
        rest = self.operands
        for is_memref in (True, True, False, True):
            if not rest or ranked_memref(rest[0].type) != is_memref:
                raise Invalid("needs a source, a target, a count and a tag, and indices after each memref")
            end = 1 + rest[0].type.rank if is_memref else 1
            parts.append(rest[:end])
            rest = rest[end:]
        return [*parts, rest]

    def has_custom_form(self) -> bool:
        """MLIR prints attributes here that it cannot read."""
        return not self.attributes.value

    @classmethod
    def parse(cls, p: Parser) -> Self:
        source, source_indices = _parse_element(p)
        p.expect(",")
        target, target_indices = _parse_element(p)
        p.expect(",")
        count = p.resolve(p.operand(), index)
        p.expect(",")
        tag, tag_indices = _parse_element(p)
        stride = p.resolve_all(p.operands(), index) if p.accept(",") else ()
        attributes = p.attributes()
        p.expect(":")
        memrefs = p.resolve_all([source, target, tag], p.types())
        operands = [memrefs[0], *source_indices, memrefs[1], *target_indices, count, memrefs[2], *tag_indices, *stride]
        return cls(operands, attributes=attributes)

    def print(self, p: Printer) -> None:
        source, target, count, tag, stride = self.parts()
        p.write(" ", source[0], "[", source[1:], "], ", target[0], "[", target[1:], "], ", count)
        p.write(", ", tag[0], "[", tag[1:], "]", ", " if stride else "", stride)
        p.attributes(self)
        p.write(" : ", types_of([source[0], target[0], tag[0]]))

    def verify(self) -> None:
        source, target, count, tag, stride = self.parts()
        verify_indices(tag[0].type, tag[1:])
        if len(stride) not in (0, 2):
            raise Invalid("needs both a stride and a number of elements for each stride, or neither")
        if not all(value.type.is_index for value in [*source[1:], *target[1:], *count, *tag[1:], *stride]):
            raise Invalid("needs indices, counts and strides of type index")


class DmaWait(Access, Reads, Writes, name="memref.dma_wait"):
    """Waits for the copy whose tag is an element of a memref."""

    num_elements = Operand(index)
    syntax = "$memref `[` $indices `]` `,` $num_elements attr-dict `:` type($memref)"
