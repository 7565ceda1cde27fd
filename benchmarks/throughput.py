"""rewright beside its peers, as whole processes: on large files of several kinds, and at other sizes."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import shapes
from processes import Row, compare, run, tool
from workloads import workload

OPS = 500_000
CLEAN = "canonicalize,cse"
NARROW = "arith-int-narrowing{int-bitwidths-supported=8,16,32}"

# The workload, its ops in all and in each function, our passes, the peer, and its passes.
LARGE = {
    "roundtrip": ("arith", OPS, 1000, "", "mlir-opt-22", ""),
    "canonicalize": ("arith", OPS, 1000, CLEAN, "mlir-opt-22", CLEAN),
    "one-function": ("arith", OPS, OPS, CLEAN, "mlir-opt-22", CLEAN),
    "rotate": ("rotate", OPS, 1000, CLEAN, "heir-opt", CLEAN),
    "narrow": ("narrow", OPS, 1000, NARROW, "mlir-opt-19", NARROW),
    "reduce": ("reduce", 150_000, 1000, "tosa-multi-reduce-to-linalg", "mlir-opt-22", "tosa-to-linalg"),
    "fusion": ("fusion", OPS, 1000, "tosa-node-fusion", "mlir-opt-22", ""),
    "weights": ("weights", OPS, 1000, "", "mlir-opt-22", ""),
}

# Programs on which more of the work is staged code: the shape, its size, and the passes.
OTHERS = {
    "affine loops": (shapes.many_loops, 120_000, CLEAN),
    "tiny functions": (shapes.tiny_functions, 100_000, CLEAN),
    "blocks": (shapes.many_blocks, 50_000, CLEAN),
    "ranges": (shapes.many_functions, 200_000, "int-range-optimizations"),
}


def _write(path: Path, kind: str, ops: int, per_function: int, seed: int) -> Path:
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(workload(kind, ops, per_function, seed))
    return path


def command(name: str, source: Path, passes: str) -> list[str | Path]:
    """The passes are nested under each function, so that the peer uses every core."""
    pipeline = [f"--pass-pipeline=builtin.module(func.func({passes}))"] if passes else []
    return [tool(name), source, *pipeline, "-o", source.with_name(f"{name}.out")]


def large_files(folder: Path, seed: int, runs: int) -> Iterator[Row]:
    for name, (kind, ops, per_function, ours, peer, theirs) in LARGE.items():
        source = _write(folder / "in.mlir", kind, ops, per_function, seed)
        yield compare(name, command("rewright-opt", source, ours), command(peer, source, theirs), runs)


def other_programs(folder: Path, seed: int, runs: int) -> Iterator[Row]:
    source = folder / "in.mlir"

    def beside_mlir_opt(name: str, passes: str) -> Row:
        return compare(name, command("rewright-opt", source, passes), command("mlir-opt-22", source, passes), runs)

    plain = _write(folder / "plain.mlir", "arith", OPS, 1000, seed)
    for name, flag in (("generic form", "--mlir-print-op-generic"), ("locations", "--mlir-print-debuginfo")):
        run([tool("mlir-opt-22"), plain, flag, "-o", source])
        yield beside_mlir_opt(name, CLEAN)
    for name, (shape, size, passes) in OTHERS.items():
        source.write_text(shape(size), encoding="utf-8")
        yield beside_mlir_opt(name, passes)


def other_sizes(folder: Path, seed: int, runs: int) -> Iterator[Row]:
    source = _write(folder / "in.mlir", "arith", 40, 40, seed)
    ours = command("rewright-opt", source, CLEAN)
    yield compare("40 ops", ours, command("mlir-opt-22", source, CLEAN), 10 * runs)
    nothing = [sys.executable, "-c", "import typer; typer.run(lambda: None)"]
    yield compare(
        "40 ops, `rewright optimize`",
        [tool("rewright"), "optimize", source],
        nothing,
        10 * runs,
        "an empty typer command",
    )
    _write(source, "arith", 20_000, 1000, seed)
    yield compare("20,000 ops", ours, [tool("xdsl-opt"), source, "-p", CLEAN], 1)
    _write(source, "arith", 10 * OPS, 1000, seed)
    tenth = command("rewright-opt", _write(folder / "tenth.mlir", "arith", OPS, 1000, seed), CLEAN)
    yield compare("5,000,000 ops", ours, tenth, runs, "rewright on 500,000")
