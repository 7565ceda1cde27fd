"""Compile time and peak memory of `minimize-rotations` and of HEIR's vectorizer, each as a whole process."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from processes import Row, medians, run, tool

KERNELS = Path(__file__).resolve().parent.parent / "tests" / "data" / "fhe"
NAMES = ("box_blur_64x64", "dot_product_4096")
VECTORIZER = "--heco-simd-vectorizer=unroll-fhe-kernel-loops=true"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            # HEIR vectorizes only what is secret.
            secret = Path(folder, f"{name}.mlir")
            run([tool("heir-opt"), "--secretize", "--wrap-generic", KERNELS / f"{name}.mlir", "-o", secret])
            seconds, memory = medians([run([tool("rewright-opt"), "--minimize-rotations", secret]) for _ in range(5)])
            peer_seconds, peer_memory = run([tool("heir-opt"), VECTORIZER, secret])
            yield Row(name, seconds, peer_seconds, memory, peer_memory, "heir-opt")
