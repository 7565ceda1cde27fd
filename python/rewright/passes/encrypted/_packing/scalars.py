"""Scalar code, which is followed op by op, and then sorted into groups of elements that are computed alike."""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import TypeAlias

import numpy as np

from rewright.dialects import arith
from rewright.ir import Type
from rewright.passes.encrypted._packing.elements import NONE, Elements, Ids, Terms, dtype_for
from rewright.passes.encrypted._packing.steps import Step
from rewright.passes.encrypted._rotations.algebra import Operator
from rewright.passes.encrypted._rotations.expressions import DEPENDENT, check_divisor
from rewright.passes.encrypted._rotations.graph import Budget, Refusal
from rewright.passes.encrypted._rotations.history import History

_DEEPEST = 100
_FEWEST_FACTORS_OF_A_FOLD = 4


class Expression:
    """An element, or until it has been given an `id`, a `step` on other scalars."""

    __slots__ = ("depth", "form", "id", "is_secret", "leaves", "operands", "operator", "rank", "step", "uses")

    step: Step
    operands: Sequence[Scalar]
    rank: int

    def __init__(self, id: int, is_secret: bool, form: object) -> None:
        self.id, self.is_secret, self.form = id, is_secret, form
        self.operator: Operator | None = None
        self.depth, self.leaves, self.uses = 0, 1, 0


Scalar: TypeAlias = float | Expression


class Patched(History[Scalar]):
    """A tensor with scalars inserted."""

    def __init__(self, base: Ids, element: Type) -> None:
        super().__init__()
        self.base, self.element = base, element
        self.sealed: Ids | None = None

    def updated(self, position: int, scalar: Scalar, budget: Budget) -> Patched:
        new = Patched(self.base, self.element)
        new.follow(self, [(position, scalar)], budget)
        return new


