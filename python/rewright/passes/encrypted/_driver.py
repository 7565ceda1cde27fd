"""Runs the two ways to make a ciphertext program on each block of a function, and keeps the better.

`_rotations` lifts loops on tensors of one length without unrolling them, and can leave part of a block alone.
`_packing` takes tensors of any shape and chooses their layouts, but only for a whole block.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from rewright.analyses import marks_secrets, secret_values
from rewright.dialects import func, secret, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Value
from rewright.passes.encrypted._heir import advise_on_slots, guard_packing
from rewright.passes.encrypted._rotations.rewriting import Rescheduling, is_better
from rewright.passes.encrypted.stages import (
    Options,
    Stages,
    helpers_among,
    is_packed,
    secret_blocks,
    secret_regions,
)
from rewright.rewrite import Scope


def functions_with_secrets(scope: Scope) -> Iterator[func.Func]:
    """Public functions first, since they take in what they call. One that `outline-packing` has split is left out."""
    functions = scope.walk(func.Func)
    helpers = helpers_among(functions)
    for function in sorted(functions, key=lambda function: not function.is_public):
        if not function.is_declaration and function not in helpers and not _is_split(function):
            yield function


def _is_split(function: func.Func) -> bool:
    kernel, unpack = (function.lookup(f"{function.sym_name}_{part}") for part in ("kernel", "unpack"))
    return kernel is not None and unpack is not None and marks_secrets(kernel)


class Vectorizer:
    """Rewrites outer blocks first, so that a nest of loops is taken as a whole. `only` restricts it to some ops."""

    def __init__(self, function: func.Func, options: Options, only: Container[Op] | None = None) -> None:
        self.function, self.options, self.only = function, options, only
        self.secrets: Container[Value] = secret_values(function)
        self.changed = False
        self._reasons: dict[Op, str] = {}

    def run(self) -> None:
        holders: set[Op] = {self.function}
        for kind in (Rotate, tensor.Extract, tensor.Insert, secret.Generic):
            for op in self.function.walk(kind):
                holder = op if op.regions else op.parent
                while holder is not None and holder not in holders:
                    holders.add(holder)
                    holder = holder.parent
        whole = {region.entry for region in secret_regions(self.function) if len(region.blocks) == 1}
        stack: list[Op] = [self.function]
        while stack:
            for block in (block for region in stack.pop().regions for block in region.blocks):
                self._rewrite(block, block in whole)
                stack += [op for op in block.ops if op in holders]
        self.refresh(self.changed)

    def refresh(self, changed: bool) -> None:
        if changed:
            self.changed, self.secrets = True, secret_values(self.function)

    def _rewrite(self, block: Block, may_pack: bool) -> None:
        cyclic = Rescheduling(block, self.secrets, self.options, self.only)
        self._reasons.update(cyclic.reasons)
        stages = Stages(block, self.secrets) if may_pack else None
        if stages is not None and stages.strays and (self.only is None or all(op in self.only for op in stages.strays)):
            rotations = cyclic.rotations_for(stages.ops)
            if (rotations is None or not cyclic.needs_no_weights()) and self._packed(block, stages, rotations):
                self.changed = True
                return
        self.changed |= cyclic.commit()

    def _packed(self, block: Block, stages: Stages, to_beat: int | None) -> bool:
        from rewright.passes.encrypted._packing.compiling import pack

        packed = pack(block, stages.ops, self.secrets, self.options)
        if isinstance(packed, dict):
            culprit = next(iter(packed)).name
            waiting = f"it is packed only together with '{culprit}', which cannot be"
            self._reasons |= dict.fromkeys(stages.ops, waiting) | packed
            return False
        old, new = packed.old, packed.new
        if to_beat is not None:
            gains = new.rotations < to_beat
        else:
            is_no_dearer = new.rotations <= old.rotations and new.accesses <= old.accesses
            gains = is_no_dearer or any(map(_misfits, stages.strays)) or is_better(new, old, packed.length)
        if gains:
            packed.commit()
        for op in () if gains else stages.ops:
            if not op.regions or op not in self._reasons:
                self._reasons[op] = (
                    f"whole-tensor code would take {new.rotations} rotations, "
                    f"against {old.rotations} and {old.accesses} accesses to single slots"
                )
        return gains

    def explain(self) -> None:
        """Gives each op that is left its reason, and the function what HEIR needs."""
        for block in secret_blocks(self.function):
            for op in Stages(block, self.secrets).strays if self.only is None else ():
                reason = self._reasons.get(op, "it works on what could not be packed, or in one of several blocks")
                warning = "; HEIR decrypts a rotation of such a length to wrong values" if _misfits(op) else ""
                op.remark(f"not vectorized: {reason}{warning}")
        advise_on_slots(self.function, self.secrets)
        if self.changed:
            guard_packing(self.function, self.secrets)


def _misfits(op: Op) -> bool:
    """Whether an op is, or holds, a rotation of a tensor that does not fill a ciphertext."""
    return any(not is_packed(each.type) for each in (op, *op.walk(Rotate)) if isinstance(each, Rotate))
