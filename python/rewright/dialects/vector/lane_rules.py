"""Canonical rules that follow lanes to where they come from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from rewright.define.directives import join_mixed, split_mixed
from rewright.dialects import arith
from rewright.dialects._chains import require_short_chain
from rewright.dialects._shapes import fit_64_bits
from rewright.dialects.vector.elements import (
    Extract,
    ExtractElement,
    FromElements,
    Insert,
    InsertElement,
    Step,
    ToElements,
)
from rewright.dialects.vector.shapes import (
    BitCast,
    Broadcast,
    Deinterleave,
    ExtractStridedSlice,
    FlatTranspose,
    InsertStridedSlice,
    Interleave,
    Rearrangement,
    ShapeCast,
    Shuffle,
    Transpose,
)
from rewright.dialects.vector.types import flatten, unflatten
from rewright.ir import Attribute, Op, Type, Value, dense, index, vector_type
from rewright.staging import Replacement, require, rule

MOST_LISTED_LANES = 256
"""A fold makes no longer list of lanes than this out of a shorter one, or out of two."""
MOST_MOVED_LANES = 1 << 16
"""A fold picks no more lanes than this out of a constant."""
_MOVES_LANES = (Rearrangement, Shuffle, Insert)


def _is_static(position: Sequence[int]) -> bool:
    """Whether no entry is dynamic or the poison index."""
    return all(at >= 0 for at in position)


def _is_plain(op: Extract) -> bool:
    """Whether the result is not a scalar in the guise of a vector."""
    return op.type == op.part_type(op.source.type)


def _stretched(value: Value, type: Type) -> Value:
    return value if value.type == type else Broadcast(value, type=type).result


def _constant(value: Attribute | None, type: Type) -> arith.Constant:
    """A guard: a vector of `ui8` or `si8` can be a constant, but one lane of it cannot."""
    require(value is not None and (type.is_signless or not type.is_integer))
    return arith.Constant(value)


def _constant_lanes(value: Value, lanes: Sequence[int], type: Type) -> arith.Constant:
    """A guard: a constant of `type` from these row-major lanes of a constant."""
    literal = value.literal
    picked = literal.gather(type, lanes) if literal is not None and literal.kind == "dense" else None
    return _constant(picked, type)


def _numbers(value: Value) -> list[Any]:
    """A guard: the lanes of a small constant, if they are the same after a trip through Python numbers."""
    literal, type = value.literal, value.type
    require(literal is not None and type.count is not None and type.count <= MOST_LISTED_LANES)
    numbers = literal.elements if type.is_vector else (literal.splat,)
    require(numbers is not None and None not in numbers)
    require(not type.element.is_float or (type.width <= 64 and not any(math.isnan(number) for number in numbers)))
    return list(numbers)


@rule(canonical=True, benefit=2, on=(Broadcast, ShapeCast, ExtractStridedSlice, InsertStridedSlice, BitCast))
def drop_unchanged_vector(op: Op) -> Replacement:
    """An op that gives its operand's type is that operand."""
    require(op.operands[0].type == op.type)
    return op.operands[0]


@rule(canonical=True)
def rearrange_constant(op: Rearrangement) -> Replacement:
    """Lanes of a constant are a constant."""
    source, type = op.operands[0], op.type
    literal = source.literal
    require(literal is not None and literal.kind in ("integer", "float", "dense"))
    if not source.type.is_vector:
        return arith.constant(_numbers(source)[0], type)
    if literal.splat is not None or isinstance(op, ShapeCast):
        return _constant(literal.reshape(type), type)
    require(
        type.count is not None and type.count <= min(max(source.type.count or 0, MOST_LISTED_LANES), MOST_MOVED_LANES)
    )
    origins = [op.origin(unflatten(lane, type.shape)) for lane in range(math.prod(type.shape))]
    return _constant_lanes(source, [flatten(origin, source.type.shape) for origin in origins], type)


@rule(canonical=True)
def rearrange_splat(op: Rearrangement) -> Replacement:
    """rearrange(broadcast(x)) = broadcast(x), for a scalar x"""
    scalar = op.operands[0].match(Broadcast).source
    require(not scalar.type.is_vector)
    return Broadcast(scalar, type=op.type)


