"""Loops, structured ops and explicit rotations on secrets become a ciphertext program with few rotations."""

from rewright.ir import Diagnostic, Error
from rewright.passes.encrypted._driver import Vectorizer, functions_with_secrets
from rewright.passes.encrypted._products import Products
from rewright.passes.encrypted.measuring import measure
from rewright.passes.encrypted.stages import DEFAULT_BUDGET, DEFAULT_SLOTS, Options, secret_blocks
from rewright.rewrite import Scope, define_pass


@define_pass("minimize-rotations", reassociates=True, measure=measure)
def minimize_rotations(
    scope: Scope,
    *,
    reassociate_floats: bool = False,
    budget: int = DEFAULT_BUDGET,
    slots: int = DEFAULT_SLOTS,
    max_keys: int = 0,
) -> None:
    """Packs secret tensors into ciphertexts, and computes on those with the fewest rotations that it can find.

    `reassociate-floats` treats every float op as if it had `fastmath<reassoc>`, and every float as finite. `budget` is
    the number of ops that one loop nest may be unrolled to, where it cannot be vectorized without unrolling. `slots` is
    the number of slots in the largest ciphertext allowed. `max-keys`, unless it is 0, limits the number of distinct
    shifts in a function, since each needs a rotation key.
    """
    if slots < 1 or slots.bit_count() != 1:
        raise Error(Diagnostic(f"the option 'slots' of 'minimize-rotations' takes a power of two, not {slots}"))
    if max_keys < 0:
        raise Error(Diagnostic(f"the option 'max-keys' of 'minimize-rotations' cannot be negative, but is {max_keys}"))
    for function in functions_with_secrets(scope):
        vectorizer = Vectorizer(function, Options(reassociate_floats, budget, slots))
        vectorizer.run()
        changes = [Products(block, vectorizer.secrets, reassociate_floats).run() for block in secret_blocks(function)]
        vectorizer.refresh(any(changes))
        if max_keys:
            from rewright.passes.encrypted._keys import limit_keys

            vectorizer.refresh(limit_keys(function, vectorizer.secrets, max_keys))
        vectorizer.explain()
