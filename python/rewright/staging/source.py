"""Knows the source of a function as it was imported, and reports mistakes at their line."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from rewright import _core
from rewright.ir import DefinitionError
from rewright.ir.blame import mistake_at

if TYPE_CHECKING:
    import ast
else:
    # The node classes alone. `ast` itself takes milliseconds to import.
    import _ast as ast

__all__ = ["ast"]

_PACKAGE = __file__.removesuffix("source.py")[: -len("staging/")]
_STARTED = time.time_ns()
_FUTURE_ANNOTATIONS = 0x1000000
_TOP_LEVEL_AWAIT = 0x2000


class _Text:
    """One version of a file."""

    def __init__(self, file: str, lines: list[str]) -> None:
        self.file, self.lines = file, lines
        self._tree: ast.Module | None = None
        self._codes: dict[tuple[int, int | None], set[CodeType]] = {}

    def definition(self, function: Callable[..., Any]) -> ast.FunctionDef | ast.Lambda | None:
        """The function's definition, if this text compiles to the function's own code."""
        code = function.__code__
        try:
            body = self._parse().body
            places = [place for place, node in enumerate(body) if code.co_firstlineno <= (node.end_lineno or 0)]
            # A notebook compiles each statement of a cell by itself, which can give other instructions.
            if not any(code in self._compiled(function, place) for place in [None, *places[:1]]):
                return None
        except (SyntaxError, ValueError):
            return None
        found = (_innermost(body[place], code) for place in places)
        return next(filter(None, found), None)

    def _parse(self, afresh: bool = False) -> ast.Module:
        if self._tree and not afresh:
            return self._tree
        tree: Any = compile("".join(self.lines), self.file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        self._tree = self._tree if afresh else tree
        return tree  # type: ignore[no-any-return]

    def _compiled(self, function: Callable[..., Any], statement: int | None) -> set[CodeType]:
        flags = function.__code__.co_flags & _FUTURE_ANNOTATIONS | _TOP_LEVEL_AWAIT
        if (flags, statement) not in self._codes:
            import warnings

            pytest = function.__globals__.get("@pytest_ar")
            with warnings.catch_warnings(action="ignore"):
                tree = self._parse(afresh=bool(pytest))
                if statement is not None:
                    tree = ast.Module(tree.body[statement : statement + 1], [])
                if pytest:
                    # The module was imported with its assertions rewritten.
                    pytest.rewrite_asserts(tree, "".join(self.lines).encode(), self.file)
                whole = compile(tree, self.file, "exec", flags, dont_inherit=True)
            self._codes[flags, statement] = set(nested_codes(whole))
        return self._codes[flags, statement]


_versions: dict[str, list[_Text]] = {}
"""The texts that each file has had when it was looked at. The one that was of use last comes first."""
_untouched: dict[str, list[str] | None] = {}
_surveyed: set[_Text] = set()


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_codes(constant)


def _innermost(statement: ast.AST, code: CodeType) -> ast.FunctionDef | ast.Lambda | None:
    from ast import walk

    # Several lambdas can share a line. The places of the instructions tell which one it is.
    spans = [((line, column), (last, end)) for line, last, column, end in code.co_positions() if column or end]
    found = None
    for node in walk(statement):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) == code.co_firstlineno:
                return node
        elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno):
            body: Any = node.body
            start, stop = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            inside = [start <= first and last <= stop for first, last in spans]
            found = node if any(inside) and (found is None or all(inside)) else found
    return found


def is_built_in(file: str) -> bool:
    return file.startswith(_PACKAGE)


def _untouched_lines(file: str) -> list[str] | None:
    """A file of this package that is older than the package's import is as it was imported, and needs no check."""
    if is_built_in(file) and file not in _untouched:
        try:
            with open(file, encoding="utf-8") as text:
                lines = text.readlines()
                _untouched[file] = lines if os.fstat(text.fileno()).st_ctime_ns < _STARTED else None
        except OSError:
            _untouched[file] = None
    return _untouched.get(file)


def package_files() -> list[os.DirEntry[str]]:
    """The files on which the programs in a pack depend."""
    folders = (folder for folder, _, _ in os.walk(_PACKAGE) if not folder.endswith("__pycache__"))
    files = (file for folder in folders for file in os.scandir(folder) if file.name.endswith((".py", ".so", ".pyd")))
    return sorted(files, key=os.fspath)


@cache
def package_version() -> str:
    """Tells apart the states of this package's files. It is empty if one has changed since the package's import."""
    files = [(file.path, file.stat()) for file in package_files()]
    if any(status.st_ctime_ns >= _STARTED for _, status in files):
        return ""
    return _core.digest(repr([(path, status.st_size, status.st_ctime_ns) for path, status in files]).encode()).hex()


