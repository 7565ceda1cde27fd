"""Runs the benchmarks, and prints the tables of docs/performance.md."""

from __future__ import annotations

import argparse
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path

import leaks
import lowered
import narrowing
import passes
import plugins
import rotations
import scaling
import throughput
from processes import Row, run, tool

PARTS = ("real", "passes", "large", "others", "sizes", "plugins", "rotations", "narrowing", "scaling", "leaks")


def print_table(rows: Iterable[Row]) -> list[Row]:
    print("\n| Work | Peer | rewright, s | Peer, s | Speed | rewright, MiB | Peer, MiB |\n|" + " --- |" * 7)
    shown = []
    for row in rows:
        times = f"{row.seconds:.3g} | {row.peer_seconds:.3g} | {row.peer_seconds / row.seconds:.3g}x"
        print(f"| {row.name} | {row.peer} | {times} | {row.mebibytes:.0f} | {row.peer_mebibytes:.0f} |", flush=True)
        shown.append(row)
    return shown


def _passes_table(folder: Path, runs: int) -> None:
    print("\n| Pass | Levels | Speed, mean | Speed, least | Ops left, most |\n|" + " --- |" * 5)
    for name, levels, speed, least, left in passes.measure(folder, runs):
        print(f"| `{name}` | {', '.join(levels)} | {speed:.1f}x | {least:.1f}x | {left:.3f} |", flush=True)


def _growth_table() -> None:
    print("\n| Shape | Size | Time, median | Time, most | In | Memory, most |\n|" + " --- |" * 6)
    for shape, size in scaling.SHAPES.items():
        growths = list(scaling.measure([shape]))
        median, worst = statistics.median(growth.time for growth in growths), max(growths, key=attrgetter("time"))
        times = f"{median:.1f} | {worst.time:.1f} | {worst.name.partition(': ')[2]}"
        print(f"| {shape.__name__} | {size:,} | {times} | {max(growth.memory for growth in growths):.1f} |", flush=True)


def _draw(rows: Sequence[Row], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rewright"}
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    speed, memory = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    names = [row.name for row in rows]
    for axes, title, ratios, form in (
        (speed, "Speed, with mlir-opt as 1", [row.peer_seconds / row.seconds for row in rows], "%.1f"),
        (memory, "Peak memory, with mlir-opt as 1", [row.mebibytes / row.peer_mebibytes for row in rows], "%.2f"),
    ):
        axes.bar_label(axes.barh(names, ratios, color="#3572a5"), fmt=form, padding=3)
        axes.axvline(1, color="black", linewidth=1)
        axes.set_title(title, fontsize=10)
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    speed.invert_yaxis()
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draws the real programs' ratios in this .svg file")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    parts = options.parts or PARTS
    # The first run makes the pack.
    run([tool("rewright-opt"), lowered.SMALL[0]])
    with tempfile.TemporaryDirectory() as folder:
        if "real" in parts:
            rows = print_table(lowered.measure(Path(folder), options.runs))
            if options.chart:
                _draw(rows, options.chart)
        if "passes" in parts:
            _passes_table(Path(folder), options.runs)
        if "large" in parts:
            print_table(throughput.large_files(Path(folder), options.seed, options.runs))
        if "others" in parts:
            print_table(throughput.other_programs(Path(folder), options.seed, options.runs))
        if "sizes" in parts:
            print_table(throughput.other_sizes(Path(folder), options.seed, options.runs))
    if "plugins" in parts:
        print_table(plugins.measure())
    if "rotations" in parts:
        print_table(rotations.measure())
    if "narrowing" in parts:
        print("\n| Speed of machine code | rewright | MLIR 22 |\n| --- | --- | --- |")
        for name, ours, theirs in narrowing.measure():
            print(f"| {name} | {ours:.2f} | {theirs:.2f} |".replace("| nan", "| wrong result"), flush=True)
    if "scaling" in parts:
        _growth_table()
    if "leaks" in parts:
        print("\n| 10,000 rounds | Peak MiB in the first fifth | In the rest |\n| --- | --- | --- |")
        for name, early, late in leaks.measure():
            print(f"| {name} | {early} | {late} |")


if __name__ == "__main__":
    main()
