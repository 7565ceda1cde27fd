# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.cf.ops import Assert as _Assert
from rewright.dialects.cf.ops import Br as _Br
from rewright.dialects.cf.ops import CondBr as _CondBr
from rewright.dialects.cf.ops import Switch as _Switch
from rewright.ir import Attribute, Block, Op, Type, Value
from typing import Any, Self, overload

__all__ = ['Assert', 'Br', 'CondBr', 'Switch']

class Assert(_Assert):
    def __new__(cls, /, arg: Value | Op, msg: str | Attribute, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Br(_Br):
    def __new__(cls, /, dest: Block, dest_operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class CondBr(_CondBr):
    @overload
    def __new__(cls, /, condition: Value | Op, true_dest: Block, true_dest_operands: Sequence[Value | Op] | Value | Op | None, false_dest: Block, false_dest_operands: Sequence[Value | Op] | Value | Op | None = (), branch_weights: Sequence[int] | Attribute | None = None, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, condition: Value | Op, true_dest: Block, true_dest_operands: Sequence[Value | Op] | Value | Op | None = (), *, false_dest: Block, false_dest_operands: Sequence[Value | Op] | Value | Op | None = (), branch_weights: Sequence[int] | Attribute | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Switch(_Switch):
    @overload
    def __new__(cls, /, flag: Value | Op, default_destination: Block, default_operands: Sequence[Value | Op] | Value | Op | None, case_values: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None, case_destinations: Sequence[Block] | Block | None, case_operands: Sequence[Value | Op] | Value | Op | None, case_operand_segments: Sequence[int] | Attribute, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, flag: Value | Op, default_destination: Block, default_operands: Sequence[Value | Op] | Value | Op | None = (), case_values: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = None, case_destinations: Sequence[Block] | Block | None = (), case_operands: Sequence[Value | Op] | Value | Op | None = (), *, case_operand_segments: Sequence[int] | Attribute, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
