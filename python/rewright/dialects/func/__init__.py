"""Functions and calls."""

from rewright.define import bytecode_encodings
from rewright.dialects.func import rules as rules
from rewright.dialects.func.ops import Call, CallIndirect, Constant, Func, Return

__all__ = ["Call", "CallIndirect", "Constant", "Func", "Return"]

bytecode_encodings("func", version=1)
