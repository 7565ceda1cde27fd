"""The ops of the cf dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from rewright.define import (
    Attr,
    Branch,
    Evaluator,
    IntsAttr,
    Jump,
    Lanes,
    Operand,
    Parser,
    Printer,
    Prunable,
    Pure,
    StrAttr,
    Successor,
    Writes,
    optional,
    variadic,
)
from rewright.ir import Attribute, Block, Invalid, Op, Type, Value, dense, i1, i32, vector_type

Target = tuple[Block, Sequence[Value]]
"""A successor, and the values for its arguments."""


def any_integer(type: Type) -> bool:
    return type.is_integer


class Assert(Writes, name="cf.assert"):
    """Stops the program with a message unless a condition holds."""

    arg = Operand(i1)
    msg = StrAttr()
    syntax = "$arg `,` $msg attr-dict"

    def written_buffers(self) -> Sequence[Value]:
        return ()

    def meaning(self, arg: Lanes, *, run: Evaluator) -> None:
        if not arg.to_int():
            run.undefined(f"failed: {self.msg}")


class Transfer(Pure, Branch, Prunable):
    """A branch that does nothing but choose a successor and pass values to it."""

    def targets(self) -> list[Target]:
        raise NotImplementedError

    def set_targets(self, targets: Sequence[Target]) -> None:
        """Changes the successors, but not their number."""
        raise NotImplementedError

    def chosen(self, constants: Sequence[int | None]) -> int | None:
        """The position of the successor, if what is known of the operands decides it."""
        raise NotImplementedError

    def forwarded(self, index: int) -> Sequence[Value]:
        return self.targets()[index][1]

    def takes(self, index: int, constants: Sequence[int | None]) -> bool:
        return self.takes_each([index], constants)[0]

    def takes_each(self, indices: Sequence[int], constants: Sequence[int | None]) -> Sequence[bool]:
        chosen = self.chosen(constants)
        return [chosen in (None, index) for index in indices]


class Br(Transfer, name="cf.br"):
    """Continues in another block."""

    dest = Successor()
    dest_operands = variadic(Operand())
    syntax = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"

    def targets(self) -> list[Target]:
        return [(self.dest, self.dest_operands)]

    def set_targets(self, targets: Sequence[Target]) -> None:
        self.dest = targets[0][0]
        self.dest_operands = targets[0][1]

    def chosen(self, constants: Sequence[int | None]) -> int | None:
        return 0

    def meaning(self, dest_operands: Sequence[Any]) -> Jump:
        return Jump(self.dest, dest_operands)


class CondBr(Transfer, name="cf.cond_br"):
    """Continues in one of two blocks."""

    condition = Operand(i1)
    true_dest = Successor()
    true_dest_operands = variadic(Operand())
    false_dest = Successor()
    false_dest_operands = variadic(Operand())
    branch_weights = optional(IntsAttr(i32))
    syntax = """
        $condition (`weights` `(` $branch_weights^ `)`)? `,`
        $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? `,`
        $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict
    """

    def targets(self) -> list[Target]:
        return [(self.true_dest, self.true_dest_operands), (self.false_dest, self.false_dest_operands)]

    def set_targets(self, targets: Sequence[Target]) -> None:
        (true_dest, true_values), (false_dest, false_values) = targets
        if true_dest != self.true_dest:
            self.true_dest = true_dest
        if true_values != self.true_dest_operands:
            self.true_dest_operands = true_values
        if false_dest != self.false_dest:
            self.false_dest = false_dest
        if false_values != self.false_dest_operands:
            self.false_dest_operands = false_values

    def chosen(self, constants: Sequence[int | None]) -> int | None:
        return None if constants[0] is None else int(constants[0] == 0)

    def verify(self) -> None:
        weights = self.branch_weights
        if weights and (len(weights) != 2 or not any(weights)):
            raise Invalid("needs a weight for each of its two successors, and not both zero")

    def meaning(self, condition: Lanes, true_values: Sequence[Any], false_values: Sequence[Any]) -> Jump:
        return Jump(self.true_dest, true_values) if condition.to_int() else Jump(self.false_dest, false_values)


class Switch(Transfer, name="cf.switch"):
    """Continues in the block of the first case that equals a flag, or else in the default one."""

    flag = Operand(any_integer)
    default_destination = Successor()
    default_operands = variadic(Operand())
    case_values = optional(Attr("dense"))
    case_destinations = variadic(Successor())
    case_operands = variadic(Operand())
    case_operand_segments = IntsAttr(i32)

    @property
    def cases(self) -> Sequence[int]:
        """The value of each case."""
        return () if self.case_values is None else self.case_values.elements or ()

    def targets(self) -> list[Target]:
        targets: list[Target] = [(self.default_destination, self.default_operands)]
        operands, start = self.case_operands, 0
        for block, count in zip(self.case_destinations, self.case_operand_segments):
            targets.append((block, operands[start : start + count]))
            start += count
        return targets

    def set_targets(self, targets: Sequence[Target]) -> None:
        self.default_destination = targets[0][0]
        self.default_operands = targets[0][1]
        self.case_destinations = [block for block, _ in targets[1:]]
        self.case_operands = [value for _, values in targets[1:] for value in values]
        self.case_operand_segments = [len(values) for _, values in targets[1:]]

    def rebuild(self, operands: Sequence[Any], type: Any = None) -> Self:
        """Counts the operands of each case again, since groups may have taken their places."""
        new = Op.rebuild(self, operands, type)
        sizes = [len(item) if isinstance(item, tuple | list) else 1 for item in operands]
        start, counts = 1 + len(self.default_operands), []
        for count in self.case_operand_segments:
            counts.append(sum(sizes[start : start + count]))
            start += count
        new.case_operand_segments = counts
        return new

    def forwarded(self, index: int) -> Sequence[Value]:
        if index == 0:
            return self.default_operands
        counts = self.case_operand_segments[:index]
        return self.case_operands[sum(counts) - counts[-1] : sum(counts)]

    def chosen(self, constants: Sequence[int | None]) -> int | None:
        flag, span = constants[0], 1 << self.flag.type.width
        if flag is None:
            return None if self.case_destinations else 0
        for position, case in enumerate(self.cases):
            if (case - flag) % span == 0:
                return position + 1
        return 0

    @classmethod
    def parse(cls, p: Parser) -> Switch:
        name = p.operand()
        p.expect(":")
        flag = p.resolve(name, p.type())
        if not flag.type.is_integer:
            p.fail(f"expected an integer flag, but found {flag.type}")
        p.expect(",", "[", "default", ":")
        cases, targets = [], [_parse_target(p)]
        while p.accept(","):
            cases.append(p.integer())
            p.expect(":")
            targets.append(_parse_target(p))
        p.expect("]")
        return switch(flag, cases, targets, p.attributes())

    def has_custom_form(self) -> bool:
        """MLIR cannot read `%0#1` among the default's operands."""
        return not any(value.has_siblings for value in self.default_operands)

    def print(self, p: Printer) -> None:
        p.write(" ", self.flag, " : ", self.flag.type, ", [")
        cases, width = self.cases, self.flag.type.width
        for position, (block, values) in enumerate(self.targets()):
            p.write("," if position else "")
            p.newline(2)
            if position:
                # MLIR prints cases as unsigned, and cannot read that back from 64 bits on.
                p.write(cases[position - 1] % (1 << width) if width < 64 else cases[position - 1])
            p.write(": " if position else "default: ", block)
            if values:
                p.write("(", values, " : ", [value.type for value in values], ")")
        if cases:
            p.newline()
        p.write("]")
        p.attributes(self, ("case_values", "case_operand_segments"))

    def verify(self) -> None:
        counts = self.case_operand_segments
        if any(count < 0 for count in counts) or sum(counts) != len(self.case_operands):
            raise Invalid(f"has case operand segments that do not add up to its {len(self.case_operands)} operands")
        if self.case_values is not None and self.case_values.type.element != self.flag.type:
            raise Invalid(f"has a flag of type {self.flag.type}, but cases of type {self.case_values.type.element}")
        if len(self.cases) != len(self.case_destinations) or len(counts) != len(self.cases):
            raise Invalid(f"has {len(self.cases)} case values for {len(self.case_destinations)} destinations")

    def meaning(self, flag: Lanes, default_values: Sequence[Any], case_values: Sequence[Any]) -> Jump:
        key, half = flag.to_int(), 1 << flag.width - 1
        position = next((at for at, case in enumerate(self.cases, 1) if (case + half) % (2 * half) - half == key), 0)
        if not position:
            return Jump(self.default_destination, default_values)
        counts = self.case_operand_segments[:position]
        return Jump(self.successors[position], case_values[sum(counts) - counts[-1] : sum(counts)])


def switch(flag: Value, cases: Sequence[int], targets: Sequence[Target], attributes: Attribute) -> Switch:
    """Builds a switch. The first target is the default, and one follows for each case."""
    return Switch(
        flag,
        targets[0][0],
        targets[0][1],
        dense(cases, vector_type([len(cases)], flag.type)) if cases else None,
        [block for block, _ in targets[1:]],
        [value for _, values in targets[1:] for value in values],
        [len(values) for _, values in targets[1:]],
        attributes=attributes,
    )


def _parse_target(p: Parser) -> Target:
    block = p.successor()
    if not p.accept("("):
        return block, ()
    names = p.operands()
    p.expect(":")
    values = p.resolve_all(names, p.types())
    p.expect(")")
    return block, values
