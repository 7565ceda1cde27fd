"""Folds of slices and padding."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define.constraints import compatible_shapes
from rewright.define.directives import join_mixed, split_mixed
from rewright.dialects import arith
from rewright.dialects._shapes import Window, first_overrun, fit_64_bits, inline_constants, kept_axes
from rewright.dialects.tensor.elements import Splat
from rewright.dialects.tensor.gathers import Gather
from rewright.dialects.tensor.reshape_rules import before_cast, cast_to
from rewright.dialects.tensor.reshapes import Cast
from rewright.dialects.tensor.shapes import merge_shapes, refines
from rewright.dialects.tensor.slices import ExtractSlice, InsertSlice, Pad, SliceInsertion, Slicing, padded_shape
from rewright.ir import DYNAMIC, Type, Value, before
from rewright.staging import Replacement, require, rule

_LARGEST_SLICED_CONSTANT = 1024
"""Many slices of one constant could otherwise take far more room than it does."""


def _covers(op: Slicing, whole: Type, part: Type) -> bool:
    """Whether the window is all of the tensor, and the slice has its type."""
    starts_at_zero = all(offset == 0 for offset in op.static_offsets)
    return whole == part and whole.is_static and starts_at_zero and all(stride == 1 for stride in op.static_strides)


def _known_window(op: Slicing, whole: Type) -> Window:
    """A guard: the op's window with constants inlined, which must then still fit."""
    window = op.window
    strides = inline_constants(window.strides, DYNAMIC + 1)
    known = Window(inline_constants(window.offsets), inline_constants(window.sizes), strides)
    require(first_overrun(whole.shape, known) is None)
    return known


def _slice_type(op: Slicing, part: Type, window: Window) -> Type:
    """The type of the op's slice, with the sizes of another window."""
    sizes = split_mixed(window.sizes)[1]
    return part.with_shape([sizes[axis] for axis in kept_axes(op.static_sizes, part.shape) or ()])


def _window_fields(window: Window) -> tuple[Sequence[Value] | Sequence[int], ...]:
    """What follows the tensors in the constructor of a slicing op."""
    offsets, sizes, strides = split_mixed(window.offsets), split_mixed(window.sizes), split_mixed(window.strides)
    return offsets[0], sizes[0], strides[0], offsets[1], sizes[1], strides[1]


@rule(canonical=True, benefit=2)
def extract_everything(op: ExtractSlice) -> Replacement:
    """t[:] = t"""
    require(_covers(op, op.source.type, op.type))
    return op.source


@rule(canonical=True, benefit=2)
def extract_inserted_slice(op: ExtractSlice) -> Replacement:
    """insert_slice(s, t, w)[w] = s"""
    insertion = op.source.match(InsertSlice)
    require(insertion.source.type == op.type and insertion.window == op.window)
    return insertion.source


@rule(canonical=True)
def part_of_splat(op: ExtractSlice | Gather) -> Replacement:
    """splat(x)[w] = splat(x)"""
    require(op.type.is_static)
    source, elements = op.source.op, op.source.literal
    if isinstance(source, Splat):
        return Splat(source.input, (), type=op.type)
    part = None if elements is None or elements.splat is None else elements.reshape(op.type)
    return None if part is None else arith.Constant(part)


@rule(canonical=True)
def slice_of_constant(op: ExtractSlice) -> Replacement:
    """constant[w] = a constant"""
    elements = op.source.literal
    if elements is None or len(op.operands) > 1 or not 0 < (op.type.count or 0) <= _LARGEST_SLICED_CONSTANT:
        return None
    positions = [0]
    for axis, length in enumerate(op.source.type.shape):
        steps = [op.static_offsets[axis] + step * op.static_strides[axis] for step in range(op.static_sizes[axis])]
        require(min(steps) >= 0)
        positions = [position * length + step for position in positions for step in steps]
    require(fit_64_bits(positions))
    part = elements.gather(op.type, positions)
    return None if part is None else arith.Constant(part)


@rule(canonical=True)
def extract_known_slice(op: ExtractSlice) -> Replacement:
    """cast(t)[constants] = cast(t[numbers])"""
    source = before_cast(op.source)
    require(source != op.source or any(value.splat is not None for value in op.operands[1:]))
    window = _known_window(op, source.type)
    require(source != op.source or window != op.window)
    type = _slice_type(op, op.type, window)
    return cast_to(ExtractSlice(source, *_window_fields(window), type=type, attributes=op.attributes).result, op.type)


@rule(canonical=True)
def cast_of_slice(op: Cast) -> Replacement:
    """cast(t[0:n] to tensor<4>) = t[0:4]"""
    part = op.source.match(ExtractSlice)
    require(refines(op.type, part.type) and op.source.has_one_use)
    window = part.window
    sizes = list(window.sizes)
    for axis, size in zip(kept_axes(part.static_sizes, part.type.shape) or (), op.type.shape):
        if size != DYNAMIC:
            sizes[axis] = size
    window = Window(window.offsets, sizes, window.strides)
    require(first_overrun(part.source.type.shape, window) is None)
    return ExtractSlice(part.source, *_window_fields(window), type=op.type)


