"""Finds definitions by name. A dialect is imported when its name is first met."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rewright import _core

if TYPE_CHECKING:
    from rewright.ir.op import Op

_LONGEST_NAME = 256
"""Nothing is looked for under a longer name, which only damaged input has."""

ops: dict[str, type[Op]] = {}
"""Every op defined so far, by name and by alias."""
names: dict[type[Op], str] = {}
places: dict[type[Op], str] = {}
"""The file and line of each definition."""
loaders: list[Callable[[str], None]] = []
"""Each is offered the name of a dialect that is wanted, and imports it if it can."""


def add_op(definition: type[Op], name: str, aliases: Sequence[str]) -> None:
    names[definition] = name
    caller = sys._getframe(2)
    places[definition] = f"{caller.f_code.co_filename}:{caller.f_lineno}"
    for spelling in (name, *aliases):
        ops[spelling] = definition
        _core.forget_op(spelling)


def load_dialect(dialect: str) -> None:
    for loader in loaders if len(dialect) <= _LONGEST_NAME else ():
        loader(dialect)


def find_op(name: str) -> type[Op] | None:
    if name not in ops:
        load_dialect(name.partition(".")[0])
    return ops.get(name)


def suggestion(name: str, known: Sequence[str], cutoff: float = 0.6) -> str:
    """The end of an error message about `name`, which offers the nearest known names."""
    from difflib import get_close_matches

    nearest = get_close_matches(name[:_LONGEST_NAME], known, cutoff=cutoff)
    return f"; did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
