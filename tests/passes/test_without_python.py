"""The passes that can be staged whole run in `rewright-opt` itself. One line that cannot would cost Python's start."""

import pytest

from support import commands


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
