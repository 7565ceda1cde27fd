"""The pass `hls-dissolve-nodes`."""

from __future__ import annotations

from rewright.dialects import hls
from rewright.ir import Op
from rewright.rewrite import Scope, define_pass


@define_pass("hls-dissolve-nodes")
def hls_dissolve_nodes(scope: Scope) -> None:
    """Puts the ops of each dataflow node in its place, so that any MLIR tool can read the result."""
    scope.each(_dissolve_all)


def _dissolve_all(root: Op) -> None:
    for node in root.walk(hls.Node):
        dissolve(node)


def dissolve(node: Op) -> None:
    body = node.regions[0].entry
    output = body.terminator
    body.inline_before(node)
    node.replace(output.operands)
    output.erase()
