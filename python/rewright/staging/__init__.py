"""Write rewrite rules."""

from rewright.staging.rules import Replacement, Rule, pattern, require, rule

__all__ = ["Replacement", "Rule", "pattern", "require", "rule"]
