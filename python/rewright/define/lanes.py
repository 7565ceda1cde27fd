"""The primitives that an op's `meaning` is written in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from rewright import _core
from rewright.ir import Type
from rewright.ir.primitive import primitive

if TYPE_CHECKING:
    from numpy.typing import NDArray

Outside = Literal["undefined", "poison"]
"""What an index that is out of bounds, or poison, leads to."""


@_core.bind
class Lanes:
    """The elements of a scalar, vector or tensor: bit-vectors or floats, each of which may be poison.

    One meaning is read three ways: by the VM to fold constants, by numpy to run programs, and by z3 to
    prove rules. It may branch on the op's types and attributes, but never on lanes: use `select`.
    Integers wrap, floats round to nearest even, and conditions are lanes of i1. A Python number on the
    right of an operator takes the type of the left side. Poison spreads from operands to results.
    Shapes broadcast as in numpy. The members from `shape` on are not for `Elementwise` ops.
    """

    @property
    @primitive
    def type(self) -> Type:
        """The element type."""

    @property
    @primitive
    def width(self) -> int:
        """The element type's width."""

    @primitive
    def like(self, value: float, type: Type | None = None) -> Lanes:
        """A constant of this element type, or of `type`."""

    @primitive
    def __add__(self, other: Lanes | float) -> Lanes:
        """The sum."""

    @primitive
    def __sub__(self, other: Lanes | float) -> Lanes:
        """The difference."""

    @primitive
    def __mul__(self, other: Lanes | float) -> Lanes:
        """The product."""

    @primitive
    def __truediv__(self, other: Lanes | float) -> Lanes:
        """The quotient of floats."""

    @primitive
    def __neg__(self) -> Lanes:
        """The negation."""

    @primitive
    def __and__(self, other: Lanes | float) -> Lanes:
        """Bitwise and."""

    @primitive
    def __or__(self, other: Lanes | float) -> Lanes:
        """Bitwise or."""

    @primitive
    def __xor__(self, other: Lanes | float) -> Lanes:
        """Bitwise exclusive or."""

    @primitive
    def __invert__(self) -> Lanes:
        """Bitwise not."""

    @primitive
    def __lshift__(self, other: Lanes | float) -> Lanes:
        """A left shift. The amount is unsigned, and from the width up gives 0."""

    @primitive
    def shr(self, other: Lanes | float, signed: bool) -> Lanes:
        """A right shift. The amount is unsigned, and from the width up shifts everything out."""

    @primitive
    def div(self, other: Lanes | float, signed: bool) -> Lanes:
        """The integer quotient, rounded toward zero. It wraps, and is 0 for a divisor of 0."""

    @primitive
    def rem(self, other: Lanes | float, signed: bool = True) -> Lanes:
        """The remainder, with the dividend's sign. For integers it is 0 for a divisor of 0."""

    @primitive
    def eq(self, other: Lanes | float) -> Lanes:
        """Whether they are equal. NaN equals nothing."""

    @primitive
    def lt(self, other: Lanes | float, signed: bool = True) -> Lanes:
        """Whether this is less. NaN is neither less nor greater."""

    @primitive
    def select(self, then: Lanes, otherwise: Lanes) -> Lanes:
        """Chooses by this condition. Poison in the side not chosen does not spread."""

    @primitive
    def cast(self, type: Type, signed: bool = True) -> Lanes:
        """Converts to another element type, with integers read or made as `signed` says.

        Integers extend or truncate. A float becomes an integer by rounding toward zero, and gives
        poison where that does not fit.
        """

    @primitive
    def bitcast(self, type: Type) -> Lanes:
        """The same bits as another type of the same width."""

    @primitive
    def apply(self, function: str, *others: Lanes) -> Lanes:
        """A named function.

        Of integers: ctlz, cttz, ctpop. Of floats, computed in f64 and rounded: abs, ceil, floor, trunc,
        round, roundeven, sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin,
        acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, pow, atan2, copysign, fma.
        """

    @primitive
    def poison_if(self, condition: Lanes) -> Lanes:
        """These lanes, poison where the condition holds."""

    @primitive
    def undefined_if(self, condition: Lanes) -> Lanes:
        """These lanes. The program's behaviour is undefined if the condition holds, or is poison, anywhere."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The dimensions at run time. A scalar has none."""
        raise NotImplementedError

    def move(self, function: Callable[..., Any], *others: Lanes) -> Lanes:
        """Rearranges lanes with a numpy function of one array for these lanes, and one for each of `others`.

        It is applied to data and to poison alike, so it may only select, repeat and reorder elements, and
        must copy an array before it writes to it: `a.move(lambda a, b: np.concatenate([a, b]), b)`.
        """
        raise NotImplementedError

    def __getitem__(self, key: Any) -> Lanes:
        """numpy's indexing, by Python numbers, slices and arrays that are known to be in bounds."""
        return self.move(lambda array: array[key])

    def updated(self, key: Any, values: Lanes) -> Lanes:
        """A copy in which `self[key]` is `values`."""

        def update(array: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            array = array.copy()
            array[key] = new if new.ndim else new[()]
            return array

        return self.move(update, values)

    def reshape(self, shape: Sequence[int]) -> Lanes:
        """The same lanes, row-major, in another shape."""
        return self.move(lambda array: array.reshape(shape))

    def transpose(self, permutation: Sequence[int]) -> Lanes:
        """Axis `i` of the result is axis `permutation[i]` of these lanes."""
        return self.move(lambda array: array.transpose(permutation))

    def broadcast_to(self, shape: Sequence[int]) -> Lanes:
        """These lanes repeated as numpy would, without using memory."""
        raise NotImplementedError

    def take(self, indices: Sequence[Lanes | int], outside: Outside = "undefined") -> Lanes:
        """Gives `self[i, j, ...]` for signed run-time indices of the leading axes. Arrays of indices gather."""
        raise NotImplementedError

    def put(self, indices: Sequence[Lanes | int], values: Lanes, outside: Outside = "undefined") -> Lanes:
        """A copy in which `take(indices)` is `values`. With "poison", a bad index poisons all lanes."""
        raise NotImplementedError

    def roll(self, shift: Lanes | int, axis: int = -1) -> Lanes:
        """A left rotation by a signed scalar: lane `i` of the result is lane `(i + shift) mod n`.

        As with an index, a shift that is poison is undefined behaviour.
        """
        raise NotImplementedError

    def reduce(self, combine: Callable[[Lanes, Lanes], Lanes], axis: int, initial: Lanes | None = None) -> Lanes:
        """Removes an axis by combining its lanes in order, after `initial`, which an empty axis needs."""
        total = initial
        for position in range(self.shape[axis]):
            lanes = self[(slice(None),) * (axis % len(self.shape)) + (position,)]
            total = lanes if total is None else combine(total, lanes)
        if total is None:
            raise ValueError("an empty axis has no value")
        return total

    def to_int(self, signed: bool = True) -> int:
        """A scalar as a Python number, for a size, a bound or a condition. Poison here is undefined behaviour."""
        raise NotImplementedError

    def to_numpy(self, signed: bool = True) -> NDArray[Any]:
        """The lanes as a read-only array, for a meaning that is too heavy for the primitives.

        Integers are int64 (uint64 for an unsigned reading of 64 bits, and Python objects past 64), and floats
        have their own dtype. If any lane is poison, so are all results of the op. The prover cannot follow this.
        """
        raise NotImplementedError

    def __bool__(self) -> NoReturn:
        raise TypeError("a meaning cannot branch on lanes; use condition.select(a, b)")
