"""How far a float may move when a pass rounds differently."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rewright.ir import Op
from rewright.semantics.errors import CannotRun, UndefinedBehaviour
from rewright.semantics.running.budget import Budget
from rewright.semantics.running.calling import Runner
from rewright.semantics.running.floats import Array, limits
from rewright.semantics.running.views import compact

_BLURRED_RUNS = 16
_MARGIN = 4


class Rounding:
    """Judges the float outputs of a function on one input.

    A lane may be off by a share of its own size. One in which larger terms cancel may be off by more, and how much is
    measured: the function runs again, with a small random error in every float that it handles.
    """

    def __init__(self, function: Op, arguments: Sequence[Array], budget: Budget) -> None:
        self._runner, self._arguments = Runner(function, budget, blurs=True), arguments
        self._blurred: list[dict[str, Array]] = []

    def explains(self, name: str, old: Array, new: Array, differs: Array) -> Array:
        """Where the output of this name is near enough to what it was."""
        format = limits(old.dtype)
        share = min(4 * float(format.eps) ** 0.5, 0.1)
        old = old.astype(np.float64)
        error = np.abs(old - new.astype(np.float64))
        is_near = np.isfinite(error) & (error <= share * np.abs(old) + _MARGIN * float(format.smallest_subnormal))
        # Blurring can flip a comparison, and the jump that follows must not excuse a gross error.
        is_plausible = error <= share * np.abs(old[np.isfinite(old)]).max(initial=1)
        for seed in range(_BLURRED_RUNS):
            if not (differs & ~is_near).any() or (differs & ~is_near & ~is_plausible).any():
                break
            if (blurred := self._outputs(seed).get(name)) is not None and _fits(blurred, old):
                is_near = is_near | (is_plausible & (error <= _MARGIN * np.abs(blurred.astype(np.float64) - old)))
        return np.asarray(is_near)

    def _outputs(self, seed: int) -> dict[str, Array]:
        if seed == len(self._blurred):
            try:
                outcome = self._runner.run(self._arguments, seed=seed)
                outputs = outcome.results + outcome.memory + outcome.printed
            except (CannotRun, UndefinedBehaviour):
                outputs = []
            self._blurred.append({output.name: compact(np.ma.getdata(output.array)) for output in outputs})
        return self._blurred[seed]


def _fits(first: Array, second: Array) -> bool:
    return first.ndim == second.ndim and all(a == b or 1 in (a, b) for a, b in zip(first.shape, second.shape))
