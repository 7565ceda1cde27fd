"""cf and scf, and whole programs that mix them with affine maps, memory and calls."""

import numpy as np
import pytest

import rewright
from rewright.define import Branch, Loop, RegionFlow
from rewright.semantics import UndefinedBehaviour, run
from support.control_programs import random_program
from support.refining import census, names, refined
from support.tools import compiled, run_tool


def function(body):
    return f"""func.func @main(%x: i32, %y: i32, %flag: i1, %small: i2) -> i32 {{
      %true = arith.constant true
      %false = arith.constant false
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c5 = arith.constant 5 : i32
      {body}
      return %r : i32
    }}"""


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_agree_with_llvm_before_and_after_optimizing(seed):
    text = random_program(seed)
    native, module = compiled(text), rewright.parse(text)
    rewright.optimize(module, "canonicalize,cse,inline")
    run_tool("mlir-opt-22", str(module))
    rng = np.random.default_rng(seed)
    for _ in range(4):
        arguments = native.sample(rng)
        expected = [array.tolist() for array in native(*arguments)]
        assert [array.tolist() for array in run(text, *arguments)] == expected
        assert [array.tolist() for array in run(module, *arguments)] == expected


STEP = "%s = arith.muli %a, %y : i32"
RULES = {
    "no trips": (
        f"%r = scf.for %i = %c5 to %c1 step %c1 iter_args(%a = %x) -> i32 : i32 {{ {STEP} scf.yield %s : i32 }}",
        "",
    ),
    "equal bounds": (
        f"%r = scf.for %i = %y to %y step %c1 iter_args(%a = %x) -> i32 : i32 {{ {STEP} scf.yield %s : i32 }}",
        "",
    ),
    "one trip": (
        f"%r = scf.for %i = %c1 to %c5 step %c5 iter_args(%a = %x) -> i32 : i32 {{ {STEP} scf.yield %s : i32 }}",
        "muli",
    ),
    "idle carried values": (
        """%r, %same, %dead, %twin = scf.for %i = %c0 to %c5 step %c1
             iter_args(%a = %x, %b = %y, %d = %x, %t = %x) -> (i32, i32, i32, i32) : i32 {
          %s = arith.muli %t, %b : i32
          %e = arith.xori %d, %i : i32
          scf.yield %s, %b, %e, %s : i32, i32, i32, i32
        }""",
        "for muli",
    ),
    "invariant result": (
        "%r = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %x) -> i32 : i32 { scf.yield %y : i32 }",
        "",
    ),
    "invariant result of a loop that may not run": (
        """%n = arith.extui %small : i2 to i32
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i32 : i32 { scf.yield %y : i32 }""",
        "extui for",
    ),
    "known condition": ("%r = scf.if %false -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }", ""),
    "select": ("%r = scf.if %flag -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }", "select"),
    "guarded division": (
        """%safe = arith.cmpi ne, %y, %c0 : i32
        %r = scf.if %safe -> i32 { %q = arith.divui %x, %y : i32  scf.yield %q : i32 } else { scf.yield %x : i32 }""",
        "cmpi if divui",
    ),
    "negated and repeated condition": (
        """%not = arith.xori %flag, %true : i1
        %r = scf.if %not -> i32 { scf.yield %x : i32 } else {
          %inner = scf.if %flag -> i32 { %s = arith.muli %x, %y : i32  scf.yield %s : i32 }
                   else { %s = arith.addi %x, %y : i32  scf.yield %s : i32 }
          scf.yield %inner : i32
        }""",
        "if muli",
    ),
    "known case": (
        """%key = arith.constant -3 : index
        %r = scf.index_switch %key -> i32 case -3 { scf.yield %x : i32 } default { scf.yield %y : i32 }""",
        "",
    ),
    "while false": (
        f"""%r = scf.while (%a = %x) : (i32) -> i32 {{ {STEP} scf.condition(%false) %s : i32 }}
        do {{ ^bb0(%b: i32): scf.yield %b : i32 }}""",
        "muli",
    ),
    "constant branch": ("cf.cond_br %true, ^end(%x : i32), ^end(%y : i32) ^end(%r: i32):", ""),
    "diamond": (
        "cf.cond_br %flag, ^a, ^b  ^a: cf.br ^end(%x : i32)  ^b: cf.br ^end(%y : i32)  ^end(%r: i32):",
        "select",
    ),
    "known switch": ("cf.switch %true : i1, [default: ^end(%x : i32), 1: ^end(%y : i32)] ^end(%r: i32):", ""),
    "cases like the default": (
        "cf.switch %small : i2, [default: ^end(%x : i32), 3: ^end(%x : i32)] ^end(%r: i32):",
        "",
    ),
    "assertions": ('cf.assert %true, "a"  cf.assert %flag, "b"  %r = arith.muli %x, %y : i32', "assert muli"),
}


@pytest.mark.parametrize("case", RULES)
def test_rules(case):
    body, left = RULES[case]
    assert names(refined(function(body))) == left


def test_loops_shed_the_values_that_they_do_not_need():
    (loop,) = refined(function(RULES["idle carried values"][0])).walk(Loop)
    assert len(loop.results) == 1
    body = """
    %r, %unused = scf.while (%i = %c0, %k = %y, %idle = %x) : (i32, i32, i32) -> (i32, i32) {
      %go = arith.cmpi slt, %i, %c5 : i32
      scf.condition(%go) %i, %k : i32, i32
    } do {
    ^bb0(%j: i32, %same: i32):
      %odd = arith.andi %same, %c1 : i32
      %by = arith.addi %odd, %c1 : i32
      %next = arith.addi %j, %by : i32
      scf.yield %next, %same, %next : i32, i32, i32
    }"""
    (loop,) = refined(function(body)).walk(RegionFlow)
    assert (len(loop.operands), len(loop.results)) == (1, 1)


