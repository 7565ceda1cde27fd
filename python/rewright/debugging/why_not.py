"""Why a rule did not fire."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import CodeType, FrameType
from typing import Any

from rewright.debugging.reporting import Report, rule_name, to_stderr
from rewright.define import Commutative
from rewright.ir import Diagnostic, Op, Place, registry
from rewright.ir.errors import NoMatch
from rewright.pipeline.catalog import find_rules
from rewright.rewrite import Instrument, Step
from rewright.staging import Rule
from rewright.staging.source import quote

Line = tuple[str, int]


class WhyNot(Instrument):
    """Reports why a rule did not apply: after each pass that uses the rule, the guard that failed for each op.

    If it is given the pipeline's `steps`, it also reports when none of them uses the rule.
    """

    watches_rewrites = True

    def __init__(self, rule: Rule | str, steps: Sequence[Step] = (), report: Report = to_stderr) -> None:
        self.rules = find_rules(rule) if isinstance(rule, str) else [rule]
        self.name, self.steps, self.report = self.rules[0].name, steps, report
        self.roots = tuple(root for rule in self.rules for root in rule.roots)
        self.reasons: dict[Op, list[str]] = {}
        self.candidates: list[Op] = []
        self.firings = 0
        self.was_offered = self.was_ever_offered = False
        self.awaits_exchange = False
        self.guard: Line | None = None
        self.tracer: _GuardTracer | None = None

    def before_pass(self, step: Step, module: Op) -> None:
        self.reasons, self.firings, self.was_offered = {}, 0, False
        self.candidates = [op for op in module.walk() if isinstance(op, self.roots)]

    def tally(self, rule: Rule | None, tries: int, firings: int, seconds: float, native: bool) -> None:
        self.was_offered |= rule in self.rules

    def trying(self, rule: Rule | None, op: Op) -> None:
        self.tracer = _GuardTracer(rule.function.__code__) if rule and rule in self.rules else None

    def failed(self, rule: Rule | None, op: Op, guard: Line | None) -> None:
        if not self.tracer:
            return
        self.tracer.stop()
        guard = self.tracer.guard or guard
        assert rule is not None
        may_exchange = rule.commute and isinstance(op, Commutative)
        is_exchanged = may_exchange and self.awaits_exchange
        self.awaits_exchange = may_exchange and not is_exchanged
        if not is_exchanged:
            self.reasons[op], self.guard = [_stopped(guard, "it")], guard
        elif guard != self.guard:
            self.reasons[op] += [_stopped(guard, "with the operands exchanged, it")]

    def applied(self, rule: Rule | None, op: Op, built: Sequence[Op]) -> None:
        if self.tracer:
            self.tracer.stop()
            self.reasons[op], self.awaits_exchange = [], False
            self.firings += 1
        elif isinstance(op, self.roots):
            self.reasons.setdefault(op, [f"{rule_name(rule)} rewrote the op first"])

    def after_pass(self, step: Step, module: Op) -> None:
        is_declared = any(rule in step.pass_.rules for rule in self.rules)
        is_canonical = step.pass_.name == "canonicalize" and any(rule.canonical for rule in self.rules)
        if self.was_offered or self.firings or is_declared or is_canonical:
            self.was_ever_offered = True
            self._explain(step)
        elif self.steps and step is self.steps[-1] and not self.was_ever_offered:
            way_out = "add a pass that applies it, or make it canonical=True and run canonicalize"
            self._remark(f"no pass tried '{self.name}' on any op; {way_out}")

    def pass_failed(self, step: Step, module: Op) -> None:
        if self.tracer:
            self.tracer.stop()

    def _remark(self, message: str) -> None:
        self.report(Diagnostic(message, "remark"))

    def _explain(self, step: Step) -> None:
        reasons = {op: ["the op was removed before its turn"] for op in self.candidates if op.is_erased}
        reasons = {op: [] for op in self.candidates} | reasons | self.reasons
        for op, reason in reasons.items():
            if reason:
                self.report(op.diagnostic(f"'{self.name}' did not apply", "remark").with_notes(*reason))
        misses = sum(map(bool, reasons.values()))
        if misses or self.firings:
            total = self.firings + misses
            self._remark(f"in {step.pass_.name}, '{self.name}' fired on {self.firings} of {total} ops")
        else:
            kinds = " or ".join(dict.fromkeys(registry.names.get(root, root.__name__) for root in self.roots))
            self._remark(f"in {step.pass_.name}, '{self.name}' was never tried: the pass met no {kinds}")


def _stopped(guard: Line | None, subject: str) -> str:
    if guard is None:
        return f"{subject} changed nothing"
    return Diagnostic(f"{subject} stopped here", "note", Place(*guard, excerpt=f"  {quote(*guard)}"))


class _GuardTracer:
    """Follows one call of a rule that runs as plain Python, of which the core cannot know the lines."""

    def __init__(self, code: CodeType) -> None:
        self.code, self.outer = code, sys.gettrace()
        self.lines = [code.co_firstlineno]
        self.raised: BaseException | None = None
        self.guard: Line | None = None
        self.frame: FrameType | None = None
        sys.settrace(self.trace)

    def stop(self) -> None:
        sys.settrace(self.outer)

    def trace(self, frame: FrameType, event: str, detail: Any) -> Any:
        if self.frame is None and frame.f_code is self.code:
            self.frame = frame
        if self.frame is None:
            return None
        if event == "exception" and isinstance(detail[1], NoMatch) and detail[1] is not self.raised:
            self.raised, self.guard = detail[1], (frame.f_code.co_filename, frame.f_lineno)
        elif frame is self.frame and event == "line":
            self.lines, self.guard = [self.lines[-1], frame.f_lineno], None
        elif frame is self.frame and event == "return":
            file = self.code.co_filename
            # The condition says more than the `return` under it.
            gives_up = quote(file, self.lines[-1]).partition("#")[0].strip() in ("return", "return None")
            self.guard = self.guard or (file, self.lines[0 if gives_up else -1])
            self.stop()
        return self.trace
