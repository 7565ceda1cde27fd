"""Branches between the blocks of a region."""

from rewright.dialects.cf import rules as rules
from rewright.dialects.cf.ops import Assert, Br, CondBr, Switch

__all__ = ["Assert", "Br", "CondBr", "Switch"]
