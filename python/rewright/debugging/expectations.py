"""Compares diagnostics with the `expected-error {{...}}` comments of a test file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SEVERITY = "(error|warning|remark|note)"
_COMMENT = re.compile(rf"expected-{_SEVERITY}(-re)? *(?:@ *([+-]\d{{1,9}}|above|below|unknown))? *\{{\{{(.*)\}}\}}\s*$")


class _Expectation(NamedTuple):
    severity: str
    text: str
    is_pattern: bool
    line: int | None
    comment: str
    """The `file:line:col` of the comment."""

    def accepts(self, message: str) -> bool:
        if not self.is_pattern:
            return self.text in message
        parts = re.split(r"\{\{(.*?)\}\}", self.text)
        pattern = "".join(f"(?:{part})" if index % 2 else re.escape(part) for index, part in enumerate(parts))
        return re.search(pattern, message) is not None


def _expectations(text: str, name: str, first_line: int) -> Iterator[_Expectation]:
    lines = enumerate(text.split("\n"), first_line)
    comments = {number: found for number, line in lines if "expected-" in line and (found := _COMMENT.search(line))}
    for number, found in comments.items():
        severity, is_pattern, where, wanted = found.groups()
        line: int | None = None
        if where in ("above", "below"):
            line = number
            while line in comments:
                line += 1 if where == "below" else -1
        elif where != "unknown":
            line = number + int(where or 0)
        yield _Expectation(severity, wanted, bool(is_pattern), line, f"{name}:{number}:{found.start() + 1}")


def unmet_expectations(text: str, name: str, first_line: int, diagnostics: Sequence[str]) -> list[str]:
    """An error for each diagnostic that no comment expects, and for each comment that no diagnostic meets.

    A note need not be expected.
    """
    by_line: dict[tuple[int | None, str], list[_Expectation]] = {}
    unmet = dict.fromkeys(_expectations(text, name, first_line))
    for expectation in unmet:
        by_line.setdefault((expectation.line, expectation.severity), []).append(expectation)
    head = re.compile(rf"^((?:{re.escape(name)}:(\d+):\d+: )?){_SEVERITY}: (.*)((?:\n.*\n\s*\^$)?)", re.MULTILINE)
    problems = []
    for diagnostic in diagnostics:
        if not head.match(diagnostic):
            problems.append(diagnostic)
            continue
        for place, line, severity, message, excerpt in head.findall(diagnostic):
            candidates = by_line.get((int(line) if line else None, severity), [])
            try:
                met = [expectation for expectation in candidates if expectation.accepts(message)]
            except re.error as error:
                return [f"{candidates[0].comment}: error: the regular expression is invalid: {error}"]
            for expectation in met:
                unmet.pop(expectation, None)
            if not met and severity != "note":
                problems.append(f"{place}error: unexpected {severity}: {message}{excerpt}")
    return problems + [
        f'{item.comment}: error: expected {item.severity} "{item.text}" was not produced' for item in unmet
    ]
