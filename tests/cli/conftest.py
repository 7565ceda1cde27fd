import textwrap
from pathlib import Path

import pytest

from support.commands import PROGRAM

IMPORTS = (
    "from rewright.dialects import arith; from rewright.define import *; from rewright.ir import *; "
    "from rewright.rewrite import *; from rewright.staging import *"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which has `in.mlir`."""
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(PROGRAM)
    return tmp_path


@pytest.fixture
def plugin():
    """Writes `mine.py`, in which the code starts on line 2, and returns the flag that loads it."""

    def write(code):
        Path("mine.py").write_text(IMPORTS + textwrap.dedent(code))
        return "--load=mine.py"

    return write
