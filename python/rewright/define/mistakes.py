"""Finds the mistakes in an op's class that the core would notice only in an op of that kind, or never."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

from rewright import _core
from rewright.define.fields import AttributeField, Body, DerivedType, Field, TypeVariable, fields_of
from rewright.define.syntax import spellings_of
from rewright.define.trait_checks import own_methods, unmet_needs
from rewright.ir import Error, Op, Type, registry
from rewright.ir.blame import mistake_in

HOOKS = {
    "parse": ("cls", "p"),
    "explain_syntax_error": ("cls", "line"),
    "print": ("self", "p"),
    "result_types": ("self",),
    "result_name": ("self",),
    "argument_name": ("self", "argument"),
    "block_name": ("self", "block"),
    "has_custom_form": ("self",),
}
"""The methods that the core calls if an op has them, beside `verify` and `meaning`, with their parameters."""
_VARIADIC = 4

_Problem = tuple[str, str]
"""The member to blame, and the message."""


def check_class(definition: type[Op]) -> None:
    """All but the syntax."""
    name = registry.names[definition]
    for member, message in (
        *_of_members(definition, name),
        *_of_fields(definition, name),
        *_of_traits(definition, name),
    ):
        raise mistake_in(definition, member, message)


def _of_members(definition: type[Op], name: str) -> Iterator[_Problem]:
    if "." not in name:
        yield "", f"the name '{name}' lacks its dialect; write 'DIALECT.{name}'"
    members = {member: item for base in reversed(definition.__mro__) for member, item in vars(base).items()}
    for member, item in members.items():
        if isinstance(item, type) and issubclass(item, Field):
            yield member, f"the field '{member}' of '{name}' is not made; write `{member} = {item.__name__}()`"
        elif isinstance(item, tuple | list) and any(isinstance(part, Field) for part in item):
            yield member, f"the field '{member}' of '{name}' is in a {type(item).__name__}; is a comma too many?"
        elif isinstance(item, Field) and item.name != member:
            yield item.name, f"'{member}' and '{item.name}' of '{name}' are one field; make each by a call of its own"
    operands = [field.name for field in fields_of(definition) if field.role == "operand"]
    for member, parameters in {**HOOKS, "verify": ("self",), "meaning": ("self", *operands)}.items():
        if members.get(member) is not None and not takes(members[member], parameters):
            kind = "classmethod" if parameters[0] == "cls" else "plain method"
            yield member, f"`{member}` of '{name}' must be a {kind} that takes ({', '.join(parameters)})"
    for member, annotation in _annotations(definition).items():
        kind = getattr(annotation, "__name__", str(annotation)).partition("[")[0]
        is_field = kind in ("Operand", "Result", "Body", "Successor") or kind.endswith("Attr")
        if is_field and member not in members.keys() - vars(Op).keys() and member not in vars(definition):
            yield member, f"the field '{member}' of '{name}' is only annotated; write `{member} = {kind}()`"
    for member in ("syntax", "later_syntax"):
        texts = getattr(definition, member)
        if not (isinstance(texts, str | None) or _holds(texts, lambda text: isinstance(text, str | None))):
            yield member, f"`{member}` of '{name}' must be a string or a tuple of strings"
    for member in ("parents", "bytecode_properties"):
        if not _holds(getattr(definition, member), lambda text: isinstance(text, str)):
            yield member, f"`{member}` of '{name}' must be a tuple of strings"
    if not _holds(definition.directives, lambda item: hasattr(item, "parse") and hasattr(item, "print")):
        yield "directives", f"`directives` of '{name}' must be a tuple of classes that have `parse` and `print`"


def takes(method: Any, parameters: Sequence[str]) -> bool:
    """Whether a function, or a classmethod if the first is `cls`, can be called with so many arguments."""
    if isinstance(method, classmethod) != (parameters[0] == "cls"):
        return False
    function = method.__func__ if isinstance(method, classmethod) else method
    if not isinstance(function, FunctionType):
        return False
    code = function.__code__
    most = len(parameters) if code.co_flags & _VARIADIC else code.co_argcount
    return code.co_argcount - len(function.__defaults__ or ()) <= len(parameters) <= most


def _holds(items: object, fits: Callable[[object], bool]) -> bool:
    return isinstance(items, tuple | list) and all(map(fits, items))


def _annotations(definition: type[Op]) -> dict[str, object]:
    try:
        return definition.__annotations__
    except NameError:  # From Python 3.14 on they are evaluated now, and may name what only a type checker imports.
        return {}


def _of_fields(definition: type[Op], name: str) -> Iterator[_Problem]:
    stored: dict[str, str] = {}
    for field in fields_of(definition):
        subject = f"'{field.name}' of '{name}'"
        if not isinstance(field.type, Type | FunctionType | TypeVariable | DerivedType | None):
            yield field.name, f"the type of {subject} must be a type, a predicate or a TypeVariable"
        if isinstance(field, Body) and not isinstance(field.terminator, str):
            yield field.name, f"the terminator of {subject} must be the name of an op"
        if not isinstance(field, AttributeField):
            continue
        if field.arity == "variadic":
            yield field.name, f"the attribute {subject} cannot be variadic; use `ArrayAttr` or `IntsAttr`"
        if not isinstance(field.check, FunctionType | None):
            yield field.name, f"the `check` of {subject} must be a function"
        if (first := stored.setdefault(field.mlir_name or field.name, field.name)) != field.name:
            yield field.name, f"{subject} is stored under the same name as '{first}'"
        for what, value in ("arguments", None), ("default", field.default):
            try:
                _core.check_default(field.codec, field.detail, value)
            except (Error, TypeError) as error:
                yield field.name, f"in the {what} of {subject}: {error}"


def _of_traits(definition: type[Op], name: str) -> Iterator[_Problem]:
    for member, (default, method) in own_methods(definition).items():
        code = default.__code__
        parameters = code.co_varnames[: code.co_argcount - len(default.__defaults__ or ())]
        if not takes(method, parameters):
            trait = default.__qualname__.partition(".")[0]
            problem = f"must be a plain method that takes ({', '.join(parameters)}), as in its trait {trait}"
            yield member, f"`{member}` of '{name}' {problem}"
    yield from unmet_needs(definition, name)


def check_syntax(definition: type[Op]) -> None:
    """That each format gives the types which the reader cannot find by itself."""
    if hasattr(definition, "parse"):
        return
    name = registry.names[definition]
    for member, texts in spellings_of(definition).items():
        for text in filter(None, texts):
            if field := _without_type(definition, "".join(text.split())):
                problem = f"the syntax of '{name}' does not give the type of '{field}'; add `type(${field})`"
                raise mistake_in(definition, member, problem)


def _without_type(definition: type[Op], syntax: str) -> str | None:
    def is_spelled(field: Field[Any]) -> bool:
        marks = (f"type(${field.name})", f"type({field.role}s)", "functional-type(")
        return field.role == "attribute" or any(mark in syntax for mark in marks)

    fields = fields_of(definition)
    known = [field.type for field in fields if is_spelled(field) and isinstance(field.type, TypeVariable)]
    for field in fields:
        is_needed = field.role == "operand" or (field.role == "result" and not hasattr(definition, "result_types"))
        is_implied = isinstance(field.type, Type) or getattr(field.type, "variable", field.type) in known
        if is_needed and not is_implied and not is_spelled(field):
            return field.name
    return None
