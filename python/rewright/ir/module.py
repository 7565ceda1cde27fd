"""Whole programs: reading, verifying and printing."""

from __future__ import annotations

import os
from io import BufferedReader

from rewright import _core
from rewright.ir import rebinding
from rewright.ir.errors import Error
from rewright.ir.op import Op
from rewright.ir.registry import suggestion


def parse(text: str | bytes, name: str = "<string>", *, allow_unregistered: bool = False, first_line: int = 1) -> Op:
    """Reads and verifies MLIR text, and returns its `builtin.module`. Errors call the text `name`."""
    data = text.encode() if isinstance(text, str) else text
    rebinding.refresh()
    return _core.parse(data, name, allow_unregistered, first_line)


def parse_file(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> Op:
    """`parse` for a file, which is read without a copy in Python."""
    rebinding.refresh()
    with open_input(path) as file:
        if os.path.isfile(path):
            return _core.parse_file(path, allow_unregistered)
        return _core.parse_stream(file, display_name(path), allow_unregistered)


def display_name(path: str | os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")


def open_input(path: str | os.PathLike[str]) -> BufferedReader:
    """Opens a file or a pipe, or raises `Error` with the cause."""
    try:
        return open(path, "rb")
    except OSError as error:
        folder, name = os.path.abspath(os.path.dirname(path)), os.path.basename(path)
        if os.path.isdir(path):
            cause = "it is a folder; name a .mlir file in it"
        elif isinstance(error, FileNotFoundError):
            neighbours = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
            hint = suggestion(name, neighbours, cutoff=0.8) or f"; check the path, which leads to '{folder}'"
            cause = f"there is no such file{hint}"
        else:
            cause = str(error.strerror)
        raise Error(f"error: cannot read '{display_name(path)}': {cause}") from None


def verify(op: Op) -> None:
    """Raises `Error` for the first fault in or under `op`."""
    rebinding.refresh()
    _core.verify(op)


def copy(module: Op) -> Op:
    """An independent copy of a whole module."""
    return _core.copy(module)


def to_text(
    op: Op, *, generic: bool = False, locations: bool = False, local_scope: bool = False, elide: int | None = None
) -> str:
    """The MLIR text of an op.

    `local_scope` writes no aliases, and `elide` leaves out constants with more elements than that.
    """
    rebinding.refresh()
    return _core.to_text(op, generic, locations, local_scope, elide)
