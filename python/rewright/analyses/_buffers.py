"""Traces buffers back to where they come from, and on to where they escape."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from rewright.define import (
    Allocates,
    Branch,
    FunctionLike,
    GlobalReference,
    Isolated,
    RecursiveEffects,
    RegionFlow,
    ShapeQuery,
    StoreLike,
    Terminator,
    ViewLike,
    effects_of,
)
from rewright.dialects import arith
from rewright.ir import Block, Op, Value

_LONGEST_SEARCH = 64
"""A buffer with more values than this behind it may be anything, which keeps all questions together linear."""

# An origin is an allocation's result, a global's symbol, or one of these.
ARGUMENT, OPAQUE, UNTRACED = "argument", "opaque", "untraced"


@dataclass(frozen=True)
class Tracer:
    _canonical: dict[Value, Value] = field(default_factory=dict)
    _globals: dict[Hashable, Value] = field(default_factory=dict)
    _bases: dict[Value, Value] = field(default_factory=dict)
    _origins: dict[Value, Sequence[Hashable]] = field(default_factory=dict)
    _escapes: dict[Value, bool] = field(default_factory=dict)
    _sources: dict[Value, list[Value | None]] = field(default_factory=dict)
    """What may arrive in a result or a block argument. None is something that its op sets."""
    _receivers: dict[tuple[Op, Value], list[Value]] = field(default_factory=dict)
    """Where an op passes an operand to."""
    _named: dict[Op, set[Value | None]] = field(default_factory=dict)
    _followed: set[Op | Block] = field(default_factory=set)
    _threads: dict[Block, Block] = field(default_factory=dict)

    def canonical(self, buffer: Value) -> Value:
        if (known := self._canonical.get(buffer)) is not None:
            return known
        source = _before_views(buffer, self._canonical, True)
        if isinstance(op := source.op, GlobalReference):
            source = self._canonical[buffer] = self._globals.setdefault(op.symbol_references, source)
        return source

    def origins(self, buffer: Value | None) -> Sequence[Hashable]:
        if buffer is None:
            return (OPAQUE,)
        base = _before_views(buffer, self._bases, False)
        if base not in self._origins:
            self._origins[base] = self._trace(base)
        return self._origins[base]

    def _trace(self, base: Value) -> Sequence[Hashable]:
        origins: list[Hashable] = []
        reached = [base]
        for value in reached:
            op = value.op
            if isinstance(op, Allocates) and value in op.new_buffers():
                origins.append(value)
            elif isinstance(op, GlobalReference):
                origins.append(op.symbol_references)
            elif op is None and isinstance(value.block.parent, FunctionLike) and not value.block.has_predecessors:
                origins.append(ARGUMENT)
            else:
                sources = self._sources_of(value)
                if len(reached) + len(sources) > _LONGEST_SEARCH:
                    return (UNTRACED,)
                for source in sources:
                    if source is None:
                        origins.append(OPAQUE)
                    elif (earlier := _before_views(source, self._bases, False)) not in reached:
                        reached.append(earlier)
        return origins

    def _sources_of(self, value: Value) -> Sequence[Value | None]:
        block = value.block
        if value.op is not None or block == block.region.entry:
            self._follow(value.op or block.parent)
        elif block not in self._followed:
            self._followed.add(block)
            for branch in block.predecessors:
                self._follow(branch)
            if not all(isinstance(branch, Branch) for branch in block.predecessors):
                self._connect(block.parent, (), (), block.arguments)
        return self._sources.get(value) or (None,)

    def _follow(self, op: Op) -> None:
        """Notes the edges along which an op passes values on."""
        if op in self._followed:
            return
        self._followed.add(op)
        if isinstance(op, arith.Select):
            self._connect(op, op.operands[1:], op.results * 2, ())
        elif isinstance(op, ViewLike):
            for result in op.results:
                source = op.viewed(result)
                if source is not None:
                    self._connect(op, (source,), (result,), ())
        elif isinstance(op, Branch):
            for block, values in op.targets():
                self._connect(op, values, block.arguments, ())
        elif isinstance(op, RegionFlow) and not isinstance(op, Isolated):
            for edge in op.flow():
                whole = op.results if edge.target is None else edge.target.arguments
                self._connect(op, edge.values, edge.receivers, whole)

    def _connect(self, op: Op, values: Sequence[Value], receivers: Sequence[Value], whole: Sequence[Value]) -> None:
        """The op sets those of `whole` that receive nothing."""
        for value, receiver in zip(values, receivers):
            self._sources.setdefault(receiver, []).append(value)
            self._receivers.setdefault((op, value), []).append(receiver)
        given = set(receivers)
        for value in whole:
            if value not in given:
                self._sources.setdefault(value, []).append(None)

    def escapes(self, allocation: Value) -> bool:
        """Follows the buffer to all that it becomes, and then takes each escape back to all that led there."""
        if allocation in self._escapes:
            return self._escapes[allocation]
        reached, escaping = [allocation], []
        made_from: dict[Value, list[Value]] = {allocation: []}
        for value in reached:
            for user in dict.fromkeys(value.users):
                derived = self._derived(user, value)
                if derived is None:
                    escaping.append(value)
                    break
                for later in derived:
                    if later in self._escapes:
                        escaping += [value] if self._escapes[later] else []
                    elif later in made_from:
                        made_from[later].append(value)
                    else:
                        made_from[later] = [value]
                        reached.append(later)
        for value in escaping:
            escaping += () if value in self._escapes else made_from[value]
            self._escapes[value] = True
        for value in reached:
            self._escapes.setdefault(value, False)
        return self._escapes[allocation]

    def _derived(self, user: Op, buffer: Value) -> Sequence[Value] | None:
        """The values that a user makes of a buffer, or None if it lets the buffer escape."""
        if user.block != buffer.block and self._thread(user.block) != self._thread(buffer.block):
            return None
        if isinstance(user, StoreLike):
            return () if user.stored_value() != buffer == user.address().buffer else None
        if isinstance(user, ShapeQuery):
            return ()
        named = self._named_by(user)
        if isinstance(user, ViewLike):
            self._follow(user)
            return None if None in named else self._receivers.get((user, buffer), () if buffer in named else None)
        if named:
            return () if buffer in named and None not in named and not isinstance(user, RegionFlow | Branch) else None
        passing = user.block.parent if isinstance(user, Terminator) and not isinstance(user, Branch) else user
        self._follow(passing)
        return None if self._named_by(passing) else self._receivers.get((passing, buffer))

    def _named_by(self, op: Op) -> set[Value | None]:
        """The buffers of an op's own effects."""
        if op not in self._named:
            self._named[op] = {effect.buffer for effect in effects_of(op, nested=False)}
        return self._named[op]

    def _thread(self, block: Block) -> Block:
        """The same block for all those that are sure to run one after another, and not at once or at a later time."""
        inner = []
        while block not in self._threads:
            holder = block.parent
            inner.append(block)
            if isinstance(holder, RegionFlow) and isinstance(holder, RecursiveEffects):
                block = holder.block
            else:
                self._threads[block] = block.region.entry
        for each in inner:
            self._threads[each] = self._threads[block]
        return self._threads[block]


def _before_views(buffer: Value, known: dict[Value, Value], keeping_indices: bool) -> Value:
    """The buffer at the start of a chain of views."""
    chain = []
    while buffer not in known:
        # It is noted at once, since code that cannot be reached may hold a cycle.
        known[buffer] = buffer
        op = buffer.op
        if isinstance(op, ViewLike) and (op.keeps_indices or not keeping_indices):
            chain.append(buffer)
            buffer = op.viewed(buffer) or buffer
    for view in chain:
        known[view] = known[buffer]
    return known[buffer]
