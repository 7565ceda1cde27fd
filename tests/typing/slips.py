"""What mypy must accept, and what it must refuse: it checks this file, and reports an `ignore` that is not needed."""

from typing import assert_type

from rewright.define import DialectType, IntAttr, Operand, Parameter, Pure, Result, UnitAttr, variadic
from rewright.dialects import arith, func, linalg, scf
from rewright.ir import Attribute, Op, Value, i8
from rewright.staging import require


class Crate(DialectType, name="typing.crate"):
    size = Parameter("integer")
    content = Parameter()


class HasSource(Op):
    source = Operand()


class Pick(Pure, HasSource, name="typing.pick"):
    row = IntAttr()
    indices = variadic(Operand())
    stride = IntAttr(default=1)
    checked = UnitAttr()
    result = Result()


def built_in(x: Value, call: func.Call) -> func.Func:
    assert_type(arith.AddI(x, arith.MulI(x, rhs=x)), arith.AddI)
    scf.For(x, x, x, [x])
    linalg.Conv2DNhwcHwcf([x, x], [x])
    arith.AddI(*call.operands)
    arith.AddI(operands=call.operands, type=i8)
    arith.AddI(x)  # type: ignore[call-arg]
    arith.AddI(x, 1)  # type: ignore[arg-type]
    arith.AddI(x, x, flags=())  # type: ignore[call-arg]
    return call.function


def own(x: Value) -> None:
    assert_type(Pick(x, 1, [x], checked=True, type=Crate(2, content=i8)), Pick)
    Pick(x)  # type: ignore[call-arg]
    Pick(1, 1)  # type: ignore[arg-type]
    Pick(x, 1, strides=2)  # type: ignore[call-arg]
    Crate(i8, 2)  # type: ignore[arg-type]


def narrowed(x: Value) -> None:
    literal, op = x.literal, x.op
    if x.is_used:
        require(literal is not None and isinstance(op, Pick))
        assert_type(literal, Attribute)
        assert_type(op, Pick)
    assert_type(literal, Attribute | None)
    assert_type(require(x.literal), Attribute)
