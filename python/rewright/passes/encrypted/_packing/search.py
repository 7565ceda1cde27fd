"""Chooses the layouts of a whole program. A few of the best choices so far are carried from each group to the next."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from rewright.dialects import arith
from rewright.passes.encrypted._packing import layouts
from rewright.passes.encrypted._packing.diagonals import Linear, Move, ways
from rewright.passes.encrypted._packing.elements import Elements, Group, Ids, Terms
from rewright.passes.encrypted._packing.fusing import sources
from rewright.passes.encrypted._packing.layouts import Layout
from rewright.passes.encrypted._rotations.algebra import Operator
from rewright.passes.encrypted._rotations.graph import Refusal
from rewright.passes.encrypted._rotations.reshaping import Packing
from rewright.passes.encrypted.stages import Options, room_for

_WIDTH = 4
_SLACK = 16
"""A choice that is this many rotations behind the best is not expected to catch up."""
_MOST_PRICED = 24
_MOST_COMPARED = 24
"""Moves of more rotations than this are dear to price, and are told apart by their bounds."""
_GROWTH = ((1024, 1.07), (8192, 1.6))
"""How much dearer all is for each doubling past a length. Security asks for thousands of slots whatever they hold."""
_PER_PACKING = 0.1


class Choice(NamedTuple):
    """How a group is computed: a fold by one move, and a map from a move or a packing for each secret operand."""

    group: Group
    layout: Layout
    moves: Sequence[Move | Packing | None]
    last_move: Move | None = None
    """Brings a result to where one slice can cut it out."""


class _State(NamedTuple):
    cost: float
    length: int
    live: Mapping[Group, Layout]
    packed: frozenset[tuple[Group, Packing | None]]
    history: tuple[Choice, _State] | None

    @property
    def score(self) -> float:
        return _score(self.cost, self.length)


def _score(cost: float, length: int) -> float:
    return (cost + 1) * math.prod(rate ** ((length - 1) // free).bit_length() for free, rate in _GROWTH) + length / 1e6


class Search:
    def __init__(self, elements: Elements, options: Options) -> None:
        self.elements, self.options, self.most_slots = elements, options, options.slots
        self._fewest_missed: int | None = None

    def run(self, groups: Sequence[Group], outputs: Sequence[Group]) -> tuple[list[Choice], int]:
        """The choices, in order, and the length of the ciphertexts."""
        last_user = {source: group for group in groups for source in sources(self.elements, group)}
        states = [_State(0, 1, {}, frozenset(), None)]
        for group in (group for group in groups if group.kind != "input"):
            self._fewest_missed = None
            if self._fits(room_for(group.count)):
                propose = self._folds if group.kind == "fold" else self._maps
                states = self._best(list(propose(group, states)), last_user, group in outputs)
            if not states or room_for(group.count) > self.most_slots:
                raise Refusal(self.options.too_long(self._fewest_missed or 0))
        state, choices = states[0], []
        while state.history is not None:
            choice, state = state.history
            choices.append(choice)
        return choices[::-1], states[0].length

    def _fits(self, period: int) -> bool:
        if period > self.most_slots:
            self._fewest_missed = min(period, self._fewest_missed or period)
        return period <= self.most_slots

    def _best(
        self, options: Sequence[tuple[_State, Choice]], last_user: Mapping[Group, Group], is_output: bool
    ) -> list[_State]:
        """Prices the options in the order of their bounds, as long as they have a chance."""

        def bound(option: tuple[_State, Choice]) -> float:
            state, choice = option
            moves = [move for move in choice.moves if isinstance(move, Move)]
            is_cut = not is_output or layouts.unpacking(choice.layout.slots, choice.layout.period) is not None
            cost = state.cost + sum(move.bound for move in moves) + 3 * (not is_cut)
            return _score(cost, max([state.length, choice.layout.period, *(move.length for move in moves)]))

        found: dict[object, _State] = {}
        least = float("inf")
        for priced, (lowest, position) in enumerate(sorted((bound(each), at) for at, each in enumerate(options))):
            if lowest > least + _SLACK or (lowest > least and priced >= _MOST_PRICED):
                break
            state, choice = options[position]
            new = self._after(state, self._finished(choice) if is_output else choice, last_user)
            key = (new.length, *new.live.values())
            if key not in found or new.score < found[key].score:
                found[key], least = new, min(least, new.score)
        return sorted(found.values(), key=lambda state: state.score)[:_WIDTH]

    def _after(self, state: _State, choice: Choice, last_user: Mapping[Group, Group]) -> _State:
        moves = [move for move in (*choice.moves, choice.last_move) if isinstance(move, Move)]
        read = [(part.source, layout) for move in moves for part, layout in zip(move.linear.parts, move.sources)]
        packed = state.packed | {(source, layout.packing) for source, layout in read if source.kind == "input"}
        cost = state.cost + sum(move.cost for move in moves) + _PER_PACKING * (len(packed) - len(state.packed))
        live = {**state.live, choice.group: choice.layout}
        live = {group: layout for group, layout in live.items() if last_user.get(group, choice.group) != choice.group}
        length = max([state.length, choice.layout.period, *(move.length for move in moves)])
        return _State(cost, length, live, packed, (choice, state))

    def _linear(self, operator: Operator, count: int, terms: Terms) -> Linear:
        return Linear(
            self.elements, operator, count, terms, self.options.reassociate_floats or not operator.element.is_float
        )

    def _gather(self, ids: Ids) -> Linear:
        element = self.elements.owner(int(ids[0])).element
        return self._linear(Operator(arith.AddI, element).sum, ids.size, Terms.of(ids, element))

    def _finished(self, choice: Choice) -> Choice:
        group, layout = choice.group, choice.layout
        if layouts.unpacking(layout.slots, layout.period) is not None:
            return choice
        gather = self._gather(group.ids.ravel())
        targets = dict.fromkeys([layouts.compact(group.count), layouts.aligned(group.shape)])
        moves = [move for to in targets if to.period <= self.most_slots for move in ways(gather, [layout], to)]
        return choice._replace(last_move=_cheapest(moves))

    def _arrangements(self, linear: Linear, state: _State, row_length: int) -> Iterator[dict[Group, Layout]]:
        """The layouts that the sources can have. All arguments are packed in the same style."""
        options = {
            source: [each for each in layouts.packings(source, row_length) if self._fits(each.period)]
            if source.kind == "input"
            else [state.live[source]]
            for source, _ in linear.written
        }
        for style in range(max(map(len, options.values()), default=1) if all(options.values()) else 0):
            yield {source: found[min(style, len(found) - 1)] for source, found in options.items()}

    def _folds(self, group: Group, states: Sequence[_State]) -> Iterator[tuple[_State, Choice]]:
        linear = self._linear(group.detail, group.count, group.terms)
        known: dict[object, list[Move]] = {}
        for state in states:
            for given in self._arrangements(linear, state, group.shape[-1] if group.shape else 1):
                if (key := (state.length, *given.values())) not in known:
                    read = [given[part.source] for part in linear.parts]
                    targets = filter(
                        lambda to: self._fits(to.period), self._targets(group, linear, given, state.length)
                    )
                    known[key] = [move for target in targets for move in ways(linear, read, target)]
                yield from ((state, Choice(group, move.layout, [move])) for move in known[key])

    def _targets(self, group: Group, linear: Linear, given: Mapping[Group, Layout], length: int) -> list[Layout]:
        found = [layouts.compact(group.count), layouts.aligned(group.shape)]
        for part in sorted(linear.written, key=lambda part: -part.terms.rows.size)[:2]:
            layout = given[part.source]
            if part.source.count == group.count:
                found.append(Layout(layout.slots))
            anchors = linear.anchors(part, layout)
            near = layouts.near(anchors, group.shape, layout.period)
            # A copy of the source for each row of a dense matrix saves rotations, but is not worth longer ciphertexts.
            is_dense = part.terms.rows.size > group.count * 2 and anchors.min() == anchors.max()
            found += [each for each in near if not is_dense or each.period <= max(length, layout.period)]
        return [layout for layout in dict.fromkeys(found) if layout.is_injective]

    def _maps(self, group: Group, states: Sequence[_State]) -> Iterator[tuple[_State, Choice]]:
        gathers = {ids.tobytes(): self._gather(ids) for ids in group.operands if self.elements.is_secret(ids)}
        linears = [gathers.get(ids.tobytes()) for ids in group.operands]
        read = sources(self.elements, group)
        known: dict[object, list[Choice]] = {}
        for state in states:
            if (key := tuple(map(state.live.get, read))) not in known:
                given = {linear: list(self._arrangements(linear, state, 1)) for linear in gathers.values()}
                targets = self._map_targets(group, given) if all(given.values()) else ()
                known[key] = [_mapped(group, linears, given, *target) for target in targets]
            yield from ((state, choice) for choice in known[key])

    def _map_targets(
        self, group: Group, given: Mapping[Linear, Sequence[Mapping[Group, Layout]]]
    ) -> Iterator[tuple[Layout, dict[Linear, Packing]]]:
        """Where an operand is already. Failing that, a grid, into which arguments are broadcast as they are packed."""
        gathers = [linear for linear in given if linear.is_gather]
        placed = [
            Layout(each[source].slots[terms.columns])
            for linear in gathers
            for each, (source, terms) in product(given[linear], linear.parts)
        ]
        found = [layout for layout in dict.fromkeys(placed) if layout.is_injective]
        yield from ((layout, {}) for layout in found)
        if len(given) == 1 and found:
            return
        if layouts.compact(group.count) not in found:
            yield layouts.compact(group.count), {}
        arguments = [linear for linear in gathers if linear.parts[0].source.kind == "input"]
        options = []
        for order in layouts.orders(group.shape) if self._fits(layouts.aligned(group.shape).period) else ():
            packings = {}
            for linear in arguments:
                source, terms = linear.parts[0]
                if packing := layouts.spread(terms.columns.reshape(group.shape) + source.start, order, source):
                    packings[linear] = packing
            options.append((order, packings))
            if found:
                break
        options.sort(key=lambda option: -len(option[1]))
        yield from ((layouts.ordered(group.shape, order), packings) for order, packings in options[:6])


def _mapped(
    group: Group,
    operands: Sequence[Linear | None],
    given: Mapping[Linear, Sequence[Mapping[Group, Layout]]],
    target: Layout,
    packings: Mapping[Linear, Packing],
) -> Choice:
    moves: dict[Linear, Move | Packing] = dict(packings)
    for linear in (linear for linear in given if linear not in packings):
        read = ([each[part.source] for part in linear.parts] for each in given[linear])
        moves[linear] = _cheapest([move for each in read for move in ways(linear, each, target)])
    periods = [move.layout.period if isinstance(move, Move) else target.period for move in moves.values()]
    chosen = [None if linear is None else moves[linear] for linear in operands]
    return Choice(group, Layout(target.slots, max(periods)), chosen)


def _cheapest(moves: Sequence[Move]) -> Move:
    best, *others = sorted(moves, key=lambda move: move.bound)
    for move in others if best.bound < _MOST_COMPARED else ():
        if move.bound < best.cost and move.cost < best.cost:
            best = move
    return best
