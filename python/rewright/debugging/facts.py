"""An analysis's facts, beside the program or as data."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from rewright import _core
from rewright.define import Symbol
from rewright.ir import Op, Value
from rewright.rewrite import BackwardAnalysis
from rewright.rewrite.analysis import Analysis

_NAME = re.compile(r"%[\w$.-]+")
_COMMENT_COLUMN = 72


def _lines(module: Op, elide: int | None = None) -> Iterator[tuple[str, list[tuple[Value, str]]]]:
    """Each line, with the values that it defines. Some ops name their regions' arguments later, or never."""
    for text, values in _core.outline(module, elide):
        spelled = set(_NAME.findall(text)) if values else ()
        yield text, [(value, name) for value, name in values if name.partition("#")[0] in spelled]


def describe(analysis: type[Analysis[Any]], fact: object) -> str:
    if fact is None:
        return "not needed" if issubclass(analysis, BackwardAnalysis) else "never computed"
    return " ".join(analysis.describe(fact).split())


def annotate(module: Op, analysis: type[Analysis[Any]], elide: int | None = None) -> str:
    """The module's text, with each value's fact in a comment."""
    lines = []
    for text, values in _lines(module, elide):
        facts = "; ".join(f"{name}: {describe(analysis, analysis.of(value))}" for value, name in values)
        lines.append(f"{text:{_COMMENT_COLUMN - 2}}  // {facts}" if facts else text)
    return "\n".join(lines)


def records(module: Op, analysis: type[Analysis[Any]]) -> list[dict[str, object]]:
    """For each value, in the order of the text, what JSON can hold of it and its fact."""
    found: list[dict[str, object]] = []
    for _, values in _lines(module, elide=0):
        for value, name in values:
            fact, owner = analysis.of(value), value.op or value.block.parent
            function: Op | None = value.block.parent
            while function and not isinstance(function, Symbol):
                function = function.parent
            found.append(
                {
                    "function": function and function.get("sym_name"),
                    "value": name,
                    "type": str(value.type),
                    "op": owner.name,
                    "location": str(owner.location),
                    "fact": describe(analysis, fact),
                    "data": _plain(fact),
                }
            )
    return found


def _plain(item: Any) -> object:
    if hasattr(item, "_asdict"):
        item = item._asdict()
    elif is_dataclass(item):
        item = {field.name: getattr(item, field.name) for field in fields(item)}
    if isinstance(item, Mapping):
        return {str(key): _plain(value) for key, value in item.items()}
    if isinstance(item, tuple | list):
        return [_plain(part) for part in item]
    if isinstance(item, set | frozenset):
        return sorted(map(_plain, item), key=lambda part: (0, part) if isinstance(part, int) else (1, str(part)))
    is_plain = isinstance(item, int | str | None) or (isinstance(item, float) and math.isfinite(item))
    return item if is_plain else str(item)
