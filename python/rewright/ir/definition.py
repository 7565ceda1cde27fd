"""The class of the classes that define ops."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from rewright.ir import registry

if TYPE_CHECKING:
    from inspect import Signature

_TRAITS = "rewright.define.traits."


class OpDefinition(type):
    """Lets traits be listed in any order, and gives each op's class the signature of its constructor."""

    def mro(cls) -> list[type]:
        """Python's order, except that the built-in traits come last, in an order of their own.

        So no list of bases is refused, and the default method of a trait never hides that of another base.
        """
        if len(cls.__bases__) == 1:
            return [cls, *cls.__bases__[0].__mro__]
        try:
            order = super().mro()
        except TypeError:
            # The last mention of a class comes after all that derive from it.
            mentions = [ancestor for base in cls.__bases__ for ancestor in base.__mro__]
            order = [cls, *reversed(dict.fromkeys(reversed(mentions)))]
        return [cls, *sorted(order[1:], key=_rank)]

    @property
    def __signature__(cls) -> Signature | None:
        return registry.signature(cls) if registry.signature else None


@cache
def _rank(base: type) -> tuple[int, str]:
    """A class has more ancestors than any of its bases, so it comes before them."""
    if base.__module__.startswith((_TRAITS, "rewright.ir.", "rewright._core")) or base is object:
        return -len(base.__mro__), base.__name__
    return -(1 << 30), ""
