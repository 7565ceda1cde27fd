"""Fewer products of ciphertexts, and fewer in a row: polynomials by Paterson and Stockmeyer, and balanced products."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Sequence
from functools import cmp_to_key
from typing import NamedTuple

from rewright.dialects import arith
from rewright.ir import Block, Op, Value, before
from rewright.passes.encrypted._rotations.algebra import Call, Operator
from rewright.passes.encrypted._rotations.circuits import Circuits
from rewright.passes.encrypted._rotations.emitting import Emitter
from rewright.passes.encrypted._rotations.expressions import ROUNDING, keeps_order
from rewright.passes.encrypted._rotations.graph import Graph, Node, reachable
from rewright.passes.encrypted.stages import erase_with_inputs

_HIGHEST_DEGREE = 255
_PRODUCTS = (arith.MulI, arith.MulF)
_RING = (arith.AddI, arith.SubI, arith.MulI, *ROUNDING)


class _Polynomial(NamedTuple):
    variable: Value | None
    coefficients: dict[int, float]


class Products:
    """Rewrites the arithmetic on secrets in one block, where that takes no more products and no more depth."""

    def __init__(self, block: Block, secrets: Container[Value], reassociate_floats: bool) -> None:
        self.block, self.secrets, self.reassociate_floats = block, secrets, reassociate_floats
        self._new: set[Value] = set()
        self._depths: dict[Value, int] = {}
        self.changed = False

    def run(self) -> bool:
        ops = [op for op in self.block.ops if self._may_regroup(op)]
        if sum(map(self._is_product, ops)) > 1:
            self._evaluate_polynomials(ops)
            self._balance()
        return self.changed

    def _is_secret(self, value: Value) -> bool:
        return value in self.secrets or value in self._new

    def _may_regroup(self, op: Op | None) -> bool:
        if not isinstance(op, _RING) or not self._is_secret(op.result) or op.attributes.value:
            return False
        is_allowed = not keeps_order(op, self.reassociate_floats)
        return is_allowed and op.block == self.block and arith.has_constants(op.type) and op.type.width <= 64

    def _is_product(self, op: Op) -> bool:
        return isinstance(op, _PRODUCTS) and all(map(self._is_secret, op.operands))

    def _circuits(self, root: Op) -> tuple[Circuits, Circuits]:
        """For sums and for products."""
        element, graph = root.type.element, Graph()
        flags = ("reassoc",) if element.is_float and not self.reassociate_floats else ()
        product = Operator(arith.MulF if element.is_float else arith.MulI, element, flags)
        return Circuits(graph, product.sum, None), Circuits(graph, product, None)

    def _replace(self, root: Op, graph: Graph, node: Node) -> None:
        emitter = Emitter(graph)
        with before(root):
            root.result.replace_uses(emitter.emit(node, root.type))
        for value in emitter.values:
            if value.op is not None and any(map(self._is_secret, value.op.operands)):
                self._new.add(value)
                self._note_depth(value.op)
        erase_with_inputs([root], emitter.values)
        self.changed = True

    def _note_depth(self, op: Op) -> None:
        depth = max((self._depths.get(value, 0) for value in op.operands), default=0) + self._is_product(op)
        self._depths.update(dict.fromkeys(op.results, depth))

    def _evaluate_polynomials(self, ops: Sequence[Op]) -> None:
        known: dict[Value, _Polynomial] = {}
        cones: dict[Op, list[Op]] = {}
        for op in ops:
            operands = [_operand(value, known) for value in op.operands]
            if (polynomial := _combined(op, operands)) is not None:
                known[op.result] = polynomial
                cones[op] = [v.op for v, each in zip(op.operands, operands) if v.op and each is known.get(v)]
        inner = Counter(source for sources in cones.values() for source in sources)
        for root in reversed(cones):
            if not root.is_erased and inner[root] < len(root.result.users) and max(known[root.result].coefficients) > 2:
                self._evaluate(root, known[root.result], cones)

    def _evaluate(self, root: Op, polynomial: _Polynomial, cones: dict[Op, list[Op]]) -> None:
        cone, stack = {root}, [root]
        while stack:
            fresh = set(cones[stack.pop()]) - cone
            cone |= fresh
            stack += fresh
        ordered = sorted(cone, key=cmp_to_key(_in_block))
        depths: dict[Value, int] = {}
        for op in ordered:
            depths[op.result] = max(depths.get(value, 0) for value in op.operands) + self._is_product(op)
        dead = {root}
        for op in reversed(ordered):
            dead.update([op] if all(user in dead for user in op.result.users) else [])
        old = sum(map(self._is_product, dead)), depths[root.result]
        sums, products = self._circuits(root)
        assert polynomial.variable is not None
        evaluation = _Evaluation(sums, products, sums.graph.value(polynomial.variable))
        sizes = range(2, 2 * math.isqrt(max(polynomial.coefficients)) + 3)
        best = min((evaluation.of(polynomial.coefficients, size) for size in sizes), key=_cost)
        new = _cost(best)
        if new != old and new[0] <= old[0] and new[1] <= old[1]:
            self._replace(root, sums.graph, best)

    def _balance(self) -> None:
        def is_inner(value: Value) -> bool:
            if not value.has_one_use or not isinstance(value.op, _PRODUCTS) or not self._may_regroup(value.op):
                return False
            return isinstance(value.users[0], _PRODUCTS) and self._may_regroup(value.users[0])

        for op in self.block.ops:
            self._note_depth(op)
            if isinstance(op, _PRODUCTS) and self._may_regroup(op) and not is_inner(op.result):
                factors, stack = [], list(op.operands)
                while stack:
                    value = stack.pop()
                    if value.op is not None and is_inner(value):
                        stack += value.op.operands
                    else:
                        factors.append(value)
                self._multiply(op, factors[::-1])

    def _multiply(self, root: Op, factors: Sequence[Value]) -> None:
        secret = Counter(filter(self._is_secret, factors))
        if secret.total() < 3:
            return
        circuits = self._circuits(root)[1]
        graph, parts = circuits.graph, []
        for value, exponent in secret.items():
            power = graph.value(value)
            power.height = self._depths.get(value, 0)
            for bit in range(exponent.bit_length()):
                parts += [power] if exponent >> bit & 1 else []
                power = circuits.joined([power, power])
        product = circuits.joined(parts)
        new, old = (_cost(product)[0], product.height), (secret.total() - 1, self._depths[root.result])
        if new != old and new[0] <= old[0] and new[1] <= old[1]:
            plain = [graph.value(value) for value in factors if not self._is_secret(value)]
            self._replace(root, graph, circuits.joined([circuits.joined(plain), product]) if plain else product)


def _in_block(first: Op, second: Op) -> int:
    return -1 if first.is_before(second) else 1


def _operand(value: Value, known: dict[Value, _Polynomial]) -> _Polynomial:
    """A sum that is used twice is a variable: to multiply it out, as in Chebyshev's recurrence, would lose digits."""
    if value.splat is not None and math.isfinite(value.splat):
        return _Polynomial(None, {0: value.splat})
    polynomial = known.get(value)
    is_open = polynomial is not None and (value.has_one_use or len(polynomial.coefficients) == 1)
    return polynomial if polynomial is not None and is_open else _Polynomial(value, {1: 1})


