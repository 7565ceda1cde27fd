"""Structured ops whose maps and body follow from their name, so that their custom form leaves both out."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType
from typing import ClassVar, Self, cast

from rewright.define import ArrayAttr, Attr, Enum, EnumAttr, Parser, Printer, optional
from rewright.dialects._indexing import affine_maps, lists_distinct_loops, parse_more_attributes
from rewright.dialects.linalg.scalars import (
    BINARY,
    FUNCTIONS,
    UNARY,
    apply,
    arity,
    binary,
    binary_name,
    constant,
    convert,
)
from rewright.dialects.linalg.structured import (
    Index,
    InsOuts,
    Yield,
    identity,
    parse_group,
    print_group,
    projection,
    shape_of,
)
from rewright.ir import AffineMap, Attribute, Invalid, Value, affine_dim, affine_map, at_end, f64, i32, i64

TYPE_FN = Enum("linalg.type_fn", ("cast_signed", "cast_unsigned"))
ELEMENTWISE_KIND = Enum("linalg.elementwise_kind", FUNCTIONS)

_KINDS = tuple(ELEMENTWISE_KIND.cases.values())
_MEMO = "linalg.memoized_indexing_maps"
_CAPITALS = MappingProxyType({"d": "D", "h": "H", "w": "W"})


class Named(InsOuts):
    """`linalg.name {attributes} ins(...) outs(...) -> results`."""

    def input_count(self) -> int:
        raise NotImplementedError

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        """Builds what the body yields."""
        raise NotImplementedError

    def complete(self) -> Self:
        """Gives a newly built op its body."""
        self.verify_counts()
        block = self.add_body()
        arguments = block.arguments
        with at_end(block):
            Yield([self.compute(arguments[:-1], arguments[-1])])
        return self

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

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        return apply(self.function, inputs)

    def verify(self) -> None:
        # The generic form could give a body for types whose custom form cannot be read.
        if self.function in BINARY:
            binary_name(self.function, self.inputs[0].type.element, self.inputs[1].type.element)
        elif self.function in UNARY and not self.inputs[0].type.element.is_float:
            raise Invalid(f"cannot compute {self.function} of {self.inputs[0].type.element}")


class Copy(Pointwise, name="linalg.copy"):
    """Each element, converted to the output's type."""

    cast = optional(EnumAttr(TYPE_FN))

    def input_count(self) -> int:
        return 1

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        return convert(inputs[0], output.type, self.cast != "cast_unsigned")


class Fill(Pointwise, name="linalg.fill"):
    """One scalar in every element."""

    def input_count(self) -> int:
        return 1

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        return inputs[0]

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


class ByLayout(Named):
    """Its maps come from a row of letters for each operand, as in `einsum`. A dash is a scalar.

    `loops` has a letter for each loop. One that is there in both cases is a sliding window: the first
    operand is indexed by the small letter times a stride, plus the capital times a dilation.
    """

    loops: ClassVar[str]
    layouts: ClassVar[tuple[str, ...]]

    def input_count(self) -> int:
        return len(self.layouts) - 1

    def step(self, name: str, window: int) -> int:
        """A stride or a dilation."""
        return 1

    def maps(self) -> Sequence[AffineMap]:
        loops = {letter: affine_dim(position) for position, letter in enumerate(self.loops)}
        rows = [[loops[letter] for letter in layout if letter != "-"] for layout in self.layouts]
        windows = [axis for axis, letter in enumerate(self.layouts[0]) if _CAPITALS.get(letter, "") in loops]
        for window, axis in enumerate(windows):
            within = loops[_CAPITALS[self.layouts[0][axis]]]
            rows[0][axis] = rows[0][axis] * self.step("strides", window) + within * self.step("dilations", window)
        return [affine_map(len(self.loops), 0, row) for row in rows]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        op = cls.parse_rest(p, {})
        op.verify_form()
        # MLIR's generic form shows the maps that it has worked out.
        op.set_attribute(_MEMO, op.maps())
        return op.complete()

    def print(self, p: Printer) -> None:
        self.print_rest(p, (_MEMO,))


class Sliding(ByLayout):
    """A convolution or pooling with a stride and a dilation for each window."""

    strides = optional(Attr("dense"))
    dilations = optional(Attr("dense"))

    def step(self, name: str, window: int) -> int:
        steps = self.attribute(name)
        return 1 if steps is None else cast("tuple[int, ...]", steps.elements)[window]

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

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        factors = []
        for position in (0, 1):
            factor = convert(inputs[position], output.type, self.is_signed())
            if len(inputs) == 4:
                factor = binary("sub", factor, convert(inputs[position + 2], output.type))
            factors.append(factor)
        return binary("add", output, binary("mul", factors[0], factors[1]))

    def verify(self) -> None:
        element = self.outputs[0].type.element
        binary_name("add", element, element)


class Pooling(Sliding):
    """Combines each window of the first input into the output. The second input gives only the window's shape."""

    function: ClassVar[str]

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        return binary(self.function, output, convert(inputs[0], output.type, not self.function.endswith("unsigned")))


