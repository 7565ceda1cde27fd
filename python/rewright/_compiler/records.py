"""Named tuples, frozen dataclasses and enums. The core holds an instance as its class and its fields."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, Flag
from typing import Any

_BUILT_IN_BEHAVIOR = (
    "__eq__", "__ne__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__", "__bool__", "__len__", "__iter__",
    "__reversed__", "__contains__", "__getitem__", "__getattribute__", "__format__", "__rmul__", "__radd__",
    "__iadd__", "__isub__", "__imul__", "__iand__", "__ior__", "__ixor__", "__ifloordiv__", "__itruediv__", "__imod__",
    "__ipow__", "__ilshift__", "__irshift__", "__init__", "__new__", "_missing_",
)  # fmt: skip
"""The core does these itself for a record, and would not call a class's own."""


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
    return method.__code__.co_filename != "<string>" and method.__module__ not in ("enum", "collections")


def problem_of(kind: Any) -> str:
    """Why staged code cannot have the instances of a record's class, or an empty string."""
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
