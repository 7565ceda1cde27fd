"""What ops, casts and storage cost on each target."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rewright.dialects import linalg
from rewright.ir import Op, Type, Value
from rewright.passes.narrowing._figures import NewStorage, working_type
from rewright.passes.narrowing._widths import lanes
from rewright.passes.narrowing.minimize_bitwidths import processor
from rewright.passes.narrowing.minimize_bitwidths.graph import Node
from rewright.passes.narrowing.minimize_bitwidths.values import is_remade

IMPOSSIBLE = 1 << 400
USUAL_CAST_COST = 4


class Hardware(NamedTuple):
    """A circuit has each op once, however often it runs. It costs its lanes times its bits, as storage does."""

    cast_cost: int
    copies_tensors: bool

    def of_node(self, node: Node, element: Type) -> int:
        count = sum([lanes(type) for op in node.ops if (type := working_type(op)) is not None])
        count += sum([lanes(op.type) for op in node.ops if isinstance(op, NewStorage)])
        for use in node.uses:
            root = use.source.root
            if root.type.is_tensor and root.splat is None and is_remade(root) and use.op.regions:
                count += lanes(root.type)
        registers = [value for value in node.values if value.op is None and not value.type.is_tensor]
        count += sum(
            [lanes(value.type) for value in registers if not isinstance(value.block.parent, linalg.Structured)]
        )
        return count * element.width

    def of_cast(self, root: Value, source: Type, target: Type) -> int:
        stored = target.width if self.copies_tensors and root.type.is_tensor else 0
        return lanes(root.type) * (self.cast_cost + stored)

    def worth_changing_below(self, cost: int) -> int:
        return cost


class Processor(NamedTuple):
    """Time on a processor with vector registers, in lanes times bits of a plain instruction."""

    cast_cost: int
    runs: Mapping[Op | None, int]

    def _lanes(self, holder: Op | None, type: Type, width: int) -> int:
        """How many lanes a run of an op pays for. Scalars in a loop become vectors, and any other fills a register."""
        if type.is_shaped:
            return max(lanes(type), processor.SMALLEST_REGISTER // width)
        return 1 if self.runs.get(holder, 1) > 1 else processor.REGISTER // width

    def of_node(self, node: Node, element: Type) -> int:
        total, width = 0, processor.lane_width(element.width)
        for op in node.ops:
            if (work := processor.work_of(op, width)) is not None:
                type, instructions = work
                total += self.runs.get(op.parent, 1) * self._lanes(op.parent, type, width) * instructions
        for use in node.uses:
            op, root = use.op, use.source.root
            if isinstance(op, linalg.Structured) and root.type.is_shaped:
                is_output = use.position >= len(op.operands) - len(op.destinations())
                is_read = op.body.arguments[use.position].is_used
                total += self.runs[op] * processor.ACCESS * (int(is_output) + int(is_read))
            if isinstance(root.op, linalg.Fill) and is_remade(root):
                total += self.runs[root.op] * processor.ACCESS
        # An integer of another width is kept in the next lane that there is, and masked.
        return total * width * (1 if width == element.width else 2)

    def of_cast(self, root: Value, source: Type, target: Type) -> int:
        holder, narrow, wide = root.block.parent, source.width, target.width
        narrow, wide = processor.lane_width(min(narrow, wide)), processor.lane_width(max(narrow, wide))
        bits = processor.cast_bits(root, wide, target.width > source.width)
        if root.type.is_tensor:
            bits += processor.ACCESS * (narrow + wide)
        count = self.runs.get(holder, 1) * self._lanes(holder, root.type, wide)
        return count * bits * self.cast_cost // USUAL_CAST_COST

    def worth_changing_below(self, cost: int) -> int:
        """The estimate is rough, so a small gain may be a loss."""
        return cost - cost // 8


Costs = Hardware | Processor
