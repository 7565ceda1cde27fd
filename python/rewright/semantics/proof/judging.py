"""Takes one claim through its families of types, and decides whether what they covered makes a proof."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from functools import reduce

from rewright.ir import Op, Type, registry
from rewright.semantics.proof import interception, solver
from rewright.semantics.proof.bounds import SPARE_FAMILIES, Bounds, Family
from rewright.semantics.proof.claims import Claim
from rewright.semantics.proof.instrumenting import Test
from rewright.semantics.proof.lanes import IEEE_FORMATS
from rewright.semantics.proof.questions import BROAD, can_build
from rewright.semantics.proof.report import Finding, Verdict
from rewright.semantics.proof.tracing import runnable

_OVERDRAFT = 4
"""How many times `Bounds.work` a claim may use to finish a family, or to find one in which it applies."""
_NO_FORMS = "its op uses memory, can be run only by numpy, or needs types or attributes beyond the bounds"
_DRAWS, _MOST_DRAWS = 16, 64
"""Of patterns beyond the size that was exhausted: in each family, and in all while a branch is still unreached."""
_EASY = 10
"""Further families are first tried with this many times less than `Bounds.effort`."""
_WIDEST_LANDMARK, _LONGEST_LANDMARK, _HIGHEST_RANK = 1024, 32, 5


def judge(claim: Claim, bounds: Bounds) -> Verdict:
    if claim.obstacle:
        return Verdict(claim.name, claim.source, "not proved", claim.obstacle)
    solver.start(_OVERDRAFT * bounds.work)
    with interception.installed():
        return _Judgement(claim, bounds).verdict()


def _has_floats(kind: type[Op], family: Family) -> bool:
    forms = (group[0] for group in runnable(kind, family))
    return any(type.element.is_float for form in forms for type in (*form.operand_types, *form.results))


def _families_around(landmark: float | Type, with_attributes: bool) -> Iterator[Family]:
    """Families in which a type, a width, a length or an attribute is the landmark, or lies just past it."""
    if isinstance(landmark, Type):
        element, shapes = str(landmark.element), (landmark.shape,) if landmark.is_static else ()
        if not landmark.element.is_float or element in IEEE_FORMATS:
            container = ("vector" if landmark.is_vector else "tensor") if shapes else ""
            yield Family(" ".join(dict.fromkeys(("i1", "i3", element))), container, shapes)
        return
    if isinstance(landmark, int):
        for number in (landmark, landmark + 1):
            if 5 < number <= _WIDEST_LANDMARK:
                yield Family(f"i1 i3 i{number}")
            if 2 < number <= _LONGEST_LANDMARK:
                of_rank = [(1,) * (number - 1) + (2,)] if number <= _HIGHEST_RANK else []
                yield from (Family("i3", container, ((number,), *of_rank)) for container in ("vector", "tensor"))
    if with_attributes:
        numbers = (landmark, landmark + 1, landmark - 1)
        yield Family("i3 i8 f16", numbers=numbers)
        yield Family("i3", "tensor", ((3,),), numbers=numbers)


def _depends_on_bounds(test: Test) -> bool:
    """Whether a comparison of plain values may come out otherwise for other types. Signs are tested everywhere."""
    is_about_shapes = re.search(r"shape|rank|count(?!\()|len\(", test.text)
    return any(is_about_shapes or landmark not in (-1, 0, 1) for landmark in test.landmarks)


class _Judgement:
    def __init__(self, claim: Claim, bounds: Bounds) -> None:
        self.claim, self.bounds, self.follower = claim, bounds, claim.follower()
        self.is_broad = len(claim.kinds) > BROAD
        self.findings: dict[Family, Finding] = {}
        self.in_part: set[Family] = set()
        """The families that some kinds of root skipped."""

    @property
    def is_refuted(self) -> bool:
        return any(finding.counterexample for finding in self.findings.values())

    @property
    def _is_cut_short(self) -> bool:
        return any(found.size is not None for found in self.findings.values())

    def _names(self, field: str) -> set[str]:
        return {name for finding in self.findings.values() for name in getattr(finding, field)}

    def _prove(self, family: Family, kinds: Sequence[type[Op]]) -> None:
        every = self.claim.kinds_in(family, self.bounds)
        if kinds := [kind for kind in every if kind in kinds]:
            searches = self.claim.searches(self.follower, family, self.bounds)
            self.findings[family] = reduce(Finding.joined, (one.run(kinds, self.is_broad) for one in searches))
            self.in_part |= {family} if kinds != every else set()

    def _prove_what_is_easy(self, family: Family, effort: int) -> None:
        searches = self.claim.searches(self.follower, family, self.bounds._replace(effort=effort))
        if self._is_cut_short:
            draws = (searches[seed % len(searches)].draw(self.claim.kinds, seed) for seed in range(_DRAWS))
            finding = reduce(Finding.joined, draws)
            finding = finding._replace(cases=finding.drawn, drawn=0, has_skipped=True)
        else:
            for search in searches:
                search.skips_hard_cases = True
            finding = reduce(Finding.joined, (one.run(self.claim.kinds, self.is_broad) for one in searches))
        if finding.counterexample or not (finding.obstacle or (finding.has_skipped and family in self.in_part)):
            self.findings[family] = finding
            self.in_part.discard(family)

    def _wanting(self, family: Family) -> list[type[Op]]:
        """The kinds of root for which a family is worth its cost."""
        kinds, names = self.claim.kinds, registry.names
        if solver.session.spent > self.bounds.work and self._names("covered"):
            tried = self._names("tried")
            return [] if self.is_broad else [kind for kind in kinds if names[kind] not in tried]
        if not family.is_fallback:
            return list(kinds)
        settled = {name for other, found in self.findings.items() if not other.container for name in found.covered}
        return [
            kind for kind in kinds if names[kind] not in settled or (not family.container and _has_floats(kind, family))
        ]

    def _gaps(self) -> list[tuple[Test, bool]]:
        """The branches that no proved case took, and that a program may well take.

        A helper serves other callers too, so its branch counts only if some run took it, or if it depends on a
        plain number or a type, which the bounds limit.
        """
        follower = self.follower
        follower.start()
        reached = frozenset().union(*(finding.reached for finding in self.findings.values()))
        return [
            (test, outcome)
            for number, test in enumerate(follower.tests)
            for outcome in sorted(test.outcomes)
            if (number, outcome) not in reached
            if (number, outcome) in follower.ever_taken
            or (
                (number, not outcome) in follower.ever_taken
                and (test.is_own or (number not in follower.on_unknowns and _depends_on_bounds(test)))
            )
        ]

    def _missing_kinds(self) -> list[type[Op]]:
        """Those that the rule looks for, and that no case had."""
        reached = frozenset().union(*(finding.reached for finding in self.findings.values()))
        return [kind for kind in self.follower.kinds_asked_for if kind not in reached and can_build(kind)]

    def _draw(self) -> None:
        cut_short = [family for family, found in self.findings.items() if found.size is not None and found.cases]
        solver.session.limit = solver.session.spent + self.bounds.work // 2
        for seed in range(_MOST_DRAWS if cut_short else 0):
            if self._is_over() or (seed >= _DRAWS * len(cut_short) and not self._gaps()):
                return
            family = cut_short[seed % len(cut_short)]
            searches = self.claim.searches(self.follower, family, self.bounds)
            drawn = searches[seed // len(cut_short) % len(searches)].draw(
                self.claim.kinds_in(family, self.bounds), seed
            )
            self.findings[family] = self.findings[family].joined(drawn)

    def _is_over(self) -> bool:
        return self.is_refuted or solver.session.spent > solver.session.limit

    def _look_further(self) -> None:
        """Tries families that may reach what the usual ones did not."""
        landmarks = dict.fromkeys(landmark for test, _ in self._gaps() for landmark in test.landmarks)
        near = [family for landmark in landmarks for family in _families_around(landmark, self.follower.reads_numbers)]
        usual = self.claim.families(self.bounds)
        end = solver.session.spent + 2 * self.bounds.work
        containers = {family.container for family, found in self.findings.items() if found.cases}
        others = [family for family in (*usual, *SPARE_FAMILIES) if not self.is_broad or family.container in containers]
        efforts = (self.bounds.effort // _EASY, self.bounds.effort)
        for effort, family in itertools.product(efforts, dict.fromkeys([*near, *others])):
            if self.is_refuted or solver.session.spent > end:
                return
            solver.session.limit = solver.session.spent + self.bounds.work // 2
            found = self.findings.get(family)
            if effort == self.bounds.effort:
                is_new = bool(found and found.has_skipped and not self._is_cut_short)
            else:
                is_new = self.claim.allows(family) and bool(not found or found.obstacle or family in self.in_part)
            missing = self._missing_kinds() if family in usual else []
            if is_new and (self._gaps() or any(runnable(kind, family) for kind in missing)):
                self._prove_what_is_easy(family, effort)

    def verdict(self) -> Verdict:
        claim = self.claim
        for family in claim.families(self.bounds):
            if not self._is_over():
                self._prove(family, self._wanting(family))
        for step in (self._draw, self._look_further):
            if self._names("covered") and not self.follower.doubts:
                step()
        findings = {self._label(family): finding for family, finding in self.findings.items()}
        otherwise = "it applies to no program within the bounds" if solver.session.spent else _NO_FORMS
        verdict = Verdict.of(claim.name, claim.source, findings, otherwise)
        if verdict.status == "refuted":
            return verdict
        if self.follower.doubts:
            return verdict._replace(status="not proved", detail=self.follower.doubts[0])
        return verdict if verdict.status != "proved" else self._qualified(verdict)

    def _label(self, family: Family) -> str:
        if self.findings[family].has_skipped:
            return f"some of {family}"
        count = len(set(self.findings[family].covered))
        return f"{family} for {count} of its ops" if family in self.in_part and count else str(family)

    def _qualified(self, verdict: Verdict) -> Verdict:
        """A proof of every case that was tried, given what was not."""
        for test, outcome in self._gaps():
            place = os.path.basename(test.place)
            what = f"`{test.text}` at {place} is {str(outcome).lower()}" if test.text else f"{place} is passed"
            problem = f"{what} in no case that was proved"
            return verdict._replace(status="not proved", detail=problem)
        untried = sorted({registry.names[kind] for kind in self.claim.kinds} - self._names("tried"))
        if untried and not self.is_broad:
            return verdict._replace(status="not proved", detail=f"it cannot be tried on {', '.join(untried)}")
        notes = [*self.claim.notes, *[f"Not on {', '.join(untried)}"] * bool(untried)]
        return verdict._replace(detail=". ".join([verdict.detail, *notes]))
