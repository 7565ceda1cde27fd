"""Plain-text tables of all that is defined, for help and for `rewright list`."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Sequence

from rewright.ir import registry
from rewright.pipeline import catalog
from rewright.rewrite import BackwardAnalysis
from rewright.staging import Rule
from rewright.staging.rules import owner_of

_WIDEST_NAME = 38


def columns(rows: Sequence[tuple[str, str]]) -> str:
    """Names, and beside them text that wraps."""
    margin = 4 + max((len(name) for name, _ in rows if len(name) <= _WIDEST_NAME), default=0)
    room = max(shutil.get_terminal_size((120, 24)).columns - margin, 30)
    lines = []
    for name, text in rows:
        parts = textwrap.wrap(text, room, break_on_hyphens=False, break_long_words=False) or [""]
        first = "" if len(name) > _WIDEST_NAME else parts.pop(0)
        lines += [f"  {name:{margin - 2}}{first}".rstrip(), *(" " * margin + part for part in parts if part)]
    return "\n".join(lines)


def summary(item: object) -> str:
    """The first paragraph of a docstring."""
    return " ".join((item.__doc__ or "").strip().partition("\n\n")[0].split())


def option_text(value: object) -> str:
    """An option's value as a pipeline spells it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def passes_section(prefix: str = "") -> str:
    rows = []
    for item in catalog.all_passes():
        rows.append((prefix + item.name, summary(item)))
        rows += [(f"    {name}={option_text(option.default)}", option.wanted) for name, option in item.options.items()]
    return f"Passes, with the defaults of their options:\n{columns(rows)}"


def dialects_section() -> str:
    rows = []
    for name, ops in catalog.all_dialects().items():
        module = sys.modules.get(f"rewright.dialects.{name}") or sys.modules.get(registry.ops[ops[0]].__module__)
        rows.append((name, f"{len(ops)} op{'s' * (len(ops) > 1)}. {summary(module) if module else ''}"))
    return f"Dialects:\n{columns(rows)}"


def ops_section() -> str:
    rows = [(name, summary(registry.ops[name])) for ops in catalog.all_dialects().values() for name in ops]
    return f"Ops:\n{columns(rows)}"


def analyses_section() -> str:
    rows = [
        (item.name, f"{summary(item)} ({'backward' if issubclass(item, BackwardAnalysis) else 'forward'})")
        for item in catalog.all_analyses()
    ]
    return f"Analyses:\n{columns(rows)}"


def _rules_by_owner() -> dict[str, list[Rule]]:
    groups: dict[str, list[Rule]] = {}
    for rule in catalog.all_rules():
        groups.setdefault(owner_of(rule), []).append(rule)
    return groups


def rule_names_section() -> str:
    rows = [(owner, ", ".join(rule.name for rule in rules)) for owner, rules in _rules_by_owner().items()]
    return f"Rules (`rewright list rules` describes them):\n{columns(rows)}"


def rules_section() -> str:
    def row(rule: Rule) -> tuple[str, str]:
        marks = ["canonical"] * rule.canonical + ["plain Python"] * (not rule.staged)
        return rule.name, f"{summary(rule)} ({', '.join(marks)})" if marks else summary(rule)

    return "\n\n".join(
        f"Rules of {owner}:\n{columns(list(map(row, rules)))}" for owner, rules in _rules_by_owner().items()
    )
