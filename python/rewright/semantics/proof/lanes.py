"""Lanes of terms, and the evaluator that runs meanings on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from rewright.define import Lanes
from rewright.define.lanes import Outside
from rewright.ir import Attribute, Op, Type, i1, index
from rewright.semantics.errors import CannotRun, Stop, UndefinedBehaviour
from rewright.semantics.proof import terms
from rewright.semantics.proof.integers import bits_of
from rewright.semantics.proof.paths import current
from rewright.semantics.proof.terms import FALSE, TRUE, Term
from rewright.semantics.running.floats import Array
from rewright.semantics.running.interpreter import Interpreter
from rewright.semantics.running.numbers import NotUniform, Numbers, format_of, joint_shape

IEEE_FORMATS = {"f8E5M2": "5 3", "f16": "5 11", "bf16": "8 8", "f32": "8 24", "f64": "11 53"}
"""The bits of the exponent and of the significand."""
_WIDEST_TABLE = 4
_ROUNDINGS = {"ceil": "RTP", "floor": "RTN", "trunc": "RTZ", "round": "RNA", "roundeven": "RNE"}


def each(function: Callable[..., Any], *arrays: Any) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def _to_float(type: Type) -> str:
    if str(type) not in IEEE_FORMATS:
        raise Stop(CannotRun, f"works on {type}, which z3 lacks")
    return f"(_ to_fp {IEEE_FORMATS[str(type)]})"


def _float_form(form: str, type: Type) -> str:
    """A form whose arguments are read as floats."""
    return form.replace("{}", f"({_to_float(type)} {{}})")


def sign_and_size(bits: Term) -> tuple[Term, Term]:
    """A float's first bit, and the others. A negation leaves those the same term, which spares z3 most of its work."""
    if bits.form == "(bvxor {} {})" and bits.arguments[1].value == 1 << bits.width - 1:
        sign, size = sign_and_size(bits.arguments[0])
        return terms.invert(sign), size
    if bits.form == "(concat {} {})":
        return bits.arguments[0], bits.arguments[1]
    return terms.less(bits, terms.constant(0, bits.width), True), terms.resize(bits, bits.width - 1, False)


def infinity(type: Type) -> Term:
    """The size of an infinity. Those of NaNs are greater."""
    _to_float(type)
    fraction = int(IEEE_FORMATS[str(type)].split()[1]) - 1
    return terms.constant(-1 << fraction, type.width - 1)


def _is_nan(type: Type, bits: Term) -> Term:
    return terms.less(infinity(type), sign_and_size(bits)[1], False)


def _rank(bits: Term) -> Term:
    """A signed number that orders floats as they compare. Tests on bits cost z3 far less than those on floats."""
    sign, size = sign_and_size(bits)
    size = terms.resize(size, bits.width, False)
    return terms.select(sign, terms.binary("bvsub", terms.constant(0, bits.width), size), size)


def identical(type: Type, a: Term, b: Term) -> Term:
    """Whether two lanes cannot be told apart. All NaNs are alike."""
    if not type.is_float or a is b:
        return terms.equal(a, b)
    return terms.either(
        terms.all_of(map(terms.equal, sign_and_size(a), sign_and_size(b))),
        terms.both(_is_nan(type, a), _is_nan(type, b)),
    )


def _float_arithmetic(name: str, type: Type, a: Term, b: Term) -> Term:
    form, width = f"(fp.to_ieee_bv {_float_form(f'(fp.{name} RNE {{}} {{}})', type)})", type.width
    (sign_a, size_a), (sign_b, size_b) = sign_and_size(a), sign_and_size(b)
    if name in ("mul", "div"):
        result = terms.make(form, width, *(terms.resize(size, width, False) for size in (size_a, size_b)))
        sign = terms.invert(terms.equal(sign_a, sign_b))
        return terms.make("(concat {} {})", width, sign, terms.resize(result, width - 1, False))
    if name == "sub" and a is b:
        is_finite = terms.less(size_a, infinity(type), False)
        return terms.select(is_finite, terms.constant(0, width), terms.constant(-1, width))
    return terms.make(form, width, a, b)


