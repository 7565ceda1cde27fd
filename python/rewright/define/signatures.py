"""What the constructor of an op takes. `help()`, the stubs of the dialects and the mypy plugin all ask here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rewright.define.fields import AttributeField, Field, UnitAttr, fields_of
from rewright.ir import Op, registry

if TYPE_CHECKING:
    from inspect import Signature

ANNOTATIONS = {
    **dict.fromkeys(("any", "attribute"), "Attribute | float | str | Sequence[Any] | Mapping[str, Any]"),
    **dict.fromkeys(("str", "symbol_name", "enum", "int_enum", "keyword", "text"), "str"),
    **dict.fromkeys(("ints", "int_list", "integers"), "Sequence[int]"),
    **dict.fromkeys(("int", "integer"), "int"),
    **dict.fromkeys(("bool", "unit"), "bool"),
    **dict.fromkeys(("result", "type"), "Type"),
    "operand": "Value | Op",
    "region": "Region",
    "successor": "Block",
    "float": "float",
    "symbol": "str | Op",
    "array": "Sequence[Any]",
    "flags": "Iterable[str]",
    "types": "Sequence[Type]",
    "keywords": "Sequence[str]",
}
"""What a constructor takes for one item: by the role of a field, the codec of an attribute, or a parameter's kind."""


class Argument(NamedTuple):
    name: str
    annotation: str
    default: str | None
    """The code of its default, or None if it is required."""
    is_positional: bool = False


class _Code(str):
    def __repr__(self) -> str:
        return self[:]


def argument_for(name: str, kind: type[Field[Any]], arity: str, default: str | None) -> Argument:
    """The parameter that a field of this class adds."""
    takes = ANNOTATIONS[getattr(kind, "codec", kind.role)]
    is_positional = kind.role not in ("result", "region")
    if arity == "variadic":
        takes, default = f"Sequence[{takes}] | {takes}" + " | int" * (kind.role == "region"), "()"
    elif issubclass(kind, UnitAttr):
        default = "False"
    elif not default and (arity == "optional" or not is_positional):
        default = "None"
    takes += " | Attribute" * (kind.role == "attribute" and "Attribute" not in takes)
    return Argument(name, takes + " | None" * bool(default), default, is_positional)


def in_order(fields: Iterable[Argument]) -> list[Argument]:
    """All parameters, from those of the fields in the order of their declaration."""
    common = [
        Argument("type", "Type | Sequence[Type] | None", "None"),
        Argument("attributes", "Attribute | Mapping[str, Any] | None", "None"),
    ]
    return sorted([*fields, *common], key=lambda argument: not argument.is_positional)


def arguments_of(definition: type[Op]) -> list[Argument]:
    def default(field: Field[Any]) -> str | None:
        value = field.default if isinstance(field, AttributeField) else None
        return None if value is None else repr(value) if isinstance(value, int | float | str | tuple) else "..."

    return in_order(argument_for(item.name, type(item), item.arity, default(item)) for item in fields_of(definition))


def as_signature(arguments: Iterable[Argument]) -> Signature:
    from inspect import Parameter, Signature

    parameters = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if is_positional else Parameter.KEYWORD_ONLY,
            default=Parameter.empty if default is None else _value(default),
            annotation=_Code(annotation),
        )
        for name, annotation, default, is_positional in arguments
    ]
    # A required field may follow an optional one, which a `def` could not say.
    return Signature(parameters, __validate_parameters__=False)


def _value(code: str) -> object:
    from ast import literal_eval

    try:
        return _Code(code) if code == "..." else literal_eval(code)
    except (ValueError, SyntaxError):
        return _Code(code)


def signature_of(definition: Any) -> Signature | None:
    """None for a trait, which has no constructor."""
    return as_signature(arguments_of(definition)) if definition in registry.names else None


def misfit(definition: type[Op], positional: int, keywords: Sequence[str]) -> str:
    """Why the constructor cannot take such arguments, or an empty string."""
    if definition not in registry.names:
        return "is a trait, not an op; an op is defined with `name=`"
    arguments = arguments_of(definition)
    names = [argument.name for argument in arguments]
    by_position = [argument.name for argument in arguments if argument.is_positional]
    if positional > len(by_position):
        return f"takes ({', '.join(by_position)}), but got {positional} arguments"
    for keyword in keywords:
        if keyword in names[:positional]:
            return f"got '{keyword}' both by position and by name"
        if keyword not in names and keyword != "operands":
            return f"has no field '{keyword}'{registry.suggestion(keyword, names)}"
    roles = {field.name: f"{field.role}s" for field in fields_of(definition)}
    for name, _, default, _ in arguments[positional:]:
        # `operands=` and `attributes=` can fill any field of their role.
        if default is None and name not in keywords and roles[name] not in keywords:
            return f"needs the {roles[name][:-1]} '{name}'"
    return ""
