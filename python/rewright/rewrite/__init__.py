"""Write passes."""

from rewright.rewrite.analysis import BackwardAnalysis, ForwardAnalysis, transfer
from rewright.rewrite.bit_lattices import Interval, KnownBits, bits_of
from rewright.rewrite.instruments import Instrument
from rewright.rewrite.passes import Pass, Step, define_pass
from rewright.rewrite.scope import Scope, run_staged

__all__ = [
    "BackwardAnalysis",
    "ForwardAnalysis",
    "Instrument",
    "Interval",
    "KnownBits",
    "Pass",
    "Scope",
    "Step",
    "bits_of",
    "define_pass",
    "run_staged",
    "transfer",
]
