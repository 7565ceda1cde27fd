"""Finds passes by name."""

from __future__ import annotations

import os

from rewright import passes
from rewright.ir import Error
from rewright.ir.registry import suggestion
from rewright.rewrite import Pass
from rewright.rewrite.passes import defined


def _builtin_names() -> list[str]:
    files = os.listdir(os.path.dirname(passes.__file__))
    return [file.removesuffix(".py").replace("_", "-") for file in files if file[0] not in "_."]


def pass_names() -> list[str]:
    return sorted({*_builtin_names(), *defined})


def find_pass(name: str) -> Pass:
    if name not in defined and name in _builtin_names():
        __import__(f"{passes.__name__}.{name.replace('-', '_')}")
    if name not in defined:
        raise Error(
            f"error: there is no pass '{name}'{suggestion(name, pass_names()) or '; `rewright list` shows all'}"
        )
    return defined[name]
