"""The numpy bodies of the heavy ops. Imported on first use, since numpy is slow to load."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewright.define import Evaluator, Lanes
from rewright.dialects.tosa.base import is_signed
from rewright.dialects.tosa.scalars import extremum, lane_type, saturate, scale
from rewright.ir import DYNAMIC, Type, f32, f64, i32, i64

Array = NDArray[Any]


def _widen(lanes: Lanes) -> Lanes:
    if lanes.type.is_float:
        return lanes.cast(f32 if lanes.width <= 32 else f64)
    return lanes.cast(i64, is_signed(lanes.type))


def _centred(lanes: Lanes, zero_point: Lanes) -> Array:
    wide = _widen(lanes)
    return np.ascontiguousarray((wide if lanes.type.is_float else wide - _widen(zero_point)).to_numpy())


def _require_rank(shape: Sequence[int], rank: int, run: Evaluator) -> None:
    if len(shape) != rank or 0 in shape:
        run.undefined(f"needs a nonempty tensor of rank {rank}, but has the shape {tuple(shape)}")


def factors(a: Lanes, a_zp: Lanes, b: Lanes, b_zp: Lanes, rank: int, run: Evaluator) -> tuple[Array, Array]:
    """Both operands of a sum of products, less their zero points, in a dtype that BLAS has where that is exact."""
    for lanes in (a, b):
        _require_rank(lanes.shape, rank, run)
        run.reserve(lanes.shape)
    if a.type.is_float != b.type.is_float:
        run.unsupported(f"multiplies {a.type} by {b.type}")
    left, right = _centred(a, a_zp), _centred(b, b_zp)
    if not a.type.is_float and right.size << a.width + b.width < 1 << 53:
        return left.astype(np.float64), right.astype(np.float64)
    return left, right


def finish(total: Array, bias: Lanes | None, source: Type, result: Type, run: Evaluator) -> Lanes:
    """A sum of products of `source` elements, plus its bias, as the elements of `result`."""
    wide = f64 if source.is_float else i64
    lanes = run.lanes(total if source.is_float else total.astype(np.int64), wide)
    if bias is not None:
        if bias.shape not in ((1,), total.shape[-1:]):
            run.undefined(f"has a bias of shape {bias.shape} for {total.shape[-1]} channels")
        lanes += bias.cast(wide)
    return lanes.cast(lane_type(result))


def _output_sizes(
    shape: Sequence[int], spans: Sequence[int], pad: Sequence[int], stride: Sequence[int], run: Evaluator
) -> list[int]:
    travels = [size + before + after - span for size, before, after, span in zip(shape[1:], pad[::2], pad[1::2], spans)]
    if any(travel < 0 or travel % step for travel, step in zip(travels, stride)):
        run.undefined(f"has windows that do not tile the shape {tuple(shape)}")
    return [travel // step + 1 for travel, step in zip(travels, stride)]


def _taps(
    image: Array,
    kernel: Sequence[int],
    pad: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    run: Evaluator,
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each position in the kernel, with the elements of the zero-padded image that it meets in all the windows."""
    sizes = _output_sizes(image.shape, [(k - 1) * d + 1 for k, d in zip(kernel, dilation)], pad, stride, run)
    margins = [(0, 0), *zip(pad[::2], pad[1::2]), (0, 0)]
    run.reserve([size + sum(margin) for size, margin in zip(image.shape, margins)])
    padded = np.pad(image, margins)
    for position in np.ndindex(*kernel):
        box = (slice(p * d, p * d + (n - 1) * s + 1, s) for p, d, n, s in zip(position, dilation, sizes, stride))
        yield position, padded[(slice(None), *box)]


def _mix_channels(pixels: Array, weights: Array) -> Array:
    """One matrix product for all pixels, with weights `[output channel, input channel]`."""
    mixed: Array = pixels.reshape(-1, pixels.shape[-1]) @ np.ascontiguousarray(weights).T
    return mixed.reshape(*pixels.shape[:-1], -1)


def _require_channels(image: Array, channels: int, run: Evaluator) -> None:
    if image.shape[-1] != channels:
        run.undefined(f"has weights for {channels} channels, and an input with {image.shape[-1]}")


def convolve(
    image: Array,
    weights: Array,
    pad: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    depthwise: bool,
    run: Evaluator,
) -> Array:
    _require_channels(image, weights.shape[2 if depthwise else -1], run)
    total: Any = 0
    for position, pixels in _taps(
        image, weights.shape[:2] if depthwise else weights.shape[1:-1], pad, stride, dilation, run
    ):
        if depthwise:
            run.reserve((*pixels.shape, weights.shape[-1]))
            total += (pixels[..., None] * weights[position]).reshape(*pixels.shape[:-1], -1)
        else:
            run.reserve((*pixels.shape[:-1], len(weights)))
            tap: tuple[slice | int, ...] = (slice(None), *position)
            total += _mix_channels(pixels, weights[tap])
    return np.asarray(total)


