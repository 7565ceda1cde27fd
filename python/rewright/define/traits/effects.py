"""What an op does beside giving results. An op that declares nothing may do anything."""

from __future__ import annotations

from rewright.ir import Op


class Pure(Op):
    """Has no effect but its results."""


class Reads(Op):
    """Reads memory. Removed if unused, and merged where nothing writes in between."""


class Writes(Op):
    """Writes or frees memory, or is visible in another way."""


class Allocates(Op):
    """Gives new memory. Removed if unused, and never merged."""


class OnlyOnBuffers(Op):
    """Its `Reads` and `Writes` apply only when an operand is a memref."""


class RecursiveEffects(Op):
    """Has the effects of the ops in its regions, beside any that it declares."""


class Contextual(Op):
    """What it computes depends on the op that holds it, so it is merged only with ops of its own block."""
