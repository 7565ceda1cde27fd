"""`--check`: runs each function before and after each pass, and finds the rewrite behind a difference."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from rewright.ir import Diagnostic, Error, Op, Place, copy, to_text, verify
from rewright.rewrite import Instrument, Step
from rewright.semantics.checking.changes import changed_functions, signature, used_by_public
from rewright.semantics.checking.comparing import Difference, first_difference
from rewright.semantics.checking.trials import TRIALS, record
from rewright.semantics.errors import CannotRun, Mismatch, headline
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget
from rewright.semantics.running.functions import functions_of, is_public
from rewright.staging import Rule

_MOST_LISTED = 20
_SEED = 0


class Checker(Instrument):
    """Raises `Mismatch` from the first pass after which a function does not refine what it was."""

    def __init__(self, budget: Budget = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.passed: set[str] = set()
        self.unchecked: dict[str, str] = {}
        """Why a function could not be compared across some pass. It has then not passed."""
        self._through_callers: dict[str, str] = {}
        """Why a private function was compared only as a part of the functions that call it."""
        self._blind_changes: dict[str, Diagnostic] = {}
        """For a function that a pass changed and that could not be compared, the error to report."""
        self._before: Op | None = None

    def before_pass(self, step: Step, module: Op) -> None:
        self._before = copy(module)

    def after_pass(self, step: Step, module: Op) -> None:
        before, self._before = self._before, None
        assert before is not None
        if problem := _invalid(module):
            raise Mismatch(_blame(step, before, _invalid, "leaves invalid IR").with_notes(problem))
        run = _PassRun(step, before, module, self.budget)
        changed = changed_functions(run.old, run.new)
        for name, function in run.old.items():
            if name not in run.new and not (is_public(function) and function.parent == before):
                continue
            try:
                if name in changed:
                    self._compare(run, name)
                elif name not in self.passed and name not in self.unchecked and name not in self._through_callers:
                    record(function, _SEED, step.reassociates, self.budget, TRIALS, enough=1)
            except CannotRun as error:
                self.unchecked.setdefault(name, headline(error))
                if name in changed:
                    deed = f"'{step.pass_.name}' changed @{name}, which could not be checked"
                    self._blind_changes.setdefault(name, Diagnostic(f"{deed}: {headline(error)}"))
            if name in self.unchecked or name in self._through_callers:
                self.passed.discard(name)
            else:
                self.passed.add(name)

    def _compare(self, run: _PassRun, name: str) -> None:
        """A pass may fit a private function to its callers, so a difference there counts only if it would be made
        in a public function too. Otherwise the callers, which count as changed, are compared in its place.
        """
        pass_name, function = run.step.pass_.name, run.old[name]
        if name not in run.new:
            raise CannotRun(f"'{pass_name}' removed it")
        difference = None
        if run.keeps_type(name) and not (difference := run.difference(name)):
            return
        reason = f"'{pass_name}' " + ("specialized it for its callers" if difference else "changed its type")
        if is_public(function):
            raise run.mismatch(name, difference) if difference else CannotRun(reason)
        exposed = run.with_public_functions
        if exposed.keeps_type(name) and (found := exposed.difference(name)):
            raise exposed.mismatch(name, found)
        if function in run.in_use:
            self._through_callers.setdefault(name, reason)
        elif exposed.keeps_type(name):
            self.unchecked.setdefault(name, f"{reason}, and no public function uses it")
        else:
            raise CannotRun(f"{reason}, and no public function uses it")

    def require_changes_checked(self) -> None:
        """Raises `CannotRun` if a pass changed a function that could not be compared."""
        if errors := list(self._blind_changes.values()):
            if len(errors) > _MOST_LISTED:
                errors[_MOST_LISTED:] = [
                    Diagnostic(f"the same holds for {len(errors) - _MOST_LISTED:,} more functions")
                ]
            advice = "to accept that, pass --allow-unchecked, or allow_unchecked=True in Python"
            raise CannotRun(errors[0].with_notes(*errors[1:], self.remarks()[-1], advice))

    def remarks(self) -> list[Diagnostic]:
        """What was not compared, or only through its callers, and the totals."""
        indirect = {name: why for name, why in self._through_callers.items() if name not in self.unchecked}
        total = f"{len(self.passed):,} of {len(self.passed) + len(self.unchecked):,} functions passed the check"
        return [
            *_listed(self.unchecked, "not checked", "warning"),
            *_listed(indirect, "checked only through calls", "note"),
            Diagnostic(total, "note"),
        ]


def _listed(reasons: dict[str, str], outcome: str, severity: str) -> list[Diagnostic]:
    lines = [f"@{name} was {outcome}: {reason}" for name, reason in islice(reasons.items(), _MOST_LISTED)]
    if len(reasons) > len(lines):
        lines.append(f"{len(reasons) - len(lines):,} more functions were {outcome}")
    return [Diagnostic(line, severity) for line in lines]


class _PassRun:
    """The functions of a module before and after one pass."""

    def __init__(self, step: Step, before: Op, after: Op, budget: Budget) -> None:
        self.step, self.before, self.budget = step, before, budget
        self.old, self.new = functions_of(before, qualified=True), functions_of(after, qualified=True)

    @cached_property
    def in_use(self) -> set[Op]:
        return used_by_public(self.old.values())

    @cached_property
    def with_public_functions(self) -> _PassRun:
        """The same pass on a copy in which it can assume nothing about any function's callers."""
        before = copy(self.before)
        for function in functions_of(before).values():
            function.set_attribute("sym_visibility", None)
        self.step.run(after := copy(before), [])
        return _PassRun(self.step, before, after, self.budget)

    def keeps_type(self, name: str) -> bool:
        return name in self.new and signature(self.old[name]) == signature(self.new[name])

    def difference(self, name: str) -> Difference | None:
        trials = record(self.old[name], _SEED, self.step.reassociates, self.budget, TRIALS)
        return first_difference(self.new[name], trials, self.step.reassociates, self.budget)

    def mismatch(self, name: str, difference: Difference) -> Mismatch:
        def is_wrong(module: Op) -> bool:
            function = functions_of(module, qualified=True).get(name)
            if function is None or signature(function) != signature(self.old[name]):
                return False
            try:
                return bool(first_difference(function, [difference.trial], self.step.reassociates, self.budget))
            except CannotRun:
                return False

        blame = _blame(self.step, self.before, is_wrong, f"changes what @{name} computes")
        return Mismatch(blame.with_notes(str(difference)))