class FillRng2D(ByLayout, name="linalg.fill_rng_2d"):
    """Pseudo-random numbers between two bounds, from a seed and each element's position."""

    loops, layouts = "mn", ("-", "-", "-", "mn")

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        low, high, state = inputs
        offset = convert(constant(2**31 - 1, i64), f64)
        column = convert(Index(1).result, i32)
        for position in (convert(Index(0).result, i32), column):
            state = binary("add", position, state)
            state = binary("mul", state, convert(constant(1103515245, i64), i32))
            state = binary("add", state, convert(constant(12345, i64), i32))
        drawn = binary("add", offset, convert(state, f64))
        scale = binary("mul", binary("sub", high, low), constant(2.3283064e-10, f64))
        return convert(binary("add", binary("mul", drawn, scale), low), output.type)


class Remappable(Named):
    """Its custom form may give `indexing_maps = [...]` in place of those that its name implies."""

    indexing_maps = optional(ArrayAttr(check=affine_maps))

    def default_maps(self) -> Sequence[AffineMap]:
        raise NotImplementedError

    def maps(self) -> Sequence[AffineMap]:
        given = self.indexing_maps
        return self.default_maps() if given is None else cast("Sequence[AffineMap]", given)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls.parse_maps(p, {})

    @classmethod
    def parse_maps(cls, p: Parser, attributes: dict[str, Attribute]) -> Self:
        if p.accept("indexing_maps"):
            p.expect("=")
            attributes["indexing_maps"] = p.attribute()
        op = cls.parse_rest(p, attributes)
        if "indexing_maps" not in attributes:
            op.indexing_maps = op.default_maps()
        return op.complete()

    def print(self, p: Printer) -> None:
        self.print_maps(p, ())

    def print_maps(self, p: Printer, elide: Sequence[str]) -> None:
        if list(self.maps()) != list(self.default_maps()):
            p.write(" indexing_maps = [", self.maps(), "]")
        self.print_rest(p, (_MEMO, "indexing_maps", *elide))


class Elementwise(Remappable, name="linalg.elementwise"):
    """The function that `kind` names, of operands that the maps may transpose and broadcast."""

    kind = EnumAttr(ELEMENTWISE_KIND)

    def input_count(self) -> int:
        return arity(self.kind)

    def loop_count(self) -> int:
        return self.operands[-1].type.rank

    def default_maps(self) -> Sequence[AffineMap]:
        return [identity(self.loop_count()) for _ in self.operands]

    def compute(self, inputs: Sequence[Value], output: Value) -> Value:
        return apply(self.kind, inputs)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("kind", "=")
        kind = p.attribute()
        if kind not in _KINDS:
            p.fail("expected a #linalg.elementwise_kind")
        return cls.parse_maps(p, {"kind": kind})

    def print(self, p: Printer) -> None:
        p.write(" kind=#linalg.elementwise_kind<", self.kind, ">")
        self.print_maps(p, ("kind",))


class Contraction(Remappable, SumOfProducts):
    """A sum of products whose maps are attributes."""

    cast = optional(EnumAttr(TYPE_FN))

    def input_count(self) -> int:
        return 2

    def is_signed(self) -> bool:
        return self.cast != "cast_unsigned"

    def loops_of(self, operand: int) -> list[int]:
        """The loop that runs over each dimension of an operand."""
        return [expr.value for expr in self.maps()[operand].results]

    def verify(self) -> None:
        for map in self.maps():
            if not lists_distinct_loops(map):
                raise Invalid(f"needs maps that list distinct loops, but has {map}")


class Contract(Contraction, name="linalg.contract"):
    """Sums products along the loops that index both inputs and not the output."""

    def default_maps(self) -> Sequence[AffineMap]:
        return ()

    def verify(self) -> None:
        lhs, rhs, output = self.loops_of(0), self.loops_of(1), self.loops_of(2)
        if any(loop not in lhs and loop not in rhs for loop in output):
            raise Invalid("has a loop that indexes neither input")
        summed = [loop for loop in range(self.loop_count()) if loop not in output]
        if not summed or any(loop not in lhs or loop not in rhs for loop in summed):
            raise Invalid("needs loops to sum along, each of which indexes both inputs")


class MatrixProduct(Contraction):
    """Its maps may transpose an input, or leave out any of its loops but the last."""

    usual: ClassVar[tuple[tuple[int, ...], ...]]
    """The loops of each operand by default."""

    def loop_count(self) -> int:
        return len(self.usual[0]) + 1

    def default_maps(self) -> Sequence[AffineMap]:
        return [projection(self.loop_count(), loops) for loops in self.usual]

    def verify(self) -> None:
        summed = self.loop_count() - 1
        for operand in (0, 1):
            loops, usual = self.loops_of(operand), self.usual[operand]
            in_order = loops == [loop for loop in usual if loop in loops]
            if not set(loops) <= set(usual) or summed not in loops or not (in_order or len(loops) == len(usual)):
                raise Invalid(f"cannot index input #{operand} by {self.maps()[operand]}")
        if summed == 3 and tuple(self.loops_of(2)) != self.usual[2]:
            raise Invalid(f"cannot index its output by {self.maps()[2]}")


class Matmul(MatrixProduct, name="linalg.matmul"):
    """Adds a product of two matrices to the output."""

    usual = ((0, 2), (2, 1), (0, 1))


class BatchMatmul(MatrixProduct, name="linalg.batch_matmul"):
    """Adds a product of two matrices to each matrix of the output."""

    usual = ((0, 1, 3), (0, 3, 2), (0, 1, 2))


class BatchReduceMatmul(MatrixProduct, name="linalg.batch_reduce_matmul"):
    """Adds the products of a batch of pairs of matrices to one output."""

    usual = ((0, 1, 3), (0, 3, 2), (1, 2))
