"""The ops of the dialect `hls`."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    Body,
    Edge,
    Evaluator,
    Lanes,
    Operand,
    Prunable,
    Pure,
    RecursiveEffects,
    RegionFlow,
    Result,
    Terminator,
    variadic,
)
from rewright.ir import Invalid, Op, at_end, before


class Node(RecursiveEffects, RegionFlow, Prunable, name="hls.dataflow.node"):
    """One stage. It has no operands, and sees the values around it."""

    outputs = variadic(Result())
    body = Body(terminator="hls.dataflow.output")
    syntax = "`(` `)` (`->` type($outputs)^)? $body attr-dict"

    def verify(self) -> None:
        if self.body.arguments:
            raise Invalid("cannot have block arguments")

    def flow(self) -> Sequence[Edge]:
        return Edge(None, self.body, (), ()), Edge(self.body, None, self.body.entry.terminator.operands, self.outputs)

    def meaning(self, *, run: Evaluator) -> Sequence[Lanes]:
        return run.region(self.body, [])


class Output(Pure, Terminator, name="hls.dataflow.output"):
    """Gives a node's results."""

    values = variadic(Operand())
    parents = ("hls.dataflow.node",)


def enclose(ops: Sequence[Op]) -> Node | None:
    """A new node around ops of one block, in the place of the first. None if it cannot `absorb` them."""
    with before(ops[0]):
        node = Node()
    with at_end(node.body.add_block()):
        Output()
    if node.absorb(ops):
        return node
    node.erase()
    return None
