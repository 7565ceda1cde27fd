"""What there is to prove: rules, with values for their options, and transfer functions."""

from __future__ import annotations

import importlib
import itertools
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from rewright.ir import Diagnostic, Error
from rewright.ir.registry import suggestion
from rewright.rewrite import Pass, Scope, Step, analysis, passes
from rewright.semantics.proof.rules import RuleClaim
from rewright.semantics.proof.transfers import TransferClaim
from rewright.staging import Rule, rules

Claim = RuleClaim | TransferClaim

_SAMPLES: Mapping[str, Sequence[object]] = {
    "bool": (False, True),
    "tuple[int, ...]": ((1, 2, 3, 4, 5, 6, 7, 8, 16, 32), (4, 24)),
}
"""Tried for an option of each type, unless it is given."""


def _import_built_ins() -> None:
    for package in ("rewright.dialects", "rewright.analyses", "rewright.passes"):
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)


class _Recorder(Scope):
    """An empty scope, which notes the rules that a pass would apply, and with what."""

    def __init__(self) -> None:
        super().__init__(())
        self.applied: list[tuple[Rule, Mapping[str, object]]] = []

    def apply(self, rules: Rule | Iterable[Rule] = (), *, canonical: bool = False, **options: Any) -> int:
        given = [rules] if isinstance(rules, Rule) else rules
        self.applied += [(rule, options) for rule in (*given, *(_canonical() if canonical else ()))]
        return 0


def _canonical() -> list[Rule]:
    return sorted((rule for rule in rules.defined if rule.canonical), key=lambda rule: rule.function.__module__)


def _applied_by(step: Step) -> Iterator[tuple[Rule, Mapping[str, object]]]:
    options = step.pass_.options.values()
    unset = {one.name: _SAMPLES[one.type] for one in options if one.type in _SAMPLES and one.name not in step.options}
    for values in itertools.product(*unset.values()):
        recorder = _Recorder()
        # A pass need not expect an empty scope, but it may refuse options that the user gave.
        with suppress(*(LookupError, ValueError) if step.options else (Exception,)):
            step.pass_(recorder, **step.options, **dict(zip(unset, values)))
        yield from recorder.applied
    yield from ((rule, {}) for rule in step.pass_.rules)


def _expanded(target: Any) -> list[Any]:
    """A name or a module as the passes, rules and analyses that it stands for."""
    if isinstance(target, ModuleType):
        defined = [*rules.defined, *analysis.defined.values()]
        owners = (getattr(item, "function", item).__module__ for item in defined)
        return [item for item, owner in zip(defined, owners) if f"{owner}.".startswith(f"{target.__name__}.")]
    if not isinstance(target, str):
        return [target]
    named = {**passes.defined, **analysis.defined}
    found = [named[target]] if target in named else [rule for rule in rules.defined if _answers_to(rule, target)]
    if not found:
        hint = suggestion(target, [*named, *(rule.name for rule in rules.defined)])
        raise Error(Diagnostic(f"there is no pass, analysis or rule '{target}'{hint}"))
    return found


def _answers_to(rule: Rule, name: str) -> bool:
    return name in (rule.name, RuleClaim(rule, []).name)


def _is_inexact(rule: Rule) -> bool:
    owners = [one for one in passes.defined.values() if rule in one.rules]
    return bool(owners) and not rule.canonical and all(one.reassociates is True for one in owners)


def claims_of(targets: Sequence[Any]) -> list[Claim]:
    _import_built_ins()
    everything: list[Any] = [
        *sorted(rules.defined, key=lambda rule: rule.function.__module__),
        *analysis.defined.values(),
    ]
    items = [item for target in targets for item in _expanded(target)] if targets else everything
    uses: list[tuple[Rule, Mapping[str, object]]] = []
    transfers: list[Claim] = []
    for item in items:
        if isinstance(item, Pass | Step):
            uses += _applied_by(item if isinstance(item, Step) else Step(item, {}))
        elif isinstance(item, Rule):
            owners = [Step(one, {}) for one in passes.defined.values() if item.options and item in one.rules]
            uses += [(item, {}), *(use for step in owners for use in _applied_by(step) if use[0] is item)]
        else:
            transfers += [TransferClaim(item, transfer) for transfer in item.transfers()]
    claims: dict[Rule, RuleClaim] = {}
    for rule, given in uses:
        claim = claims.setdefault(rule, RuleClaim(rule, [], _is_inexact(rule)))
        known = {**dict(zip(reversed(rule.options), reversed(rule.function.__defaults__ or ()))), **given}
        setting = {name: known[name] for name in rule.options if name in known}
        if len(setting) == len(rule.options) and setting not in claim.settings:
            claim.settings.append(setting)
    return [*claims.values(), *transfers]
