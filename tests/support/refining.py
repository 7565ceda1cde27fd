"""Optimizes a program, and holds the outcome to what the original computes."""

from collections import Counter

import rewright
from rewright.semantics import compare


def optimized(text, pipeline="canonicalize,cse"):
    """The text after a pipeline."""
    module = rewright.parse(text)
    rewright.optimize(module, pipeline)
    return str(module)


def canonical(text):
    """The canonicalized module, read back from its text."""
    return rewright.parse(optimized(text, "canonicalize"))


def refined(text, pipeline="canonicalize,cse", trials=8):
    """The optimized module, read back from its text, once it is known to give the same results."""
    module = rewright.parse(optimized(text, pipeline))
    compare(text, module, trials=trials)
    return module


def census(module):
    """How many ops of each name are in a module."""
    return Counter(op.name for op in module.walk())


def names(module):
    """The ops in order, without their dialect, and without constants, terminators of regions and functions."""
    plain = (op.name.partition(".")[2] for op in module.walk())
    return " ".join(name for name in plain if name not in ("func", "return", "yield", "condition", "constant"))
