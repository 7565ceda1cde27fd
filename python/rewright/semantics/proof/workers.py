"""Shares the proofs out among processes, which inherit the rules by forking and keep the hooks to themselves.

Each has a pipe of its own. A pool's queues have locks, and a process that is killed while it holds one stops the rest.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from rewright.ir import Diagnostic, Error
from rewright.semantics.proof.bounds import Bounds
from rewright.semantics.proof.claims import Claim
from rewright.semantics.proof.judging import judge
from rewright.semantics.proof.report import Verdict


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


def _work(claims: Sequence[Claim], bounds: Bounds, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # The parent's handlers would clean up after the parent.
        signal.signal(ending, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)  # A case makes many objects, and hardly a cycle.
    while True:
        claim = claims[pipe.recv()]
        try:
            pipe.send(judge(claim, bounds))
        except Exception as error:
            pipe.send(Verdict(claim.name, claim.source, "not proved", f"the prover failed with {error!r}"))


def _from_workers(claims: Sequence[Claim], bounds: Bounds) -> Iterator[Verdict]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    context = multiprocessing.get_context("fork")
    workers: dict[Any, Any] = {}
    waiting, done, given = iter(range(len(claims))), dict[int, Verdict](), dict[Any, int]()

    def give_work(pipe: Connection) -> None:
        if (position := next(waiting, None)) is not None:
            given[pipe] = position
            pipe.send(position)

    try:
        for _ in range(min(cores, len(claims))):
            pipe, far_end = context.Pipe()
            worker = context.Process(target=_work, args=(claims, bounds, far_end), daemon=True)
            with far_end, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                worker.start()  # The core's threads, of which Python warns, are idle.
            workers[pipe] = worker
            give_work(pipe)
        for position in range(len(claims)):
            while position not in done:
                for pipe in wait(list(given)):  # type: ignore[assignment]
                    done[given[pipe]] = pipe.recv()
                    del given[pipe]
                    give_work(pipe)
            yield done[position]
    except (EOFError, ConnectionError):
        raise Error(
            Diagnostic(
                f"a process of the prover was killed, perhaps for lack of memory, with {len(done):,} of "
                f"{len(claims):,} proofs done; it was working on {claims[given[pipe]].name}"
            )
        ) from None
    finally:
        for pipe, worker in workers.items():
            worker.kill()
            worker.join()
            pipe.close()


def verdicts(claims: Sequence[Claim], bounds: Bounds) -> Iterator[Verdict]:
    """One for each claim, in order."""
    can_fork = "fork" in multiprocessing.get_all_start_methods() and not multiprocessing.current_process().daemon
    return _from_workers(claims, bounds) if can_fork and claims else (judge(claim, bounds) for claim in claims)
