"""Times whole processes."""

from __future__ import annotations

import importlib.util
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class Row(NamedTuple):
    name: str
    seconds: float
    peer_seconds: float
    mebibytes: float
    peer_mebibytes: float
    peer: str


def tool(name: str) -> str:
    """A program itself where possible, rather than a launcher on the path that would be timed with it."""
    package = importlib.util.find_spec("heir") if name == "heir-opt" else None
    folder = Path(package.origin if package and package.origin else sys.executable).parent
    if path := shutil.which(name, path=folder) or shutil.which(name):
        return path
    raise SystemExit(f"error: {name} is not installed")


def run(command: Command) -> tuple[float, float]:
    """Seconds and peak MiB. GNU time starts the command, because a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        subprocess.run([tool("time"), "-f%M", "-o", report.name, *command], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start, int(report.read()) / 1024


def medians(runs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def compare(name: str, ours: Command, theirs: Command, runs: int, peer: str = "") -> Row:
    """The medians of runs in alternation."""
    pairs = [(run(ours), run(theirs)) for _ in range(runs)]
    (seconds, memory), (peer_seconds, peer_memory) = map(medians, zip(*pairs))
    return Row(name, seconds, peer_seconds, memory, peer_memory, peer or Path(theirs[0]).name)


def mean(name: str, rows: Sequence[Row]) -> Row:
    """The geometric mean of each figure."""
    figures = zip(*((row.seconds, row.peer_seconds, row.mebibytes, row.peer_mebibytes) for row in rows))
    return Row(name, *map(statistics.geometric_mean, figures), rows[0].peer)