def counting(prefix, first, limit, step):
    return f"""func.func @main() -> i8 {{
      %zero = arith.constant 0 : i8
      %one = arith.constant 1 : i8
      %first = arith.constant {first} : i8
      %limit = arith.constant {limit} : i8
      %step = arith.constant {step} : i8
      %r = scf.for {prefix} %i = %first to %limit step %step iter_args(%n = %zero) -> i8 : i8 {{
        %next = arith.addi %n, %one : i8
        scf.yield %next : i8
      }}
      return %r : i8
    }}"""


@pytest.mark.parametrize(
    ("prefix", "bounds", "trips"),
    [("", (-7, 8, 5), 3), ("", (1, -56, 9), 0), ("unsigned", (1, -56, 50), 4), ("unsigned", (0, 9, -56), 1)],
)
def test_trip_counts(prefix, bounds, trips):
    text = counting(prefix, *bounds)
    assert rewright.parse(text).walk(Loop)[0].trip_count() == trips
    assert run(text)[0] == run(refined(text))[0] == compiled(text)()[0] == trips


@pytest.mark.parametrize(("bounds", "reason"), [((100, 127, 100), "overflows"), ((0, 9, 0), "not positive")])
def test_a_loop_that_would_wrap_or_stall_is_undefined_and_left_alone(bounds, reason):
    module = rewright.parse(counting("", *bounds))
    rewright.optimize(module, "canonicalize")
    assert module.walk(Loop)[0].trip_count() is None
    with pytest.raises(UndefinedBehaviour, match=reason):
        run(module)


def test_edges_that_constants_rule_out():
    def taken(op, constants, source=None):
        return [edge.target for edge in op.flow() if edge.source == source and op.takes(edge, constants)]

    (loop,) = rewright.parse(counting("", 0, 9, 9)).walk(Loop)
    assert taken(loop, [None] * 4) == [None, loop.body]
    assert taken(loop, [3, 2, None, None]) == [None]
    assert taken(loop, [2, 3, 1, None]) == [loop.body]
    assert taken(loop, [None], loop.body) == [None]
    (choice,) = rewright.parse(function(RULES["select"][0])).walk(RegionFlow)
    assert [taken(choice, [known]) for known in (-1, 0)] == [[choice.then_region], [choice.else_region]]
    (repeat,) = rewright.parse(function(RULES["while false"][0])).walk(RegionFlow)
    assert [taken(repeat, [known, None], repeat.before) for known in (-1, 0)] == [[repeat.after], [None]]
    (switch,) = rewright.parse(function(RULES["cases like the default"][0])).walk(Branch)
    assert [[switch.takes(index, [known]) for index in (0, 1)] for known in (None, -1, 1)] == [
        [True, True],
        [False, True],
        [True, False],
    ]


def test_parallel_loops():
    text = """func.func @main(%t: tensor<4x6xi32>) -> (i32, tensor<4x6xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %seven = arith.constant 7 : i32
      %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) init (%seven) -> i32 {
        %e = tensor.extract %t[%i, %j] : tensor<4x6xi32>
        scf.reduce(%e : i32) { ^bb0(%a: i32, %b: i32): %s = arith.addi %a, %b : i32  scf.reduce.return %s : i32 }
      }
      %r = scf.forall (%i) = (1) to (%c4) step (2) shared_outs(%o = %t) -> tensor<4x6xi32> {
        %row = tensor.extract_slice %t[0, 0] [1, 3] [1, 1] : tensor<4x6xi32> to tensor<3xi32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %row into %o[%i, 1] [1, 3] [1, 2] : tensor<3xi32> into tensor<4x6xi32>
        }
      }
      return %sum, %r : i32, tensor<4x6xi32>
    }"""
    t = np.arange(24, dtype=np.int32).reshape(4, 6)
    expected = t.copy()
    expected[1::2, 1::2] = t[0, :3]
    total, filled = run(refined(text), t)
    assert total == 7 + t[:, 1:4].sum()
    assert (filled == expected).all()
    empty = census(refined(text.replace("constant 4 :", "constant 1 :")))
    assert empty["scf.parallel"] == empty["scf.forall"] == 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_chain_of_blocks_becomes_one(order):
    count = 20_000
    blocks = [
        f"^b{n}(%a{n}: i32): %s{n} = arith.muli %a{n}, %y : i32  cf.br ^b{n + 1}(%s{n} : i32)" for n in range(count)
    ]
    module = rewright.parse(function("\n".join(["cf.br ^b0(%x : i32)", *blocks[::order], f"^b{count}(%r: i32):"])))
    rewright.optimize(module, "canonicalize")
    assert census(module) == {"func.func": 1, "arith.muli": count, "func.return": 1}


def test_an_endless_cycle_of_empty_blocks_stays_endless():
    module = rewright.parse(function("cf.cond_br %flag, ^a, ^end(%x : i32) ^a: cf.br ^b ^b: cf.br ^a ^end(%r: i32):"))
    rewright.optimize(module, "canonicalize")
    assert names(module) == "cond_br br"


def test_a_loop_that_becomes_unreachable_is_not_merged_into_a_cycle_of_values():
    body = """cf.cond_br %false, ^head(%x : i32), ^end(%y : i32)
    ^head(%i: i32):
      %more = arith.cmpi slt, %i, %y : i32
      cf.cond_br %more, ^latch, ^end(%i : i32)
    ^latch:
      %next = arith.addi %i, %c1 : i32
      cf.br ^head(%next : i32)
    ^end(%r: i32):"""
    assert names(refined(function(body))) == ""
