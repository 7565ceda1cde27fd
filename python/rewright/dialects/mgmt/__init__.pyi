# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.mgmt.ops import AdjustScale as _AdjustScale
from rewright.dialects.mgmt.ops import Bootstrap as _Bootstrap
from rewright.dialects.mgmt.ops import Init as _Init
from rewright.dialects.mgmt.ops import LevelReduce as _LevelReduce
from rewright.dialects.mgmt.ops import LevelReduceMin as _LevelReduceMin
from rewright.dialects.mgmt.ops import ModReduce as _ModReduce
from rewright.dialects.mgmt.ops import Relinearize as _Relinearize
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['AdjustScale', 'Bootstrap', 'Init', 'LevelReduce', 'LevelReduceMin', 'ModReduce', 'Relinearize']

class AdjustScale(_AdjustScale):
    def __new__(cls, /, input: Value | Op, id: int | Attribute, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Bootstrap(_Bootstrap):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Init(_Init):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class LevelReduce(_LevelReduce):
    def __new__(cls, /, input: Value | Op, level_to_drop: int | Attribute | None = 1, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class LevelReduceMin(_LevelReduceMin):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ModReduce(_ModReduce):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Relinearize(_Relinearize):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
