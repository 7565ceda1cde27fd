"""Finds the syntax tree of a function, and reports mistakes at their line."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import TYPE_CHECKING, Any

from rewright.ir import DefinitionError

if TYPE_CHECKING:
    import ast
else:
    # The node classes alone. `ast` itself takes milliseconds to import.
    import _ast as ast

__all__ = ["ast", "can_stage", "has_source", "mistake", "quote", "syntax_tree"]

_files: dict[str, list[str]] = {}


def _lines(file: str) -> list[str]:
    """The package's own files are read directly, since linecache, which also knows notebooks, is slow to import."""
    if not file.startswith(__file__.removesuffix("source.py")[: -len("staging/")]):
        import linecache

        linecache.checkcache(file)
        return linecache.getlines(file)
    if file not in _files:
        with open(file, encoding="utf-8") as text:
            _files[file] = text.readlines()
    return _files[file]


def has_source(function: Callable[..., Any]) -> bool:
    """False for a function typed at a plain prompt, or given to `exec`."""
    return not function.__code__.co_filename.startswith("<") or bool(_lines(function.__code__.co_filename))


def can_stage(function: Callable[..., Any], stacklevel: int) -> bool:
    """`has_source`, with a warning where there is none."""
    if not (found := has_source(function)):
        import warnings

        problem = f"the source of '{function.__name__}' is not available, so it runs as plain Python"
        warnings.warn(f"{problem}; define it in a file or a notebook to have it staged", stacklevel=stacklevel + 1)
    return found


def quote(file: str, line: int) -> str:
    lines = _lines(file)
    return lines[line - 1].strip() if 0 < line <= len(lines) else ""


def mistake(function: Callable[..., Any], line: int, message: str) -> DefinitionError:
    file = function.__code__.co_filename
    return DefinitionError(f"{file}:{line}: error: {message}\n  {quote(file, line)}".rstrip())


def syntax_tree(function: Callable[..., Any]) -> tuple[ast.FunctionDef, int]:
    """The function's definition, and what to add to its line numbers."""
    code = function.__code__
    first, lines = code.co_firstlineno, _lines(code.co_filename)
    if code.co_name == "<lambda>":
        raise mistake(function, first, "a lambda cannot be staged; write it with `def`")
    if len(lines) < first:
        raise mistake(function, first, f"'{code.co_name}' is staged from its source, so it must be defined in a file")
    indent = len(lines[first - 1]) - len(lines[first - 1].lstrip())
    text = "".join(lines[first - 1 : _last_line(code, lines, indent)])
    try:
        module: Any = compile("if 1:\n" + text if indent else "\n" + text, code.co_filename, "exec", ast.PyCF_ONLY_AST)
        definition = module.body[0].body[0] if indent else module.body[0]
    except (SyntaxError, IndexError):
        definition = None
    if not isinstance(definition, ast.FunctionDef) or definition.name != code.co_name:
        raise mistake(function, first, f"the source of '{code.co_name}' has changed since it was imported")
    return definition, first - 2


def _last_line(code: CodeType, lines: list[str], indent: int) -> int:
    """The last line with code, and then all that is indented under the definition."""
    last = max(line or 0 for _, _, line in code.co_lines())
    while last < len(lines) and lines[last][: indent + 1].strip()[:1] in ("", "#", ")"):
        last += 1
    return last
