"""The ops of the dialect `mgmt`."""

from __future__ import annotations

from typing import Any, ClassVar

from rewright.define import Allocates, IntAttr, Operand, Pure, Result, TypeVariable
from rewright.ir import Op

T = TypeVariable()

_ENDING = "attr-dict `:` type($output)"


class _Management(Op):
    input = Operand(T)
    output = Result(T)
    syntax: ClassVar[Any] = f"$input {_ENDING}"

    def meaning(self, input: Any) -> Any:
        return input


class ModReduce(_Management, Pure, name="mgmt.modreduce"):
    """Switches to the next smaller modulus, which rescales in CKKS."""


class LevelReduce(_Management, Pure, name="mgmt.level_reduce"):
    """Drops some levels, and keeps the scale."""

    level_to_drop = IntAttr(default=1, name="levelToDrop")
    syntax = f"$input (` ` `<` `levelToDrop` `=` $level_to_drop^ `>`)? {_ENDING}"


class LevelReduceMin(_Management, Pure, name="mgmt.level_reduce_min"):
    """Drops to the lowest level."""


class Relinearize(_Management, Pure, name="mgmt.relinearize"):
    """Brings a product back to two polynomials."""


class Bootstrap(_Management, Pure, name="mgmt.bootstrap"):
    """Gives a ciphertext its levels back."""


class AdjustScale(_Management, Pure, name="mgmt.adjust_scale"):
    """Changes the scale to one that is chosen later. The `id` keeps those apart that may get different ones."""

    id = IntAttr()
    syntax = f"$input ` ` `<` `id` `=` $id `>` {_ENDING}", f"$input {_ENDING}"


class Init(_Management, Allocates, name="mgmt.init"):
    """Marks where a plain value is encoded. Two are never merged, since each may get its own level and scale."""
