"""The ways to combine two values that reductions and atomic updates name."""

from __future__ import annotations

import math

from rewright.define import Lanes
from rewright.dialects import arith

ATOMIC_KINDS = (
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
    "minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
)  # fmt: skip
"""As memref and affine spell them, in the order of their numbers. The functions here take vector's spellings too."""

_FINITE_ENDS = {
    "f8E4M3FN": (-448.0, 448.0),
    "f8E4M3FNUZ": (-240.0, 240.0),
    "f8E4M3B11FNUZ": (-30.0, 30.0),
    "f8E5M2FNUZ": (-57344.0, 57344.0),
    "f8E8M0FNU": (2.0**-127, 2.0**127),
}
"""The floats in which an infinity would become NaN."""


def combine(kind: str, old: Lanes, new: Lanes) -> Lanes:
    if kind.startswith(("min", "max")):
        if kind.endswith("f"):
            return arith.float_extremum(old, new, kind.startswith("max"), not kind.endswith("numf"))
        less = old.lt(new, kind[3] == "s")
        return less.select(new, old) if kind.startswith("max") else less.select(old, new)
    if kind.startswith(("add", "mul")):
        return old + new if kind.startswith("add") else old * new
    if kind == "assign":
        return new
    return old & new if kind.startswith("and") else old | new if kind.startswith("or") else old ^ new


def neutral(kind: str, like: Lanes) -> Lanes:
    """The scalar, of the type of some lanes, that `combine` leaves any value as it is with."""
    if kind.startswith(("min", "max")) and kind.endswith("f"):
        least, greatest = _FINITE_ENDS.get(str(like.type), (-math.inf, math.inf))
        return like.like(math.nan if kind.endswith("numf") else greatest if kind.startswith("min") else least)
    if kind.startswith(("mins", "maxs")):
        return like.like(arith.signed_max(like.width) if kind.startswith("min") else arith.signed_min(like.width))
    if kind.startswith("add") and like.type.is_float:
        return like.like(-0.0)
    return like.like(1 if kind.startswith("mul") else -1 if kind.startswith(("and", "minu")) else 0)
