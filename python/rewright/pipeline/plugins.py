"""Loads definitions from outside the package: from a file or a module."""

from __future__ import annotations

import os
import sys
from types import ModuleType

from rewright.ir import Diagnostic, Error

loaded: dict[str, ModuleType] = {}
"""The plugins so far, by their real path or their module's name."""


def load(plugin: str | os.PathLike[str], *, eager: bool = False) -> ModuleType:
    """Loads a plugin from the path of a Python file or the name of a module, and returns the module.

    A plugin is loaded only once. A mistake in one of its definitions raises `DefinitionError` at once. With `eager`,
    its rules are not compiled yet, so they may use any Python as long as they run under `debugging.Eager`.
    """
    from rewright._compiler.validation import check_definitions

    path = os.fspath(plugin)
    is_module = not os.path.isfile(path) and not path.endswith(".py") and _is_importable(path)
    key = path if is_module else os.path.realpath(path)
    if key not in loaded:
        module = _import(path) if is_module else _run_file(path)
        try:
            check_definitions(module, eager=eager)
        except Error:
            if not is_module:  # So that it runs anew once it is mended, and is not blamed on the files beside it.
                del sys.modules[module.__name__]
            raise
        loaded[key] = module
    return loaded[key]


def _import(name: str) -> ModuleType:
    __import__(name)
    return sys.modules[name]


def _is_importable(name: str) -> bool:
    from importlib.util import find_spec

    try:
        return all(map(str.isidentifier, name.split("."))) and bool((spec := find_spec(name)) and spec.origin)
    except ImportError:
        return False


def _run_file(path: str) -> ModuleType:
    """As for a script, the files beside it can be imported. They come last, so they hide no installed module."""
    if os.path.isdir(path):
        raise Error(Diagnostic(f"the plugin '{path}' is a folder; name a .py file in it"))
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        raise Error(Diagnostic(f"cannot load the plugin '{path}': {error.strerror}")) from None
    folder, file_name = os.path.split(os.path.abspath(path))
    if folder not in sys.path:
        sys.path.append(folder)
    name = file_name.partition(".")[0] or "plugin"
    if _is_same_file(getattr(sys.modules.get(name), "__file__", None), path):
        return sys.modules[name]
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _is_same_file(known: str | None, path: str) -> bool:
    return known is not None and os.path.realpath(known) == os.path.realpath(path)
