# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.builtin import loop_rules as loop_rules
from rewright.dialects.builtin import rules as rules
from rewright.dialects.builtin.ops import Module as _Module
from rewright.dialects.builtin.ops import UnrealizedConversionCast as _UnrealizedConversionCast
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Module', 'UnrealizedConversionCast']

class Module(_Module):
    def __new__(cls, /, sym_name: str | Attribute | None = None, sym_visibility: str | Attribute | None = None, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class UnrealizedConversionCast(_UnrealizedConversionCast):
    def __new__(cls, /, inputs: Sequence[Value | Op] | Value | Op | None = (), *, outputs: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
