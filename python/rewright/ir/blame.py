"""Reports a mistake in a definition at the line that has it."""

from __future__ import annotations

import sys
from types import FrameType
from typing import NoReturn

from rewright.ir.errors import DefinitionError, Diagnostic, Place

_LAYERS = "rewright.ir.", "rewright.define.", "rewright.staging.", "rewright.rewrite."

_places: dict[type, Place] = {}
"""The `class` statement of each op, trait, type and attribute that is not built in."""


def author_frame() -> FrameType:
    """The nearest frame that is outside the authoring API."""
    frame = sys._getframe(1)
    while frame.f_back and (
        str(frame.f_globals.get("__name__")).startswith(_LAYERS) or frame.f_code.co_name == "__init_subclass__"
    ):
        frame = frame.f_back
    return frame


def _author_place() -> Place:
    frame = author_frame()
    return Place(frame.f_code.co_filename, frame.f_lineno)


def is_built_in(definition: type) -> bool:
    return definition.__module__.startswith("rewright.")


def note_class(definition: type) -> None:
    """Call it while the class is being made. The built-in ones are many, so they are looked up only when needed."""
    if not is_built_in(definition):
        _places[definition] = _author_place()


def mistake_here(message: str) -> DefinitionError:
    """An error at the line that is calling the authoring API."""
    return _mistake(_author_place(), message)


def refuse_here(message: str) -> NoReturn:
    """Raises `mistake_here`. A built-in pass that reaches this can still be packed."""
    raise mistake_here(message)


def mistake_in(definition: type, member: str, message: str) -> DefinitionError:
    """An error at the line that declares a member of a class or of a base. Without one it is at the class."""
    import inspect

    bases = (base for base in definition.__mro__ if member in vars(base) and base in _places)
    owner = next(bases, definition)
    place = _places.get(owner) or Place(inspect.getfile(owner), inspect.getsourcelines(owner)[1])
    return _mistake(place._replace(line=_line_of(member, place)), message)


def _line_of(member: str, statement: Place) -> int:
    """The source is read only now, so that definitions without mistakes cost nothing."""
    import ast
    import linecache

    linecache.checkcache(statement.file)
    try:
        tree = ast.parse("".join(linecache.getlines(statement.file)))
    except (SyntaxError, ValueError):
        return statement.line
    classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and node.lineno == statement.line)
    for node in reversed([node for owner in classes for node in owner.body]):
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        if any(getattr(target, "id", getattr(target, "name", None)) == member for target in targets):
            return node.lineno
    return statement.line


def _mistake(place: Place, message: str) -> DefinitionError:
    import linecache

    return mistake_at(place.file, place.line, linecache.getline(place.file, place.line).strip(), message)


def mistake_at(file: str, line: int, text: str, message: str) -> DefinitionError:
    return DefinitionError(Diagnostic(message, place=Place(file, line, 0, f"  {text}" if text else None)))
