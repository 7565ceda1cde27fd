"""HEIR's secret dialect: values that are encrypted, and plain computations lifted to them."""

from rewright.dialects.secret import rules as rules
from rewright.dialects.secret.ops import Cast, Conceal, Generic, Reveal, Secret, Separator, Yield

__all__ = [
    "Cast",
    "Conceal",
    "Generic",
    "Reveal",
    "Secret",
    "Separator",
    "Yield",
]
