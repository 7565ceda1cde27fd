"""The input and output of the commands. `-` is standard input or output."""

from __future__ import annotations

import sys

from rewright import _core
from rewright.ir import Op


def read_module(path: str, allow_unregistered: bool) -> Op:
    return _core.parse_file(path, allow_unregistered)


def flush_stdout() -> None:
    """The core writes past Python's buffer, and what a plugin has printed must come first."""
    if sys.stdout:
        sys.stdout.flush()


def write(path: str, content: str | bytes) -> None:
    """A regular file is replaced in one step, so a failure leaves it as it was."""
    flush_stdout()
    _core.write_file(path, content.encode() if isinstance(content, str) else content)
