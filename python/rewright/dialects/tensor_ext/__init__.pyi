# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.tensor_ext.layouts import AssignLayout as _AssignLayout
from rewright.dialects.tensor_ext.layouts import BroadcastedReduce as _BroadcastedReduce
from rewright.dialects.tensor_ext.layouts import ConvertLayout as _ConvertLayout
from rewright.dialects.tensor_ext.layouts import Remap as _Remap
from rewright.dialects.tensor_ext.layouts import RotateAndReduce as _RotateAndReduce
from rewright.dialects.tensor_ext.layouts import Unpack as _Unpack
from rewright.dialects.tensor_ext.ops import Rotate as _Rotate
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self, overload

__all__ = ['AssignLayout', 'BroadcastedReduce', 'ConvertLayout', 'Remap', 'Rotate', 'RotateAndReduce', 'Unpack']

class AssignLayout(_AssignLayout):
    def __new__(cls, /, value: Value | Op, layout: Attribute | float | str | Sequence[Any] | Mapping[str, Any], domain_schedule: Sequence[int] | Attribute | None = (), *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class BroadcastedReduce(_BroadcastedReduce):
    def __new__(cls, /, tensor: Value | Op, dimension: int | Attribute, reduce_op: str | Attribute | None = None, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ConvertLayout(_ConvertLayout):
    def __new__(cls, /, value: Value | Op, from_layout: Attribute | float | str | Sequence[Any] | Mapping[str, Any], to_layout: Attribute | float | str | Sequence[Any] | Mapping[str, Any], domain_schedule: Sequence[int] | Attribute | None = (), atomic: bool | Attribute | None = False, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Remap(_Remap):
    def __new__(cls, /, input: Value | Op, permutation: Attribute | float | str | Sequence[Any] | Mapping[str, Any], *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Rotate(_Rotate):
    def __new__(cls, /, tensor: Value | Op, shift: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RotateAndReduce(_RotateAndReduce):
    @overload
    def __new__(cls, /, tensor: Value | Op, plaintexts: Value | Op | None, period: int | Attribute, steps: int | Attribute, reduce_op: str | Attribute | None = None, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, tensor: Value | Op, plaintexts: Value | Op | None = None, *, period: int | Attribute, steps: int | Attribute, reduce_op: str | Attribute | None = None, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Unpack(_Unpack):
    def __new__(cls, /, value: Value | Op, layout: Attribute | float | str | Sequence[Any] | Mapping[str, Any], *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
