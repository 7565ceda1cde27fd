"""Tensors that keep their value between calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from rewright.define import (
    Attr,
    Buffer,
    Directive,
    Evaluator,
    Lanes,
    Operand,
    Parser,
    Printer,
    Reads,
    Result,
    Symbol,
    SymbolNameAttr,
    SymbolTable,
    TypeAttr,
    Writes,
    optional,
)
from rewright.dialects.tosa.base import TosaOp, require_compatible
from rewright.dialects.tosa.types import tensor
from rewright.ir import DYNAMIC, Attribute, Invalid, Type, dense, index, tensor_type


class TypeOrValue(Directive):
    """`: type`, or `= value` for a variable that starts with one."""

    @staticmethod
    def parse(p: Parser) -> tuple[Attribute, Type, Attribute | None]:
        value = p.attribute() if p.accept("=") else None
        if value is None:
            p.expect(":")
        type = p.type() if value is None else value.type
        if type is None or not type.is_ranked:
            p.fail("a variable needs a ranked type")
        return dense([max(size, -1) for size in type.shape], tensor_type([type.rank], index)), type.element, value

    @staticmethod
    def print(p: Printer, shape: Attribute, element: Type, value: Attribute | None) -> None:
        if value is None:
            p.write(": ", _variable_type(shape, element))
        else:
            p.write("= ", value)


def _variable_type(shape: Attribute, element: Type) -> Type:
    return tensor_type([DYNAMIC if size < 0 else size for size in shape.elements or ()], element)


class Variable(TosaOp, Symbol, name="tosa.variable"):
    """Declares a tensor that keeps its value between calls."""

    sym_name = SymbolNameAttr()
    var_shape = Attr("dense")
    element_type = TypeAttr(name="type")
    initial_value = optional(Attr())
    syntax = "$sym_name attr-dict custom<TypeOrValue>($var_shape, $element_type, $initial_value)"
    directives = (TypeOrValue,)

    def verify(self) -> None:
        if not self.var_shape.type.element.is_index:
            raise Invalid("needs a var_shape of index values")
        if not isinstance(self.parent, SymbolTable):
            raise Invalid("must lie directly in a symbol table")


class VariableAccess(TosaOp):
    variable = SymbolNameAttr(name="name")

    def verify(self) -> None:
        require_compatible((*self.operands, *self.results)[0].type, self._declared_type(), "the variable")

    def _declared_type(self) -> Type:
        declared = self.lookup(self.variable)
        if not isinstance(declared, Variable):
            raise Invalid(f"names @{self.variable}, which no 'tosa.variable' declares")
        return _variable_type(declared.var_shape, declared.element_type)

    def memory(self, run: Evaluator) -> Buffer:
        declared = cast(Variable, self.lookup(self.variable))
        type, initial = _variable_type(declared.var_shape, declared.element_type), declared.initial_value
        if not type.is_static:
            run.unsupported("uses a variable of dynamic shape")
        return run.buffer(run.poison(type, type.shape) if initial is None else run.constant(initial), declared)


class VariableRead(VariableAccess, Reads, name="tosa.variable_read"):
    """The value of a variable."""

    result = Result(tensor)
    syntax = "$variable attr-dict `:` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (self._declared_type(),)

    def meaning(self, *, run: Evaluator) -> Lanes:
        return self.memory(run).load()


class VariableWrite(VariableAccess, Writes, name="tosa.variable_write"):
    """Gives a variable a new value."""

    input1 = Operand(tensor)
    syntax = "$variable attr-dict `,` $input1 `:` type($input1)"

    def meaning(self, value: Lanes, *, run: Evaluator) -> None:
        self.memory(run).store(value)
