"""Lets the prover answer the questions that plain Python code puts to the core."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, Protocol, TypeVar

from rewright import _core
from rewright.ir import Value
from rewright.semantics.proof.integers import Integer, extremum

T = TypeVar("T")
_isinstance = builtins.isinstance


class Listener(Protocol):
    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any: ...
    def construct(self, kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any: ...
    def same_value(self, first: Value, second: Value) -> bool: ...


class Unseen:
    """An object that decides for itself what `isinstance` says about it."""

    def is_instance(self, kinds: Any) -> bool:
        raise NotImplementedError


_listener: Listener | None = None


def listening(listener: Listener | None, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Calls a function, whose calls into the core go to the listener."""
    global _listener
    around, _listener = _listener, listener
    vars(builtins).update(_PLAIN if listener is None else _AWARE)
    try:
        return function(*arguments, **keywords)
    finally:
        _listener = around
        vars(builtins).update(_PLAIN if around is None else _AWARE)


def _asking_isinstance(item: Any, kinds: Any) -> bool:
    return listening(None, item.is_instance, kinds) if _isinstance(item, Unseen) else _isinstance(item, kinds)


def _extremum(name: str, *arguments: Any, **keywords: Any) -> Any:
    values = arguments if len(arguments) > 1 else list(*arguments)
    if "key" in keywords or Integer not in map(type, values):
        return _PLAIN[name](values, **keywords)
    return listening(None, extremum, values, name == "max")


_PLAIN: dict[str, Any] = {"isinstance": isinstance, "min": min, "max": max}
_AWARE = {"isinstance": _asking_isinstance, "min": partial(_extremum, "min"), "max": partial(_extremum, "max")}
"""The builtins that must know about unknowns, while code is being listened to."""


@cache
def _is_plain_reader(primitive: Any) -> bool:
    """Whether no listener has anything to say about it. These make up most calls."""
    name: str = primitive.__qualname__
    return name.startswith(("Type.", "Attribute.")) or name in ("Value.type", "Op.type", "Op.operands", "Op.results")


@contextmanager
def installed() -> Iterator[None]:
    """Puts the hooks in place. They are process-wide, which is one reason that proofs run in worker processes."""
    call, construct, equal = _core.Primitive.__call__, _core.construct, Value.__eq__

    def hooked_call(primitive: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if _listener is None or (len(arguments) == 1 and not keywords and _is_plain_reader(primitive)):
            return call(primitive, *arguments, **keywords)
        return listening(None, _listener.primitive, primitive, arguments, keywords)

    def hooked_construct(kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any:
        if _listener is None:
            return construct(kind, arguments, fields)
        return listening(None, _listener.construct, kind, arguments, fields)

    def hooked_equal(first: Value, second: object) -> bool:
        if equal(first, second) is True:
            return True
        return bool(_listener and _isinstance(second, Value) and listening(None, _listener.same_value, first, second))

    hooks: list[tuple[Any, str, Any]] = [
        (_core.Primitive, "__call__", hooked_call),
        (_core, "construct", hooked_construct),
        (Value, "__eq__", hooked_equal),
        (Value, "__ne__", lambda *values: not hooked_equal(*values)),
    ]
    originals = [vars(owner).get(name) for owner, name, _ in hooks]
    for owner, name, hook in hooks:
        setattr(owner, name, hook)
    try:
        yield
    finally:
        for (owner, name, _), original in zip(hooks, originals):
            if original is None:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
