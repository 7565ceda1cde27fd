"""The globals of a machine-learning program, and its functions as graphs."""

from rewright.dialects.ml_program.ops import (
    Func,
    Global,
    GlobalLoad,
    GlobalLoadConst,
    GlobalLoadGraph,
    GlobalStore,
    GlobalStoreGraph,
    Output,
    Return,
    Subgraph,
    Token,
    TokenType,
)

__all__ = [
    "Func",
    "Global",
    "GlobalLoad",
    "GlobalLoadConst",
    "GlobalLoadGraph",
    "GlobalStore",
    "GlobalStoreGraph",
    "Output",
    "Return",
    "Subgraph",
    "Token",
    "TokenType",
]
