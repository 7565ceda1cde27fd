"""The figures of a whole pipeline."""

from __future__ import annotations

from typing import NamedTuple

from rewright.ir import Op, Value
from rewright.passes.networks.stages.costs import Stage, size_of, stages_of, total
from rewright.rewrite import run_staged


class Summary(NamedTuple):
    stages: list[Stage]
    """The nodes, and the ops between them. The other fields refer to positions in this list."""
    buffer_bytes: list[int | None]
    """For each stage's results. The readers of one value share a buffer, as deep as the deepest needs."""
    slowest: int | None
    critical_path: list[int]
    """The path with the most work. Both are left out if any work is unknown."""


def _buffer_bytes(stages: list[Stage]) -> list[int | None]:
    depths: dict[Value, int] = {}
    for edge in (edge for stage in stages for edge in stage.edges):
        depths[edge.value] = max(depths.get(edge.value, 1), edge.depth)
    sizes = [[(size_of(value.type), depths.get(value, 1)) for value in stage.op.results] for stage in stages]
    return [total([size and size * depth for size, depth in pairs]) for pairs in sizes]


def _critical_path(stages: list[Stage]) -> list[int]:
    lengths: list[int] = []
    previous: list[int | None] = []
    for stage in stages:
        longest = max((edge.source for edge in stage.edges), key=lengths.__getitem__, default=None)
        previous.append(longest)
        lengths.append((stage.work or 0) + (0 if longest is None else lengths[longest]))
    path, last = [], max(reversed(range(len(stages))), key=lengths.__getitem__, default=None)
    while last is not None:
        path.append(last)
        last = previous[last]
    return path[::-1]


def summarize(function: Op) -> Summary:
    stages = run_staged(stages_of, function)
    if not stages or any(stage.work is None for stage in stages):
        return Summary(stages, _buffer_bytes(stages), None, [])
    nodes = [position for position, stage in enumerate(stages) if stage.number is not None]
    slowest = max(nodes, key=lambda position: stages[position].work or 0)
    return Summary(stages, _buffer_bytes(stages), slowest, _critical_path(stages))
