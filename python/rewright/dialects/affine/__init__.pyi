# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.affine.access import DmaStart as _DmaStart
from rewright.dialects.affine.access import DmaWait as _DmaWait
from rewright.dialects.affine.access import Load as _Load
from rewright.dialects.affine.access import Prefetch as _Prefetch
from rewright.dialects.affine.access import Store as _Store
from rewright.dialects.affine.access import VectorLoad as _VectorLoad
from rewright.dialects.affine.access import VectorStore as _VectorStore
from rewright.dialects.affine.control import For as _For
from rewright.dialects.affine.control import If as _If
from rewright.dialects.affine.control import Parallel as _Parallel
from rewright.dialects.affine.control import Yield as _Yield
from rewright.dialects.affine.expressions import evaluate as evaluate
from rewright.dialects.affine.expressions import expand as expand
from rewright.dialects.affine.indices import Apply as _Apply
from rewright.dialects.affine.indices import DelinearizeIndex as _DelinearizeIndex
from rewright.dialects.affine.indices import LinearizeIndex as _LinearizeIndex
from rewright.dialects.affine.indices import Max as _Max
from rewright.dialects.affine.indices import Min as _Min
from rewright.dialects.affine.operands import is_top_level as is_top_level
from rewright.dialects.affine.operands import is_valid_dim as is_valid_dim
from rewright.dialects.affine.operands import is_valid_symbol as is_valid_symbol
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self, overload

__all__ = ['Apply', 'DelinearizeIndex', 'DmaStart', 'DmaWait', 'For', 'If', 'LinearizeIndex', 'Load', 'Max', 'Min', 'Parallel', 'Prefetch', 'Store', 'VectorLoad', 'VectorStore', 'Yield', 'evaluate', 'expand', 'is_top_level', 'is_valid_dim', 'is_valid_symbol']

class Apply(_Apply):
    def __new__(cls, /, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DelinearizeIndex(_DelinearizeIndex):
    @overload
    def __new__(cls, /, linear_index: Value | Op, dynamic_basis: Sequence[Value | Op] | Value | Op | None, static_basis: Sequence[int] | Attribute, *, multi_index: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, linear_index: Value | Op, dynamic_basis: Sequence[Value | Op] | Value | Op | None = (), *, static_basis: Sequence[int] | Attribute, multi_index: Sequence[Type] | Type | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DmaStart(_DmaStart):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DmaWait(_DmaWait):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class For(_For):
    @overload
    def __new__(cls, /, lower_bound_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], lower_bound_operands: Sequence[Value | Op] | Value | Op | None, upper_bound_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bound_operands: Sequence[Value | Op] | Value | Op | None, step: int | Attribute, inits: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, lower_bound_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], lower_bound_operands: Sequence[Value | Op] | Value | Op | None = (), *, upper_bound_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bound_operands: Sequence[Value | Op] | Value | Op | None = (), step: int | Attribute, inits: Sequence[Value | Op] | Value | Op | None = (), results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class If(_If):
    def __new__(cls, /, condition: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), then_region: Region | None = None, else_region: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class LinearizeIndex(_LinearizeIndex):
    @overload
    def __new__(cls, /, multi_index: Sequence[Value | Op] | Value | Op | None, dynamic_basis: Sequence[Value | Op] | Value | Op | None, static_basis: Sequence[int] | Attribute, disjoint: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, multi_index: Sequence[Value | Op] | Value | Op | None = (), dynamic_basis: Sequence[Value | Op] | Value | Op | None = (), *, static_basis: Sequence[int] | Attribute, disjoint: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = None, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Load(_Load):
    def __new__(cls, /, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Max(_Max):
    def __new__(cls, /, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Min(_Min):
    def __new__(cls, /, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Parallel(_Parallel):
    @overload
    def __new__(cls, /, lower_bounds_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], lower_bounds_groups: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bounds_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bounds_groups: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None, steps: Sequence[int] | Attribute, reductions: Sequence[int] | Attribute, *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, lower_bounds_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], lower_bounds_groups: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bounds_map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], upper_bounds_groups: Attribute | float | str | Sequence[Any] | Mapping[str, Any], operands: Sequence[Value | Op] | Value | Op | None = (), *, steps: Sequence[int] | Attribute, reductions: Sequence[int] | Attribute, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Prefetch(_Prefetch):
    @overload
    def __new__(cls, /, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None, is_write: bool | Attribute, locality_hint: int | Attribute, is_data_cache: bool | Attribute, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None = (), *, is_write: bool | Attribute, locality_hint: int | Attribute, is_data_cache: bool | Attribute, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Store(_Store):
    def __new__(cls, /, value: Value | Op, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class VectorLoad(_VectorLoad):
    def __new__(cls, /, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class VectorStore(_VectorStore):
    def __new__(cls, /, value: Value | Op, memref: Value | Op, map: Attribute | float | str | Sequence[Any] | Mapping[str, Any], indices: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Yield(_Yield):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
