"""An MLIR optimizer whose dialects and passes are written in Python and run in Rust."""

from typing import TYPE_CHECKING, Any

from rewright import host as _host  # noqa: F401  The core cannot work without it.
from rewright._core import __version__
from rewright.ir import Error, parse, parse_file
from rewright.pipeline import load, optimize

if TYPE_CHECKING:
    from rewright.semantics import run

__all__ = ["Error", "__version__", "load", "optimize", "parse", "parse_file", "run"]


def __getattr__(name: str) -> Any:
    """What needs numpy is imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module 'rewright' has no attribute '{name}'")
    from rewright import semantics

    return getattr(semantics, name)
