"""The functions of `operator`."""

from __future__ import annotations

from typing import Any


class Operator:
    add = staticmethod(lambda a, b, /: a + b)
    sub = staticmethod(lambda a, b, /: a - b)
    mul = staticmethod(lambda a, b, /: a * b)
    truediv = staticmethod(lambda a, b, /: a / b)
    floordiv = staticmethod(lambda a, b, /: a // b)
    mod = staticmethod(lambda a, b, /: a % b)
    and_ = staticmethod(lambda a, b, /: a & b)
    or_ = staticmethod(lambda a, b, /: a | b)
    xor = staticmethod(lambda a, b, /: a ^ b)
    lshift = staticmethod(lambda a, b, /: a << b)
    rshift = staticmethod(lambda a, b, /: a >> b)
    eq = staticmethod(lambda a, b, /: a == b)
    ne = staticmethod(lambda a, b, /: a != b)
    lt = staticmethod(lambda a, b, /: a < b)
    le = staticmethod(lambda a, b, /: a <= b)
    gt = staticmethod(lambda a, b, /: a > b)
    ge = staticmethod(lambda a, b, /: a >= b)
    neg = staticmethod(lambda a, /: -a)
    invert = staticmethod(lambda a, /: ~a)
    not_ = staticmethod(lambda a, /: not a)

    @staticmethod
    def itemgetter(first: Any, /, *others: Any) -> Any:
        return lambda items: tuple(items[key] for key in (first, *others)) if others else items[first]
