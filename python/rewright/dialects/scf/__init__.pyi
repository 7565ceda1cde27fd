# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.scf.parallel import Forall as _Forall
from rewright.dialects.scf.parallel import InParallel as _InParallel
from rewright.dialects.scf.parallel import Parallel as _Parallel
from rewright.dialects.scf.parallel import Reduce as _Reduce
from rewright.dialects.scf.parallel import ReduceReturn as _ReduceReturn
from rewright.dialects.scf.sequential import Condition as _Condition
from rewright.dialects.scf.sequential import ExecuteRegion as _ExecuteRegion
from rewright.dialects.scf.sequential import For as _For
from rewright.dialects.scf.sequential import If as _If
from rewright.dialects.scf.sequential import IndexSwitch as _IndexSwitch
from rewright.dialects.scf.sequential import While as _While
from rewright.dialects.scf.sequential import Yield as _Yield
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self, overload

__all__ = ['Condition', 'ExecuteRegion', 'For', 'Forall', 'If', 'InParallel', 'IndexSwitch', 'Parallel', 'Reduce', 'ReduceReturn', 'While', 'Yield']

class Condition(_Condition):
    def __new__(cls, /, condition: Value | Op, args: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ExecuteRegion(_ExecuteRegion):
    def __new__(cls, /, no_inline: bool | Attribute | None = False, *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class For(_For):
    def __new__(cls, /, lower_bound: Value | Op, upper_bound: Value | Op, step: Value | Op, init_args: Sequence[Value | Op] | Value | Op | None = (), unsigned_cmp: bool | Attribute | None = False, *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Forall(_Forall):
    @overload
    def __new__(cls, /, dynamic_lower_bound: Sequence[Value | Op] | Value | Op | None, dynamic_upper_bound: Sequence[Value | Op] | Value | Op | None, dynamic_step: Sequence[Value | Op] | Value | Op | None, static_lower_bound: Sequence[int] | Attribute, static_upper_bound: Sequence[int] | Attribute, static_step: Sequence[int] | Attribute, outputs: Sequence[Value | Op] | Value | Op | None = (), mapping: Sequence[Any] | Attribute | None = None, *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @overload
    def __new__(cls, /, dynamic_lower_bound: Sequence[Value | Op] | Value | Op | None = (), dynamic_upper_bound: Sequence[Value | Op] | Value | Op | None = (), dynamic_step: Sequence[Value | Op] | Value | Op | None = (), *, static_lower_bound: Sequence[int] | Attribute, static_upper_bound: Sequence[int] | Attribute, static_step: Sequence[int] | Attribute, outputs: Sequence[Value | Op] | Value | Op | None = (), mapping: Sequence[Any] | Attribute | None = None, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class If(_If):
    def __new__(cls, /, condition: Value | Op, *, results: Sequence[Type] | Type | None = (), then_region: Region | None = None, else_region: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class InParallel(_InParallel):
    def __new__(cls, /, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class IndexSwitch(_IndexSwitch):
    def __new__(cls, /, arg: Value | Op, cases: Sequence[int] | Attribute, *, results: Sequence[Type] | Type | None = (), default_region: Region | None = None, case_regions: Sequence[Region] | Region | int | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Parallel(_Parallel):
    def __new__(cls, /, lower_bound: Sequence[Value | Op] | Value | Op | None = (), upper_bound: Sequence[Value | Op] | Value | Op | None = (), step: Sequence[Value | Op] | Value | Op | None = (), init_vals: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Reduce(_Reduce):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, reductions: Sequence[Region] | Region | int | None = (), type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class ReduceReturn(_ReduceReturn):
    def __new__(cls, /, value: Value | Op, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class While(_While):
    def __new__(cls, /, inits: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), before: Region | None = None, after: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Yield(_Yield):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
