# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.math_ext.ops import Sigmoid as _Sigmoid
from rewright.dialects.math_ext.ops import Sign as _Sign
from rewright.dialects.math_ext.ops import Softmax as _Softmax
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['Sigmoid', 'Sign', 'Softmax']

class Sigmoid(_Sigmoid):
    def __new__(cls, /, value: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Sign(_Sign):
    def __new__(cls, /, value: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Softmax(_Softmax):
    def __new__(cls, /, value: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
