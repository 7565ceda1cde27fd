# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.quant.casts import DequantizeCast as _DequantizeCast
from rewright.dialects.quant.casts import QuantizeCast as _QuantizeCast
from rewright.dialects.quant.casts import StorageCast as _StorageCast
from rewright.dialects.quant.types import AnyType as AnyType
from rewright.dialects.quant.types import CalibratedType as CalibratedType
from rewright.dialects.quant.types import QuantizedType as QuantizedType
from rewright.dialects.quant.types import UniformType as UniformType
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['AnyType', 'CalibratedType', 'DequantizeCast', 'QuantizeCast', 'QuantizedType', 'StorageCast', 'UniformType']

class DequantizeCast(_DequantizeCast):
    def __new__(cls, /, input: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class QuantizeCast(_QuantizeCast):
    def __new__(cls, /, input: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class StorageCast(_StorageCast):
    def __new__(cls, /, input: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
