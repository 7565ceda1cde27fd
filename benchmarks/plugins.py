"""One rule four ways: built in, as a plugin's staged rule, as a plain-Python pattern, and in xDSL.

Only the rewriting is timed, on one function, so on one thread. Memory is the peak of the whole process.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import Row

SCRIPTS = Path(__file__).with_name("one_rule")
CONSTANTS = 50


def program(ops: int) -> tuple[str, int]:
    """A chain in which the rule fits three subtractions out of four, and the number of the others."""
    draw, kept = random.Random(0), 0
    lines = ["func.func @chain(%v0: i32, %y: i32) -> i32 {"]
    lines += [f"  %c{number} = arith.constant {number + 1} : i32" for number in range(CONSTANTS)]
    for step in range(ops // 3):
        fits = draw.random() < 0.75
        kept += not fits
        lines += [
            f"  %sum{step} = arith.addi %v{step}, %c{draw.randrange(CONSTANTS)} : i32",
            f"  %less{step} = arith.subi %sum{step}, {f'%c{draw.randrange(CONSTANTS)}' if fits else '%y'} : i32",
            f"  %v{step + 1} = arith.muli %less{step}, %y : i32",
        ]
    return "\n".join([*lines, f"  return %v{ops // 3} : i32", "}"]), kept


def measure(ops: int = 60_000, runs: int = 5, xdsl_python: str | None = None) -> list[Row]:
    """xDSL is looked for in `xdsl_python`, $XDSL_PYTHON or this interpreter. Without it, its rows are left out."""
    peer = xdsl_python or os.environ.get("XDSL_PYTHON") or sys.executable
    text, kept = program(ops)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chain.mlir")
        file.write_text(text)

        def run(python: str, script: str, *arguments: object) -> tuple[float, float]:
            seconds, mebibytes, left = json.loads(
                subprocess.check_output([python, SCRIPTS / script, *map(str, arguments)])
            )
            if left != kept:
                raise RuntimeError(f"{script} left {left} subtractions instead of {kept}")
            return seconds, mebibytes

        def ours(variant: str, times: int) -> tuple[float, float]:
            return run(sys.executable, "in_rewright.py", variant, file, times)

        # Turn about, and many times: these take milliseconds, and are compared closely.
        built_in, staged = map(min, zip(*[(ours("built-in", 5), ours("staged", 5)) for _ in range(runs)]))
        pairs = [("plugin rule", staged, built_in, "the same rule built in")]
        if subprocess.run([peer, "-c", "import xdsl"], capture_output=True, check=False).returncode == 0:
            xdsl = run(peer, "in_xdsl.py", file, min(runs, 2))
            pairs += [
                ("staged rule", staged, xdsl, "xDSL"),
                ("plain-Python pattern", ours("plain", runs), xdsl, "xDSL"),
            ]
        else:
            print(f"{peer} has no xdsl; set XDSL_PYTHON to an interpreter that does", file=sys.stderr)
    return [Row(name, mine[0], theirs[0], mine[1], theirs[1], other) for name, mine, theirs, other in pairs]
