"""Times `rewright run` on a network that is lowered to loops, beside another installation of rewright."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from processes import compare, tool

NETWORK = Path(__file__).with_name("loops.mlir")
"""A transformer layer with random weights, lowered to affine loops. It has about 70,000 multiply-adds."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the `rewright` command of the other installation")
    parser.add_argument("file", nargs="?", type=Path, default=NETWORK, help="another program to run")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.npz"), Path(folder, "theirs.npz")
        command = ["run", options.file, "--outputs"]
        row = compare("run", [tool("rewright"), *command, ours], [options.peer, *command, theirs], options.runs)
        if ours.read_bytes() != theirs.read_bytes():
            raise SystemExit("error: the two give different results")
    print(f"{row.seconds:.3g} s against {row.peer_seconds:.3g} s: {row.peer_seconds / row.seconds:.3g}x")


if __name__ == "__main__":
    main()
