"""Variables, and the names from outside a function."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, EnumType
from types import CellType, ModuleType, UnionType
from typing import Any, NoReturn

from rewright._compiler import advice, library, members
from rewright._compiler.assembler import Assembler, Operand
from rewright.ir import rebinding
from rewright.staging.source import ast, is_built_in, mistake

UNKNOWN: Any = object()
_NOWHERE = ast.AST()

Key = tuple[int, str]
"""A variable: the identity of the node that is its scope, and its name."""
Path = str | tuple["Path", str] | tuple["Path", str, "Path"] | None
"""What may be known before the function runs: a name, a member of another path, or `left | right`."""


class Unit:
    """A function with all that is nested in it. It is compiled again until nothing more is learned of its variables."""

    def __init__(self, function: Callable[..., Any], line_offset: int) -> None:
        self.function, self.line_offset = function, line_offset
        self.is_watched = not is_built_in(function.__code__.co_filename)
        self.doubtful: set[Key] = set()
        """Those that may be read before they are assigned."""
        self.cells: set[Key] = set()
        """Those that may change after a closure has captured them. Their register holds a list of one item."""
        self.volatile: set[Key] = set()
        """Those that `:=` assigns while an expression still needs what it read, so that each read must copy."""
        self.writes: dict[Key, int] = {}
        self.captured: set[Key] = set()
        self.kinds: dict[Key, set[Any]] = {}
        """What is known of the classes of the values that each is assigned."""
        self.checks: list[Callable[[], None]] = []
        """They need `kinds`, so they wait for the end of the function."""
        self.read_in: dict[Key, ast.stmt | None] = {}
        self.outside: dict[Path, object] = {}
        """All that the program depends on besides its source."""
        self.spelled: dict[str, None] = {}

    def knowledge(self) -> int:
        self.cells.update(key for key in self.captured if self.writes.get(key, 0) > 1)
        for check in self.checks:
            check()
        self.writes, self.read_in, self.kinds, self.checks = {}, {}, {}, []
        return len(self.doubtful) + len(self.cells) + len(self.volatile)


class Scope(Assembler):
    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self.unit = unit
        self.variables: dict[str, tuple[Operand, Key]] = {}
        self.inherited: set[Key] = set()
        self.statement: ast.stmt | None = None
        self.loop_depth = 0

    def value(self, node: ast.expr, target: Operand | None = None) -> Operand:
        """Compiles an expression. Its result is in `target`, if that is given."""
        raise NotImplementedError

    def refuse(self, node: ast.AST, message: str = "") -> NoReturn:
        line = node.lineno + self.unit.line_offset if hasattr(node, "lineno") else self.line
        raise mistake(self.unit.function, line, message or advice.for_syntax(type(node).__name__))

    def fail(self, message: str) -> None:
        """Emits a refusal for what is known only when the line runs."""
        self.call(None, library.fail, self.constant(False), self.constant(message))

    def member_name(self, name: str) -> str:
        if not self.unit.is_watched:
            return name
        self.unit.spelled[name] = None
        return members.spelling(name, self.unit.function)

    def static(self, node: ast.expr) -> Any:
        """What a name from outside the function, or a module's member, stands for."""
        return UNKNOWN if (path := self._path(node)) is None else self.follow(path, node)

    def _path(self, node: ast.expr) -> Path:
        if type(node) is ast.Name:
            return None if node.id in self.variables else node.id
        if isinstance(node, ast.Attribute):
            return (owner := self._path(node.value)) and (owner, node.attr)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            left, right = self._path(node.left), self._path(node.right)
            return (left, "|", right) if (left or is_none(node.left)) and (right or is_none(node.right)) else None
        return None

    def follow(self, path: Path, node: ast.AST = _NOWHERE) -> Any:
        """Mistakes are blamed on `node`."""
        if path is None:
            return type(None)
        if path not in self.unit.outside:
            if isinstance(path, str):
                found = self._outside(path, node)
            elif len(path) == 2:
                found = self._member(self.follow(path[0], node), path[1], node)
            else:
                left, right = self.follow(path[0], node), self.follow(path[2], node)
                found = left | right if all(isinstance(side, type | UnionType) for side in (left, right)) else UNKNOWN
            self.unit.outside[path] = found
        return self.unit.outside[path]

    def _member(self, owner: object, name: str, node: ast.AST) -> Any:
        if isinstance(owner, EnumType):
            return owner.__members__.get(name, UNKNOWN)
        if isinstance(owner, Enum) and name in ("name", "value"):
            return getattr(owner, name)
        if isinstance(owner, ModuleType):
            if not hasattr(owner, name):
                self.refuse(node, f"module '{owner.__name__}' has no attribute '{name}'")
            self._watch(vars(owner), name)
            return getattr(owner, name)
        if isinstance(owner, type) and owner.__module__ != "builtins" and advice.is_from_library(owner):
            return getattr(owner, name, UNKNOWN)
        return UNKNOWN

    def _outside(self, name: str, node: ast.AST) -> Any:
        function: Any = self.unit.function
        if name in (free := function.__code__.co_freevars):
            cell = function.__closure__[free.index(name)]
            if self.unit.is_watched:
                rebinding.watch(id(cell), lambda: _contents(cell), function)
            value = _contents(cell)
        else:
            self._watch(function.__globals__, name)
            value = function.__globals__.get(name, vars(builtins).get(name, UNKNOWN))
        return self.refuse(node, f"name '{name}' is not defined") if value is UNKNOWN else value

    def _watch(self, namespace: dict[str, Any], name: str) -> None:
        if self.unit.is_watched:
            rebinding.watch((id(namespace), name), lambda: namespace.get(name, UNKNOWN), self.unit.function)

    def outside_value(self, node: ast.expr, value: object) -> Operand:
        value = members.stand_in(value)
        if problem := members.check_constant(value):
            self.refuse(node, f"'{getattr(node, 'id', None) or getattr(node, 'attr', value)}' {problem}")
        return self.constant(value)

    def source(self, node: ast.expr, target: Operand | None = None) -> Operand:
        """Compiles what is looped over or counted. An enum then stands for its members."""
        if not isinstance(known := self.static(node), EnumType):
            return self.value(node, target)
        return self.produce(target, "move", self.outside_value(node, tuple(known)))

    def declare(self, scope: ast.AST, names: Sequence[str]) -> None:
        """Gives each name a new variable, which has no value yet."""
        for name in names:
            register, key = self.variables[name] = self.register(), (id(scope), name)
            if key in self.unit.cells:
                self.emit("list", register, [self.constant(library.Unassigned)])
                continue
            if key in self.unit.doubtful:
                self.emit("move", register, self.constant(library.Unassigned))
            self.assigned &= ~(1 << register)

    def read(self, name: str) -> Operand:
        register, key = self.variables[name]
        unit = self.unit
        unit.read_in[key] = self.statement
        if key in unit.cells:
            register = self.binary("getitem", register, self.constant(0))
        elif self.assigned >> register & 1:
            return self.produce(None, "move", register) if key in unit.volatile else register
        else:
            unit.doubtful.add(key)
            register = self.produce(None, "move", register)
        fine = self.branch(self.binary("is", register, self.constant(library.Unassigned)), False)
        self.fail(f"'{name}' is read before it is assigned; give it a value on every path")
        self.land(fine)
        return register

    def destination(self, name: str) -> Operand:
        """The register in which to compute a variable's next value. Pass it to `store` afterwards."""
        register, key = self.variables[name]
        return self.register() if key in self.unit.cells else register

    def store(self, name: str, source: Operand, kind: object = None) -> None:
        register, key = self.variables[name]
        self.unit.kinds.setdefault(key, set()).add(kind)
        may_repeat = self.loop_depth or key in self.inherited
        self.unit.writes[key] = self.unit.writes.get(key, 0) + (2 if may_repeat else 1)
        if key in self.unit.cells:
            self.call(None, library.set_item, register, self.constant(0), source)
        elif source != register:
            self.emit("move", register, source)

    def capture(self, name: str) -> Operand:
        """What a closure holds of a variable: its value if that is final, and otherwise its cell."""
        register, key = self.variables[name]
        self.unit.captured.add(key)
        if not self.assigned >> register & 1:
            self.unit.cells.add(key)
        return register


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return UNKNOWN


def is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def names_in(target: ast.expr) -> list[str]:
    if isinstance(target, ast.Starred):
        return names_in(target.value)
    if isinstance(target, ast.Tuple | ast.List):
        return [name for item in target.elts for name in names_in(item)]
    return [target.id] if isinstance(target, ast.Name) else []


def own_nodes(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of a function's body, without the bodies of the functions in it and the targets of comprehensions."""
    from ast import iter_child_nodes

    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        elif isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        else:
            pending += iter_child_nodes(node)


def assigned_names(body: Sequence[ast.AST]) -> list[str]:
    """The local variables of a function, but for its parameters."""
    names: dict[str | None, None] = {}
    outer: set[str | None] = {None}
    for node in own_nodes(body):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names[node.id] = None
        elif isinstance(node, ast.FunctionDef | ast.MatchAs | ast.MatchStar):
            names[node.name] = None
        elif isinstance(node, ast.MatchMapping):
            names[node.rest] = None
        elif isinstance(node, ast.Nonlocal):
            outer.update(node.names)
    return [str(name) for name in names if name not in outer]
