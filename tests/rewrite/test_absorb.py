"""`Op.absorb`, from a user's own rule on a user's own dialect."""

import random

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.define import Body, Operand, Pure, RecursiveEffects, Result, Terminator, variadic
from rewright.dialects import arith
from rewright.rewrite import Scope
from rewright.semantics import run
from rewright.staging import Replacement, require, rule


class Kernel(RecursiveEffects, name="batching.kernel"):
    outputs = variadic(Result())
    body = Body(terminator="batching.done")

    def meaning(self, *, run):
        return run.region(self.body, [])


class Done(Pure, Terminator, name="batching.done"):
    values = variadic(Operand())


def kernel_at(op):
    with ir.before(op):
        kernel = Kernel()
    with ir.at_end(kernel.body.add_block()):
        Done()
    return kernel


@rule
def start_kernel(op: arith.MulI) -> Replacement:
    require(not isinstance(op.parent, Kernel))
    kernel_at(op).absorb([op])
    return None


@rule
def grow_kernel(op: Kernel) -> Replacement:
    for value in op.results:
        for user in value.users:
            if isinstance(user, arith.AddI) and op.absorb([user]):
                return None
    return None


def function(*lines):
    """Each line is `name = op operand...` on i32. The last value is returned. A call may have any effect."""
    text = ["func.func @f(%x: i32) -> i32 {"]
    for position, line in enumerate(lines):
        name, _, op, *operands = line.split()
        listed = ", ".join(f"%{operand}" for operand in operands)
        if op == "call":
            text.append(f"%{name} = call @g({listed}) {{order = {position}}} : (i32) -> i32")
        else:
            text.append(f"%{name} = arith.{op} {listed} : i32")
    return "\n".join([*text, f"return %{name} : i32 }}", "func.func private @g(%x: i32) -> i32 { return %x : i32 }"])


def random_function(rng):
    names, lines = ["x"], []
    for position in range(16):
        op = rng.choice(["muli", "addi", "addi", "xori", "call"])
        lines.append(f"v{position} = {op} {' '.join(rng.choices(names[-5:], k=1 if op == 'call' else 2))}")
        names.append(f"v{position}")
    return function(*lines)


def layout(block):
    return [layout(op.body.entry) if isinstance(op, Kernel) else op.name.partition(".")[2] for op in block.ops[:-1]]


def entry(module):
    return module.walk()[0].body.entry


def assert_alike(module, text):
    ir.verify(module)
    assert run(module, np.int32(12345)) == run(text, np.int32(12345))
    order = [op.attribute("order").value for op in module.walk() if op.name == "func.call"]
    assert order == sorted(order)
    assert all(value.is_used for kernel in module.walk(Kernel) for value in kernel.results)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["a = muli x x", "b = addi a x", "c = addi b a"], [["muli", "addi", "addi"]]),
        (["a = muli x x", "b = xori a x", "c = addi a b"], [["muli"], "xori", "addi"]),
        (["a = muli x x", "b = xori a x", "c = call x", "d = addi a c"], ["call", ["muli", "addi"], "xori"]),
        (["a = muli x x", "b = call a", "c = call x", "d = addi a c"], [["muli"], "call", "call", "addi"]),
    ],
    ids=["chain", "cycle", "moves down with its users", "a call would have to move"],
)
def test_rules_grow_a_kernel(lines, expected):
    text = function(*lines)
    module = ir.parse(text)
    Scope(module).apply([start_kernel, grow_kernel], tidy=False)
    assert layout(entry(module)) == expected
    assert_alike(module, text)


@pytest.mark.parametrize("seed", range(20))
def test_rules_on_random_functions(seed):
    text = random_function(random.Random(seed))
    module = ir.parse(text)
    Scope(module).apply([start_kernel, grow_kernel], tidy=False)
    assert_alike(module, text)
    assert Scope(module).apply([start_kernel, grow_kernel], tidy=False) == 0


@pytest.mark.parametrize("seed", range(40))
def test_any_ops_go_in_or_nothing_changes(seed):
    rng = random.Random(seed)
    text = random_function(rng)
    module = ir.parse(text)
    kernels = [kernel_at(op) for op in rng.sample(entry(module).ops, 3)]
    for _ in range(12):
        kernel, before = rng.choice(kernels), str(module)
        ops = rng.choices(kernel.block.ops, k=rng.randint(1, 3))
        if kernel.absorb(ops):
            assert all(op.parent == kernel for op in ops)
            ir.verify(module)
        else:
            assert str(module) == before
    assert run(module, np.int32(7)) == run(text, np.int32(7))
    order = [op.attribute("order").value for op in module.walk() if op.name == "func.call"]
    assert order == sorted(order)


def test_only_an_open_region_can_absorb():
    module = ir.parse(function("a = muli x x", "b = addi a x"))
    first, second, _ = entry(module).ops
    with pytest.raises(rewright.Error, match="can absorb"):
        first.absorb([second])
    with pytest.raises(rewright.Error, match="can absorb"):
        first.parent.absorb([first.parent.next])


def test_an_old_result_is_stale():
    module = ir.parse(function("a = muli x x", "b = addi a x"))
    first, second, _ = entry(module).ops
    kernel = kernel_at(first)
    assert kernel.absorb([first])
    old = kernel.result
    assert kernel.absorb([second])
    with pytest.raises(rewright.Error, match="erased"):
        assert old.users
