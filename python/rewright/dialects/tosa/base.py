"""What TOSA's ops share: their spellings, and the checks that several of them make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, cast

from rewright.define import (
    Attr,
    BoolAttr,
    Directive,
    EnumAttr,
    IntAttr,
    IntsAttr,
    Parser,
    Printer,
    Pure,
    StrAttr,
    TypeAttr,
)
from rewright.define.constraints import compatible_shapes
from rewright.dialects import tosa
from rewright.dialects._quantized import storage
from rewright.dialects.tosa.legacy import explain_old_form
from rewright.dialects.tosa.types import NAN_MODE, MXInt8Type, ShapeType
from rewright.ir import DYNAMIC, Invalid, Op, Type, Value

ENDING = "attr-dict-bare-enums `:` functional-type(operands, results)"
_ATTRIBUTE_FIELDS = (Attr, BoolAttr, EnumAttr, IntAttr, IntsAttr, StrAttr, TypeAttr)


class Case(Directive):
    """An enum's case in a clause: `<CASE>` or `(CASE)`."""

    @staticmethod
    def parse(p: Parser) -> str:
        opening, closing = ("(", ")") if p.peek("(") else ("<", ">")
        p.expect(opening)
        case = p.keyword()
        p.expect(closing)
        return case

    @staticmethod
    def print(p: Printer, case: str) -> None:
        p.write("<", case, ">")


class Clauses:
    """An op's `later_syntax`, derived from its fields when the op is first met.

    MLIR 22 writes attributes in a dictionary. Later versions write a clause for each, as in `axis(1)`.
    """

    def __get__(self, instance: object, owner: type[TosaOp]) -> str | None:
        clauses = {
            name: f"`{name}` `` custom<Case>(${name})" if isinstance(field, EnumAttr) else f"`{name}` `(` ${name} `)`"
            for base in reversed(owner.__mro__)
            for name, field in vars(base).items()
            if isinstance(field, _ATTRIBUTE_FIELDS)
        }
        if not clauses or owner.syntax not in (None, TosaOp.syntax):
            return None
        first = [clauses.pop(name) for name in owner.first_clauses if name in clauses]
        return f"operands oilist({' | '.join([*first, *clauses.values()])}) {ENDING}"


class TosaOp(Op):
    """Any op of the dialect."""

    syntax: ClassVar[Any] = f"operands {ENDING}"
    later_syntax: ClassVar[Any] = Clauses()
    first_clauses: ClassVar[tuple[str, ...]] = ()
    """Those that later versions put before the others, which go in the order of the fields."""
    directives: ClassVar[tuple[Any, ...]] = (Case,)
    explain_syntax_error = classmethod(explain_old_form)


class Operator(TosaOp, Pure):
    """A TOSA op that only computes its results."""

    def result_types(self) -> Sequence[Type]:
        return tosa.ShapeInference({}, {}).result_types(self)


class ShapeSource(Op):
    """May define a `!tosa.shape` that other ops use."""


class TakesShapes(Operator):
    """Has operands of type `!tosa.shape`, which must be known when the program is compiled."""

    def verify(self) -> None:
        for operand in self.operands:
            if isinstance(operand.type, ShapeType) and not isinstance(operand.op, ShapeSource):
                raise Invalid("needs shape operands that come from TOSA's shape ops")


class ChecksConstants(Operator):
    """Ends with operands that may hold anything at run time, but only some values if they are constants."""

    checked: ClassVar[int] = 2
    """How many operands those are."""

    def objection(self, position: int, number: float) -> str:
        """Why the operand at a position, counted back from -1, cannot be this constant. Empty if it can."""
        raise NotImplementedError

    def objections(self) -> list[tuple[int, str]]:
        found = []
        for position in range(-self.checked, 0):
            number = self.operands[position].splat
            if number is not None and (objection := self.objection(position, number)):
                found.append((len(self.operands) + position, objection))
        return found

    def verify(self) -> None:
        for _, objection in self.objections():
            raise Invalid(objection)


class HasZeroPoints(ChecksConstants):
    """Ends with two zero points."""

    def objection(self, position: int, number: float) -> str:
        if not number:
            return ""
        type = self.operands[position].type
        if storage(type).width != 8:
            return f"has a zero point of {number}, but only 8-bit integers may have one other than 0"
        return f"has a zero point of {number}, but that of a float must be 0" if type.element.is_float else ""


def nan_mode_field() -> EnumAttr:
    return EnumAttr(NAN_MODE, default="PROPAGATE")


def sizes_field(length: int) -> IntsAttr:
    def check(values: tuple[int, ...]) -> bool:
        return len(values) == length

    check.__name__ = f"array_of_{length}_integers"
    return IntsAttr(check=check)


def known(value: Value) -> tuple[int, ...] | None:
    """The integers of a constant shape or tensor."""
    literal = value.literal
    return None if literal is None else literal.elements


def length(value: Value) -> int:
    """How many integers a `!tosa.shape` holds."""
    return cast(ShapeType, value.type).length


def dims(value: Value, rank: int) -> tuple[int, ...]:
    """The shape of a tensor that has this rank if it has one at all."""
    return value.type.shape if value.type.is_ranked else (DYNAMIC,) * rank


def agree(what: str, *sizes: int) -> int:
    """The size that all the static ones among these must be."""
    common = DYNAMIC
    for size in sizes:
        if common != DYNAMIC and size != DYNAMIC and size != common:
            raise Invalid(f"has both {common} and {size} for {what}")
        if size != DYNAMIC:
            common = size
    return common


def require_same_rank(values: Sequence[Value]) -> None:
    agree("the rank", *[value.type.rank for value in values if value.type.is_ranked])


def require_same_shape(values: Sequence[Value]) -> None:
    require_same_rank(values)
    shapes = [value.type.shape for value in values if value.type.is_ranked]
    for axis in range(len(shapes[0]) if shapes else 0):
        agree(f"dimension {axis}", *[shape[axis] for shape in shapes])


def require_same_element(values: Sequence[Value]) -> None:
    first = values[0].type.element
    for value in values:
        if value.type.element != first:
            raise Invalid(f"needs one element type, but has {first} and {value.type.element}")


def require_carried_element(values: Sequence[Value]) -> None:
    """`require_same_element`, for the ops where MLIR exempts mxint8."""
    if not any(isinstance(value.type.element, MXInt8Type) for value in values):
        require_same_element(values)


def require_same_storage(first: Value, second: Value, what: str) -> None:
    if storage(first.type) != storage(second.type):
        raise Invalid(f"needs one element type for {what}, but has {first.type.element} and {second.type.element}")


def require_shape(type: Type, shape: Sequence[int]) -> None:
    if type.is_ranked and not compatible_shapes(type.shape, shape):
        raise Invalid(f"has the result type {type}, but gives {type.with_shape(shape)}")


def require_axis(axis: int, type: Type) -> None:
    if axis < 0 or (type.is_ranked and axis >= type.rank):
        raise Invalid(f"has axis {axis}, which {type} lacks")


def require_at_least(least: int, values: Sequence[int], what: str) -> None:
    if any(value < least for value in values):
        raise Invalid(f"needs each {what} to be at least {least}")


def is_signed(type: Type) -> bool:
    return not type.element.is_unsigned


def integer_range(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest integer."""
    return (-(1 << width - 1), (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def require_compatible(first: Type, second: Type, what: str) -> None:
    ranked = first.is_ranked and second.is_ranked
    same_kind = first.element == second.element and first.is_shaped == second.is_shaped
    if not same_kind or (ranked and not compatible_shapes(first.shape, second.shape)):
        raise Invalid(f"has {first} and {second} for {what}")
