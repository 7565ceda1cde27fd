"""Optimizes a program, and holds the outcome to what the original computes."""

from collections import Counter

import rewright
from rewright.passes import CATALOG
from rewright.semantics import compare


def every_pass():
    """Each built-in pass as a step of a pipeline, with the options that it cannot do without."""
    return [name + "{int-bitwidths-supported=8,16,32}" * name.startswith("arith-int") for name in sorted(CATALOG)]


def function(arguments, result, *lines):
    """The text of a function that returns `%r`."""
    return "\n".join([f"func.func @f({arguments}) -> {result} {{", *lines, f"return %r : {result}", "}"])


def remarked(text, pipeline):
    """The module after a pipeline, and the remarks."""
    module = rewright.parse(str(text))
    remarks = rewright.optimize(module, pipeline)
    rewright.ir.verify(module)
    return module, "\n".join(remarks)


def optimized(text, pipeline="canonicalize,cse"):
    """The text after a pipeline."""
    module = rewright.parse(text)
    rewright.optimize(module, pipeline)
    return str(module)


def reread(text, pipeline="canonicalize,cse"):
    """The module after a pipeline, read back from its text."""
    return rewright.parse(optimized(text, pipeline))


def canonical(text):
    return reread(text, "canonicalize")


def refined(text, pipeline="canonicalize,cse", trials=8):
    """The optimized module, read back from its text, once it is known to give the same results."""
    module = reread(text, pipeline)
    compare(text, module, trials=trials)
    return module


def census(module):
    """How many ops of each name are in a module."""
    return Counter(op.name for op in module.walk())


def names(module):
    """The ops in order, without their dialect, and without constants, terminators of regions and functions."""
    plain = (op.name.partition(".")[2] for op in module.walk())
    return " ".join(name for name in plain if name not in ("func", "return", "yield", "condition", "constant"))
