"""The fields of an op's definition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeVar

from rewright.define.dialect_types import Enum, checked_cases
from rewright.ir import Attribute, Block, Op, Region, Type, Value, f32, i64, registry
from rewright.ir.blame import mistake_here
from rewright.ir.primitive import Member

V = TypeVar("V")
Predicate = Callable[[Type], bool]
BLOCK_COUNTS = {"one": (1, 1), "at most one": (0, 1), "any": (0, 2**31)}
_KINDS = (
    "unit integer float string array dictionary symbol dense_array dense dense_strings dense_resource sparse strided "
    "distinct affine_map affine_set location integer_type index_type float_type none_type complex_type tuple_type "
    "function_type vector_type tensor_type memref_type dialect opaque"
)


class TypeVariable:
    """One type that several fields share, so that it is written once and inferred for the rest."""

    def __init__(self, allowed: Predicate | None = None) -> None:
        if not isinstance(allowed, FunctionType | None):
            raise mistake_here(f"a TypeVariable takes a function that says which types it allows, but got {allowed!r}")
        self.allowed = allowed

    def map(self, function: Callable[[Any], Type]) -> DerivedType:
        """The type that a staged function makes of this one, which has passed the predicate."""
        if not isinstance(function, FunctionType):
            raise mistake_here(f"`map` takes a function from one type to another, but got {function!r}")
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

    def __init__(self, type: Constraint = None) -> None:
        self.name, self.type = "", type
        self.arity: Literal["one", "optional", "variadic"] = "one"

    def __set_name__(self, owner: object, name: str) -> None:
        self.name = name

    if not TYPE_CHECKING:
        # A type checker goes by the overloads of `Member.__get__`.
        def __get__(self, op, owner):
            return self if op is None else Op.get(op, self.name)

    def __set__(self, op: Op, value: object) -> None:
        op.set(self.name, value)


def fields_of(definition: type[Op]) -> list[Field[Any]]:
    """The fields in the order of their first declaration, bases first."""
    members: dict[str, object] = {}
    for base in reversed(definition.__mro__):
        members |= {name: item for name, item in vars(base).items() if isinstance(item, Field) or name in members}
    return [member for member in members.values() if isinstance(member, Field)]


def _with_arity(field: Field[Any], arity: Literal["optional", "variadic"]) -> Field[Any]:
    if not isinstance(field, Field) or field.arity != "one":
        raise mistake_here(f"`{arity}` takes one plain field, as in `{arity}(Operand())`")
    field.arity = arity
    return field


def optional(field: Field[V]) -> Field[V | None]:
    """Lets a field be absent, in which case it reads as None."""
    return _with_arity(field, "optional")


def variadic(field: Field[V]) -> Field[tuple[V, ...]]:
    """Makes a field a tuple of any length. With several such operand fields, the op keeps `operandSegmentSizes`."""
    return _with_arity(field, "variadic")


class Operand(Field[Value]):
    """An operand. `type` is a fixed type, a predicate on types, or a `TypeVariable`."""

    role = "operand"


class Result(Field[Value]):
    """A result. `type` is a fixed type, a predicate on types, or a `TypeVariable`."""

    role = "result"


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
        if blocks not in BLOCK_COUNTS:
            raise mistake_here(f"`blocks` is {' or '.join(map(repr, BLOCK_COUNTS))}, but got {blocks!r}")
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

    def __init__(
        self, *, default: V | None = None, check: Callable[[V], bool] | None = None, name: str = "", **unknown: NoReturn
    ) -> None:
        super().__init__()
        for option in unknown:
            hint = registry.suggestion(option, ["default", "check", "name"])
            raise mistake_here(f"`{type(self).__name__}` has no option '{option}'{hint}")
        self.default, self.check, self.mlir_name = default, check, name


def _of_kind(type: Type, field: str, *kinds: str) -> Type:
    if not isinstance(type, Type) or type.kind not in kinds:
        wanted = kinds[0].replace("_", " ")
        raise mistake_here(
            f"`{field}` takes the {wanted} of its numbers first, but got {type!r}; a default is `default=`"
        )
    return type


class Attr(AttributeField[Any]):
    """Any attribute, or one of these `kinds` (see `Attribute.kind`). `type` constrains the attribute's type."""

    def __init__(self, *kinds: str, type: Constraint = None, **options: Any) -> None:
        super().__init__(**options)
        for kind in kinds:
            if kind not in _KINDS.split():
                hint = registry.suggestion(str(kind), _KINDS.split()) or "; see `Attribute.kind`"
                raise mistake_here(f"{kind!r} is no kind of attribute{hint}")
        self.detail, self.type = kinds, type


class IntAttr(AttributeField[int]):
    """An integer attribute of the given type, such as `1 : i64`."""

    codec = "int"

    def __init__(self, type: Type = i64, **options: Any) -> None:
        super().__init__(**options)
        self.detail = _of_kind(type, "IntAttr", "integer_type", "index_type")


class FloatAttr(AttributeField[float]):
    """A float attribute of the given type, such as `1.0 : f32`."""

    codec = "float"

    def __init__(self, type: Type = f32, **options: Any) -> None:
        super().__init__(**options)
        self.detail = _of_kind(type, "FloatAttr", "float_type")


class BoolAttr(AttributeField[bool]):
    """An attribute that is `true` or `false`."""

    codec = "bool"


class UnitAttr(AttributeField[bool]):
    """A unit attribute, which reads as True if it is present and as False if not."""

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
    """A dense array such as `array<i64: 1, 2>`, which the custom form spells `[1, 2]`."""

    codec = "ints"

    def __init__(self, element: Type = i64, **options: Any) -> None:
        super().__init__(**options)
        self.detail = _of_kind(element, "IntsAttr", "integer_type", "float_type")


class IntListAttr(AttributeField[tuple[int, ...]]):
    """An array of i64 attributes, such as `[1, 2]`."""

    codec = "int_list"


class ArrayAttr(AttributeField[tuple[Attribute, ...]]):
    """An array of any attributes, such as `[1 : i8, "a"]`."""

    codec = "array"


class EnumAttr(AttributeField[str]):
    """One case of an `Enum`. The custom form spells it `<case>`, or with `bare`, `case`."""

    codec = "enum"

    def __init__(self, enum: Enum, bare: bool = False, **options: Any) -> None:
        super().__init__(**options)
        if not isinstance(enum, Enum) or enum.flags:
            raise mistake_here("`EnumAttr` takes an `Enum` without flags; see also `FlagsAttr` and `IntEnumAttr`")
        self.enum, self.detail = enum, (enum.sample, bare or enum.bare)
        self.cases = tuple(enum.cases)


class FlagsAttr(AttributeField[tuple[str, ...]]):
    """The cases that are set in an `Enum` of flags."""

    codec = "flags"

    def __init__(self, enum: Enum, **options: Any) -> None:
        super().__init__(**options)
        if not isinstance(enum, Enum):
            raise mistake_here("`FlagsAttr` takes an `Enum`")
        self.enum, self.detail = enum, (enum.sample, False)


class IntEnumAttr(AttributeField[str]):
    """A case that is stored as its position, counted from `start`, and spelled as a bare word."""

    codec = "int_enum"

    def __init__(self, cases: Sequence[str], type: Type = i64, start: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self.cases = checked_cases(cases)
        self.detail = (self.cases, type, start)
