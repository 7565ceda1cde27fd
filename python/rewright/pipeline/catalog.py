"""Finds passes, analyses, dialects and rules by name, importing no more than it must."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any, TypeVar

from rewright import _core, analyses, dialects
from rewright import passes as built_in_passes
from rewright.ir import Diagnostic, Error, registry
from rewright.ir.registry import load_installed
from rewright.rewrite import Pass, analysis, passes
from rewright.staging import Rule, rules

V = TypeVar("V")

_CATALOGS = {"passes": built_in_passes.CATALOG, "analyses": analyses.CATALOG, "dialects": dialects.CATALOG}


def _import_all(kind: str) -> None:
    for module in _CATALOGS[kind].values():
        import_module(f"rewright.{kind}.{module}")
    load_installed()


def _names(kind: str, defined: Mapping[str, object]) -> list[str]:
    load_installed()
    return sorted({*_CATALOGS[kind], *defined})


def _look_up(kind: str, defined: Mapping[str, V], name: str) -> V | None:
    if name in _CATALOGS[kind]:
        import_module(f"rewright.{kind}.{_CATALOGS[kind][name]}")
    if name not in defined:
        load_installed()
    return defined.get(name)


def _missing(what: str, name: str, known: list[str]) -> Error:
    hint = registry.suggestion(name, known) or "; `rewright list` shows all, and --load adds your own"
    return Error(Diagnostic(f"there is no {what} '{name}'{hint}"))


def option_table(found: Pass) -> list[tuple[str, str, str]]:
    return [(flag, option.name, option.type) for flag, option in found.options.items()]


@_core.bind
def describe_pass(name: str) -> tuple[object, ...] | None:
    found = _look_up("passes", passes.defined, name)
    return (option_table(found), None) if found else None


@_core.bind
def pass_names() -> list[str]:
    return _names("passes", passes.defined)


def analysis_names() -> list[str]:
    return _names("analyses", analysis.defined)


def find_pass(name: str) -> Pass:
    if found := _look_up("passes", passes.defined, name):
        return found
    raise _missing("pass", name, pass_names())


def find_analysis(name: str) -> type[analysis.Analysis[Any]]:
    if found := _look_up("analyses", analysis.defined, name):
        return found
    raise _missing("analysis", name, analysis_names())


def find_rules(name: str) -> list[Rule]:
    """The rules of this name. Several dialects may each have one."""
    _import_all("dialects")
    found = [rule for rule in rules.defined if rule.name == name] or [rule for rule in all_rules() if rule.name == name]
    if not found:
        raise _missing("rule", name, sorted({rule.name for rule in rules.defined}))
    return found


def all_passes() -> list[Pass]:
    _import_all("passes")
    return [passes.defined[name] for name in sorted(passes.defined)]


def all_analyses() -> list[type[analysis.Analysis[Any]]]:
    _import_all("analyses")
    return [analysis.defined[name] for name in sorted(analysis.defined)]


def all_dialects() -> dict[str, list[str]]:
    """The names of each dialect's ops."""
    _import_all("dialects")
    found: dict[str, list[str]] = {}
    for name in sorted(set(registry.names.values())):
        found.setdefault(name.partition(".")[0], []).append(name)
    return found


def all_rules() -> list[Rule]:
    _import_all("dialects")
    _import_all("passes")
    return sorted(rules.defined, key=lambda rule: rule.function.__module__)
