"""A dialect's own types, attributes and enums."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, ClassVar, Literal, Self, TypeVar, overload

from rewright import _core
from rewright.ir import Attribute, Type, blame, registry
from rewright.ir.primitive import Member

V = TypeVar("V")
_KINDS = ("type", "attribute", "integer", "keyword", "text", "types", "integers", "keywords")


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
        if kind not in _KINDS:
            raise blame.mistake_here(f"{kind!r} is no kind of parameter; the kinds are {', '.join(_KINDS)}")
        self.kind = kind
        self.position = 0

    def fget(self, instance: Attribute) -> Any:
        return _core.parameter(instance, self.position)


class _Signature:
    def __get__(self, instance: object, owner: type[_Parametrized]) -> object:
        from rewright.define.signatures import ANNOTATIONS, Argument, as_signature

        parameters = sorted(_parameters_of(owner).items(), key=lambda entry: entry[1].position)
        return as_signature(Argument(name, ANNOTATIONS[item.kind], None, True) for name, item in parameters)


class _Parametrized(Attribute):
    __slots__ = ()
    __signature__ = _Signature()

    syntax: ClassVar[str | None] = None
    """All that follows the name, as backquoted tokens and `$parameter`s. The default is `<a, b>`."""
    _verifiers: ClassVar[tuple[Callable[..., None], ...]] = ()
    """The `verify` of each base, bases first. The core reads this."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        blame.note_class(cls)
        if name is None:
            return
        if not isinstance(name, str) or "." not in name:
            raise blame.mistake_in(cls, "", f"the name {name!r} lacks its dialect; write 'DIALECT.{name}'")
        cls._verifiers = tuple(vars(base)["verify"] for base in reversed(cls.__mro__) if "verify" in vars(base))
        if not all(isinstance(hook, FunctionType) and hook.__code__.co_argcount == 1 for hook in cls._verifiers):
            raise blame.mistake_in(cls, "verify", f"`verify` of {name} must be a plain method that takes only `self`")
        pieces, kind = _pieces(cls, name), "type" if issubclass(cls, Type) else "attribute"
        registry.claim(kind, name)
        _core.define_parametrized(cls, name, kind == "type", pieces)
        defined[kind, name] = cls

    def __new__(cls, /, *parameters: Any, **named: Any) -> Self:
        return _core.construct(cls, parameters, named)


defined: dict[tuple[str, str], type[_Parametrized]] = {}
"""Every type and attribute so far, by its kind and name."""


def hooks_of(definition: type[_Parametrized]) -> tuple[object, ...]:
    """The functions that the core runs when one is made."""
    return *definition._verifiers, getattr(definition, "normalize", None)


def _parameters_of(definition: type) -> dict[str, Parameter[Any]]:
    members = {name: item for base in reversed(definition.__mro__) for name, item in vars(base).items()}
    own = {name: item for name, item in vars(definition).items() if isinstance(item, Parameter)}
    inherited = {name: item for name, item in members.items() if isinstance(item, Parameter) and name not in own}
    return inherited | own


def _pieces(definition: type[_Parametrized], name: str) -> list[tuple[str, str]]:
    """Its syntax as the core takes it. Each parameter learns its position."""
    for member, item in vars(definition).items():
        if item is Parameter:
            raise blame.mistake_in(definition, member, f"the parameter is not made; write `{member} = Parameter()`")
    parameters = {f"${key}": value for key, value in _parameters_of(definition).items()}
    syntax = definition.syntax or (f"`<` {' `,` '.join(parameters)} `>`" if parameters else "")
    words = syntax.split() if isinstance(syntax, str) else [""]
    if [word for word in words if not (len(word) > 2 and word[0] == word[-1] == "`")] != list(parameters):
        problem = f"the syntax of {name} must name its parameters once each, in their order, between backquoted tokens"
        raise blame.mistake_in(definition, "syntax", problem)
    for position, (word, parameter) in enumerate(parameters.items()):
        # A copy, since a base's parameter can have another position in each class.
        placed = Parameter(parameter.kind)  # type: ignore[call-overload]
        placed.position = position
        setattr(definition, word[1:], placed)
    if text := next((word for word, parameter in parameters.items() if parameter.kind == "text"), None):
        if len(parameters) > 1 or definition.syntax or not hasattr(definition, "normalize"):
            problem = f"{name} has a text parameter, so it needs `normalize`, and no other or `syntax`"
            raise blame.mistake_in(definition, text[1:], problem)
        return [("text", "")]
    return [("literal", word[1:-1]) if word[0] == "`" else (parameters[word].kind, "") for word in words]


class DialectType(_Parametrized, Type):
    """The base class of a dialect's types. Subclass it with `name=`, and declare `Parameter` fields.

    Calling the class with the parameters makes the type. A staged method `verify(self)` can refuse parameters by
    raising `Invalid`. It runs whenever the type is read or made.
    """

    __slots__ = ()


class DialectAttribute(_Parametrized):
    """The base class of a dialect's attributes. It is used in the same way as `DialectType`."""

    __slots__ = ()


def checked_cases(cases: Sequence[str]) -> tuple[str, ...]:
    given = () if isinstance(cases, str) else tuple(cases)
    if not given or not all(isinstance(case, str) for case in given) or len(set(given)) < len(given):
        raise blame.mistake_here(f"the cases must be a sequence of different strings, but are {cases!r}")
    return given


class Enum:
    """An attribute that holds one of several cases. It is spelled `#dialect.name<case>`.

    With `bare` it is spelled `#dialect<name case>`. With `flags` it holds any number of cases, and `groups` gives
    names to sets of them, such as `none`. An attribute with one case compares equal to that case's string.
    """

    def __init__(
        self,
        name: str,
        cases: Sequence[str],
        *,
        flags: bool = False,
        groups: Mapping[str, Sequence[str]] | None = None,
        separator: str = ", ",
        bare: bool = False,
    ) -> None:
        cases, groups = checked_cases(cases), groups or {}
        if not isinstance(name, str) or "." not in name:
            raise blame.mistake_here(f"the name {name!r} lacks its dialect; write 'DIALECT.{name}'")
        if strangers := [case for members in groups.values() for case in members if case not in cases]:
            raise blame.mistake_here(f"a group of #{name} has '{strangers[0]}', which is no case")
        if flags and bare:
            raise blame.mistake_here("an enum of flags cannot be `bare`")
        registry.claim("attribute", name)
        self.flags, self.bare = flags, bare
        self.sample = _core.define_enum(name, cases, flags, list(groups.items()), separator, bare)
        self.cases = {case: _core.enum_case(self.sample, case) for case in cases}
        """The attribute for each single case."""


def bytecode_encodings(
    dialect: str, encodings: Sequence[tuple[str, int, tuple[str, ...], Callable[..., str]]] = (), version: int = 0
) -> None:
    """Says how MLIR's bytecode stores the types and attributes of a dialect that has encodings of its own.

    Each is "type" or "attribute", its code, the kinds of its fields, and a staged function from those to its text.
    If the dialect writes a version number of its own, `version` is the newest that can be read.
    """
    registry.bytecode_encodings[dialect] = version, tuple(encodings)
