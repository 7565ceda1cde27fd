"""Finds passes, analyses, dialects and rules by name, importing no more than it must."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypeVar

from rewright.ir import Error, registry
from rewright.pipeline.plugins import load_installed
from rewright.rewrite import Pass, analysis, passes
from rewright.staging import Rule, rules

V = TypeVar("V")

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def _modules(kind: str) -> list[str]:
    """Each built-in pass, analysis and dialect is a module that is named after it."""
    return sorted(file.removesuffix(".py") for file in os.listdir(os.path.join(_PACKAGE, kind)) if file[0] not in "_.")


def _import_all(kind: str) -> None:
    for module in _modules(kind):
        __import__(f"rewright.{kind}.{module}")
    load_installed()


def _names(kind: str, defined: Mapping[str, object]) -> list[str]:
    load_installed()
    return sorted({*(module.replace("_", "-") for module in _modules(kind)), *defined})


def _look_up(kind: str, defined: Mapping[str, V], name: str) -> V | None:
    module = name.replace("-", "_")
    if name not in defined and module in _modules(kind):
        __import__(f"rewright.{kind}.{module}")
    if name not in defined:
        load_installed()
    return defined.get(name)


def _missing(what: str, name: str, known: list[str]) -> Error:
    hint = registry.suggestion(name, known) or "; `rewright list` shows all, and --load adds your own"
    return Error(f"error: there is no {what} '{name}'{hint}")


def has_pass(name: str) -> bool:
    return _look_up("passes", passes.defined, name) is not None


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
    dialects: dict[str, list[str]] = {}
    for name in sorted(set(registry.names.values())):
        dialects.setdefault(name.partition(".")[0], []).append(name)
    return dialects


def all_rules() -> list[Rule]:
    _import_all("dialects")
    _import_all("passes")
    return sorted(rules.defined, key=lambda rule: rule.function.__module__)


def _load_installed_dialect(dialect: str) -> None:
    if dialect not in _BUILTIN_DIALECTS:
        load_installed()


_BUILTIN_DIALECTS = frozenset(_modules("dialects"))
registry.loaders.append(_load_installed_dialect)
