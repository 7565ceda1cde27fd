"""Compiles statements."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import NamedTuple

from rewright._compiler import library
from rewright._compiler.assembler import Operand
from rewright._compiler.calls import CallCompiler
from rewright._compiler.scopes import Unit, is_none
from rewright.ir import Diagnostic, Invalid
from rewright.ir.errors import NoMatch
from rewright.staging.rules import require
from rewright.staging.source import ast

_IN_PLACE = ("add", "sub", "mul", "and", "or", "xor")


class _Loop(NamedTuple):
    head: int
    breaks: list[int]
    contexts: int


class StatementCompiler(CallCompiler):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.loops: list[_Loop] = []
        self.contexts: list[Operand] = []
        self.guard_line = 0

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            first_free = self.next_register
            self.line, self.statement = statement.lineno + self.unit.line_offset, statement
            (getattr(self, type(statement).__name__, None) or self.refuse(statement))(statement)
            self.next_register = first_free

    def leave_contexts(self, keep: int) -> None:
        for context in reversed(self.contexts[keep:]):
            self.method(context, "__exit__")

    def loop(self, node: ast.For | ast.While, head: int, exits: list[int]) -> None:
        self.loops.append(_Loop(head, [], len(self.contexts)))
        self.block(node.body)
        self.end_loop(head, exits)
        breaks = self.loops.pop().breaks
        self.block(node.orelse)
        self.land(breaks)

    def stop(self, is_about_input: bool, message: ast.expr | None, default: str) -> None:
        text = self.value(message) if message else self.constant(default)
        self.call(None, library.fail, self.constant(is_about_input), text)
        self.assigned = -1

    # One method for each kind of statement, named after it.

    def Pass(self, node: ast.Pass) -> None:
        pass

    def Expr(self, node: ast.Expr) -> None:
        call = node.value
        if isinstance(call, ast.Call) and self.static(call.func) is require and len(call.args) == 1:
            holds = self.jumps(call.args[0], True)
            self.emit("reject")
            self.land(holds)
        elif not isinstance(call, ast.Constant):
            self.value(call)

    def Assign(self, node: ast.Assign) -> None:
        self.bind(node.targets, node.value)

    def AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.bind([node.target], node.value)

    def bind(self, targets: Sequence[ast.expr], value: ast.expr) -> None:
        first = targets[0]
        if len(targets) == 1 and isinstance(first, ast.Name):
            self.store(first.id, self.value(value, self.destination(first.id)), self.kind_of(value))
        elif len(targets) == 1 and isinstance(first, ast.Attribute):
            self.assign(first, self.sequence(value))
        elif (
            len(targets) == 1
            and isinstance(first, ast.Tuple)
            and isinstance(value, ast.Tuple)
            and len(first.elts) == len(value.elts)
            and not any(isinstance(item, ast.Starred) for item in first.elts + value.elts)
        ):
            for target, source in zip(first.elts, [self.value(item, self.register()) for item in value.elts]):
                self.assign(target, source)
        else:
            is_consumed = (
                len(targets) == 1 and isinstance(first, ast.Tuple | ast.List) and type(value) is ast.GeneratorExp
            )
            source = self.consumed(value) if is_consumed else self.value(value, self.register())
            for target in targets:
                self.assign(target, source)

    def AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            # The container and the key are evaluated once.
            whole, key = self.value(target.value), self.value(target.slice)
            new = self.augmented(self.produce(None, "binary", "getitem", whole, key), node)
            self.call(None, library.set_item, whole, key, new)
        elif isinstance(target, ast.Attribute):
            owner = self.value(target.value)
            new = self.augmented(self.produce(None, "member", owner, self.member_name(target.attr)), node)
            self.method(owner, "set", self.constant(target.attr), new)
        elif isinstance(target, ast.Name):
            self.store(target.id, self.augmented(self.read(target.id), node, self.destination(target.id)))
        else:
            self.refuse(target)

    def augmented(self, old: Operand, node: ast.AugAssign, target: Operand | None = None) -> Operand:
        operator = self.operator(node.op)
        return self.binary(f"i{operator}" if operator in _IN_PLACE else operator, old, self.value(node.value), target)

    def Delete(self, node: ast.Delete) -> None:
        from rewright._compiler.standins.containers import delete_item, delete_slice

        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                self.refuse(target, "`del` can be staged only for an item or a slice")
            if isinstance(target.slice, ast.Slice):
                self.call(None, delete_slice, self.value(target.value), *self.bounds(target.slice))
            else:
                self.call(None, delete_item, self.value(target.value), self.value(target.slice))

    def Return(self, node: ast.Return) -> None:
        if node.value is None or is_none(node.value):
            # Whoever asks why a rule gave up wants the condition, not the `return`.
            self.line = self.guard_line or self.line
        self.emit("return", self.value(node.value) if node.value else self.constant(None))

    def If(self, node: ast.If) -> None:
        outer, self.guard_line = self.guard_line, self.line
        otherwise = self.jumps(node.test, False)
        self.block(node.body)
        done = self.jump() if node.orelse else []
        self.land(otherwise)
        self.block(node.orelse)
        self.land(done)
        self.line, self.guard_line = self.guard_line, outer

    def While(self, node: ast.While) -> None:
        head = len(self.instructions)
        self.loop_depth += 1
        self.loop(node, head, self.jumps(node.test, False))

    def For(self, node: ast.For) -> None:
        self.loop(node, *self.begin_loop(node.iter, node.target))

    def Break(self, node: ast.Break) -> None:
        self.leave_contexts(self.loops[-1].contexts)
        self.loops[-1].breaks.extend(self.jump())

    def Continue(self, node: ast.Continue) -> None:
        self.leave_contexts(self.loops[-1].contexts)
        self.jump(self.loops[-1].head)

    def With(self, node: ast.With) -> None:
        outer = len(self.contexts)
        for item in node.items:
            if item.optional_vars:
                self.refuse(node, "an insertion point has no value for `as`")
            self.contexts.append(self.value(item.context_expr, self.register()))
            self.method(self.contexts[-1], "__enter__")
        self.block(node.body)
        self.leave_contexts(outer)
        del self.contexts[outer:]

    def Assert(self, node: ast.Assert) -> None:
        if sys.flags.optimize:
            return
        holds = self.jumps(node.test, True)
        self.stop(False, node.msg, "an assertion failed")
        self.land(holds)

    def Raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        raised = call.func if call else node.exc
        kind = self.static(raised) if raised else None
        if not isinstance(kind, type):
            self.refuse(node, 'staged code raises by naming the class, as in `raise Invalid("why")`')
        if kind is NoMatch:
            self.emit("reject")
        else:
            message = call.args[0] if call and call.args else None
            if isinstance(message, ast.Call) and self.static(message.func) is Diagnostic and message.args:
                message = message.args[0]
            self.stop(issubclass(kind, Invalid), message, kind.__name__)
