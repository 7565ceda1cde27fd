"""How time and memory grow when a program is made ten times as large, for every pass on every shape of program.

python benchmarks/scaling.py [--scale 0.1] [SHAPE]...
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

import rewright
import shapes
from leaks import resident
from rewright import _core
from rewright.pipeline.catalog import all_passes

GROWTH = 10
MOST_SECONDS = 60
"""A step that takes longer is stopped, and counts as taking for ever."""
SHORTEST = 0.03
"""A step that is quicker than this at the large size is left out, since its ratio is noise."""
TRIES = 3
SPARE_MEBIBYTES = 4
"""The allocator has about this much at hand, so less counts as this much."""
OPTIONS = {
    "arith-int-narrowing": "{int-bitwidths-supported=8,16,32}",
    "arith-int-range-narrowing": "{int-bitwidths-supported=8,16,32}",
}


SHAPES: dict[Callable[[int], str], int] = {
    shapes.many_functions: 100_000,
    shapes.one_function: 100_000,
    shapes.one_value: 300_000,
    shapes.tiny_functions: 100_000,
    shapes.many_blocks: 100_000,
    shapes.wide_ops: 30_000,
    shapes.many_loops: 100_000,
    shapes.network: 60_000,
    shapes.slots: 200_000,
}
"""Each with its large size."""


class Cost(NamedTuple):
    seconds: float
    """Of the processor, on one thread."""
    mebibytes: float
    """What the module and the step add to the process, at its peak."""


class Growth(NamedTuple):
    name: str
    small: Cost
    large: Cost

    @property
    def time(self) -> float:
        return self.large.seconds / self.small.seconds

    @property
    def memory(self) -> float:
        return self.large.mebibytes / self.small.mebibytes


def _seconds(step: str, text: str) -> float:
    start = time.process_time()
    module = rewright.parse(text)
    if step != "read":
        start = time.process_time()
        if step == "print":
            str(module)
        else:
            rewright.optimize(module, step + OPTIONS.get(step, ""))
    return time.process_time() - start


def _measure_step(step: str, text: str, tiny: str, answer: Connection) -> None:
    """In a process of its own, which has its own peak of memory and can be stopped."""
    _core.set_threads(1)
    _seconds(step, tiny)
    before = resident()
    seconds = _seconds(step, text)
    answer.send(Cost(seconds, max(SPARE_MEBIBYTES, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024 - before)))


def _cost(step: str, text: str, tiny: str) -> Cost:
    answers, answer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=_measure_step, args=(step, text, tiny, answer))
    process.start()
    process.join(MOST_SECONDS)
    process.kill()
    return answers.recv() if answers.poll() else Cost(float("inf"), float("inf"))


def measure(chosen: Iterable[Callable[[int], str]] = SHAPES, scale: float = 1) -> Iterator[Growth]:
    """Each cost is the least of a few tries."""
    steps = ["read", "print", *sorted(known.name for known in all_passes())]
    for shape in chosen:
        size = int(SHAPES[shape] * scale)
        tiny, small, large = shape(100), shape(size // GROWTH), shape(size)
        for step in steps:
            # Once here, so that the processes inherit the staged code.
            _seconds(step, tiny)
            if (first := _cost(step, large, tiny)).seconds > SHORTEST:
                smaller = min(_cost(step, small, tiny) for _ in range(TRIES))
                larger = min(first, *(_cost(step, large, tiny) for _ in range(TRIES - 1)))
                yield Growth(f"{shape.__name__}: {step}", smaller, larger)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=", ".join(shape.__name__ for shape in SHAPES))
    parser.add_argument("--scale", type=float, default=1, help="a factor on every size")
    arguments = parser.parse_args()
    chosen = [shape for shape in SHAPES if not arguments.shapes or shape.__name__ in arguments.shapes]
    for growth in measure(chosen, arguments.scale):
        name, small, large = growth
        print(
            f"{name:46} {small.seconds:7.3f} s {large.seconds:7.3f} s {growth.time:5.1f} times"
            f" {small.mebibytes:6.0f} MiB {large.mebibytes:6.0f} MiB {growth.memory:5.1f} times",
            flush=True,
        )
