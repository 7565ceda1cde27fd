"""What a picture holds: boxes, frames around them, and arrows between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rewright import _core
from rewright.define import ConstantLike, RegionFlow, Terminator
from rewright.dialects import hls
from rewright.drawing import captions
from rewright.ir import Block, Op, Region, Value

_DEEPEST = 12
"""Regions further down are folded into their op's box."""
MOST_ARROWS = 8
"""A value with more users is named in their boxes instead."""
_ROWS_PER_OP = 20
"""Graphviz's time goes with the rows that arrows cross, so those have a limit too."""
_KINDS_IN_SUMMARY = 12


@dataclass(eq=False)
class Box:
    role: str
    title: str = ""
    facts: Sequence[str] = ()
    tooltip: str = ""


@dataclass(eq=False)
class Frame:
    role: str
    title: str = ""
    items: list[Box | Frame] = field(default_factory=list)
    facts: Sequence[str] = ()

    def boxes(self) -> list[Box]:
        return [box for item in self.items for box in (item.boxes() if isinstance(item, Frame) else [item])]


@dataclass
class Arrow:
    source: Box
    target: Box | Frame
    role: Literal["value", "critical", "skip", "control", "hidden"]
    """A hidden arrow only keeps its target below its source."""
    label: str = ""
    tooltip: str = ""


@dataclass
class Scene:
    frame: Frame
    arrows: list[Arrow]
    omitted: str = ""
    """What is not drawn, and why."""
    further: Sequence[Frame] = ()
    """Columns that continue the frame. They stand beside it, since Graphviz keeps no order among nested frames."""


def working_ops(root: Op) -> list[Op]:
    return [op for op in root.walk() if not isinstance(op, ConstantLike | Terminator | hls.Node)]


def heading(title: str, ops: int, nodes: int) -> str:
    return f"{title}: {_plural(ops, 'op')}" + f", {_plural(nodes, 'node')}" * bool(nodes)


def compose(root: Op, title: str, max_ops: int) -> Scene:
    """The scene of the ops in `root`, to the depth that fits, or else a summary of them."""
    ops = working_ops(root)
    title = heading(title, len(ops), len(root.walk(hls.Node)))
    depth, is_whole = _depth_that_fits(root, max_ops)
    if depth:
        scene = _Composer(root, depth).compose(title)
        if _rows_crossed(scene) <= _ROWS_PER_OP * max_ops:
            if not is_whole:
                scene.omitted = f"regions more than {depth} deep are folded" + "; raise --max-ops" * (depth < _DEEPEST)
            return scene
    return counted(
        ops, title, "the graph is too large to lay out quickly, so its ops are only counted; raise --max-ops"
    )


def counted(ops: Sequence[Op], title: str, reason: str) -> Scene:
    """A scene that only says how many ops there are of each kind."""
    kinds = Counter(op.name for op in ops).most_common()
    lines = [f"{count:,} {captions.shorten(name, 40)}" for name, count in kinds[:_KINDS_IN_SUMMARY]]
    if rest := kinds[_KINDS_IN_SUMMARY:]:
        lines.append(f"{sum(count for _, count in rest):,} others")
    summary = Frame("function", title, [Box("summary", "too large to draw", lines)])
    return Scene(summary, [], reason)


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _depth_that_fits(root: Op, max_ops: int) -> tuple[int, bool]:
    """How many levels of regions can be drawn, and whether that is all of them."""
    level, count = [root], 0
    for depth in range(_DEEPEST + 1):
        blocks = [block for op in level for region in op.regions for block in region.blocks]
        level = [op for block in blocks for op in block.ops if not isinstance(op, ConstantLike | hls.Output)]
        count += len(level) + sum(len(block.arguments) for block in blocks)
        if not blocks or count > max_ops:
            return max(depth, not blocks), not blocks
    return _DEEPEST, False


