"""HEIR's rotations and layouts of the slots of a ciphertext. The dialect's attributes are kept as written."""

from rewright.dialects.tensor_ext import factoring, rules  # noqa: F401
from rewright.dialects.tensor_ext.layouts import (
    AssignLayout,
    BroadcastedReduce,
    ConvertLayout,
    Remap,
    RotateAndReduce,
    Unpack,
)
from rewright.dialects.tensor_ext.ops import Rotate

__all__ = ["AssignLayout", "BroadcastedReduce", "ConvertLayout", "Remap", "Rotate", "RotateAndReduce", "Unpack"]
