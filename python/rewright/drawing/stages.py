"""The scene with one box for each node."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, pairwise
from typing import Literal

from rewright.define import Terminator
from rewright.drawing import captions
from rewright.drawing.scene import MOST_ARROWS, Arrow, Box, Frame, Scene
from rewright.ir import Value
from rewright.passes.networks.stages.costs import Stage, bytes_of
from rewright.passes.networks.stages.summary import Summary

_ROWS = range(22, 37)
"""How long a column may be. A long pipeline goes on in the next, from where the fewest values pass."""


def _rows(stages: list[Stage]) -> list[int]:
    """Each box goes just above its first reader, as its level says."""
    heights = [0] * len(stages)
    for position in reversed(range(len(stages))):
        for edge in stages[position].edges:
            heights[edge.source] = max(heights[edge.source], heights[position] + 1)
    top = max(heights)
    return [top - height for height in heights]


def _columns(stages: list[Stage]) -> list[int]:
    rows = _rows(stages)
    last_reads = [0] * len(stages)
    for stage, row in zip(stages, rows):
        for edge in stage.edges:
            last_reads[edge.source] = max(last_reads[edge.source], row)
    changes = [0] * (max(rows) + 2)
    for row, last in zip(rows, last_reads):
        changes[row + 1] += last > row
        changes[last + 1] -= last > row
    passing, start, starts = list(accumulate(changes)), 0, [0] * len(changes)
    while max(rows) - start >= _ROWS.stop:
        start = min((start + length for length in reversed(_ROWS)), key=passing.__getitem__)
        starts[start] = 1
    columns = list(accumulate(starts))
    return [columns[row] for row in rows]


def _name(stage: Stage) -> str:
    return stage.op.name if stage.number is None else f"#{stage.number} {stage.kind}"


def _box(stage: Stage, is_slowest: bool) -> Box:
    if stage.number is None:
        return Box("terminator" if isinstance(stage.op, Terminator) else "op", _name(stage))
    figures = [
        captions.amount(stage.work, " work"),
        captions.size(bytes_of(stage.weights), " weights"),
        captions.size(stage.output_bytes, " out"),
    ]
    ops = " ".join(op.name.removeprefix("tosa.") for op in stage.ops)
    role = (
        "slowest" if is_slowest else "heavy" if stage.macs else "norm" if stage.kind in ("norm", "softmax") else "light"
    )
    facts = [" · ".join(filter(None, figures))]
    return Box(role, _name(stage) + " (slowest)" * is_slowest, facts, f"level {stage.level}: {ops}")


def compose_stages(summary: Summary, title: str) -> Scene:
    stages, columns = summary.stages, _columns(summary.stages)
    contents: list[list[Box]] = [[] for _ in range(max(columns) + 1)]
    boxes = [_box(stage, position == summary.slowest) for position, stage in enumerate(stages)]
    readers = Counter(value for stage in stages for value in stage.inputs)
    critical = set(pairwise(summary.critical_path))
    entries: dict[tuple[Value, int], Box] = {}  # Where each value from elsewhere enters each column.
    exits: dict[int, Box] = {}
    named: Counter[Value] = Counter()
    arrows = []
    for position, (stage, box, column) in enumerate(zip(stages, boxes, columns)):
        contents[column].append(box)
        edges = {edge.value: edge for edge in stage.edges}
        for value in stage.inputs:
            edge = edges.get(value)
            if edge is None and value.op is not None:
                continue
            name = f"%arg{value.index}" if edge is None else _name(stages[edge.source])
            named[value] += 1
            if readers[value] > MOST_ARROWS and named[value] > 1:
                box.facts = list(dict.fromkeys([*box.facts, f"reads {name}"]))
                continue
            role: Literal["critical", "value"] = "critical" if edge and (edge.source, position) in critical else "value"
            if edge is not None and columns[edge.source] == column:
                source = boxes[edge.source]
            elif (value, column) in entries:
                source = entries[value, column]
            else:
                source = (
                    Box("argument", name, [captions.shorten(str(value.type), 48)])
                    if edge is None
                    else Box("link", f"from {name}")
                )
                entries[value, column] = source
                contents[column].append(source)
                if edge is not None and edge.source not in exits:
                    exits[edge.source] = Box("link", f"to {_name(stage)}")
                    contents[columns[edge.source]].append(exits[edge.source])
                    arrows.append(Arrow(boxes[edge.source], exits[edge.source], role))
            if edge is not None and edge.depth > 1:
                label = f"{captions.size(edge.bytes)} \N{MULTIPLICATION SIGN} {edge.depth}".strip()
                arrows.append(Arrow(source, box, "skip", label, str(value.type)))
            else:
                arrows.append(Arrow(source, box, role, "", str(value.type)))
    first, *rest = (Frame("function", "continued" if i else title, [*content]) for i, content in enumerate(contents))
    return Scene(first, arrows, further=rest)
