"""Times `rewright run` on a network that is lowered to loops, beside another installation of rewright."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from processes import compare, tool

ROWS, WIDTH, LAYERS = 8, 32, 9
ACTIVATIONS, WEIGHTS = f"memref<{ROWS}x{WIDTH}xf32>", f"memref<{WIDTH}x{WIDTH}xf32>"


def _nest(body: str, *sizes: int) -> str:
    loops = "".join(f"affine.for %{name} = 0 to {size} {{\n" for name, size in zip("ijk", sizes))
    return f"{loops}{body}\n{'}' * len(sizes)}\n"


def network() -> str:
    """Dense layers with tanh, 74,000 multiply-adds in all, in the form that MLIR gives to linalg ops."""
    text = f"func.func @main(%x0: {ACTIVATIONS}, %w: {WEIGHTS}) -> {ACTIVATIONS} {{\n%zero = arith.constant 0.0 : f32\n"
    for layer in range(LAYERS):
        source, target = f"%x{layer}", f"%x{layer + 1}"
        lane = f"{target}[%i, %j] : {ACTIVATIONS}"
        product = f"""%a = affine.load {source}[%i, %k] : {ACTIVATIONS}
            %b = affine.load %w[%k, %j] : {WEIGHTS}
            %c = affine.load {lane}
            %product = arith.mulf %a, %b : f32
            %sum = arith.addf %c, %product : f32
            affine.store %sum, {lane}"""
        text += f"{target} = memref.alloc() : {ACTIVATIONS}\n"
        text += _nest(f"affine.store %zero, {lane}", ROWS, WIDTH) + _nest(product, ROWS, WIDTH, WIDTH)
        text += _nest(f"%a = affine.load {lane}\n%b = math.tanh %a : f32\naffine.store %b, {lane}", ROWS, WIDTH)
    return f"{text}return %x{LAYERS} : {ACTIVATIONS}\n}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the `rewright` command of the other installation")
    parser.add_argument("file", nargs="?", type=Path, help="a program to run in place of the generated one")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        generated, ours, theirs = (Path(folder, name) for name in ("network.mlir", "ours.npz", "theirs.npz"))
        generated.write_text(network())
        command = ["run", options.file or generated, "--outputs"]
        row = compare("run", [tool("rewright"), *command, ours], [options.peer, *command, theirs], options.runs)
        if ours.read_bytes() != theirs.read_bytes():
            raise SystemExit("error: the two give different results")
    print(f"{row.seconds:.3g} s against {row.peer_seconds:.3g} s: {row.peer_seconds / row.seconds:.3g}x")


if __name__ == "__main__":
    main()
