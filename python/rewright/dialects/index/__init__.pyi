# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.index.ops import Add as _Add
from rewright.dialects.index.ops import And as _And
from rewright.dialects.index.ops import BoolConstant as _BoolConstant
from rewright.dialects.index.ops import CastS as _CastS
from rewright.dialects.index.ops import CastU as _CastU
from rewright.dialects.index.ops import CeilDivS as _CeilDivS
from rewright.dialects.index.ops import CeilDivU as _CeilDivU
from rewright.dialects.index.ops import Cmp as _Cmp
from rewright.dialects.index.ops import Constant as _Constant
from rewright.dialects.index.ops import DivS as _DivS
from rewright.dialects.index.ops import DivU as _DivU
from rewright.dialects.index.ops import FloorDivS as _FloorDivS
from rewright.dialects.index.ops import MaxS as _MaxS
from rewright.dialects.index.ops import MaxU as _MaxU
from rewright.dialects.index.ops import MinS as _MinS
from rewright.dialects.index.ops import MinU as _MinU
from rewright.dialects.index.ops import Mul as _Mul
from rewright.dialects.index.ops import Or as _Or
from rewright.dialects.index.ops import Predicate as Predicate
from rewright.dialects.index.ops import RemS as _RemS
from rewright.dialects.index.ops import RemU as _RemU
from rewright.dialects.index.ops import Shl as _Shl
from rewright.dialects.index.ops import ShrS as _ShrS
from rewright.dialects.index.ops import ShrU as _ShrU
from rewright.dialects.index.ops import SizeOf as _SizeOf
from rewright.dialects.index.ops import Sub as _Sub
from rewright.dialects.index.ops import XOr as _XOr
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['Add', 'And', 'BoolConstant', 'CastS', 'CastU', 'CeilDivS', 'CeilDivU', 'Cmp', 'Constant', 'DivS', 'DivU', 'FloorDivS', 'MaxS', 'MaxU', 'MinS', 'MinU', 'Mul', 'Or', 'Predicate', 'RemS', 'RemU', 'Shl', 'ShrS', 'ShrU', 'SizeOf', 'Sub', 'XOr']

class Add(_Add):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class And(_And):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class BoolConstant(_BoolConstant):
    def __new__(cls, /, value: bool | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CastS(_CastS):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CastU(_CastU):
    def __new__(cls, /, input: Value | Op, *, output: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CeilDivS(_CeilDivS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CeilDivU(_CeilDivU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Cmp(_Cmp):
    def __new__(cls, /, pred: Attribute | float | str | Sequence[Any] | Mapping[str, Any], lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Constant(_Constant):
    def __new__(cls, /, value: int | Attribute, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DivS(_DivS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DivU(_DivU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class FloorDivS(_FloorDivS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaxS(_MaxS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaxU(_MaxU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinS(_MinS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinU(_MinU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Mul(_Mul):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Or(_Or):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RemS(_RemS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RemU(_RemU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Shl(_Shl):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ShrS(_ShrS):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ShrU(_ShrU):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class SizeOf(_SizeOf):
    def __new__(cls, /, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Sub(_Sub):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class XOr(_XOr):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