class Symbols(Lanes):
    """For each lane a term, and the condition under which it is poison. Run-time indices split the path."""

    def __init__(self, type: Type, data: Any, poison: Any = FALSE) -> None:
        self._type = type.element
        self.data, self.poison = np.asarray(data, object), np.asarray(poison, object)
        if self.data.shape != self.poison.shape:
            self.data, self.poison = np.broadcast_arrays(self.data, self.poison)

    @staticmethod
    def of(values: Any, type: Type) -> Symbols:
        format = format_of(type)
        if format.is_float:
            values = format.store(values).view(f"u{format.dtype.itemsize}")
        return Symbols(type, each(lambda value: bits_of(value, format.width), np.asarray(values, object)))

    @staticmethod
    def all_poison(type: Type, shape: Sequence[int]) -> Symbols:
        return Symbols(type, np.full(shape, terms.constant(0, format_of(type).width), object), TRUE)

    @property
    def type(self) -> Type:
        return self._type

    @property
    def width(self) -> int:
        return self._type.width

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    def like(self, value: float, type: Type | None = None) -> Symbols:
        return Symbols.of(value, type or self._type)

    def _operand(self, other: Lanes | float) -> Symbols:
        if not isinstance(other, Symbols):
            return self.like(other)  # type: ignore[arg-type]
        if other.width != self.width:
            raise TypeError(f"one operand has elements of {self.type}, and the other of {other.type}")
        joint_shape(self.shape, other.shape)
        return other

    def _map(self, type: Type, function: Callable[..., Term], *others: Lanes | float) -> Symbols:
        operands, poison = [self._operand(other) for other in others], self.poison
        for operand in operands:
            poison = each(terms.either, poison, operand.poison)
        return Symbols(type, each(function, self.data, *(operand.data for operand in operands)), poison)

    def _float(self, form: str, *others: Lanes | float, type: Type | None = None) -> Symbols:
        type, form = type or self._type, f"(fp.to_ieee_bv {_float_form(form, self._type)})"
        return self._map(type, lambda *lanes: terms.make(form, type.width, *lanes), *others)

    def _float_test(self, form: str, *others: Lanes | float) -> Symbols:
        form = _float_form(form, self._type)
        return self._map(i1, lambda *lanes: terms.test(form, *lanes), *others)

    def _binary(self, name: str, other: Lanes | float) -> Symbols:
        if self._type.is_float:
            return self._map(self._type, partial(_float_arithmetic, name, self._type), other)
        return self._map(self._type, lambda a, b: terms.binary(f"bv{name}", a, b), other)

    def __add__(self, other: Lanes | float) -> Symbols:
        return self._binary("add", other)

    def __sub__(self, other: Lanes | float) -> Symbols:
        return self._binary("sub", other)

    def __mul__(self, other: Lanes | float) -> Symbols:
        return self._binary("mul", other)

    def __truediv__(self, other: Lanes | float) -> Symbols:
        return self._binary("div", other)

    def __neg__(self) -> Symbols:
        if not self._type.is_float:
            return self.like(0) - self
        sign = terms.constant(1 << self.width - 1, self.width)
        return self._map(self._type, lambda lane: terms.binary("bvxor", lane, sign))

    def __and__(self, other: Lanes | float) -> Symbols:
        return self._binary("and", other)

    def __or__(self, other: Lanes | float) -> Symbols:
        return self._binary("or", other)

    def __xor__(self, other: Lanes | float) -> Symbols:
        return self._binary("xor", other)

    def __invert__(self) -> Symbols:
        return self._map(self._type, terms.invert)

    def __lshift__(self, other: Lanes | float) -> Symbols:
        return self._binary("shl", other)

    def shr(self, other: Lanes | float, signed: bool) -> Symbols:
        return self._binary("ashr" if signed else "lshr", other)

    def _divide(self, name: str, other: Lanes | float) -> Symbols:
        zero = terms.constant(0, self.width)
        return self._map(
            self._type, lambda a, b: terms.select(terms.equal(b, zero), zero, terms.binary(name, a, b)), other
        )

    def div(self, other: Lanes | float, signed: bool) -> Symbols:
        return self._divide("bvsdiv" if signed else "bvudiv", other)

    def rem(self, other: Lanes | float, signed: bool = True) -> Symbols:
        if self._type.is_float:
            return self.apply("fmod", self._operand(other))
        return self._divide("bvsrem" if signed else "bvurem", other)

    def _ordered(self, relation: Callable[[Term, Term], Term], other: Lanes | float) -> Symbols:
        def holds(a: Term, b: Term) -> Term:
            has_nan = terms.either(_is_nan(self._type, a), _is_nan(self._type, b))
            return terms.both(terms.invert(has_nan), relation(_rank(a), _rank(b)))

        return self._map(i1, holds, other)

    def eq(self, other: Lanes | float) -> Symbols:
        return self._ordered(terms.equal, other) if self._type.is_float else self._map(i1, terms.equal, other)

    def lt(self, other: Lanes | float, signed: bool = True) -> Symbols:
        if self._type.is_float:
            return self._ordered(partial(terms.less, signed=True), other)
        return self._map(i1, lambda a, b: terms.less(a, b, signed), other)

    def select(self, then: Lanes, otherwise: Lanes) -> Symbols:
        assert isinstance(then, Symbols)
        otherwise = then._operand(otherwise)
        joint_shape(self.shape, joint_shape(then.shape, otherwise.shape))
        poison = each(terms.either, self.poison, each(terms.select, self.data, then.poison, otherwise.poison))
        return Symbols(then.type, each(terms.select, self.data, then.data, otherwise.data), poison)

    def cast(self, type: Type, signed: bool = True) -> Symbols:
        type, width = type.element, type.width
        if not self._type.is_float:
            if not type.is_float:
                return self._map(type, lambda lane: terms.resize(lane, width, signed))
            form = f"(fp.to_ieee_bv ({_to_float(type)} RNE {{}}))"
            if self.width <= _WIDEST_TABLE:
                return self._map(type, partial(_looked_up, type, signed))
            return self._map(type, lambda lane: terms.make(form, width, terms.resize(lane, lane.width + 1, signed)))
        if type.is_float:
            return self._map(type, partial(_converted, self._type, type))
        whole = "((_ to_fp 15 113) RNE (fp.roundToIntegral RTZ {}))"
        limit = 1 << width - signed
        low, high = (
            f"((_ to_fp 15 113) RNE {bound})" for bound in (f"(- {limit}.0)" if signed else "0.0", f"{limit}.0")
        )
        fits = self._float_test(f"(and (fp.geq {whole} {low}) (fp.lt {whole} {high}))", self)
        form = _float_form(f"((_ fp.to_{'s' if signed else 'u'}bv {width}) RTZ {{}})", self._type)
        return self._map(type, lambda lane: terms.make(form, width, lane)).poison_if(~fits)

    def bitcast(self, type: Type) -> Symbols:
        if type.width != self.width:
            raise TypeError(f"{self.type} and {type.element} differ in width")
        return Symbols(type, self.data, self.poison)

    def apply(self, function: str, *others: Lanes) -> Symbols:
        type, width = self._type, self.width
        if not type.is_float:
            return self._map(type, lambda lane: terms.count_bits(function, lane))
        if function in _ROUNDINGS:
            return self._float(f"(fp.roundToIntegral {_ROUNDINGS[function]} {{}})")
        if function not in ("abs", "copysign"):
            return self._map(type, lambda *lanes: terms.unknown(f"{function} {type}", width, *lanes), *others)
        sign = terms.constant(1 << width - 1, width)
        size = self._map(type, lambda lane: terms.binary("bvand", lane, terms.invert(sign)))
        return (
            size._map(type, lambda a, b: terms.either(a, terms.binary("bvand", b, sign)), *others) if others else size
        )

    def poison_if(self, condition: Lanes) -> Symbols:
        assert isinstance(condition, Symbols)
        joint_shape(self.shape, condition.shape)
        poison = each(terms.either, self.poison, each(terms.either, condition.data, condition.poison))
        return Symbols(self._type, self.data, poison)

    def undefined_if(self, condition: Lanes) -> Symbols:
        assert isinstance(condition, Symbols)
        path = current.get()
        if 0 not in self.shape:
            path.undefined = terms.any_of([path.undefined, *condition.data.flat, *condition.poison.flat])
        return self

    def move(self, function: Callable[..., Any], *others: Lanes) -> Symbols:
        parts: list[Any] = [self, *others]
        return Symbols(self._type, function(*(part.data for part in parts)), function(*(part.poison for part in parts)))

    def broadcast_to(self, shape: Sequence[int]) -> Symbols:
        if joint_shape(self.shape, tuple(shape)) != tuple(shape):
            raise Stop(UndefinedBehaviour, f"cannot broadcast the shape {list(self.shape)} to {list(shape)}")
        return self if self.shape == shape else self.move(lambda array: np.broadcast_to(array, shape))

    def _position(self, size: int, outside: Outside, term: Term, poison: Term) -> int:
        """An index in bounds, or -1."""
        path, wide = current.get(), terms.resize(term, max(term.width, 64), True)
        if not path.decide(poison) and path.decide(terms.less(wide, terms.constant(size, wide.width), False)):
            return path.below(wide, size)
        if outside == "undefined":
            raise Stop(UndefinedBehaviour, "has an index out of bounds")
        return -1

    def _locate(self, indices: Sequence[Lanes | int], outside: Outside) -> tuple[tuple[Array, ...], Array]:
        key, bad = [], np.zeros((), bool)
        for size, given in zip(self.shape, indices):
            lanes = given if isinstance(given, Symbols) else Symbols.of(given, index)
            pairs = zip(lanes.data.flat, lanes.poison.flat)
            key.append(np.array([self._position(size, outside, *pair) for pair in pairs], int).reshape(lanes.shape))
            bad = bad | (key[-1] < 0)
        return tuple(part if part.ndim else part.item() for part in key), np.asarray(bad)

    def take(self, indices: Sequence[Lanes | int], outside: Outside = "undefined") -> Lanes:
        key, bad = self._locate(indices, outside)
        rest = self.shape[len(key) :]
        if bad.all():
            return Symbols.all_poison(self._type, bad.shape + rest)
        return self[key].poison_if(Symbols.of(bad.reshape(bad.shape + (1,) * len(rest)), i1))

    def put(self, indices: Sequence[Lanes | int], values: Lanes, outside: Outside = "undefined") -> Lanes:
        key, bad = self._locate(indices, outside)
        return Symbols.all_poison(self._type, self.shape) if bad.any() else self.updated(key, values)

    def roll(self, shift: Lanes | int, axis: int = -1) -> Symbols:
        shift = shift if isinstance(shift, Symbols) else Symbols.of(shift, index)
        size = max(self.shape[axis], 1)
        amount = current.get().below(terms.residue(shift.data.item(), size), size)
        return self.move(lambda array: np.roll(array, -amount, axis)).undefined_if(Symbols(i1, FALSE, shift.poison))

    def to_int(self, signed: bool = True) -> int:
        if self.data.size != 1:
            raise NotUniform
        path, term = current.get(), self.data.item()
        if path.decide(self.poison.item()):
            raise Stop(UndefinedBehaviour, "depends on poison")
        return path.size(term if signed else terms.resize(term, term.width + 1, False))

    def to_numpy(self, signed: bool = True) -> NoReturn:
        raise Stop(CannotRun, "has a `meaning` method that only numpy can run")


