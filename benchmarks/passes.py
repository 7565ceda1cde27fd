"""Each general pass beside mlir-opt's pass of the same name, on the real programs."""

from __future__ import annotations

import re
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lowered import LEVELS, networks
from processes import compare, tool

# The levels at which each pass has something to work on.
PASSES = {
    "loop-invariant-code-motion": ["affine", "scf"],
    "affine-scalrep": ["affine"],
    "sccp": [*LEVELS],
    "remove-dead-values": [*LEVELS],
    "inline": [*LEVELS],
    "lower-affine": ["affine"],
    "convert-scf-to-cf": ["scf"],
}


class Comparison(NamedTuple):
    name: str
    levels: Sequence[str]
    mean_speed: float
    least_speed: float
    most_left: float
    """The ops that rewright leaves over those that mlir-opt leaves, on the file where that is largest."""


def _ops(path: Path) -> int:
    """mlir-opt verifies the file as it prints it."""
    generic = subprocess.check_output([tool("mlir-opt-22"), "--mlir-print-op-generic", path], text=True)
    return len(re.findall(r'"\w+\.[\w.]+"\(', generic))


def measure(folder: Path, runs: int) -> Iterator[Comparison]:
    texts = dict(networks())
    source, ours, theirs = folder / "in.mlir", folder / "ours.mlir", folder / "theirs.mlir"
    for name, levels in PASSES.items():
        speeds, left = [], []
        for text in (text for level in levels for text in texts[level]):
            source.write_bytes(text)
            job = [source, f"--{name}", "-o"]
            row = compare(name, [tool("rewright-opt"), *job, ours], [tool("mlir-opt-22"), *job, theirs], runs)
            speeds.append(row.peer_seconds / row.seconds)
            left.append(_ops(ours) / _ops(theirs))
        yield Comparison(name, levels, statistics.geometric_mean(speeds), min(speeds), max(left))
