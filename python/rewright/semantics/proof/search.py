"""Explores the patterns around one kind of op in the order of their size, for as long as the cases last."""

from __future__ import annotations

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from rewright.ir import Op, registry
from rewright.semantics.errors import CannotRun, unlocated
from rewright.semantics.proof import solver, terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.following import Follower
from rewright.semantics.proof.paths import OutOfBounds, Path, explore
from rewright.semantics.proof.questions import Grow, Inquiry
from rewright.semantics.proof.report import Counterexample, Finding
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import CannotFollow, GiveUp, Model, OutOfWork
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import Trace, runnable
from rewright.semantics.running.definitions import runs_as

_LARGEST_PATTERN = 8
_UNITS_TO_EVALUATE = 3
"""The work that is charged for following the meanings of one case."""
_ALLOWANCE_FOR_BROAD_OPS = 4
"""How many times `Bounds.cases` a rule that matches a broad trait gets, until some size is proved."""
_LARGEST_FOR_BROAD_ROOTS = 4
_CASES_PER_DRAW = 60
_MOST_DRAWN_OPS = 10


class Refuted(Exception):
    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class _OutOfCases(Exception):
    pass


class Search:
    """A subclass proves its claim for one sketch."""

    def __init__(self, follower: Follower, family: Family, bounds: Bounds) -> None:
        self.follower, self.family, self.bounds = follower, family, bounds
        self._own_types = {type for type in family.types() if type.is_shaped == bool(family.container)}
        self._cases = 0
        self._limit = bounds.cases
        self._proved = 0
        """Counted from the first case that is shown not to be vacuous."""
        self._limits_numbers = False
        self._reached: set[object] = set()
        """The outcomes of tests, and the kinds of op, in the cases that have run to their end."""
        self.skips_hard_cases = False
        """Whether a case that z3 gives up on is left out, where it would end the search."""
        self._has_skipped = False
        self._run_staged: set[object] = set()
        """The outcomes of tests that the staged code has been tried on, for each pattern of kinds."""

    def prove(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def is_wanted(self, sketch: Sketch) -> bool:
        """Whether a root has one of the family's own types: for a family of vectors or tensors, one of those."""
        return any(runs_as(type) in self._own_types for type in sketch.types)

    def roots(self, kind: type[Op]) -> list[Sketch]:
        return list(filter(self.is_wanted, map(Sketch.around, runnable(kind, self.family))))

    def run(self, kinds: Sequence[type[Op]], is_broad: bool) -> Finding:
        finding, largest = Finding(), _LARGEST_FOR_BROAD_ROOTS if is_broad else _LARGEST_PATTERN
        for kind in kinds:
            try:
                finding = finding.joined(self._around(kind, largest))
            except Refuted as refuted:
                return Finding(counterexample=refuted.counterexample)
            except GiveUp as reason:
                return Finding(obstacle=str(reason), left_out=(registry.names[kind],))
        if finding.left_out and not finding.cases:
            problem = f"no pattern that it applies to came within {self.bounds.cases:,} cases"
            return Finding(obstacle=problem, left_out=finding.left_out)
        return finding._replace(limits_numbers=self._limits_numbers, has_skipped=self._has_skipped)

    def _around(self, kind: type[Op], largest: int) -> Finding:
        self._cases = self._proved = 0
        self._limit, self._reached = self.bounds.cases, set()
        roots, name, complete = self.roots(kind), (registry.names[kind],), Finding()
        pending: dict[int, list[Iterable[Sketch]]] = defaultdict(list, {1: [roots]} if roots else {})
        while pending:
            size = min(pending)
            # A size that could not be finished is not begun. A sketch that grows takes two cases or more.
            self._limit = self.bounds.cases if complete.cases else self._limit
            room = max(self._limit - self._cases, 0) // 2 if size <= largest else 0
            sketches = list(itertools.islice(itertools.chain(*pending.pop(size)), room + 1))
            try:
                if len(sketches) > room:
                    raise _OutOfCases
                self._prove_all(sketches, size, pending)
            except _OutOfCases:
                if complete.cases or size > largest:
                    return complete._replace(size=min(size - 1, largest), reached=frozenset(self._reached))
                return Finding(left_out=name)
            reached = frozenset(self._reached)
            complete = Finding(self._proved, tried=name, covered=name * bool(self._proved), reached=reached)
        return complete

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
                except GiveUp as reason:
                    if not self.skips_hard_cases:
                        raise
                    self._has_skipped = True
                    if isinstance(reason, OutOfWork):
                        return pending.clear()

    def draw(self, kinds: Sequence[type[Op]], seed: int) -> Finding:
        """Proves one pattern of any size that the rule applies to, if a short random search finds one."""
        chance = random.Random(seed)
        roots = next(filter(None, map(self.roots, chance.sample(kinds, len(kinds)))), [])
        self._cases = self._proved = 0
        self._limit, self._reached = _CASES_PER_DRAW, set()
        self.follower.start()
        known = set(self.follower.ever_taken)
        try:
            self._descend(_some(roots, 1, chance), chance)
        except Refuted as refuted:
            return Finding(counterexample=refuted.counterexample)
        except (_OutOfCases, GiveUp):
            self._proved = 0
        # Each draw leaves most ways unfinished, which must not ask for further draws without end.
        self.follower.taken, self.follower.ever_taken = set(), known
        return Finding(drawn=self._proved, reached=frozenset(self._reached))

    def _descend(self, pending: list[Sketch], chance: random.Random) -> None:
        while pending and not self._proved:
            sketch = pending.pop()
            try:
                self.prove(sketch)
            except Grow as grow:
                larger = list(grow.larger) if len(sketch.nodes) < _MOST_DRAWN_OPS else []
                ways = [*_some(grow.same_size, 3, chance), *_some(larger, 2, chance)]
                pending += _some(ways, len(ways), chance)

    def inquiry(self, sketch: Sketch) -> Inquiry:
        """Begins a case."""
        self._cases += 1
        solver.session.charge(1)
        if self._cases > self._limit:
            raise _OutOfCases
        self.follower.start()
        inquiry = Inquiry(sketch, self.family, self.follower)
        inquiry.assume_constants()
        return inquiry

    def finish(self, inquiry: Inquiry, path: Path, has_result: bool, agrees: Callable[[Model], bool]) -> None:
        """Counts a run's branches as covered, and has the staged code tried on one program that takes them."""
        kinds = (
            *(node.instance.kind for node in inquiry.program.nodes.values()),
            *dict(inquiry.sketch.opaque).values(),
        )
        self._reached.update(self.follower.taken, kinds)
        news = {(kinds, has_result, step) for step in (None, *self.follower.taken)} - self._run_staged
        if not self.follower.is_staged or not news:
            return
        self._run_staged |= news
        model = path.example(inquiry.true_of_inputs(), inquiry.constant_bits())
        if model is not None and not agrees(model):
            self.follower.doubt("its staged form does not do what its Python form does")

    def discharge(self, goals: Callable[[], list[Term]], path: Path, refute: Callable[[Path, Term], None]) -> None:
        """`goals` gives when the claim says anything at all, followed by each way in which it could be false."""

        def within_bounds() -> list[Term]:
            solver.session.charge(_UNITS_TO_EVALUATE)
            try:
                return goals()
            except OutOfBounds:
                self._limits_numbers = True
            except (CannotFollow, CannotRun) as reason:
                self.follower.doubt(unlocated(reason))
            return [terms.FALSE]

        for case, (says_something, *failures) in explore(within_bounds, self.bounds.effort, path.conditions):
            for failure in dict.fromkeys(failures):
                if case.witness(failure) is not None:
                    refute(case, failure)
                    break
            try:
                self._proved += bool(self._proved or case.witness(says_something) is not None)
            except OutOfWork:
                raise
            except GiveUp:
                continue


def _some(sketches: Sequence[Sketch], most: int, chance: random.Random) -> list[Sketch]:
    return chance.sample(sketches, min(most, len(sketches)))


def plainest_witness(trace: Trace, path: Path, goal: Term) -> Model:
    """Values that reach a goal which is known to be reachable, without poison or many uses if they can do without."""
    poisons = (poison for value in trace.program.inputs for poison in trace.input(value).poison.flat)
    wishes = [terms.invert(terms.any_of(poisons)), *(trace.outer_uses(x).is_below(3) for x in trace.program.returned)]
    for wish in wishes:
        goal = terms.both(goal, wish) if path.witness(terms.both(goal, wish)) is not None else goal
    return path.witness(goal) or {}
