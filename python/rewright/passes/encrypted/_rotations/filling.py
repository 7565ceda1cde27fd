"""Tensors that are filled slot by slot, and how they become whole-tensor code."""

from __future__ import annotations

from collections.abc import Mapping

from rewright.dialects import arith
from rewright.ir import Type
from rewright.passes.encrypted._rotations.algebra import Operator, weight_at
from rewright.passes.encrypted._rotations.graph import Budget, Graph, Node, Ref, Refusal, Terms, flatten
from rewright.passes.encrypted._rotations.history import History

_MOST_FORMULAS = 16
_SLOTS_PER_STEP = 16


class Filled(History[Ref]):
    """A tensor in which some slots are those of other tensors. Without a `base` the rest are unspecified."""

    def __init__(self, frame: Type, element: Type, base: Ref | None) -> None:
        super().__init__()
        self.frame, self.element, self.base = frame, element, base
        self._whole: Ref | None = None

    def updated(self, slots: Mapping[int, Ref], budget: Budget) -> Filled:
        new = Filled(self.frame, self.element, self.base)
        new.follow(self, list(slots.items()), budget)
        return new

    def source(self, slot: int) -> Ref | None:
        """The tensor that has this one's element in the same slot."""
        return self.inserted_at(slot) or self.base

    def whole(self, graph: Graph, budget: Budget) -> Ref:
        if self._whole is None:
            length = self.frame.shape[-1]
            budget.spend(length // _SLOTS_PER_STEP)
            groups: dict[Ref, list[int]] = {}
            for slot in range(length):
                if (source := self.source(slot)) is not None:
                    groups.setdefault(source, []).append(slot)
            self._whole = self._blended(groups, graph) if len(groups) <= 2 else self._summed(groups, graph, budget)
        return self._whole

    def _blended(self, groups: dict[Ref, list[int]], graph: Graph) -> Ref:
        if len(groups) <= 1:
            return next(iter(groups), (graph.number(0, self.element), 0))
        first, second = groups
        chosen = set(groups[first])
        return graph.blend([slot in chosen for slot in range(self.frame.shape[-1])], self.frame, first, second)

    def _summed(self, groups: dict[Ref, list[int]], graph: Graph, budget: Budget) -> Ref:
        """One sum whose weights vary by slot. Of a product with a constant matrix, they are the diagonals."""
        length = self.frame.shape[-1]
        sums = (node.detail for node, _ in groups if node.kind == "fold" and node.detail.is_sum)
        operator = next(sums, Operator(arith.AddI, self.element).sum)
        constants = [operator.neutral] * length
        diagonals: dict[Ref, list[float | None]] = {}
        formulas: set[Node] = set()
        for (node, offset), slots in groups.items():
            for (leaf, shift), weight in flatten(node, operator, budget).items():
                present = [(slot, factor) for slot in slots if (factor := weight_at(weight, slot + offset)) is not None]
                budget.spend(len(slots) // _SLOTS_PER_STEP)
                if leaf.kind == "constant" and leaf.frame is None:
                    for slot, factor in present:
                        constants[slot] += leaf.detail.splat * factor
                    continue
                formulas.add(leaf)
                if len(formulas) > _MOST_FORMULAS:
                    raise Refusal(f"the slots of a tensor are computed in more than {_MOST_FORMULAS} different ways")
                if (key := (leaf, (offset + shift) % leaf.length)) not in diagonals:
                    budget.spend(length // _SLOTS_PER_STEP)
                    diagonals[key] = [None] * length
                for slot, factor in present:
                    diagonals[key][slot] = factor
        terms: Terms = {key: tuple(diagonal) for key, diagonal in diagonals.items()}
        terms[graph.numbers(constants, self.frame, self.element), 0] = 1
        return graph.fold(operator, terms, self.frame)
