"""What a `meaning` can ask of whoever evaluates it: new lanes, regions, calls, branches and memory.

`meaning(self, ...)` takes one argument for each operand field, in the order of their declaration: a tuple for
a variadic field, and None for an absent optional one. It returns the result, a tuple or list of all results,
or None if there are none. Numbers, vectors and tensors are `Lanes`, a memref is a `Buffer`, and a value of any
other type is whatever object its dialect likes. A dialect's type that only wraps another, such as a secret
tensor, says so with a property `runs_as`, which gives that type.

A meaning that is not `Elementwise` gets the `Evaluator` by declaring the keyword-only parameter `run`:

    def meaning(self, condition: Lanes, *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.then_region if condition.to_int() else self.else_region)

A terminator without successors needs no meaning: it ends its region, with its operands as the results.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from rewright.define.lanes import Lanes
from rewright.ir import Attribute, Block, Op, Region, Type, Value

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Jump(NamedTuple):
    """What the meaning of a branch returns: the successor, and the values of its arguments."""

    block: Block
    arguments: Sequence[Any] = ()


class Again(NamedTuple):
    """What a turn of `Evaluator.repeat` returns to have another: the values for that one."""

    values: Sequence[Any]


class Buffer(Protocol):
    """A view of mutable memory. Going out of bounds, or using it once freed, is undefined behaviour."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The dimensions at run time."""

    @property
    def base(self) -> Buffer:
        """The whole allocation, with one dimension."""

    @property
    def offsets(self) -> NDArray[Any]:
        """For each lane, its index in `base`."""

    def view(self, function: Callable[[Any], Any]) -> Buffer:
        """The same memory, rearranged by a numpy function as in `Lanes.move`."""

    def reinterpret(self, type: Type) -> Buffer:
        """A row of adjacent bytes as elements of another type, little-endian. Each takes a power of two of bytes."""

    def overlaps(self, other: Buffer) -> bool:
        """Whether they have any memory in common."""

    def load(self, indices: Sequence[Lanes | int] = ()) -> Lanes:
        """The lanes at these indices, as in `Lanes.take`. Without indices, all of them."""

    def store(self, values: Lanes, indices: Sequence[Lanes | int] = ()) -> None:
        """Overwrites what `load(indices)` reads."""

    def free(self) -> None:
        """Ends the life of the allocation."""


class Evaluator(Protocol):
    """Runs a program, on numbers or on a solver's terms. Where it takes a type, only the element type counts."""

    def constant(self, value: Attribute) -> Lanes:
        """The lanes of a number or of dense elements."""

    def lanes(self, values: ArrayLike, type: Type) -> Lanes:
        """A number, nested lists or an array as lanes of the same shape. Integers wrap and floats round."""

    def poison(self, type: Type, shape: Sequence[int] = ()) -> Lanes:
        """Lanes that are all poison, which also stands for contents that are not specified."""

    def undefined(self, reason: str) -> NoReturn:
        """Stops, since the program's behaviour is undefined. The reason continues "'tensor.dim' op ..."."""

    def unsupported(self, reason: str) -> NoReturn:
        """Stops, since the meaning does not cover this form of the op. The reason continues likewise."""

    def reserve(self, shape: Sequence[int]) -> None:
        """Stops if an array of this shape would pass the memory budget. Call it before numpy makes a big one."""

    def print(self, item: Lanes | str) -> None:
        """Adds numbers or text to what the program prints."""

    def value(self, value: Value) -> Any:
        """What a value that is used inside the op's regions, and defined outside them, is at run time."""

    def region(self, region: Region, arguments: Sequence[Any] = ()) -> tuple[Any, ...]:
        """Runs a region, and gives the operands of the terminator that ends it. An empty region gives none."""

    def repeat(self, turn: Callable[..., Any], values: Sequence[Any]) -> Any:
        """Calls `turn(*values)` for as long as that gives `Again`, and then gives what it gave.

        Unlike a loop in Python, this runs in the core. All that changes between turns must be in `values`, as lanes
        or other values of the program.
        """

    def map(
        self, region: Region, arguments: Sequence[Lanes], shape: Sequence[int], indices: Sequence[Lanes] = ()
    ) -> tuple[Lanes, ...]:
        """Runs a region of scalars once for each lane of `shape`, and gives results of that shape.

        The arguments and `indices` broadcast to `shape`. All lanes run at once where the region allows it.
        """

    @property
    def indices(self) -> Sequence[Lanes]:
        """The `indices` of the innermost running `map`, for an op in its region that asks where it is."""

    def call(self, function: Op, arguments: Sequence[Any]) -> tuple[Any, ...]:
        """Runs the first region of a function, such as `self.lookup(self.callee)`, in a frame of its own."""

    def buffer(self, contents: Lanes, owner: Op | None = None) -> Buffer:
        """New memory with a copy of `contents`. An `owner`, such as a global, gets the same memory each time."""