@rule(canonical=True, benefit=2)
def insert_everything_or_nothing(op: InsertSlice) -> Replacement:
    """insert_slice(s, t, all) = s, and insert_slice(s, t, none) = t"""
    if 0 in op.static_sizes:
        return op.dest
    require(_covers(op, op.type, op.source.type))
    return op.source


@rule(canonical=True, benefit=2)
def insert_extracted_slice(op: InsertSlice) -> Replacement:
    """insert_slice(t[w], t, w) = t"""
    part = op.source.match(ExtractSlice)
    require(part.source == op.dest and part.window == op.window)
    return op.dest


@rule(canonical=True)
def insert_over_slice(op: InsertSlice) -> Replacement:
    """insert_slice(b, insert_slice(a, t, w), w) = insert_slice(b, t, w)"""
    earlier = op.dest.match(InsertSlice)
    require(earlier.window == op.window)
    return op.rebuild([op.source, earlier.dest, *op.operands[2:]])


@rule(canonical=True)
def insert_known_slice(op: SliceInsertion) -> Replacement:
    """insert_slice(cast(s), cast(t), constants) = cast(insert_slice(s, t, numbers))"""
    source = before_cast(op.source)
    dest = before_cast(op.dest) if isinstance(op, InsertSlice) else op.dest
    require(source != op.source or dest != op.dest or any(value.splat is not None for value in op.operands[2:]))
    window = _known_window(op, dest.type)
    sizes = list(window.sizes)
    for axis, size in zip(kept_axes(op.static_sizes, op.source.type.shape) or (), source.type.shape):
        if size != DYNAMIC:
            require(isinstance(sizes[axis], Value) or sizes[axis] == size)
            sizes[axis] = size
    window = Window(window.offsets, sizes, window.strides)
    require(first_overrun(dest.type.shape, window) is None)
    require(source != op.source or dest != op.dest or window != op.window)
    part = _slice_type(op, op.source.type, window)
    if isinstance(op, InsertSlice):
        inserted = InsertSlice(cast_to(source, part), dest, *_window_fields(window), attributes=op.attributes)
        return cast_to(inserted.result, op.type)
    # The parent's region holds nothing but insertions.
    with before(op.block.parent):
        source = cast_to(source, part)
    type(op)(source, dest, *_window_fields(window), attributes=op.attributes)
    op.erase()
    return None


def _repadded(op: Pad, source: Value, low: Sequence[Value | int], high: Sequence[Value | int], type: Type) -> Value:
    """Builds a pad that takes over the op's region."""
    lows, highs = split_mixed(low), split_mixed(high)
    padded = Pad(source, lows[0], highs[0], lows[1], highs[1], op.nofold, type=type, attributes=op.attributes)
    padded.region.take_blocks(op.region)
    return padded.result


@rule(canonical=True, benefit=2)
def pad_nothing(op: Pad) -> Replacement:
    """pad(t, 0) = t"""
    require(not op.nofold and op.source.type.element == op.type.element)
    unchanged = op.type.is_static and op.source.type == op.type and not op.low and not op.high
    require(all(amount == 0 for amount in op.static_low) and (unchanged or all(n == 0 for n in op.static_high)))
    return cast_to(op.source, op.type)


@rule(canonical=True)
def pad_by_known_amounts(op: Pad) -> Replacement:
    """pad(cast(t), constants) = cast(pad(t, numbers))"""
    source = before_cast(op.source)
    low, high = join_mixed(op.low, op.static_low), join_mixed(op.high, op.static_high)
    known_low, known_high = inline_constants(low), inline_constants(high)
    require(source != op.source or known_low != low or known_high != high)
    shape = padded_shape(source.type.shape, split_mixed(known_low)[1], split_mixed(known_high)[1])
    require(compatible_shapes(shape, op.type.shape) and fit_64_bits(shape))
    require(all(size == DYNAMIC or size >= 0 for size in shape))
    type = op.type.with_shape(merge_shapes(shape, op.type.shape))
    return cast_to(_repadded(op, source, known_low, known_high, type), op.type)


@rule(canonical=True)
def cast_of_pad(op: Cast) -> Replacement:
    """cast(pad(t) to T) = pad(t) to T, if the cast adds sizes"""
    pad = op.source.match(Pad)
    require(op.source.has_one_use and refines(op.type, pad.type))
    op.source.set_type(op.type)
    return op.source


@rule(canonical=True)
def pad_twice(op: Pad) -> Replacement:
    """pad(pad(t, a, x), b, x) = pad(t, a + b, x)"""
    inner = op.source.match(Pad)
    require(not op.nofold and not inner.nofold and len(op.operands) == 1 and len(inner.operands) == 1)
    require(op.is_pure and inner.is_pure)
    require(inner.region.entry.terminator.operands == op.region.entry.terminator.operands)
    require(all(n >= 0 for n in (*op.static_low, *op.static_high, *inner.static_low, *inner.static_high)))
    low = [a + b for a, b in zip(inner.static_low, op.static_low)]
    high = [a + b for a, b in zip(inner.static_high, op.static_high)]
    require(fit_64_bits([*low, *high]))
    return _repadded(op, inner.source, low, high, op.type)
