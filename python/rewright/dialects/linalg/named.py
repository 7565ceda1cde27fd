"""Structured ops whose maps and body follow from their name, so that their custom form leaves both out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import ClassVar, Self, cast

from rewright.define import Attr, Enum, EnumAttr, FixedBody, Parser, Printer, optional
from rewright.dialects._indexing import parse_more_attributes
from rewright.dialects.linalg.scalars import Recipe, Scalar, arity
from rewright.dialects.linalg.structured import (
    InsOuts,
    Yield,
    parse_group,
    print_group,
    projection,
    shape_of,
)
from rewright.ir import AffineMap, Attribute, Invalid, Value, affine_dim, affine_map, at_end, f64, i32, i64

TYPE_FN = Enum("linalg.type_fn", ("cast_signed", "cast_unsigned"))

MEMO = "linalg.memoized_indexing_maps"
_CAPITALS = MappingProxyType({"d": "D", "h": "H", "w": "W"})


class Named(InsOuts, FixedBody):
    """`linalg.name {attributes} ins(...) outs(...) -> results`."""

    def input_count(self) -> int:
        raise NotImplementedError

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        """What the body yields."""
        raise NotImplementedError

    def implied_body(self) -> tuple[Recipe, Scalar]:
        body = Recipe([], [])
        arguments = [body.add(argument.type) for argument in self.body.arguments]
        return body, self.compute(body, arguments[:-1], arguments[-1])

    def complete(self) -> Self:
        """Gives a newly built op its body."""
        self.verify_counts()
        block = self.add_body()
        body, yielded = self.implied_body()
        with at_end(block):
            Yield([body.build(block.arguments)[yielded.position]])
        return self

    def has_custom_form(self) -> bool:
        """Whether the body is the implied one. The generic form can give any other."""
        block = self.body.entry
        body, yielded = self.implied_body()
        is_pure = all(op.is_pure for op in block.ops)
        return not body.problems and is_pure and yielded.describes(block.terminator.operands[0], block.arguments)

    def verify_counts(self) -> None:
        if len(self.outputs) != 1 or len(self.inputs) != self.input_count():
            raise Invalid(f"needs {self.input_count()} inputs and 1 output")

    def verify_form(self) -> None:
        self.verify_counts()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls.parse_rest(p, {}).complete()

    @classmethod
    def parse_rest(cls, p: Parser, attributes: dict[str, Attribute]) -> Self:
        parse_more_attributes(p, attributes)
        inputs, outputs = parse_group(p, "ins"), parse_group(p, "outs")
        parse_more_attributes(p, attributes)
        if len(outputs) != 1:
            p.fail("expected one operand in outs(...)")
        return cls(inputs, outputs, type=p.arrow_types(), attributes=attributes)

    def print_rest(self, p: Printer, elide: Sequence[str]) -> None:
        p.attributes(self, elide)
        print_group(p, " ins(", self.inputs)
        print_group(p, " outs(", self.outputs)
        p.arrow_types([result.type for result in self.results])


class Pointwise(Named):
    """One function of the elements at each position. An input without dimensions is used everywhere."""

    function: ClassVar[str] = ""
    # This only prints: `parse` has to add the body.
    syntax = (
        "attr-dict `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)`"
        " (`->` type($result_tensors)^)?"
    )

    def input_count(self) -> int:
        return arity(self.function)

    def maps(self) -> Sequence[AffineMap]:
        rank = self.operands[-1].type.rank
        return [projection(rank, range(rank if shape_of(operand.type) else 0)) for operand in self.operands]

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        return body.apply(self.function, inputs)


class Copy(Pointwise, name="linalg.copy"):
    """Each element, converted to the output's type."""

    cast = optional(EnumAttr(TYPE_FN))

    def input_count(self) -> int:
        return 1

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        return body.convert(inputs[0], output.type, self.cast != "cast_unsigned")


class Fill(Pointwise, name="linalg.fill"):
    """One scalar in every element."""

    def input_count(self) -> int:
        return 1

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        return inputs[0]

    def has_custom_form(self) -> bool:
        return self.only_copies()

    def verify(self) -> None:
        value, output = self.inputs[0].type, self.outputs[0].type
        if value != output.element:
            raise Invalid(f"cannot fill {output} with a value of type {value}")


def fill(value: Value, tensor: Value) -> Value:
    """Builds a tensor of the same shape with one value in every element."""
    op = Fill(value, tensor, type=tensor.type)
    body = op.body.add_block((value.type, value.type))
    with at_end(body):
        Yield(body.arguments[0])
    return op.result


