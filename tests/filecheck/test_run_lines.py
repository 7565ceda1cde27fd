"""Runs the `// RUN:` lines of the files here, as lit would. Each pass has a file of its own name."""

import re
import shlex
from pathlib import Path

import pytest

from rewright.passes import CATALOG
from support.commands import shell

FILES = sorted(Path(__file__).parent.glob("*.mlir"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_output_matches_the_checks(file):
    lines = re.findall(r"(?m)^// RUN: (.*)", file.read_text(encoding="utf-8"))
    assert lines
    for line in lines:
        shell(line.replace("%s", shlex.quote(str(file))))


def test_every_pass_has_a_file():
    assert set(CATALOG) - {file.stem for file in FILES} == set()
