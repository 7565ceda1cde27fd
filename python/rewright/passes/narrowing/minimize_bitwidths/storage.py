"""The ops that only hold integers or pass them on, and the values whose element types they tie together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import affine, linalg, memref, scf, tensor, vector
from rewright.ir import DYNAMIC, Op, Type, Value

VectorRead = affine.VectorLoad | vector.Load | vector.TransferRead | vector.MaskedLoad | vector.ExpandLoad
VectorWrite = affine.VectorStore | vector.Store | vector.TransferWrite | vector.MaskedStore | vector.CompressStore
Read = memref.Load | affine.Load | VectorRead
Write = memref.Store | affine.Store | VectorWrite
View = memref.SubView | memref.Cast | memref.CollapseShape | memref.ExpandShape | memref.Transpose
Allocation = memref.Alloc | memref.Alloca
Generating = tensor.Pad | tensor.Generate
ImpliedBody = linalg.Named | linalg.Transpose | linalg.Broadcast
CountedLoop = scf.For | affine.For
Choice = scf.If | affine.If | scf.IndexSwitch | scf.ExecuteRegion

_MOST_OPERANDS = 64
"""Each operand of a linalg op is weighed against the maps of all, so a wider op is left alone."""

_Indifferent = memref.Dealloc | memref.Dim | memref.Rank | tensor.Dim | tensor.Rank
_Plain = Read | Write | View | Allocation | Generating | _Indifferent | memref.Copy


class Tie(NamedTuple):
    """Values that an op defines, and operands, which must all have one element type."""

    values: Sequence[Value]
    uses: Sequence[tuple[Op, int]]


def is_storable(type: Type) -> bool:
    return type.element.is_signless and type.width > 1 and (not type.is_tensor or type.encoding is None)


def _is_data(value: Value) -> bool:
    """Of the operands of a plain op, the others are positions and masks."""
    return not value.type.element.is_index and value.type.width != 1


def data_operands(op: Op) -> list[Value]:
    """What a read or write moves, the tensor or buffer, and any padding, in the order of the operands."""
    return [value for value in op.operands if _is_data(value)]


def _plain_tie(op: Op) -> list[Tie]:
    values = [value for value in op.results if _is_data(value)]
    uses = [(op, position) for position, value in enumerate(op.operands) if _is_data(value)]
    if isinstance(op, Generating):
        uses.append((op.regions[0].entry.terminator, 0))
    types = [value.type for value in [*values, *data_operands(op)]]
    # A smaller element would break the promise that an access is aligned.
    if not types or (op.attribute("alignment") is not None and not isinstance(op, Allocation)):
        return []
    is_uniform = all(is_storable(type) and type.element == types[0].element for type in types)
    return [Tie(values, uses)] if is_uniform else []


def is_open(op: Op) -> bool:
    """Whether a linalg op does just what its body says, to single elements."""
    if not isinstance(op, linalg.Structured) or isinstance(op, linalg.FillRng2D) or op.attribute("library_call"):
        return False
    return len(op.operands) <= _MOST_OPERANDS and not any(argument.type.is_shaped for argument in op.body.arguments)


def repeating_loops(op: linalg.Structured, output: int) -> list[int]:
    """The loops along which an element of an output may be written again."""
    own = [expr.value for expr in op.maps()[output].results if expr.kind == "dim"]
    return [loop for loop in range(op.loop_count()) if loop not in own]


def covers(op: linalg.Structured, output: int) -> bool:
    """Whether each element of an output is written."""
    results, sizes = op.maps()[output].results, op.loop_sizes()
    is_direct = all(expr.kind == "dim" for expr in results) and len(set(results)) == len(results)
    return is_direct and all(sizes[loop] not in (0, DYNAMIC, None) for loop in repeating_loops(op, output))


def _converts_inputs(op: linalg.Structured) -> bool:
    """Whether the inputs of an op with an implied body may have another element type than its output.

    Those of products, convolutions and poolings may, which are the ops that read their output.
    """
    return isinstance(op, linalg.Copy) or op.body.arguments[-1].is_used


def _structured_ties(op: linalg.Structured) -> list[Tie]:
    arguments, end = op.body.arguments, op.body.entry.terminator
    first_output = len(arguments) - len(end.operands)
    ties = [Tie([argument], [(op, argument.index)]) for argument in arguments[:first_output]]
    for at, argument in enumerate(arguments[first_output:]):
        ties.append(Tie([argument, *op.results[at : at + 1]], [(op, argument.index), (end, at)]))
    ties = [tie for tie in ties if is_storable(op.operands[tie.uses[0][1]].type)]
    if not isinstance(op, ImpliedBody):
        return ties
    if len(ties) < len(arguments) or not op.has_custom_form():
        return []
    if _converts_inputs(op):
        return ties
    return [Tie([value for tie in ties for value in tie.values], [use for tie in ties for use in tie.uses])]


def exits_of(op: Op) -> list[Op]:
    """The terminators that give the results of a `Choice`."""
    ends = [block.terminator for region in op.regions for block in region.blocks]
    return [end for end in ends if not end.successors and isinstance(end, scf.Yield | affine.Yield)]


def _flow_ties(op: Op) -> list[Tie]:
    if isinstance(op, CountedLoop):
        body, first = op.regions[0].entry, len(op.operands) - len(op.results)
        pairs = zip(body.arguments[1:], op.results)
        return [Tie(pair, [(op, first + at), (body.terminator, at)]) for at, pair in enumerate(pairs)]
    if isinstance(op, scf.While):
        test, body = op.before.entry, op.after.entry
        entering = [Tie([value], [(op, value.index), (body.terminator, value.index)]) for value in test.arguments]
        pairs = zip(body.arguments, op.results)
        return entering + [Tie(pair, [(test.terminator, at + 1)]) for at, pair in enumerate(pairs)]
    exits = exits_of(op)
    return [Tie([result], [(end, result.index) for end in exits]) for result in op.results]


def ties_of(op: Op) -> list[Tie]:
    """The groups of values that can change their element type in place."""
    if isinstance(op, _Plain):
        return [] if isinstance(op.parent, vector.Mask) else _plain_tie(op)
    if isinstance(op, CountedLoop | Choice | scf.While):
        ties = _flow_ties(op) if op.results or isinstance(op, scf.While) else []
        return [tie for tie in ties if is_storable(tie.values[0].type) and not tie.values[0].type.is_memref]
    return _structured_ties(op) if isinstance(op, linalg.Structured) and is_open(op) else []


def local_buffers(ops: Sequence[Op]) -> dict[Value, Value]:
    """The allocation behind each buffer and view of which every use is known, so that nothing else can reach it."""
    buffers: dict[Value, Value] = {}
    tied: dict[Op, set[int]] = {}
    for op in ops:
        if not isinstance(op, Allocation) or not is_storable(op.type):
            continue
        views, escapes = [op.result], False
        pending = [op.result]
        while pending and not escapes:
            for user, position in pending.pop().uses:
                if user not in tied:
                    tied[user] = {at for tie in ties_of(user) for owner, at in tie.uses if owner == user}
                escapes = escapes or position not in tied[user]
                if isinstance(user, View):
                    views.append(user.result)
                    pending.append(user.result)
        for view in () if escapes else views:
            buffers[view] = op.result
    return buffers
