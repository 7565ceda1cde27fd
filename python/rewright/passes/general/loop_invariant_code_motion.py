"""Moves what is the same on every trip out of loops. Each op moves once, straight to its final place.

An op's depth is the number of ops around it, from the outermost loop on.
"""

from __future__ import annotations

from typing import NamedTuple

from rewright.define import (
    ConstantLike,
    Contextual,
    FixedBody,
    Isolated,
    LoadLike,
    LoopLike,
    OnlyOnBuffers,
    Pure,
    RecursiveEffects,
    Sealed,
    Speculatable,
    StoreLike,
    Symbol,
    Terminator,
    effects_of,
)
from rewright.ir import Block, Op, Region, before
from rewright.rewrite import Scope, define_pass

# A summary of some ops is a set of bits. Beside these flags, it has one for the depth of each value that they use.
_HAS_EFFECTS, _MAY_BE_UNDEFINED, _MAY_STOP, _DEPTH_0 = 1, 2, 4, 8


class _Nest(NamedTuple):
    regions: list[Region]
    """Those around the op in hand, outermost first."""
    summaries: list[int]
    """For each depth, a summary of the ops so far that stay there, or have moved there."""
    depths: dict[Block, int]
    entered_from: dict[Region, int]
    moved_indices: list[Op]


@define_pass("loop-invariant-code-motion")
def loop_invariant_code_motion(scope: Scope) -> None:
    """Moves the ops without effects that compute the same on every trip of a loop to just before that loop."""
    if scope.each(_hoist_in_unit):
        scope.apply(tidy=False)


def _hoist_in_unit(unit: Op) -> bool | None:
    """True if an op may need repair, since an index that has moved may now count as an affine symbol."""
    nest, pending = _Nest([], [0], {}, {}, []), [unit]
    for outer in pending:
        for region in outer.regions:
            for block in region.blocks:
                for op in block.ops:
                    if not op.regions or isinstance(op, Isolated | FixedBody):
                        continue
                    if not isinstance(op, LoopLike):
                        pending.append(op)
                    elif _has_candidate(op):
                        _hoist_inside(op, nest, 0)
    return True if nest.moved_indices else None


def _has_candidate(loop: Op) -> bool:
    """Whether some op in it uses nothing of its own block. This quick look spares most nests the full one."""
    for op in loop.walk(Pure | RecursiveEffects | OnlyOnBuffers):
        if op.results:
            block = op.block
            for value in op.operands:
                if value.block == block:
                    break
            else:
                return True
    return False


def _hoist_inside(holder: Op, nest: _Nest, floor: int) -> int:
    """Moves ops out as far as the depth `floor`. Gives a summary of the holder, but for its own operands."""
    regions, summaries, depths = nest.regions, nest.summaries, nest.depths
    depth, whole = len(summaries), _summary_of_effects(holder)
    if not isinstance(holder, LoopLike) or isinstance(holder, Sealed):
        floor = depth
    for region in holder.regions:
        blocks = region.blocks
        regions.append(region)
        summaries.append(_MAY_STOP if len(blocks) > 1 else 0)
        for block in blocks:
            depths[block] = depth
        for block in blocks:
            for op in block.ops:
                if isinstance(op, ConstantLike) and floor < depth:
                    op.move_to(before(regions[floor].parent))
                    continue
                if isinstance(op, LoadLike | StoreLike):
                    summary = _HAS_EFFECTS
                elif op.regions:
                    summary = _HAS_EFFECTS | _MAY_STOP if isinstance(op, Isolated) else _hoist_inside(op, nest, floor)
                else:
                    summary = 0 if op.is_pure else _summary_of_effects(op)
                if summary & _HAS_EFFECTS:
                    summaries[depth] |= summary
                elif op.operands or op.results or summary:
                    _hoist(op, summary, nest, floor)
        regions.pop()
        whole |= summaries.pop()
    return whole & ~(_DEPTH_0 << depth) | (0 if isinstance(holder, Speculatable) else _MAY_STOP)


def _hoist(op: Op, summary: int, nest: _Nest, floor: int) -> None:
    """Moves an op without effects as far as it may go."""
    depth, depths = len(nest.regions), nest.depths
    for value in op.operands:
        summary |= _DEPTH_0 << depths.get(value.block, 0)
    target = depth
    if not isinstance(op, Terminator):
        if not (isinstance(op, Speculatable) and op.is_speculatable()):
            summary |= _MAY_BE_UNDEFINED
        target = max((summary // _DEPTH_0).bit_length() - 1, floor)
    if target < depth and summary & (_MAY_BE_UNDEFINED | _MAY_STOP):
        target = max(target, _reached_from(depth, nest))
    if target < depth and _can_leave_parent(op):
        op.move_to(before(nest.regions[target].parent))
        if any(result.type.is_index for result in op.results):
            nest.moved_indices.append(op)
        nest.summaries[target] |= summary
        summary &= _MAY_STOP
    nest.summaries[depth] |= summary


def _reached_from(depth: int, nest: _Nest) -> int:
    """The least depth from which control is sure to get to the op in hand, or to the one around it at `depth`."""
    if depth == 0 or nest.summaries[depth] & _MAY_STOP:
        return depth
    region = nest.regions[depth - 1]
    if region not in nest.entered_from:
        loop = region.parent
        runs = isinstance(loop, LoopLike) and loop.surely_runs(region) and not _summary_of_effects(loop) & _MAY_STOP
        nest.entered_from[region] = _reached_from(depth - 1, nest) if runs else depth
    return nest.entered_from[region]


def _can_leave_parent(op: Op) -> bool:
    return not (op.parents or isinstance(op, Symbol) or (isinstance(op, Contextual) and op.depends_on_parent()))


def _summary_of_effects(op: Op) -> int:
    summary = 0
    for effect in effects_of(op, nested=False):
        summary |= _HAS_EFFECTS | _MAY_STOP if effect.kind == "visible" else _HAS_EFFECTS
    return summary