def _invalid(module: Op) -> str:
    try:
        verify(module)
    except Error as error:
        return error.diagnostic
    return ""


class _Halt(Exception):
    pass


class _Replay(Instrument):
    """Counts the moments just before and just after each attempt at a rewrite, and can halt at one."""

    watches_rewrites = True

    def __init__(self, step: Step, before: Op, halt_at: int | None = None) -> None:
        self.module, self.halt_at = copy(before), halt_at
        self.moment = 0
        self.around_rewrites: list[int] = []
        self.rule: Rule | None = None
        self.op: Op | None = None
        with suppress(_Halt):
            step.run(self.module, [self])

    def _tick(self) -> None:
        self.moment += 1
        if self.moment == self.halt_at:
            raise _Halt

    def trying(self, rule: Rule | None, op: Op) -> None:
        self.rule, self.op = rule, op
        self._tick()

    def applied(self, rule: Rule | None, op: Op, built: Sequence[Op]) -> None:
        self.around_rewrites += [self.moment, self.moment + 1]
        self._tick()


def _blame(step: Step, before: Op, is_wrong: Callable[[Op], object], deed: str) -> Diagnostic:
    """Bisects a pass for the rewrite that takes a right module to a wrong one."""
    moments = _Replay(step, before).around_rewrites
    first = bisect.bisect(moments, False, key=lambda moment: bool(is_wrong(_Replay(step, before, moment).module)))
    if first % 2 == 0:
        message = f"the pass '{step.pass_.name}' {deed}, by an edit outside any rule"
        return Diagnostic(message, notes=[_defined_here("pass", step.pass_.function)])
    halted = _Replay(step, before, moments[first - 1])
    assert halted.op is not None
    culprit = f"the rule '{halted.rule.name}'" if halted.rule else "constant folding"
    blame = halted.op.diagnostic(f"{culprit} in '{step.pass_.name}' {deed}, at this '{halted.op.name}'")
    notes = [_defined_here("rule", halted.rule.function)] if halted.rule else []
    pattern = [*dict.fromkeys(value.op for value in halted.op.operands if value.op), halted.op]
    texts = (to_text(op, local_scope=True, elide=16).strip().partition("\n")[0] for op in pattern[-5:])
    shown = "".join(f"\n  {text[:200]}" for text in texts)
    return blame.with_notes(*notes, f"by then the op and its operands were{shown}")


def _defined_here(what: str, function: Callable[..., object]) -> Diagnostic:
    code = function.__code__
    return Diagnostic(f"the {what} is defined here", "note", Place(code.co_filename, code.co_firstlineno))
