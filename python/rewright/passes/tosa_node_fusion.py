from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Isolated
from rewright.dialects import hls, tosa
from rewright.ir import Block, Op, Value
from rewright.rewrite import Scope, define_pass

_STARTERS = (tosa.Conv2D, tosa.AvgPool2D, tosa.MaxPool2D, tosa.MatMul, tosa.Add)
_FOLLOWERS = (tosa.Clamp, tosa.Transpose)


@define_pass("tosa-node-fusion")
def tosa_node_fusion(scope: Scope) -> None:
    """Puts each convolution, pooling, matmul and add into a node, with the clamps, transposes and reshapes at it."""
    scope.each(_fuse_in)


def _fuse_in(parent: Op) -> None:
    for region in parent.regions:
        for block in region.blocks:
            _fuse_block(block)


def _fuse_block(block: Block) -> None:
    nodes = []
    has_reshapes = False
    for op in block.ops:
        if isinstance(op, _STARTERS):
            nodes.append(hls.node_at(op))
            nodes[-1].absorb([op, *_followers(op.results, block)])
        elif isinstance(op, hls.Node):
            nodes.append(op)
            op.absorb(_followers(op.results, block))
        elif isinstance(op, tosa.Reshape):
            has_reshapes = True
        elif not isinstance(op, _FOLLOWERS) and not isinstance(op, Isolated):
            _fuse_in(op)
    refused: set[Op] = set()
    for node in nodes if has_reshapes else ():
        _take_reshapes(node, refused)


def _followers(values: Sequence[Value], block: Block) -> list[Op]:
    """The clamps and transposes of the block that hang on these values. With one operand, they make no cycle."""
    found: list[Op] = []
    pending = list(values)
    while pending:
        for user in pending.pop().users:
            if isinstance(user, _FOLLOWERS) and user.block == block:
                found.append(user)
                pending.append(user.result)
    return found


def _take_reshapes(node: hls.Node, refused: set[Op]) -> None:
    """Nodes come here in order, so a reshape is offered to the first that uses it, and to no other."""
    block = node.block
    pending = list(node.walk())
    while pending:
        for operand in pending.pop().operands:
            reshape = operand.op
            if not isinstance(reshape, tosa.Reshape) or reshape.block != block or reshape in refused:
                continue
            if node.absorb([reshape, *_followers(reshape.results, block)]):
                pending.append(reshape)
            else:
                refused.add(reshape)
                reshape.remark("this reshape stays outside the node that uses it, since other ops must run in between")
