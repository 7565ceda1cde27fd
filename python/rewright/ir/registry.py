"""The definitions of this process, by name. A dialect is imported when its name is first met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from types import CodeType, FrameType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from rewright import _core
from rewright.ir.blame import author_frame, is_built_in, mistake_here
from rewright.ir.errors import DefinitionError, Diagnostic, Error, Place

if TYPE_CHECKING:
    from inspect import Signature

    from rewright.ir.op import Op

ENTRY_POINT_GROUP = "rewright.plugins"
_LONGEST_NAME = 256
"""Nothing is looked for under a longer name, which only damaged input has."""

ops: dict[str, type[Op]] = {}
"""Every op defined so far, by name and by alias."""
names: dict[type[Op], str] = {}
built_in_dialects: dict[str, str] = {}
"""The module that defines each."""
replaceable_modules: list[str] = []
"""The built-in modules, and packages, whose definitions give way to a plugin's."""
installed: dict[str, ModuleType | None] | None = None
"""The modules that installed packages declare as plugins, once they were looked for."""
preview: Callable[[Op], str | None] | None = None
"""Draws an op as SVG."""
signature: Callable[[type], Signature | None] | None = None
"""Gives the signature of an op's constructor."""


class Origin(NamedTuple):
    """Where a definition stands, and which run of a module or of a notebook's cell has made it."""

    place: Place
    is_in_function: bool
    code: CodeType | None
    namespace: dict[str, Any]

    @staticmethod
    def of_caller() -> Origin:
        """That of the nearest frame that is outside the authoring API."""
        frame = author_frame()
        top: FrameType | None = frame
        while top and top.f_code.co_name != "<module>":
            top = top.f_back
        place = Place(frame.f_code.co_filename, frame.f_lineno)
        return Origin(place, top is not frame, top.f_code if top else None, top.f_globals if top else {})

    def is_rerun_of(self, earlier: Origin) -> bool:
        if not (self.code and earlier.code) or (self.code is earlier.code and self.namespace is earlier.namespace):
            return False
        return any(self.namespace.get(key, 0) == earlier.namespace.get(key) for key in ("__name__", "__file__"))


_origins: dict[tuple[str, str], Origin] = {}

bytecode_encodings: dict[str, tuple[int, tuple[tuple[str, int, tuple[str, ...], Callable[..., str]], ...]]] = {}
"""By dialect: "type" or "attribute", its code, the kinds of its fields, and a staged function from those to text."""


def _is_replaceable(module: object) -> bool:
    return any(f"{module}.".startswith(f"{other}.") for other in replaceable_modules)


def claim(kind: str, name: str) -> None:
    """Refuses a second definition of a name, unless the first is replaceable, or its module or notebook runs again."""
    if not isinstance(name, str) or name.split() != [name]:
        raise mistake_here(f"the name of the {kind} must be a string without spaces, but is {name!r}")
    origin = Origin.of_caller()
    if kind in ("type", "attribute") and _is_replaceable(built_in_dialects.get(name.partition(".")[0], "")):
        _load_built_in(name.partition(".")[0])  # First, so that it cannot take the name back later.
    earlier = _origins.get((kind, name))
    if earlier and not origin.is_rerun_of(earlier) and not _is_replaceable(earlier.namespace.get("__name__")):
        first = Diagnostic("the first definition is here", "note", earlier.place)
        raise DefinitionError(Diagnostic(f"the {kind} '{name}' is defined twice", "error", origin.place, [first]))
    _origins[kind, name] = origin


def add_op(definition: type[Op], name: str, aliases: Sequence[str]) -> None:
    if isinstance(aliases, str):
        raise mistake_here(f'the aliases must be a tuple, as in `aliases=("{aliases}",)`')
    if isinstance(name, str) and not is_built_in(definition):
        _load_built_in(name.partition(".")[0])
    for spelling in (name, *aliases):
        claim("op", spelling)
        ops[spelling] = definition
        _core.forget_op(spelling)
    names[definition] = name


def _load_built_in(dialect: str) -> bool:
    return dialect in built_in_dialects and bool(import_module(built_in_dialects[dialect]))


def load_dialect(dialect: str) -> None:
    if len(dialect) <= _LONGEST_NAME and (not _load_built_in(dialect) or _is_replaceable(built_in_dialects[dialect])):
        load_installed()


def find_op(name: str) -> type[Op] | None:
    if name not in ops:
        load_dialect(name.partition(".")[0])
    if name not in ops or _is_replaceable(ops[name].__module__):
        load_installed()
    return ops.get(name)


def installed_plugins() -> dict[str, ModuleType | None]:
    global installed
    if installed is None:
        from importlib.metadata import entry_points

        installed = dict.fromkeys(sorted(point.module for point in entry_points(group=ENTRY_POINT_GROUP)))
    return installed


def load_installed() -> None:
    """Imports the plugins of all installed packages."""
    plugins = installed_plugins()
    for name in [name for name, module in plugins.items() if not module]:
        try:
            plugins[name] = import_module(name)
        except ImportError as error:
            raise Error(Diagnostic(f"the installed plugin '{name}' cannot be imported: {error}")) from None


def suggestion(name: str, known: Sequence[str], cutoff: float = 0.6) -> str:
    """The end of an error message about `name`, which offers the nearest known names."""
    return _core.suggestion(name, list(known), cutoff)