@rule(canonical=True)
def merge_broadcasts(op: Broadcast) -> Replacement:
    """broadcast(broadcast(x)) = broadcast(x)"""
    return Broadcast(op.source.match(Broadcast).source, type=op.type)


@rule(canonical=True)
def merge_shape_casts(op: ShapeCast) -> Replacement:
    """shape_cast(shape_cast(x)) = shape_cast(x)"""
    return ShapeCast(op.source.match(ShapeCast).source, type=op.type)


@rule(canonical=True)
def merge_bitcasts(op: BitCast) -> Replacement:
    """bitcast(bitcast(x)) = bitcast(x)"""
    inner = op.source.match(BitCast)
    source = inner.source
    require(source.type.scalable == inner.type.scalable == op.type.scalable)
    return BitCast(source, type=op.type)


@rule(canonical=True)
def drop_transpose(op: Transpose) -> Replacement:
    """A transposition that moves no dimension does nothing."""
    require(list(op.permutation) == sorted(op.permutation) and op.vector.type == op.type)
    return op.vector


@rule(canonical=True)
def merge_transposes(op: Transpose) -> Replacement:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = op.vector.match(Transpose)
    return Transpose(inner.vector, [inner.permutation[axis] for axis in op.permutation], type=op.type)


@rule(canonical=True)
def merge_vector_slices(op: ExtractStridedSlice) -> Replacement:
    """A window on a window is a window."""
    inner = op.source.match(ExtractStridedSlice)
    count = max(len(op.offsets), len(inner.offsets))
    offsets = inner.origin(op.origin([0 for _ in range(count)]))
    return ExtractStridedSlice(inner.source, offsets, op.type.shape[:count], [1 for _ in range(count)])


@rule(canonical=True)
def slice_broadcast(op: ExtractStridedSlice) -> Replacement:
    """A window on a broadcast is a broadcast of a window, which leaves stretched dimensions alone."""
    inner = op.source.match(Broadcast)
    source = inner.source
    require(source.type.rank > 0)
    added = op.type.rank - source.type.rank
    offsets = inner.origin(op.origin([0 for _ in op.type.shape]))
    sizes = [min(size, op.type.shape[added + axis]) for axis, size in enumerate(source.type.shape)]
    return Broadcast(ExtractStridedSlice(source, offsets, sizes, [1 for _ in sizes]), type=op.type)


@rule(canonical=True)
def slice_inserted_slice(op: ExtractStridedSlice) -> Replacement:
    """The window that was just written holds what was written."""
    inner = op.source.match(InsertStridedSlice)
    require(inner.value_to_store.type == op.type)
    require(list(inner.offsets) == list(op.origin([0 for _ in op.type.shape])))
    return inner.value_to_store


@rule(canonical=True)
def put_slice_back(op: InsertStridedSlice) -> Replacement:
    """Writing a window of a vector to its own place changes nothing."""
    inner = op.value_to_store.match(ExtractStridedSlice)
    require(inner.source == op.dest and list(op.offsets) == list(inner.origin([0 for _ in op.offsets])))
    return op.dest


@rule(canonical=True)
def make_position_static(op: Extract | Insert) -> Replacement:
    """A constant position that is in bounds becomes an attribute."""
    require(op.dynamic_position)
    shape = (op.source if isinstance(op, Extract) else op.dest).type.shape
    position = join_mixed(op.dynamic_position, op.static_position)
    for axis, at in enumerate(position):
        if isinstance(at, Value) and at.splat is not None and 0 <= at.splat < shape[axis]:
            position[axis] = at.splat
    dynamic, static = split_mixed(position)
    require(len(dynamic) < len(op.dynamic_position))
    if isinstance(op, Extract):
        return Extract(op.source, dynamic, static, type=op.type)
    return Insert(op.value_to_store, op.dest, dynamic, static)


@rule(canonical=True)
def drop_empty_position(op: Extract | Insert) -> Replacement:
    """Without a position, the part is the whole."""
    require(not op.static_position and op.operands[0].type == op.type)
    return op.operands[0]


@rule(canonical=True)
def extract_constant(op: Extract) -> Replacement:
    """A part of a constant is a constant."""
    source, type = op.source, op.type
    require(source.literal is not None)
    if source.splat is not None:
        return _constant_lanes(source, [0], type)
    require(_is_static(op.static_position) and type.count is not None and type.count <= MOST_MOVED_LANES)
    start = flatten(op.static_position, source.type.shape)
    stop = start + math.prod(type.shape)
    require(fit_64_bits([stop]))
    return _constant_lanes(source, list(range(start, stop)), type)


