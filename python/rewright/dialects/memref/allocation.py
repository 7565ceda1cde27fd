"""Where memory comes from, and how long it lives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from rewright.define import (
    Allocates,
    Attr,
    Body,
    Buffer,
    Directive,
    Edge,
    Evaluator,
    Frees,
    GlobalReference,
    IntAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Prunable,
    Pure,
    Reads,
    RecursiveEffects,
    RegionFlow,
    Result,
    Speculatable,
    StrAttr,
    Symbol,
    SymbolAttr,
    SymbolNameAttr,
    SymbolTable,
    Terminator,
    TypeAttr,
    UnitAttr,
    optional,
    variadic,
)
from rewright.define.constraints import any_memref, ranked_memref
from rewright.dialects._shapes import check_shape, evaluate, power_of_two, static_memref, verify_count
from rewright.dialects._spellings import with_clauses
from rewright.dialects._structured import parse_block, types_of
from rewright.dialects.builtin.ops import verify_symbol
from rewright.dialects.memref.layouts import verify_identity_layouts, verify_same_memory
from rewright.ir import DYNAMIC, AffineMap, Attribute, Invalid, Strided, Type, Value, index, tensor_type, unit

_ALIGNMENT = "`alignment` `=` $alignment"
_ELEMENTS = ("dense", "dense_strings", "dense_resource", "sparse")


def memref_of_rank_1(type: Type) -> bool:
    return type.is_memref and type.rank == 1


def _uninitialized(run: Evaluator, shape: Sequence[int], type: Type) -> Lanes:
    if type.element.is_shaped:
        run.unsupported(f"holds elements of type {type.element}, which cannot be run")
    check_shape(run, shape, type)
    return run.poison(type, shape)


class Allocation(Allocates):
    """Gives new memory, whose contents are not specified."""

    dynamic_sizes = variadic(Operand(index))
    symbol_operands = variadic(Operand(index))
    alignment = optional(IntAttr(check=power_of_two))
    result = Result(ranked_memref)
    syntax = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($result)"
    later_syntax = with_clauses(syntax, _ALIGNMENT)

    def verify(self) -> None:
        layout, symbols = self.type.layout, 0
        if isinstance(layout, AffineMap):
            symbols = layout.symbols
        elif isinstance(layout, Strided):
            symbols = [*layout.strides, layout.offset].count(DYNAMIC)
        verify_count(len(self.dynamic_sizes), self.type.shape.count(DYNAMIC), "dynamic sizes")
        verify_count(len(self.symbol_operands), symbols, "symbols for its layout")

    def meaning(self, sizes: Sequence[Lanes], symbols: Sequence[Lanes], *, run: Evaluator) -> Buffer:
        return run.buffer(_uninitialized(run, evaluate(sizes, self.type.shape), self.type))


class Alloc(Allocation, name="memref.alloc"):
    """New memory on the heap."""

    def result_name(self) -> str:
        return "alloc"


class Alloca(Allocation, name="memref.alloca"):
    """New memory on the stack."""

    def result_name(self) -> str:
        return "alloca"

    def verify(self) -> None:
        if isinstance(self.parent, SymbolTable):
            raise Invalid("needs a function or another scope around it, at whose end it is freed")


class Realloc(Reads, Frees, Allocates, name="memref.realloc"):
    """Frees a buffer, and gives one of another length that starts with the same elements."""

    source = Operand(memref_of_rank_1)
    dynamic_result_size = optional(Operand(index))
    alignment = optional(IntAttr(check=power_of_two))
    result = Result(memref_of_rank_1)
    syntax = "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)"
    later_syntax = with_clauses(syntax, _ALIGNMENT)

    def read_buffers(self) -> Sequence[Value]:
        return (self.source,)

    def freed_buffers(self) -> Sequence[Value]:
        return (self.source,)

    def verify(self) -> None:
        verify_identity_layouts(self.source.type, self.type)
        verify_same_memory(self.source.type, self.type)
        verify_count(len(self.operands) - 1, self.type.shape.count(DYNAMIC), "dynamic sizes")

    def meaning(self, source: Buffer, size: Lanes | None, *, run: Evaluator) -> Buffer:
        shape = self.type.shape if size is None else (size.to_int(),)
        common = slice(min(shape[0], source.shape[0]))
        contents = _uninitialized(run, shape, self.type).updated(common, source.load()[common])
        source.free()
        return run.buffer(contents)


class Dealloc(Frees, name="memref.dealloc"):
    """Frees a buffer."""

    memref = Operand(any_memref)
    syntax = "$memref attr-dict `:` type($memref)"

    def freed_buffers(self) -> Sequence[Value]:
        return (self.memref,)

    def meaning(self, memref: Buffer) -> None:
        memref.free()


class AllocaScopeReturn(Pure, Terminator, name="memref.alloca_scope.return"):
    """Gives the results of a scope."""

    operands = variadic(Operand())
    parents = ("memref.alloca_scope",)
    syntax = "attr-dict ($operands^ `:` type($operands))?"


class AllocaScope(RegionFlow, RecursiveEffects, Prunable, name="memref.alloca_scope"):
    """Runs its region, and then frees the stack memory that was allocated in it."""

    results = variadic(Result())
    body = Body(terminator="memref.alloca_scope.return", implicit=True)

    def flow(self) -> Sequence[Edge]:
        body = self.body
        return Edge(None, body, (), body.arguments), Edge(body, None, body.entry.terminator.operands, self.results)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(type=p.arrow_types(), body=parse_block(p), attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ")
        if self.results:
            p.write(" -> (", types_of(self.results), ")")
        p.write(" ")
        p.region(self.body, arguments=False)
        p.attributes(self)

    def meaning(self, *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.body)


class Initializer(Directive):
    """`memref<2xi32>`, perhaps with `= uninitialized` or `= dense<0>`."""

    @staticmethod
    def parse(p: Parser) -> tuple[Type, Attribute | None]:
        type = p.type()
        if not static_memref(type):
            p.fail(f"expected a memref of static shape, but found {type}")
        if not p.accept("="):
            return type, None
        if p.accept("uninitialized"):
            return type, unit
        if type.element.is_memref:
            p.fail("a memref of memrefs cannot have an initial value")
        return type, p.attribute(tensor_type(type.shape, type.element))

    @staticmethod
    def print(p: Printer, type: Type, value: Attribute | None) -> None:
        p.write(type)
        if value == unit:
            p.write(" = uninitialized")
        elif value is not None:
            p.write(" = ")
            p.attribute_without_type(value)


class Global(Symbol, name="memref.global"):
    """A buffer that lives as long as the program. Without an initial value it is defined elsewhere."""

    sym_name = SymbolNameAttr()
    memref_type = TypeAttr(check=static_memref, name="type")
    sym_visibility = optional(StrAttr())
    initial_value = optional(Attr("unit", *_ELEMENTS))
    constant = UnitAttr()
    alignment = optional(IntAttr(check=power_of_two))
    directives = (Initializer,)
    syntax = """
        ($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Initializer>($memref_type, $initial_value)
        attr-dict
    """
    later_syntax = with_clauses(syntax, _ALIGNMENT)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        # The later format would never be tried for `alignment = 64`, since the first can end before it.
        visibility = p.string() if p.peek('"') else None
        constant = p.accept("constant")
        name = p.symbol()
        p.expect(":")
        type, value = Initializer.parse(p)
        alignment = None
        if p.accept("alignment"):
            p.note_later_spelling()
            p.expect("=")
            alignment = p.integer()
        return cls(name, type, visibility, value, constant, alignment, attributes=p.attributes())

    def verify(self) -> None:
        verify_symbol(self, self.sym_visibility)
        given = None if self.initial_value is None else self.initial_value.type
        if given is not None and (given.shape, given.element) != (self.memref_type.shape, self.memref_type.element):
            raise Invalid(f"has type {self.memref_type}, but an initial value of type {given}")


class GetGlobal(Pure, Speculatable, GlobalReference, name="memref.get_global"):
    """The buffer of a global."""

    symbol = SymbolAttr(name="name")
    result = Result(static_memref)
    syntax = "$symbol `:` type($result) attr-dict"

    def result_types(self) -> Sequence[Type]:
        return (self.definition.memref_type,)

    @property
    def definition(self) -> Global:
        """The global that it names."""
        found = self.lookup(self.symbol)
        if not isinstance(found, Global):
            raise Invalid(f"refers to @{self.symbol}, which is not a global memref")
        return found

    def verify(self) -> None:
        if self.definition.memref_type != self.type:
            raise Invalid(f"has type {self.type}, but @{self.symbol} has type {self.definition.memref_type}")

    def meaning(self, *, run: Evaluator) -> Buffer:
        value = self.definition.initial_value
        if value is None:
            run.unsupported(f"needs the contents of @{self.symbol}, which is defined elsewhere")
        contents = _uninitialized(run, self.type.shape, self.type) if value == unit else run.constant(value)
        return run.buffer(contents, self.definition)
