"""Write passes."""

from rewright.rewrite.analysis import BackwardAnalysis, ForwardAnalysis, transfer
from rewright.rewrite.conversion import convert, lowering
from rewright.rewrite.instruments import Instrument
from rewright.rewrite.passes import Pass, Step, define_pass
from rewright.rewrite.scope import Scope, Strategy, run_staged

__all__ = [
    "BackwardAnalysis",
    "ForwardAnalysis",
    "Instrument",
    "Pass",
    "Scope",
    "Step",
    "Strategy",
    "convert",
    "define_pass",
    "lowering",
    "run_staged",
    "transfer",
]
