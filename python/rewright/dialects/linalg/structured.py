"""What all structured ops share, and `linalg.generic`, which spells everything out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self, cast

from rewright.define import (
    ArrayAttr,
    Body,
    Contextual,
    Enum,
    Evaluator,
    IntAttr,
    Lanes,
    OnlyOnBuffers,
    Operand,
    Parser,
    Printer,
    Pure,
    Reads,
    RecursiveEffects,
    Result,
    Speculatable,
    StrAttr,
    Terminator,
    Writes,
    optional,
    require_types,
    variadic,
)
from rewright.define.constraints import ranked_tensor
from rewright.dialects._indexing import affine_maps, parse_more_attributes, parse_traits, ranked_tensor_or_memref
from rewright.dialects.linalg.loops import loop_sizes, misfit, run_loops
from rewright.ir import (
    DYNAMIC,
    AffineMap,
    Attribute,
    Block,
    Invalid,
    Op,
    Type,
    Value,
    affine_dim,
    affine_map,
    attribute,
    index,
)

ITERATOR = Enum("linalg.iterator_type", ("parallel", "reduction"))
PARALLEL = ITERATOR.cases["parallel"]
"""The iterator type of a loop whose iterations are independent."""
REDUCTION = ITERATOR.cases["reduction"]
"""The iterator type of a loop whose iterations are combined into one result."""
_NO_ATTRIBUTES = attribute({})


def iterator_kinds(attributes: Sequence[Attribute]) -> bool:
    return all(attribute in (PARALLEL, REDUCTION) for attribute in attributes)


def scalar_of(type: Type) -> Type:
    """What a body sees of an operand. A vector is not looked into."""
    return type if type.is_vector else type.element


def shape_of(type: Type) -> tuple[int, ...]:
    return () if type.is_vector else type.shape


def projection(count: int, loops: Sequence[int]) -> AffineMap:
    """The indexing map that lists these of `count` loops."""
    return _projection(count, tuple(loops))


@lru_cache(maxsize=1024)
def _projection(count: int, loops: tuple[int, ...]) -> AffineMap:
    return affine_map(count, 0, [affine_dim(loop) for loop in loops])


def identity(count: int) -> AffineMap:
    return projection(count, range(count))


def parse_group(p: Parser, keyword: str) -> tuple[Value, ...]:
    """`ins(%a, %b : T, U)`, if it is there."""
    if not p.accept(keyword):
        return ()
    p.expect("(")
    names = p.operands()
    types = p.types() if p.accept(":") else ()
    p.expect(")")
    return p.resolve_all(names, types)


def print_group(p: Printer, opening: str, values: Sequence[Value]) -> None:
    if len(values) == 1:
        p.write(opening, values, " : ", values[0].type, ")")
    elif values:
        p.write(opening, values, " : ", [value.type for value in values], ")")


class DestinationStyle(Op):
    """Writes into its last operands if they are buffers, and gives an updated copy of each that is a tensor."""

    def destinations(self) -> Sequence[Value]:
        return self.operands[-1:]

    def result_types(self) -> list[Type]:
        return [value.type for value in self.destinations() if value.type.is_tensor]

    def verify(self) -> None:
        require_types(
            self.results, [value.type for value in self.destinations() if value.type.is_tensor], "its results"
        )

    def deliver(self, destinations: Sequence[Any], contents: Sequence[Lanes]) -> list[Lanes]:
        """The results of a meaning that computed these contents."""
        for destination, lanes in zip(destinations, contents):
            if not isinstance(destination, Lanes):
                destination.store(lanes)
        return [lanes for destination, lanes in zip(destinations, contents) if isinstance(destination, Lanes)]


def contents_of(operand: Any) -> Lanes:
    return operand if isinstance(operand, Lanes) else cast(Lanes, operand.load())


class LoopNest(DestinationStyle):
    """The part of a structured op that its types and attributes decide."""

    def maps(self) -> Sequence[AffineMap]:
        """For each operand, the element that an iteration touches."""
        raise NotImplementedError

    def loop_count(self) -> int:
        return self.maps()[-1].dims

    def loop_sizes(self) -> list[int | None]:
        """Each loop's number of iterations, which may be `DYNAMIC`."""
        return loop_sizes(self.loop_count(), self.maps(), [shape_of(operand.type) for operand in self.operands])

    def verify_form(self) -> None:
        """Checks what `maps` relies on."""

    def verify(self) -> None:
        types = [operand.type for operand in self.operands]
        if types and any(type.is_tensor for type in types) == any(type.is_memref for type in types):
            raise Invalid("needs either tensors or buffers among its operands, and not both")
        if any(type.is_shaped and not type.is_ranked for type in types):
            raise Invalid("needs ranked operands")
        self.verify_form()
        maps, shapes = self.maps(), [shape_of(type) for type in types]
        if len(maps) != len(types):
            raise Invalid(f"has {len(maps)} indexing maps for {len(types)} operands")
        count = self.loop_count()
        for position, map in enumerate(maps):
            rank = len(shapes[position])
            if map.symbols or map.dims != count or len(map.results) != rank:
                raise Invalid(f"needs a map from {count} loops to {rank} indices for operand #{position}, not {map}")
        sizes = loop_sizes(count, maps, shapes)
        if None in sizes:
            raise Invalid(f"has no dimension that gives the size of loop {sizes.index(None)}")
        if DYNAMIC not in sizes and (reason := misfit(cast("list[int]", sizes), maps, shapes)):
            raise Invalid(reason)


