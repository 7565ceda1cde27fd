"""Where an op may stand, and what its regions may hold."""

from __future__ import annotations

from rewright.ir import Op


class Terminator(Op):
    """Ends a block."""


class NoTerminator(Op):
    """Its blocks need no terminator."""


class Isolated(Op):
    """Its regions use no value from outside, so they can be worked on in parallel."""


class Sealed(Op):
    """Its regions may use values from outside, but passes make them use no more. Their constants stay inside.

    An op of an unknown dialect is treated so, since it may be `Isolated`.
    """


class FixedBody(Op):
    """Its regions follow from the op itself, and are not printed. Rules are not applied inside."""


class Graph(Op):
    """In its regions a value may be used before its definition."""


class SymbolTable(Op):
    """The ops directly inside it have distinct `sym_name`s."""


class Symbol(Op):
    """Defines a name, in its attribute `sym_name`."""