@rule(canonical=True)
def merge_extracts(op: Extract) -> Replacement:
    """x[p][q] = x[p, q]"""
    inner = op.source.match(Extract)
    require(_is_plain(inner))
    dynamic, static = [*inner.dynamic_position, *op.dynamic_position], [*inner.static_position, *op.static_position]
    return Extract(inner.source, dynamic, static, type=op.type)


@rule(canonical=True)
def extract_broadcast(op: Extract) -> Replacement:
    """A part of a broadcast is a broadcast of a part."""
    inner = op.source.match(Broadcast)
    source = inner.source
    position = join_mixed(op.dynamic_position, op.static_position)[inner.type.rank - source.type.rank :]
    if position or (source.type.is_vector and not op.type.is_vector):
        dynamic, static = split_mixed([0 if size == 1 else at for at, size in zip(position, source.type.shape)])
        require(not any(source.type.scalable[: len(position)]))
        source = Extract(source, dynamic, static).result
    return _stretched(source, op.type)


@rule(canonical=True)
def extract_rearranged(op: Extract) -> Replacement:
    """A scalar is read from where its lane came from."""
    inner = op.source.match(Rearrangement)
    source = inner.operands[0]
    require(not op.type.is_vector and _is_static(op.static_position) and not isinstance(inner, Broadcast))
    require(source.type.is_static and inner.type.is_static)
    require_short_chain(inner, _MOVES_LANES)
    return Extract(source, (), inner.origin(op.static_position))


@rule(canonical=True)
def extract_inserted(op: Extract) -> Replacement:
    """A part comes from the last insertion that covers it, and passes those that do not touch it."""
    op.source.match(Insert)
    position, source = op.static_position, op.source
    require(_is_static(position))
    for _ in range(MOST_LISTED_LANES):
        inner = source.op
        if not isinstance(inner, Insert) or not inner.fits or not _is_static(inner.static_position):
            break
        written = inner.static_position
        if position[: len(written)] == written:
            value = inner.value_to_store
            if len(position) == len(written):
                return _stretched(value, op.type)
            return Extract(value, (), position[len(written) :], type=op.type)
        if written[: len(position)] == position:
            break
        source = inner.dest
    # Stopping short in a long chain, again and again, would take quadratic time.
    else:
        return None
    require(source != op.source)
    return Extract(source, (), position, type=op.type)


@rule(canonical=True)
def extract_listed(op: Extract) -> Replacement:
    """from_elements(a, b, ...)[i] is the i-th operand."""
    inner = op.source.match(FromElements)
    require(not op.type.is_vector and _is_static(op.static_position))
    lane = flatten(op.static_position, inner.type.shape)
    return inner.operands[lane]


@rule(canonical=True)
def extract_shuffled(op: Extract) -> Replacement:
    """A row of a shuffle is a row of one of its operands."""
    inner = op.source.match(Shuffle)
    position = op.static_position
    require(position and position[0] >= 0 and inner.v1.type.rank > 0 and inner.mask[position[0]] >= 0)
    require_short_chain(inner, _MOVES_LANES)
    row, rows = inner.mask[position[0]], inner.v1.type.shape[0]
    source, row = (inner.v1, row) if row < rows else (inner.v2, row - rows)
    return Extract(source, op.dynamic_position, [row, *position[1:]], type=op.type)


@rule(canonical=True)
def extract_step(op: Extract) -> Replacement:
    """step[i] = i"""
    op.source.match(Step)
    require(op.type == index and op.static_position[0] >= 0)
    return arith.constant(op.static_position[0], index)


@rule(canonical=True)
def put_part_back(op: Insert) -> Replacement:
    """insert(x[p], x, p) = x"""
    inner = op.value_to_store.match(Extract)
    require(inner.source == op.dest and inner.static_position == op.static_position)
    require(inner.dynamic_position == op.dynamic_position)
    return op.dest