def convolve_transposed(
    image: Array, weights: Array, pad: Sequence[int], stride: Sequence[int], run: Evaluator
) -> Array:
    _require_channels(image, weights.shape[-1], run)
    reach = [(size - 1) * step + 1 for size, step in zip(image.shape[1:], stride)]
    starts = [max(amount, 0) for amount in pad[::2]]
    sizes = [
        start + r + k - 1 + max(after, 0) for start, r, k, after in zip(starts, reach, weights.shape[1:], pad[1::2])
    ]
    shape = (len(image), *sizes, len(weights))
    run.reserve(shape)
    total = np.zeros(shape, np.result_type(image, weights))
    for position in np.ndindex(*weights.shape[1:3]):
        box = (slice(start + p, start + p + r, step) for start, p, r, step in zip(starts, position, reach, stride))
        total[(slice(None), *box)] += _mix_channels(image, weights[(slice(None), *position)])
    kept = (slice(max(-before, 0), size + min(after, 0)) for before, after, size in zip(pad[::2], pad[1::2], sizes))
    return total[(slice(None), *kept)]


def _along(lanes: Lanes, axis: int, positions: Array) -> Lanes:
    """The elements at these positions of an axis. Those past an edge are the edge's."""
    return lanes.move(lambda array: array.take(positions, axis, mode="clip"))


def max_pool(
    x: Lanes, kernel: Sequence[int], pad: Sequence[int], stride: Sequence[int], nan_mode: str, run: Evaluator
) -> Lanes:
    _require_rank(x.shape, 4, run)
    sizes = _output_sizes(x.shape, kernel, pad, stride, run)
    run.reserve((x.shape[0], *map(max, sizes, x.shape[1:]), x.shape[3]))
    for axis, size in enumerate(sizes):
        # Padding is smaller than the kernel, so a window that reaches past an edge also holds that edge.
        firsts = np.arange(size) * stride[axis] - pad[2 * axis]
        greatest = _along(x, axis + 1, firsts)
        for offset in range(1, kernel[axis]):
            greatest = extremum(greatest, _along(x, axis + 1, firsts + offset), True, nan_mode)
        x = greatest
    return x


def average_pool(
    x: Lanes,
    input_zp: Lanes,
    output_zp: Lanes,
    kernel: Sequence[int],
    pad: Sequence[int],
    stride: Sequence[int],
    run: Evaluator,
) -> Lanes:
    def window_sums(image: Array) -> Array:
        return np.asarray(sum(pixels for _, pixels in _taps(image, kernel, pad, stride, (1, 1), run)))

    _require_rank(x.shape, 4, run)
    element = output_zp.type
    if element.is_float != x.type.is_float:
        run.unsupported(f"averages {x.type} into {element}")
    totals, counts = window_sums(_centred(x, input_zp)), window_sums(np.ones((1, *x.shape[1:3], 1), np.int64))
    if element.is_float:
        return run.lanes(totals / counts, element)
    # TOSA divides by multiplying with a reciprocal of 31 bits, which is rounded up.
    bits = np.frexp(counts - 1)[1].astype(np.int64)
    reciprocal = (((1 << 30) + 1) << bits) // counts
    means = scale(run.lanes(totals, i32), run.lanes(reciprocal, i32), run.lanes(bits + 30, i32))
    return saturate(means + _widen(output_zp), element, is_signed(element))


def resize(x: Lanes, grid: Sequence[Sequence[int]], bilinear: bool, result: Type, run: Evaluator) -> Lanes:
    _require_rank(x.shape, 4, run)
    ratios, offsets, borders = grid
    if min(ratios) < 1:
        run.undefined("has a scale below 1")
    image = _widen(x) if bilinear else x
    for axis in (2, 1):
        numerator, denominator = ratios[2 * axis - 2 : 2 * axis]
        size = result.shape[axis] if result.is_ranked else DYNAMIC
        if size == DYNAMIC:
            size = ((x.shape[axis] - 1) * numerator - offsets[axis - 1] + borders[axis - 1]) // denominator + 1
        run.reserve([max(size, 0), math.prod(image.shape) // image.shape[axis]])
        low, rest = np.divmod(np.arange(size) * denominator + offsets[axis - 1], numerator)
        if not bilinear:
            image = _along(image, axis, low + (2 * rest >= numerator))
            continue
        rest = rest.reshape(-1, *(1,) * (3 - axis))
        weight = run.lanes(rest / numerator if x.type.is_float else rest, image.type)
        whole = weight.like(1 if x.type.is_float else numerator)
        image = _along(image, axis, low) * (whole - weight) + _along(image, axis, low + 1) * weight
    return image.cast(lane_type(result))
