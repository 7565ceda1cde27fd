"""The ops of the func dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from rewright.define import (
    ArrayAttr,
    Body,
    CallLike,
    ConstantLike,
    Evaluator,
    FunctionLike,
    Name,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    ReturnLike,
    StrAttr,
    SymbolAttr,
    SymbolNameAttr,
    TypeAttr,
    UnitAttr,
    optional,
    require_types,
    variadic,
)
from rewright.dialects._spellings import with_clauses
from rewright.dialects.builtin.ops import VISIBILITIES, verify_dialect_names, verify_symbol
from rewright.ir import Attribute, Block, Invalid, Op, Type, Value, function_type, op_class

_IN_SIGNATURE = ("sym_name", "sym_visibility", "function_type")


def any_function(type: Type) -> bool:
    return type.kind == "function_type"


def dictionaries(items: Sequence[Attribute]) -> bool:
    return all(item.kind == "dictionary" for item in items)


class Function(FunctionLike):
    """A function with the fields and the syntax of `func.func`."""

    sym_name = SymbolNameAttr()
    function_type = TypeAttr(check=any_function)
    sym_visibility = optional(StrAttr())
    arg_attrs = optional(ArrayAttr(check=dictionaries))
    res_attrs = optional(ArrayAttr(check=dictionaries))
    body: Body

    @classmethod
    def parse(cls, p: Parser) -> Self:
        visibility = p.keyword() if p.peek_keyword() in VISIBILITIES else None
        name = p.symbol()
        names, inputs, arg_attrs = _parse_signature_list(p, may_be_named=True)
        results: list[Type] = []
        res_attrs = None
        if p.accept("->"):
            if p.peek("("):
                _, results, res_attrs = _parse_signature_list(p, may_be_named=False)
            else:
                results = [p.type()]
        attributes = p.attributes(keyword=True)
        for key in attributes.value:
            if key in _IN_SIGNATURE:
                p.fail(f"'{key}' comes from the signature, and cannot be given as an attribute")
        body = p.region(names, inputs[: len(names)]) if p.peek("{") else None
        signature = function_type(inputs, results)
        return cls(name, signature, visibility, arg_attrs, res_attrs, attributes=attributes, body=body)

    def print(self, p: Printer) -> None:
        p.write(" " if self.sym_visibility is None else f" {self.sym_visibility} ")
        p.symbol(self.sym_name)
        _print_signature_list(p, self.body.arguments, self.function_type.inputs, self.arg_attrs)
        if self.res_attrs and any(entry.value for entry in self.res_attrs):
            p.write(" -> ")
            _print_signature_list(p, (), self.function_type.results, self.res_attrs)
        else:
            p.arrow_types(self.function_type.results)
        p.attributes(self, (*_IN_SIGNATURE, "arg_attrs", "res_attrs"), keyword=True)
        if not self.is_declaration:
            p.write(" ")
            p.region(self.body, arguments=False)

    def verify(self) -> None:
        verify_symbol(self, self.sym_visibility)
        _verify_attribute_lists(self.arg_attrs, len(self.function_type.inputs), "argument")
        _verify_attribute_lists(self.res_attrs, len(self.function_type.results), "result")
        if not self.is_declaration:
            require_types(self.body.arguments, self.function_type.inputs, "its entry block's arguments")
        elif self.is_public:
            raise Invalid("is only declared, so it cannot be public")

    def can_jump(self) -> bool:
        return True

    def jump(self, target: Block, values: Sequence[Value]) -> Op:
        return op_class("cf.br")(target, values)


class Func(Function, name="func.func"):
    """A function, or without a body the declaration of one."""

    no_inline = UnitAttr()
    body = Body("any")
    default_dialect = "func"
    bytecode_properties = (
        "arg_attrs?",
        "function_type",
        "no_inline?",
        "res_attrs?",
        "sym_name",
        "sym_visibility?",
        "+dlti?",
    )


def _parse_signature_list(p: Parser, may_be_named: bool) -> tuple[list[Name], list[Type], list[Attribute] | None]:
    """`(%name: type {attributes}, ...)`, where all entries have a name or none has."""
    names: list[Name] = []
    types: list[Type] = []
    attributes: list[Attribute] = []
    p.expect("(")
    named = may_be_named and p.peek("%")
    while not p.accept(")"):
        if types:
            p.expect(",")
        if named:
            names.append(p.operand())
            p.expect(":")
        types.append(p.type())
        attributes.append(p.attributes())
        if named:
            p.argument_location(names[-1])
        elif may_be_named and p.peek("loc"):
            p.attribute()  # A declaration has no value to keep it on.
    return names, types, attributes if any(entry.value for entry in attributes) else None


def _print_signature_list(
    p: Printer, values: Sequence[Value], types: Sequence[Type], attributes: Sequence[Attribute] | None
) -> None:
    p.write("(")
    for position, type in enumerate(types):
        if position:
            p.write(", ")
        if values:
            p.write(values[position], ": ")
        p.write(type)
        if attributes and attributes[position].value:
            p.write(" ", attributes[position])
        if values:
            p.argument_location(values[position])
    p.write(")")


def _verify_attribute_lists(entries: Sequence[Attribute] | None, count: int, what: str) -> None:
    if entries is None:
        return
    if len(entries) != count:
        raise Invalid(f"has {len(entries)} {what} attribute dictionaries for {count} {what}s")
    for entry in entries:
        verify_dialect_names(entry, f"{what} attributes")


class Return(Pure, ReturnLike, name="func.return"):
    """Leaves the function with these results."""

    operands = variadic(Operand())
    parents = ("func.func",)
    syntax = "attr-dict ($operands^ `:` type($operands))?"


def _find_function(user: Op, name: str) -> Func:
    function = user.lookup(name)
    if not isinstance(function, Func):
        raise Invalid(f"refers to @{name}, which is not a function")
    return function


def _verify_call(arguments: Sequence[Value], results: Sequence[Value], signature: Type) -> None:
    require_types(arguments, signature.inputs, "the callee's arguments")
    require_types(results, signature.results, "the callee's results")


_REPLACEABLE = ("#llvm.linkage<weak>", "#llvm.linkage<linkonce>")


class Call(CallLike, name="func.call"):
    """Calls a function by name. It may have any effect."""

    callee = SymbolAttr()
    operands = variadic(Operand())
    arg_attrs = optional(ArrayAttr(check=dictionaries))
    res_attrs = optional(ArrayAttr(check=dictionaries))
    no_inline = UnitAttr()
    results = variadic(Result())
    syntax = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)"
    later_syntax = with_clauses(
        syntax,
        "` ` `<` (`arg_attrs` `=` $arg_attrs^ `,` ` `)? (`res_attrs` `=` $res_attrs^ `,` ` `)? "
        "`no_inline` $no_inline `>`",
        "` ` `<` (`arg_attrs` `=` $arg_attrs^ `,` ` `)? `res_attrs` `=` $res_attrs `>`",
        "` ` `<` `arg_attrs` `=` $arg_attrs `>`",
    )

    def result_types(self) -> Sequence[Type]:
        if self.lookup(self.callee) is None:
            raise Invalid(f"refers to @{self.callee}, which does not exist yet; pass its result types as `type=[...]`")
        return self.function.function_type.results

    @property
    def function(self) -> Func:
        """The function that it calls."""
        return _find_function(self, self.callee)

    def called_function(self) -> FunctionLike | None:
        """None if the function's linkage lets the linker choose another body."""
        function = CallLike.called_function(self)
        linkage = None if function is None else function.attribute("llvm.linkage")
        return None if linkage is not None and str(linkage).replace('"', "") in _REPLACEABLE else function

    def verify(self) -> None:
        _verify_call(self.operands, self.results, self.function.function_type)

    def meaning(self, operands: Sequence[object], *, run: Evaluator) -> Sequence[object]:
        return run.call(self.function, operands)


