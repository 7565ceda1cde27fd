"""Structured ops whose maps follow from a list of dimensions: map, reduce, transpose and broadcast."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

from rewright.define import IntsAttr, Name, Operand, Parser, Printer, Result, variadic
from rewright.define.constraints import any_tensor
from rewright.dialects._indexing import parse_more_attributes
from rewright.dialects._shapes import tensor_or_memref
from rewright.dialects.linalg.structured import (
    Structured,
    Yield,
    identity,
    parse_group,
    print_group,
    projection,
)
from rewright.ir import AffineMap, Attribute, Invalid, Op, Value, at_end, attribute, dense_array, i64, op_class


def _require_shape(value: Value, shape: Sequence[int]) -> None:
    if list(value.type.shape) != list(shape):
        raise Invalid(f"needs an operand of type {value.type.with_shape(shape)}, but has {value.type}")


def _others(rank: int, dimensions: Sequence[int]) -> list[int]:
    if len(set(dimensions)) != len(dimensions) or not all(0 <= axis < rank for axis in dimensions):
        raise Invalid(f"needs distinct dimensions below {rank}, but has {list(dimensions)}")
    return [axis for axis in range(rank) if axis not in dimensions]


class ByDimension(Structured):
    """`ins(...) outs(...) key = [...] {attributes}`."""

    key: ClassVar[str] = "dimensions"
    title: ClassVar[str]

    results = variadic(Result(any_tensor))

    def result_name(self) -> str:
        return self.title

    def argument_name(self, argument: Value) -> str:
        return "in" if argument.index < len(self.operands) - len(self.destinations()) else "init"

    @classmethod
    def parse_head(cls, p: Parser) -> tuple[Sequence[Value], Sequence[Value], dict[str, Attribute]]:
        attributes = dict(p.attributes().value)
        inputs, inits = parse_group(p, "ins"), parse_group(p, "outs")
        if cls.key:
            p.expect(cls.key, "=")
            listed = p.attribute()
            if listed.kind != "array" or any(item.kind != "integer" for item in listed.value):
                p.fail("expected a list of integers")
            attributes[cls.key] = dense_array([item.value for item in listed.value], i64)
        parse_more_attributes(p, attributes)
        return inputs, inits, attributes

    def print_head(self, p: Printer) -> None:
        inits = self.destinations()
        print_group(p, " ins(", self.operands[: len(self.operands) - len(inits)])
        print_group(p, " outs(", inits)
        if self.key:
            p.write(" ", self.key, " = [", self.get(self.key), "] ")
        p.attributes(self, (self.key,))


class WithPayload(ByDimension):
    """Its body is written out, or where that is one op on its arguments, shortened to `{ name }`."""

    def payload_operands(self, arguments: Sequence[Value]) -> Sequence[Value]:
        """What the op of the short form takes."""
        raise NotImplementedError

    @classmethod
    def build(
        cls, p: Parser, inputs: Sequence[Value], inits: Sequence[Value], attributes: dict[str, Attribute]
    ) -> Self:
        raise NotImplementedError

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if not p.accept("{"):
            op = cls.build(p, *cls.parse_head(p))
            names: list[Name] = []
            types = []
            p.expect("(")
            while not p.accept(")"):
                if names:
                    p.expect(",")
                names.append(p.operand())
                p.expect(":")
                types.append(p.type())
                p.argument_location(names[-1])
            op.body.take_blocks(p.region(names, types))
            return op
        kind, attributes = op_class(p.keyword()), p.attributes()
        p.expect("}")
        op = cls.build(p, *cls.parse_head(p))
        block = op.add_body()
        with at_end(block):
            operands, type = op.payload_operands(block.arguments), block.arguments[-1].type
            Yield(kind(operands=operands, type=type, attributes=attributes).results)
        return op

    def payload(self) -> Op | None:
        block = self.body.entry
        op, last = block.ops[0], block.terminator
        short = op.next == last and len(op.results) == 1 and last.operands == op.results and not op.regions
        return (
            op if short and op.operands and list(op.operands) == list(self.payload_operands(block.arguments)) else None
        )

    def print(self, p: Printer) -> None:
        payload = self.payload()
        if payload is not None:
            p.write(" { ", payload.name)
            # MLIR shows these flags even where there are none.
            if payload.attribute("overflowFlags") is not None and not payload.attributes.value:
                p.write(" ", attribute({"overflowFlags": payload.attribute("overflowFlags")}))
            else:
                p.attributes(payload)
            p.write(" }")
        self.print_head(p)
        if payload is None:
            p.newline(2)
            p.write("(")
            for argument in self.body.arguments:
                p.write(", " if argument.index else "", argument, ": ", argument.type)
                p.argument_location(argument)
            p.write(") ")
            p.region(self.body, arguments=False, indent=2)


class Map(WithPayload, name="linalg.map"):
    """A function of the elements at each position."""

    inputs = variadic(Operand(tensor_or_memref))
    init = Operand(tensor_or_memref)
    key, title = "", "mapped"

    @classmethod
    def build(
        cls, p: Parser, inputs: Sequence[Value], inits: Sequence[Value], attributes: dict[str, Attribute]
    ) -> Self:
        if len(inits) != 1:
            p.fail("expected one operand in outs(...)")
        return cls(inputs, inits[0], attributes=attributes)

    def payload_operands(self, arguments: Sequence[Value]) -> Sequence[Value]:
        return arguments[:-1]

    def maps(self) -> Sequence[AffineMap]:
        return [identity(self.init.type.rank) for _ in self.operands]

    def verify_form(self) -> None:
        for input in self.inputs:
            _require_shape(input, self.init.type.shape)


class Reduce(WithPayload, name="linalg.reduce"):
    """Combines the elements along some dimensions into the destinations."""

    inputs = variadic(Operand(tensor_or_memref))
    inits = variadic(Operand(tensor_or_memref))
    dimensions = IntsAttr()
    equal_segments = True
    title = "reduced"

    @classmethod
    def build(
        cls, p: Parser, inputs: Sequence[Value], inits: Sequence[Value], attributes: dict[str, Attribute]
    ) -> Self:
        if not inputs or len(inputs) != len(inits):
            p.fail("expected an operand in outs(...) for each in ins(...)")
        return cls(inputs, inits, attributes=attributes)

    def destinations(self) -> Sequence[Value]:
        return self.inits

    def payload_operands(self, arguments: Sequence[Value]) -> Sequence[Value]:
        return [arguments[-1], *arguments[:-1]]

    def maps(self) -> Sequence[AffineMap]:
        rank = self.inputs[0].type.rank
        kept = projection(rank, _others(rank, self.dimensions))
        return [*[identity(rank) for _ in self.inputs], *[kept for _ in self.inits]]

    def verify_form(self) -> None:
        if not self.inputs or list(self.dimensions) != sorted(self.dimensions):
            raise Invalid("needs an input, and dimensions in increasing order")
        shape = self.inputs[0].type.shape
        for input, init in zip(self.inputs, self.inits):
            _require_shape(input, shape)
            _require_shape(init, [shape[axis] for axis in _others(len(shape), self.dimensions)])


class Movement(ByDimension):
    """Copies elements to new places."""

    input = Operand(tensor_or_memref)
    init = Operand(tensor_or_memref)

    def complete(self) -> Self:
        """Gives a newly built op its body."""
        block = self.add_body()
        with at_end(block):
            Yield(block.arguments[:1])
        return self

    def has_custom_form(self) -> bool:
        return self.only_copies()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        inputs, inits, attributes = cls.parse_head(p)
        if len(inputs) != 1 or len(inits) != 1:
            p.fail("expected one operand in ins(...) and one in outs(...)")
        return cls(inputs[0], inits[0], attributes=attributes).complete()

    def print(self, p: Printer) -> None:
        self.print_head(p)


class Transpose(Movement, name="linalg.transpose"):
    """Dimension `i` of the destination is dimension `permutation[i]` of the input."""

    permutation = IntsAttr()
    key, title = "permutation", "transposed"

    def maps(self) -> Sequence[AffineMap]:
        rank = len(self.permutation)
        return projection(rank, [self.permutation.index(axis) for axis in range(rank)]), identity(rank)

    def verify_form(self) -> None:
        shape = self.input.type.shape
        if sorted(self.permutation) != list(range(len(shape))):
            raise Invalid(f"needs a permutation of {len(shape)} dimensions, but has {list(self.permutation)}")
        _require_shape(self.init, [shape[axis] for axis in self.permutation])


class Broadcast(Movement, name="linalg.broadcast"):
    """Repeats the input along some dimensions of the destination."""

    dimensions = IntsAttr()
    title = "broadcasted"

    def maps(self) -> Sequence[AffineMap]:
        rank = self.init.type.rank
        return projection(rank, _others(rank, self.dimensions)), identity(rank)

    def verify_form(self) -> None:
        shape = self.init.type.shape
        _require_shape(self.input, [shape[axis] for axis in _others(len(shape), self.dimensions)])
