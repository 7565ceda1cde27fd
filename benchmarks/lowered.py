"""rewright beside mlir-opt on real programs: networks from torch-mlir, at each step of MLIR's lowering."""

from __future__ import annotations

import lzma
import subprocess
from collections.abc import Iterator
from pathlib import Path

from processes import Row, compare, mean, tool
from throughput import CLEAN, command

HERE = Path(__file__).resolve().parent
SMALL = [HERE.parent / "examples" / f"{name}.mlir" for name in ("dot_product", "residual")]

# The passes that make each level from the one before.
LEVELS = {
    "tosa": [],
    "linalg": ["func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith)", "tosa-to-tensor"],
    "buffers": [
        "convert-tensor-to-linalg",
        "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}",
    ],
    "affine": ["func.func(convert-linalg-to-affine-loops)"],
    "scf": ["expand-strided-metadata", "lower-affine"],
    "cf": ["convert-scf-to-cf"],
}


def networks() -> Iterator[tuple[str, list[bytes]]]:
    """Each level, with the text of each network at that level."""
    texts = [lzma.decompress(path.read_bytes()) for path in sorted((HERE / "programs").glob("*.mlir.xz"))]
    for level, passes in LEVELS.items():
        lower = [tool("mlir-opt-22"), f"--pass-pipeline=builtin.module({','.join(passes)})"]
        texts = [subprocess.check_output(lower, input=text) for text in texts]
        yield level, texts


def measure(folder: Path, runs: int) -> Iterator[Row]:
    """A row for each level, for small files, and for all of these. Each is a geometric mean."""
    source = folder / "in.mlir"

    def beside_mlir_opt(text: bytes) -> Row:
        source.write_bytes(text)
        return compare("", command("rewright-opt", source, CLEAN), command("mlir-opt-22", source, CLEAN), runs)

    rows = []
    for name, texts in [*networks(), ("small files", [path.read_bytes() for path in SMALL])]:
        rows.append(mean(name, [*map(beside_mlir_opt, texts)]))
        yield rows[-1]
    yield mean("all", rows)
