"""Runs a function with its secrets hidden, and records what has to be done to them as a circuit.

Plain values are computed as in any run, so loops, branches and calls leave no trace.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from rewright.analyses import secret_values
from rewright.define import Branch, Elementwise, Jump, Lanes, RegionFlow
from rewright.dialects import arith, func, secret, tensor
from rewright.dialects.math import FPowI
from rewright.dialects.tensor_ext import Rotate
from rewright.encrypted.circuit import Builder, Circuit, Node, in_slots
from rewright.encrypted.lanes import Slots, exact
from rewright.ir import Diagnostic, Op, Region, Type, Value, index
from rewright.semantics.errors import CannotRun, Stop, located
from rewright.semantics.running import inputs
from rewright.semantics.running.budget import Account, Budget, spending
from rewright.semantics.running.calling import argument_types
from rewright.semantics.running.definitions import as_results, has_meaning, runs_as
from rewright.semantics.running.floats import Array
from rewright.semantics.running.interpreter import Interpreter, Step
from rewright.semantics.running.numbers import Numbers, Shape, joint_shape
from rewright.semantics.running.printing import Printer

_RESHAPES = (tensor.CollapseShape, tensor.ExpandShape, tensor.Reshape, tensor.Cast)
_PACKING = (*_RESHAPES, tensor.Pad, tensor.InsertSlice, tensor.Concat, tensor.Splat, arith.ExtSI, arith.ExtUI)
"""What the owner of an argument does to it before encryption."""
_VIEWS = (*_RESHAPES, tensor.Extract, tensor.ExtractSlice, tensor.Splat)
_CARRIERS = (RegionFlow, Branch, func.Call, secret.Conceal, secret.Reveal, secret.Cast, secret.Separator)
_NO_OPERATION = "on a secret is no operation on ciphertexts, which can only be added, multiplied and rotated"


class NoOperation(CannotRun):
    """Ciphertexts lack an op of this `kind`, where these operands are `hidden`."""

    kind: type[Op]
    hidden: list[bool]

    def at_source(self, function: Op) -> Diagnostic:
        """Packing does not keep locations, so this points at the first such op of the function before it."""
        secrets = secret_values(function)
        alike = [op for op in function.walk(self.kind) if [value in secrets for value in op.operands] == self.hidden]
        refusals = [op.diagnostic(self.message) for op in alike]
        return refusals[0] if refusals and all(each.place != self.place for each in refusals) else self.diagnostic


class Hidden:
    """A secret. A meaning can pass it on, but not look at it."""

    def __getattr__(self, name: str) -> NoReturn:
        raise Stop(CannotRun, "depends on the value of a secret, which encryption hides")


@dataclass(eq=False)
class Fresh(Hidden):
    """A secret that its owner still holds in the clear."""

    numbers: Numbers
    encrypted: View | None = None


@dataclass(eq=False)
class View(Hidden):
    """A secret in a ciphertext."""

    node: Node
    slots: Array
    """Where each element is."""

    @staticmethod
    def in_order(node: Node, shape: Shape) -> View:
        return View(node, (np.arange(math.prod(shape)) % node.length).reshape(shape))


class Trace(NamedTuple):
    circuit: Circuit
    is_float: bool
    positions: list[int]
    """Which of the function's results each output of the circuit is. The others depend on no secret."""


def trace(function: Op, arrays: Sequence[ArrayLike], budget: Budget, may_access_slots: bool) -> Trace:
    """Unless it `may_access_slots`, it refuses to compute on a part of a ciphertext, which takes a rotation."""
    secrets, arguments = secret_values(function), list[Any]()
    with spending(function, budget) as state:
        state.op = function
        for value, array, type in zip(function.regions[0].arguments, arrays, argument_types(function)):
            if type.is_memref:
                raise Stop(CannotRun, f"takes {type}, but an encrypted run needs tensors and scalars")
            numbers = inputs.given(f"arg{value.index}", array, type)
            arguments.append(Fresh(numbers) if value in secrets else numbers)
        tracer = _Tracer(state, may_access_slots)
        results = tracer.call(function, arguments)
        views = {position: tracer.view(each) for position, each in enumerate(results) if isinstance(each, Hidden)}
        if not views:
            raise Stop(CannotRun, "has no result that depends on a secret, so there is nothing to encrypt")
    circuit = Circuit(tracer.builder.nodes, [(view.node, view.slots) for view in views.values()])
    first, *rest = (node for node in circuit.nodes if node.kind == "encrypt")
    for node in rest:
        if node.plain.dtype != first.plain.dtype:
            raise node.refusal(
                "brings secret integers and secret floats into one run",
                "integers run under BFV and floats under CKKS; give each kind a function of its own",
            )
    return Trace(circuit, first.plain.dtype.kind == "f", list(views))


