"""Bounds that go through tensors, linalg ops and local buffers, and that count the trips of an accumulator.

The function is read from top to bottom. A value that a loop carries is unknown on the way through its body, and
bounded at the end by how much one trip can add to it. The next reading starts from those bounds.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewright.analyses import Ranges, lane_operand_count
from rewright.dialects import affine, arith, linalg, memref, scf, tensor, ub, vector
from rewright.dialects.arith import IntExtremum
from rewright.ir import DYNAMIC, Op, Value
from rewright.passes.narrowing._narrow_forms import Fold, Product
from rewright.passes.narrowing.minimize_bitwidths.buffers import Update, Writes, contents
from rewright.passes.narrowing.minimize_bitwidths.growth import Growth, Lanes, bases_of, ends
from rewright.passes.narrowing.minimize_bitwidths.knowledge import UNBOUNDED, Knowledge
from rewright.passes.narrowing.minimize_bitwidths.magnitudes import is_magnitude
from rewright.passes.narrowing.minimize_bitwidths.places import holder_of, place_of
from rewright.passes.narrowing.minimize_bitwidths.storage import (
    Choice,
    CountedLoop,
    Generating,
    Read,
    View,
    Write,
    covers,
    data_operands,
    is_open,
    repeating_loops,
    ties_of,
)
from rewright.passes.narrowing.minimize_bitwidths.weights import Products, table_of, weights_of
from rewright.rewrite.lattices import Interval

_READINGS = 4


class _Reader(NamedTuple):
    known: Knowledge
    buffers: Mapping[Value, Value]
    blank_is_poison: bool
    last_writers: dict[Value, Op]
    writes: dict[Value, Writes]
    read_early: set[Value]
    """The buffers that have been read so far."""


def _is_integer(value: Value) -> bool:
    return value.type.element.is_signless or value.type.element.is_index


def _contents(reader: _Reader, holder: Value) -> Interval:
    buffer = reader.buffers.get(holder)
    if buffer is not None:
        reader.read_early.add(buffer)
    return reader.known.of(holder if buffer is None else buffer)


def _update(reader: _Reader, target: Value, update: Update, reset: Lanes, position: int) -> None:
    buffer = reader.buffers.get(target)
    if buffer is None:
        return
    writes = reader.writes.setdefault(buffer, Writes([], {}))
    writes.updates.append(update)
    if update.growth is None and reset is not False:
        writes.resets.setdefault((update.op.block, reset), position)


def _bound_buffers(reader: _Reader, op: Op) -> None:
    """Bounds the buffers that no later op writes to."""
    for buffer in {reader.buffers[value]: None for value in op.operands if value in reader.buffers}:
        if reader.last_writers.get(buffer) == op:
            bounds = contents(reader.known, buffer, reader.writes.get(buffer) or Writes([], {}))
            if reader.known.tighten(buffer, bounds) and buffer in reader.read_early:
                reader.known.outdated.add(buffer)


def _is_direct(reader: _Reader, holder: Value) -> bool:
    """Two places in a view, or in a buffer with a layout of its own, may be the same element."""
    return holder.type.is_tensor or (reader.buffers.get(holder) == holder and holder.type.layout is None)


def _lanes_at(reader: _Reader, op: Op) -> Lanes:
    place = place_of(op)
    return place if place is not None and _is_direct(reader, holder_of(op)) else False


def _read(reader: _Reader, op: Op, position: int) -> None:
    known, result, holder = reader.known, op.results[0], holder_of(op)
    fillers = [value for value in data_operands(op) if value != holder]
    if isinstance(op, vector.TransferRead) and op.mask is None and all(flag.value for flag in op.in_bounds):
        fillers = []
    bounds = _contents(reader, holder)
    known.tighten(result, bounds.join(known.join(fillers)) if fillers else bounds)
    buffer = reader.buffers.get(holder)
    growths = known.growths_of(holder) if buffer is None else {buffer: Growth(since=position)}
    if growths:
        growths = {base: growth.at(_lanes_at(reader, op)) for base, growth in growths.items()}
        known.growths[result] = {
            base: growth.or_within(known.join(fillers)) if fillers else growth for base, growth in growths.items()
        }


def _write(reader: _Reader, op: Op, position: int) -> None:
    known, holder = reader.known, holder_of(op)
    value, lanes = next(value for value in data_operands(op) if value != holder), _lanes_at(reader, op)
    if holder.type.is_tensor:
        known.merge(op.results[0], [holder, value], lanes)
    elif holder in reader.buffers:
        growth = known.growths_of(value).get(reader.buffers[holder])
        is_certain = isinstance(op, memref.Store | affine.Store | vector.Store | affine.VectorStore)
        update = Update(op, known.of(value), None if growth is None else growth.at(lanes))
        _update(reader, holder, update, lanes if is_certain else False, position)


def _products(known: Knowledge, term: Value, negated: bool) -> Products | None:
    op = term.op
    if not isinstance(op, arith.MulI):
        return None
    for weight, factor in ((op.rhs, op.lhs), (op.lhs, op.rhs)):
        if (weights := weights_of(weight)) is not None:
            low, high = ends(known.of(factor))
            low, high = (-high, -low) if negated else (low, high)
            return Products(weights, min(low, 0), max(high, 0))
    return None


def _add(known: Knowledge, op: Op) -> None:
    lhs, rhs = op.operands
    negated, found = isinstance(op, arith.SubI), {}
    left, right = known.growths_of(lhs), {} if negated else known.growths_of(rhs)
    for base in bases_of([left, right]):
        growth, term = (left[base], rhs) if base in left else (right[base], lhs)
        # A whole tensor changes in more than one place.
        growth = growth.at(False) if op.type.is_tensor else growth
        found[base] = growth.plus(known.of(term), negated, _products(known, term, negated))
    if found:
        known.growths[op.result] = found


def _fold(known: Knowledge, op: Op) -> None:
    """The growths of a reduction or contraction from its accumulator, which is its last operand."""
    *sources, accumulator = op.operands
    if accumulator not in known.growths or len(sources) != (1 if isinstance(op, Fold) else 2):
        return
    zero = Interval.between(0, 0, op.type.width)
    (rest,) = Ranges.across(op, [*[known.of(source) for source in sources], zero])
    kind, growths = op.get("kind"), known.growths[accumulator]
    if rest is not None and kind == "add":
        known.growths[op.result] = {base: growth.plus(rest, False, None) for base, growth in growths.items()}
    elif rest is not None and kind in ("minsi", "minui", "maxsi", "maxui"):
        known.growths[op.result] = {base: growth.or_within(rest) for base, growth in growths.items()}


def _compute(known: Knowledge, op: Op) -> None:
    operands = op.operands
    if any(value in known.bounds for value in operands):
        for result, bounds in zip(op.results, Ranges.across(op, [known.of(value) for value in operands])):
            if bounds is not None:
                known.tighten(result, bounds)
    if is_magnitude(known, op):
        known.tighten(op.result, Interval.between(0, max(known.of(op.result).smax, 0), op.type.width))
    if not any(value in known.growths for value in operands):
        return
    if isinstance(op, arith.AddI | arith.SubI):
        _add(known, op)
    elif isinstance(op, IntExtremum | arith.Select):
        known.choose(op.result, operands[-2:], not op.type.is_tensor)
    elif count := lane_operand_count(op):
        if isinstance(op, Fold | Product):
            _fold(known, op)
        else:
            known.choose(op.result, operands[:count], False)


def _leave_loop(known: Knowledge, loop: Op) -> None:
    assert isinstance(loop, CountedLoop)
    body = loop.regions[0].entry
    for start, carried, end, result in zip(
        loop.initial_values(), body.arguments[1:], body.terminator.operands, loop.results
    ):
        if not _is_integer(result) or result.type.is_memref:
            continue
        known.tighten(result, known.join([start, end]))
        known.tighten_late(carried, known.join([start, end]))
        growth = known.growths_of(end).get(carried)
        if growth is None:
            known.choose(result, [start], False)
            known.growths[result] = {
                base: old.or_within(known.of(end)) for base, old in known.growths_of(result).items()
            }
            continue
        if not result.type.is_tensor and growth.lanes is not True:
            growth = growth.at(False)
        total = known.repeat(growth, loop)
        known.tighten(result, total.reached_from(known.of(start)))
        known.tighten_late(carried, known.repeat(growth, loop, 1).reached_from(known.of(start)))
        known.growths[result] = {base: total.after(old) for base, old in known.growths_of(start).items()}


def _enter_linalg(reader: _Reader, op: linalg.Structured, position: int) -> None:
    known, first_output = reader.known, len(op.operands) - len(op.destinations())
    for operand, argument in zip(op.operands, op.body.arguments):
        if not _is_integer(argument) or not argument.is_used:
            continue
        if argument.index < first_output:
            known.tighten(argument, _contents(reader, operand))
            known.choose(argument, [operand], False)
            continue
        known.growths[argument] = {argument: Growth(since=position)}
        if operand.type.is_memref or not repeating_loops(op, argument.index):
            known.tighten(argument, _contents(reader, operand))


def _is_only_write(op: linalg.Structured) -> bool:
    return len(op.destinations()) == 1 and all(inner.is_pure for inner in op.body.entry.ops)


def _over_loops(op: Op, growth: Growth, loops: Sequence[int], sizes: Sequence[int], left_out: int) -> Growth:
    trips, products = 1, growth.products
    for loop in loops:
        trips *= sizes[loop]
    if products is not None and products.weights.input_of == op:
        return growth.repeated(max(trips - left_out, 0), products.over_loops(loops, sizes)).plain()
    return growth.plain().repeated(max(trips - left_out, 0), None)


def _leave_linalg(reader: _Reader, op: linalg.Structured, position: int) -> None:
    known, yielded = reader.known, op.body.entry.terminator.operands
    sizes = [UNBOUNDED if size is None or size == DYNAMIC else size for size in op.loop_sizes()]
    first_output = len(op.operands) - len(yielded)
    for at, end in enumerate(yielded):
        start, carried = op.operands[first_output + at], op.body.arguments[first_output + at]
        if not _is_integer(carried):
            continue
        loops, is_covered = repeating_loops(op, carried.index), covers(op, carried.index)
        growth = known.growths_of(end).get(carried)
        total = None if growth is None else _over_loops(op, growth, loops, sizes, 0)
        if start.type.is_memref:
            if total is not None and not (_is_direct(reader, start) and _is_only_write(op) and total.lanes is True):
                total = total.repeated(known.trips(op), None).at(False)
            _update(reader, start, Update(op, known.of(end), total), is_covered and _is_direct(reader, start), position)
            continue
        result = op.results[at]
        known.tighten(result, known.of(end) if is_covered else known.join([start, end]))
        if carried.is_used:
            known.tighten_late(carried, known.join([start, end]))
        if growth is None or total is None:
            known.choose(result, [end] if is_covered else [start, end], False)
            continue
        known.tighten(result, total.reached_from(known.of(start)))
        known.tighten_late(carried, _over_loops(op, growth, loops, sizes, 1).reached_from(known.of(start)))
        known.growths[result] = {base: total.after(old).at(False) for base, old in known.growths_of(start).items()}
    _bound_buffers(reader, op)


def _leave(reader: _Reader, op: Op, position: int) -> None:
    """Bounds the results of an op whose regions have been read."""
    known = reader.known
    if isinstance(op, CountedLoop):
        _leave_loop(known, op)
    elif isinstance(op, linalg.Structured) and is_open(op):
        _leave_linalg(reader, op, position)
    elif isinstance(op, Choice | Generating | scf.While):
        for tie in ties_of(op):
            sources = [owner.operands[at] for owner, at in tie.uses]
            for value in tie.values if sources else ():
                known.tighten(value, known.join(sources))
            if isinstance(op, Choice) and sources and len(op.regions[0].blocks) == 1:
                known.choose(tie.values[0], sources)


def _visit(reader: _Reader, op: Op, position: int) -> None:
    known = reader.known
    if isinstance(op, CountedLoop):
        for carried in op.regions[0].arguments[1:]:
            if _is_integer(carried) and not carried.type.is_memref:
                known.growths[carried] = {carried: Growth()}
    elif isinstance(op, linalg.Structured):
        if is_open(op):
            _enter_linalg(reader, op, position)
    elif isinstance(op, tensor.Empty | ub.Poison):
        if reader.blank_is_poison and _is_integer(op.result):
            known.tighten(op.result, Interval.between(0, 0, op.type.width))
    elif isinstance(op, memref.GetGlobal):
        if (table := table_of(op.result)) is not None and table.elements:
            known.tighten(op.result, Interval.around(table.elements, op.type.width))
    elif isinstance(op, Read | Write | memref.Copy | View):
        if not ties_of(op) or isinstance(op, View):
            return
        if isinstance(op, Read):
            _read(reader, op, position)
            return
        if isinstance(op, memref.Copy):
            _update(
                reader,
                op.target,
                Update(op, _contents(reader, op.source), None),
                _is_direct(reader, op.target),
                position,
            )
        else:
            _write(reader, op, position)
        _bound_buffers(reader, op)
    elif (
        isinstance(op, tensor.Extract | tensor.Insert) and op.results[0].type.element.is_signless and op.type.width > 1
    ):
        if isinstance(op, tensor.Extract):
            _read(reader, op, position)
        else:
            _write(reader, op, position)
    elif op.results and not op.regions and _is_integer(op.results[0]):
        _compute(known, op)


def _written(op: Op) -> Sequence[Value]:
    if isinstance(op, linalg.Structured):
        return op.destinations()
    return [op.target] if isinstance(op, memref.Copy) else [holder_of(op)] if isinstance(op, Write) else []


def _last_of(op: Op) -> Op | None:
    """The op that ends the last block of an op's regions."""
    regions = [region for region in op.regions if not region.is_empty]
    return regions[-1].blocks[-1].last if regions else None


def find_bounds(ops: Sequence[Op], buffers: Mapping[Value, Value], blank_is_poison: bool) -> dict[Value, Interval]:
    """The bounds that are tighter than those of the solver, for all ops of a function in the order of the text.

    Without `blank_is_poison` they hold whatever a `tensor.empty` turns out to contain.
    """
    last_writers = {buffers[value]: op for op in ops for value in _written(op) if value in buffers} if buffers else {}
    endings = {_last_of(op): op for op in ops if op.regions}
    bounds: dict[Value, Interval] = {}
    for _ in range(_READINGS):
        reader = _Reader(Knowledge(bounds, {}, set()), buffers, blank_is_poison, last_writers, {}, set())
        for position, op in enumerate(ops):
            _visit(reader, op, position)
            if op in endings:
                _leave(reader, endings[op], position)
        if not reader.known.outdated:
            break
    return bounds
