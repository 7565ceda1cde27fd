"""The built-in analyses. Each is in the module of its name, which is imported when the analysis is first used."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rewright.analyses._lanes import lane_operand_count
    from rewright.analyses.aliases import Aliases
    from rewright.analyses.constants import Constants
    from rewright.analyses.demanded_bits import DemandedBits
    from rewright.analyses.known_bits import KnownBitsAnalysis
    from rewright.analyses.ranges import Ranges
    from rewright.analyses.rotations import Rotations
    from rewright.analyses.secrets import Secrets, marks_secrets, secret_values

__all__ = [
    "Aliases",
    "Constants",
    "DemandedBits",
    "KnownBitsAnalysis",
    "Ranges",
    "Rotations",
    "Secrets",
    "lane_operand_count",
    "marks_secrets",
    "secret_values",
]

CATALOG = {
    "constants": "constants",
    "demanded-bits": "demanded_bits",
    "known-bits": "known_bits",
    "ranges": "ranges",
    "rotations": "rotations",
    "secrets": "secrets",
}
"""The module under this package that defines each analysis."""

_MODULES = {
    "Aliases": "aliases",
    "Constants": "constants",
    "DemandedBits": "demanded_bits",
    "KnownBitsAnalysis": "known_bits",
    "Ranges": "ranges",
    "Rotations": "rotations",
    "Secrets": "secrets",
    "lane_operand_count": "_lanes",
    "marks_secrets": "secrets",
    "secret_values": "secrets",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)
