"""The pass `tosa-to-dataflow`."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import ConstantLike, Isolated
from rewright.dialects import hls, tosa
from rewright.ir import Op
from rewright.passes._uses import blocks_of
from rewright.passes.networks._graph import DEEPEST, depth_of
from rewright.passes.networks.hls_dissolve_nodes import hls_dissolve_nodes
from rewright.passes.networks.stages.costs import note_costs
from rewright.passes.networks.stages.grouping import find_stages, gives_shape
from rewright.passes.networks.tosa_simplify import tosa_simplify
from rewright.rewrite import Scope, define_pass


def _figures(module: Op) -> dict[str, int]:
    working = [op for op in module.walk(tosa.TosaOp) if not isinstance(op, ConstantLike)]
    return {"ops": len(working), "transposes": len(module.walk(tosa.Transpose)), "nodes": len(module.walk(hls.Node))}


@define_pass("tosa-to-dataflow", reassociates=True, measure=_figures)
def tosa_to_dataflow(scope: Scope, *, demote_f64: bool = False) -> None:
    """Runs `tosa-simplify`, and then splits a network into the nodes of a dataflow pipeline.

    A node holds at most one convolution, pooling, matmul, normalization or softmax, with the cheaper ops around it. Its
    attributes give its costs and the buffers that it needs. `demote-f64` is passed on to `tosa-simplify`.
    """
    # Earlier nodes would hide their ops from the simplifier, and may hold several heavy ones.
    hls_dissolve_nodes(scope)
    tosa_simplify(scope, demote_f64=demote_f64)
    scope.each(_partition)


def _partition(root: Op) -> None:
    if depth_of(root) + _height(root) > DEEPEST:
        root.remark("no nodes are made in this op, since its regions are nested too deeply")
    else:
        _partition_in(root)
        note_costs(root)


def _holders(parent: Op) -> list[Op]:
    return [op for block in blocks_of(parent) for op in block.ops if op.regions and not isinstance(op, Isolated)]


def _height(parent: Op) -> int:
    return 1 + max([_height(op) for op in _holders(parent)], default=0)


def _partition_in(parent: Op) -> None:
    for op in _holders(parent):
        _partition_in(op)
    for block in blocks_of(parent):
        for op in block.ops:
            if not isinstance(op, ConstantLike) and gives_shape(op):
                op.remark("this op stays outside the nodes, since TOSA lets no shape leave a region")
        for group in find_stages(block):
            _make_node(group)


def _make_node(group: Sequence[Op]) -> None:
    if hls.enclose(group) is not None:
        return
    for op in group:
        if hls.enclose([op]) is None:
            op.remark("this op stays outside the nodes, since it uses a value that is defined after it")
