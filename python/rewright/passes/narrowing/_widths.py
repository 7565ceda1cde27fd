"""What the passes that narrow integers share: their list of widths, casts, and the figures of `--stats`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.dialects import arith, vector
from rewright.dialects.arith import IndexConversion
from rewright.ir import DYNAMIC, Error, Op, Type, Value
from rewright.rewrite import run_staged

Widths = tuple[int, ...]
"""The widths that may be used, narrowest first."""

IntegerCast = arith.Extension | arith.TruncI | IndexConversion

_WIDEST = (1 << 24) - 1
_NOMINAL_SIZE = 64


def checked_widths(widths: Sequence[int], pass_name: str) -> Widths:
    """The option `int-bitwidths-supported` in order, or an error that says what is wrong with it."""
    option = f"error: the option 'int-bitwidths-supported' of '{pass_name}'"
    if not widths:
        raise Error(f"{option} needs at least one width, as in int-bitwidths-supported=8,16,32")
    for width in widths:
        if not 0 < width <= _WIDEST:
            raise Error(f"{option} lists {width}, but a width must be from 1 to {_WIDEST}")
    return tuple(sorted(set(widths)))


def convert(value: Value, element: Type, signed: bool) -> Value:
    """An integer or index with another element type, by at most one cast."""
    old = value.type
    type = old.with_element(element)
    if type == old:
        return value
    if element.is_index or old.element.is_index:
        return (arith.IndexCast if signed else arith.IndexCastUI)(value, type=type).result
    if element.width < old.width:
        return arith.TruncI(value, type=type).result
    return (arith.ExtSI if signed else arith.ExtUI)(value, type=type).result


def is_integer_like(type: Type) -> bool:
    """Whether `arith` can compute on this type's elements as integers."""
    return (type.element.is_signless or type.element.is_index) and not type.is_memref


def lanes(type: Type) -> int:
    return math.prod([_NOMINAL_SIZE if size == DYNAMIC else size for size in type.shape])


def working_type(op: Op) -> Type | None:
    """The type at which an op of `arith`, `math` or `vector` computes on integers. Casts and constants do not."""
    if not op.results or isinstance(op, IntegerCast | arith.Constant):
        return None
    type = op.operands[0].type if isinstance(op, arith.CmpI | vector.Reduction) else op.results[0].type
    return type if is_integer_like(type) and op.name.startswith(("arith.", "math.", "vector.")) else None


def _count(module: Op) -> tuple[int, int]:
    bits = casts = 0
    for op in module.walk():
        if isinstance(op, IntegerCast):
            casts += 1
        elif (type := working_type(op)) is not None:
            bits += lanes(type) * type.width
    return bits, casts


def bit_work(module: Op) -> dict[str, int]:
    """What the integer arithmetic of a module costs."""
    bits, casts = run_staged(_count, module)
    return {"lanes x bits": bits, "casts": casts}
