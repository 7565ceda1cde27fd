"""Compile time and peak memory of `minimize-rotations` and of HEIR's vectorizer, each as a whole process."""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "tests" / "data" / "fhe"
NAMES = ("box_blur_64x64", "dot_product_4096")
VECTORIZER = "--heco-simd-vectorizer=unroll-fhe-kernel-loops=true"
OUR_RUNS = 5


def _tool(name: str, folder: Path | None) -> str:
    """A program itself, if it is in the folder, rather than a launcher on the path that would be timed with it."""
    path = shutil.which(name, path=folder) or shutil.which(name)
    if path is None:
        raise SystemExit(f"error: {name} is not installed")
    return path


def _run(*command: str | Path) -> tuple[float, float]:
    """Seconds and peak MiB. GNU time starts the command, because a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = [_tool("time", None), "--format=%M", f"--output={report.name}", *command]
        start = time.perf_counter()
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start, int(report.read()) / 1024


def measure() -> list[tuple[str, float, float, float, float, str]]:
    """For each kernel: its name, our seconds, the peer's, our MiB, the peer's, and the peer's name."""
    package = importlib.util.find_spec("heir")
    peer = _tool("heir-opt", Path(package.origin).parent if package and package.origin else None)
    ours = _tool("rewright-opt", Path(sys.executable).parent)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            # HEIR vectorizes only what is secret.
            secret = Path(folder, f"{name}.mlir")
            _run(peer, "--secretize", "--wrap-generic", KERNELS / f"{name}.mlir", "-o", secret)
            seconds, memory = sorted(_run(ours, "--minimize-rotations", secret) for _ in range(OUR_RUNS))[OUR_RUNS // 2]
            peer_seconds, peer_memory = _run(peer, VECTORIZER, secret)
            rows.append((name, seconds, peer_seconds, memory, peer_memory, "heir-opt"))
    return rows


if __name__ == "__main__":
    for name, seconds, peer_seconds, memory, peer_memory, peer in measure():
        print(
            f"{name:18} {seconds:6.3f} s {memory:4.0f} MiB   {peer} {peer_seconds:7.2f} s {peer_memory:5.0f} MiB"
            f"   {peer_seconds / seconds:.0f} times faster"
        )
