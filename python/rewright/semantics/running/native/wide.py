"""Integers of 65 to 128 bits inside a meaning, such as the full product that tells whether an `index` overflows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rewright.define import Lanes
from rewright.ir import Type, i64, integer_type

if TYPE_CHECKING:
    from rewright.semantics.running.native.stand_ins import Scalar


class Wide(Lanes):
    """The low 64 bits, and the rest. It has the primitives that products need; any other hands the op to numpy."""

    def __init__(self, low: Scalar, high: Scalar) -> None:
        self._low, self._high = low, high

    @staticmethod
    def of(narrow: Scalar, type: Type, signed: bool) -> Wide:
        low = narrow.cast(i64, signed)
        return Wide(low, low.shr(64, signed).cast(integer_type(type.width - 64)))

    @property
    def type(self) -> Type:
        return integer_type(self.width)

    @property
    def width(self) -> int:
        return 64 + self._high.width

    def __mul__(self, other: Any) -> Wide:
        upper = self._high.type
        crossed = self._high * other._low.cast(upper) + self._low.cast(upper) * other._high
        return Wide(self._low * other._low, self._low.high_product(other._low).cast(upper) + crossed)

    def eq(self, other: Any) -> Scalar:
        return self._low.eq(other._low) & self._high.eq(other._high)

    def shr(self, other: Any, signed: bool) -> Wide:
        if other not in range(65):
            raise NotImplementedError
        high = self._high.cast(i64, signed)
        return Wide(self._low.shr(other, False) | high << 64 - other, high.shr(other, signed).cast(self._high.type))

    def cast(self, type: Type, signed: bool = True) -> Any:
        if type.is_float or type.width > 64:
            raise NotImplementedError
        return self._low.cast(type)
