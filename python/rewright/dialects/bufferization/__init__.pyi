# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.bufferization.ops import AllocTensor as _AllocTensor
from rewright.dialects.bufferization.ops import Clone as _Clone
from rewright.dialects.bufferization.ops import Dealloc as _Dealloc
from rewright.dialects.bufferization.ops import DeallocTensor as _DeallocTensor
from rewright.dialects.bufferization.ops import MaterializeInDestination as _MaterializeInDestination
from rewright.dialects.bufferization.ops import ToBuffer as _ToBuffer
from rewright.dialects.bufferization.ops import ToTensor as _ToTensor
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['AllocTensor', 'Clone', 'Dealloc', 'DeallocTensor', 'MaterializeInDestination', 'ToBuffer', 'ToTensor']

class AllocTensor(_AllocTensor):
    def __new__(cls, /, dynamic_sizes: Sequence[Value | Op] | Value | Op | None = (), copy: Value | Op | None = None, size_hint: Value | Op | None = None, memory_space: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Clone(_Clone):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Dealloc(_Dealloc):
    def __new__(cls, /, memrefs: Sequence[Value | Op] | Value | Op | None = (), conditions: Sequence[Value | Op] | Value | Op | None = (), retained: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DeallocTensor(_DeallocTensor):
    def __new__(cls, /, tensor: Value | Op, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaterializeInDestination(_MaterializeInDestination):
    def __new__(cls, /, source: Value | Op, dest: Value | Op, restrict: bool | Attribute | None = False, writable: bool | Attribute | None = False, *, results: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ToBuffer(_ToBuffer):
    def __new__(cls, /, tensor: Value | Op, read_only: bool | Attribute | None = False, *, buffer: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ToTensor(_ToTensor):
    def __new__(cls, /, buffer: Value | Op, restrict: bool | Attribute | None = False, writable: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