def current_lines(file: str) -> list[str] | None:
    return _untouched_lines(file) or (text.lines if (text := _look_at(file)) else None)


def _look_at(file: str) -> _Text | None:
    """Keeps the text that a file or a notebook's cell has now."""
    import linecache

    linecache.checkcache(file)
    if not (lines := linecache.getlines(file)):
        return None
    known = _versions.setdefault(file, [])
    if not (text := next((text for text in known if text.lines == lines), None)):
        known.insert(0, text := _Text(file, lines))
    return text


def remember(function: Callable[..., Any]) -> None:
    """Keeps the text of a function's file, and of those that it imports from, before anyone can edit them."""
    file = function.__code__.co_filename
    if is_built_in(file) or not (text := _look_at(file)) or text in _surveyed:
        return
    _surveyed.add(text)
    for value in list(function.__globals__.values()):
        members = vars(value).values() if type(value) is ModuleType and _is_nearby(value, file) else [value]
        for member in list(members):
            is_new = type(member) is FunctionType and member.__code__.co_filename not in _versions
            if is_new and _is_nearby(member, file):
                remember(member)


def _is_nearby(item: ModuleType | FunctionType, file: str) -> bool:
    """Whether it is the user's own code, as opposed to Python's or an installed library's."""
    other = str(vars(item).get("__file__") if isinstance(item, ModuleType) else item.__code__.co_filename)
    is_installed = other.startswith(os.path.dirname(os.__file__)) or "site-packages" in other
    return not is_installed or os.path.dirname(other) == os.path.dirname(file)


def has_source(function: Callable[..., Any]) -> bool:
    """False for a function typed at a plain prompt, or given to `exec`."""
    file = function.__code__.co_filename
    return not file.startswith("<") or _look_at(file) is not None


def can_stage(function: Callable[..., Any], stacklevel: int) -> bool:
    """`has_source`, with a warning where there is none. The source is kept, in case its file changes."""
    remember(function)
    if not (found := has_source(function)):
        import warnings

        problem = f"the source of '{function.__name__}' is not available, so it runs as plain Python"
        warnings.warn(f"{problem}; define it in a file or a notebook to have it staged", stacklevel=stacklevel + 1)
    return found


def quote(file: str, line: int) -> str:
    if not (lines := _untouched_lines(file)):
        text = _versions[file][0] if file in _versions else _look_at(file)
        lines = text.lines if text else []
    return lines[line - 1].strip() if 0 < line <= len(lines) else ""


def mistake(function: Callable[..., Any], line: int, message: str) -> DefinitionError:
    file = function.__code__.co_filename
    return mistake_at(file, line, quote(file, line), message)


def source_lines(function: Callable[..., Any]) -> list[str]:
    """The lines of the function's file, in a version that compiles to this very function."""
    return _untouched_lines(function.__code__.co_filename) or _checked(function)[0].lines


def syntax_tree(function: Callable[..., Any]) -> tuple[ast.FunctionDef | ast.Lambda, int]:
    """The function's definition, and what to add to its line numbers. The tree is shared, so do not change it."""
    code = function.__code__
    if code.co_name == "<lambda>" or not (lines := _untouched_lines(code.co_filename)):
        return _checked(function)[1], 0
    first = code.co_firstlineno
    indent = len(lines[first - 1]) - len(lines[first - 1].lstrip())
    text = "".join(lines[first - 1 : _last_line(code, lines, indent)])
    module: Any = compile("if 1:\n" + text if indent else "\n" + text, code.co_filename, "exec", ast.PyCF_ONLY_AST)
    return module.body[0].body[0] if indent else module.body[0], first - 2


def _checked(function: Callable[..., Any]) -> tuple[_Text, ast.FunctionDef | ast.Lambda]:
    code = function.__code__
    for is_fresh in (False, True):
        if is_fresh:
            _look_at(code.co_filename)
        known = _versions.get(code.co_filename, [])
        for text in known:
            if definition := text.definition(function):
                known.insert(0, known.pop(known.index(text)))
                return text, definition
    problem = f"the source of '{code.co_name}' has changed since it was imported; import it again"
    if not known:
        problem = f"'{code.co_name}' is staged from its source, so it must be defined in a file"
    raise mistake(function, code.co_firstlineno, problem)


def _last_line(code: CodeType, lines: list[str], indent: int) -> int:
    """The last line with code, and then all that is indented under the definition."""
    last = max(line or 0 for _, _, line in code.co_lines())
    while last < len(lines) and lines[last][: indent + 1].strip()[:1] in ("", "#", ")"):
        last += 1
    return last