class Structured(LoopNest, Reads, Writes, OnlyOnBuffers, RecursiveEffects, Speculatable):
    """A nest of loops whose body takes an element of each operand, and yields one for each destination."""

    body = Body(terminator="linalg.yield")

    def read_buffers(self) -> Sequence[Value]:
        """Those whose elements the body uses."""
        operands, arguments = self.operands, self.body.arguments
        return [value for value, element in zip(operands, arguments) if element.is_used and value.type.is_memref]

    def written_buffers(self) -> Sequence[Value]:
        return self.destinations()

    def is_speculatable(self) -> bool:
        """The verifier has compared static shapes, but follows other subscripts only at both ends."""
        maps = self.maps()
        is_static = all(operand.type.count for operand in self.operands if operand.type.is_shaped)
        return is_static and all(expr.kind in ("dim", "constant") for map in maps for expr in map.results)

    def add_body(self) -> Block:
        """Gives a newly built op its block."""
        return self.body.add_block([scalar_of(operand.type) for operand in self.operands])

    def only_copies(self) -> bool:
        """Whether the body does nothing but yield the element of the first operand."""
        block = self.body.entry
        return block.first == block.last and block.terminator.operands == block.arguments[:1]

    def verify(self) -> None:
        block, operands = self.body.entry, self.operands
        arguments, yielded = block.arguments, block.terminator.operands
        if len(arguments) != len(operands) or len(yielded) != len(self.destinations()):
            raise Invalid("needs a body that takes a value for each operand, and yields one for each destination")
        for argument in arguments:
            if argument.type != scalar_of(operands[argument.index].type):
                raise Invalid(f"has {argument.type} in its body for the elements of {operands[argument.index].type}")
        position = -len(yielded)
        for value in yielded:
            if value.type != arguments[position].type:
                raise Invalid(f"yields {value.type} for the elements of {operands[position].type}")
            position += 1

    def meaning(self, *fields: Any, run: Evaluator) -> list[Lanes]:
        if any(scalar_of(operand.type).is_vector for operand in self.operands):
            run.unsupported("has vectors as elements")
        operands = [operand for field in fields for operand in (field if isinstance(field, tuple) else (field,))]
        count = len(self.destinations())
        places = list(zip(self.operands, operands, self.maps()))
        buffers = [(buffer, map) for value, buffer, map in places if value.type.is_memref]
        for value, output, order in places[len(places) - count :]:
            if value.type.is_memref and any(map != order and output.overlaps(other) for other, map in buffers):
                run.unsupported("writes memory that other iterations read, so its result depends on their order")
        contents = run_loops(self.body, self.loop_count(), self.maps(), list(map(contents_of, operands)), count, run)
        return self.deliver(operands[len(operands) - count :], contents)


