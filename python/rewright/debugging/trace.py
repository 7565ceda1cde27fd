"""Each rewrite as a small diff."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import unified_diff

from rewright.debugging.reporting import Report, rule_name, to_stderr
from rewright.ir import Op, Value, to_text
from rewright.ir.handles import describe_handle
from rewright.rewrite import Instrument
from rewright.staging import Rule

_MOST_LINES = 12
_MOST_ELEMENTS = 16


def _lines(op: Op) -> list[str]:
    return to_text(op, local_scope=True, elide=_MOST_ELEMENTS).splitlines()


def _name(value: Value) -> str:
    return describe_handle(value).partition(": ")[0]


def _abridged(lines: list[str]) -> list[str]:
    extra = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"  ... and {extra} more lines"] if extra > 1 else lines


class Trace(Instrument):
    """Reports each rewrite as a diff, with values named as they would be if the function were printed then."""

    watches_rewrites = True

    def __init__(self, report: Report = to_stderr) -> None:
        self.report = report
        self.op: Op | None = None
        self.before: list[str] = []
        self.uses: list[tuple[Op, int]] = []

    def trying(self, rule: Rule | None, op: Op) -> None:
        # The rules for an op are tried in a row, and those that fail change nothing.
        if op != self.op:
            self.op, self.before = op, _lines(op)
            self.uses = [use for result in op.results for use in result.uses[:1]]

    def applied(self, rule: Rule | None, op: Op, built: Sequence[Op]) -> None:
        new = set(built)
        outermost = [other for other in built if other.parent not in new]
        after = [line for other in [*outermost, *([] if op.is_erased else [op])] for line in _lines(other)]
        changes = list(unified_diff(self.before, after, n=0, lineterm=""))[2:]
        place = op.diagnostic("").place
        lines = [f"{place}: " * bool(place) + f"rewrite: {rule_name(rule)}" + (f" ({rule.source})" if rule else "")]
        for sign in "-+":
            lines += _abridged([f"{sign} {line[1:]}" for line in changes if line[0] == sign])
        standing = [user.operands[index] for user, index in self.uses if op.is_erased and not user.is_erased]
        if any(value.op not in new for value in standing):
            lines.append(f"  replaced by {', '.join(map(_name, standing))}")
        self.op = None
        self.report("\n".join(lines))
