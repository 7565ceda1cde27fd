"""Times jobs that have no peer beside another install of rewright, such as the last release, as whole processes."""

from __future__ import annotations

import argparse
import lzma
import tempfile
from collections.abc import Iterator
from pathlib import Path

from processes import Row, compare, tool
from run import print_table

HERE = Path(__file__).resolve().parent
LOOPS = HERE / "programs" / "loops.mlir"
"""A transformer layer with random weights, lowered to affine loops. It has about 70,000 multiply-adds."""


def measure(other: Path, folder: Path, runs: int) -> Iterator[Row]:
    """Each job's last flag takes the file to write."""

    def beside(name: str, program: str, *job: str | Path) -> Row:
        ours, theirs = [tool(program), *job, folder / "ours.npz"], [other / program, *job, folder / "theirs.npz"]
        return compare(name, ours, theirs, runs, "the other install")

    yield beside("run, loops", "rewright", "run", LOOPS, "--outputs")
    if (folder / "ours.npz").read_bytes() != (folder / "theirs.npz").read_bytes():
        raise SystemExit("error: the two installs compute different results")
    residual = HERE.parent / "examples" / "residual.mlir"
    yield beside("tosa-simplify, residual", "rewright-opt", residual, "--tosa-simplify", "-o")
    for packed in sorted((HERE / "programs").glob("*.mlir.xz")):
        network = folder / packed.stem
        network.write_bytes(lzma.decompress(packed.read_bytes()))
        yield beside(f"tosa-to-dataflow, {network.stem}", "rewright-opt", network, "--tosa-to-dataflow", "-o")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder that has the other install's commands")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(measure(options.other, Path(scratch), options.runs))
