# Generated from the definitions by `make stubs`. Do not edit.

from collections.abc import Mapping, Sequence
from rewright.dialects.hls.ops import Node as _Node
from rewright.dialects.hls.ops import Output as _Output
from rewright.ir import Attribute, Op, Region, Type, Value
from typing import Any, Self

__all__ = ['Node', 'Output', 'enclose']

def enclose(ops: Sequence[Op]) -> Node | None: 'A new node around ops of one block, in the place of the first. None if it cannot `absorb` them.'
class Node(_Node):
    def __new__(cls, /, *, outputs: Sequence[Type] | Type | None = (), body: Region | None = None, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
class Output(_Output):
    def __new__(cls, /, values: Sequence[Value | Op] | Value | Op | None = (), *, type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None) -> Self: ...
