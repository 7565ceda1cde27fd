"""Proves that what a rule makes refines what it was given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from rewright.ir import verify
from rewright.semantics.errors import unlocated
from rewright.semantics.proof import terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.counterexamples import apply_rule, confirm
from rewright.semantics.proof.instances import common_obstacle
from rewright.semantics.proof.interception import listening
from rewright.semantics.proof.lanes import Symbols, identical
from rewright.semantics.proof.paths import Path, explore
from rewright.semantics.proof.report import Finding
from rewright.semantics.proof.search import USER_ERRORS, Refuted, Search, plainest_witness
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import GiveUp
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import Trace, kinds_of
from rewright.staging import Rule


class RuleClaim(NamedTuple):
    rule: Rule
    settings: list[Mapping[str, Any]]
    """The values to try for its options. Empty if none are known."""
    is_inexact: bool = False
    """Whether it is only in passes that may change float results. It is then proved for integers alone."""

    @property
    def name(self) -> str:
        parts = self.rule.function.__module__.split(".")
        owner = parts[2] if parts[0] == "rewright" and len(parts) > 2 else parts[0]
        return f"{owner.lstrip('_')}.{self.rule.name}"

    @property
    def source(self) -> str:
        return self.rule.source

    @property
    def obstacle(self) -> str | None:
        """Why it is not worth trying."""
        if not self.settings:
            return "no pass gives values for its options"
        return common_obstacle(kinds_of(self.rule.roots))

    def families(self, bounds: Bounds) -> Sequence[Family]:
        exact = (family for family in bounds.families if not any(type.element.is_float for type in family.types()))
        return list(exact) if self.is_inexact else bounds.families

    def prove(self, family: Family, bounds: Bounds) -> Finding:
        kinds = kinds_of(self.rule.roots)
        return reduce(Finding.joined, (_Proof(self.rule, one, family, bounds).run(kinds) for one in self.settings))


class _Proof(Search):
    def __init__(self, rule: Rule, options: Mapping[str, Any], family: Family, bounds: Bounds) -> None:
        super().__init__(family, bounds)
        self.rule, self.options = rule, options

    def prove(self, sketch: Sketch) -> None:
        source: Trace | None = None
        for path, (target, applied) in explore(partial(self._rewrite, sketch), self.bounds.effort):
            if applied is False:
                continue
            target.settle(target.program.nodes.values())
            source = source or Trace(sketch, self.family)
            source.facts = target.facts
            if isinstance(applied, Exception):
                reason = f"it cannot be run on unknowns: {unlocated(applied)}"
                self.discharge(lambda: [terms.FALSE, terms.TRUE], path, partial(self._refute, source, reason))
            else:
                reason = "z3 doubts it, as it may of a float function, on values where it is right"
                self.discharge(partial(_goals, source, target), path, partial(self._refute, source, reason))

    def _rewrite(self, sketch: Sketch) -> tuple[Trace, bool | Exception]:
        """The program after the rule, and whether it applied or else what went wrong."""
        self.count_case()
        trace = Trace(sketch, self.family)
        trace.assume_constants()
        try:
            applied = apply_rule(partial(listening, trace, self.rule.function), trace.program.root, self.options)
            trace.is_edited |= applied
            if trace.is_edited:
                verify(trace.program.function)
        except USER_ERRORS as error:
            return trace, error
        return trace, trace.is_edited

    def _refute(self, source: Trace, otherwise: str, path: Path, goal: Term) -> None:
        if counterexample := confirm(self.rule, self.options, source, plainest_witness(source, path, goal)):
            raise Refuted(counterexample)
        raise GiveUp(otherwise)


def _goals(source: Trace, target: Trace) -> list[Term]:
    before = source.evaluate()
    if before.undefined is terms.TRUE:
        return [terms.FALSE]
    after = target.evaluate()
    given = source.premise(before)
    wrong = [goal for old, new in zip(before.results, after.results) for goal in _differences(old, new)]
    if not terms.implies(after.undefined, before.undefined):
        wrong.append(after.undefined)
    return [given, *(terms.both(given, goal) for goal in wrong)]


def _differences(old: Symbols, new: Symbols) -> Iterator[Term]:
    if not isinstance(old, Symbols) or not isinstance(new, Symbols):
        raise GiveUp("it has a result that is not made of numbers")
    if old.shape != new.shape:
        yield terms.TRUE
        return
    for a, was_poison, b, is_poison in zip(old.data.flat, old.poison.flat, new.data.flat, new.poison.flat):
        wrong = terms.invert(identical(old.type, a, b))
        if not terms.implies(is_poison, was_poison):
            wrong = terms.either(wrong, is_poison)
        yield terms.both(terms.invert(was_poison), wrong)