def _combined(op: Op, operands: Sequence[_Polynomial]) -> _Polynomial | None:
    variables = {each.variable for each in operands} - {None}
    first, last = operands[0].coefficients, operands[-1].coefficients
    if len(variables) != 1:
        return None
    if isinstance(op, _PRODUCTS):
        if min(len(first), len(last)) > 1 or max(first) + max(last) > _HIGHEST_DEGREE:
            return None
        total = {i + j: a * b for i, a in first.items() for j, b in last.items()}
    else:
        total = {} if isinstance(op, arith.NegF) else dict(first)
        for degree, coefficient in last.items():
            total[degree] = total.get(degree, 0) + (
                coefficient if isinstance(op, arith.AddI | arith.AddF) else -coefficient
            )
    if not op.type.element.is_float:
        total = {degree: arith.as_signed(int(number), op.type.width) for degree, number in total.items()}
    return _Polynomial(variables.pop(), total) if all(map(math.isfinite, total.values())) else None


def _cost(output: Node) -> tuple[int, int]:
    """The products of two values that are not constants, and the most of them in a row."""
    depths: dict[Node, int] = {}
    count = 0
    for node in reachable([output]):
        inputs = [source for source, _ in node.inputs]
        multiplies = isinstance(node.detail, Call) and node.detail.kind in _PRODUCTS
        is_product = multiplies and all(source.kind != "constant" for source in inputs)
        depths[node] = max((depths[source] for source in inputs), default=0) + is_product
        count += is_product
    return count, depths[output]


class _Evaluation(NamedTuple):
    sums: Circuits
    products: Circuits
    variable: Node

    def power(self, exponent: int) -> Node:
        if exponent <= 1:
            return self.variable if exponent else self.sums.graph.number(1, self.variable.element)
        half = 1 << (exponent - 1).bit_length() - 1
        lower = self.power(half)
        return self.products.joined([lower, lower if 2 * half == exponent else self.power(exponent - half)])

    def of(self, coefficients: dict[int, float], size: int) -> Node:
        """Blocks of `size` coefficients take no product but the powers. Halves are joined by one each."""
        degree = max(coefficients)
        if degree <= size or len(coefficients) == 1:
            return self.sums.total((self.power(exponent), number) for exponent, number in sorted(coefficients.items()))
        split = size << (degree // size).bit_length() - 1
        low = {exponent: number for exponent, number in coefficients.items() if exponent < split}
        high = {exponent - split: number for exponent, number in coefficients.items() if exponent >= split}
        if degree == split:
            upper = self.sums.total([(self.power(split), high[0])])
        else:
            upper = self.products.joined([self.of(high, size), self.power(split)])
        return self.sums.joined([upper, self.of(low, size)]) if low else upper
