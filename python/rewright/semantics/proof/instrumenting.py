"""Rewrites a function's syntax tree so that the prover hears what Python's operators would keep from it.

No object can overload `is`, `type(x)` or a call, and none learns which way a branch went.
"""

from __future__ import annotations

import ast
import builtins
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from rewright.ir import Type
from rewright.staging import require
from rewright.staging.source import nested_codes, syntax_tree

_HOOKS = "_prover_"
_BOTH, _TRUE, _FALSE = frozenset((True, False)), frozenset((True,)), frozenset((False,))
_UNFOLLOWED = {ast.Global: "global", ast.Nonlocal: "nonlocal", ast.Match: "match", ast.ClassDef: "class"}
_NOT_STATIC = object()


@dataclass(frozen=True, eq=False)
class Test:
    """A condition with no `and`, `or` or `not` around it. One without a text is whether a statement ends."""

    place: str
    text: str
    outcomes: frozenset[bool]
    """Those that lead somewhere. One that can only make a guard fail is left out."""
    is_own: bool
    """Whether it is in the rule or transfer function itself, and not in a helper."""
    landmarks: tuple[Any, ...]
    """The numbers and types that it compares something with."""


class Instrumented(NamedTuple):
    function: FunctionType
    codes: list[CodeType]
    """Its own, and those of the functions in it."""
    outside: dict[str, object]
    """The globals, closure variables and defaults that it reads."""
    unfollowed: list[str]
    """The keywords in it whose effects no hook sees."""
    is_predicate: bool
    """Whether it gives a `bool`, and can neither edit nor reject."""


def instrumented(function: Any, hooks: object, tests: list[Test], is_own: bool, is_staged: bool) -> Instrumented:
    """A copy that calls the members of `following.Follower`, naming a test by its position in `tests`."""
    tree, offset = syntax_tree(function)
    definition, code = copy.deepcopy(tree), function.__code__
    if isinstance(definition, ast.Lambda):
        body: list[ast.stmt] = [ast.copy_location(ast.Return(definition.body), definition)]
        definition = ast.copy_location(ast.FunctionDef("", definition.args, body, []), definition)
    ast.increment_lineno(definition, offset)
    rewriter = _Rewriter(function, tests, is_own, is_staged)
    definition.body = rewriter.statements(definition.body, is_last=True)
    definition.name, definition.decorator_list = f"{_HOOKS}function", []
    module: Any = ast.parse(f"def around({', '.join((_HOOKS, *code.co_freevars))}): pass")
    module.body[0].body = [definition]
    compiled = compile(ast.fix_missing_locations(module), code.co_filename, "exec", dont_inherit=True)
    inner = next(part for part in nested_codes(compiled) if part.co_name == definition.name)
    cells = {_HOOKS: CellType(hooks), **dict(zip(code.co_freevars, function.__closure__ or ()))}
    closure = tuple(cells[name] for name in inner.co_freevars)
    made = FunctionType(inner, function.__globals__, function.__name__, function.__defaults__, closure)
    made.__kwdefaults__ = function.__kwdefaults__
    defaults = dict(zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ())))
    outside = {**rewriter.outside, **defaults, **(made.__kwdefaults__ or {})}
    return Instrumented(made, [inner, *nested_codes(inner)], outside, rewriter.unfollowed, _is_predicate(tree))


