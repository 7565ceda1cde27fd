"""The stages of a hardware pipeline."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    Body,
    Edge,
    Evaluator,
    Lanes,
    Operand,
    Pure,
    RecursiveEffects,
    RegionFlow,
    Result,
    Terminator,
    variadic,
)
from rewright.ir import Invalid, Op, at_end, before

__all__ = ["Node", "Output", "node_at"]


class Node(RecursiveEffects, RegionFlow, name="hls.dataflow.node"):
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


def node_at(op: Op) -> Node:
    """A new, empty node just before `op`, ready to `absorb` it."""
    with before(op):
        node = Node()
    with at_end(node.body.add_block()):
        Output()
    return node
