"""The reference tools. A test that calls a missing one is skipped, or fails where CI has promised it."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest


def need(name):
    """The path of a tool."""
    if name == "heir-opt" and (package := importlib.util.find_spec("heir")):
        return str(Path(package.submodule_search_locations[0], name))
    if path := shutil.which(name):
        return path
    _give_up(name)


def need_seal():
    if not importlib.util.find_spec("tenseal"):
        _give_up("tenseal")


def need_tablegen():
    if not (Path(need("llvm-tblgen-22")).resolve().parents[1] / "include/mlir/IR/OpBase.td").exists():
        _give_up("libmlir-22-dev")


def _give_up(name):
    give_up = pytest.fail if os.environ.get("REWRIGHT_REQUIRE_TOOLS") else pytest.skip
    give_up(f"{name} is not installed")


def run_tool(name, text, *flags):
    """What the tool prints for the text, which it must accept."""
    done = subprocess.run([need(name), *flags], input=text, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiled(text, **options):
    """The first public function as machine code, through LLVM."""
    from support.native import Native

    for name in ("mlir-opt-22", "mlir-translate-22", "llc-22", "llvm-config-22", "cc"):
        need(name)
    return Native(text, **options)
