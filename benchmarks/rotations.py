"""Compile time and peak memory of `minimize-rotations` and of HEIR, each as a whole process."""

from __future__ import annotations

import math
import random
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from processes import Row, compare, medians, run, tool

KERNELS = Path(__file__).resolve().parent.parent / "tests" / "data" / "fhe"
NAMES = ("box_blur_64x64", "dot_product_4096")
VECTORIZER = "--heco-simd-vectorizer=unroll-fhe-kernel-loops=true"
TO_CKKS = ("--annotate-module=backend=openfhe scheme=ckks", "--torch-linalg-to-ckks")


def perceptron(image: tuple[int, ...], *widths: int) -> str:
    """Dense layers with random weights, and a square between each two, on an image that is flattened first."""
    rng, pixels = random.Random(0), math.prod(image)
    whole = f"tensor<{'x'.join(map(str, image))}xf32>"
    lines = [f"%x0 = tensor.collapse_shape %image {[list(range(len(image)))]} : {whole} into tensor<{pixels}xf32>"]
    for layer, (columns, rows) in enumerate(pairwise((pixels, *widths))):
        given, result = f"tensor<{columns}xf32>", f"tensor<{rows}xf32>"
        stored, weights = f"tensor<{rows}x{columns}xf32>", f"tensor<{columns}x{rows}xf32>"
        numbers = [[round(rng.uniform(-1, 1), 3) for _ in range(columns)] for _ in range(rows)]
        lines += [
            f"%s{layer} = arith.constant dense<{numbers}> : {stored}",
            f"%e{layer} = tensor.empty() : {weights}",
            f"%w{layer} = linalg.transpose ins(%s{layer} : {stored}) outs(%e{layer} : {weights}) permutation = [1, 0]",
            f"%b{layer} = arith.constant dense<0.5> : {result}",
            f"%y{layer} = linalg.vecmat ins(%x{layer}, %w{layer} : {given}, {weights}) outs(%b{layer} : {result})",
            f"    -> {result}",
            f"%x{layer + 1} = arith.mulf %y{layer}, %y{layer} : {result}",
        ]
    head = f"func.func @main(%image: {whole} {{secret.secret}}) -> {result} {{"
    return "\n".join([head, *lines[:-1], f"return %y{layer} : {result}", "}"])


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            # HEIR vectorizes only what is secret.
            secret = Path(folder, f"{name}.mlir")
            run([tool("heir-opt"), "--secretize", "--wrap-generic", KERNELS / f"{name}.mlir", "-o", secret])
            seconds, memory = medians([run([tool("rewright-opt"), "--minimize-rotations", secret]) for _ in range(5)])
            peer_seconds, peer_memory = run([tool("heir-opt"), VECTORIZER, secret])
            yield Row(name, seconds, peer_seconds, memory, peer_memory, "heir-opt")
        network = Path(folder, "network.mlir")
        network.write_text(perceptron((1, 28, 28), 128, 128, 10))
        ours = [tool("rewright-opt"), "--minimize-rotations=reassociate-floats=true", network]
        yield compare("a 784-128-128-10 network", ours, [tool("heir-opt"), *TO_CKKS, network], 1)
