"""Trades rotations for keys: a shift that has no key becomes a sum of shifts that have."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from rewright.dialects import arith
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Value, before, index
from rewright.passes.encrypted.stages import erase_with_inputs, is_packed

_LONGEST = 1 << 20
_MOST_CANDIDATES = 256
_MOST_NEIGHBOURS = 16
_MOST_EXCHANGES = 16
_UNREACHED = 1 << 40

Steps = NDArray[np.int64]
"""For each shift, the fewest keys that add up to it."""


def limit_keys(function: Op, secrets: Container[Value], most: int) -> bool:
    rotations = [op for op in function.walk(Rotate) if op.result in secrets and op.shift.splat is not None]
    if len({op.shift.splat % max(op.length, 1) for op in rotations} - {0}) <= most:
        return False
    if not all(is_packed(op.type) and op.length <= _LONGEST for op in rotations):
        function.remark(f"more than {most} keys are needed, since not all rotations are of packed tensors")
        return False
    length = max(op.length for op in rotations)
    families: dict[tuple[Value, Block], list[Rotate]] = {}
    for op in rotations:
        families.setdefault((op.tensor, op.block), []).append(op)
    # Each rotation of a value starts from one by a smaller shift, to either side.
    wanted = [
        sorted({0, *(op.shift.splat % op.length for op in ops)}, key=lambda shift: (min(shift, length - shift), shift))
        for ops in families.values()
    ]
    # A shift that passes the length of a shorter tensor would be reduced there, and so be another key.
    shortest = min(op.length for op in rotations if op.shift.splat % op.length)
    keys, steps = _chosen(wanted, length, shortest, most)
    for ops, shifts in zip(families.values(), wanted):
        made = {0: ops[0].tensor}
        with before(ops[0]):
            for position, shift in enumerate(shifts[1:], 1):
                at = min(_starts(shifts, position), key=lambda start: steps[(shift - start) % length])
                while left := (shift - at) % length:
                    key = next(key for key in keys if steps[(left - key) % length] < steps[left])
                    if (at + key) % length not in made:
                        made[(at + key) % length] = Rotate(made[at], arith.constant(key, index)).result
                    at = (at + key) % length
        for op in ops:
            op.result.replace_uses(made[op.shift.splat % op.length])
    erase_with_inputs(rotations)
    return True


def _starts(shifts: Sequence[int], position: int) -> list[int]:
    return [0, *shifts[max(1, position - _MOST_NEIGHBOURS) : position]]


def _chosen(wanted: Sequence[Sequence[int]], length: int, shortest: int, most: int) -> tuple[list[int], Steps]:
    """Starts with a key that reaches every shift, adds those that save the most rotations, and then exchanges some."""
    ways = [
        [(shift - start) % length for start in _starts(shifts, position)]
        for shifts in wanted
        for position, shift in enumerate(shifts)
        if position
    ]
    distances = np.array([each + each[:1] * (_MOST_NEIGHBOURS + 1 - len(each)) for each in ways])
    seen = dict.fromkeys([*(1 << bit for bit in range(length.bit_length() - 1)), *distances[:, 0].tolist()])
    candidates = [key for key in seen if key < shortest][:_MOST_CANDIDATES]
    unit = math.gcd(length, *distances[:, 0].tolist())
    nothing = np.where(np.arange(length), _UNREACHED, 0)

    def total(steps: Steps) -> int:
        return int(steps[distances].min(axis=1).sum())

    def extended(keys: list[int], choices: Iterable[int]) -> tuple[int, list[int]]:
        steps = reduce(_with_key, keys, nothing)
        return min((total(_with_key(steps, key)), [*keys, key]) for key in choices)

    best = extended([], [key for key in (unit, length - unit) if key < shortest])
    while len(best[1]) < most and (longer := extended(best[1], candidates))[0] < best[0]:
        best = longer
    for _ in range(min(2 * len(best[1]), _MOST_EXCHANGES)):
        best = extended(best[1][1:], [best[1][0], *candidates])
    return best[1], reduce(_with_key, best[1], nothing)


def _with_key(steps: Steps, key: int) -> Steps:
    for bit in range(steps.size.bit_length()):
        steps = np.minimum(steps, np.roll(steps, key << bit) + (1 << bit))
    return steps