def _step(steps: Attribute | None, window: int) -> int:
    return 1 if steps is None else cast("tuple[int, ...]", steps.elements)[window]


@lru_cache(maxsize=256)
def _layout_maps(
    letters: str, layouts: tuple[str, ...], strides: Attribute | None, dilations: Attribute | None
) -> tuple[AffineMap, ...]:
    loops = {letter: affine_dim(position) for position, letter in enumerate(letters)}
    rows = [[loops[letter] for letter in layout if letter != "-"] for layout in layouts]
    windows = [axis for axis, letter in enumerate(layouts[0]) if _CAPITALS.get(letter, "") in loops]
    for window, axis in enumerate(windows):
        within = loops[_CAPITALS[layouts[0][axis]]]
        rows[0][axis] = rows[0][axis] * _step(strides, window) + within * _step(dilations, window)
    return tuple([affine_map(len(letters), 0, row) for row in rows])


class ByLayout(Named):
    """Its maps come from a row of letters for each operand, as in `einsum`. A dash is a scalar.

    `loops` has a letter for each loop. One that is there in both cases is a sliding window: the first
    operand is indexed by the small letter times a stride, plus the capital times a dilation.
    """

    loops: ClassVar[str]
    layouts: ClassVar[tuple[str, ...]]

    def input_count(self) -> int:
        return len(self.layouts) - 1

    def steps(self) -> tuple[Attribute | None, Attribute | None]:
        """The strides and the dilations."""
        return None, None

    def maps(self) -> Sequence[AffineMap]:
        strides, dilations = self.steps()
        return _layout_maps(self.loops, self.layouts, strides, dilations)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        op = cls.parse_rest(p, {})
        op.verify_form()
        # MLIR's generic form shows the maps that it has worked out.
        op.set_attribute(MEMO, op.maps())
        return op.complete()

    def print(self, p: Printer) -> None:
        self.print_rest(p, (MEMO,))


class Sliding(ByLayout):
    """A convolution or pooling with a stride and a dilation for each window."""

    strides = optional(Attr("dense"))
    dilations = optional(Attr("dense"))

    def steps(self) -> tuple[Attribute | None, Attribute | None]:
        return self.strides, self.dilations

    def verify_form(self) -> None:
        self.verify_counts()
        windows = len([letter for letter in self.loops if letter in _CAPITALS.values()])
        for steps in (self.strides, self.dilations):
            if steps is not None and (steps.type.element != i64 or steps.type.shape != (windows,)):
                raise Invalid(f"needs {windows} values of i64 for its strides and dilations, but has {steps}")
            if steps is not None and 0 in steps.elements:
                raise Invalid("needs strides and dilations other than 0")


class SumOfProducts(Named):
    """Adds products of two inputs to the output, in its type. Two further inputs are their zero points."""

    def is_signed(self) -> bool:
        return True

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        factors = []
        for position in (0, 1):
            factor = body.convert(inputs[position], output.type, self.is_signed())
            if len(inputs) == 4:
                factor = body.binary("sub", factor, body.convert(inputs[position + 2], output.type))
            factors.append(factor)
        return body.binary("add", output, body.binary("mul", factors[0], factors[1]))


class Pooling(Sliding):
    """Combines each window of the first input into the output. The second input gives only the window's shape."""

    function: ClassVar[str]

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        return body.binary(
            self.function, output, body.convert(inputs[0], output.type, not self.function.endswith("unsigned"))
        )


class FillRng2D(ByLayout, name="linalg.fill_rng_2d"):
    """Pseudo-random numbers between two bounds, from a seed and each element's position."""

    loops, layouts = "mn", ("-", "-", "-", "mn")

    def compute(self, body: Recipe, inputs: Sequence[Scalar], output: Scalar) -> Scalar:
        low, high, state = inputs
        offset = body.convert(body.constant(2**31 - 1, i64), f64)
        column = body.convert(body.counter(1), i32)
        for position in (body.convert(body.counter(0), i32), column):
            state = body.binary("add", position, state)
            state = body.binary("mul", state, body.convert(body.constant(1103515245, i64), i32))
            state = body.binary("add", state, body.convert(body.constant(12345, i64), i32))
        drawn = body.binary("add", offset, body.convert(state, f64))
        scale = body.binary("mul", body.binary("sub", high, low), body.constant(2.3283064e-10, f64))
        return body.convert(body.binary("add", body.binary("mul", drawn, scale), low), output.type)
