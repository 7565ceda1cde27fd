"""What a meaning gets while it is traced, in place of values that only a run knows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from rewright.define import Lanes
from rewright.ir import DYNAMIC, Type, i1, i64, integer_type
from rewright.semantics.running.budget import account
from rewright.semantics.running.definitions import cached, runs_as
from rewright.semantics.running.floats import Array
from rewright.semantics.running.native.wide import Wide
from rewright.semantics.running.numbers import Format, format_of

if TYPE_CHECKING:
    from rewright.semantics.running.native.tracing import Tracer

_FLOATS = ("f16", "bf16", "f32", "f64")
_OF_INTEGERS = ("ctlz", "cttz", "ctpop")
_OF_ONE_FLOAT = """ceil floor trunc round roundeven sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos
    atan sinh cosh tanh asinh acosh atanh erf erfc"""
_OTHER_OPERANDS = dict.fromkeys(_OF_ONE_FLOAT.split(), 0) | {"abs": 0, "copysign": 1, "pow": 1, "atan2": 1, "fma": 2}
_INT64 = range(-(2**63), 2**63)


class Untraceable(BaseException):
    """The meaning needs a real value, so numpy runs it. No `except Exception` in a meaning may catch this."""


def refuse(*_: object, **__: object) -> NoReturn:
    raise Untraceable


@cached
def register_format(type: Type) -> Format | None:
    """The format of a type whose values fit in a register."""
    type = runs_as(type)
    is_integer = (type.is_integer or type.is_index) and 0 < type.width <= 64
    return format_of(type) if is_integer or (type.is_float and str(type) in _FLOATS) else None


def element_format(type: Type) -> Format:
    return register_format(type.element) or refuse()


def bits_of(data: Array, format: Format) -> int:
    """One stored number as a register holds it."""
    if format.is_float:
        data = data.view("i8" if format.width == 64 else f"u{data.itemsize}")
    return int(data.item())


class Scalar(Lanes):
    """One lane, in a register. Each primitive adds an instruction."""

    def __init__(self, tracer: Tracer, format: Format, register: int, constant: int | None = None) -> None:
        self._tracer, self.format, self.register = tracer, format, register
        self._constant = constant

    @staticmethod
    def of(tracer: Tracer, value: Any, format: Format) -> Scalar:
        if type(value) is Integer:
            return value.lanes._cast(format.type)
        if type(value) is int and not format.is_float:
            half = 1 << format.width - 1
            bits = (value + half & format.mask) - half
        else:
            data = format.store(value)
            bits = refuse() if data.ndim else bits_of(data, format)
        return Scalar(tracer, format, tracer.code.constant(bits), bits)

    @property
    def type(self) -> Type:
        return self.format.type

    @property
    def width(self) -> int:
        return self.format.width

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def broadcast_to(self, shape: Sequence[int]) -> Scalar:
        return refuse() if len(shape) else self

    def like(self, value: Any, type: Type | None = None) -> Scalar:
        return Scalar.of(self._tracer, value, self.format if type is None else element_format(type))

    def operand(self, other: Any) -> int:
        """The register of a value that must be of this format."""
        if not issubclass(type(other), Lanes):
            return self.like(other).register
        return other.register if type(other) is Scalar and other.format.name == self.format.name else refuse()

    def _compute(self, name: str, format: Format, *operands: int) -> Scalar:
        return Scalar(self._tracer, format, self._tracer.compute(name, self.format.name, self.register, *operands))

    def _binary(self, name: str, other: Any, signed: bool = True) -> Scalar:
        return self._compute(name if signed else f"{name}_unsigned", self.format, self.operand(other))

    def _of_integers(self, name: str, other: Any, signed: bool = True) -> Scalar:
        return refuse() if self.format.is_float else self._binary(name, other, signed)

    def _bits(self) -> Scalar:
        return self.bitcast(integer_type(self.width))

    def __add__(self, other: Any) -> Scalar:
        return self._binary("add", other)

    def __sub__(self, other: Any) -> Scalar:
        return self._binary("sub", other)

    def __mul__(self, other: Any) -> Scalar:
        return self._binary("mul", other)

    def __truediv__(self, other: Any) -> Scalar:
        return self._binary("div", other) if self.format.is_float else refuse()

    def __neg__(self) -> Scalar:
        return (self._bits() ^ 1 << self.width - 1).bitcast(self.type) if self.format.is_float else self * -1

    def __and__(self, other: Any) -> Scalar:
        return self._of_integers("and", other)

    def __or__(self, other: Any) -> Scalar:
        return self._of_integers("or", other)

    def __xor__(self, other: Any) -> Scalar:
        return self._of_integers("xor", other)

    def __invert__(self) -> Scalar:
        return self ^ -1

    def __lshift__(self, other: Any) -> Scalar:
        return self._of_integers("shl", other)

    def shr(self, other: Any, signed: bool) -> Scalar:
        return self._of_integers("shr", other, signed)

    def div(self, other: Any, signed: bool) -> Scalar:
        return self._of_integers("div", other, signed)

    def rem(self, other: Any, signed: bool = True) -> Scalar:
        return self._binary("rem", other, signed or self.format.is_float)

    def high_product(self, other: Scalar) -> Scalar:
        """The upper half of the unsigned product."""
        return self._binary("mul_high", other)

    def eq(self, other: Any) -> Scalar:
        return self._compute("eq", format_of(i1), self.operand(other))

    def lt(self, other: Any, signed: bool = True) -> Scalar:
        name = "lt" if signed or self.format.is_float else "lt_unsigned"
        return self._compute(name, format_of(i1), self.operand(other))

    def select(self, then: Any, otherwise: Any) -> Scalar:
        return self._compute("select", then.format, then.register, then.operand(otherwise))

    def cast(self, type: Type, signed: bool = True) -> Any:
        if type.is_integer and 64 < type.width <= 128 and not self.format.is_float:
            return Wide.of(self, type, signed)
        return self._cast(type, signed)

    def _cast(self, type: Type, signed: bool = True) -> Scalar:
        source, target, tracer = self.format, element_format(type), self._tracer
        if source.name == target.name or (signed and not (source.is_float or target.is_float) and target.width == 64):
            return Scalar(tracer, target, self.register, self._constant)
        origin = account.get().origin() if source.is_float and not target.is_float else 0
        name = "cast" if signed else "cast_unsigned"
        return Scalar(tracer, target, tracer.compute(name, f"{source.name} {target.name}", self.register, origin))

    def bitcast(self, type: Type) -> Scalar:
        target = element_format(type)
        if target.width != self.width:
            refuse()
        if target.name == self.format.name:
            return self._cast(type)
        return Scalar(self._tracer, target, self._tracer.compute("bitcast", target.name, self.register))

    def apply(self, function: str, *others: Any) -> Scalar:
        if not self.format.is_float:
            return self._binary(function, self) if function in _OF_INTEGERS else refuse()
        # Rust links a cbrt of its own in place of the C library's, and they differ in the last bit of an f64.
        if _OTHER_OPERANDS.get(function) != len(others) or (function == "cbrt" and self.width == 64):
            refuse()
        operands = [self.operand(other) for other in others]
        if function in ("abs", "copysign"):
            sign = 1 << self.width - 1
            bits = self._bits() & sign - 1
            if operands:
                bits |= Scalar(self._tracer, self.format, operands[0])._bits() & sign
            return bits.bitcast(self.type)
        return self._compute(function, self.format, *(operands or [self.register]))

    def blurred(self, amount: Scalar) -> Scalar:
        return self._compute("blur", self.format, amount.register)

    def poison_if(self, condition: Any) -> Scalar:
        return self._compute("poison_if", self.format, condition.register, account.get().origin())

    def undefined_if(self, condition: Any) -> Scalar:
        self._tracer.emit(
            "require_false", condition.register, handler=lambda run: run.fail("undefined_if", self, condition)
        )
        return self

    def to_int(self, signed: bool = True) -> Any:
        if self.format.is_float:
            refuse()
        if self._constant is not None:
            return self._constant if signed else self._constant & self.format.mask
        self._tracer.emit("require_sound", self.register, handler=lambda run: run.fail("to_int", self))
        number = Integer(self._tracer, self.cast(i64, signed))
        return refuse() if not signed and self.width == 64 and number < 0 else number


class _Unknown:
    """Gives nothing away about itself, so that a meaning cannot take it for something else."""

    __class__ = property(refuse)
    __getattr__ = __str__ = __repr__ = __format__ = __hash__ = refuse


class Integer(_Unknown):
    """What `to_int` gives. A comparison splits the path, and a path on which it passes 64 bits is left to numpy."""

    def __init__(self, tracer: Tracer, lanes: Scalar) -> None:
        self._tracer, self.lanes = tracer, lanes

    def __bool__(self) -> bool:
        return self._tracer.decide(self.lanes.register)

    def _beside(self, other: Any) -> Scalar:
        if type(other) is Integer:
            return other.lanes
        return self.lanes.like(other) if type(other) is int and other in _INT64 else refuse()

    def _compare(self, name: str, left: Any, right: Any) -> bool:
        if any(type(side) is int and side not in _INT64 for side in (left, right)):
            left, right = (side if type(side) is int else 0 for side in (left, right))
            return bool(name == "lt" and left < right)
        return self._tracer.compare(name, self._beside(left).register, self._beside(right).register)

    def __eq__(self, other: object) -> bool:
        return self._compare("eq", self, other)

    def __lt__(self, other: Any) -> bool:
        return self._compare("lt", self, other)

    def __gt__(self, other: Any) -> bool:
        return self._compare("lt", other, self)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _unless(self, overflows: Scalar, result: Scalar) -> Integer:
        return refuse() if self._tracer.decide(overflows.register) else Integer(self._tracer, result)

    def __add__(self, other: Any) -> Integer:
        a, b = self.lanes, self._beside(other)
        total = a + b
        return self._unless(total.lt(a) ^ b.lt(0), total)

    def __sub__(self, other: Any) -> Integer:
        a, b = self.lanes, self._beside(other)
        difference = a - b
        return self._unless(a.lt(difference) ^ b.lt(0), difference)

    def __rsub__(self, other: Any) -> Integer:
        return Integer(self._tracer, self._beside(other)) - self

    def __neg__(self) -> Integer:
        return 0 - self

    def __mul__(self, other: Any) -> Integer:
        a, b = self.lanes, self._beside(other)
        product = a * b
        overflows = ~b.eq(0) & (~product.div(b, True).eq(a) | (b.eq(-1) & a.eq(_INT64.start)))
        return self._unless(overflows, product)

    __radd__, __rmul__ = __add__, __mul__


class Held(_Unknown):
    """Any value that fits no register, in a slot. It can be passed along, and if it is a memref, read and written."""

    def __init__(self, tracer: Tracer, type: Type, slot: int) -> None:
        self._tracer, self.held_type, self.slot = tracer, type, slot

    __bool__ = __eq__ = refuse

    def _memref(self) -> Type:
        type = self.held_type
        return type if type.is_memref and type.is_ranked else refuse()

    @property
    def shape(self) -> tuple[Any, ...]:
        tracer, sizes = self._tracer, list[Any](self._memref().shape)
        element_format(self.held_type)
        for axis, size in enumerate(sizes):
            if size == DYNAMIC:
                sizes[axis] = Integer(
                    tracer, Scalar(tracer, format_of(i64), tracer.compute("size", "", self.slot, axis))
                )
        return tuple(sizes)

    def _place(self, indices: Sequence[Any]) -> list[Scalar]:
        place = [at if type(at) is Scalar else Scalar.of(self._tracer, at, format_of(i64)) for at in indices]
        return place if len(place) == self._memref().rank else refuse()

    def load(self, indices: Sequence[Any] = ()) -> Scalar:
        place, format = self._place(indices), element_format(self.held_type)
        register = self._tracer.compute(
            "load",
            format.name,
            self.slot,
            *[at.register for at in place],
            handler=lambda run: run.fail("load", self, place),
        )
        return Scalar(self._tracer, format, register)

    def store(self, values: Any, indices: Sequence[Any] = ()) -> None:
        place, format = self._place(indices), element_format(self.held_type)
        if type(values) is not Scalar or values.format.name != format.name:
            refuse()
        self._tracer.has_acted = True
        self._tracer.emit(
            "store",
            values.register,
            self.slot,
            *[at.register for at in place],
            formats=format.name,
            handler=lambda run: run.fail("store", self, values, place),
        )


StandIn = Scalar | Held
