"""What rewright raises, and what it has to say."""

from __future__ import annotations

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

from rewright import _core


@_core.bind
class Place(NamedTuple):
    """Where a diagnostic points. Lines and columns count from 1, and are 0 where they are not known."""

    file: str
    line: int = 0
    column: int = 0
    excerpt: str | None = None
    """The text of the line."""
    caret: int = 0
    """How many characters of the excerpt come before the column."""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(number) for number in (self.line, self.column) if number)])


@_core.bind
class Diagnostic(str):
    """An error, warning, remark or note. As a string it is the text that the commands print."""

    message: str
    severity: str
    place: Place | None
    notes: tuple[Diagnostic, ...]

    def __new__(
        cls, message: str, severity: str = "error", place: Place | None = None, notes: Iterable[Diagnostic] = ()
    ) -> Self:
        fields = SimpleNamespace(message=message, severity=severity, place=place, notes=tuple(notes))
        diagnostic = super().__new__(cls, _core.render(fields))
        vars(diagnostic).update(vars(fields))
        return diagnostic

    def __getnewargs__(self) -> Any:
        return self.message, self.severity, self.place, self.notes

    def with_notes(self, *notes: str) -> Diagnostic:
        """A copy with more notes, each a diagnostic or a message."""
        more = (note if isinstance(note, Diagnostic) else Diagnostic(note, "note") for note in notes)
        return Diagnostic(self.message, self.severity, self.place, (*self.notes, *more))


@_core.bind
class Error(Exception):
    """A fault in the input or in a request. It is made from a `Diagnostic`, or from a message."""

    @property
    def diagnostic(self) -> Diagnostic:
        given = self.args[0] if self.args else ""
        first = given if isinstance(given, Diagnostic) else Diagnostic(str(self).removeprefix("error: "))
        return first.with_notes(*getattr(self, "__notes__", ()))

    @property
    def message(self) -> str:
        return self.diagnostic.message

    @property
    def severity(self) -> str:
        return self.diagnostic.severity

    @property
    def place(self) -> Place | None:
        return self.diagnostic.place

    @property
    def notes(self) -> tuple[Diagnostic, ...]:
        return self.diagnostic.notes


class Invalid(Error):
    """Raised by a `verify` or `parse` method with the reason. The core adds the location."""


@_core.bind
class DefinitionError(Error):
    """A mistake in an op, rule, analysis or pass, reported at its line."""


@_core.bind
class NoMatch(Exception):
    """A guard failed, so the running rule does not apply."""
