# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.builtin.loop_rules import drop_short_loop as drop_short_loop
from rewright.dialects.builtin.ops import Module as _Module
from rewright.dialects.builtin.ops import UnrealizedConversionCast as _UnrealizedConversionCast
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Module', 'UnrealizedConversionCast', 'drop_short_loop']

class Module(_Module):
    def __new__(cls, /, sym_name: str | Attribute | None = None, sym_visibility: str | Attribute | None = None, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class UnrealizedConversionCast(_UnrealizedConversionCast):
    def __new__(cls, /, inputs: Sequence[Value | Op] | Value | Op | None = (), *, outputs: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
