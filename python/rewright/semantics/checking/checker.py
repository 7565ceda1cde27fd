"""`--check`: runs each function before and after each pass, and finds the rewrite behind a difference."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from contextlib import suppress

from rewright.ir import Diagnostic, Error, Op, Place, copy, to_text, verify
from rewright.rewrite import Instrument, Step
from rewright.semantics.checking.changes import changed_functions
from rewright.semantics.checking.comparing import first_difference
from rewright.semantics.checking.trials import TRIALS, record
from rewright.semantics.errors import CannotRun, Mismatch, headline
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget
from rewright.semantics.running.functions import functions_of, is_public
from rewright.staging import Rule

_MOST_LISTED = 20


class Checker(Instrument):
    """Raises `Mismatch` from the first pass after which a function does not refine what it was."""

    def __init__(self, budget: Budget = DEFAULT_BUDGET, seed: int = 0) -> None:
        self.budget, self.seed = budget, seed
        self.passed: set[str] = set()
        self.unchecked: dict[str, str] = {}
        """Why a function could not be compared across some pass. It has then not passed."""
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
        old, new = functions_of(before), functions_of(module)
        changed = changed_functions(old, new)
        for name, function in old.items():
            if name not in new and not (is_public(function) and function.parent == before):
                continue
            try:
                if name in changed:
                    self._compare(step, before, name, function, new.get(name))
                elif name not in self.passed and name not in self.unchecked:
                    record(function, self.seed, step.reassociates, self.budget, TRIALS, enough=1)
            except CannotRun as error:
                self.unchecked.setdefault(name, headline(error))
                self.passed.discard(name)
                if name in changed:
                    deed = f"'{step.pass_.name}' changed @{name}, which could not be checked"
                    self._blind_changes.setdefault(name, Diagnostic(f"{deed}: {headline(error)}"))
            if name not in self.unchecked:
                self.passed.add(name)

    def _compare(self, step: Step, before: Op, name: str, old: Op, new: Op | None) -> None:
        if new is None:
            raise CannotRun(f"'{step.pass_.name}' removed it")
        if _signature(old) != _signature(new):
            raise CannotRun(f"'{step.pass_.name}' changed its type")
        trials = record(old, self.seed, step.reassociates, self.budget, TRIALS)
        if difference := first_difference(new, trials, step.reassociates, self.budget):

            def is_wrong(module: Op) -> bool:
                try:
                    function = functions_of(module)[name]
                    return bool(first_difference(function, [difference.trial], step.reassociates, self.budget))
                except (CannotRun, KeyError):
                    return False

            raise Mismatch(_blame(step, before, is_wrong, f"changes what @{name} computes").with_notes(str(difference)))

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
        """A warning for each function that was not checked, and the totals."""
        listed = list(self.unchecked.items())[:_MOST_LISTED]
        warnings = [f"@{name} was not checked: {reason}" for name, reason in listed]
        if len(self.unchecked) > len(listed):
            warnings.append(f"{len(self.unchecked) - len(listed):,} more functions were not checked")
        total = f"{len(self.passed):,} of {len(self.passed) + len(self.unchecked):,} functions passed the check"
        return [*(Diagnostic(warning, "warning") for warning in warnings), Diagnostic(total, "note")]


def _signature(function: Op) -> object:
    return function.attribute("function_type"), [value.type for value in function.regions[0].arguments]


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
