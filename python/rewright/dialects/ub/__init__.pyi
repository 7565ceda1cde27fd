# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.ub.ops import Poison as _Poison
from rewright.dialects.ub.ops import Unreachable as _Unreachable
from rewright.ir import Attribute, Type
from typing import Any, Self

__all__ = ['Poison', 'Unreachable']

class Poison(_Poison):
    def __new__(cls, /, value: Attribute | float | str | Sequence[Any] | Mapping[str, Any] | None = ..., *, result: Type | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Unreachable(_Unreachable):
    def __new__(cls, /, *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
