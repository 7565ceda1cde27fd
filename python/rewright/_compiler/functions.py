"""Compiles a Python function, from its source, to a program for the VM.

A nested function, a lambda or a generator expression becomes a program of its own. Its first parameter is the tuple
of what it has captured, and a closure is that function bound to the tuple.

A generator becomes a step function. It takes the state `(item, resumption, *registers)` and returns the next state,
or None at the end.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from rewright._compiler import kept, library, members
from rewright._compiler.assembler import Assembler, Operand
from rewright._compiler.patterns import PatternCompiler
from rewright._compiler.scopes import Key, Unit, assigned_names, own_nodes
from rewright.ir import rebinding
from rewright.staging.source import ast, is_built_in, mistake, syntax_tree

_GENERATOR, _ASYNCHRONOUS = 0x20, 0x280
_CAPTURED, _SOURCE = ".captured", ".source"
_Definition = ast.FunctionDef | ast.Lambda

_signatures: dict[Callable[..., Any], tuple[object, ...]] = {}


def compile_function(function: Callable[..., Any]) -> Assembler:
    assembled: Assembler | None = vars(function).get("assembled")
    if assembled:
        return assembled
    _check_signature(function)
    if not is_built_in(function.__code__.co_filename):
        rebinding.watch((function, "__code__"), lambda: function.__code__, function)
    return kept.take(function) or _compile(function)


def _compile(function: Callable[..., Any]) -> Assembler:
    code = function.__code__
    definition, line_offset = syntax_tree(function)
    unit, known = Unit(function, line_offset), 0
    # The code's own list is quicker, but from Python 3.12 on it has the variables of comprehensions too.
    names = assigned_names(_body(definition)) if unit.is_watched else [*code.co_varnames, *code.co_cellvars]
    while True:
        compiler = _Compiler(unit, definition, _parameters(definition))
        compiler.begin(names, is_generator=bool(code.co_flags & _GENERATOR))
        compiler.body(definition)
        program = compiler.finish()
        if known == (known := unit.knowledge()):
            kept.keep(unit, program)
            return program


def _check_signature(function: Callable[..., Any]) -> None:
    code = function.__code__
    if code.co_flags & _ASYNCHRONOUS:
        raise mistake(function, code.co_firstlineno, "an `async` function cannot be staged")
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    if problem := next(filter(None, map(members.check_constant, defaults)), ""):
        raise mistake(function, code.co_firstlineno, f"a default of '{function.__name__}' {problem}")
    # Tools that reload modules put new code into old functions, but the core has read the parameters for good.
    signature = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], defaults
    if _signatures.setdefault(function, signature) != signature:
        raise mistake(function, code.co_firstlineno, f"the parameters of '{function.__name__}' have changed in place")


def _parameters(definition: _Definition) -> list[str]:
    """In the order that the core passes them."""
    signature = definition.args
    return [
        item.arg for item in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg) if item
    ]


def _body(definition: _Definition) -> Sequence[ast.AST]:
    return definition.body if isinstance(definition, ast.FunctionDef) else [definition.body]


class _Compiler(PatternCompiler):
    def __init__(self, unit: Unit, node: _Definition | ast.GeneratorExp, parameters: Sequence[str]) -> None:
        super().__init__(unit)
        self.node, self.parameters = node, parameters
        self.name: str = getattr(node, "name", "<lambda>" if isinstance(node, ast.Lambda) else "<genexpr>")
        self.line = self.first_line = node.lineno + unit.line_offset
        self.variables = {name: (self.register(), (id(node), name)) for name in parameters}
        self.assigned = (1 << len(parameters)) - 1
        self.yields: list[int] | None = None
        """In a generator, the instructions that save its state."""

    def begin(
        self,
        names: Sequence[str],
        is_generator: bool,
        captured: dict[str, Key] | None = None,
        defaults: Sequence[str] = (),
    ) -> None:
        """Emits what comes before the body. The captured tuple has the variables, and then the defaults."""
        if is_generator:
            self.yields = []
            self.emit("jump", -1)
            self.assigned = self._assigned_at[0]
        if captured is not None:
            self.variables |= {name: (self.register(), key) for name, key in captured.items()}
            self.inherited = set(captured.values())
            given = [self.register() for _ in defaults]
            self.emit("unpack", [*(self.variables[name][0] for name in captured), *given], 0)
            for name, default in zip(defaults, given):
                register = self.variables[name][0]
                is_given = self.branch(self.binary("is", register, self.constant(library.Unassigned)), False)
                self.emit("move", register, default)
                self.land(is_given)
        for name in self.parameters:
            register, key = self.variables[name]
            self.unit.writes[key] = 1
            if key in self.unit.cells:
                self.emit("list", register, [register])
        self.declare(self.node, [name for name in dict.fromkeys(names) if name not in self.parameters])

    def body(self, definition: _Definition) -> None:
        if definition.args.kwarg:
            self.refuse(definition, "`**` in a signature cannot be staged")
        annotations = {item.arg: item.annotation for item in definition.args.args}
        for name in self.parameters:
            self.unit.kinds.setdefault(self.variables[name][1], set()).add(self.annotated_kind(annotations.get(name)))
        if isinstance(definition, ast.FunctionDef):
            self.block(definition.body)
        else:
            self.Return(ast.Return(definition.body))

    def finish(self) -> Assembler:
        """The program. That of a generator only makes the iterator."""
        self.emit("return", self.constant(None))
        if self.yields is None:
            return self
        saved = list(range(self.registers))
        self.next_register = self.registers
        item, resumption = self.register(), self.register()
        self.land([0])
        self.emit("unpack", [item, resumption, *saved], 0)
        for number, save in enumerate(self.yields, 1):
            self.instructions[save][2] += saved
            self.emit("branch", self.binary("eq", resumption, self.constant(number), item), True, save + 2)
        self.emit("jump", 1)
        self.emit("return", self.constant(None))
        start = Assembler()
        start.line, count = self.first_line, len(self.parameters)
        start.registers = start.next_register = count
        blank = start.constant(None)
        state = start.produce(None, "tuple", [blank, blank, *saved[:count], *[blank] * (len(saved) - count)])
        step = self.stub(self.name, self.unit.function.__code__.co_filename, self.first_line, ["state"])
        start.emit("return", start.call(None, library.generator, start.constant(step), state))
        return start

    def _enclosed(self, nodes: Sequence[ast.AST], own: Sequence[str]) -> dict[str, Key]:
        """The variables of this function that a nested one mentions."""
        from ast import walk

        names = (inner.id for node in nodes for inner in walk(node) if isinstance(inner, ast.Name))
        return {name: self.variables[name][1] for name in names if name in self.variables and name not in own}

    def _function(self, node: _Definition, target: Operand | None) -> Operand:
        signature, parameters, body = node.args, _parameters(node), _body(node)
        positional = [item.arg for item in signature.posonlyargs + signature.args]
        keywords = [item.arg for item in signature.kwonlyargs]
        defaults = dict(zip(positional[len(positional) - len(signature.defaults) :], signature.defaults))
        defaults |= {name: default for name, default in zip(keywords, signature.kw_defaults) if default}
        given = [self.value(default, self.register()) for default in defaults.values()]
        names = assigned_names(body)
        captured = self._enclosed(body, [*parameters, *names])
        inner = _Compiler(self.unit, node, [_CAPTURED, *parameters])
        # A function that held itself would never be freed, so one that calls itself makes its closure again.
        own_key = captured.get(inner.name)
        if own_key in self.unit.cells:
            own_key = None
        elif own_key:
            self.unit.captured.add(captured.pop(inner.name))
        is_generator = any(isinstance(item, ast.Yield | ast.YieldFrom) for item in own_nodes(body))
        inner.begin(names, is_generator, captured, list(defaults))
        itself = inner.constant(None)
        if own_key:
            inner.variables[inner.name] = inner.call(None, library.closure, itself, 0), own_key
            inner.inherited.add(own_key)
        inner.body(node)
        function = inner.function(positional, keywords, signature.vararg.arg if signature.vararg else "")
        function.__defaults__ = (library.Unassigned,) * len(signature.defaults)
        function.__kwdefaults__ = {name: library.Unassigned for name in keywords if name in defaults}
        inner.constants[~itself] = function
        held = self.produce(None, "tuple", [*map(self.capture, captured), *given])
        return self.call(target, library.closure, self.constant(function), held)

    def function(self, positional: Sequence[str], keywords: Sequence[str] = (), rest: str = "") -> FunctionType:
        file = self.unit.function.__code__.co_filename
        return self.finish().stub(self.name, file, self.first_line, [_CAPTURED, *positional], keywords, rest)

    def emit_yield(self, node: ast.expr, item: Operand) -> None:
        if self.contexts or self.yields is None:
            self.refuse(node, "`yield` inside `with` cannot be staged")
        assigned = self.assigned
        self.yields.append(len(self.instructions))
        self.emit("return", self.produce(None, "tuple", [item, self.constant(len(self.yields))]))
        self.assigned = assigned

    # One method for each kind of node, named after it.

    def Lambda(self, node: ast.Lambda, target: Operand | None) -> Operand:
        return self._function(node, target)

    def FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            self.refuse(node.decorator_list[0], "a decorator on a nested function cannot be staged; call it instead")
        self.store(node.name, self._function(node, self.destination(node.name)))

    def Nonlocal(self, node: ast.Nonlocal) -> None:
        mentioned = self.unit.function.__code__.co_freevars
        if any(name in mentioned and name not in self.variables for name in node.names):
            self.refuse(node, "staged code cannot assign to a variable outside the function that is staged")

    def GeneratorExp(self, node: ast.GeneratorExp, target: Operand | None) -> Operand:
        first, *others = node.generators
        source = self.call(None, library.Builtins.iter, self.source(first.iter))
        captured = self._enclosed([node.elt, first.target, *first.ifs, *others], ())
        inner = _Compiler(self.unit, node, [_CAPTURED, _SOURCE])
        inner.begin((), True, captured)
        name = ast.Name(_SOURCE, ast.Load(), lineno=node.lineno, col_offset=0)
        clauses = [ast.comprehension(first.target, name, first.ifs, 0), *others]
        inner.comprehend(clauses, lambda: inner.emit_yield(node, inner.value(node.elt)))
        held = self.produce(None, "tuple", [*map(self.capture, captured)])
        return self.call(target, inner.function([_SOURCE]), held, source)

    def Yield(self, node: ast.Yield, target: Operand | None) -> Operand:
        self.emit_yield(node, self.value(node.value) if node.value else self.constant(None))
        return self.constant(None)

    def YieldFrom(self, node: ast.YieldFrom, target: Operand | None) -> Operand:
        held, counter = self.value(node.value, self.register()), self.produce(None, "move", self.constant(0))
        head = self.emit("next", item := self.register(), held, counter, False, -1)
        self.emit_yield(node, item)
        self.jump(head)
        self.land([head])
        return self.constant(None)

    def Return(self, node: ast.Return) -> None:
        if self.yields is not None and node.value:
            self.refuse(node.value, "a staged generator cannot return a value")
        super().Return(node)
