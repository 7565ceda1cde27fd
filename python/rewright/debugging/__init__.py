"""Instruments that explain what a pipeline does. Pass them to `optimize` as `instruments`."""

from rewright.debugging.printing import PrintIR
from rewright.debugging.statistics import Statistics
from rewright.debugging.trace import Trace
from rewright.debugging.verifying import Eager, VerifyEachPass, VerifyEachRewrite
from rewright.debugging.why_not import WhyNot

__all__ = ["Eager", "PrintIR", "Statistics", "Trace", "VerifyEachPass", "VerifyEachRewrite", "WhyNot"]
