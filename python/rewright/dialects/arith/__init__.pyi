# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Iterable, Mapping, Sequence
from rewright.dialects.arith.cast_rules import CAST_RULES as CAST_RULES
from rewright.dialects.arith.casts import Bitcast as _Bitcast
from rewright.dialects.arith.casts import Cast as Cast
from rewright.dialects.arith.casts import ExtF as _ExtF
from rewright.dialects.arith.casts import ExtSI as _ExtSI
from rewright.dialects.arith.casts import ExtUI as _ExtUI
from rewright.dialects.arith.casts import Extension as Extension
from rewright.dialects.arith.casts import FPToSI as _FPToSI
from rewright.dialects.arith.casts import FPToUI as _FPToUI
from rewright.dialects.arith.casts import IndexCast as _IndexCast
from rewright.dialects.arith.casts import IndexCastUI as _IndexCastUI
from rewright.dialects.arith.casts import IndexConversion as IndexConversion
from rewright.dialects.arith.casts import IntToFloat as IntToFloat
from rewright.dialects.arith.casts import SIToFP as _SIToFP
from rewright.dialects.arith.casts import ScalingExtF as _ScalingExtF
from rewright.dialects.arith.casts import ScalingTruncF as _ScalingTruncF
from rewright.dialects.arith.casts import TruncF as _TruncF
from rewright.dialects.arith.casts import TruncI as _TruncI
from rewright.dialects.arith.casts import UIToFP as _UIToFP
from rewright.dialects.arith.casts import to_index as to_index
from rewright.dialects.arith.casts import verify_same_shape as verify_same_shape
from rewright.dialects.arith.comparisons import CmpF as _CmpF
from rewright.dialects.arith.comparisons import CmpI as _CmpI
from rewright.dialects.arith.comparisons import Select as _Select
from rewright.dialects.arith.constants import Constant as _Constant
from rewright.dialects.arith.constants import as_signed as as_signed
from rewright.dialects.arith.constants import as_unsigned as as_unsigned
from rewright.dialects.arith.constants import constant as constant
from rewright.dialects.arith.constants import has_constants as has_constants
from rewright.dialects.arith.constants import is_exactly as is_exactly
from rewright.dialects.arith.constants import signed_max as signed_max
from rewright.dialects.arith.constants import signed_min as signed_min
from rewright.dialects.arith.flags import FASTMATH as FASTMATH
from rewright.dialects.arith.flags import FASTMATH_SYNTAX as FASTMATH_SYNTAX
from rewright.dialects.arith.flags import FastMath as FastMath
from rewright.dialects.arith.flags import Overflowing as Overflowing
from rewright.dialects.arith.flags import is_infinite as is_infinite
from rewright.dialects.arith.flags import is_nan as is_nan
from rewright.dialects.arith.floats import AddF as _AddF
from rewright.dialects.arith.floats import DivF as _DivF
from rewright.dialects.arith.floats import FloatBinary as FloatBinary
from rewright.dialects.arith.floats import FloatUnary as FloatUnary
from rewright.dialects.arith.floats import MaxNumF as _MaxNumF
from rewright.dialects.arith.floats import MaximumF as _MaximumF
from rewright.dialects.arith.floats import MinNumF as _MinNumF
from rewright.dialects.arith.floats import MinimumF as _MinimumF
from rewright.dialects.arith.floats import MulF as _MulF
from rewright.dialects.arith.floats import NegF as _NegF
from rewright.dialects.arith.floats import RemF as _RemF
from rewright.dialects.arith.floats import SubF as _SubF
from rewright.dialects.arith.floats import float_extremum as float_extremum
from rewright.dialects.arith.floats import fraction_bits as fraction_bits
from rewright.dialects.arith.integer_rules import CONSTANT_RULES as CONSTANT_RULES
from rewright.dialects.arith.integers import AddI as _AddI
from rewright.dialects.arith.integers import AddUIExtended as _AddUIExtended
from rewright.dialects.arith.integers import AndI as _AndI
from rewright.dialects.arith.integers import CeilDivSI as _CeilDivSI
from rewright.dialects.arith.integers import CeilDivUI as _CeilDivUI
from rewright.dialects.arith.integers import DivSI as _DivSI
from rewright.dialects.arith.integers import DivUI as _DivUI
from rewright.dialects.arith.integers import Division as Division
from rewright.dialects.arith.integers import FloorDivSI as _FloorDivSI
from rewright.dialects.arith.integers import IntBinary as IntBinary
from rewright.dialects.arith.integers import IntExtremum as IntExtremum
from rewright.dialects.arith.integers import MaxSI as _MaxSI
from rewright.dialects.arith.integers import MaxUI as _MaxUI
from rewright.dialects.arith.integers import MinSI as _MinSI
from rewright.dialects.arith.integers import MinUI as _MinUI
from rewright.dialects.arith.integers import MulI as _MulI
from rewright.dialects.arith.integers import MulSIExtended as _MulSIExtended
from rewright.dialects.arith.integers import MulUIExtended as _MulUIExtended
from rewright.dialects.arith.integers import OrI as _OrI
from rewright.dialects.arith.integers import RemSI as _RemSI
from rewright.dialects.arith.integers import RemUI as _RemUI
from rewright.dialects.arith.integers import RightShift as RightShift
from rewright.dialects.arith.integers import ShLI as _ShLI
from rewright.dialects.arith.integers import ShRSI as _ShRSI
from rewright.dialects.arith.integers import ShRUI as _ShRUI
from rewright.dialects.arith.integers import SubI as _SubI
from rewright.dialects.arith.integers import XOrI as _XOrI
from rewright.ir import Attribute, Op, Type, Value
from typing import Any, Self