class CallIndirect(CallLike, name="func.call_indirect"):
    """Calls a function value. It may have any effect."""

    callee = Operand(any_function)
    callee_operands = variadic(Operand())
    arg_attrs = optional(ArrayAttr(check=dictionaries))
    res_attrs = optional(ArrayAttr(check=dictionaries))
    results = variadic(Result())

    def result_types(self) -> Sequence[Type]:
        return self.callee.type.results

    @classmethod
    def parse(cls, p: Parser) -> Self:
        callee = p.operand()
        p.expect("(")
        names = p.operands()
        p.expect(")")
        attributes = p.attributes()
        p.expect(":")
        signature = p.type()
        if not any_function(signature):
            p.fail(f"expected a function type, but found {signature}")
        arguments = p.resolve_all(names, signature.inputs)
        return cls(p.resolve(callee, signature), arguments, type=signature.results, attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.callee, "(", self.callee_operands, ")")
        p.attributes(self)
        p.write(" : ", self.callee.type)

    def called_function(self) -> None:
        return None

    def call_arguments(self) -> Sequence[Value]:
        return self.callee_operands

    def verify(self) -> None:
        _verify_call(self.callee_operands, self.results, self.callee.type)

    def meaning(self, callee: Func, callee_operands: Sequence[object], *, run: Evaluator) -> Sequence[object]:
        return run.call(callee, callee_operands)


class Constant(ConstantLike, name="func.constant"):
    """A function as a value."""

    value = SymbolAttr()
    result = Result()
    syntax = "attr-dict $value `:` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (self.function.function_type,)

    @property
    def function(self) -> Func:
        """The function that it names."""
        return _find_function(self, self.value)

    def result_name(self) -> str:
        return "f"

    def verify(self) -> None:
        if self.function.function_type != self.type:
            raise Invalid(f"has type {self.type}, but @{self.value} has type {self.function.function_type}")

    def meaning(self) -> Func:
        return self.function
