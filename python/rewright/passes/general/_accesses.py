"""The accesses of a function to memory, in the order of the text, and which of them get in each other's way."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rewright.analyses import Aliases
from rewright.define import (
    Graph,
    Isolated,
    LoadLike,
    RecursiveEffects,
    Sealed,
    StoreLike,
    effects_of,
)
from rewright.ir import Block, Op, Type, Value
from rewright.passes.general._frames import may_repeat
from rewright.passes.general._subscripts import Subscript, differ, has_distinct_elements, subscripts

_MOST_STEPS = 32
"""After this many kinds of harmless access between two others, the next is taken to interfere."""


class Location(NamedTuple):
    """What a load or a store reaches."""

    buffer: Value
    type: Type
    subscripts: tuple[Subscript, ...]


class Pair(NamedTuple):
    """Two accesses to one location, by their positions. The earlier one has run whenever the later one does."""

    earlier: int
    later: int
    end: list[int]
    """Its one item is the position before which all lies that can run between them."""


class _Level(NamedTuple):
    """A block around the op in hand."""

    block: Block
    depth: int
    end: list[int]
    """Its one item becomes the position after the op that holds the block."""
    floor: int
    """The least depth whose values may be used here."""
    repeating: int
    """The greatest depth that may run again without those around it."""


class _Seen(NamedTuple):
    position: int
    level: _Level
    last_store: int | None
    """The latest store to the location in this block."""


@dataclass(frozen=True)
class Accesses:
    ops: list[Op] = field(default_factory=list)
    """All that may have effects. An op's position is its index here."""
    reloads: list[Pair] = field(default_factory=list)
    """Each load, with the nearest earlier load or store."""
    overwrites: list[Pair] = field(default_factory=list)
    """Each store, with the store before it in its block."""
    unopened: set[int] = field(default_factory=set)
    """The positions of the ops that stand for all that they hold."""
    aliases: Aliases = field(default_factory=Aliases)
    _locations: dict[int, Location] = field(default_factory=dict)
    _forms: dict[Value, Subscript] = field(default_factory=dict)
    _levels: list[_Level] = field(default_factory=list)
    _waiting: dict[Value, list[tuple[int, _Level]]] = field(default_factory=dict)
    """For each buffer, the accesses whose subscripts have not been needed yet. Most never are."""
    _seen: dict[Location, list[_Seen]] = field(default_factory=dict)

    def location(self, position: int) -> Location | None:
        """None for an op that is neither a load nor a store."""
        op = self.ops[position]
        if position not in self._locations and isinstance(op, LoadLike | StoreLike):
            address, type = op.address(), op.stored_value().type if isinstance(op, StoreLike) else op.type
            buffer = self.aliases.canonical(address.buffer)
            self._locations[position] = Location(buffer, type, tuple(subscripts(address, self._forms)))
        return self._locations.get(position)

    def scan(self, holder: Op) -> None:
        """Adds what lies inside an op."""
        levels, ops, end = self._levels, self.ops, [0]
        depth = floor = repeating = len(levels)
        if depth and isinstance(holder, RecursiveEffects) and not isinstance(holder, Sealed | Graph):
            floor = levels[-1].floor
            if not may_repeat(holder):
                repeating = levels[-1].repeating
        for region in holder.regions:
            for block in region.blocks:
                # The entry block stays, since it comes before all others. Those may run in any order.
                is_entry = len(levels) == depth
                level = _Level(block, len(levels), end, floor, repeating if is_entry else depth + 1)
                levels.append(level)
                for op in block.ops:
                    if isinstance(op, LoadLike | StoreLike):
                        self._note(op, level)
                    elif op.regions:
                        ops.append(op)
                        if isinstance(op, Isolated) or (depth == 0 and not self._may_have_pairs(op)):
                            self.unopened.add(len(ops) - 1)
                        else:
                            self.scan(op)
                    elif not op.is_pure:
                        ops.append(op)
                if not is_entry:
                    levels.pop()
            if len(levels) > depth:
                levels.pop()
        end[0] = len(ops)

    def _may_have_pairs(self, op: Op) -> bool:
        """Whether an access inside an op meets a buffer again. This quick look spares most nests the full one."""
        loaded, stored = set(), set()
        for access in op.walk(LoadLike | StoreLike):
            buffer = self.aliases.canonical(access.address().buffer)
            waiting = self._waiting.get(buffer)
            if buffer in stored or (waiting and self._is_open(waiting[0][1])):
                return True
            if isinstance(access, StoreLike):
                stored.add(buffer)
            elif buffer in loaded:
                return True
            else:
                loaded.add(buffer)
        return False

    def _note(self, op: LoadLike | StoreLike, level: _Level) -> None:
        waiting = self._waiting.setdefault(self.aliases.canonical(op.address().buffer), [])
        while waiting and not self._is_open(waiting[-1][1]):
            waiting.pop()
        waiting.append((len(self.ops), level))
        self.ops.append(op)
        if len(waiting) == 1 or (len(waiting) == 2 and self._is_update(waiting[0][0], op)):
            return
        # Those that were paired before come first. They stay, to show that the buffer has open accesses.
        first = len(waiting) - 1
        while first and waiting[first - 1][0] not in self._locations:
            first -= 1
        for position, its_level in waiting[first:]:
            self._pair(position, its_level)

    def _is_update(self, earlier: int, op: Op) -> bool:
        """Whether a store follows a load, which makes no pair."""
        return isinstance(op, StoreLike) and isinstance(self.ops[earlier], LoadLike)

    def _is_open(self, level: _Level) -> bool:
        return level.depth < len(self._levels) and self._levels[level.depth].block == level.block

    def _pair(self, position: int, level: _Level) -> None:
        location, is_load = self.location(position), isinstance(self.ops[position], LoadLike)
        assert location is not None
        seen, last_store = self._seen.setdefault(location, []), None
        while seen and not self._is_open(seen[-1].level):
            seen.pop()
        if seen and seen[-1].level.depth >= level.floor and not isinstance(level.block.parent, Graph):
            earlier, depth = seen[-1], seen[-1].level.depth
            last_store = earlier.last_store if depth == level.depth else None
            if is_load:
                end = self._levels[depth + 1].end if level.repeating > depth else [position]
                self.reloads.append(Pair(earlier.position, position, end))
            elif last_store is not None:
                self.overwrites.append(Pair(last_store, position, [position]))
        seen.append(_Seen(position, level, last_store if is_load else position))


