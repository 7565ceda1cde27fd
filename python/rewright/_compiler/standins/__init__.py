"""The less common parts of Python's library, written in staged Python. A module is imported when it is first needed."""

from __future__ import annotations

from importlib import import_module
from types import MappingProxyType
from typing import Any

_FUNCTIONS = {
    "builtins": "functions.Builtins", "math": "numbers.Math", "itertools": "iterators.Itertools",
    "_functools": "iterators.Functools", "_bisect": "iterators.Bisect", "_operator": "operators.Operator",
    "operator": "operators.Operator",
}  # fmt: skip
_METHODS: dict[type, str] = {
    int: "numbers.Int", float: "numbers.Float", str: "strings.Str", tuple: "containers.Tuple", list: "containers.List",
    dict: "containers.Dict", MappingProxyType: "containers.Mapping", frozenset: "containers.FrozenSet",
    set: "containers.Set", type({}.keys()): "containers.View", type({}.items()): "containers.View",
    type({}.values()): "containers.View",
}  # fmt: skip


def _holder(path: str | None) -> type | None:
    module, _, name = (path or "").partition(".")
    return getattr(import_module(f"{__name__}.{module}"), name) if path else None


def module_of(item: object) -> str:
    """A class method such as `chain.from_iterable` has none of its own."""
    return str(getattr(item, "__module__", None) or getattr(getattr(item, "__self__", None), "__module__", ""))


def function(original: Any) -> Any:
    """What stands for a built-in function or class, with all its arguments. None if nothing does."""
    holder = _holder(_FUNCTIONS.get(module_of(original)))
    name = getattr(original, "__name__", "")
    return getattr(holder, name) if holder and name in vars(holder) else None


def method(kind: type, name: str) -> Any:
    """The same for a method of a built-in class. A static one is still wrapped."""
    holder = _holder(_METHODS.get(kind)) if hasattr(kind, name) else None
    bases = holder.__mro__[:-1] if holder else ()
    return next((vars(base)[name] for base in bases if callable(vars(base).get(name))), None)
