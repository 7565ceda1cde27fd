"""Scalar loops, straight-line code and explicit rotations become whole-tensor code with few rotations."""

from rewright.dialects import func
from rewright.passes.encrypted._heir import advise
from rewright.passes.encrypted._rotations.rewriting import DEFAULT_BUDGET, reschedule
from rewright.passes.encrypted.measuring import measure
from rewright.rewrite import Scope, define_pass


@define_pass("minimize-rotations", reassociates=True, measure=measure)
def minimize_rotations(scope: Scope, *, reassociate_floats: bool = False, budget: int = DEFAULT_BUDGET) -> None:
    """Turns code on the slots of tensors into whole-tensor code with the fewest rotations that it can find.

    `reassociate-floats` treats every float op as if it had `fastmath<reassoc>`. `budget` is the number of ops that
    one nest of loops may be unrolled to, where it cannot be lifted as it stands.
    """
    for function in scope.walk(func.Func):
        advise(function, reschedule(function, budget, reassociate_floats))
