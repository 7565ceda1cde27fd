"""Finds what an attacker can influence: rewright analyze --load examples/taint.py examples/taint.mlir taint"""

from collections.abc import Sequence

from rewright.define import Loop, Pure
from rewright.dialects import func
from rewright.ir import Value
from rewright.rewrite import ForwardAnalysis, transfer
from rewright.rewrite.lattices import Flat

# Whatever the analysis knows nothing of is tainted: a public function's argument, a load, an external call's result.
CLEAN, TAINTED = Flat("clean"), Flat(None)


class Taint(ForwardAnalysis[Flat], name="taint", lattice=Flat):
    """Whether a value depends on input from outside. The solver follows calls, loops and branches by itself."""

    @transfer
    def compute(op: Pure, *operands: Flat) -> list[Flat]:
        return [TAINTED if TAINTED in operands else CLEAN for _ in op.results]

    @transfer
    def sanitize(op: func.Call, *arguments: Flat) -> Flat | None:
        return CLEAN if op.callee == "sanitize" else None

    @classmethod
    def argument(cls, argument: Value, operands: Sequence[Flat]) -> Flat:
        is_counter = isinstance(argument.block.parent, Loop)
        return CLEAN if is_counter and TAINTED not in operands else TAINTED

    @classmethod
    def control(cls, condition: Flat) -> Flat:
        return condition  # A tainted condition taints the values that it chooses between.

    @classmethod
    def describe(cls, fact: Flat) -> str:
        return "clean" if fact == CLEAN else "tainted"
