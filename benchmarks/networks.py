"""Times the passes on networks beside another install of rewright, such as the last release, as whole processes.

The programs are full-depth exports from torch-mlir, without their weights.
"""

from __future__ import annotations

import argparse
import lzma
import tempfile
from collections.abc import Iterator
from pathlib import Path

from processes import Row, compare, tool
from run import print_table

HERE = Path(__file__).resolve().parent


def measure(other: Path, runs: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = [(HERE.parent / "examples" / "residual.mlir", "tosa-simplify")]
        for packed in sorted((HERE / "programs").glob("*.mlir.xz")):
            jobs.append((Path(folder, packed.stem), "tosa-to-dataflow"))
            jobs[-1][0].write_bytes(lzma.decompress(packed.read_bytes()))
        for path, name in jobs:
            ours, theirs = ([program, f"--{name}", path] for program in (tool("rewright-opt"), other))
            yield compare(f"{name}, {path.stem}", ours, theirs, runs, "the other install")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the rewright-opt to compare with")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print_table(measure(options.other, options.runs))
