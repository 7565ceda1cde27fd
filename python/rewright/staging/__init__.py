"""Rules, and the compiler that turns Python functions into programs for the core's VM."""

from rewright.staging.rules import Replacement, Rule, pattern, require, rule

__all__ = ["Replacement", "Rule", "pattern", "require", "rule"]
