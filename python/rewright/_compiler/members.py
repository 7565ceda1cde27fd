"""What staged code can use from outside: constants, classes, and the members of their instances."""

from __future__ import annotations

import builtins
from collections import Counter
from collections.abc import Callable
from functools import _lru_cache_wrapper
from types import BuiltinFunctionType, FunctionType, MappingProxyType, NoneType, UnionType
from typing import Any

from rewright import _core
from rewright._compiler import advice, library, records, standins
from rewright.define.dialect_types import Parameter
from rewright.define.fields import Field
from rewright.ir import Attribute, DefinitionError, Diagnostic, Op, rebinding
from rewright.ir.primitive import Member, primitive

_SIMPLE = frozenset((NoneType, bool, int, float, str, range, _core.Primitive))

_MISSING = object()

_generations: Counter[str] = Counter()
"""How often a member of each name has been assigned anew."""
for_packing: Callable[[Any], Any] | None = None
"""In the process that makes a pack, the staged forms of what only a pass may name, such as rules."""


@primitive
def diagnostic_text(op: Op, message: str, severity: str = "error") -> Any: ...


def stand_in(value: Any) -> Any:
    """What staged code calls in place of a function of Python's library. Anything else stays as it is."""
    if for_packing:
        value = for_packing(value)
    if isinstance(value, BuiltinFunctionType):
        return library.FUNCTIONS.get(value) or standins.function(value) or value
    return library.cached(value.__wrapped__) if isinstance(value, _lru_cache_wrapper) else value


def check_constant(value: Any) -> str:
    """Why staged code cannot use a value from outside, or an empty string."""
    kind = type(value)
    if kind in _SIMPLE or isinstance(value, Attribute):
        return ""
    if isinstance(value, type | FunctionType):
        if str(value.__module__).startswith("numpy"):
            return advice.NUMPY
        return _check_class(value) if isinstance(value, type) else ""
    if kind is UnionType:
        parts = value.__args__
    elif kind is MappingProxyType:
        parts = [*value.keys(), *value.values()]
    elif isinstance(value, tuple) or kind is frozenset:
        parts = [kind, *value]
    elif records.is_record(kind):
        if problem := records.problem_of(kind):
            return f"is a {kind.__name__}, which {problem}"
        parts = records.fields_of_instance(value)
    else:
        return advice.for_value(value)
    problem = next(filter(None, map(check_constant, parts)), "")
    return problem and f"holds something that {problem.removeprefix('holds something that ')}"


def _check_class(kind: type) -> str:
    if kind is object or (type(kind) is not type and _has_virtual_subclasses(kind)):
        return "is an abstract class, which staged code cannot test for; name the classes, as in `list | tuple`"
    return records.problem_of(kind) if records.is_record(kind) else ""


def _has_virtual_subclasses(kind: type) -> bool:
    """Whether classes that do not derive from it can pass for its subclasses."""
    return kind.__module__ in ("collections.abc", "numbers", "typing") or getattr(kind, "_is_protocol", False)


def spelling(name: str, reader: Callable[..., Any]) -> str:
    """The name by which a user's function asks for a member. The core remembers each answer, so a new one is needed."""
    rebinding.watch(("generation", name), lambda: _generations[name], reader)
    return f"{name}#{_generations[name]}" if _generations[name] else name


def were_reassigned() -> bool:
    return bool(_generations)


def member(owner: type, spelling: str) -> tuple[str, object]:
    """What a name is on an instance of `owner`. After it, `#more` asks for the method with the rarer arguments."""
    name, *marks = spelling.split("#")
    if not owner.__module__.startswith(("rewright.", "builtins")):
        rebinding.watch((owner, name), lambda: _lookup(owner, name), on_change=lambda: _generations.update([name]))
    if records.is_record(owner):
        if problem := records.problem_of(owner):
            raise DefinitionError(Diagnostic(f"{owner.__name__} {problem}"))
        if found := records.member(owner, name):
            return found
    if name == "__name__":
        return "constant", owner.__name__
    if name == "__new__" and owner.__module__ == builtins.__name__:
        constructor = library.FUNCTIONS.get(owner) or standins.function(owner)
        return ("method", constructor) if constructor else ("missing", None)
    item = _lookup(owner, name, "more" in marks)
    return ("missing", None) if item is _MISSING else _classify(owner, name, item)


def _lookup(owner: type, name: str, takes_more: bool = False) -> object:
    for base in owner.__mro__:
        if base.__module__ != builtins.__name__:
            if name in vars(base):
                return vars(base)[name]
        elif isinstance(method := getattr(library.METHODS.get(base), name, None), _core.Primitive):
            return (takes_more and standins.method(base, name)) or method
        elif method := standins.method(base, name):
            return method
    return _MISSING


def _classify(owner: type, name: str, item: object) -> tuple[str, object]:
    if item is Op.diagnostic:
        return "method", diagnostic_text
    if isinstance(item, Field):
        return "field", None
    if isinstance(item, Parameter):
        return "parameter", item.position
    if isinstance(item, property | Member):
        return "property", item.fget
    if item is Op.__str__:
        return "method", library.op_text
    if isinstance(item, FunctionType | _core.Primitive):
        return "method", item
    if isinstance(item, classmethod):
        return "classmethod", item.__func__
    constant = stand_in(item.__func__ if isinstance(item, staticmethod) else getattr(owner, name))
    if problem := check_constant(constant):
        raise DefinitionError(Diagnostic(f"{owner.__name__}.{name} {problem}"))
    return "constant", constant
