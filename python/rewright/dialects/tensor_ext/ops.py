"""The rotation op."""

from __future__ import annotations

from rewright.define import Evaluator, Lanes, Operand, Pure, Result, Speculatable, TypeVariable
from rewright.define.constraints import integer_like, ranked_tensor
from rewright.ir import Invalid

T = TypeVariable(ranked_tensor)


class Rotate(Pure, Speculatable, name="tensor_ext.rotate"):
    """Moves every element `shift` places toward index 0 along the last axis, cyclically. The shift is signed."""

    tensor = Operand(T)
    shift = Operand(integer_like)
    output = Result(T)
    syntax = "$tensor `,` $shift attr-dict `:` type($tensor) `,` type($shift)"

    def is_speculatable(self) -> bool:
        return self.shift.splat is not None and self.length > 0

    @property
    def length(self) -> int:
        """The size of the last axis, or `DYNAMIC`."""
        return self.type.shape[-1]

    def verify(self) -> None:
        if not self.type.rank:
            raise Invalid("needs a tensor with at least one dimension")

    def meaning(self, tensor: Lanes, shift: Lanes, *, run: Evaluator) -> Lanes:
        if self.shift.type.is_shaped:
            run.unsupported("has a shift that is not a scalar")
        return tensor.roll(shift)
