# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.ml_program.ops import Func as _Func
from rewright.dialects.ml_program.ops import Global as _Global
from rewright.dialects.ml_program.ops import GlobalLoad as _GlobalLoad
from rewright.dialects.ml_program.ops import GlobalLoadConst as _GlobalLoadConst
from rewright.dialects.ml_program.ops import GlobalLoadGraph as _GlobalLoadGraph
from rewright.dialects.ml_program.ops import GlobalStore as _GlobalStore
from rewright.dialects.ml_program.ops import GlobalStoreGraph as _GlobalStoreGraph
from rewright.dialects.ml_program.ops import Output as _Output
from rewright.dialects.ml_program.ops import Return as _Return
from rewright.dialects.ml_program.ops import Subgraph as _Subgraph
from rewright.dialects.ml_program.ops import Token as _Token
from rewright.dialects.ml_program.ops import TokenType as TokenType
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Func', 'Global', 'GlobalLoad', 'GlobalLoadConst', 'GlobalLoadGraph', 'GlobalStore', 'GlobalStoreGraph', 'Output', 'Return', 'Subgraph', 'Token', 'TokenType']

class Func(_Func):
    def __new__(cls, /, sym_name: str | Attribute, function_type: Type | Attribute, sym_visibility: str | Attribute | None = None, arg_attrs: Sequence[Any] | Attribute | None = None, res_attrs: Sequence[Any] | Attribute | None = None, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Global(_Global):
    def __new__(cls, /, sym_name: str | Attribute, value_type: Type | Attribute, is_mutable: bool | Attribute | None = False, value: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = None, sym_visibility: str | Attribute | None = None, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class GlobalLoad(_GlobalLoad):
    def __new__(cls, /, symbol: Attribute | float | str | Sequence[Any] | Mapping[str, Any], *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def definition(self) -> Global: 'The global that it names, in the nearest symbol table that has one.'
class GlobalLoadConst(_GlobalLoadConst):
    def __new__(cls, /, symbol: Attribute | float | str | Sequence[Any] | Mapping[str, Any], *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def definition(self) -> Global: 'The global that it names, in the nearest symbol table that has one.'
class GlobalLoadGraph(_GlobalLoadGraph):
    def __new__(cls, /, symbol: Attribute | float | str | Sequence[Any] | Mapping[str, Any], consume_tokens: Sequence[Value | Op] | Value | Op | None = (), *, result: Type | None = None, produce_token: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def definition(self) -> Global: 'The global that it names, in the nearest symbol table that has one.'
class GlobalStore(_GlobalStore):
    def __new__(cls, /, symbol: Attribute | float | str | Sequence[Any] | Mapping[str, Any], value: Value | Op, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def definition(self) -> Global: 'The global that it names, in the nearest symbol table that has one.'
class GlobalStoreGraph(_GlobalStoreGraph):
    def __new__(cls, /, symbol: Attribute | float | str | Sequence[Any] | Mapping[str, Any], value: Value | Op, consume_tokens: Sequence[Value | Op] | Value | Op | None = (), *, produce_token: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
    @property
    def definition(self) -> Global: 'The global that it names, in the nearest symbol table that has one.'
class Output(_Output):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Return(_Return):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Subgraph(_Subgraph):
    def __new__(cls, /, sym_name: str | Attribute, function_type: Type | Attribute, sym_visibility: str | Attribute | None = None, arg_attrs: Sequence[Any] | Attribute | None = None, res_attrs: Sequence[Any] | Attribute | None = None, *, body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Token(_Token):
    def __new__(cls, /, *, token: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