class Scalars:
    def __init__(self, elements: Elements, budget: Budget) -> None:
        self.elements, self.budget = elements, budget
        self._forms: dict[object, int] = {}
        self._made = self._nesting = 0

    def element(self, id: int) -> Scalar:
        group = self.elements.owner(id)
        if group.kind == "constant":
            number: float = group.detail[id - group.start].item()
            return number
        return Expression(id, group.is_secret, group)

    def apply(self, step: Step, operands: Sequence[Scalar]) -> Scalar:
        if step.is_select and isinstance(operands[0], int):
            return operands[1] if operands[0] else operands[2]
        if step.may_trap:
            check_divisor(step.op, isinstance(operands[-1], int) and operands[-1] > 0)
        inner = [operand for operand in operands if isinstance(operand, Expression)]
        secrets = sum(operand.is_secret for operand in inner)
        new = Expression(NONE, secrets > 0, None)
        operator = step.operator if secrets else None
        if operator is not None:
            operands = operands[-len(step.signs) :]
            if operator.is_product and secrets == 1:
                operator = operator.sum
        self._made += 1
        new.step, new.operands, new.operator, new.rank, new.leaves = step, operands, operator, self._made, 0
        for operand in inner:
            continues = operator is not None and operand.operator == operator and operand.id == NONE
            operand.uses += 1
            new.leaves += operand.leaves if continues else operand.is_secret
            new.depth = max(new.depth, operand.depth + (not continues))
        if self._is_fold(new):
            form: object = (operator, new.depth)
        else:
            form = (step.recipe, step.element, *(each.form if isinstance(each, Expression) else 0 for each in operands))
        new.form = self._forms.setdefault(form, len(self._forms) + 1)
        return new

    def _is_fold(self, scalar: Expression) -> bool:
        operator = scalar.operator
        return operator is not None and (not operator.is_product or scalar.leaves >= _FEWEST_FACTORS_OF_A_FOLD)

    def seal_tensor(self, tensor: Patched) -> Ids:
        if tensor.sealed is None:
            latest = dict(tensor.insertions())
            flat = tensor.base.ravel().tolist()
            self.budget.spend(len(flat) // 16)
            scalars = [latest[at] if at in latest else self.element(id) for at, id in enumerate(flat)]
            tensor.sealed = self.seal(scalars, tensor.base.shape, tensor.element)
        return tensor.sealed

    def seal(self, scalars: Sequence[Scalar], shape: Sequence[int], element: Type) -> Ids:
        """The elements that some scalars are. If some are sums, all become rows of one, which so keeps the shape."""
        open_ = [each for each in scalars if isinstance(each, Expression) and each.id == NONE]
        if max((each.depth for each in open_), default=0) + self._nesting > 2 * _DEEPEST or self._nesting > _DEEPEST:
            raise Refusal(DEPENDENT)
        self._nesting += 1
        try:
            operators = {each.operator for each in open_ if self._is_fold(each)}
            if len(operators) == 1 and len(set(open_)) == len(open_):
                operator = operators.pop()
                assert operator is not None
                return self._fold(operator, scalars, shape)
            return self._by_form(scalars, shape, element)
        finally:
            self._nesting -= 1

    def _by_form(self, scalars: Sequence[Scalar], shape: Sequence[int], element: Type) -> Ids:
        forms: dict[object, dict[Expression, None]] = {}
        for each in scalars:
            if isinstance(each, Expression) and each.id == NONE:
                forms.setdefault(each.form, {})[each] = None
        for form in forms.values():
            if members := [member for member in form if member.id == NONE]:
                rows, count = shape[:-1], len(members)
                per_row, rest = divmod(count, int(np.prod(rows)))
                self._group(members, shape if count == len(scalars) else [count] if rest else [*rows, per_row])
        ids = np.array([each.id if isinstance(each, Expression) else NONE for each in scalars])
        if numbers := [each for each in scalars if not isinstance(each, Expression)]:
            ids[ids == NONE] = self.elements.constant(np.array(numbers), element)
        return ids.reshape(shape)

    def _group(self, members: Sequence[Expression], shape: Sequence[int]) -> None:
        first = members[0]
        step = first.step
        if self._is_fold(first):
            self.seal(members, shape, step.element)
            return
        columns = zip(zip(*(member.operands for member in members)), step.operand_elements)
        operands = [self.seal(column, shape, element) for column, element in columns]
        self._name(members, step.on_arrays(self.elements, operands))

    def _name(self, scalars: Sequence[Scalar], ids: Ids) -> None:
        for scalar, id in zip(scalars, ids.ravel().tolist()):
            if isinstance(scalar, Expression) and scalar.id == NONE:
                scalar.id = id

    def _fold(self, operator: Operator, scalars: Sequence[Scalar], shape: Sequence[int]) -> Ids:
        found = [(row, *term) for row, scalar in enumerate(scalars) for term in self._terms(operator, scalar)]
        rows, leaves, factors, plains = zip(*found)
        element = operator.element
        # Sorted by what they are, the secret leaves of rows that are alike make a rectangle.
        secret = [at for at, leaf in enumerate(leaves) if isinstance(leaf, Expression) and leaf.is_secret]
        columns, weights = np.full(len(found), NONE), np.full(len(found), NONE)
        others = sorted(set(range(len(found))).difference(secret))
        weighted = [at for at, plain in enumerate(plains) if plain is not None]
        for target, source, chosen in (
            (columns, leaves, secret),
            (columns, leaves, others),
            (weights, plains, weighted),
        ):
            if chosen:
                per_row, rest = divmod(len(chosen), len(scalars))
                part = [len(chosen)] if rest else [*shape, per_row]
                target[chosen] = self._by_form([source[at] for at in chosen], part, element).ravel()
        if not element.is_float:
            factors = tuple(arith.as_signed(int(factor), 64) for factor in factors)
        terms = Terms(np.array(rows), columns, np.array(factors, dtype_for(element)), weights)
        ids = self.elements.fold(operator, shape, terms)
        self._name(scalars, ids)
        return ids

    def _terms(self, operator: Operator, root: Scalar) -> list[tuple[Scalar, float, Scalar | None]]:
        """The leaves of a fold, in the order of the program, each with a factor and maybe a plain one."""
        found: list[tuple[int, int, Scalar, float, Scalar | None]] = []
        waiting: dict[Expression, float] = {}
        queue: list[tuple[int, Expression]] = []

        def meet(scalar: Scalar, factor: float, rank: int, plain: Scalar | None = None) -> None:
            # A long sum that many use is computed once.
            if (
                not isinstance(scalar, Expression)
                or (scalar.id, scalar.operator) != (NONE, operator)
                or (scalar is not root and scalar.uses > 2 and scalar.leaves > 3)
                or (not operator.is_sum and scalar in waiting)
                or plain is not None
            ):
                found.append((rank, len(found), scalar, factor, plain))
            elif scalar in waiting:
                waiting[scalar] += factor
            else:
                waiting[scalar] = factor
                heappush(queue, (-scalar.rank, scalar))

        meet(root, 1, 0)
        while queue:
            scalar = heappop(queue)[1]
            factor, step = waiting.pop(scalar), scalar.step
            factor = factor if operator.element.is_float else arith.as_signed(int(factor), 64)
            self.budget.spend(1)
            if step.operator == operator:
                for operand, sign in zip(scalar.operands, step.signs):
                    meet(operand, factor * sign, scalar.rank)
                continue
            first, second = scalar.operands
            secret, plain = (first, second) if isinstance(first, Expression) and first.is_secret else (second, first)
            if isinstance(plain, Expression) or not np.isfinite(plain):
                meet(secret, factor, scalar.rank, plain)
            else:
                meet(secret, factor * plain, scalar.rank)
        return [entry[2:] for entry in sorted(found, key=lambda entry: entry[:2])]
