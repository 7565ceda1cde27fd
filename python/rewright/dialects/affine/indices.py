"""Ops that compute indices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import ClassVar, Self

from rewright.define import (
    Attr,
    Directive,
    Evaluator,
    IntsAttr,
    Lanes,
    Name,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    Speculatable,
    optional,
    variadic,
)
from rewright.define.directives import join_mixed, parse_mixed
from rewright.dialects.affine.expressions import divide, run_on_lanes
from rewright.dialects.affine.operands import (
    is_in_unknown_op,
    is_only_dim,
    parse_operands,
    print_operands,
    verify_count,
)
from rewright.ir import DYNAMIC, AffineMap, Attribute, Invalid, Value, attribute, index, unit


class Mapping(Pure, Speculatable):
    """Computes one index from the results of a map."""

    map = Attr("affine_map")
    operands = variadic(Operand(index))
    result = Result(index)

    def is_speculatable(self) -> bool:
        parts = [part for expr in self.map.results for part in expr.parts]
        divisors = [part.rhs for part in parts if part.kind in ("mod", "floordiv", "ceildiv")]
        return all(divisor.kind == "constant" and divisor.value > 0 for divisor in divisors)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        map = p.attribute()
        if not isinstance(map, AffineMap):
            p.fail("expected an affine map")
        return cls(map, parse_operands(p, map), attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ")
        print_operands(p, self.map, self.operands)
        p.attributes(self, ("map",))

    def verify(self) -> None:
        verify_count(self.map, self.operands)


class Apply(Mapping, name="affine.apply"):
    """The one result of a map."""

    def has_changing_symbol(self) -> bool:
        """Whether a symbol is sure to depend on a counter, which makes the op invalid."""
        map = self.map
        return map.symbols > 0 and any(is_only_dim(v) for v in self.operands[map.dims :]) and not is_in_unknown_op(self)

    def verify(self) -> None:
        if len(self.map.results) != 1:
            raise Invalid(f"needs a map with one result, but has {len(self.map.results)}")
        if self.has_changing_symbol():
            raise Invalid("cannot use a value that depends on a loop's counter as a symbol")

    def meaning(self, operands: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return run_on_lanes(self.map.results[0], self.map.dims, operands, run)


class Extremum(Mapping):
    """Chooses the greatest or the least result of a map."""

    greatest: ClassVar[bool]

    def verify(self) -> None:
        if not self.map.results:
            raise Invalid("needs a map with at least one result")

    def meaning(self, operands: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        best, *others = [run_on_lanes(expr, self.map.dims, operands, run) for expr in self.map.results]
        for other in others:
            best = (best.lt(other) if self.greatest else other.lt(best)).select(other, best)
        return best


class Min(Extremum, name="affine.min"):
    """The least result of a map."""

    greatest = False


class Max(Extremum, name="affine.max"):
    """The greatest result of a map."""

    greatest = True


class Basis(Directive):
    """`(4, %n)`."""

    @staticmethod
    def parse(p: Parser) -> tuple[list[Name], list[int]]:
        return parse_mixed(p, "(", ")")

    @staticmethod
    def print(p: Printer, values: Sequence[Value], integers: Sequence[int]) -> None:
        p.write("(", join_mixed(values, integers), ")")


class Radix(Pure):
    """Converts between an index and its digits in a mixed radix. The first digit's size may be left out."""

    @property
    def basis(self) -> list[Value | int]:
        """The size of each digit."""
        return join_mixed(self.get("dynamic_basis"), self.get("static_basis"))

    def inner_basis(self, digits: int) -> list[Value | int]:
        """The sizes of all digits but the first."""
        basis = self.basis
        return basis[1:] if len(basis) == digits else basis

    def verify_digits(self, digits: int) -> None:
        if digits - len(self.basis) not in (0, 1):
            raise Invalid(f"has {digits} indices for a basis of {len(self.basis)}, but needs as many or one more")

    def sizes(self, dynamic: Sequence[Lanes], run: Evaluator) -> list[Lanes]:
        remaining = iter(dynamic)
        return [next(remaining) if size == DYNAMIC else run.lanes(size, index) for size in self.get("static_basis")]


class DelinearizeIndex(Radix, Speculatable, name="affine.delinearize_index"):
    """The digits of an index."""

    linear_index = Operand(index)
    dynamic_basis = variadic(Operand(index))
    static_basis = IntsAttr()
    multi_index = variadic(Result(index))
    directives = (Basis,)
    syntax = "$linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)"

    def is_speculatable(self) -> bool:
        return not self.dynamic_basis and math.prod(self.static_basis) < 2**63

    def verify(self) -> None:
        self.verify_digits(len(self.results))
        if any(size <= 0 and size != DYNAMIC for size in self.static_basis):
            raise Invalid("has a size in its basis that is not positive")

    def meaning(self, rest: Lanes, dynamic: Sequence[Lanes], *, run: Evaluator) -> Sequence[Lanes]:
        digits, product = [], run.lanes(1, index)
        for size in self.sizes(dynamic, run)[::-1][: len(self.results) - 1]:
            rest, digit = divide(rest, size)
            digits.append(digit)
            product = (product * size).undefined_if(~(product * size).div(size, True).eq(product))
        return [rest, *digits[::-1]][: len(self.results)]


class Disjoint(Directive):
    """`disjoint`, which the generic form holds as a unit or as false."""

    @staticmethod
    def parse(p: Parser) -> Attribute:
        return unit if p.accept("disjoint") else attribute(False)

    @staticmethod
    def print(p: Printer, flag: Attribute | None) -> None:
        p.write("disjoint " if _is_set(flag) else "")


def _is_set(flag: Attribute | None) -> bool:
    return flag is not None and (flag == unit or bool(flag.splat))


class LinearizeIndex(Radix, Speculatable, name="affine.linearize_index"):
    """The index that has these digits. With `disjoint`, a digit outside its size gives poison."""

    multi_index = variadic(Operand(index))
    dynamic_basis = variadic(Operand(index))
    static_basis = IntsAttr()
    disjoint = optional(Attr("unit", "integer"))
    result = Result(index)
    bytecode_properties = ("static_basis", "disjoint:flag")
    directives = (Basis, Disjoint)
    syntax = """
        custom<Disjoint>($disjoint) `` `[` $multi_index `]` `by` custom<Basis>($dynamic_basis, $static_basis)
        attr-dict `:` type($result)
    """

    @property
    def is_disjoint(self) -> bool:
        """Whether each digit is promised to lie within its size."""
        return _is_set(self.disjoint)

    def verify(self) -> None:
        self.verify_digits(len(self.multi_index))

    def meaning(self, digits: Sequence[Lanes], dynamic: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        sizes = self.sizes(dynamic, run)
        unbounded = len(digits) - len(sizes)
        total = digits[0] if unbounded else run.lanes(0, index)
        for digit, size in zip(digits[unbounded:], sizes):
            scaled = total * size
            if self.is_disjoint:
                overflows = ~scaled.div(size, True).eq(total) | (scaled + digit).lt(scaled)
                scaled = scaled.poison_if(digit.lt(0) | ~digit.lt(size) | overflows)
            total = scaled + digit
        return total
