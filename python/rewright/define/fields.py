"""The fields of an op's definition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from rewright.define.dialect_types import Enum
from rewright.ir import Attribute, Block, Op, Region, Type, Value, f32, i64
from rewright.ir.primitive import Member

V = TypeVar("V")
Predicate = Callable[[Type], bool]


class TypeVariable:
    """One type that several fields share, so that it is written once and inferred for the rest."""

    def __init__(self, allowed: Predicate | None = None) -> None:
        self.allowed = allowed

    def map(self, function: Callable[[Any], Type]) -> DerivedType:
        """The type that a staged function makes of this one, which has passed the predicate."""
        return DerivedType(self, function)

    @property
    def element(self) -> DerivedType:
        return self.map(_element)


class DerivedType:
    def __init__(self, variable: TypeVariable, function: Callable[[Type], Type]) -> None:
        self.variable, self.function = variable, function


def _element(type: Type) -> Type:
    return type.element


Constraint = Type | Predicate | TypeVariable | DerivedType | None
"""A fixed type, a staged predicate whose name describes it in errors, a variable, or anything."""


class Field(Member[V]):
    """Reads and writes one part of an op."""

    role = ""

    def __init__(self) -> None:
        self.name = ""
        self.arity: Literal["one", "optional", "variadic"] = "one"

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def fget(self, op: Op) -> V:
        return cast(V, op.get(self.name))

    if not TYPE_CHECKING:
        # Patterns spend much of their time here, so it does without the calls of `Member.__get__`.
        def __get__(self, op, owner):
            return self if op is None else Op.get(op, self.name)

    def __set__(self, op: Op, value: object) -> None:
        op.set(self.name, value)


def optional(field: Field[V]) -> Field[V | None]:
    """The field may be absent, and is then None."""
    field.arity = "optional"
    return cast("Field[V | None]", field)


def variadic(field: Field[V]) -> Field[tuple[V, ...]]:
    """Any number of them. With several such operand fields, the op keeps `operandSegmentSizes`."""
    field.arity = "variadic"
    return cast("Field[tuple[V, ...]]", field)


class Operand(Field[Value]):
    """An operand. `type` is a fixed type, a predicate on types, or a `TypeVariable`."""

    role = "operand"

    def __init__(self, type: Constraint = None) -> None:
        super().__init__()
        self.type = type


class Result(Field[Value]):
    """A result. `type` is a fixed type, a predicate on types, or a `TypeVariable`."""

    role = "result"

    def __init__(self, type: Constraint = None) -> None:
        super().__init__()
        self.type = type


class Body(Field[Region]):
    """A region.

    `terminator` names the op that must end each block. If it is `implicit`, the custom form may leave
    it out when it has no operands.
    """

    role = "region"

    def __init__(
        self, blocks: Literal["one", "at most one", "any"] = "one", terminator: str = "", implicit: bool = False
    ) -> None:
        super().__init__()
        self.blocks, self.terminator, self.implicit = blocks, terminator, implicit


class Successor(Field[Block]):
    """A block that the op may branch to."""

    role = "successor"


class AttributeField(Field[V]):
    """An attribute that is read and written as a Python value.

    `name` is its MLIR name, where that differs from the field's. `check` is a staged predicate on the value.
    """

    role = "attribute"
    codec = "any"
    detail: object = None

    def __init__(self, *, default: V | None = None, check: Callable[[V], bool] | None = None, name: str = "") -> None:
        super().__init__()
        self.default, self.check, self.mlir_name = default, check, name
        self.type: Constraint = None


class Attr(AttributeField[Any]):
    """Any attribute, or one of these `kinds` (see `Attribute.kind`). `type` constrains the attribute's type."""

    def __init__(self, *kinds: str, type: Constraint = None, **options: Any) -> None:
        super().__init__(**options)
        self.detail, self.type = kinds, type


class IntAttr(AttributeField[int]):
    """An integer attribute of the given type, such as `1 : i64`."""

    codec = "int"

    def __init__(self, type: Type = i64, **options: Any) -> None:
        super().__init__(**options)
        self.detail = type


class FloatAttr(AttributeField[float]):
    """A float attribute of the given type, such as `1.0 : f32`."""

    codec = "float"

    def __init__(self, type: Type = f32, **options: Any) -> None:
        super().__init__(**options)
        self.detail = type


class BoolAttr(AttributeField[bool]):
    """An attribute that is `true` or `false`."""

    codec = "bool"


class UnitAttr(AttributeField[bool]):
    """True where present."""

    codec = "unit"


class StrAttr(AttributeField[str]):
    """A string attribute."""

    codec = "str"


class SymbolNameAttr(AttributeField[str]):
    """A string that the custom form spells `@name`."""

    codec = "symbol_name"


class SymbolAttr(AttributeField[str]):
    """A reference, `@name`, to a symbol of the nearest table."""

    codec = "symbol"


class TypeAttr(AttributeField[Type]):
    """An attribute that holds a type."""

    codec = "type"


class IntsAttr(AttributeField[tuple[int, ...]]):
    """`array<i64: 1, 2>`, which the custom form spells `[1, 2]`."""

    codec = "ints"

    def __init__(self, element: Type = i64, **options: Any) -> None:
        super().__init__(**options)
        self.detail = element


class IntListAttr(AttributeField[tuple[int, ...]]):
    """`[1, 2]`, an array of i64 attributes."""

    codec = "int_list"


class ArrayAttr(AttributeField[tuple[Attribute, ...]]):
    """`[a, b]`."""

    codec = "array"


class EnumAttr(AttributeField[str]):
    """One case of an `Enum`. The custom form spells it `<case>`, or with `bare`, `case`."""

    codec = "enum"

    def __init__(self, enum: Enum, bare: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.enum, self.detail = enum, (enum.sample, bare)


class FlagsAttr(AttributeField[tuple[str, ...]]):
    """The cases that are set in an `Enum` of flags."""

    codec = "flags"

    def __init__(self, enum: Enum, **options: Any) -> None:
        super().__init__(**options)
        self.enum, self.detail = enum, (enum.sample, False)


class IntEnumAttr(AttributeField[str]):
    """A case that is stored as its position, counted from `start`, and spelled as a bare word."""

    codec = "int_enum"

    def __init__(self, cases: Sequence[str], type: Type = i64, start: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self.detail = (tuple(cases), type, start)
