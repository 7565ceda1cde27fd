"""What HEIR needs to decrypt a packed program to the right values.

HEIR gives a padded or repeated tensor the layout of its source. So it drops every slot that the packing added, from
constants too, and says nothing. It refuses a `tensor.pad` whose value is not zero, though. Where a kernel needs the
added slots, such a pad, of no width, makes HEIR ask for the outlined kernel rather than compute something else.
"""

from __future__ import annotations

from collections.abc import Container

from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Op, Value, after
from rewright.passes.encrypted._rotations.padding import chosen_slots, moved_slots
from rewright.passes.encrypted._rotations.reshaping import padded
from rewright.passes.encrypted.stages import RESHAPES, Stages, room_for, secret_blocks

_DEFAULT_SLOTS = 1024


def is_guard(op: Op | None) -> bool:
    return isinstance(op, tensor.Pad) and bool(op.nofold) and op.source.type == op.type


def advise_on_slots(function: Op, secrets: Container[Value]) -> None:
    longest = max((op.length for op in function.walk(Rotate) if op.result in secrets), default=0)
    if longest > _DEFAULT_SLOTS:
        function.remark(
            f"this function rotates {longest} slots, and HEIR decrypts it to wrong values with its default of "
            f"{_DEFAULT_SLOTS}; give it --mlir-to-secret-arithmetic=min-slot-count={room_for(longest)}"
        )


def guard_packing(function: Op, secrets: Container[Value]) -> None:
    is_guarded = False
    for block in secret_blocks(function):
        stages = Stages(block, secrets)
        users = {*stages.kernel, *stages.strays, *stages.unpacking, block.last}
        sources = [*block.arguments, *(op.result for op in stages.packing)]
        inputs = [v for v in sources if v in secrets and v.type.is_tensor and any(user in users for user in v.users)]
        if not _is_faithful(stages, inputs):
            is_guarded = True
            for value in inputs:
                if value.op is not None and not is_guard(value.op):
                    with after(value.op):
                        value.replace_uses(padded(value, value.type.shape, 1, nofold=True))
    if is_guarded:
        function.remark(
            "HEIR would drop slots that the packing of the arguments adds, "
            "so it takes this function only as the kernel that --outline-packing makes"
        )


def _elements_kept(value: Value) -> int | None:
    """How many leading slots of a packed argument HEIR keeps. None if it lays them out in another way."""
    count, op = value.type.count, value.op
    if isinstance(op, tensor.Pad) and value.type.rank == 1 and not op.static_low[0] and not is_guard(op):
        count, op = op.source.type.count, op.source.op
        if count is None or room_for(count) != value.type.count:
            return None
    while isinstance(op, RESHAPES):
        op = op.operands[0].op
    return count if op is None or isinstance(op, tensor.Splat) else None


def _is_faithful(stages: Stages, inputs: list[Value]) -> bool:
    """Whether the results depend on no slot that HEIR drops. Sets of slots are the bits of integers."""
    kept = {_elements_kept(value) for value in inputs}
    if all(_elements_kept(value) == value.type.count for value in inputs):
        return True
    if len(kept) > 1 or (count := kept.pop()) is None or stages.strays:
        return False
    kernel, needed = set(stages.kernel), dict.fromkeys(inputs, 0)
    for value in inputs:
        for user in (user for user in value.users if user not in kernel):
            needed[value] |= _slots_read(user, value.type.count or 1)
    for op in reversed(stages.kernel):
        length, slots = op.results[0].type.count or 1, 0
        for result in op.results:
            slots |= needed.get(result, 0)
            for user in result.users:
                slots |= 0 if user in kernel else _slots_read(user, length)
        if slots >> count:
            return False
        for value, wanted in zip(op.operands, _slots_wanted(op, slots, length)):
            needed[value] = needed.get(value, 0) | wanted
    return not any(needed.get(value, 0) >> count for value in inputs)


def _slots_read(user: Op, length: int) -> int:
    if isinstance(user, tensor.Extract) and (slot := user.indices[0].splat) is not None and 0 <= slot < length:
        return 1 << int(slot)
    if isinstance(user, tensor.ExtractSlice) and len(user.operands) == 1:
        (start,), (size,), (step,) = user.static_offsets, user.static_sizes, user.static_strides
        return sum({1 << start + step * position for position in range(size)})
    return (1 << length) - 1


def _slots_wanted(op: Op, slots: int, length: int) -> list[int]:
    if isinstance(op, Rotate):
        return [moved_slots(slots, op.shift.splat % length, length)]
    mask = op.condition.literal if isinstance(op, arith.Select) else None
    if mask is not None and mask.elements is not None and len(mask.elements) == length:
        return [0, *chosen_slots(slots, mask.elements)]
    weights = op.operands[-1].literal if isinstance(op, arith.MulI | arith.MulF) else None
    if weights is not None and weights.elements is not None and len(weights.elements) == length:
        return [chosen_slots(slots, weights.elements)[0], 0]
    return [slots] * len(op.operands)
