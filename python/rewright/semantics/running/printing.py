"""What a running program prints."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import Numbers
from rewright.semantics.running.showing import digits

Show = Callable[[str], object]

_BYTES_PER_ITEM = 512
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Printer:
    """Shows text at once, or without `show` keeps the values as they are, so that they can be compared."""

    def __init__(self, show: Show | None) -> None:
        self._show = show
        self.transcript: list[str] = []
        self.values: list[Numbers] = []

    def print(self, item: Numbers | str) -> None:
        if self._show:
            self._show(_escaped(item) if isinstance(item, str) else _spelled(item))
            return
        account.get().keep(_BYTES_PER_ITEM + (len(item) if isinstance(item, str) else 0))
        if isinstance(item, str):
            self.transcript.append(item.replace("{", "{{").replace("}", "}}"))
        else:
            self.transcript.append("{}")
            self.values.append(item)


def _escaped(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\{ord(match[0]) & 0xFF:02X}", text)


def _spelled(lanes: Numbers) -> str:
    """As MLIR's runtime library prints them."""
    type = lanes.type
    account.get().reserve(lanes.full_data().size, 64)
    data = lanes.format.read(lanes.full_data(), not (type.is_unsigned or type.is_index or type.width == 1))

    def spell(numbers: Array, poison: Array) -> str:
        if numbers.ndim:
            return f"( {', '.join(spell(numbers[at, ...], poison[at, ...]) for at in range(len(numbers)))} )"
        return "poison" if poison else f"{float(numbers):g}" if type.is_float else digits(int(numbers))

    return spell(np.asarray(data), lanes.full_poison())
