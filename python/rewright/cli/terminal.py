"""Standard error: diagnostics in colour, and a progress line, where it is a terminal."""

from __future__ import annotations

import os
import sys
import time
from _thread import allocate_lock, start_new_thread

_SEVERITIES = {"error": "1;31", "warning": "1;35", "remark": "1;34", "note": "1;36"}
_LINE_STARTS = {"+ ": "32", "- ": "31"}
_CLEAR_LINE = "\r\x1b[K"
_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2

_writing = allocate_lock()
_progress_is_drawn = False


def _is_terminal() -> bool:
    return os.isatty(2) and os.environ.get("TERM") != "dumb"


def _colour(line: str) -> str:
    for severity, code in _SEVERITIES.items():
        place, found, message = line.partition(f"{severity}: ")
        if found and (not place or (place.endswith(": ") and place.count(": ") == 1 and place[-3:-2].isdigit())):
            return f"\x1b[1m{place}\x1b[{code}m{found}\x1b[0m{message}"
    start = "1;32" if line.strip() == "^" else _LINE_STARTS.get(line[:2])
    return f"\x1b[{start}m{line}\x1b[0m" if start else line


def report(text: str) -> None:
    """Writes lines to standard error. `NO_COLOR` turns colour off, and `FORCE_COLOR` on."""
    if not os.environ.get("NO_COLOR") and (os.environ.get("FORCE_COLOR") or _is_terminal()):
        text = "\n".join(map(_colour, text.split("\n")))
    with _writing:
        _write(f"{text}\n")


def _write(text: str, is_progress: bool = False) -> None:
    global _progress_is_drawn
    if sys.stderr:
        sys.stderr.write(_CLEAR_LINE * _progress_is_drawn + text)
        sys.stderr.flush()
    _progress_is_drawn = is_progress


class Progress:
    """Inside `with`, shows `label` and the time on a terminal, once the work has taken a second."""

    def __init__(self, label: str, enabled: bool = True) -> None:
        self.label = label
        self._is_running = enabled and _is_terminal()

    def __enter__(self) -> Progress:
        if self._is_running:
            start_new_thread(self._draw, (time.monotonic(),))
        return self

    def __exit__(self, *exception: object) -> None:
        with _writing:
            self._is_running = False
            if _progress_is_drawn:
                _write("")

    def _draw(self, started: float) -> None:
        time.sleep(_QUIET_SECONDS)
        while True:
            with _writing:
                if not self._is_running:
                    return
                line = f"{time.monotonic() - started:.1f} s  {self.label}"
                _write(line[: (os.get_terminal_size(2).columns or 80) - 1], is_progress=True)
            time.sleep(_REDRAW_SECONDS)
