"""An MLIR optimizer whose dialects and passes are written in Python and run in Rust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rewright._compiler import host as _host  # noqa: F401  The core cannot work without it.
from rewright._core import __version__
from rewright.ir import Error, Op, parse, parse_file, registry
from rewright.pipeline import load, optimize

if TYPE_CHECKING:
    from rewright.drawing import view
    from rewright.encrypted import run_encrypted
    from rewright.semantics import run

__all__ = ["Error", "__version__", "load", "optimize", "parse", "parse_file", "run", "run_encrypted", "view"]
_HOMES = {"run": "rewright.semantics", "run_encrypted": "rewright.encrypted", "view": "rewright.drawing"}


def __getattr__(name: str) -> Any:
    """What needs numpy or Graphviz is imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module 'rewright' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def _preview(op: Op) -> str | None:
    from rewright.drawing.picture import preview

    return preview(op)


registry.preview = _preview
