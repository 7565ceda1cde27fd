import json
import re
import sys

import pytest

from rewright import Error, optimize, parse
from rewright.debugging import WhyNot
from rewright.dialects import arith
from rewright.rewrite import Pass
from rewright.staging import pattern
from support.commands import opt, rewright

SHIFT = """
    def exponent(value):
        number = value.constant()
        require(number & (number - 1) == 0)
        return number.bit_length() - 1
    @KIND(canonical=True)
    def shift(op: arith.MulI):
        amount = exponent(op.rhs)
        if amount > 3:
            return None
        return arith.ShLI(op.lhs, arith.constant(amount, op.type))
"""
PRODUCTS = """\
func.func @f(%x: i32, %y: i32) -> i32 {
  %c6 = arith.constant 6 : i32
  %c8 = arith.constant 8 : i32
  %c32 = arith.constant 32 : i32
  %a = arith.muli %x, %y : i32
  %b = arith.muli %x, %c6 : i32
  %c = arith.muli %x, %c32 : i32
  %d = arith.muli %x, %c8 : i32
  %dead = arith.muli %y, %c8 : i32
  %0:4 = "test.use"(%a, %b, %c, %d) : (i32, i32, i32, i32) -> (i32, i32, i32, i32)
  return %0#0 : i32
}"""


def canonicalize(load, *flags, status=0):
    return opt(load, "--allow-unregistered-dialect", "--canonicalize", *flags, text=PRODUCTS, status=status).stderr


@pytest.mark.parametrize(("kind", "flags"), [("rule", []), ("pattern", []), ("rule", ["--eager"])])
def test_a_rule_that_does_not_fire_says_why(plugin, kind, flags):
    errors = canonicalize(plugin(SHIFT.replace("KIND", kind)), "--why-not=shift", *flags)
    found = re.findall(r"<stdin>:(\d+):\d+: remark: 'shift' did not apply\n.*\n.*\nmine.py:(\d+): .*\n  (.*)", errors)
    assert found == [
        ("5", "3", "number = value.constant()"),
        ("6", "4", "require(number & (number - 1) == 0)"),
        ("7", "9", "if amount > 3:"),
    ]
    assert "removed before its turn" in errors and "'shift' fired on 1 of 5 ops" in errors


def test_both_orders_of_a_commuting_rule_are_explained(plugin):
    load = plugin(SHIFT.replace("KIND(", "rule(commute=True, "))
    both = "  if amount > 3:\nmine.py:3: note: with the operands exchanged, it stopped here"
    assert both in canonicalize(load, "--why-not=shift")


def test_a_rule_that_is_never_tried_says_why(plugin):
    load = plugin(SHIFT.replace("KIND(canonical=True)", "rule"))
    assert "no pass tried 'shift' on any op; add a pass that applies it" in canonicalize(load, "--why-not=shift")
    assert "the pass met no arith.xori" in rewright("optimize", "in.mlir", "--why-not", "xor_twice").stderr


def test_a_pattern_that_fails_to_start_leaves_no_tracer_behind():
    @pattern
    def broken(op: arith.MulI, *, needed):
        return None

    before = sys.gettrace()
    apply = Pass("broken", lambda scope: scope.apply([broken]), [broken], False, None)
    with pytest.raises((Error, TypeError), match="needed"):
        optimize(parse(PRODUCTS, allow_unregistered=True), apply, instruments=[WhyNot(broken)])
    assert sys.gettrace() is before


def test_the_trace_has_a_diff_for_each_rewrite(plugin):
    lines = opt(plugin(SHIFT.replace("KIND", "rule")), "in.mlir", "--canonicalize", "--trace").stderr.splitlines()
    assert lines[0].startswith("in.mlir:4:11: rewrite: ")
    assert lines[1:] == [
        "- %0 = arith.addi %arg0, %c0_i32 : i32",
        "  replaced by %arg0",
        "in.mlir:5:8: rewrite: 'shift' (mine.py:6)",
        "- %0 = arith.muli %arg0, %c8_i32 : i32",
        "+ %c3_i32 = arith.constant 3 : i32",
        "+ %0 = arith.shli %arg0, %c3_i32 : i32",
    ]


@pytest.mark.parametrize(
    ("kind", "flags", "place"), [("rule", [], "Rust"), ("pattern", [], "Python"), ("rule", ["--eager"], "Python")]
)
def test_statistics(plugin, kind, flags, place):
    counted = """
    @define_pass("count", measure=lambda module: {"products": len(module.walk(arith.MulI))})
    def count(scope):
        scope.apply(shift)
    """
    errors = opt(plugin(SHIFT.replace("KIND", kind) + counted), "in.mlir", "--count", "--stats", *flags).stderr
    assert "  ops: 7 -> 7\n  products: 2 -> 1\n" in errors
    assert re.search(rf"shift +1 +\d+ +[\d.]+  {place}", errors)


