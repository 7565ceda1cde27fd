"""Times the rule: `python in_rewright.py built-in|staged|plain FILE RUNS`."""

import sys
from pathlib import Path

from timing import report

import rewright
from rewright.dialects import arith
from rewright.pipeline.catalog import find_rules
from rewright.rewrite import Scope

variant, file, runs = sys.argv[1:]
if variant == "built-in":
    (chosen,) = find_rules("subtract_from_sum")
else:
    chosen = getattr(rewright.load(Path(__file__).with_name("plugin.py")), variant)

report(
    read=lambda: rewright.parse_file(file),
    rewrite=lambda module: Scope(module).apply([chosen]),
    count_subtractions=lambda module: len(module.walk(arith.SubI)),
    runs=int(runs),
)
