"""The peak memory of a process that reads, optimizes, prints and drops a new program in each round.

python benchmarks/leaks.py [ROUNDS]
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

import rewright

WEIGHTS = 1 << 15


def constants(number: int) -> str:
    """New names, types and numbers."""
    t = f"tensor<{number + 1}xi64>"
    sums = (
        f"%c{i} = arith.constant dense<{number * 100 + i}> : {t}\n%v{i + 1} = arith.addi %v{i}, %c{i} : {t}\n"
        for i in range(50)
    )
    return f"func.func @f{number}(%v0: {t}) -> {t} {{\n{''.join(sums)}return %v50 : {t}\n}}"


def weights(number: int) -> str:
    t = f"tensor<{WEIGHTS}xi32>"
    return f"""func.func @main(%x: {t}) -> {t} {{
  %w = arith.constant dense<"0x{f"{number:08X}" * (WEIGHTS - 1)}FFFFFFFF"> : {t}
  %y = arith.muli %x, %w : {t}
  return %y : {t}
}}"""


def unknown_ops(number: int) -> str:
    return "".join(f'"other.op_{number}_{i}"() : () -> ()\n' for i in range(200))


def resident() -> float:
    """This process's memory now, in MiB."""
    with open("/proc/self/statm") as figures:
        return int(figures.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def _peak(program: Callable[[int], str], numbers: range) -> float:
    peak = 0.0
    for number in numbers:
        module = rewright.parse(program(number), allow_unregistered=True)
        rewright.optimize(module, "sccp,canonicalize,cse")
        str(module)
        peak = max(peak, resident())
    return round(peak, 1)


def measure(rounds: int = 10_000) -> list[tuple[str, float, float]]:
    """For each kind of program: its name, and the peak MiB in the first fifth of the rounds and in the rest."""
    return [
        (program.__name__, _peak(program, range(rounds // 5)), _peak(program, range(rounds // 5, rounds)))
        for program in (constants, weights, unknown_ops)
    ]


if __name__ == "__main__":
    print(measure(*map(int, sys.argv[1:])))