def _rows_crossed(scene: Scene) -> int:
    """An estimate: arrows come in the order of their targets, and each box goes just below its sources."""
    rows: Counter[Box | Frame] = Counter()
    for arrow in scene.arrows:
        rows[arrow.target] = max(rows[arrow.target], rows[arrow.source] + 1)
    return sum(abs(rows[arrow.target] - rows[arrow.source]) for arrow in scene.arrows)


def _origin(value: Value) -> Value:
    """Arrows pass straight through the border of a node."""
    seen = {value}
    while isinstance(node := value.op, hls.Node):
        value = node.body.entry.terminator.operands[value.index]
        if value in seen:
            break
        seen.add(value)
    return value


def _is_computed_in(op: Op, value: Value) -> bool:
    return value.literal is None and op.contains(value.block.parent)


class _Composer:
    def __init__(self, root: Op, depth: int) -> None:
        self.root, self.depth = root, depth
        self.names: dict[Value, str] = {}
        self.lines: dict[Value, str] = {}
        for line, values in _core.outline(root, 16):
            for value, name in values:
                self.names[value], self.lines[value] = name, line.strip()
        self.sources: dict[Value, Box] = {}
        self.boxes: dict[Op, Box] = {}
        self.frames: dict[Block, Frame] = {}
        self.reads: dict[Op, Sequence[Value]] = {}
        self.control: list[Arrow] = []

    def compose(self, title: str) -> Scene:
        frame = Frame("function", title)
        self.add_regions(self.root, frame, 1)
        arrows = self.connect(frame)
        if not frame.items:
            frame.items.append(Box("summary", "empty"))
        order = {box: position for position, box in enumerate(frame.boxes())}
        arrows.sort(key=lambda arrow: order[first_box(arrow.target)])
        return Scene(frame, arrows)

    def add_regions(self, op: Op, frame: Frame, depth: int) -> None:
        regions = [region for region in op.regions if not region.is_empty]
        for region in regions:
            outer = frame
            if len(regions) > 1:
                frame.items.append(outer := Frame("block", captions.region_name(op, region)))
            blocks = region.blocks
            for position, block in enumerate(blocks):
                self.frames[block] = outer
                if len(blocks) > 1:
                    self.frames[block] = Frame("block", f"^bb{position}")
                    outer.items.append(self.frames[block])
                self.add_block(block, self.frames[block], depth)
            for branch in self.last_ops(region):
                successors = branch.successors
                for position, successor in enumerate(successors):
                    label = captions.successor_name(branch, position) if len(successors) > 1 else ""
                    self.enter(self.boxes[branch], successor, label)

    def add_block(self, block: Block, frame: Frame, depth: int) -> None:
        count = len(frame.items)
        for argument in block.arguments:
            self.sources[argument] = Box("argument", self.names.get(argument, "%"), tooltip=str(argument.type))
            frame.items.append(self.sources[argument])
        for op in block.ops:
            if not isinstance(op, ConstantLike | hls.Output):
                frame.items.append(self.item(op, depth))
        if len(frame.items) == count and frame.role != "function":
            frame.items.append(Box("point"))

    def item(self, op: Op, depth: int) -> Box | Frame:
        is_open = depth < self.depth and any(not region.is_empty for region in op.regions)
        if is_open and isinstance(op, hls.Node):
            title, *costs = captions.node_facts(op)
            frame = Frame("node", title, facts=costs)
            self.add_regions(op, frame, depth + 1)
            return frame
        role = "terminator" if isinstance(op, Terminator) else "op" if op.regions or op.is_pure else "effect"
        box = Box("holder" if op.regions else role, op.name)
        box.tooltip = self.lines.get(op.results[0], "") if op.results else ""
        self.boxes[op], self.reads[op] = box, op.operands
        self.sources.update(dict.fromkeys(op.results, box))
        if is_open:
            return self.open(op, box, depth)
        if inner := op.walk():
            box.facts = [f"{_plural(len(inner), 'op')} inside"]
            defined = {*(v for o in inner for v in o.results)}
            defined.update(v for o in (op, *inner) for r in o.regions for b in r.blocks for v in b.arguments)
            captured = (value for o in inner for value in o.operands if value not in defined)
            self.reads[op] = [*op.operands, *dict.fromkeys(captured)]
        return box

    def open(self, op: Op, head: Box, depth: int) -> Frame:
        """The op's box takes its operands, its regions follow, and its results leave at the bottom."""
        frame = Frame("regions", items=[head])
        self.add_regions(op, frame, depth + 1)
        regions = [region for region in op.regions if not region.is_empty]
        paths: list[tuple[Region | None, Region | None]]
        if isinstance(op, RegionFlow) and len(regions) > 1:
            paths = [(edge.source, edge.target) for edge in op.flow()]
        else:
            paths = [path for region in regions for path in ((None, region), (region, None))]
        inner = [child for region in regions for block in region.blocks for child in block.ops if child in self.boxes]
        loose = [child for child in inner if not any(_is_computed_in(op, value) for value in child.operands)]
        self.control += [Arrow(head, self.boxes[child], "hidden") for child in loose[:MOST_ARROWS]]
        ends = []
        for source, target in dict.fromkeys(paths):
            starts = [head] if source is None else self.exits(source)
            if target is None:
                ends += starts
            elif not target.is_empty:
                for start in starts:
                    self.enter(start, target.entry)
        if op.results and len(ends) > 1:
            frame.items.append(meeting := Box("point"))
            self.control += [Arrow(end, meeting, "control") for end in ends]
            ends = [meeting]
        self.sources.update(dict.fromkeys(op.results, ends[0] if ends else head))
        return frame

    def last_ops(self, region: Region) -> list[Op]:
        return [block.terminator for block in region.blocks if block.last in self.boxes]

    def exits(self, region: Region) -> list[Box]:
        return [self.boxes[last] for last in self.last_ops(region) if not last.successors]

    def enter(self, source: Box, block: Block, label: str = "") -> None:
        frame = self.frames[block]
        targets: list[Box | Frame] = [frame]
        if frame.role != "block":
            targets = [self.sources[argument] for argument in block.arguments] or frame.items[1:2]
        self.control += [Arrow(source, target, "control", label) for target in targets]

    def source(self, value: Value, frame: Frame) -> Box | None:
        """None for a constant. A value from outside the root gets a box as an argument does."""
        if value not in self.sources and _origin(value) in self.sources:
            value = _origin(value)
        if value not in self.sources and _origin(value).literal is None:
            self.sources[value] = Box("argument", self.names.get(value, "outside"), tooltip=str(value.type))
            frame.items.insert(0, self.sources[value])
        return self.sources.get(value)

    def connect(self, frame: Frame) -> list[Arrow]:
        users = Counter(value for values in self.reads.values() for value in set(values))
        tucked = {}
        for value, count in users.items():
            if count > MOST_ARROWS and (source := self.source(value, frame)) and _origin(value) in self.names:
                tucked[value] = name = self.names[_origin(value)]
                named = str(value.type) if source.role == "argument" else f"{name} : {value.type}"
                source.facts = [*source.facts, captions.shorten(named, 60)]
        arrows, drawn = list(self.control), Counter[Value]()
        for op, values in self.reads.items():
            box = self.boxes[op]
            box.facts = [*captions.facts(op, tucked), *box.facts]
            for value in dict.fromkeys(values):
                if (value not in tucked or drawn[value] < MOST_ARROWS) and (source := self.source(value, frame)):
                    # The arrows of one value share one label.
                    label = "" if drawn[_origin(value)] else str(value.type)
                    shown = Arrow(source, box, "value", label, str(value.type))
                    arrows.append(Arrow(source, box, "hidden") if value in tucked else shown)
                    drawn.update({value, _origin(value)})
        return arrows


def first_box(item: Box | Frame) -> Box:
    while isinstance(item, Frame):
        item = item.items[0]
    return item
