"""Finds constants, and decides which ops on them to fold without making the file larger.

Only `Constant.scaled` and `Folding.compute` need numpy. As they are methods, the pass can be packed without them, and
`rewright-opt` starts Python only if one is called.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.define import ConstantLike
from rewright.dialects import tosa
from rewright.ir import Attribute, Op, Type, Value, bf16, f16, f32, f64, parse_type
from rewright.passes._uses import connected
from rewright.passes.networks._graph import own_ops
from rewright.passes.networks.tosa_simplify.views import is_plain_reshape, is_plain_transpose, slice_start

SMALL = 4096
"""A constant of at most this many elements may be made freely."""
COMPUTE_LIMIT = 1 << 20
"""The most elements to run an op on, since running takes many times the memory of the data."""
MOST_MOVES = 8
FLOATS = (f16, bf16, f32, f64)
_MOST_AXES, _MOST_ELEMENTS = 32, 1 << 58
"""What numpy can index, even in a splat."""
_FLOATS_WITHOUT_DTYPE = (parse_type("tf32"), parse_type("f80"), parse_type("f128"))

Remarks = dict[Op, str]
"""Why each of these ops is left as it is."""


class Constant(NamedTuple):
    """A literal, seen through ops that only move its lanes."""

    literal: Attribute
    moves: tuple[Op, ...]
    is_cheap: bool
    """Whether a changed copy would not make the file larger."""

    def scaled(self, scale: Sequence[float], shape: Sequence[int], type: Type) -> tuple[list[float], Attribute]:
        """The product with a `scale` of `shape` as a `type`, after the greatest magnitude that each factor gives."""
        from rewright.passes.networks.tosa_simplify.folding import scaled

        return scaled(self, scale, shape, type)


@lru_cache
def _fits_numpy(type: Type) -> bool:
    is_indexable = type.rank <= _MOST_AXES and math.prod([size or 1 for size in type.shape]) <= _MOST_ELEMENTS
    return is_indexable and type.element not in _FLOATS_WITHOUT_DTYPE


def is_readable(literal: Attribute | None) -> bool:
    if literal is None or literal.type is None or literal.kind not in ("dense", "dense_resource"):
        return False
    return _fits_numpy(literal.type) and literal.gather(literal.type.element, [0]) is not None


def is_small(value: Value) -> bool:
    return (value.type.count or 0) <= SMALL


def widens_floats(op: Op | None) -> bool:
    if not isinstance(op, tosa.Cast) or op.input.type != op.type.with_element(op.input.type.element):
        return False
    return op.input.type.element in FLOATS and op.type.element in FLOATS and op.input.type.width < op.type.width


def constant_of(value: Value, through_casts: bool = False) -> Constant | None:
    """The readable constant behind any transposes and reshapes, and on request behind casts that lose nothing."""
    if value.literal is None and not isinstance(value.op, (tosa.Transpose, tosa.Reshape, tosa.Cast)):
        return None
    is_free, only_use = is_small(value) or value.splat is not None, value.has_one_use
    moves: list[Op] = []
    for _ in range(MOST_MOVES):
        op = value.op
        if op is not None and (is_plain_transpose(op) or is_plain_reshape(op)):
            moves.append(op)
        elif op is None or not (through_casts and widens_floats(op)):
            break
        value = op.operands[0]
        only_use = only_use and value.has_one_use
    literal = value.literal
    if literal is None or not is_readable(literal):
        return None
    return Constant(literal, tuple(reversed(moves)), is_free or only_use)


def is_cheap_constant(value: Value) -> bool:
    constant = constant_of(value)
    return constant is not None and constant.is_cheap


def moves_lanes(op: Op) -> bool:
    return is_plain_transpose(op) or is_plain_reshape(op) or slice_start(op) is not None


class Folding(NamedTuple):
    """Ops to compute in this order, and those among them whose results become constants."""

    ops: list[Op]
    kept: list[Op]

    def compute(self, remarks: Remarks) -> bool:
        from rewright.passes.networks.tosa_simplify.folding import fold

        return fold(self, remarks)


def _obstacle(op: Op) -> str:
    if any(value.literal is not None and not is_readable(value.literal) for value in op.operands):
        return "the file does not hold its data in a form that can be read"
    if moves_lanes(op):
        return ""
    if any((value.type.count or 0) > COMPUTE_LIMIT for value in [*op.operands, op.result]):
        return "it works on more than 2^20 elements"
    return "" if op.type.width else "it cannot be run on these constants"


def _bits(value: Value) -> int:
    """What a constant takes in the file, if that matters."""
    return 0 if is_small(value) or value.splat is not None else (value.type.count or 0) * (value.type.width or 8)


def _judge(part: Sequence[Op], remarks: Remarks) -> Folding:
    """Folds connected constants and ops as a whole if the file does not grow, or else the chains that shrink."""
    ops = [op for op in part if not isinstance(op, ConstantLike)]
    inside = set(ops)
    leaving = {op for op in part if any(user not in inside for user in op.result.users)}
    freed = sum([_bits(op.result) for op in part if op not in inside and op not in leaving])
    if sum([_bits(op.result) for op in ops if op in leaving]) <= freed:
        return Folding(ops, [op for op in ops if op in leaving or is_small(op.result)])
    held: dict[Op | None, int] = {}
    for op in ops:
        held[op] = sum([held.get(value.op, _bits(value)) for value in op.operands if value.has_one_use])
    kept = [op for op in ops if _bits(op.result) <= held[op]]
    needed: set[Op | None] = set(kept)
    for op in reversed(ops):
        if op in needed:
            needed.update([value.op for value in op.operands])
        elif not any(value.op in inside for value in op.operands):
            cause = "its large operand has other users, so " if moves_lanes(op) else ""
            remarks[op] = f"is not folded: {cause}the file would grow"
    return Folding([op for op in ops if op in needed], kept)


def plan_folds(root: Op, large: bool) -> tuple[list[Folding], Remarks]:
    """What to fold of the ops that depend only on constants. Those with `large` results take part only on request."""
    remarks: Remarks = {}
    found: dict[Op, bool] = {}
    for op in own_ops(root, tosa.Operator):
        if isinstance(op, ConstantLike) or not all(v.literal is not None or v.op in found for v in op.operands):
            continue
        if len(op.results) != 1 or not op.type.is_static or not (large or is_small(op.result)):
            continue
        if obstacle := _obstacle(op):
            remarks[op] = f"is not folded: {obstacle}"
        else:
            found.update({value.op: True for value in op.operands if value.op is not None and _bits(value)})
            found[op] = True
    foldings = [_judge(part, remarks) for part in connected(list(found))]
    return [folding for folding in foldings if folding.ops], remarks
