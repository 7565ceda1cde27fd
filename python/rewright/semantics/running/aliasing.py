"""Memref arguments whose arrays share memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rewright.ir import Diagnostic, Error
from rewright.semantics.running.buffers import Memory
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import Numbers


def overlapping(arrays: Mapping[str, object]) -> list[list[str]]:
    """The names of the arrays, in groups that share memory directly or through one another."""
    spans = sorted(
        (*np.lib.array_utils.byte_bounds(array), name, array)
        for name, array in arrays.items()
        if isinstance(array, np.ndarray) and array.size
    )
    groups = {name: [name] for name in arrays}
    reaching: list[tuple[int, str, Array]] = []
    for start, end, name, array in spans:
        reaching = [earlier for earlier in reaching if earlier[0] > start]
        for _, other, other_array in reaching:
            if groups[other] is not groups[name] and np.shares_memory(array, other_array):
                groups[other] += groups[name]
                groups.update(dict.fromkeys(groups[name], groups[other]))
        reaching.append((end, name, array))
    return [group for name, group in groups.items() if group[0] == name]


def buffers_for(arrays: Mapping[str, object], contents: Mapping[str, Numbers]) -> dict[str, Memory]:
    """A buffer with the contents of each array. They overlap just where the arrays do."""
    buffers = {}
    for group in overlapping(arrays):
        if len(group) == 1:
            buffers[group[0]] = Memory.holding(contents[group[0]])
        else:
            buffers |= _shared({name: np.asarray(arrays[name]) for name in group}, contents)
    return buffers


def _shared(arrays: Mapping[str, Array], contents: Mapping[str, Numbers]) -> dict[str, Memory]:
    addresses = {name: _addresses(array) for name, array in arrays.items()}
    cells = np.unique(np.concatenate([each.ravel() for each in addresses.values()]))
    kinds = {(array.dtype, contents[name].format.dtype, contents[name].width) for name, array in arrays.items()}
    first = next(iter(arrays))
    if len(kinds) > 1 or (np.diff(cells) < arrays[first].itemsize).any():
        raise Error(Diagnostic(f"{' and '.join(sorted(arrays))} share memory, but not whole elements of one type"))
    memory = Memory.holding(Numbers.all_poison(contents[first].type, cells.shape))
    buffers = {}
    for name in arrays:
        positions = np.asarray(np.searchsorted(cells, addresses[name]))
        buffers[name] = replace(memory, positions=positions, whole=positions.ravel())
        buffers[name].store(contents[name])
    return buffers


def _addresses(array: Array) -> Array:
    addresses = np.full(array.shape, array.ctypes.data, np.int64)
    axes: tuple[Array, ...] = np.indices(array.shape, sparse=True)
    for axis, stride in zip(axes, array.strides):
        addresses += axis * stride
    return addresses
