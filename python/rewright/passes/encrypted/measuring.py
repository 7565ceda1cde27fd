"""What a program costs under homomorphic encryption."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Container

from rewright.analyses import secret_values
from rewright.define import Loop, RegionFlow
from rewright.dialects import arith, func, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Op, Region, Value
from rewright.passes.encrypted.stages import helpers_among

_DEEPEST_EXTRAPOLATED_NEST = 6


def rotation_keys(op: Op, secrets: Container[Value] | None = None) -> list[int]:
    """The distinct constant shifts under an op, other than 0, modulo the length where that is known."""
    rotations = [each for each in op.walk(Rotate) if each.shift.splat is not None]
    rotations = [each for each in rotations if secrets is None or each.result in secrets]
    return sorted({each.shift.splat % each.length if each.length > 0 else each.shift.splat for each in rotations} - {0})


def measure(module: Op) -> dict[str, int]:
    """Counts work on secrets. An op in a loop counts once for each trip, if their number is known."""
    functions = [op for op in (module, *module.walk(func.Func)) if isinstance(op, func.Func)]
    helpers = helpers_among(functions)
    secrets = {value for function in functions if function not in helpers for value in secret_values(function)}

    def is_product(op: Op) -> bool:
        return isinstance(op, arith.MulI | arith.MulF) and all(value in secrets for value in op.operands)

    def takes_level(op: Op) -> bool:
        return isinstance(op, arith.MulI | arith.MulF | arith.DivF | arith.Select) and op.result in secrets

    counts: Counter[str] = Counter()
    runs = {module: 1}
    for op in module.walk():
        count = runs[op.parent or module]
        if op.regions:
            runs[op] = count * _trips(op)
        elif isinstance(op, Rotate):
            counts["rotations"] += count * (op.result in secrets)
        elif isinstance(op, tensor.Insert | tensor.Extract):
            counts["accesses"] += count * (op.result in secrets)
        else:
            counts["products"] += count * is_product(op)
    return {
        "rotations": counts["rotations"],
        "slot accesses": counts["accesses"],
        "distinct keys": len(rotation_keys(module, secrets)),
        "multiplicative depth": _Depths(is_product).deepest(module),
        "ciphertext products": counts["products"],
        "levels": _Depths(takes_level).deepest(module),
    }


def _trips(op: Op) -> int:
    if isinstance(op, Loop):
        return 1 if (trips := op.trip_count()) is None else trips
    sizes = op.loop_sizes() if op.name.startswith("linalg.") and hasattr(op, "loop_sizes") else ()
    return math.prod(size for size in sizes if size is not None and size >= 0)


class _Depths:
    """The longest chain of the ops that count."""

    def __init__(self, counts: Callable[[Op], bool]) -> None:
        self.counts = counts
        self.known: dict[Value, int] = {}

    def deepest(self, op: Op) -> int:
        for region in op.regions:
            self.visit(region, 0)
        return max(self.known.values(), default=0)

    def of(self, value: Value) -> int:
        return self.known.get(value, 0)

    def visit(self, region: Region, nesting: int) -> None:
        for op in (op for block in region.blocks for op in block.ops):
            if isinstance(op, Loop):
                self._loop(op, nesting + 1)
                continue
            depth = max(map(self.of, op.operands), default=0) + self.counts(op)
            for inner in op.regions:
                self.known.update(dict.fromkeys(inner.arguments, depth))
                for edge in op.flow() if isinstance(op, RegionFlow) else ():
                    if edge.source is None:
                        self.known.update(zip(edge.receivers, map(self.of, edge.values)))
                self.visit(inner, nesting)
            ends = [block.last for inner in op.regions for block in inner.blocks]
            depth = max([depth, *(self.of(value) for end in ends if end is not None for value in end.operands)])
            self.known.update(dict.fromkeys(op.results, depth))

    def _loop(self, loop: Loop, nesting: int) -> None:
        """Follows the first trips, and takes the rest to add as much as the last of those."""
        body, trips = loop.regions[0], _trips(loop)
        followed = min(trips, 3 if nesting <= _DEEPEST_EXTRAPOLATED_NEST else 1)
        earlier = depths = [self.of(value) for value in loop.initial_values()]
        for _ in range(followed):
            self.known.update(zip(body.arguments[1:], depths))
            self.visit(body, nesting)
            earlier, depths = depths, [self.of(value) for value in body.entry.terminator.operands]
        for result, old, new in zip(loop.results, earlier, depths):
            self.known[result] = new + max(0, new - old) * (trips - followed)
