"""What each pass and rule did, and how long it took."""

from __future__ import annotations

import time

from rewright.debugging.reporting import Report, to_stderr
from rewright.ir import Op
from rewright.rewrite import Instrument, Step, run_staged
from rewright.staging import Rule


def _count_ops(module: Op) -> int:
    return len(module.walk())


def _figures(step: Step, module: Op) -> dict[str, int]:
    return {"ops": run_staged(_count_ops, module), **(step.pass_.measure(module) if step.pass_.measure else {})}


class Statistics(Instrument):
    """Reports the time of each pass, the number of ops before and after it, and how often each rule fired."""

    timed = True

    def __init__(self, report: Report = to_stderr) -> None:
        self.report = report
        self.before: dict[str, int] = {}
        self.tallies: dict[Rule | None, tuple[int, int, float, bool]] = {}
        self.started = 0.0

    def before_pass(self, step: Step, module: Op) -> None:
        self.before, self.tallies = _figures(step, module), {}
        self.started = time.perf_counter()

    def tally(self, rule: Rule | None, tries: int, firings: int, seconds: float, native: bool) -> None:
        if tries:
            earlier = self.tallies.get(rule, (0, 0, 0.0, native))
            self.tallies[rule] = earlier[0] + firings, earlier[1] + tries, earlier[2] + seconds, native

    def after_pass(self, step: Step, module: Op) -> None:
        lines = [f"{step.pass_.name}: {1000 * (time.perf_counter() - self.started):.1f} ms"]
        lines += [f"  {name}: {self.before.get(name, 0)} -> {after}" for name, after in _figures(step, module).items()]
        rows = [(rule.name if rule else "(constant folding)", *tally) for rule, tally in self.tallies.items()]
        if rows:
            width = max(len("rule"), *(len(row[0]) for row in rows))
            lines.append(f"  {'rule':{width}} {'fired':>9} {'tried':>9} {'ms':>9}  runs in")
            for name, firings, tries, seconds, native in sorted(rows, key=lambda row: (-row[1], -row[2], row[0])):
                place = "Rust" if native else "Python"
                lines.append(f"  {name:{width}} {firings:9} {tries:9} {1000 * seconds:9.2f}  {place}")
        self.report("\n".join(lines))
