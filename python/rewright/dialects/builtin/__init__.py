"""The ops that every program may use."""

from rewright.dialects.builtin import loop_rules as loop_rules
from rewright.dialects.builtin import rules as rules
from rewright.dialects.builtin.loop_rules import drop_short_loop
from rewright.dialects.builtin.ops import Module, UnrealizedConversionCast

__all__ = ["Module", "UnrealizedConversionCast", "drop_short_loop"]
