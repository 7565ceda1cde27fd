"""The two commands, run as processes."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
OPT = [str(SCRIPTS / "rewright-opt")]
REWRIGHT = [str(SCRIPTS / "rewright")]

PROGRAM = """\
func.func @f(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %same = arith.addi %x, %c0 : i32
  %a = arith.muli %same, %c8 : i32
  %b = arith.muli %a, %y : i32
  return %b : i32
}
"""


def environment(**changes):
    return {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "FORCE_COLOR")} | changes


def _run(command, text="", status=0, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment(**env or {}), **options}
    done = subprocess.run(list(map(str, command)), input=text, encoding="utf-8", timeout=120, **options)
    assert done.returncode == status, f"{done.stdout}{done.stderr}"[-10_000:]
    return done


def opt(*arguments, **options):
    """Runs `rewright-opt` on `text`, and asserts its `status`."""
    return _run([*OPT, *arguments], **options)


def rewright(*arguments, **options):
    return _run([*REWRIGHT, *arguments], **options)


def python(*arguments, **options):
    return _run([sys.executable, *arguments], **options)


def shell(line, **options):
    """Runs a line of bash in which the commands can be named."""
    path = os.pathsep.join([str(SCRIPTS), os.environ["PATH"]])
    return _run(["bash", "-eo", "pipefail", "-c", line], env={"PATH": path}, **options)
