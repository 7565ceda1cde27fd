"""The input and output of the commands. `-` is standard input or output."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from rewright import _core
from rewright.ir import Op


def read_module(path: str, allow_unregistered: bool = False) -> Op:
    return _core.parse_file(path, allow_unregistered)


@contextmanager
def Output(path: str) -> Iterator[BinaryIO]:
    """Writes what the block has written, if it ends well. A regular file is replaced in one step."""
    with io.BytesIO() as gathered:
        yield gathered
        if sys.stdout:
            sys.stdout.flush()
        _core.write_file(path, gathered.getvalue())