class _Filed(NamedTuple):
    """The accesses with one tag."""

    positions: list[int]
    run_starts: list[int]
    """For each, where the run of those starts that differ from it only by constants."""


class _Index(NamedTuple):
    """Some reads, or some writes."""

    by_tag: dict[Hashable, _Filed]
    by_location: dict[Location, list[int]]


def undisturbed(accesses: Accesses, pairs: Sequence[Pair], kinds: Sequence[str], skipped: Container[int]) -> list[Pair]:
    """The pairs between which no effect of these kinds may touch their location. Ops at `skipped` have none."""
    index, filed = _Index({}, {}), 0
    for start, end in sorted([(pair.earlier + 1, pair.end[0]) for pair in pairs]):
        for position in range(max(start, filed), end):
            if position not in skipped:
                _file(accesses, position, kinds, index)
        filed = max(filed, end)
    return [pair for pair in pairs if not _is_disturbed(accesses, pair, index)]


def _file(accesses: Accesses, position: int, kinds: Sequence[str], index: _Index) -> None:
    op = accesses.ops[position]
    effects = effects_of(op, nested=position in accesses.unopened)
    buffers = [effect.buffer for effect in effects if effect.kind in kinds]
    location = accesses.location(position) if buffers else None
    if location is not None:
        index.by_location.setdefault(location, []).append(position)
    for buffer in buffers:
        for tag in accesses.aliases.tags(buffer):
            positions, run_starts = index.by_tag.setdefault(tag, _Filed([], []))
            previous = accesses.location(positions[-1]) if location and positions else None
            is_in_run = location and previous and _are_comparable(location, previous) and _are_alike(location, previous)
            run_starts.append(run_starts[-1] if is_in_run else len(positions))
            positions.append(position)


def _is_disturbed(accesses: Accesses, pair: Pair, index: _Index) -> bool:
    location, start, end = accesses.location(pair.later), pair.earlier + 1, pair.end[0]
    assert location is not None
    same = index.by_location.get(location, [])
    if bisect_left(same, start) < bisect_left(same, end):
        return True
    for tag in accesses.aliases.conflicting_tags(location.buffer) if start < end else ():
        positions, run_starts = index.by_tag.get(tag) or _Filed([], [])
        at, steps = bisect_left(positions, end) - 1, 0
        while at >= 0 and positions[at] >= start:
            other = accesses.location(positions[at])
            if steps == _MOST_STEPS or other is None or not _are_comparable(location, other):
                return True
            if _are_alike(location, other):
                at = run_starts[at]
            elif not differ(location.subscripts, other.subscripts):
                return True
            at, steps = at - 1, steps + 1
    return False


def _are_comparable(first: Location, second: Location) -> bool:
    """Whether they overlap only if their subscripts are equal."""
    type = first.buffer.type
    return first.buffer == second.buffer and has_distinct_elements(type) and first.type == second.type == type.element


def _are_alike(first: Location, second: Location) -> bool:
    """Whether their subscripts differ only by constants."""
    return [each.terms for each in first.subscripts] == [each.terms for each in second.subscripts]
