"""The speed of integer kernels as machine code, after `minimize-bitwidths` and after MLIR 22's narrowing.

LLVM 22 compiles each at -O3 for this processor. The least of many interleaved times counts, and results must be equal.
"""

from __future__ import annotations

import ctypes
import math
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import integer_kernels
from processes import tool

DATA = Path(__file__).resolve().parent.parent / "tests" / "data"
PEER = ("--int-range-optimizations", "--arith-int-range-narrowing=int-bitwidths-supported=8,16,32")
TO_LINALG = "func.func(tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith{include-apply-rescale=true}), tosa-to-tensor"
TO_LLVM = """lower-affine, convert-elementwise-to-linalg, convert-tensor-to-linalg,
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
        function-boundary-type-conversion=identity-layout-map},
    canonicalize, buffer-results-to-out-params{hoist-static-allocs modify-public-functions},
    func.func(promote-buffers-to-stack{max-alloc-size-in-bytes=1000000}, lower-vector-multi-reduction,
        convert-linalg-to-loops, convert-vector-to-scf),
    expand-strided-metadata, lower-affine, arith-expand, convert-scf-to-cf, convert-vector-to-llvm,
    convert-func-to-llvm{use-bare-ptr-memref-call-conv}, convert-to-llvm, reconcile-unrealized-casts"""
TIMER = """#include <time.h>
void kernel(void *, void *, void *, void *);
double seconds(void **p) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < 10; i++) kernel(p[0], p[1], p[2], p[3]);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
}"""
PAGE = 4096


def _piped(name: str, text: str, *flags: str) -> str:
    return subprocess.run([tool(name), *flags], input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def _lowered(text: str, passes: str) -> str:
    return _piped("mlir-opt-22", text, f"--pass-pipeline=builtin.module({' '.join(passes.split())})")


def _assembly(text: str) -> str:
    llvm = _piped("mlir-translate-22", _lowered(text, TO_LLVM), "--mlir-to-llvmir")
    llvm = re.sub(
        r"define void @\w+(\(.*\))", lambda m: "define void @kernel" + m[1].replace("ptr", "ptr noalias"), llvm
    )
    triple = _piped("llvm-config-22", "", "--host-target").strip()
    llvm = _piped("opt-22", llvm, "-O3", f"-mtriple={triple}", "-mcpu=native", "-S")
    return _piped("llc-22", llvm, "-O3", "-mcpu=native", "-relocation-model=pic")


class Kernel:
    """A function from tensors to tensors, four at most, with buffers of seeded bytes that each start a page."""

    def __init__(self, assembly: str, sizes: list[int]) -> None:
        libraries = _piped("llvm-config-22", "", "--libdir").strip()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "timer.c").write_text(TIMER)
            sources = [f"{folder}/timer.c", "-x", "assembler", "-", "-x", "none"]
            runtime = [f"{libraries}/libmlir_c_runner_utils.so.22.1", f"-Wl,-rpath,{libraries}"]
            _piped("cc", assembly, "-O2", "-fPIC", "-shared", "-o", f"{folder}/kernel.so", *sources, *runtime)
            self._seconds = ctypes.CDLL(f"{folder}/kernel.so").seconds
        self._seconds.restype = ctypes.c_double
        self.buffers = []
        for seed, size in enumerate(sizes):
            room = np.empty(size + PAGE, np.uint8)
            self.buffers.append(room[-room.ctypes.data % PAGE :][:size])
            self.buffers[-1][:] = np.random.default_rng(seed).integers(0, 256, size)
        self._pointers = (ctypes.c_void_p * 4)(*(buffer.ctypes.data for buffer in self.buffers))

    def seconds(self) -> float:
        return float(self._seconds(self._pointers))


def speedups(text: str) -> tuple[float, float]:
    """Ours and MLIR's. The second is NaN where MLIR's narrowing changes a result."""
    signature = next(line for line in text.splitlines() if "func.func" in line)
    shapes = re.findall(r"tensor<([\dx]*)xi(\d+)>", signature)
    sizes = [math.prod(map(int, shape.split("x"))) * int(bits) // 8 for shape, bits in shapes]
    texts = text, _piped("rewright-opt", text, "--minimize-bitwidths"), _piped("mlir-opt-22", text, *PEER)
    codes = [_assembly(one) for one in texts]
    kernels = {code: Kernel(code, sizes) for code in codes}
    least = dict(zip(kernels, np.min([[kernel.seconds() for kernel in kernels.values()] for _ in range(200)], axis=0)))
    ours, theirs = [
        least[codes[0]] / least[code]
        if all(map(np.array_equal, kernels[codes[0]].buffers, kernels[code].buffers))
        else math.nan
        for code in codes[1:]
    ]
    if math.isnan(ours):
        raise SystemExit(f"error: minimize-bitwidths changed the results of\n{text}")
    return ours, theirs


def measure() -> Iterator[tuple[str, float, float]]:
    """Each kernel's speed-up with rewright and with MLIR, and for each set of them the mean and the least."""
    samples = [(path.stem, path.read_text()) for path in sorted((DATA / "narrowing" / "kernels").glob("*.mlir"))]
    for title, kernels in (("the kernels above", samples), ("generated kernels", list(integer_kernels.kernels()))):
        rows = []
        for name, text in kernels:
            rows.append(speedups(text))
            yield name, *rows[-1]
        ours, theirs = [[ratio for ratio in column if not math.isnan(ratio)] for column in zip(*rows)]
        yield f"geometric mean of {len(rows)}, {title}", *map(statistics.geometric_mean, (ours, theirs))
        yield f"least of {len(rows)}, {title}", min(ours), min(theirs)
    yield "tflite_int8", *speedups(_lowered((DATA / "models" / "tflite_int8.mlir").read_text(), TO_LINALG))
