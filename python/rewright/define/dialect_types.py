"""A dialect's own types, attributes and enums."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, TypeVar, overload

from rewright import _core
from rewright.ir import Attribute, DefinitionError, Type, registry
from rewright.ir.primitive import Member

V = TypeVar("V")


class Parameter(Member[V]):
    """One part of a dialect's type or attribute. The plural kinds are lists with commas between.

    A "text" is all that stands between `<` and `>`. The class's staged static method `normalize(text)` returns its one
    spelling, or raises `Invalid`.
    """

    @overload
    def __init__(self: Parameter[Type], kind: Literal["type"] = ...) -> None: ...
    @overload
    def __init__(self: Parameter[Attribute], kind: Literal["attribute"]) -> None: ...
    @overload
    def __init__(self: Parameter[int], kind: Literal["integer"]) -> None: ...
    @overload
    def __init__(self: Parameter[str], kind: Literal["keyword", "text"]) -> None: ...
    @overload
    def __init__(self: Parameter[tuple[Type, ...]], kind: Literal["types"]) -> None: ...
    @overload
    def __init__(self: Parameter[tuple[int, ...]], kind: Literal["integers"]) -> None: ...
    @overload
    def __init__(self: Parameter[tuple[str, ...]], kind: Literal["keywords"]) -> None: ...
    def __init__(self, kind: str = "type") -> None:
        self.kind = kind
        self.position = 0

    def fget(self, instance: Attribute) -> Any:
        return _core.parameter(instance, self.position)


class _Parametrized(Attribute):
    __slots__ = ()

    syntax: ClassVar[str | None] = None
    """All that follows the name, as backquoted tokens and `$parameter`s. The default is `<a, b>`."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name is None:
            return
        if "verify" in vars(cls):
            raise DefinitionError(f"error: {name} cannot have a `verify`; check it in the type predicate of its ops")
        parameters = {f"${key}": value for key, value in vars(cls).items() if isinstance(value, Parameter)}
        words = (cls.syntax or (f"`<` {' `,` '.join(parameters)} `>`" if parameters else "")).split()
        if [word for word in words if word[0] != "`"] != list(parameters):
            raise DefinitionError(f"the syntax of {name} must name its parameters once each, in their order")
        for position, parameter in enumerate(parameters.values()):
            parameter.position = position
        pieces = [("literal", word[1:-1]) if word[0] == "`" else (parameters[word].kind, "") for word in words]
        if any(parameter.kind == "text" for parameter in parameters.values()):
            if len(parameters) > 1 or cls.syntax or not hasattr(cls, "normalize"):
                raise DefinitionError(f"{name} has a text parameter, so it needs `normalize`, and no other or `syntax`")
            pieces = [("text", "")]
        registry.claim("type" if issubclass(cls, Type) else "attribute", name)
        _core.define_parametrized(cls, name, issubclass(cls, Type), pieces)

    def __new__(cls, *parameters: Any) -> Self:
        return _core.construct(cls, parameters, {})


class DialectType(_Parametrized, Type):
    """Subclass it with `name=` and `Parameter` fields. Calling the class with the parameters makes the type."""

    __slots__ = ()


class DialectAttribute(_Parametrized):
    """As `DialectType`, for an attribute."""

    __slots__ = ()


class Enum:
    """`#name<case>`. With `flags` it holds several cases, and `groups` names sets of them, such as `none`."""

    def __init__(
        self,
        name: str,
        cases: Sequence[str],
        *,
        flags: bool = False,
        groups: Mapping[str, Sequence[str]] | None = None,
        separator: str = ", ",
    ) -> None:
        registry.claim("attribute", name)
        self.sample = _core.define_enum(name, cases, flags, list((groups or {}).items()), separator)
        self.cases = {case: _core.enum_case(self.sample, case) for case in cases}
        """The attribute for each single case."""


def bytecode_encodings(dialect: str, encodings: Sequence[tuple[str, int, tuple[str, ...], Callable[..., str]]]) -> None:
    """Says how MLIR's bytecode stores the types and attributes of a dialect that has encodings of its own.

    Each is "type" or "attribute", its code, the kinds of its fields, and a staged function from those to its text.
    """
    registry.bytecode_encodings[dialect] = tuple(encodings)
