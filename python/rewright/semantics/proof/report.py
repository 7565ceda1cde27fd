"""What a proof finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from rewright.semantics.running.floats import Array
from rewright.semantics.running.showing import shown


class Counterexample(NamedTuple):
    """A function, and arguments for it, that show the fault. Masked lanes are poison."""

    program: str
    inputs: list[Array]
    problem: str
    rewritten: str = ""
    given: Mapping[str, Any] = {}
    """The options and facts that the rule had."""

    def __str__(self) -> str:
        """An MLIR file, with all but the function in comments."""
        notes = [f"{name} = {value}" for name, value in self.given.items()]
        notes += [f"arg{position} = {shown(array)}" for position, array in enumerate(self.inputs)]
        after = ["It becomes:", *self.rewritten.splitlines()] if self.rewritten else []
        comments = ("".join(f"// {line}\n" for line in lines) for lines in ([*notes, self.problem], after))
        return self.program.join(comments)


class Finding(NamedTuple):
    """The outcome for one family of types."""

    cases: int = 0
    size: int | None = None
    """The size of the largest patterns that were all tried, if there were larger ones."""
    limits_numbers: bool = False
    """Whether only a few values were tried for some size."""
    left_out: tuple[str, ...] = ()
    """The kinds of root that had too many cases."""
    obstacle: str = ""
    counterexample: Counterexample | None = None
    covered: tuple[str, ...] = ()
    """The kinds of root that have `cases`."""
    tried: tuple[str, ...] = ()
    """Those, and the kinds that it was shown not to apply to."""
    reached: frozenset[object] = frozenset()
    """The outcomes of tests, and the kinds of op, that the cases had."""
    drawn: int = 0
    """Further cases, of patterns that were drawn at random."""
    has_skipped: bool = False
    """Whether cases were left out that z3 gave up on."""

    def joined(self, other: Finding) -> Finding:
        for finding in (self, other):
            if finding.counterexample:
                return finding
        left_out = self.left_out + other.left_out
        if self.obstacle or other.obstacle:
            return Finding(obstacle=self.obstacle or other.obstacle, left_out=left_out)
        return Finding(
            self.cases + other.cases,
            min((size for size in (self.size, other.size) if size is not None), default=None),
            self.limits_numbers or other.limits_numbers,
            left_out,
            covered=self.covered + other.covered,
            tried=self.tried + other.tried,
            reached=self.reached | other.reached,
            drawn=self.drawn + other.drawn,
            has_skipped=self.has_skipped or other.has_skipped,
        )


class Verdict(NamedTuple):
    """The outcome for one rule or transfer function."""

    name: str
    source: str
    status: Literal["proved", "refuted", "not proved"]
    detail: str
    """The bounds of a proof, what is wrong, or why there is no proof."""
    counterexample: Counterexample | None = None

    @staticmethod
    def of(name: str, source: str, findings: Mapping[str, Finding], otherwise: str) -> Verdict:
        """Sums up the findings by family. `otherwise` is the reason if none says anything."""
        for finding in findings.values():
            if finding.counterexample:
                return Verdict(name, source, "refuted", finding.counterexample.problem, finding.counterexample)
        proved = {family: finding for family, finding in findings.items() if finding.cases}
        stuck = {family: finding.obstacle for family, finding in findings.items() if finding.obstacle}
        if not proved:
            return Verdict(name, source, "not proved", next(iter(stuck.values()), otherwise))
        bounds = [family + f" to size {found.size}" * (found.size is not None) for family, found in proved.items()]
        detail = f"{sum(finding.cases for finding in proved.values()):,} cases over {'; '.join(bounds)}"
        if any(finding.limits_numbers for finding in proved.values()):
            detail += "; run-time sizes up to 7"
        if drawn := sum(finding.drawn for finding in proved.values()):
            detail += f"; and {drawn:,} drawn at random from any size"
        if stuck:
            detail += f". Not over {'; '.join(stuck)}, as {next(iter(stuck.values()))}"
        covered = {kind for finding in proved.values() for kind in finding.covered}
        if left_out := sorted({kind for finding in findings.values() for kind in finding.left_out} - covered):
            return Verdict(name, source, "not proved", f"it takes too much work at {', '.join(left_out)}")
        return Verdict(name, source, "proved", detail)


class Report(tuple[Verdict, ...]):
    """The result of `prove`: a verdict for each rule and transfer function. `str()` gives them as a table."""

    __slots__ = ()

    def having(self, status: str) -> Sequence[Verdict]:
        """The verdicts whose status is "proved", "refuted" or "not proved"."""
        return [verdict for verdict in self if verdict.status == status]

    @property
    def summary(self) -> str:
        """One line with the number of verdicts of each status."""
        return ", ".join(f"{len(self.having(status))} {status}" for status in ("proved", "refuted", "not proved"))

    def __str__(self) -> str:
        width = max((len(verdict.name) for verdict in self), default=0)
        rows = [f"{verdict.name:{width}}  {verdict.status:10}  {verdict.detail}" for verdict in self]
        faults = [f"\n{bad.source}: error: {bad.name} is wrong\n{bad.counterexample}" for bad in self.having("refuted")]
        return "\n".join([*rows, *faults, self.summary])
