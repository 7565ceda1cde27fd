"""Schedulers for a weighted combination of rotations. Each offers circuits, and the cheapest is taken.

A schedule is a node and an offset. That last rotation is left to the user, who may share it or not need it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import islice

from rewright.dialects import arith
from rewright.passes.encrypted._rotations.algebra import Weight, accumulate, factored, rotated
from rewright.passes.encrypted._rotations.circuits import Circuits
from rewright.passes.encrypted._rotations.graph import Node, Ref, Terms, reachable
from rewright.passes.encrypted._rotations.lines import Tiling, likely_strides, lines, longest_run, tilings

_MOST_MASKED_SOURCES = 8
_MOST_FACTORINGS = 2


class Scheduler:
    def __init__(self, circuits: Circuits, built: Container[Node], eager: bool) -> None:
        """The `built` nodes cost nothing. An `eager` schedule rotates its sources straight to where they are used."""
        self.circuits, self.built, self.eager = circuits, built, eager
        self.graph, self.operator, self.length = circuits.graph, circuits.operator, circuits.length
        self._effort = 0

    def schedule(self, terms: Terms, one_slot: bool) -> Ref:
        """With `one_slot`, only slot 0 of the result has to be right."""
        self._effort = 200 + 10 * len(terms)
        return self._best(terms, one_slot)

    def _best(self, terms: Terms, one_slot: bool = False) -> Ref:
        moving: Terms = {}
        free: Terms = {}
        for (node, offset), weight in terms.items():
            if not self.operator.vanishes(weight := self.operator.reduced(weight)):
                (free if node.period == 1 or node.kind == "constant" else moving)[node, offset] = weight
        rest, lag = [], 0
        if moving:
            moving = self._merged(moving)
            offers = list(self._offers(moving))
            if one_slot:
                offers += self._masked(moving)
            node, lag = offers[0] if len(offers) == 1 else min(offers, key=lambda ref: self._cost(ref, one_slot))
            rest = [node]
        # Scalars go last, where they can be applied to the one slot that is read.
        for is_scalar in (False, True):
            last = [
                (self.graph.rotate(node, offset - lag), rotated(weight, -lag))
                for (node, offset), weight in free.items()
                if (node.frame is None) == is_scalar
            ]
            rest = [self.circuits.total([*((node, 1) for node in rest), *last])] if last else rest
        return self.circuits.joined(rest), lag

    def _cost(self, schedule: Ref, one_slot: bool) -> tuple[int, bool, int, int]:
        nodes = reachable([schedule[0]], self.built)
        rotations = sum(node.kind == "rotate" for node in nodes)
        lags = schedule[1] != 0 and not one_slot
        vectors = sum(node.kind == "constant" and node.frame is not None for node in nodes)
        return rotations + (lags and self.eager), lags, vectors, len(nodes)

    def _offers(self, terms: Terms) -> Iterator[Ref]:
        sources = _by_source(terms)
        offsets = list(dict.fromkeys(offset for _, offset in terms))
        self._effort -= len(terms)
        may_recurse = self._effort > 0
        if len(offsets) > 2 and len(sources) == 1 and (window := self._windowed(terms, offsets, may_recurse)):
            yield window[0]
            # Up to four terms, rotating each may be as cheap as a window and the rotation that puts it in place.
            if window[1] and not (self.eager and len(offsets) <= 4):
                return
        yield self._direct(terms)
        if len(offsets) <= 3 or all(len(weights) == 1 for weights in sources.values()):
            return
        covers = tilings(offsets, self.length)
        yield self._baby_giant(terms, min(covers, key=Tiling.rotations))
        if may_recurse and len(sources) == 1:
            yield from islice(self._separated(terms, covers), _MOST_FACTORINGS)
        elif may_recurse:
            parts: Terms = {}
            for node, weights in sources.items():
                accumulate(parts, self._best({(node, offset): weight for offset, weight in weights.items()}), 1)
            yield self._direct(parts)

    def _merged(self, terms: Terms) -> Terms:
        """Sources with proportional weights at the same offsets are combined first, and rotated as one."""
        sources = _by_source(terms)
        if len(sources) == 1:
            return terms
        groups: dict[object, list[tuple[Node, float]]] = {}
        for node, weights in sources.items():
            offsets = sorted(weights)
            if len(offsets) > 1 and (split := factored([weights[offset] for offset in offsets])):
                groups.setdefault((*offsets, split[1]), []).append((node, split[0]))
        merged = dict(terms)
        for key, members in groups.items():
            if len(members) > 1:
                assert isinstance(key, tuple)
                pattern, source = dict(zip(key[:-1], key[-1])), self.circuits.total(members)
                for offset in sources[members[0][0]]:
                    for node, _ in members:
                        del merged[node, offset]
                    accumulate(merged, (source, offset), pattern[offset])
        return merged

    def _direct(self, terms: Terms) -> Ref:
        """One rotation for each distinct offset."""
        groups: dict[int, list[tuple[Node, Weight]]] = {}
        for (node, offset), weight in terms.items():
            groups.setdefault(offset, []).append((node, weight))
        lag = 0 if 0 in groups or (self.eager and len(groups) > 1) else min(groups)
        parts: list[tuple[Node, Weight]] = []
        for offset, group in groups.items():
            moved = [(self.graph.rotate(node, offset - lag), rotated(weight, -lag)) for node, weight in group]
            if offset != lag and sum(node not in self.built for node, _ in moved) > 1:
                inner = self.circuits.total((node, rotated(weight, -offset)) for node, weight in group)
                moved = [(self.graph.rotate(inner, offset - lag), 1)]
            parts += moved
        return self.circuits.total(parts), lag

    def _windowed(self, terms: Terms, offsets: Sequence[int], may_recurse: bool) -> tuple[Ref, bool] | None:
        """The longest window by doubling, and then what is left. Also whether the window was all."""
        node, run, stride = next(iter(terms))[0], list[int](), 0
        for candidate in likely_strides(offsets, self.length):
            if len(found := longest_run(lines(offsets, candidate, self.length))) > len(run):
                run, stride = found, candidate
            if len(run) == len(offsets):
                break
        weights = [weight for offset in run if not isinstance(weight := terms[node, offset], tuple)]
        if len(weights) < max(len(run), 3):
            return None
        # Only integer sums can take back what the window adds too often.
        exact = self.operator.kind is arith.AddI
        common = Counter(weights).most_common(1)[0][0] if exact else min(weights)
        covered = weights.count(common)
        is_all = covered == len(terms)
        if not is_all and not (may_recurse and covered >= max(3, len(terms) // 4) and (exact or common > 0)):
            return None
        rest = dict(terms)
        for offset, weight in zip(run, weights):
            rest[node, offset] = weight - common
            if weight == common:
                del rest[node, offset]
        accumulate(rest, self.circuits.window(node, run[0], stride, len(run)), common)
        return self._best(rest), is_all

    def _baby_giant(self, terms: Terms, tiling: Tiling) -> Ref:
        """Baby steps are shared by all rows. Weights are rotated back by their row's giant step, at compile time."""
        giants = {(giant + baby) % self.length: giant for giant, row in tiling.rows.items() for baby in row}
        rows: dict[int, list[tuple[Node, Weight]]] = {}
        for (node, offset), weight in terms.items():
            giant = giants[offset]
            rows.setdefault(giant, []).append((self.graph.rotate(node, offset - giant), rotated(weight, -giant)))
        return self._direct({(self.circuits.total(row), giant): 1 for giant, row in rows.items()})

    def _separated(self, terms: Terms, covers: Sequence[Tiling]) -> Iterator[Ref]:
        """Where all rows are multiples of one, that row is computed once, and then the combination of its copies."""
        node, seen = next(iter(terms))[0], set()
        for tiling in sorted(covers, key=_promise):
            babies, *others = tiling.rows.values()
            if len(babies) == 1 or not others or tuple(babies) in seen or any(row != babies for row in others):
                continue
            seen.add(tuple(babies))
            rows = [factored([terms[node, (giant + baby) % self.length] for baby in babies]) for giant in tiling.rows]
            splits = [split for split in rows if split is not None]
            if len(splits) == len(rows) and all(pattern == splits[0][1] for _, pattern in splits):
                row, lag = self._best({(node, baby): weight for baby, weight in zip(babies, splits[0][1])})
                yield self._best({(row, (giant + lag) % self.length): f for giant, (f, _) in zip(tiling.rows, splits)})

    def _masked(self, terms: Terms) -> Iterator[Ref]:
        """For one slot, weights and gaps become a constant tensor, and one window adds up all the rest."""
        sources = _by_source(terms)
        offsets = list(dict.fromkeys(offset for _, offset in terms))
        is_plain = len(sources) == 1 and len(set(terms.values())) == 1
        if len(offsets) <= 3 or len(sources) > _MOST_MASKED_SOURCES or (is_plain and len(offsets) == self.length):
            return
        if not self.operator.is_sum and any(weight != 1 for weight in terms.values()):
            return
        finest = math.gcd(self.length, *(offset - offsets[0] for offset in offsets))
        spans = []
        for stride in (finest, *likely_strides(offsets, self.length)):
            line, *others = lines(offsets, stride, self.length)
            if not others:
                spans.append((line[-1][0] + 1, line[0][1], stride))
                if is_plain and spans[-1][0] == len(offsets):
                    return
        count, first, stride = min(spans)
        masked = []
        for node, weights in sources.items():
            mask: list[Weight | None] = [next(iter(weights.values()))] * self.length
            for step in range(count):
                slot = (first + step * stride) % self.length
                mask[slot] = weights.get(slot)
            masked.append((node, tuple(None if isinstance(entry, tuple) else entry for entry in mask)))
        yield self.circuits.window(self.circuits.total(masked), first, stride, count)


def _by_source(terms: Terms) -> dict[Node, dict[int, Weight]]:
    sources: dict[Node, dict[int, Weight]] = {}
    for (node, offset), weight in terms.items():
        sources.setdefault(node, {})[offset] = weight
    return sources


def _promise(tiling: Tiling) -> tuple[int, int, bool]:
    """The rotations that a row and a column take if both are windows, and then if neither is."""
    across, down = len(next(iter(tiling.rows.values()))), len(tiling.rows)
    return (across - 1).bit_length() + (down - 1).bit_length(), across + down, 0 not in tiling.rows
