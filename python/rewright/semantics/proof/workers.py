"""Shares the proofs out among processes, which inherit the rules by forking and keep the hooks to themselves."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait

from rewright.ir import Error
from rewright.semantics.proof import interception, solver
from rewright.semantics.proof.bounds import Bounds
from rewright.semantics.proof.claims import Claim
from rewright.semantics.proof.report import Finding, Verdict

_OVERDRAFT = 4
"""How many times `Bounds.work` a claim may use to finish a family, or to find one in which it applies."""
_NO_FORMS = "its op needs memory, a numpy-only meaning, or types or attributes beyond the bounds"
_work: tuple[Sequence[Claim], Bounds] = ((), Bounds())


def _verdict(claim: Claim, bounds: Bounds) -> Verdict:
    findings: dict[str, Finding] = {}
    applies_to_scalars = False
    solver.start(_OVERDRAFT * bounds.work)
    for family in () if claim.obstacle else claim.families(bounds):
        if not (family.is_fallback and applies_to_scalars):
            with interception.installed():
                finding = findings[str(family)] = claim.prove(family, bounds)
            applies_to_scalars |= bool(finding.cases and not family.container)
            allowed = bounds.work * (1 if any(each.cases for each in findings.values()) else _OVERDRAFT)
            if finding.counterexample or solver.session.spent > allowed:
                break
    otherwise = "it applies to no program within the bounds" if solver.session.spent else _NO_FORMS
    return Verdict.of(claim.name, claim.source, findings, claim.obstacle or otherwise)


def _start(claims: Sequence[Claim], bounds: Bounds, dismissal: Connection) -> None:
    global _work
    _work = claims, bounds
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(dismissal,), daemon=True).start()


def _end_with_parent(dismissal: Connection) -> None:
    """Ends this worker, even in mid-proof, once its parent is gone or wants no more. An executor would wait."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel, dismissal])
    os._exit(1)


def _work_on(position: int) -> Verdict:
    return _verdict(_work[0][position], _work[1])


def _from_workers(claims: Sequence[Claim], bounds: Bounds) -> Iterator[Verdict]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    context = multiprocessing.get_context("fork")
    dismissal, dismiss = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(cores, len(claims)), context, _start, (claims, bounds, dismissal))
    done = 0
    with dismissal, dismiss, pool:
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # The other threads are idle.
                futures = [pool.submit(_work_on, position) for position in range(len(claims))]
            for future in futures:
                yield future.result()
                done += 1
        except BrokenProcessPool:
            raise Error(
                f"error: a process of the prover was killed, perhaps for lack of memory, with {done:,} of "
                f"{len(claims):,} proofs done; the next was that of {claims[done].name}"
            ) from None
        finally:
            if done < len(claims):
                dismiss.send(None)


def verdicts(claims: Sequence[Claim], bounds: Bounds) -> Iterator[Verdict]:
    """One for each claim, in order."""
    can_fork = "fork" in multiprocessing.get_all_start_methods() and not multiprocessing.current_process().daemon
    return _from_workers(claims, bounds) if can_fork and claims else (_verdict(claim, bounds) for claim in claims)
