"""Compiles expressions."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from functools import _lru_cache_wrapper
from types import BuiltinFunctionType, FunctionType, MappingProxyType, ModuleType, UnionType
from typing import Any, NoReturn, cast

from rewright import _core
from rewright._compiler import advice, library
from rewright._compiler.assembler import Assembler, Operand
from rewright.ir import Attribute
from rewright.staging.source import ast, mistake

_OPERATORS = {
    "Add": "add", "Sub": "sub", "Mult": "mul", "FloorDiv": "floordiv", "Mod": "mod", "Div": "truediv", "Pow": "pow",
    "LShift": "lshift", "RShift": "rshift", "BitAnd": "and", "BitOr": "or", "BitXor": "xor", "USub": "neg",
    "Invert": "invert", "Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Is": "is",
    "IsNot": "is", "In": "in", "NotIn": "in",
}  # fmt: skip
_CONSTANTS = (
    type(None), int, float, str, tuple, frozenset, range, MappingProxyType, UnionType, type, FunctionType,
    _core.Primitive, Attribute,
)  # fmt: skip
_UNKNOWN = object()
_MAY_BE_STATIC = frozenset((ast.Name, ast.Attribute, ast.BinOp))


def check_constant(value: object) -> str:
    """Why staged code cannot use a value from outside, or an empty string."""
    is_foreign = isinstance(value, type | FunctionType) and str(value.__module__).startswith("numpy")
    return "" if isinstance(value, _CONSTANTS) and not is_foreign else advice.for_value(value)


class ExpressionCompiler(Assembler):
    def __init__(self, function: Callable[..., Any], line_offset: int) -> None:
        super().__init__()
        self.function, self.line_offset = function, line_offset
        self.variables: dict[str, Operand] = {}
        self.doubtful: set[Operand] = set()
        """The variables that may be read before they are assigned."""

    def refuse(self, node: ast.AST, message: str = "") -> NoReturn:
        message = message or advice.for_syntax(type(node).__name__)
        raise mistake(self.function, getattr(node, "lineno", 0) + self.line_offset, message)

    def operator(self, node: ast.AST) -> str:
        return _OPERATORS.get(type(node).__name__) or self.refuse(node)

    def static(self, node: ast.expr) -> Any:
        """What a name from outside the function, or a module's member, stands for."""
        if type(node) is ast.Name:
            return _UNKNOWN if node.id in self.variables else self.outside_name(node)
        if isinstance(node, ast.Attribute) and isinstance(owner := self.static(node.value), ModuleType):
            if not hasattr(owner, node.attr):
                self.refuse(node, f"module '{owner.__name__}' has no attribute '{node.attr}'")
            return getattr(owner, node.attr)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            left, right = (type(None) if _is_none(side) else self.static(side) for side in (node.left, node.right))
            return left | right if all(isinstance(side, type | UnionType) for side in (left, right)) else _UNKNOWN
        return _UNKNOWN

    def outside_name(self, node: ast.Name) -> Any:
        free = self.function.__code__.co_freevars
        if node.id in free:
            return cast(Any, self.function).__closure__[free.index(node.id)].cell_contents
        value = self.function.__globals__.get(node.id, vars(builtins).get(node.id, _UNKNOWN))
        return self.refuse(node, f"name '{node.id}' is not defined") if value is _UNKNOWN else value

    def value(self, node: ast.expr, target: Operand | None = None) -> Operand:
        """Compiles an expression. Its result is in `target`, if that is given."""
        outer, self.line = self.line, node.lineno + self.line_offset
        if type(node) in _MAY_BE_STATIC and (known := self.static(node)) is not _UNKNOWN:
            result = self.outside_value(node, known)
        else:
            result = (getattr(self, type(node).__name__, None) or self.refuse(node))(node, target)
        if target is not None and result != target:
            result = self.produce(target, "move", result)
        self.line = outer
        return result

    def outside_value(self, node: ast.expr, value: object) -> Operand:
        if isinstance(value, BuiltinFunctionType):
            value = library.FUNCTIONS.get(value, value)
        elif isinstance(value, _lru_cache_wrapper):
            value = library.cached(value.__wrapped__)
        if problem := check_constant(value):
            self.refuse(node, f"'{getattr(node, 'id', None) or getattr(node, 'attr', '')}' {problem}")
        return self.constant(value)

    def jumps(self, node: ast.expr, when: bool) -> list[int]:
        """Compiles a condition. Returns the jumps that are taken if its truth is `when`; otherwise it falls through."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.jumps(node.operand, not when)
        if not isinstance(node, ast.BoolOp):
            test = self.value(node)
            if isinstance(node, ast.Compare) and len(node.ops) == 1 and self.instructions[-1][0] == "not":
                del self.instructions[-1], self.lines[-1]
                when = not when
            return [self.emit("branch", test, when, -1)]
        deciding = isinstance(node.op, ast.Or)
        decided = [jump for part in node.values[:-1] for jump in self.jumps(part, deciding)]
        last = self.jumps(node.values[-1], when)
        if deciding == when:
            return decided + last
        self.land(decided)
        return last

    def assign(self, node: ast.expr, source: Operand) -> None:
        if isinstance(node, ast.Name):
            self.emit("move", self.variables[node.id], source)
        elif isinstance(node, ast.Attribute):
            self.method(self.value(node.value), "set", self.constant(node.attr), source)
        elif isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            self.call(None, library.set_item, self.value(node.value), self.value(node.slice), source)
        elif isinstance(node, ast.Tuple | ast.List):
            self.unpack(node.elts, source)
        else:
            self.refuse(node)

    def unpack(self, targets: Sequence[ast.expr], source: Operand) -> None:
        star = next((index for index, item in enumerate(targets) if isinstance(item, ast.Starred)), None)
        if star is not None:
            head, others = self.split(self.call(None, library.Builtins.list, source), star)
            rest, tail = self.split(others, star + 1 - len(targets) or 2**62)
            self.unpack(targets[:star], head)
            self.assign(cast(ast.Starred, targets[star]).value, rest)
            self.unpack(targets[star + 1 :], tail)
            return
        registers = [self.variables[item.id] if isinstance(item, ast.Name) else self.register() for item in targets]
        self.emit("unpack", registers, source)
        for item, register in zip(targets, registers):
            if not isinstance(item, ast.Name):
                self.assign(item, register)

    def split(self, items: Operand, position: int) -> list[Operand]:
        bounds = (None, position, None), (position, None, None)
        return [self.call(None, library.get_slice, items, *map(self.constant, part)) for part in bounds]

    def begin_loop(self, source: Operand, target: ast.expr) -> int:
        """Starts a loop. Returns the instruction that takes the next item, which is also the jump out."""
        held, counter = self.produce(None, "move", source), self.produce(None, "move", self.constant(0))
        item = self.variables[target.id] if isinstance(target, ast.Name) else self.register()
        head = self.emit("next", item, held, counter, -1)
        if not isinstance(target, ast.Name):
            self.assign(target, item)
        return head

    def comprehend(self, generators: Sequence[ast.comprehension], body: Callable[[], object]) -> None:
        if not generators:
            body()
            return
        first = generators[0]
        source, outer = self.value(first.iter), self.variables
        self.variables = outer | {name: self.register() for name in _names_in(first.target)}
        head = self.begin_loop(source, first.target)
        skips = [jump for test in first.ifs for jump in self.jumps(test, False)]
        self.comprehend(generators[1:], body)
        self.land(skips)
        self.jump(head)
        self.land([head])
        self.variables = outer

    def items(self, kind: str, nodes: Sequence[ast.expr], target: Operand | None = None) -> Operand:
        if not any(isinstance(node, ast.Starred) for node in nodes):
            return self.produce(target, kind, [self.value(node) for node in nodes])
        result = self.produce(None, "list", ())
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.method(result, "extend", self.value(node.value))
            else:
                self.method(result, "append", self.value(node))
        return self.call(target, library.Builtins.tuple, result) if kind == "tuple" else result

    # One method for each kind of node, named after it.

    def Constant(self, node: ast.Constant, target: Operand | None) -> Operand:
        return self.outside_value(node, node.value)

    def Name(self, node: ast.Name, target: Operand | None) -> Operand:
        variable = self.variables[node.id]
        if not self.assigned >> variable & 1:
            self.doubtful.add(variable)
            is_unassigned = self.produce(None, "binary", "is", variable, self.constant(library.Unassigned))
            fine = self.emit("branch", is_unassigned, False, -1)
            problem = f"'{node.id}' is read before it is assigned; give it a value on every path"
            self.call(None, library.fail, self.constant(False), self.constant(problem))
            self.land([fine])
        return variable

    def Attribute(self, node: ast.Attribute, target: Operand | None) -> Operand:
        return self.produce(target, "member", self.value(node.value), node.attr)

    def Subscript(self, node: ast.Subscript, target: Operand | None) -> Operand:
        owner, index = node.value, node.slice
        if isinstance(owner, ast.Attribute) and not isinstance(index, ast.Slice) and self.static(owner) is _UNKNOWN:
            return self.produce(target, "item", self.value(owner.value), owner.attr, self.value(index))
        whole = self.value(owner)
        if not isinstance(index, ast.Slice):
            return self.produce(target, "binary", "getitem", whole, self.value(index))
        bounds = (
            self.value(bound) if bound else self.constant(None) for bound in (index.lower, index.upper, index.step)
        )
        return self.call(target, library.get_slice, whole, *bounds)

    def BinOp(self, node: ast.BinOp, target: Operand | None) -> Operand:
        return self.produce(target, "binary", self.operator(node.op), self.value(node.left), self.value(node.right))

    def UnaryOp(self, node: ast.UnaryOp, target: Operand | None) -> Operand:
        if isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant):
            return self.constant(-cast(float, node.operand.value))
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return self.produce(target, "not", operand)
        if isinstance(node.op, ast.UAdd):
            return operand
        return self.produce(target, "binary", self.operator(node.op), operand, operand)

    def BoolOp(self, node: ast.BoolOp, target: Operand | None) -> Operand:
        result, deciding = self.register(), isinstance(node.op, ast.Or)
        decided = [self.emit("branch", self.value(part, result), deciding, -1) for part in node.values[:-1]]
        self.value(node.values[-1], result)
        self.land(decided)
        return result

    def Compare(self, node: ast.Compare, target: Operand | None) -> Operand:
        result, left = self.register(), self.value(node.left)
        failed = []
        for position, (operator, operand) in enumerate(zip(node.ops, node.comparators)):
            if position:
                failed.append(self.emit("branch", result, False, -1))
            right = self.value(operand)
            self.emit("binary", result, self.operator(operator), left, right)
            if isinstance(operator, ast.IsNot | ast.NotIn):
                self.emit("not", result, result)
            left = right
        self.land(failed)
        return result

    def IfExp(self, node: ast.IfExp, target: Operand | None) -> Operand:
        result, otherwise = self.register(), self.jumps(node.test, False)
        self.value(node.body, result)
        done = self.jump()
        self.land(otherwise)
        self.value(node.orelse, result)
        self.land(done)
        return result

    def NamedExpr(self, node: ast.NamedExpr, target: Operand | None) -> Operand:
        return self.value(node.value, self.variables[node.target.id])

    def Tuple(self, node: ast.Tuple, target: Operand | None) -> Operand:
        if all(isinstance(item, ast.Constant) for item in node.elts):
            return self.constant(tuple(cast(ast.Constant, item).value for item in node.elts))
        return self.items("tuple", node.elts, target)

    def List(self, node: ast.List, target: Operand | None) -> Operand:
        return self.items("list", node.elts, target)

    def Set(self, node: ast.Set, target: Operand | None) -> Operand:
        return self.call(target, library.Builtins.set, self.items("list", node.elts))

    def Dict(self, node: ast.Dict, target: Operand | None) -> Operand:
        result = self.call(None, library.Builtins.dict)
        for key, value in zip(node.keys, node.values):
            if key is None:
                self.method(result, "update", self.value(value))
            else:
                self.call(None, library.set_item, result, self.value(key), self.value(value))
        return result

    def ListComp(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp, target: Operand | None) -> Operand:
        result = self.produce(None, "list", ())
        self.comprehend(node.generators, lambda: self.method(result, "append", self.value(node.elt)))
        return result

    GeneratorExp = ListComp

    def SetComp(self, node: ast.SetComp, target: Operand | None) -> Operand:
        return self.call(target, library.Builtins.set, self.ListComp(node, None))

    def DictComp(self, node: ast.DictComp, target: Operand | None) -> Operand:
        result = self.call(None, library.Builtins.dict)
        self.comprehend(
            node.generators,
            lambda: self.call(None, library.set_item, result, self.value(node.key), self.value(node.value)),
        )
        return result

    def JoinedStr(self, node: ast.JoinedStr, target: Operand | None) -> Operand:
        return self.call(target, library.concatenate, *map(self.value, node.values))

    def FormattedValue(self, node: ast.FormattedValue, target: Operand | None) -> Operand:
        if node.format_spec or node.conversion != -1:
            self.refuse(node, advice.FORMAT)
        return self.value(node.value)

    def Call(self, node: ast.Call, target: Operand | None) -> Operand:
        known = self.static(node.func)
        if known is cast:
            return self.value(node.args[1])
        if (known is any or known is all or known is next) and isinstance(node.args[0], ast.GeneratorExp):
            return self.search(node, node.args[0], known)
        if isinstance(known, _lru_cache_wrapper) and not node.keywords:
            return self.call(target, library.recall, self.constant(known.__wrapped__), self.items("tuple", node.args))
        self.check_call(node, known)
        callee: tuple[Any, ...]
        if isinstance(known, type) and known in library.FUNCTIONS:
            callee = "call", self.constant(library.FUNCTIONS[known])
        elif known is _UNKNOWN and isinstance(node.func, ast.Attribute):
            callee = "method", self.value(node.func.value), node.func.attr
        else:
            callee = "call", self.value(node.func)
        spread = any(isinstance(argument, ast.Starred) for argument in node.args)
        arguments = [self.items("list", node.args)] if spread else [self.value(argument) for argument in node.args]
        arguments += [self.value(keyword.value) for keyword in node.keywords]
        names = [keyword.arg or self.refuse(node, "`**` in a call cannot be staged") for keyword in node.keywords]
        return self.produce(target, *callee, arguments, names, spread)

    def check_call(self, node: ast.Call, known: object) -> None:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in ("to_numpy", "from_numpy"):
            self.refuse(node, f"'{name}' {advice.NUMPY}")
        if name in ("sorted", "min", "max", "sort") and any(keyword.arg == "key" for keyword in node.keywords):
            self.refuse(node, advice.KEY)
        if isinstance(known, type) and known.__module__ in ("builtins", "itertools") and known not in library.FUNCTIONS:
            self.refuse(node, f"'{name}' {advice.for_value(known)}")

    def search(self, call: ast.Call, items: ast.GeneratorExp, function: object) -> Operand:
        """`any`, `all` or `next` of a generator, which stop at the item that decides."""
        result = self.register()
        found: list[int] = []

        def examine() -> None:
            if function is next:
                self.value(items.elt, result)
                found.extend(self.jump())
            else:
                found.extend(self.jumps(items.elt, function is any))

        if function is not next:
            self.emit("move", result, self.constant(function is any))
        self.comprehend(items.generators, examine)
        if function is not next:
            self.emit("move", result, self.constant(function is all))
        elif len(call.args) > 1:
            self.value(call.args[1], result)
        else:
            self.call(None, library.fail, self.constant(False), self.constant("`next` found no item"))
        self.land(found)
        return result


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _names_in(target: ast.expr) -> list[str]:
    if isinstance(target, ast.Starred):
        return _names_in(target.value)
    if isinstance(target, ast.Tuple | ast.List):
        return [name for item in target.elts for name in _names_in(item)]
    return [target.id] if isinstance(target, ast.Name) else []
