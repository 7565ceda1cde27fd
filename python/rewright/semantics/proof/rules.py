"""Proves that what a rule makes refines what it was given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rewright.ir import Op, verify
from rewright.rewrite.conversion import Lowering
from rewright.semantics.errors import unlocated
from rewright.semantics.proof import terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.counterexamples import confirm
from rewright.semantics.proof.following import Follower
from rewright.semantics.proof.instances import Instance, common_obstacle, many_flags
from rewright.semantics.proof.interception import questioning
from rewright.semantics.proof.lanes import Symbols, identical
from rewright.semantics.proof.paths import Path, current, explore
from rewright.semantics.proof.questions import Inquiry
from rewright.semantics.proof.search import Refuted, Search, plainest_witness
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import CannotFollow, GiveUp
from rewright.semantics.proof.staged import apply_rule, rule_agrees
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import Trace, kinds_of
from rewright.staging import Rule
from rewright.staging.rules import owner_of

_UNCONFIRMED = "it may be wrong on a path for which no real counterexample was found"
_MOST_ATTEMPTS = 12
"""At a real counterexample, in one family. The first that fails has already cost the proof."""
_FLAGS_WITH_MEANING = ("nnan", "ninf")


class RuleClaim(NamedTuple):
    rule: Rule
    settings: list[Mapping[str, Any]]
    """The values to try for its options. Empty if none are known."""
    is_inexact: bool = False
    """Whether it is only in passes that may change float results. It is then proved for integers alone."""

    @property
    def name(self) -> str:
        return f"{owner_of(self.rule)}.{self.rule.name}"

    @property
    def source(self) -> str:
        return self.rule.source

    @property
    def obstacle(self) -> str | None:
        """Why it is not worth trying."""
        if isinstance(self.rule, Lowering):
            return "it is a lowering, and what the converted values stand for is not known"
        if not self.settings:
            return "no pass gives values for its options"
        return common_obstacle(self.kinds)

    @property
    def kinds(self) -> Sequence[type[Op]]:
        return kinds_of(self.rule.roots)

    @property
    def notes(self) -> list[str]:
        """The bounds that no family shows."""
        settings = [", ".join(f"{name}={value!r}" for name, value in one.items()) for one in self.settings if one]
        return [f"With {' or '.join(settings)}"] * bool(settings) + ["For integers only"] * self.is_inexact

    def allows(self, family: Family) -> bool:
        return not self.is_inexact or not any(type.element.is_float for type in family.types())

    def families(self, bounds: Bounds) -> Sequence[Family]:
        return list(filter(self.allows, bounds.families))

    def kinds_in(self, family: Family, bounds: Bounds) -> list[type[Op]]:
        return list(self.kinds)

    def follower(self) -> Follower:
        return Follower(self.rule.function, self.rule.staged)

    def searches(self, follower: Follower, family: Family, bounds: Bounds) -> Sequence[Search]:
        return [_Proof(self.rule, options, follower, family, bounds) for options in self.settings]


class _Proof(Search):
    def __init__(
        self, rule: Rule, options: Mapping[str, Any], follower: Follower, family: Family, bounds: Bounds
    ) -> None:
        super().__init__(follower, family, bounds)
        self.rule, self.options = rule, options
        self._attempts = 0

    def prove(self, sketch: Sketch) -> None:
        source: Trace | None = None
        for path, (target, applied) in explore(partial(self._rewrite, sketch), self.bounds.effort):
            if isinstance(applied, CannotFollow):
                self.follower.doubt(str(applied))
                continue
            if applied is not False:
                target.settle(target.program.nodes.values())
                source = source or Trace(sketch, self.family)
                source.facts = target.facts
                if isinstance(applied, Exception):
                    goals: Callable[[], list[Term]] = lambda: [terms.FALSE, terms.TRUE]  # noqa: E731
                    reason = f"it cannot be run on unknowns: {unlocated(applied)}"
                else:
                    goals, reason = partial(_goals, source, target), _UNCONFIRMED
                self.discharge(goals, path, partial(self._refute, source, target.reads_many_flags, reason))
            self.finish(target, path, applied is not False, partial(rule_agrees, self.rule, self.options, target))

    def _rewrite(self, sketch: Sketch) -> tuple[Inquiry, bool | Exception | CannotFollow]:
        """The program after the rule, and whether it applied or else what went wrong."""
        trace = self.inquiry(sketch)
        try:
            applied = apply_rule(partial(questioning, trace, self.follower.function), trace.program.root, self.options)
            trace.is_edited |= applied
            if trace.is_edited:
                verify(trace.program.function)
        except (Exception, CannotFollow) as error:
            return trace, error
        return trace, trace.is_edited

    def _refute(self, source: Trace, reads_flags: bool, otherwise: str, path: Path, goal: Term) -> None:
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS:
            raise GiveUp(otherwise)
        if reads_flags and any(_allows_other_results(node.instance) for node in source.program.nodes.values()):
            self.follower.doubt(
                "it changes results under fast-math flags, and the prover has no model of what those allow"
            )
        elif counterexample := confirm(self.rule, self.options, source, plainest_witness(source, path, goal)):
            raise Refuted(counterexample)
        else:
            self.follower.doubt(otherwise)


def _allows_other_results(instance: Instance) -> bool:
    flags = (flag for name, value in instance.attributes if many_flags(instance.kind, name) for flag in value or ())
    return any(flag not in _FLAGS_WITH_MEANING for flag in flags)


def _goals(source: Trace, target: Trace) -> list[Term]:
    before = source.evaluate()
    if before.undefined is terms.TRUE:
        return [terms.FALSE]
    after = target.evaluate()
    if after.undefined is terms.TRUE:
        return [source.premise(before)] * 2
    given = source.premise(before)
    wrong = [goal for old, new in zip(before.results, after.results) for goal in _differences(old, new)]
    if not terms.implies(after.undefined, before.undefined):
        wrong.append(after.undefined)
    return [given, *(terms.both(given, goal) for goal in wrong)]


def _is_impossible(condition: Term) -> bool:
    path = current.get()
    return not any(known.unknowns & condition.unknowns for known in path.conditions) and not path.allows(condition)


def _differences(old: Symbols, new: Symbols) -> Iterator[Term]:
    if not isinstance(old, Symbols) or not isinstance(new, Symbols):
        raise CannotFollow("it has a result that is not made of numbers")
    if old.shape != new.shape:
        yield terms.TRUE
        return
    for a, was_poison, b, is_poison in zip(old.data.flat, old.poison.flat, new.data.flat, new.poison.flat):
        wrong = terms.invert(identical(old.type, a, b))
        # The same floats come up under each setting of the flags, and z3 is slow enough on them to ask only once.
        if old.type.is_float and _is_impossible(wrong):
            wrong = terms.FALSE
        if not terms.implies(is_poison, was_poison):
            wrong = terms.either(wrong, is_poison)
        yield terms.both(terms.invert(was_poison), wrong)
