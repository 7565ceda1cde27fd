"""Whether two buffers of one function may share memory.

Each buffer is traced back to its origins: allocations, globals, the function's arguments, or something opaque such as
a call. What is opaque may be any memory but that of an allocation that does not escape.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

from rewright.analyses._buffers import ARGUMENT, OPAQUE, UNTRACED, Tracer
from rewright.ir import Op, Value

# Tags that stand for many origins.
_SOME_GLOBAL, _SOME_ESCAPED, _EVERYTHING = "global", "escaped", "everything"


@dataclass(frozen=True)
class Aliases:
    """Answers questions about the buffers of one function. It remembers, so make a new one after you edit them."""

    _tracer: Tracer = field(default_factory=Tracer)

    def alias(self, first: Value | Op, second: Value | Op) -> Literal["no", "may", "must"]:
        """Whether two buffers share memory. With "must", they have the same element at each index."""
        if self.canonical(first) == self.canonical(second):
            return "must"
        return "no" if set(self.tags(first)).isdisjoint(self.conflicting_tags(second)) else "may"

    def canonical(self, buffer: Value | Op) -> Value:
        """One value that stands for all the buffers that must alias this one."""
        return self._tracer.canonical(buffer.result if isinstance(buffer, Op) else buffer)

    def tags(self, buffer: Value | Op | None) -> list[Hashable]:
        """Keys under which to file an access, so that `conflicting_tags` finds it. None is any memory that escapes."""
        tags: list[Hashable] = [_EVERYTHING]
        for origin in self._tracer.origins(buffer.result if isinstance(buffer, Op) else buffer):
            tags.append(origin)
            if isinstance(origin, Value):
                tags += [_SOME_ESCAPED] if self._tracer.escapes(origin) else []
            elif not isinstance(origin, str):
                tags.append(_SOME_GLOBAL)
        return tags

    def conflicting_tags(self, buffer: Value | Op | None) -> list[Hashable]:
        """Another buffer may alias this one exactly if one of its `tags` is among these."""
        tags: list[Hashable] = [UNTRACED]
        for origin in self._tracer.origins(buffer.result if isinstance(buffer, Op) else buffer):
            if isinstance(origin, Value):
                tags += [origin, OPAQUE] if self._tracer.escapes(origin) else [origin]
            elif origin == UNTRACED:
                return [_EVERYTHING]
            elif isinstance(origin, str):
                tags += [ARGUMENT, OPAQUE, _SOME_GLOBAL, *([_SOME_ESCAPED] if origin == OPAQUE else [])]
            else:
                tags += [origin, ARGUMENT, OPAQUE]
        return tags

    def is_private(self, buffer: Value | Op) -> bool:
        """Whether the function allocated it, and no call, unknown op or other thread can reach it."""
        tracer = self._tracer
        return all(
            isinstance(origin, Value) and not tracer.escapes(origin)
            for origin in tracer.origins(buffer.result if isinstance(buffer, Op) else buffer)
        )
