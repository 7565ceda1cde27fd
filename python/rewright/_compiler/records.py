"""Named tuples, frozen dataclasses and enums. The core holds an instance as its class and its fields."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, Flag
from types import FunctionType
from typing import Any

from rewright._compiler import library
from rewright._compiler.assembler import Assembler, Operand

_BUILT_IN_BEHAVIOR = (
    "__eq__", "__ne__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__", "__bool__", "__len__", "__iter__",
    "__reversed__", "__contains__", "__getitem__", "__getattribute__", "__format__", "__rmul__", "__radd__",
    "__iadd__", "__isub__", "__imul__", "__iand__", "__ior__", "__ixor__", "__ifloordiv__", "__itruediv__", "__imod__",
    "__ipow__", "__ilshift__", "__irshift__", "__init__", "__new__", "_missing_",
)  # fmt: skip
"""The core does these itself for a record, and would not call a class's own."""

_problems: dict[type, str] = {}


def is_dataclass(kind: type) -> bool:
    return hasattr(kind, "__dataclass_fields__")


def is_record(kind: type) -> bool:
    return (issubclass(kind, tuple | Enum) and kind is not tuple) or is_dataclass(kind)


def field_names(kind: Any) -> tuple[str, ...]:
    if is_dataclass(kind):
        return tuple(field.name for field in _fields(kind))
    return ("name", "value") if issubclass(kind, Enum) else getattr(kind, "_fields", ())


def _fields(kind: type) -> Sequence[Any]:
    import dataclasses

    return dataclasses.fields(kind)


def _is_written_by_hand(method: Any) -> bool:
    """As opposed to one that Python's library has made for the class."""
    method = getattr(method, "__func__", method)
    method = getattr(method, "__wrapped__", method)
    if not hasattr(method, "__code__"):
        return False
    return method.__code__.co_filename != "<string>" and method.__module__ not in ("enum", "collections", "dataclasses")


def problem_of(kind: Any) -> str:
    """Why staged code cannot have the instances of a record's class, or an empty string."""
    if kind not in _problems:
        _problems[kind] = _find_problem(kind)
    return _problems[kind]


def _find_problem(kind: Any) -> str:
    if issubclass(kind, Enum) and issubclass(kind, int | str | float | tuple | Flag):
        return "is an enum with more behavior than staged code has; derive it from Enum alone, or use `.value`"
    for base in kind.__mro__:
        if name := next((name for name in _BUILT_IN_BEHAVIOR if _is_written_by_hand(vars(base).get(name))), None):
            return f"has its own `{name}`, which staged code would not call; give the method another name"
    if not is_dataclass(kind):
        return ""
    options, fields = kind.__dataclass_params__, _fields(kind)
    if not (options.frozen and options.eq and options.init):
        return "can change, or is compared by identity; make it `@dataclass(frozen=True)`"
    has_init_only = any(field._field_type.name == "_FIELD_INITVAR" for field in kind.__dataclass_fields__.values())
    if has_init_only or not all(field.init and field.compare and field.hash is None for field in fields):
        return "has a field that is not given to it or not compared, which staged code cannot do"
    return ""


def fields_of_instance(instance: object) -> list[object] | None:
    kind = type(instance)
    if not is_record(kind) or (is_dataclass(kind) and hasattr(kind, "__iter__")):
        return None
    if problem := problem_of(kind):
        raise TypeError(f"{kind.__name__} {problem}")
    return [getattr(instance, name) for name in field_names(kind)]


def instance_from_fields(kind: Any, fields: Sequence[Any]) -> object:
    if issubclass(kind, Enum):
        return kind[fields[0]]
    instance = object.__new__(kind)
    for name, item in zip(field_names(kind), fields):
        object.__setattr__(instance, name, item)
    return instance