@rule(canonical=True)
def overwrite_part(op: Insert) -> Replacement:
    """insert(b, insert(a, x, p), p) = insert(b, x, p)"""
    inner = op.dest.match(Insert)
    require(inner.static_position == op.static_position and inner.dynamic_position == op.dynamic_position)
    return Insert(op.value_to_store, inner.dest, op.dynamic_position, op.static_position)


@rule(canonical=True)
def insert_constant(op: Insert) -> Replacement:
    """A constant inside a constant is a constant."""
    require(op.dest.literal is not None and _is_static(op.static_position) and op.fits)
    part, whole = _numbers(op.value_to_store), _numbers(op.dest)
    start = flatten(op.static_position, op.type.shape)
    return arith.Constant(dense([*whole[:start], *part, *whole[start + len(part) :]], op.type))


@rule(canonical=True)
def insert_constant_slice(op: InsertStridedSlice) -> Replacement:
    """A constant window in a constant is a constant."""
    part, whole = _numbers(op.value_to_store), _numbers(op.dest)
    for lane, number in enumerate(part):
        position = [at + offset for at, offset in zip(unflatten(lane, op.sizes), op.offsets)]
        whole[flatten(position, op.type.shape)] = number
    return arith.Constant(dense(whole, op.type))


@rule(canonical=True)
def drop_shuffle(op: Shuffle) -> Replacement:
    """A shuffle that lists all rows of one operand in order is that operand."""
    rows = list(range(len(op.mask)))
    if op.v1.type == op.type and list(op.mask) == rows:
        return op.v1
    require(op.v2.type == op.type and [row - op.v1.type.shape[0] for row in op.mask] == rows)
    return op.v2


@rule(canonical=True)
def shuffle_constants(op: Shuffle) -> Replacement:
    """Rows of constants are a constant."""
    numbers, size = [*_numbers(op.v1), *_numbers(op.v2)], math.prod(op.type.shape[1:])
    require(_is_static(op.mask) and len(op.mask) * size <= MOST_LISTED_LANES)
    return arith.Constant(dense([numbers[row * size + lane] for row in op.mask for lane in range(size)], op.type))


@rule(canonical=True)
def undo_interleave(op: Deinterleave) -> Replacement:
    """deinterleave(interleave(a, b)) = a, b"""
    inner = op.source.match(Interleave)
    require(inner.lhs.type == op.res1.type)
    return inner.lhs, inner.rhs


@rule(canonical=True)
def simplify_listed_lanes(op: FromElements) -> Replacement:
    """Equal scalars are a broadcast, constants are a constant, and all lanes of a vector are that vector."""
    first = op.operands[0]
    require(first == op.operands[-1] or first.literal is not None or isinstance(first.op, ToElements))
    elements = op.elements
    if all(element == elements[0] for element in elements):
        return Broadcast(elements[0], type=op.type)
    inner = elements[0].op
    if isinstance(inner, ToElements) and inner.elements == elements and inner.source.type.is_static:
        return ShapeCast(inner.source, type=op.type)
    return arith.Constant(dense([_numbers(element)[0] for element in elements], op.type))


@rule(canonical=True)
def unlist_lanes(op: ToElements) -> Replacement:
    """to_elements(from_elements(a, b, ...)) = a, b, ..."""
    return op.source.match(FromElements).elements


@rule(canonical=True)
def unlist_splat(op: ToElements) -> Replacement:
    """to_elements(broadcast(x)) = x, x, ..."""
    scalar = op.source.match(Broadcast).source
    require(not scalar.type.is_vector)
    return [scalar for _ in op.elements]


@rule(canonical=True)
def upgrade_element_access(op: ExtractElement | InsertElement) -> Replacement:
    """MLIR 22 spells these as `vector.extract` and `vector.insert`."""
    position = op.position
    if position is not None and position.type != index:
        position = arith.IndexCastUI(position, type=index).result
    dynamic, static = split_mixed([] if position is None else [position])
    if isinstance(op, ExtractElement):
        return Extract(op.vector, dynamic, static)
    return Insert(op.source, op.dest, dynamic, static)


@rule(canonical=True)
def upgrade_flat_transpose(op: FlatTranspose) -> Replacement:
    """MLIR 22 spells this as the transposition of a 2-D vector."""
    require(op.fits)
    matrix = ShapeCast(op.matrix, type=vector_type([op.columns, op.rows], op.type.element))
    return ShapeCast(Transpose(matrix, [1, 0]), type=op.type)
