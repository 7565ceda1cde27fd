"""Runs ops on numbered elements. A structured op runs all its iterations at once, and a loop runs trip by trip."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

import numpy as np

from rewright.define import Loop, RegionFlow
from rewright.dialects import arith, func, linalg, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Error, Op, Type, Value, index
from rewright.passes.encrypted._packing import moves
from rewright.passes.encrypted._packing.elements import MOST_ELEMENTS, Elements, Ids, Terms, numbers_of
from rewright.passes.encrypted._packing.scalars import Expression, Patched, Scalars
from rewright.passes.encrypted._packing.steps import DOMAIN, Notes, Step, check_element
from rewright.passes.encrypted._rotations import indices
from rewright.passes.encrypted._rotations.algebra import Call, Operator
from rewright.passes.encrypted._rotations.expressions import DEPENDENT, KEEPS_ORDER
from rewright.passes.encrypted._rotations.graph import Budget, Refusal
from rewright.passes.encrypted.stages import Options, is_slotwise

_DEEPEST_NEST = 32

Runner = Callable[[list[Any]], Sequence[Any]]


class _Accumulator(NamedTuple):
    """The element of a destination that a reduction updates, combined with some terms, each times a sign."""

    position: int
    operator: Operator | None = None
    terms: tuple[tuple[Ids, int], ...] = ()


class Tracer:
    """A tensor is `Ids` or `Patched`. A scalar is a number, an `Expression`, or in a structured op's body, `Ids`."""

    def __init__(self, anchor: Op, secrets: Container[Value], options: Options) -> None:
        self.secrets, self.options, budget = secrets, options, options.budget
        self.elements = Elements(anchor)
        self._budget = Budget(budget, f"following it slot by slot would exceed the budget of {budget} ops")
        self._scalars = Scalars(self.elements, self._budget)
        self._values: dict[Value, Any] = {}
        self._bodies: dict[object, list[tuple[Runner, Sequence[Value], Sequence[Value]]]] = {}
        self._point: Sequence[Ids] | None = None
        """The counters of the op whose iterations run at once."""
        self._notes: Notes = ()
        self._depth = 0
        self.accesses = self.rotations = 0
        """How often the program reads or writes one element of a secret tensor, and how often it rotates one."""

    def trace(self, op: Op) -> None:
        self._budget.left = self.options.budget + len(op.walk())
        self._depth, self._notes, self._point = 0, (), None
        results = self._runner(op)([self._get(value) for value in op.operands])
        for value, result in zip(op.results, results):
            # What a loop leaves is a stage of its own, whose sums are not multiplied out in the next.
            if op.regions and isinstance(result, Patched | Expression):
                ids = self._ids(result, value.type)
                result = ids if value.type.is_tensor else self._scalars.element(int(ids))
            self._values[value] = result

    def ids(self, value: Value) -> Ids:
        self._budget.left = self.options.budget
        return self._ids(self._get(value), value.type)

    def is_constant(self, value: Value) -> bool:
        known = self._values.get(value) if value.literal is None else self._get(value)
        if isinstance(known, np.ndarray):
            return self.elements.numbers(known) is not None
        return isinstance(known, int | float)

    def _get(self, value: Value) -> Any:
        if (known := self._values.get(value)) is None:
            known = self._values[value] = self._given(value)
        return known

    def _given(self, value: Value) -> Any:
        type, constant = value.type, value.literal
        moves.check_shape(type)
        if constant is not None and constant.kind in ("integer", "float"):
            return constant.splat
        try:
            ids = None if constant is None else self.elements.constant(numbers_of(constant), type.element)
        except Error:
            ids = None  # The file does not hold the data.
        ids = self.elements.input(value, value in self.secrets) if ids is None else ids
        return ids if type.is_tensor else self._scalars.element(int(ids))

    def _ids(self, traced: Any, type: Type) -> Ids:
        if isinstance(traced, np.ndarray):
            return traced
        if isinstance(traced, Patched):
            return self._scalars.seal_tensor(traced)
        if isinstance(traced, _Accumulator):
            raise Refusal(DEPENDENT)
        return self._scalars.seal([traced], (), type.element)

    def _index(self, traced: Any) -> Any:
        """An integer that is known, or an array of them."""
        if isinstance(traced, int):
            return traced
        ids = self._ids(traced, index)
        if (numbers := self.elements.numbers(ids)) is None:
            reason = "depends on a secret" if self.elements.is_secret(ids) else "is not known at compile time"
            raise Refusal(f"an index, a bound or a shift {reason}")
        return numbers if numbers.ndim else int(numbers)

    def _integer(self, traced: Any) -> int:
        if not isinstance(number := self._index(traced), int):
            raise Refusal("a bound, an offset or a shift differs between the iterations of a structured op")
        return number

    def _run_block(self, block: Block, arguments: Sequence[Any]) -> list[Any]:
        key = (block, self._notes, self._point is None)
        if (body := self._bodies.get(key)) is None:
            ops = [op for op in block.ops[:-1] if not isinstance(op, arith.Constant)]
            body = [(self._runner(op), op.operands, op.results) for op in ops]
            body.append((list, block.terminator.operands, block.arguments))
            self._bodies[key] = body
        if self._depth >= _DEEPEST_NEST:
            raise Refusal(f"loops and calls are nested more than {_DEEPEST_NEST} deep")
        self._budget.spend(len(body))
        self._depth += 1
        values, get = self._values, self._get
        values.update(zip(body[-1][2], arguments))
        for runner, operands, results in body[:-1]:
            values.update(zip(results, runner([get(value) for value in operands])))
        self._depth -= 1
        return [get(value) for value in body[-1][1]]

    def _noted_block(self, holder: Op, block: Block, arguments: Sequence[Any]) -> list[Any]:
        outer = self._notes
        self._notes = tuple((name, note) for name in DOMAIN if (note := holder.attribute(name)) is not None) or outer
        results = self._run_block(block, arguments)
        self._notes = outer
        return results

    def _runner(self, op: Op) -> Runner:
        """What runs an op on its operands. All that can be is read from the op only once."""
        name = op.name
        for value in op.results:
            moves.check_shape(value.type)
            if value.type.is_tensor and self._point is not None:
                raise Refusal(f"'{name}' makes a tensor for each element of another")
        if is_slotwise(op) and len(op.results) == 1:
            return self._elementwise(Step(op, self.options.reassociate_floats, self._notes))
        if isinstance(op, tensor.Extract | tensor.Insert):
            return self._access(op)
        if name == "affine.apply":
            return self._affine(op)
        if isinstance(op, Loop) and name in ("affine.for", "scf.for"):
            return lambda operands: self._loop(op)
        if isinstance(op, RegionFlow) and name in ("affine.if", "scf.if"):
            return lambda operands: self._conditional(op, operands)
        if isinstance(op, linalg.Structured) and op.results:
            return lambda operands: self._structured(op, operands)
        if isinstance(op, linalg.Index):
            return lambda operands: [self.elements.constant((self._point or ())[op.dim], index)]
        if isinstance(op, tensor.Pad | tensor.Generate):
            return lambda operands: [self._generated(op, operands)]
        if isinstance(op, tensor.FromElements):
            return lambda operands: [self._gathered(operands, op.type)]
        if isinstance(op, tensor.Dim) and op.source.type.is_static and op.source.type.rank:
            return lambda operands: [op.source.type.shape[self._integer(operands[1]) % op.source.type.rank]]
        if isinstance(op, func.Call):
            callee = op.lookup(op.callee)
            if isinstance(callee, func.Func) and len(callee.body.blocks) == 1:
                return lambda operands: self._noted_block(op, callee.body.entry, operands)
            raise Refusal(f"the body of {op.callee} is not there, or has several blocks")
        if isinstance(op, moves.KINDS):
            return lambda operands: [self._moved(op, operands)]
        raise Refusal(f"'{name}' has no form on ciphertexts")

    def _elementwise(self, step: Step) -> Runner:
        op, types = step.op, [value.type for value in step.op.operands]
        is_scalar, is_comparison = not op.type.is_tensor, isinstance(op, arith.CmpI)

        def run(operands: list[Any]) -> list[Any]:
            kinds = set(map(type, operands))
            if _Accumulator in kinds:
                # A comparison is refused wherever it is used, unless that is to spell a minimum or a maximum.
                return [_Accumulator(-1) if is_comparison else self._accumulated(step, operands)]
            if kinds == {int} and not step.element.is_float and (known := indices.compute(op, operands)) is not None:
                return [known]
            if is_scalar and np.ndarray not in kinds:
                return [self._scalars.apply(step, operands)]
            return [step.on_arrays(self.elements, list(map(self._ids, operands, types)))]

        return run

    def _accumulated(self, step: Step, operands: Sequence[Any]) -> _Accumulator:
        if step.keeps_order:
            raise Refusal(KEEPS_ORDER)
        terms = list(zip(operands[-len(step.signs) :], step.signs))
        carried, sign = terms.pop(0 if isinstance(terms[0][0], _Accumulator) else -1)
        fits = isinstance(carried, _Accumulator) and carried.operator in (None, step.operator)
        if step.operator is None or sign != 1 or not fits:
            raise Refusal(DEPENDENT)
        added = tuple((self._ids(term, step.element), sign) for term, sign in terms)
        return _Accumulator(carried.position, step.operator, carried.terms + added)

    def _access(self, op: tensor.Extract | tensor.Insert) -> Runner:
        inserts = isinstance(op, tensor.Insert)
        type = op.operands[inserts].type
        shape, element = type.shape, type.element

        def run(operands: list[Any]) -> list[Any]:
            whole, position = operands[inserts], 0
            for coordinate, size in zip(map(self._index, operands[inserts + 1 :]), shape):
                # Out of bounds anything is right, and a branch that is not taken may go there.
                position = position * size + coordinate % size
            if not isinstance(position, int):
                self.accesses += position.size
                return [self._ids(whole, type).ravel()[position]]
            if not isinstance(whole, Patched) or whole.sealed is not None:
                whole = Patched(self._ids(whole, type), element)
            if inserts:
                self.accesses += 1
                return [whole.updated(position, operands[0], self._budget)]
            scalar = whole.inserted_at(position)
            scalar = self._scalars.element(int(whole.base.flat[position])) if scalar is None else scalar
            self.accesses += isinstance(scalar, Expression) and scalar.is_secret
            return [scalar]

        return run

    def _gathered(self, scalars: Sequence[Any], type: Type) -> Ids:
        self.accesses += len(scalars)
        return self._scalars.seal(scalars, type.shape, type.element)

    def _affine(self, op: Op) -> Runner:
        map = op.get("map")
        formula = moves.formula(map.results[0], map.dims)

        def run(operands: list[Any]) -> list[Any]:
            result = formula([self._index(operand) for operand in operands])
            return [arith.as_signed(result, 64) if isinstance(result, int) else self.elements.constant(result, index)]

        return run

    def _moved(self, op: Op, operands: Sequence[Any]) -> Ids:
        if isinstance(op, tensor.Empty):
            return np.broadcast_to(self.elements.constant(0, op.type.element), op.type.shape)
        count = moves.tensor_operand_count(op)
        tensors = [self._ids(operand, value.type) for operand, value in zip(operands[:count], op.operands)]
        numbers = [] if isinstance(op, moves.RESHAPING) else [self._integer(operand) for operand in operands[count:]]
        result = moves.moved(op, tensors, numbers)
        if isinstance(op, Rotate):
            self.rotations += self.elements.is_secret(result)
        elif isinstance(op, tensor.ExtractSlice | tensor.InsertSlice | tensor.Concat | tensor.Splat):
            self.accesses += result.size * self.elements.is_secret(result)
        if isinstance(op, moves.RESHAPING) and (group := self.elements.whole(result)) is not None:
            group.views.append(result.shape)
        return result

    def _loop(self, loop: Loop) -> Sequence[Any]:
        if loop.name == "affine.for":
            lower, upper, step = max(self._bounds(loop, "lower")), min(self._bounds(loop, "upper")), loop.bounds()[2]
        else:
            lower, upper, step = (self._integer(self._get(bound)) for bound in loop.operands[:3])
        body = loop.regions[0].entry
        assert isinstance(step, int)
        is_signed = not loop.is_unsigned() or min(lower, upper) >= 0
        if step <= 0 or not is_signed or upper + step - 1 > arith.signed_max(body.arguments[0].type.width):
            raise Refusal("the counter does not rise to its bound")
        if (upper - lower) // step * len(body.ops) > self._budget.left:
            raise Refusal(self._budget.complaint)
        values = [self._get(value) for value in loop.initial_values()]
        for counter in range(lower, upper, step):
            values = self._run_block(body, [counter, *values])
        return values

    def _bounds(self, loop: Op, side: str) -> list[int]:
        map = loop.get(f"{side}_bound_map")
        operands = [self._integer(self._get(value)) for value in loop.get(f"{side}_bound_operands")]
        return [moves.formula(expr, map.dims)(operands) for expr in map.results]

    def _conditional(self, op: RegionFlow, operands: Sequence[Any]) -> Sequence[Any]:
        if op.name == "affine.if" or isinstance(operands[0], int):
            known = [self._integer(operand) for operand in operands]
            (region,) = (edge.target for edge in op.flow() if edge.source is None and op.takes(edge, known))
            return [] if region is None else self._run_block(region.entry, ())
        branches = [self._run_block(region.entry, ()) for region in op.regions if not region.is_empty]
        condition, results = self._ids(operands[0], op.operands[0].type), []
        for value, *pair in zip(op.results, *branches):
            choices = [self._ids(choice, value.type) for choice in pair]
            if (known_condition := self.elements.numbers(condition)) is not None:
                chosen = np.where(known_condition, *choices)
            else:
                chosen = self.elements.apply(Call(arith.Select), value.type.element, [condition, *choices])
            results.append(chosen if chosen.ndim or value.type.is_tensor else self._scalars.element(int(chosen)))
        return results

    def _generated(self, op: tensor.Pad | tensor.Generate, operands: Sequence[Any]) -> Ids:
        shape = op.type.shape
        point = [self.elements.constant(positions, index) for positions in np.indices(shape, sparse=True)]
        result = np.broadcast_to(self._ids(self._at_once(op, (), point)[0], op.type), shape)
        if isinstance(op, tensor.Pad):
            source, low = self._ids(operands[0], op.type), [self._integer(self._get(value)) for value in op.low]
            starts = moves.mixed(op.static_low, low)
            if any(start < 0 or start + size > room for start, size, room in zip(starts, source.shape, shape)):
                raise Refusal("the padding is negative")
            self.accesses += result.size * self.elements.is_secret(source)
            result = result.copy()
            result[tuple(slice(start, start + size) for start, size in zip(starts, source.shape))] = source
        return result

    def _structured(self, op: linalg.Structured, operands: Sequence[Any]) -> list[Ids]:
        sizes = [size or 0 for size in op.loop_sizes()]
        if math.prod(sizes) > MOST_ELEMENTS:
            raise Refusal(f"it has more than {MOST_ELEMENTS} iterations")
        for argument in op.body.arguments:
            check_element(argument.type)
        tensors = [self._ids(operand, value.type) for operand, value in zip(operands, op.operands)]
        inputs, results = tensors[: -len(op.results)], tensors[-len(op.results) :]
        secrets = sum(map(self.elements.is_secret, inputs))
        self.accesses += math.prod(sizes) * len(tensors) * any(map(self.elements.is_secret, tensors))
        # The products of two secrets each need a slot. Where there are too few, they are taken in batches.
        for point in moves.batches(sizes, op.maps()[-1], self.options.slots if secrets > 1 else MOST_ELEMENTS):
            results = self._iterations(op, inputs, results, point)
        return results

    def _iterations(
        self, op: linalg.Structured, inputs: Sequence[Ids], outputs: Sequence[Ids], point: Sequence[Ids]
    ) -> list[Ids]:
        sizes, tensors = [positions.size for positions in point], [*inputs, *outputs]
        places = [moves.places(map, point, ids.shape) for map, ids in zip(op.maps(), tensors)]
        arguments: list[Any] = [np.asarray(ids.ravel()[place]) for ids, place in zip(tensors, places)]
        written = range(len(inputs), len(tensors))
        reduced = [at for at in written if np.unique(places[at]).size < math.prod(sizes)]
        for position in reduced:
            arguments[position] = _Accumulator(position)
        results = []
        for position, last, value in zip(written, self._at_once(op, point, arguments), op.results):
            initial, rows = tensors[position], np.broadcast_to(places[position], sizes)
            if position not in reduced:
                result = initial.flatten()
                result[rows] = self._ids(last, value.type)
            elif not isinstance(last, _Accumulator) or last.position != position or last.operator is None:
                raise Refusal(DEPENDENT)
            else:
                element = value.type.element
                parts = [Terms.of(np.broadcast_to(ids, sizes), element, sign, rows) for ids, sign in last.terms]
                terms = Terms.joined([Terms.of(initial, element), *parts])
                result = self.elements.fold(last.operator, initial.shape, terms)
            results.append(result.reshape(initial.shape))
        return results

    def _at_once(self, op: Op, point: Sequence[Ids], arguments: Sequence[Any]) -> list[Any]:
        """Runs the body of an op for all its iterations."""
        self._point = point
        results = self._noted_block(op, op.regions[0].entry, arguments)
        self._point = None
        return results