__all__ = ['CAST_RULES', 'CONSTANT_RULES', 'FASTMATH', 'AddF', 'AddI', 'AddUIExtended', 'AndI', 'Bitcast', 'Cast', 'CeilDivSI', 'CeilDivUI', 'CmpF', 'CmpI', 'Constant', 'DivF', 'DivSI', 'DivUI', 'Division', 'ExtF', 'ExtSI', 'ExtUI', 'Extension', 'FPToSI', 'FPToUI', 'FastMath', 'FloatBinary', 'FloatUnary', 'FloorDivSI', 'IndexCast', 'IndexCastUI', 'IndexConversion', 'IntBinary', 'IntExtremum', 'IntToFloat', 'MaxNumF', 'MaxSI', 'MaxUI', 'MaximumF', 'MinNumF', 'MinSI', 'MinUI', 'MinimumF', 'MulF', 'MulI', 'MulSIExtended', 'MulUIExtended', 'NegF', 'OrI', 'Overflowing', 'RemF', 'RemSI', 'RemUI', 'RightShift', 'SIToFP', 'ScalingExtF', 'ScalingTruncF', 'Select', 'ShLI', 'ShRSI', 'ShRUI', 'SubF', 'SubI', 'TruncF', 'TruncI', 'UIToFP', 'XOrI', 'as_signed', 'as_unsigned', 'constant', 'has_constants', 'signed_max', 'signed_min']

class AddF(_AddF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class AddI(_AddI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, overflow: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class AddUIExtended(_AddUIExtended):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, sum: Type | None = None, overflow: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class AndI(_AndI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Bitcast(_Bitcast):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CeilDivSI(_CeilDivSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CeilDivUI(_CeilDivUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CmpF(_CmpF):
    def __new__(cls, /, predicate: str | Attribute, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CmpI(_CmpI):
    def __new__(cls, /, predicate: str | Attribute, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Constant(_Constant):
    def __new__(cls, /, value: Attribute | float | str | Sequence[Any] | Mapping[str, Any], *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DivF(_DivF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DivSI(_DivSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, exact: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class DivUI(_DivUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, exact: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExtF(_ExtF):
    def __new__(cls, /, operand: Value | Op, fastmath: Iterable[str] | Attribute | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExtSI(_ExtSI):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExtUI(_ExtUI):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class FPToSI(_FPToSI):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class FPToUI(_FPToUI):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class FloorDivSI(_FloorDivSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class IndexCast(_IndexCast):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class IndexCastUI(_IndexCastUI):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaxNumF(_MaxNumF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaxSI(_MaxSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaxUI(_MaxUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MaximumF(_MaximumF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinNumF(_MinNumF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinSI(_MinSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinUI(_MinUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MinimumF(_MinimumF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MulF(_MulF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MulI(_MulI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, overflow: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MulSIExtended(_MulSIExtended):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, low: Type | None = None, high: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class MulUIExtended(_MulUIExtended):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, low: Type | None = None, high: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class NegF(_NegF):
    def __new__(cls, /, operand: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class OrI(_OrI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RemF(_RemF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RemSI(_RemSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class RemUI(_RemUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class SIToFP(_SIToFP):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ScalingExtF(_ScalingExtF):
    def __new__(cls, /, operand: Value | Op, scale: Value | Op, fastmath: Iterable[str] | Attribute | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ScalingTruncF(_ScalingTruncF):
    def __new__(cls, /, operand: Value | Op, scale: Value | Op, roundingmode: str | Attribute | None = None, fastmath: Iterable[str] | Attribute | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Select(_Select):
    def __new__(cls, /, condition: Value | Op, true_value: Value | Op, false_value: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ShLI(_ShLI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, overflow: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ShRSI(_ShRSI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, exact: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ShRUI(_ShRUI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, exact: bool | Attribute | None = False, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class SubF(_SubF):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, fastmath: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class SubI(_SubI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, overflow: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class TruncF(_TruncF):
    def __new__(cls, /, operand: Value | Op, roundingmode: str | Attribute | None = None, fastmath: Iterable[str] | Attribute | None = None, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class TruncI(_TruncI):
    def __new__(cls, /, operand: Value | Op, overflow: Iterable[str] | Attribute | None = (), *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class UIToFP(_UIToFP):
    def __new__(cls, /, operand: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class XOrI(_XOrI):
    def __new__(cls, /, lhs: Value | Op, rhs: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
