"""Arrays and numbers as text."""

from __future__ import annotations

from decimal import Decimal

import numpy as np

from rewright.semantics.running.floats import Array
from rewright.semantics.running.views import may_be_masked


def digits(number: int) -> str:
    """An integer in decimal. `str` refuses one of more than 4,300 digits."""
    return str(Decimal(number))


def shown(array: Array) -> str:
    """An array on one short line, with `poison` for masked lanes."""
    if array.size > 64:
        head = array[np.unravel_index(np.arange(8), array.shape)]
        return f"{shown(head)[:-1]}, ...] of shape {list(array.shape)}"
    if array.ndim > 1 and not array.size:
        return f"[] of shape {list(array.shape)}"
    if array.ndim:
        return f"[{', '.join(shown(array[position, ...]) for position in range(len(array)))}]"
    if may_be_masked(array) and np.ma.is_masked(array):
        return "poison"
    lane = np.asarray(array)[()]
    return digits(int(lane)) if array.dtype == object else str(lane).lower()
