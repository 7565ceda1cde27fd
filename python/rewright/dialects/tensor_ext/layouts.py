"""The ops by which HEIR lays data out in ciphertexts, and its reductions over slots.

They print their attributes as HEIR does now, in `<...>`, and read the dictionary of its earlier releases too.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from rewright.define import (
    Attr,
    BoolAttr,
    Evaluator,
    IntAttr,
    IntsAttr,
    Lanes,
    Operand,
    Pure,
    Result,
    StrAttr,
    TypeVariable,
    optional,
)
from rewright.define.constraints import ranked_tensor
from rewright.ir import DYNAMIC, Invalid, index
from rewright.staging import Replacement, require, rule

T = TypeVariable()
Tensor = TypeVariable(ranked_tensor)

_SCHEDULE = "(`,` `domainSchedule` `=` $domain_schedule^)?"
_ATOMIC = "(`,` `atomic` `=` $atomic^)?"
_REDUCE_OP = "(`,` `reduceOp` `=` $reduce_op^)?"


def _formats(*properties: str, types: str = "type($output)") -> tuple[str, ...]:
    ending = f"attr-dict `:` {types}"
    return *(f"operands ` ` `<` {each} `>` {ending}" for each in properties), f"operands {ending}"


class _Relabelling(Pure):
    value = Operand(T)
    output = Result(T)

    def meaning(self, value: Any) -> Any:
        return value


class AssignLayout(_Relabelling, name="tensor_ext.assign_layout"):
    """Says how a plain value will be packed. The value stays as it is."""

    layout = Attr()
    domain_schedule = IntsAttr(default=(), name="domainSchedule")
    syntax = _formats(f"`layout` `=` $layout {_SCHEDULE}")


class ConvertLayout(_Relabelling, name="tensor_ext.convert_layout"):
    """Packs a value in another way. The value stays as it is."""

    from_layout = Attr()
    to_layout = Attr()
    domain_schedule = IntsAttr(default=(), name="domainSchedule")
    atomic = BoolAttr(default=False)
    syntax = _formats(
        f"`from_layout` `=` $from_layout `,` `to_layout` `=` $to_layout {_SCHEDULE} {_ATOMIC}",
        f"`from_layout` `=` $from_layout `,` `to_layout` `=` $to_layout {_ATOMIC} {_SCHEDULE}",
    )


class Unpack(Pure, name="tensor_ext.unpack"):
    """The data that slots hold under a layout. Layouts are kept as text, so it cannot be run."""

    value = Operand()
    layout = Attr()
    output = Result()
    syntax = _formats("`layout` `=` $layout", types="functional-type(operands, results)")


class Remap(Pure, name="tensor_ext.remap"):
    """Moves slots, by a layout or by rows of source ciphertext, source slot, target ciphertext and target slot."""

    input = Operand(Tensor)
    permutation = Attr("opaque", "dialect", "dense")
    output = Result(Tensor)
    syntax = _formats("`permutation` `=` $permutation")

    def verify(self) -> None:
        rows = self.permutation.type
        if self.permutation.kind == "dense" and (rows.shape[1:] != (4,) or not rows.element.is_integer):
            raise Invalid(f"needs rows of 4 integers as its permutation, but has {rows}")


def _combiner(name: str | None, run: Evaluator) -> Callable[[Lanes, Lanes], Lanes]:
    if name not in (None, "arith.addi", "arith.addf", "arith.muli", "arith.mulf"):
        run.unsupported(f"reduces with {name}, which is neither a sum nor a product")
    return operator.mul if name in ("arith.muli", "arith.mulf") else operator.add


class RotateAndReduce(Pure, name="tensor_ext.rotate_and_reduce"):
    """The sum over `i` below `steps` of `plaintexts[i] * rotate(tensor, i * period)`, or another reduction."""

    tensor = Operand(Tensor)
    plaintexts = optional(Operand(ranked_tensor))
    period = IntAttr(index)
    steps = IntAttr(index)
    reduce_op = optional(StrAttr(name="reduceOp"))
    output = Result(Tensor)
    syntax = _formats(
        f"`period` `=` $period `,` `steps` `=` $steps {_REDUCE_OP}", types="functional-type(operands, results)"
    )

    def verify(self) -> None:
        if not self.type.rank:
            raise Invalid("needs a tensor with at least one dimension")
        if self.plaintexts is None or self.attribute("tensor_ext.diagonal_indices") is not None:
            return
        if self.plaintexts.type.shape[:1] not in ((self.steps,), (DYNAMIC,)):
            raise Invalid(f"needs one plaintext for each of its {self.steps} steps, but has {self.plaintexts.type}")

    def meaning(self, tensor: Lanes, plaintexts: Lanes | None, *, run: Evaluator) -> Lanes:
        if self.attribute("tensor_ext.diagonal_indices") is not None or not 0 < self.steps <= tensor.shape[-1]:
            run.unsupported("lists its diagonals, or has no steps or more steps than slots")
        terms = (tensor.roll(step * self.period % tensor.shape[-1]) for step in range(self.steps))
        if plaintexts is not None:
            if plaintexts.type != tensor.type or plaintexts.shape != (self.steps, tensor.shape[-1]):
                run.unsupported("has plaintexts that are not one row of its own slots for each step")
            terms = (term * plaintexts[step] for step, term in enumerate(terms))
        return reduce(_combiner(self.reduce_op, run), terms)


class BroadcastedReduce(Pure, name="tensor_ext.broadcasted_reduce"):
    """Gives each element the sum, or another reduction, of its line along `dimension`."""

    tensor = Operand(Tensor)
    dimension = IntAttr()
    reduce_op = optional(StrAttr(name="reduceOp"))
    output = Result(Tensor)
    syntax = _formats(f"`dimension` `=` $dimension {_REDUCE_OP}")

    def verify(self) -> None:
        if not 0 <= self.dimension < self.type.rank:
            raise Invalid(f"has no dimension {self.dimension} in {self.type}")

    def meaning(self, tensor: Lanes, *, run: Evaluator) -> Lanes:
        shape, axis = tensor.shape, self.dimension
        if not shape[axis]:
            return tensor
        totals = tensor.reduce(_combiner(self.reduce_op, run), axis)
        return totals.reshape((*shape[:axis], 1, *shape[axis + 1 :])).broadcast_to(shape)


@rule(canonical=True)
def conversion_to_same_layout(op: ConvertLayout) -> Replacement:
    """A conversion from a layout to itself does nothing."""
    require(op.from_layout == op.to_layout)
    return op.value
