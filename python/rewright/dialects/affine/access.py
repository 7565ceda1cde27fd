"""Ops that reach memory at affine subscripts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from rewright.define import (
    Address,
    Attr,
    Buffer,
    Evaluator,
    Lanes,
    LoadLike,
    Operand,
    Parser,
    Printer,
    Reads,
    Result,
    StoreLike,
    Writes,
    variadic,
)
from rewright.define.constraints import ranked_memref
from rewright.dialects._memory import Prefetching, parse_hints
from rewright.dialects._shapes import vector_with_dimensions, verify_indices
from rewright.dialects._structured import types_of
from rewright.dialects.affine.expressions import run_on_lanes, run_on_scalars
from rewright.dialects.affine.operands import (
    can_spell,
    is_in_unknown_op,
    is_valid_dim,
    parse_subscripts,
    print_subscripts,
    verify_count,
    verify_operands,
)
from rewright.ir import AffineMap, Attribute, Invalid, Op, Type, Value, index


class Access(Op):
    """Reaches the place in a memref that a map of its indices gives."""

    memref = Operand(ranked_memref)
    map = Attr("affine_map")
    indices = variadic(Operand(index))

    def address(self) -> Address:
        return Address(self.memref, self.indices, self.map)

    def has_custom_form(self) -> bool:
        return can_spell(self.map.results, self.map.dims, self.indices)

    def print_place(self, p: Printer) -> None:
        print_subscripts(p, self.memref, self.map, self.indices)
        p.attributes(self, ("map",))
        p.write(" : ", self.memref.type)

    def verify(self) -> None:
        verify_indices(self.memref.type, self.map.results)
        verify_count(self.map, self.indices)

    def verify_data(self, type: Type) -> None:
        verify_operands(self, self.map, self.indices)
        if type != self.memref.type.element:
            raise Invalid(f"moves elements of type {type}, but its memref holds {self.memref.type.element}")

    def place(self, indices: Sequence[Lanes], run: Evaluator) -> list[Lanes]:
        return [run_on_lanes(expr, self.map.dims, indices, run) for expr in self.map.results]

    def window(self, memref: Buffer, indices: Sequence[Lanes], vector: Type, run: Evaluator) -> Buffer:
        """The lanes of a vector, which follow one another along the last axis."""
        if vector.rank != 1 or not vector.is_static or not memref.shape:
            run.unsupported("only runs on vectors of one fixed dimension")
        *row, first = place = run_on_scalars(self.map, indices, run)
        last = first + vector.shape[0]
        if not all(0 <= at < size for at, size in zip(place, memref.shape)) or last > memref.shape[-1]:
            run.undefined("goes out of bounds")
        return memref.view(lambda array: array[(*row, slice(first, last))])


def _parse_place(p: Parser) -> tuple[Value, AffineMap, Sequence[Value], Attribute]:
    """`%memref[subscripts] {attributes} : type`."""
    name, map, indices = parse_subscripts(p)
    attributes = p.attributes()
    p.expect(":")
    return p.resolve(name, p.type()), map, indices, attributes


def _parse_vector_type(p: Parser) -> Type:
    p.expect(",")
    return p.type()


class Load(Access, LoadLike, name="affine.load"):
    """Reads one element."""

    result = Result()
    bytecode_properties = ("+alignment?", "map")

    def result_types(self) -> tuple[Type, ...]:
        return (self.memref.type.element,)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        memref, map, indices, attributes = _parse_place(p)
        return cls(memref, map, indices, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ")
        self.print_place(p)

    def verify(self) -> None:
        self.verify_data(self.type)

    def meaning(self, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return memref.load(self.place(indices, run))


class VectorLoad(Access, LoadLike, name="affine.vector_load"):
    """Reads consecutive elements as a vector."""

    result = Result(vector_with_dimensions)
    bytecode_properties = ("+alignment?", "map")

    @classmethod
    def parse(cls, p: Parser) -> Self:
        memref, map, indices, attributes = _parse_place(p)
        return cls(memref, map, indices, type=_parse_vector_type(p), attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ")
        self.print_place(p)
        p.write(", ", self.type)

    def verify(self) -> None:
        self.verify_data(self.type.element)

    def meaning(self, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return self.window(memref, indices, self.type, run).load()


class _Storing(StoreLike):
    value = Operand()


class Store(Access, _Storing, name="affine.store"):
    """Writes one element."""

    bytecode_properties = ("+alignment?", "map")

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name = p.operand()
        p.expect(",")
        memref, map, indices, attributes = _parse_place(p)
        return cls(p.resolve(name, memref.type.element), memref, map, indices, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.value, ", ")
        self.print_place(p)

    def verify(self) -> None:
        self.verify_data(self.value.type)

    def meaning(self, value: Lanes, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> None:
        memref.store(value, self.place(indices, run))


class VectorStore(Access, _Storing, name="affine.vector_store"):
    """Writes a vector to consecutive elements."""

    value = Operand(vector_with_dimensions)
    bytecode_properties = ("+alignment?", "map")

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name = p.operand()
        p.expect(",")
        memref, map, indices, attributes = _parse_place(p)
        return cls(p.resolve(name, _parse_vector_type(p)), memref, map, indices, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.value, ", ")
        self.print_place(p)
        p.write(", ", self.value.type)

    def verify(self) -> None:
        self.verify_data(self.value.type.element)

    def meaning(self, value: Lanes, memref: Buffer, indices: Sequence[Lanes], *, run: Evaluator) -> None:
        self.window(memref, indices, self.value.type, run).store(value)


def _verify_loosely(op: Op, indices: Sequence[Value]) -> None:
    """Prefetches and transfers take any dimension as a symbol too."""
    if not all(is_valid_dim(value) for value in indices) and not is_in_unknown_op(op):
        raise Invalid("has an index that is neither a valid dimension nor a valid symbol")


class Prefetch(Prefetching, Access, name="affine.prefetch"):
    """Hints that an element will soon be needed."""

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name, map, indices = parse_subscripts(p)
        hints = parse_hints(p)
        attributes = p.attributes()
        p.expect(":")
        return cls(p.resolve(name, p.type()), map, indices, *hints, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ")
        print_subscripts(p, self.memref, self.map, self.indices)
        self.print_hints(p)

    def verify(self) -> None:
        _verify_loosely(self, self.indices)


class _Dma(Reads, Writes):
    """Its operands are memrefs, each followed by its indices, and then counts. MLIR does not declare its maps."""

    operands = variadic(Operand())
    map_names: ClassVar[tuple[str, ...]]
    counts: ClassVar[tuple[int, ...]]
    """How many operands may follow the last memref's indices."""

    def parts(self) -> tuple[list[tuple[Value, AffineMap, Sequence[Value]]], Sequence[Value]]:
        """Each memref with its map and indices, and the remaining operands."""
        places: list[tuple[Value, AffineMap, Sequence[Value]]] = []
        rest = self.operands
        for name in self.map_names:
            map = self.attribute(name)
            if not isinstance(map, AffineMap):
                raise Invalid(f"needs an affine map as its attribute '{name}'")
            if not rest or not ranked_memref(rest[0].type):
                raise Invalid(f"needs a memref operand for its map '{name}'")
            end = 1 + map.dims + map.symbols
            places.append((rest[0], map, rest[1:end]))
            rest = rest[end:]
        return places, rest

    def has_custom_form(self) -> bool:
        """MLIR prints attributes here that it cannot read."""
        is_bare = all(name in self.map_names for name in self.attributes.value)
        return is_bare and all(can_spell(map.results, map.dims, indices) for _, map, indices in self.parts()[0])

    @classmethod
    def parse(cls, p: Parser) -> Self:
        places = []
        for _ in cls.map_names:
            places.append(parse_subscripts(p))
            p.expect(",")
        counts = p.resolve_all(p.operands(), index)
        attributes = dict(p.attributes().value)
        p.expect(":")
        memrefs = p.resolve_all([place[0] for place in places], p.types())
        operands: list[Value] = []
        for name, memref, place in zip(cls.map_names, memrefs, places):
            attributes[name] = place[1]
            operands += [memref, *place[2]]
        return cls([*operands, *counts], attributes=attributes)

    def print(self, p: Printer) -> None:
        places, counts = self.parts()
        for memref, map, indices in places:
            p.write(" ")
            print_subscripts(p, memref, map, indices)
            p.write(",")
        p.write(" ", counts)
        p.attributes(self, self.map_names)
        p.write(" : ", types_of([place[0] for place in places]))

    def verify(self) -> None:
        places, counts = self.parts()
        if len(counts) not in self.counts:
            raise Invalid("has the wrong number of operands for its maps")
        for place in places:
            _verify_loosely(self, place[2])


class DmaStart(_Dma, name="affine.dma_start"):
    """Starts to copy a number of elements between memrefs, perhaps with a stride, under a tag."""

    map_names, counts = ("src_map", "dst_map", "tag_map"), (1, 3)
    bytecode_properties = ("+dst_map", "+src_map", "+tag_map")


class DmaWait(_Dma, name="affine.dma_wait"):
    """Waits for the copy that has a tag."""

    map_names, counts = ("tag_map",), (1,)
    bytecode_properties = ("+tag_map",)
