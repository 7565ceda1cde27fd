"""The measurement that both sides share."""

import json
import resource
import sys
import time
from collections.abc import Callable
from typing import Any


def report(
    read: Callable[[], Any], rewrite: Callable[[Any], object], count_subtractions: Callable[[Any], int], runs: int
) -> None:
    """Prints the best processor time of `rewrite` alone, the process's peak MiB, and the subtractions that are left."""
    best = float("inf")
    for _ in range(runs):
        module = None  # Frees the last one first.
        module = read()
        started = time.process_time()
        rewrite(module)
        best = min(best, time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([best, peak, count_subtractions(module)]))
