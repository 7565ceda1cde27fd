"""Finding evenly spaced slots among the offsets of a sum, modulo its length."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple, TypeAlias

_MOST_STRIDES = 6
_MOST_OFFSETS_TO_PAIR = 64
_MOST_GUESSES = 256

Line: TypeAlias = list[tuple[int, int]]
"""Offsets that a stride connects, each after the number of strides that it lies from the first."""


class Tiling(NamedTuple):
    """Offsets as sums of a giant step and a baby step."""

    rows: dict[int, list[int]]
    """The baby steps of each giant step."""

    def rotations(self) -> tuple[int, bool]:
        """How many steps are needed, and whether the result is still rotated after them."""
        babies = {baby for row in self.rows.values() for baby in row if baby}
        return len(babies) + len(self.rows) - 1, 0 not in self.rows


def likely_strides(offsets: Sequence[int], length: int) -> list[int]:
    """The most common distances between offsets, which come in the order in which the program visits them."""

    def distances(pairs: Iterable[tuple[int, int]]) -> Counter[int]:
        return Counter(min((a - b) % length, (b - a) % length) for a, b in pairs)

    if len(offsets) <= _MOST_OFFSETS_TO_PAIR:
        counts = distances(combinations(offsets, 2))
    else:
        neighbours = distances([*pairwise(offsets), *pairwise(sorted(offsets))]).most_common(_MOST_STRIDES)
        nearby = distances((offsets[0], other) for other in offsets[1:_MOST_GUESSES])
        present = set(offsets)
        bits = int("".join("01"[slot in present] for slot in range(length)), 2)
        counts = Counter(
            {d: (bits & (bits << d | bits >> (length - d))).bit_count() for d in (*dict(neighbours), *nearby)}
        )
    return sorted(counts, key=lambda stride: (-counts[stride], stride))[:_MOST_STRIDES]


def lines(offsets: Collection[int], stride: int, length: int) -> list[Line]:
    """Each cycle of a stride that has offsets on it, cut open at its widest gap."""
    cycles = math.gcd(stride, length)
    period = length // cycles
    inverse = pow(stride // cycles, -1, period)
    found: dict[int, Line] = {}
    for offset in offsets:
        found.setdefault(offset % cycles, []).append((offset // cycles * inverse % period, offset))
    opened = []
    for line in found.values():
        line.sort()
        gaps = [(line[position][0] - line[position - 1][0]) % period for position in range(len(line))]
        cut = gaps.index(max(gaps))
        opened.append([((step - line[cut][0]) % period, offset) for step, offset in line[cut:] + line[:cut]])
    return opened


def longest_run(found: Sequence[Line]) -> list[int]:
    """The most offsets that follow one another without a gap."""
    runs: list[list[int]] = []
    for line in found:
        for position, (step, offset) in enumerate(line):
            if not position or step != line[position - 1][0] + 1:
                runs.append([])
            runs[-1].append(offset)
    return max(runs, key=len)


def tilings(offsets: Sequence[int], length: int) -> list[Tiling]:
    """Ways to cover offsets with rows of evenly spaced baby steps, where possible with a giant step of 0."""
    root = math.isqrt(len(offsets))
    sizes = range(2, 2 * root + 4) if len(offsets) <= _MOST_OFFSETS_TO_PAIR else range(root - 1, root + 3)
    present, found = set(offsets), []
    for stride in likely_strides(offsets, length):
        for covered in [offsets] if 0 in present else [offsets, [*offsets, 0]]:
            cycles = lines(covered, stride, length)
            for size in dict.fromkeys([len(longest_run(cycles)), *sizes]):
                found.append(_tiling(cycles, size, stride, length, present))
    return found


def _tiling(cycles: Sequence[Line], size: int, stride: int, length: int, present: set[int]) -> Tiling:
    rows: list[list[int]] = []
    for line in cycles:
        end = 0
        for step, offset in line:
            if step >= end:
                rows.append([])
                end = step + size
            rows[-1].append(offset)
    reach = {step * stride % length for step in range(size)}
    anchor = next((-row[0] for row in rows if -row[0] % length in reach), 0)
    steps = {(row[0] + anchor) % length: [offset for offset in row if offset in present] for row in rows}
    return Tiling({giant: [(offset - giant) % length for offset in row] for giant, row in steps.items() if row})
