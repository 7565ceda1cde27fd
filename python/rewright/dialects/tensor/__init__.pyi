# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.tensor.elements import Dim as _Dim
from rewright.dialects.tensor.elements import Empty as _Empty
from rewright.dialects.tensor.elements import Extract as _Extract
from rewright.dialects.tensor.elements import FromElements as _FromElements
from rewright.dialects.tensor.elements import Generate as _Generate
from rewright.dialects.tensor.elements import Insert as _Insert
from rewright.dialects.tensor.elements import Rank as _Rank
from rewright.dialects.tensor.elements import Splat as _Splat
from rewright.dialects.tensor.elements import Yield as _Yield
from rewright.dialects.tensor.elements import dimension as dimension
from rewright.dialects.tensor.gathers import Gather as _Gather
from rewright.dialects.tensor.gathers import Scatter as _Scatter
from rewright.dialects.tensor.reshapes import Bitcast as _Bitcast
from rewright.dialects.tensor.reshapes import Cast as _Cast
from rewright.dialects.tensor.reshapes import CollapseShape as _CollapseShape
from rewright.dialects.tensor.reshapes import Concat as _Concat
from rewright.dialects.tensor.reshapes import ExpandShape as _ExpandShape
from rewright.dialects.tensor.reshapes import Reshape as _Reshape
from rewright.dialects.tensor.slices import ExtractSlice as _ExtractSlice
from rewright.dialects.tensor.slices import InsertSlice as _InsertSlice
from rewright.dialects.tensor.slices import Pad as _Pad
from rewright.dialects.tensor.slices import ParallelInsertSlice as _ParallelInsertSlice
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self, overload

__all__ = ['Bitcast', 'Cast', 'CollapseShape', 'Concat', 'Dim', 'Empty', 'ExpandShape', 'Extract', 'ExtractSlice', 'FromElements', 'Gather', 'Generate', 'Insert', 'InsertSlice', 'Pad', 'ParallelInsertSlice', 'Rank', 'Reshape', 'Scatter', 'Splat', 'Yield', 'dimension']

class Bitcast(_Bitcast):
    def __new__(cls, /, source: Value | Op, *, dest: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Cast(_Cast):
    def __new__(cls, /, source: Value | Op, *, dest: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CollapseShape(_CollapseShape):
    def __new__(cls, /, src: Value | Op, reassociation: Sequence[Any] | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Concat(_Concat):
    def __new__(cls, /, dim: int | Attribute, inputs: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Dim(_Dim):
    def __new__(cls, /, source: Value | Op, index: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Empty(_Empty):
    def __new__(cls, /, dynamic_sizes: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExpandShape(_ExpandShape):
    @overload
    def __new__(cls, /, src: Value | Op, reassociation: Sequence[Any] | Attribute, output_shape: Sequence[Value | Op] | Value | Op | None, static_output_shape: Sequence[int] | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, src: Value | Op, reassociation: Sequence[Any] | Attribute, output_shape: Sequence[Value | Op] | Value | Op | None = (), *, static_output_shape: Sequence[int] | Attribute, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Extract(_Extract):
    def __new__(cls, /, tensor: Value | Op, indices: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExtractSlice(_ExtractSlice):
    @overload
    def __new__(cls, /, source: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None, sizes: Sequence[Value | Op] | Value | Op | None, strides: Sequence[Value | Op] | Value | Op | None, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, source: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None = (), sizes: Sequence[Value | Op] | Value | Op | None = (), strides: Sequence[Value | Op] | Value | Op | None = (), *, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class FromElements(_FromElements):
    def __new__(cls, /, elements: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Gather(_Gather):
    def __new__(cls, /, source: Value | Op, indices: Value | Op, gather_dims: Sequence[int] | Attribute, unique: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Generate(_Generate):
    def __new__(cls, /, dynamic_extents: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Insert(_Insert):
    def __new__(cls, /, scalar: Value | Op, dest: Value | Op, indices: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class InsertSlice(_InsertSlice):
    @overload
    def __new__(cls, /, source: Value | Op, dest: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None, sizes: Sequence[Value | Op] | Value | Op | None, strides: Sequence[Value | Op] | Value | Op | None, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, source: Value | Op, dest: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None = (), sizes: Sequence[Value | Op] | Value | Op | None = (), strides: Sequence[Value | Op] | Value | Op | None = (), *, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Pad(_Pad):
    @overload
    def __new__(cls, /, source: Value | Op, low: Sequence[Value | Op] | Value | Op | None, high: Sequence[Value | Op] | Value | Op | None, static_low: Sequence[int] | Attribute, static_high: Sequence[int] | Attribute, nofold: bool | Attribute | None = False, *, result: Type | None = None, region: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, source: Value | Op, low: Sequence[Value | Op] | Value | Op | None = (), high: Sequence[Value | Op] | Value | Op | None = (), *, static_low: Sequence[int] | Attribute, static_high: Sequence[int] | Attribute, nofold: bool | Attribute | None = False, result: Type | None = None, region: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ParallelInsertSlice(_ParallelInsertSlice):
    @overload
    def __new__(cls, /, source: Value | Op, dest: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None, sizes: Sequence[Value | Op] | Value | Op | None, strides: Sequence[Value | Op] | Value | Op | None, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, source: Value | Op, dest: Value | Op, offsets: Sequence[Value | Op] | Value | Op | None = (), sizes: Sequence[Value | Op] | Value | Op | None = (), strides: Sequence[Value | Op] | Value | Op | None = (), *, static_offsets: Sequence[int] | Attribute, static_sizes: Sequence[int] | Attribute, static_strides: Sequence[int] | Attribute, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Rank(_Rank):
    def __new__(cls, /, tensor: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Reshape(_Reshape):
    def __new__(cls, /, source: Value | Op, shape: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Scatter(_Scatter):
    def __new__(cls, /, source: Value | Op, dest: Value | Op, indices: Value | Op, scatter_dims: Sequence[int] | Attribute, unique: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Splat(_Splat):
    def __new__(cls, /, input: Value | Op, dynamic_sizes: Sequence[Value | Op] | Value | Op | None = (), *, aggregate: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Yield(_Yield):
    def __new__(cls, /, value: Value | Op, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
