"""arith's rule `subtract_from_sum` as a user would write it: staged, and as a plain-Python pattern."""

from rewright.dialects import arith
from rewright.staging import Replacement, pattern, rule


def subtract_from_sum(op: arith.SubI) -> Replacement:
    """(x + a) - b = x + (a - b)"""
    b = op.rhs.constant()
    inner = op.lhs.match(arith.AddI)
    return arith.AddI(inner.lhs, arith.constant(inner.rhs.constant() - b, op.type))


staged = rule(name="staged")(subtract_from_sum)
plain = pattern(name="plain")(subtract_from_sum)
