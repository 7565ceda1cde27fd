"""Notices that a name which staged code has read now stands for something else, as after a notebook cell ran again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from rewright.ir.primitive import primitive


class _Binding(NamedTuple):
    read: Callable[[], object]
    value: object
    readers: set[Callable[..., Any]]
    on_change: Callable[[], object] | None


_bindings: dict[Hashable, _Binding] = {}


@primitive
def forget_code(function: Callable[..., Any]) -> None:
    """Has the core compile a function again at its next call."""


def watch(
    key: Hashable,
    read: Callable[[], object],
    reader: Callable[..., Any] | None = None,
    on_change: Callable[[], object] | None = None,
) -> None:
    """The staged form of `reader` holds what `read` gives now. Those who watch one binding use one `key`."""
    if key not in _bindings:
        _bindings[key] = _Binding(read, read(), set(), on_change)
    if reader:
        _bindings[key].readers.add(reader)


def refresh() -> None:
    """Drops the staged code that is out of date. Call it before the core runs any."""
    for key, binding in list(_bindings.items()):
        if binding.read() is not binding.value and _bindings.pop(key, None) is not None:
            for reader in binding.readers:
                forget_code(reader)
            if binding.on_change:
                binding.on_change()
                refresh()