def member(kind: Any, name: str) -> tuple[str, object] | None:
    """The members that Python's library gives to a record's class, in a form that can be staged."""
    names = field_names(kind)
    if name in names:
        return "item", names.index(name)
    if _is_written_by_hand(getattr(kind, name, None)):
        return None
    if name == "__lt__" and is_dataclass(kind):
        return "constant" if isinstance(getattr(kind, name), FunctionType) else "missing", True
    method: Callable[..., Any] | None
    if issubclass(kind, Enum):
        method = _enum_methods(kind).get(name)
    elif name == "__repr__":
        method = _text_method(kind)
    elif name == "__replace__" or (name == "_replace" and not is_dataclass(kind)):
        method = _replace_method(kind)
    elif is_dataclass(kind):
        method = _constructor(kind) if name == "__new__" else None
    elif name == "_make":
        return "classmethod", _make
    else:
        method = _as_dict if name == "_asdict" else None
    return ("method", method) if method else None


def _make(kind: Any, items: Any) -> Any:
    return kind(*[item for item, _ in zip(items, kind._fields, strict=True)])


def _as_dict(record: Any) -> Any:
    return dict(zip(record._fields, record))


def _enum_methods(kind: Any) -> dict[str, Callable[..., Any]]:
    members, title = tuple(kind), kind.__name__

    def with_value(value: Any) -> Any:
        for member in members:
            if member.value == value or member == value:
                return member
        raise ValueError(f"no {title} has this value")

    def text(member: Any) -> str:
        return f"{title}.{member.name}"

    def representation(member: Any) -> str:
        return f"<{title}.{member.name}: {member.value!r}>"

    return {"__new__": with_value, "__str__": text, "__repr__": representation}


def _begin(parameters: int) -> Assembler:
    code = Assembler()
    code.registers = code.next_register = parameters
    return code


def _text_method(kind: Any) -> FunctionType | None:
    if is_dataclass(kind) and not kind.__dataclass_params__.repr:
        return None
    shown = [field.name for field in _fields(kind) if field.repr] if is_dataclass(kind) else kind._fields
    code = _begin(1)
    parts = [code.constant(f"{kind.__qualname__ if is_dataclass(kind) else kind.__name__}(")]
    for position, name in enumerate(shown):
        parts.append(code.constant(f"{', ' if position else ''}{name}="))
        parts.append(code.call(None, library.Builtins.repr, code.produce(None, "member", 0, name)))
    code.emit("return", code.call(None, library.concatenate, *parts, code.constant(")")))
    return code.stub(f"{kind.__name__}.__repr__", "<string>", 1, ["self"])


def _unless_given(code: Assembler, parameter: Operand) -> list[int]:
    """The jump past what stands in for an argument that is left out."""
    return code.branch(code.binary("is", parameter, code.constant(library.Unassigned)), False)


def _replace_method(kind: Any) -> FunctionType:
    names = field_names(kind)
    code = _begin(1 + len(names))
    for parameter, name in enumerate(names, 1):
        is_given = _unless_given(code, parameter)
        code.emit("member", parameter, 0, name)
        code.land(is_given)
    code.emit("return", code.produce(None, "call", code.constant(kind), [*range(1, len(names) + 1)], names, False))
    function = code.stub(f"{kind.__name__}.replace", "<string>", 1, [".self"], names)
    function.__kwdefaults__ = dict.fromkeys(names, library.Unassigned)
    return function


def _constructor(kind: Any) -> FunctionType:
    from dataclasses import MISSING

    fields = sorted(_fields(kind), key=lambda field: field.kw_only)
    code, defaults = _begin(len(fields)), {}
    for parameter, field in enumerate(fields):
        if field.default_factory is not MISSING:
            defaults[field.name], is_given = library.Unassigned, _unless_given(code, parameter)
            code.call(parameter, field.default_factory)
            code.land(is_given)
        elif field.default is not MISSING:
            defaults[field.name] = field.default
    items = code.produce(None, "tuple", [*map(fields.index, _fields(kind))])
    instance = code.call(None, library.instance, code.constant(kind), items)
    if hasattr(kind, "__post_init__"):
        code.method(instance, "__post_init__")
    code.emit("return", instance)
    positional, keywords = ([field.name for field in fields if field.kw_only == wanted] for wanted in (False, True))
    function = code.stub(kind.__name__, "<string>", 1, positional, keywords)
    function.__defaults__ = tuple(defaults[name] for name in positional if name in defaults)
    function.__kwdefaults__ = {name: defaults[name] for name in keywords if name in defaults}
    return function
