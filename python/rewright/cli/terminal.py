"""Standard error: diagnostics in colour, and a progress line, where it is a terminal."""

from __future__ import annotations

from rewright import _core
from rewright.ir import Diagnostic


def report(said: str) -> None:
    """Writes a diagnostic, or any other lines. Control characters are spelled out."""
    if isinstance(said, Diagnostic):
        _core.report(said)
    else:
        _core.report_text(said)


class Progress:
    """Inside `with`, shows `label` and the time on a terminal, once the work has taken a second."""

    def __init__(self, label: str) -> None:
        self._line = _core.Progress(label)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        self._line.stop()

    def show(self, label: str) -> None:
        self._line.set_label(label)