def test_eager_rules_can_use_what_cannot_be_staged(plugin):
    load = plugin("\n@rule(canonical=True)\ndef look(op: arith.MulI): print(ascii(op.rhs))")
    assert "mine.py:3: error: 'ascii' cannot be staged" in canonicalize(load, status=1)
    for command, flag in ((opt, "--canonicalize"), (rewright, "optimize")):
        assert "<Value %c8_i32: i32>" in command(flag, load, "in.mlir", "--eager").stdout


def test_staged_rules_can_print(plugin):
    load = plugin("\n@rule(canonical=True)\ndef look(op: arith.MulI): print(op.rhs)")
    assert "<Value %c8_i32: i32>" in opt("--canonicalize", load, "in.mlir").stdout


def test_a_cycle_is_reported_with_its_rules_and_op(plugin):
    load = plugin("""
        @rule(canonical=True)
        def there(op: arith.MulI):
            return arith.DivUI(op.lhs, op.rhs)
        @pattern(canonical=True)
        def back(op: arith.DivUI):
            return arith.MulI(op.lhs, op.rhs)
    """)
    errors = canonicalize(load, status=1)
    assert re.match(r"<stdin>:5:8: error: .* does not settle.*: back \(mine.py.*\), there \(mine.py.*\)\n", errors)
    assert "--trace" in errors


def test_the_rule_that_breaks_the_ir_is_named(plugin):
    load = plugin("""
        @rule(canonical=True)
        def mix(op: arith.MulI):
            return op.rebuild([op.lhs, arith.constant(3, i8)]) if op.rhs.type != i8 else None
    """)
    assert "--verify-each-rewrite finds the rule" in canonicalize(load, status=1)
    assert "the pass 'canonicalize' left the IR invalid" in canonicalize(load, "--verify-each", "--cse", status=1)
    culprit = "<stdin>:5:8: note: 'mix' (mine.py:2) left the IR invalid when it rewrote this 'arith.muli'"
    assert culprit in canonicalize(load, "--verify-each-rewrite", status=1)


def test_check_names_a_wrong_rule_and_writes_nothing(plugin, folder):
    load = plugin(SHIFT.replace("KIND", "rule").replace("bit_length() - 1", "bit_length() - 2"))
    assert "the rule 'shift'" in rewright("optimize", load, "in.mlir", "--check", "-o", "out", status=1).stderr
    assert not (folder / "out").exists()


@pytest.mark.parametrize("kind", ["rule", "pattern"])
def test_an_exception_shows_the_users_frames_and_the_op(plugin, kind):
    load = plugin(SHIFT.replace("KIND", kind).replace("number.bit_length() - 1", "1 // (number - 32)"))
    errors = canonicalize(load, status=1)
    assert re.findall(r'File "(.*)", line (\d+), in (\w+)', errors) == [
        ("mine.py", "8", "shift"),
        ("mine.py", "5", "exponent"),
    ]
    assert "by zero" in errors and "<stdin>:7:8: error: " in errors


def test_an_erased_op_names_the_rule_that_erased_it(plugin):
    stale = """
    @define_pass("stale")
    def stale(scope):
        products = scope.walk(arith.MulI)
        scope.apply([shift])
        print(products[0].lhs)
    """
    errors = opt(plugin(SHIFT.replace("KIND", "rule") + stale), "in.mlir", "--stale", status=1).stderr
    assert "print(products[0].lhs)" in errors and "'arith.muli' was erased by the rule 'shift'" in errors


def test_a_function_is_not_a_rule(plugin):
    load = plugin("\n@define_pass('forgot')\ndef forgot(scope): scope.apply([lambda op: None])")
    assert "is not a rule; put @rule or @pattern above it" in opt(load, "--forgot", status=1).stderr


def test_the_fields_of_a_dataclass_are_data_in_json(plugin):
    load = plugin("""
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class Size:
            bits: int
            @classmethod
            def unknown(cls, value):
                return Size(value.type.width)
            def join(self, other):
                return self
        class Sizes(ForwardAnalysis, name="sizes", lattice=Size): pass
    """)
    assert json.loads(rewright("analyze", load, "in.mlir", "sizes", "--json").stdout)[0]["data"] == {"bits": 32}


def test_an_analysis_needs_no_prerequisite(plugin):
    load = plugin("""
        from rewright.rewrite.lattices import Flat
        class Parity(ForwardAnalysis, name="parity", lattice=Flat):
            @transfer
            def literal(op: arith.Constant):
                return Flat(op.result.constant() % 2)
            @transfer
            def add(op: arith.AddI, lhs, rhs):
                return Flat((lhs.known() + rhs.known()) % 2)
    """)
    text = """func.func @f(%more: i1) {
      %c1 = arith.constant 1 : i8
      %c2 = arith.constant 2 : i8
      cf.br ^loop(%c1 : i8)
    ^loop(%n: i8):
      %next = arith.addi %n, %c2 : i8
      cf.br ^loop(%next : i8)
    ^unreachable:
      %never = arith.addi %c1, %c1 : i8
      return
    }"""
    output = rewright("analyze", load, "-", "parity", text=text).stdout
    assert all(fact in output for fact in ("%0: 1", "%1: 1", "%2: never computed"))
