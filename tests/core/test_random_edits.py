"""Random calls of the API, right or wrong, on handles that may be stale or of another module."""

import contextlib
import random

import pytest

import rewright
from rewright import ir
from rewright.dialects import arith, cf, func, scf
from rewright.ir.errors import NoMatch
from rewright.ir.op import InsertionPoint
from rewright.rewrite import Scope
from rewright.staging import pattern

PROGRAM = """
func.func private @callee(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @main(%x: i32, %p: i1, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : index
  %a = arith.addi %x, %zero : i32
  %b = call @callee(%a) : (i32) -> i32
  %node = scf.execute_region -> i32 {
    %c = arith.subi %a, %b : i32
    scf.yield %c : i32
  }
  %sum = scf.for %i = %one to %n step %one iter_args(%s = %node) -> i32 {
    %d = scf.if %p -> i32 {
      %e = arith.addi %s, %b : i32
      scf.yield %e : i32
    } else {
      scf.yield %s : i32
    }
    scf.yield %d : i32
  }
  cf.cond_br %p, ^left, ^join(%sum : i32)
^left:
  %f = arith.addi %x, %zero : i32
  cf.br ^join(%f : i32)
^join(%g: i32):
  return %g : i32
}"""
ODD = [None, -1, 0, 2**70, 0.5, "lhs", (), [[]], {}, ir.i32, ir.unit, arith.AddI, object()]
KINDS = [arith.AddI, arith.Constant, arith.Select, cf.Br, func.Func, func.Return, scf.For, scf.If, scf.Yield]
PASSES = ["canonicalize", "cse", "inline", "sccp", "symbol-dce", "minimize-bitwidths"]


class Monkey:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.module = rewright.parse(PROGRAM)
        self.strangers = rewright.parse(PROGRAM).walk()
        self.ops, self.values, self.blocks, self.regions = {self.module: 0}, {}, {}, {}
        self.look()

    def look(self):
        """Handles are never forgotten, so some go stale."""
        for op in (self.module, *self.module.walk()):
            blocks = [block for region in ir.Op.regions.fget(op) for block in region.blocks]
            self.ops[op] = 0
            self.regions |= dict.fromkeys(ir.Op.regions.fget(op))
            self.blocks |= dict.fromkeys(blocks)
            self.values |= dict.fromkeys([*ir.Op.results.fget(op), *(a for block in blocks for a in block.arguments)])

    def pick(self, choices):
        return self.random.choice(list(choices))

    def given(self, choices):
        return self.pick(choices if self.random.random() < 0.97 else [*ODD, *self.strangers[:4]])

    def some(self, choices):
        return [self.given(choices) for _ in range(self.random.randrange(3))]

    def edit(self, *more):
        op, value, block, region = map(self.pick, (self.ops, self.values, self.blocks, self.regions))
        an_op, a_value, a_block, a_region = map(self.given, (self.ops, self.values, self.blocks, self.regions))
        values, position = self.some(self.values), self.given(range(3))
        type = self.given([ir.i32, ir.i1, ir.index])
        edits = [
            lambda: op.erase(),
            lambda: op.replace(values),
            lambda: op.replace(a_value),
            lambda: op.move_to(ir.before(self.pick(self.ops))),
            lambda: op.move_to(InsertionPoint(a_block, None)),
            lambda: op.set_operand(position, a_value),
            lambda: op.set(self.pick(["lhs", "init_args", "dest_operands", "operands"]), values),
            lambda: op.set(self.pick(["dest", "true_dest", "value", "sym_name", "callee"]), self.pick([a_block, "x"])),
            lambda: op.set_attribute(
                self.pick(["value", "sym_name", "function_type", "operandSegmentSizes", "overflowFlags", "x"]),
                self.pick([*ODD, ir.dense_array([7, -1], ir.i32)]),
            ),
            lambda: op.clone({value: a_value}),
            lambda: op.rebuild(values, self.pick([None, type])),
            lambda: op.split_block(),
            lambda: self.pick(self.module.walk(scf.ExecuteRegion) or [op]).absorb(self.some(op.block.ops)),
            lambda: (op.is_before(an_op), op.lookup("callee"), op.is_pure, op.location),
            lambda: (repr(op), repr(value), repr(block), repr(region), str(op), value.dominates(an_op)),
            lambda: value.replace_uses(a_value),
            lambda: value.set_type(type),
            lambda: block.erase(),
            lambda: block.add_argument(type),
            lambda: block.erase_arguments(block.arguments[position::2]),
            lambda: block.inline_before(an_op, values),
            lambda: block.inline_before(block.predecessors[0] if block.predecessors else op, values),
            lambda: region.add_block([type]),
            lambda: region.take_blocks(a_region, self.pick([None, a_block])),
            lambda: arith.AddI(value, a_value),
            lambda: cf.Br(a_block, values),
            lambda: scf.If(a_value, type=[], then_region=a_region),
            lambda: self.pick(KINDS)(*values, type=type),
            lambda: rewright.optimize(self.module, self.pick(PASSES)),
            *more,
        ]
        try:
            with ir.before(self.pick(self.module.walk() or [op])):
                return self.pick(edits)()
        except (ir.Error, TypeError):
            return None

    def check(self):
        self.look()
        live = {self.module, *self.module.walk()}
        for op in live:
            assert not op.is_erased
            for position, operand in enumerate(ir.Op.operands.fget(op)):
                try:
                    assert (op, position) in operand.uses
                    assert live.issuperset(operand.users)
                except ir.Error:
                    # A pass that is given invalid IR may erase what is used out of its scope.
                    with pytest.raises(ir.Error):
                        ir.verify(self.module)
        text, generic = str(self.module), ir.to_text(self.module, generic=True)
        assert ir.to_text(ir.copy(self.module), generic=True).count("\n") == generic.count("\n")
        try:
            ir.verify(self.module)
        except ir.Error as error:
            assert str(error).startswith("<string>:")
        else:
            assert len(rewright.parse(text).walk()) == len(rewright.parse(generic).walk()) == len(live) - 1


def edit_directly(seed):
    monkey = Monkey(seed)
    for _ in range(12):
        monkey.edit()
        monkey.check()


_rule_bodies = []


@pattern
def anything(op: ir.Op):
    return _rule_bodies.pop()(op) if _rule_bodies else None


def edit_from_a_rule(seed):
    monkey = Monkey(seed)

    def body(op):
        result = monkey.edit(op.erase, op.parent.erase, op.clone) if monkey.random.random() < 0.4 else None
        monkey.look()
        if monkey.random.random() < 0.1:
            raise NoMatch
        return result if isinstance(result, ir.Op) and monkey.random.random() < 0.2 else None

    _rule_bodies[:] = [body] * 25
    with contextlib.suppress(ir.Error):
        Scope(monkey.module).apply(anything, canonical=seed % 2 == 0)
    _rule_bodies.clear()
    monkey.check()


@pytest.mark.parametrize("run", [edit_directly, edit_from_a_rule])
def test_the_module_stays_whole(run):
    for seed in range(60):
        run(seed)