_widenings: dict[str, Type] = {}
"""The forms that convert a float without rounding, and the type that each starts from."""


def _converted(old: Type, new: Type, lane: Term) -> Term:
    """A float in another type. A step that lost nothing is passed over, as z3 is slow to find that it may be."""
    if lane.form in _widenings and lane.form.startswith(f"(fp.to_ieee_bv ({_to_float(old)} "):
        old, lane = _widenings[lane.form], lane.arguments[0]
    if old == new:
        return lane
    form = f"(fp.to_ieee_bv ({_to_float(new)} RNE ({_to_float(old)} {{}})))"
    if all(int(a) <= int(b) for a, b in zip(*(IEEE_FORMATS[str(type)].split() for type in (old, new)))):
        _widenings[form] = old
    return terms.make(form, new.width, lane)


def _looked_up(type: Type, signed: bool, lane: Term) -> Term:
    """A narrow integer as a float."""
    numbers = [terms.as_signed(bits, lane.width) if signed else bits for bits in range(1 << lane.width)]
    result, *others = Symbols.of(numbers, type).data
    for bits, other in enumerate(others, 1):
        result = terms.select(terms.equal(lane, terms.constant(bits, lane.width)), other, result)
    return result  # type: ignore[no-any-return]


class SymbolicEvaluator(Interpreter):
    keeps_values = True

    def constant(self, value: Attribute) -> Lanes:
        if isinstance(lanes := getattr(value, "lanes", None), Symbols):
            return lanes
        numbers = super().constant(value)
        assert isinstance(numbers, Numbers)
        return Symbols.of(numbers.full_data(), numbers.type)

    def lanes(self, values: ArrayLike, type: Type) -> Symbols:
        return Symbols.of(values, type)

    def poison(self, type: Type, shape: Sequence[int] = ()) -> Symbols:
        return Symbols.all_poison(type, shape)

    def buffer(self, contents: Lanes, owner: Op | None = None) -> NoReturn:
        self.unsupported("works on memory, which the prover does not model")
