"""What a program costs under homomorphic encryption."""

from __future__ import annotations

from collections import Counter

from rewright.define import Loop, RegionFlow
from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Op, Region, Value

_DEEPEST_EXTRAPOLATED_NEST = 6
_CLEAR = -1
"""The depth of a value that is computed from constants and counters alone."""


def rotation_keys(op: Op) -> list[int]:
    """The distinct constant shifts under an op, other than 0, modulo the length where that is known."""
    rotations = [each for each in op.walk(Rotate) if each.shift.splat is not None]
    return sorted({each.shift.splat % each.length if each.length > 0 else each.shift.splat for each in rotations} - {0})


def measure(module: Op) -> dict[str, int]:
    """An op in a loop counts once for each trip, if their number is known."""
    counts: Counter[str] = Counter()
    runs = {module: 1}
    for op in module.walk():
        count = runs[op.parent or module]
        if op.regions:
            trips = op.trip_count() if isinstance(op, Loop) else None
            runs[op] = count * (1 if trips is None else trips)
        elif isinstance(op, Rotate):
            counts["rotations"] += count
        elif isinstance(op, tensor.Insert) or (isinstance(op, tensor.Extract) and op.tensor.literal is None):
            counts["accesses"] += count
    depths = _Depths()
    for region in module.regions:
        depths.visit(region, 0)
    return {
        "rotations": counts["rotations"],
        "slot accesses": counts["accesses"],
        "distinct keys": len(rotation_keys(module)),
        "multiplicative depth": max([0, *depths.known.values()]),
    }


class _Depths:
    """The longest chain of products of two values that both depend on an argument."""

    def __init__(self) -> None:
        self.known: dict[Value, int] = {}

    def of(self, value: Value) -> int:
        return self.known.get(value, 0)

    def visit(self, region: Region, nesting: int) -> None:
        for op in (op for block in region.blocks for op in block.ops):
            if isinstance(op, Loop):
                self._loop(op, nesting + 1)
                continue
            operands = [self.of(value) for value in op.operands]
            depth = max(operands, default=_CLEAR)
            depth += isinstance(op, arith.MulI | arith.MulF) and _CLEAR not in operands
            edges = op.flow() if isinstance(op, RegionFlow) else ()
            for edge in edges:
                if edge.source is None:
                    self.known.update(zip(edge.receivers, map(self.of, edge.values)))
            for inner in op.regions:
                self.visit(inner, nesting)
            depth = max([depth, *(self.of(value) for edge in edges if edge.target is None for value in edge.values)])
            self.known.update(dict.fromkeys(op.results, depth))

    def _loop(self, loop: Loop, nesting: int) -> None:
        """Follows the first trips, and takes the rest to add as much as the last of those."""
        body, trips = loop.regions[0], loop.trip_count()
        trips = 1 if trips is None else trips
        followed = min(trips, 3 if nesting <= _DEEPEST_EXTRAPOLATED_NEST else 1)
        earlier = depths = [self.of(value) for value in loop.initial_values()]
        for _ in range(followed):
            self.known.update(zip(body.arguments, [_CLEAR, *depths]))
            self.visit(body, nesting)
            earlier, depths = depths, [self.of(value) for value in body.entry.terminator.operands]
        for result, old, new in zip(loop.results, earlier, depths):
            self.known[result] = new + max(0, new - max(old, 0)) * (trips - followed)
