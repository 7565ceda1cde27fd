"""Keeps huge splats from being spelled out in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array

_VIEW_FUNCTIONS = (
    np.broadcast_to, np.expand_dims, np.flip, np.moveaxis, np.reshape, np.squeeze, np.swapaxes, np.transpose
)  # fmt: skip


def compact(array: Array) -> Array:
    """The least array that broadcasts to this one."""
    if 0 not in array.strides or not array.size:
        return array
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def may_be_masked(values: object) -> bool:
    """Asks without loading `numpy.ma`, which most runs never need."""
    return isinstance(values, np.ndarray) and hasattr(values, "mask")


class _OnlyViewable(np.ndarray[Any, Any]):
    """An array that asks the memory budget before it lets itself be copied."""

    def _reserve(self) -> None:
        account.get().reserve(self.size, max(self.itemsize, 8))

    def copy(self, *arguments: Any, **options: Any) -> Any:
        self._reserve()
        return np.asarray(self).copy(*arguments, **options)

    def flatten(self, *arguments: Any, **options: Any) -> Any:
        return self.reshape(-1)

    ravel = flatten

    def reshape(self, *arguments: Any, **options: Any) -> Any:
        if any(self.strides):
            self._reserve()
        return super().reshape(*arguments, **options)

    def __array_function__(
        self, function: Callable[..., Any], types: Iterable[type], arguments: Iterable[Any], options: Mapping[str, Any]
    ) -> Any:
        if function not in _VIEW_FUNCTIONS:
            self._reserve()
        return super().__array_function__(function, types, arguments, options)


def only_viewable(array: Array) -> Array:
    return array.view(_OnlyViewable)
