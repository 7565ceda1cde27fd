"""Whole programs: reading, verifying and printing."""

from __future__ import annotations

import os

from rewright import _core
from rewright.ir import rebinding
from rewright.ir.op import Op


def parse(text: str | bytes, name: str = "<string>", *, allow_unregistered: bool = False, first_line: int = 1) -> Op:
    """Reads and verifies MLIR text or bytecode, and returns its `builtin.module`. Errors call it `name`."""
    data = text.encode() if isinstance(text, str) else text
    rebinding.refresh()
    return _core.parse(data, name, allow_unregistered, first_line)


def parse_file(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> Op:
    """Reads and verifies a file of MLIR text or bytecode, and returns its `builtin.module`."""
    rebinding.refresh()
    name = os.fspath(path)
    return _core.parse_file("./-" if name == "-" else name, allow_unregistered)


def verify(op: Op) -> None:
    """Raises `Error` for the first fault in or under `op`."""
    rebinding.refresh()
    _core.verify(op)


def copy(module: Op) -> Op:
    """Makes an independent copy of a whole module."""
    return _core.copy(module)


def to_text(
    op: Op, *, generic: bool = False, locations: bool = False, local_scope: bool = False, elide: int | None = None
) -> str:
    """The MLIR text of an op.

    `local_scope` writes no aliases, and `elide` leaves out constants with more elements than that.
    """
    rebinding.refresh()
    return _core.to_text(op, generic, locations, local_scope, elide)


def to_bytecode(module: Op) -> bytes:
    """Verifies a whole module, and encodes it as MLIR bytecode, with its locations and resources."""
    rebinding.refresh()
    return _core.to_bytecode(module)
