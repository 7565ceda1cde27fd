"""Explores the patterns around one kind of op in the order of their size, for as long as the cases last."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from rewright.ir import Error, Op, registry
from rewright.semantics.errors import CannotRun, unlocated
from rewright.semantics.proof import solver, terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.paths import OutOfBounds, Path, explore
from rewright.semantics.proof.report import Counterexample, Finding
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import GiveUp, Model
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import BROAD, Grow, Trace, runnable
from rewright.semantics.running.definitions import runs_as

USER_ERRORS = (Error, ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
"""What a faulty rule or transfer function may raise."""
_LARGEST_PATTERN = 8
_UNITS_TO_EVALUATE = 3
"""The work that is charged for following the meanings of one case."""
_ALLOWANCE_FOR_BROAD_OPS = 4
"""How many times `Bounds.cases` a rule that matches a broad trait gets, until some size is proved."""
_LARGEST_FOR_BROAD_ROOTS = 4


class Refuted(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class _OutOfCases(Exception):
    pass


class Search:
    """A subclass proves its claim for one sketch."""

    def __init__(self, family: Family, bounds: Bounds) -> None:
        self.family, self.bounds = family, bounds
        self._own_types = {type for type in family.types() if type.is_shaped == bool(family.container)}
        self._cases = 0
        self._limit = bounds.cases
        self._proved = 0
        """Counted from the first case that is shown not to be vacuous."""
        self._limits_numbers = False

    def prove(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def is_wanted(self, sketch: Sketch) -> bool:
        """Whether a root has one of the family's own types: for a family of vectors or tensors, one of those."""
        return any(runs_as(type) in self._own_types for type in sketch.types)

    def run(self, kinds: Sequence[type[Op]]) -> Finding:
        finding, largest = Finding(), _LARGEST_FOR_BROAD_ROOTS if len(kinds) > BROAD else _LARGEST_PATTERN
        try:
            for kind in kinds:
                found = self._around(kind, largest)
                finding = finding.joined(found._replace(covered=(registry.names[kind],) * bool(found.cases)))
        except Refuted as refuted:
            return Finding(counterexample=refuted.counterexample)
        except (CannotRun, GiveUp) as reason:
            return Finding(obstacle=unlocated(reason))
        if finding.left_out and not finding.cases:
            return Finding(obstacle=f"no pattern that it applies to came within {self.bounds.cases:,} cases")
        return finding._replace(limits_numbers=self._limits_numbers)

    def _around(self, kind: type[Op], largest: int) -> Finding:
        self._cases = self._proved = complete = 0
        self._limit = self.bounds.cases
        roots = filter(self.is_wanted, map(Sketch.around, runnable(kind, self.family)))
        pending: dict[int, list[Iterable[Sketch]]] = defaultdict(list, {1: [roots]})
        while pending:
            size = min(pending)
            # A size that could not be finished is not begun. A sketch that grows takes two cases or more.
            self._limit = self.bounds.cases if complete else self._limit
            room = max(self._limit - self._cases, 0) // 2 if size <= largest else 0
            sketches = list(itertools.islice(itertools.chain(*pending.pop(size)), room + 1))
            try:
                if len(sketches) > room:
                    raise _OutOfCases
                self._prove_all(sketches, size, pending)
            except _OutOfCases:
                if complete or size > largest:
                    return Finding(complete, min(size - 1, largest))
                return Finding(left_out=(registry.names[kind],))
            complete = self._proved
        return Finding(complete)

    def _prove_all(self, sketches: list[Sketch], size: int, pending: dict[int, list[Iterable[Sketch]]]) -> None:
        seen: set[Sketch] = set()
        for sketch in sketches:
            if sketch not in seen:
                seen.add(sketch)
                try:
                    self.prove(sketch)
                except Grow as grow:
                    sketches += grow.same_size
                    if grow.added > 1:
                        self._limit = _ALLOWANCE_FOR_BROAD_OPS * self.bounds.cases
                    if grow.added:
                        pending[size + grow.added].append(grow.larger)

    def count_case(self) -> None:
        self._cases += 1
        solver.session.charge(1)
        if self._cases > self._limit:
            raise _OutOfCases

    def discharge(self, goals: Callable[[], list[Term]], path: Path, refute: Callable[[Path, Term], None]) -> None:
        """`goals` gives when the claim says anything at all, followed by each way in which it could be false."""

        def within_bounds() -> list[Term]:
            solver.session.charge(_UNITS_TO_EVALUATE)
            try:
                return goals()
            except OutOfBounds:
                self._limits_numbers = True
                return [terms.FALSE]

        for case, (says_something, *failures) in explore(within_bounds, self.bounds.effort, path.conditions):
            for failure in dict.fromkeys(failures):
                if case.witness(failure) is not None:
                    refute(case, failure)
            with suppress(GiveUp):
                self._proved += bool(self._proved or case.witness(says_something) is not None)


def plainest_witness(trace: Trace, path: Path, goal: Term) -> Model:
    """Values that reach a goal which is known to be reachable, without poison if they can do without."""
    poisons = (poison for value in trace.program.inputs for poison in trace.input(value).poison.flat)
    sound = path.witness(terms.both(goal, terms.invert(terms.any_of(poisons))))
    return (path.witness(goal) or {}) if sound is None else sound
