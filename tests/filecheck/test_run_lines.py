"""Runs the `// RUN:` lines of the files here, as lit would. Each pass has a file of its own name."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).parent.glob("*.mlir"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_output_matches_the_checks(file):
    lines = re.findall(r"(?m)^// RUN: (.*)", file.read_text(encoding="utf-8"))
    assert lines
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for line in lines:
        command = ["bash", "-o", "pipefail", "-c", line.replace("%s", shlex.quote(str(file)))]
        done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
