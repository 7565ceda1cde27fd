# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.secret.ops import Cast as _Cast
from rewright.dialects.secret.ops import Conceal as _Conceal
from rewright.dialects.secret.ops import Generic as _Generic
from rewright.dialects.secret.ops import Reveal as _Reveal
from rewright.dialects.secret.ops import Secret as Secret
from rewright.dialects.secret.ops import Separator as _Separator
from rewright.dialects.secret.ops import Yield as _Yield
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Cast', 'Conceal', 'Generic', 'Reveal', 'Secret', 'Separator', 'Yield']

class Cast(_Cast):
    def __new__(cls, /, input: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Conceal(_Conceal):
    def __new__(cls, /, cleartext: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Generic(_Generic):
    def __new__(cls, /, inputs: Sequence[Value | Op] | Value | Op | None = (), *, results: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Reveal(_Reveal):
    def __new__(cls, /, input: Value | Op, *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Separator(_Separator):
    def __new__(cls, /, inputs: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Yield(_Yield):
    def __new__(cls, /, operands: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
