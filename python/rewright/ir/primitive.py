"""Functions that the core implements. Plain Python and staged code call the same implementation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, cast, overload

from rewright import _core

F = TypeVar("F", bound=Callable[..., Any])
V = TypeVar("V")


def primitive(declaration: F) -> F:
    """Binds a declaration to the core's function of the same qualified name."""
    return cast(F, _core.Primitive(declaration))


class Member(Generic[V]):
    """A read-only property that an op's definition may replace with a field."""

    def __init__(self, fget: Callable[[Any], V]) -> None:
        self.fget = fget
        self.__doc__ = fget.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> V: ...
    def __get__(self, instance: object, owner: type) -> Self | V:
        return self if instance is None else self.fget(instance)
