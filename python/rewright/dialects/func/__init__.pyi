# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.func.ops import Call as _Call
from rewright.dialects.func.ops import CallIndirect as _CallIndirect
from rewright.dialects.func.ops import Constant as _Constant
from rewright.dialects.func.ops import Func as _Func
from rewright.dialects.func.ops import Return as _Return
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Call', 'CallIndirect', 'Constant', 'Func', 'Return']

class Call(_Call):
    def __new__(cls, /, callee: str | Op | Attribute, operands: Sequence[Value | Op] | Value | Op | None = (), arg_attrs: Sequence[Any] | Attribute | None = None, res_attrs: Sequence[Any] | Attribute | None = None, no_inline: bool | Attribute | None = False, *, results: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def function(self) -> Func: 'The function that it calls.'
class CallIndirect(_CallIndirect):
    def __new__(cls, /, callee: Value | Op, callee_operands: Sequence[Value | Op] | Value | Op | None = (), arg_attrs: Sequence[Any] | Attribute | None = None, res_attrs: Sequence[Any] | Attribute | None = None, *, results: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Constant(_Constant):
    def __new__(cls, /, value: str | Op | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def function(self) -> Func: 'The function that it names.'
class Func(_Func):
    def __new__(cls, /, sym_name: str | Attribute, function_type: Type | Attribute, sym_visibility: str | Attribute | None = None, arg_attrs: Sequence[Any] | Attribute | None = None, res_attrs: Sequence[Any] | Attribute | None = None, no_inline: bool | Attribute | None = False, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Return(_Return):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
