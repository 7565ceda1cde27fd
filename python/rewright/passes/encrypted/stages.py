"""The stages of a ciphertext program: arguments are packed, a kernel computes on them, and results are cut out."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from rewright.analyses import marks_secrets
from rewright.define import Elementwise, Terminator
from rewright.dialects import func, secret, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Region, Type, Value
from rewright.passes._uses import used_by

RESHAPES = (tensor.CollapseShape, tensor.ExpandShape, tensor.Reshape)
_PACKING = (*RESHAPES, tensor.Pad, tensor.InsertSlice, tensor.Concat, tensor.Splat)
_CUTS = (tensor.Extract, tensor.ExtractSlice)

DEFAULT_BUDGET = 300_000
DEFAULT_SLOTS = 32_768


class Options(NamedTuple):
    reassociate_floats: bool = False
    budget: int = DEFAULT_BUDGET
    slots: int = DEFAULT_SLOTS

    def too_long(self, length: int) -> str:
        return f"it needs ciphertexts of {length} slots, and the option 'slots' allows {self.slots}"


def room_for(count: int) -> int:
    """The least power of two that is at least `count`."""
    return 1 << max(count - 1, 0).bit_length()


def is_packed(type: Type) -> bool:
    """Whether a tensor fills a ciphertext: it has one dimension, whose length is a power of two."""
    return type.is_tensor and type.rank == 1 and type.shape[0] > 0 and type.shape[0].bit_count() == 1


def is_slotwise(op: Op) -> bool:
    return isinstance(op, Elementwise) and op.name.startswith(("arith.", "math."))


class Stages:
    """Sorts the ops of a block that use a secret. Those that belong to no stage are `strays`."""

    def __init__(self, block: Block, secrets: Container[Value]) -> None:
        self.ops: list[Op] = []
        self.packing: list[Op] = []
        self.kernel: list[Op] = []
        self.unpacking: list[Op] = []
        self.strays: list[Op] = []
        self._origins: dict[Value, Value] = {}
        """The argument that a packed value holds."""
        self._computed: set[Value] = set()
        self._cut: set[Value] = set()
        for op in block.ops:
            is_work = not isinstance(op, Terminator) and not op.name.startswith("secret.")
            if is_work and (used := [value for value in used_by(op) if value in secrets]):
                self.ops.append(op)
                self._stage(op, used).append(op)
        returned = set(block.last.operands if isinstance(block.last, Terminator) else ())
        self.strays += [op for op in self.packing if op.result in returned and not is_packed(op.type)]

    def _stage(self, op: Op, used: list[Value]) -> list[Op]:
        is_fresh = not any(value in self._computed or value in self._cut for value in used)
        origins = {self._origins.get(value, value) for value in used}
        is_static = all(result.type.count is not None for result in op.results) and set(used) <= set(op.operands)
        unpacks = isinstance(op, RESHAPES) and is_packed(used[0].type) and not _leads_to_slots(op)
        if isinstance(op, _PACKING) and is_static and is_fresh and len(origins) == 1 and not unpacks:
            self._origins[op.result] = origins.pop()
            return self.packing
        is_cut = any(value in self._cut for value in used)
        if (
            isinstance(op, (*RESHAPES, *_CUTS))
            and is_static
            and used == [op.operands[0]]
            and (is_cut or is_packed(used[0].type))
        ):
            self._cut.add(op.result)
            return self.unpacking
        self._computed.update(op.results)
        types = [value.type for value in (*used, *op.results)]
        fits = all(map(is_packed, types)) or not any(type.is_shaped for type in types)
        if isinstance(op, Rotate):
            fits = is_packed(op.type) and op.shift.splat is not None
        return self.kernel if (is_slotwise(op) or isinstance(op, Rotate)) and fits and not is_cut else self.strays


def _leads_to_slots(reshape: Op) -> bool:
    stack = [reshape]
    while stack:
        op = stack.pop()
        if not isinstance(op, RESHAPES) or is_packed(op.type):
            return True
        stack += [user for user in op.result.users if isinstance(user, _PACKING)]
    return False


def helpers_among(functions: Sequence[func.Func]) -> set[func.Func]:
    """The private functions without marks in a module that has marks. They work on whatever their callers give them."""
    unmarked = [function for function in functions if not function.is_public and not marks_secrets(function)]
    modules = {function.parent for function in unmarked}
    marked = {module for module in modules if module and any(map(marks_secrets, module.walk(func.Func)))}
    return {function for function in unmarked if function.parent in marked}


def secret_regions(function: Op) -> list[Region]:
    """The regions whose arguments are what a function encrypts: its own, and that of each `secret.generic`."""
    return [region for holder in (function, *function.walk(secret.Generic)) for region in holder.regions]


def secret_blocks(function: Op) -> list[Block]:
    return [block for region in secret_regions(function) for block in region.blocks]


def erase_with_inputs(ops: Iterable[Op], leftovers: Iterable[Value] = ()) -> None:
    """Erases ops, given in order, and then whatever only they needed. Unused `leftovers` go too."""
    ops = list(ops)
    candidates = [value.op for value in (*leftovers, *(value for op in ops for value in used_by(op)))]
    for op in reversed(ops):
        op.erase()
    while candidates:
        last = candidates.pop()
        if last is not None and not last.is_erased and not any(v.is_used for v in last.results) and last.is_pure:
            candidates += [value.op for value in used_by(last)]
            last.erase()
