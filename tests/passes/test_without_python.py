"""The passes that can be staged whole run in `rewright-opt` itself. One line that cannot would cost Python's start."""

import pytest

from rewright.passes import CATALOG
from support import commands
from support.control_programs import random_program


@pytest.mark.parametrize(
    "flag",
    [
        "--arith-int-narrowing=int-bitwidths-supported=8,16",
        "--arith-int-range-narrowing=int-bitwidths-supported=8,16",
        "--int-range-optimizations",
        "--minimize-bitwidths",
        "--hls-dissolve-nodes",
        "--tosa-multi-reduce-to-linalg",
        "--tosa-node-fusion",
    ],
)
def test_the_pass_runs_without_python(flag):
    commands.opt(flag, text=commands.PROGRAM)  # This may have to make the pack.
    done = commands.opt(flag, text=commands.PROGRAM, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "import time" not in done.stderr


@pytest.mark.parametrize("name", [name for name, module in CATALOG.items() if module.startswith("general.")])
def test_a_general_pass_runs_without_python(name):
    flags, text = [*["--lower-affine"] * (name == "convert-scf-to-cf"), f"--{name}"], random_program(0)
    commands.opt(text=text)  # This may have to make the pack.
    assert "import time" not in commands.opt(*flags, text=text, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
