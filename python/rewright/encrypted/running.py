"""One encrypted run: plans it, carries it out, and holds its results to those of the plain run."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rewright.encrypted.circuit import MOST_SLOTS, Node
from rewright.encrypted.report import EncryptedRun, Parameters
from rewright.encrypted.tracing import NoOperation, Trace, trace
from rewright.ir import Diagnostic, Error, Op, Type, copy, parse
from rewright.pipeline import optimize
from rewright.semantics.errors import CannotRun, OverBudget, Stop, located
from rewright.semantics.running import calling, floats, inputs
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget, spending
from rewright.semantics.running.definitions import runs_as
from rewright.semantics.running.floats import Array
from rewright.semantics.running.functions import find_function
from rewright.semantics.running.numbers import Numbers

# CKKS rounds in its own way, so the order of a sum of floats is not worth keeping.
_PACKING = f"minimize-rotations{{reassociate-floats slots={MOST_SLOTS}}}"
_MOST_REASONS = 3
_SMALL_TRIAL = 5
"""The sampler's trial that draws integers from -8 to 8."""


class _Plan(NamedTuple):
    trace: Trace
    parameters: Parameters
    packed_with: str | None = None


def require_seal() -> None:
    if find_spec("tenseal") is None:
        raise Error(
            Diagnostic(
                "an encrypted run needs Microsoft SEAL; install it with "
                '`pip install ".[seal]"` in a clone of rewright, or with `pip install tenseal`'
            )
        )


def sampler(seed: int) -> inputs.Sampler:
    """Draws small arguments, since the extremes of a type seldom fit a plaintext."""
    return inputs.Sampler(seed, _SMALL_TRIAL, mild_floats=True)


def run_encrypted(
    module: Op | str,
    *arrays: ArrayLike,
    function: str | None = None,
    seed: int = 0,
    pack: bool = True,
    budget: Budget = DEFAULT_BUDGET,
    progress: Callable[[str], None] = lambda text: None,
) -> EncryptedRun:
    """Runs a function of a module, or of MLIR text, on ciphertexts: integers under BFV, and floats under CKKS.

    The arguments marked `secret.secret` are encrypted, or all if none is marked. Without `arrays`, small ones are
    drawn from `seed`. A function that is no ciphertext program goes through `minimize-rotations` first, in a copy,
    unless `pack` is false. `progress` is told of each step.

    The parameters are fitted to these arguments, and the results are compared with a run in the clear. Raises
    `CannotRun` for a program that encryption cannot compute, and never returns results that differ from that run's.
    """
    require_seal()
    from rewright.encrypted.bfv import Bfv
    from rewright.encrypted.ckks import Ckks, check_noise

    module = parse(module) if isinstance(module, str) else module
    entry = find_function(module, function)
    arguments = arrays or calling.draw_arguments(entry, sampler(seed), budget)
    progress("running in the clear")
    plain = [output.array for output in calling.execute(entry, arguments, budget).results]
    progress("choosing parameters")
    try:
        plan = _plan(entry, arguments, budget, may_access_slots=not pack)
    except CannotRun:
        if not pack:
            raise
        plan = None
    if plan is None:
        progress("packing")
        plan = _packed_plan(module, function, arguments, budget)
    (circuit, is_float, positions), parameters = plan.trace, plan.parameters

    start = time.perf_counter()
    session = Ckks(parameters, circuit.counts.levels) if is_float else Bfv(parameters)
    setup = time.perf_counter() - start
    outputs, seconds = session.run(circuit, progress)
    if is_float:
        check_noise(circuit, outputs)

    results, errors = list(plain), [0.0]
    types = entry.get("function_type").results
    for position, elements, (node, _) in zip(positions, outputs, circuit.outputs):
        result, expected = _as_type(elements, runs_as(types[position]), entry, budget), plain[position]
        errors.append(_checked_error(result, expected, node, is_float))
        results[position] = np.ma.MaskedArray(result, np.ma.getmask(expected)) if np.ma.is_masked(expected) else result
    seconds = seconds._replace(keys=seconds.keys + setup)
    return EncryptedRun(results, plain, max(errors), parameters, circuit.counts, seconds, plan.packed_with)


def _plan(function: Op, arguments: Sequence[ArrayLike], budget: Budget, may_access_slots: bool) -> _Plan:
    from rewright.encrypted import bfv, ckks
    from rewright.encrypted.session import bytes_needed

    traced = trace(function, arguments, budget, may_access_slots)
    parameters = (ckks if traced.is_float else bfv).choose(traced.circuit)
    if (needed := bytes_needed(traced.circuit, parameters)) > budget.memory:
        reason = (
            f"needs {needed >> 20:,} MiB for its ciphertexts and {traced.circuit.counts.rotation_keys:,} rotation "
            f"keys, which passes the memory budget of {budget.memory >> 20:,} MiB; raise it with --max-memory, "
            "or use the option max-keys of minimize-rotations"
        )
        raise located(function, Stop(OverBudget, reason))
    return _Plan(traced, parameters)


def _packed_plan(module: Op, name: str | None, arguments: Sequence[ArrayLike], budget: Budget) -> _Plan:
    packed = copy(module)
    remarks = optimize(packed, _PACKING)
    try:
        plan = _plan(find_function(packed, name), arguments, budget, may_access_slots=True)
    except NoOperation as refusal:
        raise CannotRun(_explained(refusal.at_source(find_function(module, name)), remarks)) from None
    except CannotRun as refusal:
        raise type(refusal)(_explained(refusal.diagnostic, remarks)) from None
    return plan._replace(packed_with=_PACKING)


def _explained(refusal: Diagnostic, remarks: Sequence[Diagnostic]) -> Diagnostic:
    """Adds why the op was not packed. It may only have waited for another, so each reason is given once."""
    left = [remark for remark in remarks if remark.message.startswith("not vectorized")]
    reasons = {remark.message: remark for remark in reversed(left)}
    shown = [*reasons.values()][-_MOST_REASONS:][::-1]
    return refusal.with_notes(*(Diagnostic(remark.message, "note", remark.place) for remark in shown))


def _as_type(elements: Array, type: Type, function: Op, budget: Budget) -> Array:
    """Integers wrap, and floats round."""
    with spending(function, budget):
        return calling.as_output("", Numbers.of(elements, type)).array


def _checked_error(result: Array, plain: Array, node: Node, is_float: bool) -> float:
    sound = ~np.ma.getmaskarray(plain)
    found, expected = (np.asarray(each)[sound].astype(np.float64 if is_float else object) for each in (result, plain))
    if is_float and not np.isfinite(expected).all():
        raise node.refusal("gives an infinity or a NaN in the plain run, which CKKS cannot hold", "use smaller inputs")
    error, allowed = np.abs(found - expected).max(initial=0), 0.0
    if is_float:
        # The plain run has rounding errors of its own, which in a narrow type are more than the noise.
        share = max(2e-3, 4 * float(floats.limits(plain.dtype).eps))
        allowed = share * np.abs(expected).max(initial=1e-3)
    if not error <= allowed:
        raise node.refusal(
            f"decrypts to a result that is {error:.3g} away from the plain run, where {allowed:.3g} is allowed",
            "large values that cancel lose precision, in the plain run too" if is_float else "please report this fault",
        )
    return float(error)
