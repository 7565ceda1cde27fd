"""The pass `tosa-node-fusion`."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Isolated
from rewright.dialects import hls, tosa
from rewright.ir import Block, Op, Value
from rewright.passes._uses import users_in
from rewright.passes.networks._graph import DEEPEST, depth_of
from rewright.rewrite import Scope, define_pass

_STARTERS = (tosa.Conv2D, tosa.AvgPool2D, tosa.MaxPool2D, tosa.MatMul, tosa.Add)
_FOLLOWERS = (tosa.Clamp, tosa.Transpose)
_REACH = 256
"""How far down a reshape's other users are moved to let it join a node. The limit keeps the pass linear."""
_MOST_ROUNDS = 8


@define_pass("tosa-node-fusion")
def tosa_node_fusion(scope: Scope) -> None:
    """Puts each `conv2d`, pooling, `matmul` and `add` into a dataflow node of its own.

    The clamps and transposes that follow such an op join its node, and so do the reshapes that feed it.
    """
    scope.each(_fuse)


def _fuse(root: Op) -> None:
    _fuse_in(root, depth_of(root))


def _fuse_in(parent: Op, depth: int) -> None:
    if depth > DEEPEST and parent.regions:
        parent.remark("no nodes are made in this op, since it is nested too deeply")
        return
    for region in parent.regions:
        for block in region.blocks:
            _fuse_block(block, depth)


def _fuse_block(block: Block, depth: int) -> None:
    has_reshapes = False
    for op in block.ops:
        if isinstance(op, _STARTERS):
            if hls.enclose([op, *_followers(op.results, block)]) is None:
                op.remark("this op stays outside a node, since it uses a value that is defined after it")
        elif isinstance(op, hls.Node):
            op.absorb(_followers(op.results, block))
        elif isinstance(op, tosa.Reshape):
            has_reshapes = True
        elif not isinstance(op, _FOLLOWERS) and not isinstance(op, Isolated):
            _fuse_in(op, depth + 1)
    if has_reshapes:
        _place_reshapes(block)


def _followers(values: Sequence[Value], block: Block) -> list[Op]:
    """The clamps and transposes of the block that hang on these values."""
    found: list[Op] = []
    pending = list(values)
    while pending:
        for user in pending.pop().users:
            if isinstance(user, _FOLLOWERS) and user.block == block:
                found.append(user)
                pending.append(user.result)
    return found


def _place_reshapes(block: Block) -> None:
    """Offers each reshape to the first node that uses it. A join may reorder nodes, so the refused get another turn."""
    refused: dict[Op, None] = {}
    for _ in range(_MOST_ROUNDS):
        refused = {}
        joined = [_take_reshapes(op, refused) for op in block.ops if isinstance(op, hls.Node)]
        if not refused or not any(joined):
            break
    for reshape in refused:
        reshape.remark("this reshape stays outside the node that uses it, since other ops must run in between")


def _take_reshapes(node: hls.Node, refused: dict[Op, None]) -> bool:
    """Whether any joined. A chain goes in as a whole if it can, since each join makes the node's results anew."""
    joined = False
    for op in node.walk():
        for operand in op.operands:
            chain = _chain(operand, node.block, refused)
            count = len(chain)
            while count and not _join(node, chain[:count]):
                count //= 2
            while count < len(chain) and _join(node, [chain[count]]):
                count += 1
            if count < len(chain):
                refused[chain[count]] = None
            joined = joined or count > 0
    return joined


def _chain(value: Value, block: Block, refused: dict[Op, None]) -> list[Op]:
    """The reshapes of the block that lead to a value, last first."""
    chain: list[Op] = []
    op = value.op
    while isinstance(op, tosa.Reshape) and op.block == block and op not in refused:
        if chain and not op.is_before(chain[-1]):
            break
        chain.append(op)
        op = op.operands[0].op
    return chain


def _join(node: hls.Node, reshapes: Sequence[Op]) -> bool:
    members = [*reshapes, *_followers([reshape.result for reshape in reshapes], node.block)]
    inside = set(members)
    earliest: Op = node
    for user in users_in(node.block, [member.result for member in members]):
        if user not in inside and user.is_before(earliest):
            earliest = user
    return _is_within_reach(earliest, node) and node.absorb(members)


def _is_within_reach(op: Op | None, node: hls.Node) -> bool:
    for _ in range(_REACH):
        if op is None or op == node:
            break
        op = op.next
    return op == node
