"""Runs a single op on constants, for passes that fold more than the driver does."""

from __future__ import annotations

import numpy as np

from rewright.ir import Attribute, Op, from_numpy
from rewright.semantics.errors import CannotRun, UndefinedBehaviour
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget, spending
from rewright.semantics.running.calling import as_output
from rewright.semantics.running.interpreter import Interpreter


def evaluate(op: Op, budget: Budget = DEFAULT_BUDGET) -> list[Attribute]:
    """Computes the results of an op that has no regions and whose operands are all constants.

    Raises `CannotRun` if the op cannot be run, and `UndefinedBehaviour` if it has any or if a result holds poison.
    """
    if not all(value.type.width and value.type.count is not None for value in op.results):
        raise CannotRun(op.diagnostic(f"'{op.name}' op has a result that no constant can stand for"))
    with spending(op, budget) as state:
        state.op = op
        interpreter = Interpreter(state, {})
        operands = {}
        for value in op.operands:
            if (literal := value.literal) is None:
                interpreter.unsupported("has an operand that is not constant")
            operands[value] = interpreter.constant(literal)
        arrays = [as_output("", lanes).array for lanes in interpreter.single(op, operands)]
    if any(np.ma.is_masked(array) for array in arrays):
        raise UndefinedBehaviour(op.diagnostic(f"'{op.name}' op gives poison"))
    return [from_numpy(array, value.type) for array, value in zip(arrays, op.results)]