class InsOuts(Structured):
    """A structured op with any number of inputs and outputs."""

    inputs = variadic(Operand())
    outputs = variadic(Operand(ranked_tensor_or_memref))
    result_tensors = variadic(Result(ranked_tensor))

    def destinations(self) -> Sequence[Value]:
        return self.outputs


@lru_cache
def _spell_traits(kinds: Attribute, library_call: str | None) -> str:
    """What follows the maps in the leading dictionary."""
    words = ", ".join(['"parallel"' if kind == PARALLEL else '"reduction"' for kind in kinds.value])
    call = "" if library_call is None else f", library_call = {attribute(library_call)}"
    return f", iterator_types = [{words}]{call}}}"


class Generic(InsOuts, name="linalg.generic"):
    """A structured op with its own indexing maps, kinds of loop and body."""

    indexing_maps = ArrayAttr(check=affine_maps)
    iterator_types = ArrayAttr(check=iterator_kinds)
    doc = optional(StrAttr())
    library_call = optional(StrAttr())

    def maps(self) -> Sequence[AffineMap]:
        return cast("Sequence[AffineMap]", self.indexing_maps)

    def loop_count(self) -> int:
        return len(self.iterator_types)

    def argument_name(self, argument: Value) -> str:
        return "in" if argument.index < len(self.inputs) else "out"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        attributes = parse_traits(p, PARALLEL, REDUCTION)
        inputs, outputs = parse_group(p, "ins"), parse_group(p, "outs")
        if p.accept("attrs"):
            p.expect("=")
            entries = dict(attributes.value)
            parse_more_attributes(p, entries)
            attributes = attribute(entries)
        body = p.region()
        return cls(inputs, outputs, body=body, type=p.arrow_types(), attributes=attributes)

    def print(self, p: Printer) -> None:
        maps, kinds = self.attribute("indexing_maps"), self.attribute("iterator_types")
        p.write(" {" if self.doc is None else f" {{doc = {self.attribute('doc')}, ")
        p.write("indexing_maps = ", cast(Attribute, maps), _spell_traits(kinds, self.library_call))
        print_group(p, " ins(", self.inputs)
        print_group(p, " outs(", self.outputs)
        if self.attributes != _NO_ATTRIBUTES:
            p.write(" attrs =  ", self.attributes)
        p.write(" ")
        p.region(self.body)
        p.arrow_types([result.type for result in self.results])


class Yield(Pure, Terminator, name="linalg.yield"):
    """Gives the new element of each destination."""

    values = variadic(Operand())
    syntax = "$values attr-dict (`:` type($values)^)?"

    def verify(self) -> None:
        if not isinstance(self.parent, Structured):
            raise Invalid("must end the body of a structured op")


class Index(Pure, Contextual, Speculatable, name="linalg.index"):
    """The counter of one loop of the structured op that holds it."""

    dim = IntAttr()
    result = Result(index)
    syntax = "$dim attr-dict `:` type($result)"

    def limit(self) -> int | None:
        """The loop's number of iterations, if it is static."""
        size = cast(Structured, self.parent).loop_sizes()[self.dim]
        return None if size == DYNAMIC else size

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, Structured):
            raise Invalid("must be in the body of a structured op")
        if not 0 <= self.dim < parent.loop_count():
            raise Invalid(f"asks for loop {self.dim}, but there are {parent.loop_count()}")

    def meaning(self, *, run: Evaluator) -> Lanes:
        return run.indices[self.dim]