class _Tracer(Interpreter):
    def __init__(self, account: Account, may_access_slots: bool) -> None:
        super().__init__(account, {}, Printer(lambda text: None))
        self.builder, self._may_access_slots = Builder(), may_access_slots
        self._mapping: Op | None = None

    def map(
        self, region: Region, arguments: Sequence[Lanes], shape: Sequence[int], indices: Sequence[Lanes] = ()
    ) -> tuple[Lanes, ...]:
        around, self._mapping = self._mapping, self._mapping or region.parent
        try:
            return super().map(region, arguments, shape, indices)
        finally:
            self._mapping = around

    def _execute(self, step: Step, values: dict[Value, Any]) -> Jump | None:
        op = step.call.op
        operands = {value: values[value] for value in op.operands}
        if isinstance(op, secret.Conceal) and isinstance(operands[op.cleartext], Numbers):
            values[op.result] = Fresh(operands[op.cleartext])
            return None
        hidden = [each for each in operands.values() if isinstance(each, Hidden)]
        if not hidden or isinstance(op, _CARRIERS) or not has_meaning(type(op)):
            return super()._execute(step, values)
        if self._mapping is not None:
            raise located(self._mapping, Stop(CannotRun, _NO_OPERATION))
        if isinstance(op, _PACKING) and all(isinstance(each, Fresh) for each in hidden):
            clear = {value: each.numbers for value, each in operands.items() if isinstance(each, Fresh)}
            held, values[op.result] = {value: values[value] for value in clear}, None
            values.update(clear)
            super()._execute(step._replace(last_uses=()), values)
            values.update({**held, op.result: Fresh(values[op.result])})
            return None
        self._account.op = op
        try:
            self._account.step()
            values.update(zip(step.results, self._on_secrets(step, operands)))
        except Stop as stop:
            refusal = located(op, stop)
            if isinstance(refusal, NoOperation):
                refusal.kind, refusal.hidden = type(op), [isinstance(operands[value], Hidden) for value in op.operands]
            raise refusal from None
        return None

    def _on_secrets(self, step: Step, operands: dict[Value, Any]) -> list[View | Numbers]:
        op = step.call.op
        if isinstance(op, Elementwise) and not op.regions:
            return self._slotwise(step, operands)
        if not isinstance(op, (*_VIEWS, Rotate)):
            raise Stop(NoOperation, _NO_OPERATION)
        source, *rest = op.operands
        if any(isinstance(operands[value], Hidden) for value in rest):
            raise Stop(CannotRun, "has a secret position, but the slots of a ciphertext move only by plain amounts")
        view = self.view(operands[source])
        if isinstance(op, Rotate):
            view = View.in_order(self._aligned(view), view.slots.shape)
        # The op's meaning moves the numbers of the slots just as it would move the elements.
        moved = step.call.evaluate(operands | {source: Numbers.of(view.slots, index)}, self)
        view = View(view.node, as_results(moved, 1)[0].to_numpy())
        if not isinstance(op, Rotate):
            return [view]
        if (shift := _shift(view)) is None:
            raise Stop(
                CannotRun, f"rotates {op.type}, but only a whole ciphertext, of a power of two of slots, rotates"
            )
        return [View.in_order(self.builder.rotate(view.node, shift), view.slots.shape)]

    def _slotwise(self, step: Step, operands: dict[Value, Any]) -> list[View | Numbers]:
        held = {value: self.view(each) if isinstance(each, Hidden) else each for value, each in operands.items()}
        shape: Shape = ()
        for each in held.values():
            shape = joint_shape(shape, each.slots.shape if isinstance(each, View) else each.shape)
        self.reserve(shape)
        lanes = {}
        for value, each in held.items():
            if isinstance(each, View):
                each = self._aligned(View(each.node, np.broadcast_to(each.slots, shape)))
            lanes[value] = Slots(self.builder, shape, _element(value.type), each)
        try:
            outcome = as_results(self._meaning(step, lanes), len(step.results))
        except (NotImplementedError, TypeError):
            # The meaning has asked for numbers, or handed a secret to plain lanes.
            raise Stop(NoOperation, _NO_OPERATION) from None
        results: list[Any] = [each.held if isinstance(each, Slots) else each for each in outcome]
        if any(each is None for each in results):
            raise Stop(NoOperation, _NO_OPERATION)
        return [View.in_order(each, shape) if isinstance(each, Node) else each.broadcast_to(shape) for each in results]

    def _meaning(self, step: Step, lanes: dict[Value, Slots]) -> Any:
        op = step.call.op
        # This is PyTorch's `x**2`. Its meaning takes the sign apart, which products need not.
        return lanes[op.lhs].apply("pow", lanes[op.rhs]) if isinstance(op, FPowI) else step.call.evaluate(lanes, self)

    def view(self, hidden: Hidden) -> View:
        if isinstance(hidden, View):
            return hidden
        assert isinstance(hidden, Fresh)
        if hidden.encrypted is None:
            self.reserve(hidden.numbers.shape)
            node = self.builder.encrypt(in_slots(exact(hidden.numbers)))
            hidden.encrypted = View.in_order(node, hidden.numbers.shape)
        return hidden.encrypted

    def _aligned(self, view: View) -> Node:
        """A node whose first slots are the elements, in order."""
        shift = _shift(view)
        if shift is None or (shift and not self._may_access_slots):
            raise Stop(CannotRun, "needs elements of a secret in other slots than they are in")
        return self.builder.rotate(view.node, shift)


def _shift(view: View) -> int | None:
    """The one rotation, if there is one, that brings each element to its own slot."""
    shifts = (view.slots.ravel() - np.arange(view.slots.size)) % view.node.length
    return int(shifts.max(initial=0)) if (shifts == shifts[:1]).all() else None


def _element(type: Type) -> Type:
    return runs_as(type).element