def _is_predicate(tree: ast.AST) -> bool:
    def only_reads(node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return ast.unparse(node.func) in ("isinstance", "all", "any", "len")
        if isinstance(node, ast.Attribute | ast.Subscript):
            return isinstance(node.ctx, ast.Load)
        return not isinstance(node, ast.AugAssign)

    return getattr(getattr(tree, "returns", None), "id", "") == "bool" and all(map(only_reads, ast.walk(tree)))


def _hook(name: str, at: ast.AST, *arguments: ast.expr | int | str) -> ast.expr:
    nodes = [item if isinstance(item, ast.expr) else ast.Constant(item) for item in arguments]
    return ast.copy_location(ast.Call(ast.Attribute(ast.Name(_HOOKS, ast.Load()), name, ast.Load()), nodes, []), at)


def _mark(test: int, outcome: bool, at: ast.AST) -> ast.stmt:
    return ast.Expr(_hook("test", at, test, outcome))


def _is_none(node: ast.expr | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def _numbers_and_types(value: object) -> Iterator[Any]:
    if type(value) in (int, float) or isinstance(value, Type):
        yield value
    elif isinstance(value, tuple | list | frozenset | range):
        for item in sorted(value, key=str) if isinstance(value, frozenset) else value[:8]:
            yield from _numbers_and_types(item)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: Any, tests: list[Test], is_own: bool, is_staged: bool) -> None:
        self.code, self.tests, self.is_own = function.__code__, tests, is_own
        self.locals = {*self.code.co_varnames, *self.code.co_cellvars}
        cells = zip(self.code.co_freevars, function.__closure__ or ())
        self.scopes = {name: cell.cell_contents for name, cell in cells}, function.__globals__, vars(builtins)
        # Staged code reads a global once. Plain Python sees every assignment to it.
        self.fixed_names = {*self.code.co_freevars, *(function.__globals__ if is_staged else ())} - self.locals
        self.outside: dict[str, object] = {}
        self.unfollowed: list[str] = []
        self.returns_verdict = is_own
        """Whether `return None` here means that the rule does not apply."""

    def static(self, node: ast.expr) -> Any:
        """The value of an expression that is made of constants."""
        if isinstance(node, ast.Name) and node.id not in self.locals:
            return next((scope[node.id] for scope in self.scopes if node.id in scope), _NOT_STATIC)
        if isinstance(node, ast.Attribute) and isinstance(owner := self.static(node.value), ModuleType):
            return getattr(owner, node.attr, _NOT_STATIC)
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return tuple(map(self.static, node.elts))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -value if type(value := self.static(node.operand)) in (int, float) else _NOT_STATIC
        return node.value if isinstance(node, ast.Constant) else _NOT_STATIC

    def is_fixed(self, node: ast.expr) -> bool:
        """Whether a condition is the same in every run, as in a rule that a factory makes."""
        parts = list(ast.walk(node))
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        return not any(isinstance(part, ast.Call) for part in parts) and names <= self.fixed_names

    def new_test(self, node: ast.AST, text: str, outcomes: frozenset[bool], landmarks: tuple[Any, ...] = ()) -> int:
        place = f"{self.code.co_filename}:{getattr(node, 'lineno', 0)}"
        self.tests.append(Test(place, text, outcomes, self.is_own, landmarks))
        return len(self.tests) - 1

    def condition(self, node: ast.expr, outcomes: frozenset[bool] = _BOTH) -> ast.expr:
        if self.is_fixed(node):
            outcomes = frozenset()
        if isinstance(node, ast.BoolOp):
            # An operand that cannot settle the whole in the way that matters may still let the next one do so.
            settles = isinstance(node.op, ast.Or)
            leading = _BOTH if settles in outcomes else outcomes
            *first, last = node.values
            node.values = [*(self.condition(value, leading) for value in first), self.condition(last, outcomes)]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self.condition(node.operand, frozenset(not outcome for outcome in outcomes))
            return node
        if isinstance(node, ast.Compare):
            return self.comparison(node, outcomes)
        if isinstance(node, ast.Constant):
            return node
        return _hook("test", node, self.new_test(node, ast.unparse(node), outcomes), self.visit(node))

    def comparison(self, node: ast.Compare, outcomes: frozenset[bool]) -> ast.expr:
        sides = [node.left, *node.comparators]
        landmarks = tuple(_numbers_and_types(tuple(map(self.static, sides))))
        test = self.new_test(node, ast.unparse(node), outcomes, landmarks)
        sides = [_hook("side", side, test, self.visit(side)) if landmarks else self.visit(side) for side in sides]
        node.left, *node.comparators = sides
        made: ast.expr = node
        if len(sides) == 2 and isinstance(operator := node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn):
            made = _hook("is_same" if isinstance(operator, ast.Is | ast.IsNot) else "is_in", node, *sides)
            made = ast.UnaryOp(ast.Not(), made) if isinstance(operator, ast.IsNot | ast.NotIn) else made
        elif any(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops):
            self.unfollowed.append("is")
        return _hook("test", node, test, made)

    def rejects(self, body: list[ast.stmt], is_last: bool) -> bool:
        """Whether these statements do nothing but end the rule without a result."""
        if not body:
            return is_last and self.returns_verdict
        first = body[0]
        is_empty_return = isinstance(first, ast.Return) and _is_none(first.value) and self.returns_verdict
        return is_empty_return or isinstance(first, ast.Raise)

    def statements(self, body: list[ast.stmt], is_last: bool = False) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        for position, node in enumerate(body):
            rest = body[position + 1 :]
            may_stop = self.is_own and not isinstance(node, ast.If | ast.Return | ast.Raise) and bool(rest)
            passing = self.new_test(node, "", _TRUE) if may_stop and not self.rejects(rest, is_last) else None
            if isinstance(node, ast.If):
                ways = ((True, node.body), (False, node.orelse or rest))
                node.test = self.condition(node.test, frozenset(o for o, way in ways if not self.rejects(way, is_last)))
                node.body, node.orelse = (
                    self.statements(way, is_last and not rest) for way in (node.body, node.orelse)
                )
            elif isinstance(node, ast.While | ast.Assert):
                test_node, node.test = node.test, ast.Constant(True)
                self.generic_visit(node)
                node.test = self.condition(test_node, _TRUE)
            elif isinstance(node, ast.For) and self.is_own:
                test = self.new_test(node, f"any item of {ast.unparse(node.iter)}", _TRUE)
                made.append(_mark(test, False, node))
                self.generic_visit(node).body.insert(0, _mark(test, True, node))
            else:
                node = self.visit(node)
            made += [node] if passing is None else [_mark(passing, False, node), node, _mark(passing, True, node)]
        return made

    def generic_visit(self, node: ast.AST) -> Any:
        if type(node) in _UNFOLLOWED:
            self.unfollowed.append(_UNFOLLOWED[type(node)])
            return node
        for field, value in ast.iter_fields(node):
            if isinstance(value, ast.AST) and field not in ("annotation", "returns"):
                setattr(node, field, self.visit(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, self.statements(value))
            elif isinstance(value, list):
                setattr(node, field, [self.visit(item) if isinstance(item, ast.AST) else item for item in value])
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        around, self.returns_verdict = self.returns_verdict, False
        self.generic_visit(node)
        self.returns_verdict = around
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_hook("caught", node)))
        return node

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        tests, node.ifs = node.ifs, []
        self.generic_visit(node)
        node.ifs = [self.condition(test) for test in tests]
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if (value := self.static(node)) is not _NOT_STATIC:
            self.outside[node.id] = value
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if isinstance(self.static(node.value), ModuleType) and isinstance(node.ctx, ast.Load):
            self.outside[ast.unparse(node)] = getattr(self.static(node.value), node.attr, None)
            return node
        owner = self.visit(node.value)
        if isinstance(node.ctx, ast.Load):
            return _hook("member", node, owner, node.attr)
        node.value = _hook("changed", node, owner)
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        """Where the result of `require` is dropped, only the truth of its argument matters."""
        match node.value:
            case ast.Call(func, [argument]) if self.static(func) is require and not isinstance(argument, ast.Starred):
                node.value.args = [self.condition(argument, _TRUE)]
                return node
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        node.func = _hook("callee", node, node.func)
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        return self.condition(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        """As a value, the last operand is not tested, and the others matter where they let the next one run."""
        going_on = _TRUE if isinstance(node.op, ast.And) else _FALSE
        node.values = [*(self.condition(value, going_on) for value in node.values[:-1]), self.visit(node.values[-1])]
        return node

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        arms = ((True, node.body), (False, node.orelse))
        node.test = self.condition(node.test, frozenset(o for o, arm in arms if not _is_none(arm)))
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node
