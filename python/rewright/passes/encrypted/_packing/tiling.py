"""Baby steps and giant steps: two small sets of shifts, whose sums give all offsets of a linear map."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from rewright.passes.encrypted._rotations.lines import likely_strides, lines, longest_run

Steps: TypeAlias = Mapping[int, int]
"""The giant step of each offset. Its baby step is the rest."""

_MOST_REFINED = 4


def fewest_steps(count: int) -> int:
    """No set of this many offsets takes fewer rotations."""
    return max(0, math.isqrt(4 * count - 1) - 1) if count else 0


def _sizes(steps: Steps, period: int) -> tuple[int, int]:
    return len({(offset - giant) % period for offset, giant in steps.items()}), len(set(steps.values()))


@lru_cache(maxsize=256)
def split(offsets: tuple[int, ...], period: int) -> Steps:
    """The baby steps are a row of evenly spaced shifts, or several such rows, evenly spaced."""
    best: Steps = {offset: offset for offset in dict.fromkeys((0, *offsets))}
    count = len(best)
    least = count + 1
    coarse: list[tuple[int, int, int, Steps]] = []
    for steps in _tilings(best, period, math.isqrt(count)) if count > 3 else ():
        babies, giants = _sizes(steps, period)
        if babies + giants < least:
            best, least = steps, babies + giants
        if least - 2 <= fewest_steps(count):
            break
        if giants > 2 * babies:
            coarse.append((babies * giants, -babies, len(coarse), steps))
    else:
        for area, negated, _, steps in sorted(coarse)[:_MOST_REFINED]:
            for finer in _tilings(dict.fromkeys(steps.values(), 0), period, math.isqrt(area) // -negated):
                both = {offset: finer[giant] for offset, giant in steps.items()}
                if (total := sum(_sizes(both, period))) < least:
                    best, least = both, total
    return {offset: (best[offset] - best[0]) % period for offset in offsets}


def chained(giants: list[int], length: int) -> list[int]:
    """An order for Horner's rule, from 0 on, in which few distinct shifts lead from each giant step to the next."""
    orders = [sorted(giants)]
    for stride in likely_strides(orders[0], length):
        order = [giant for line in lines(giants, stride, length) for _, giant in line]
        start = order.index(min(order))
        orders.append(order[start:] + order[:start])
    return min(orders, key=lambda order: len({(second - first) % length for first, second in pairwise(order)}))


def _tilings(offsets: Steps, period: int, root: int) -> Iterator[Steps]:
    """Covers of the offsets with rows of one stride and one length."""
    for stride in likely_strides(list(offsets), period):
        cycles = lines(offsets, stride, period)
        run = len(longest_run(cycles))
        sizes = [root, root + 1, root - 1, root + 2, run, (run + 1) // 2, 1 << root.bit_length(), 2, 3, 4]
        for size in (size for size in dict.fromkeys(sizes) if size > 1):
            steps = {}
            for line in cycles:
                end = giant = 0
                for step, offset in line:
                    if step >= end:
                        end, giant = step + size, offset
                    steps[offset] = giant
            yield steps
