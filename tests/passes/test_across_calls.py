"""`sccp`, `remove-dead-values` and `inline` on programs of several functions."""

import pytest

import rewright
from rewright.define import (
    Body,
    Branch,
    CallLike,
    FunctionLike,
    Operand,
    Pure,
    Result,
    ReturnLike,
    StrAttr,
    Successor,
    SymbolAttr,
    SymbolNameAttr,
    TypeAttr,
    optional,
    variadic,
)
from rewright.dialects import func
from rewright.ir import Op
from support.call_programs import random_calls
from support.refining import census, optimized, remarked, reread
from support.tools import compiled

PIPELINES = ["sccp", "remove-dead-values", "inline", "sccp,remove-dead-values,inline,sccp,remove-dead-values"]
INPUTS = [(3, -7, 0, 0), (1, 31, 1, 1), (-(2**62), 5, 1, 2), (31, 1, 0, 3)]


def test_random_programs_agree_with_the_interpreter():
    text = random_calls(range(8))
    expected = [rewright.run(text, *inputs) for inputs in INPUTS]
    for pipeline in PIPELINES:
        module = reread(text, pipeline)
        assert [rewright.run(module, *inputs) for inputs in INPUTS] == expected, pipeline


def test_random_programs_agree_as_machine_code():
    def results(text):
        program = compiled(text)
        return [[int(digest) for digest in program(*inputs)] for inputs in INPUTS]

    text = random_calls(range(8, 28))
    expected = results(text)
    for pipeline in PIPELINES:
        assert results(optimized(text, pipeline)) == expected, pipeline


def test_nothing_dead_is_left_for_a_second_run():
    once = optimized(random_calls(range(8)), "remove-dead-values{canonicalize=false}")
    assert census(reread(once, "remove-dead-values{canonicalize=false}")) == census(rewright.parse(once))


def test_values_that_only_feed_a_recursion_go_with_their_attributes():
    module = reread(
        """func.func private @down(%dead: i32 {my.a}, %n: i32 {my.b}) -> (i32 {my.c}, i32 {my.d}) {
          %one = arith.constant 1 : i32  %more = arith.cmpi sgt, %n, %one : i32
          %r:2 = scf.if %more -> (i32, i32) {
            %less = arith.subi %n, %one : i32  %product = arith.muli %dead, %n : i32
            %s:2 = func.call @down(%product, %less) {arg_attrs = [{my.e}, {my.f}]} : (i32, i32) -> (i32, i32)
            scf.yield %s#0, %s#1 : i32, i32
          } else { scf.yield %dead, %n : i32, i32 }
          return %r#0, %r#1 : i32, i32
        }
        func.func @main(%n: i32) -> i32 { %r:2 = call @down(%n, %n) : (i32, i32) -> (i32, i32)  return %r#1 : i32 }""",
        "remove-dead-values",
    )
    assert "@down(%arg0: i32 {my.b}) -> (i32 {my.d})" in str(module)
    assert "arg_attrs = [{my.f}]" in str(module)
    assert census(module)["arith.muli"] == 0
    assert rewright.run(module, 5) == [1]


@pytest.mark.parametrize(
    ("pipeline", "extra"),
    [
        ("builtin.module(func.func(remove-dead-values))", ""),
        ("remove-dead-values", "%f = constant @one : (i32) -> i32"),
    ],
)
def test_a_function_keeps_its_type_unless_all_its_callers_are_seen(pipeline, extra):
    text = f"""func.func private @one(%x: i32) -> i32 {{ %r = arith.constant 1 : i32  return %r : i32 }}
    func.func @main(%x: i32) -> i32 {{ {extra}
      {"%s = call_indirect %f(%x) : (i32) -> i32" * bool(extra)}
      %r = call @one(%x) : (i32) -> i32  return %r : i32
    }}"""
    assert len(reread(text, pipeline).lookup("one").body.arguments) == 1


def test_a_block_that_an_unknown_op_enters_keeps_its_arguments():
    module = rewright.parse(
        """func.func @main(%x: i32, %c: i1) {
          cf.cond_br %c, ^end(%x : i32), ^other
        ^other: "other.jump"(%x)[^end] : (i32) -> ()
        ^end(%unused: i32): return
        }""",
        allow_unregistered=True,
    )
    rewright.optimize(module, "remove-dead-values")
    assert len(module.walk(func.Return)[0].block.arguments) == 1


def test_long_chains_and_wide_functions():
    count = 2000
    chain = [
        f"func.func private @f{n}(%k: i32, %x: i32) -> i32 {{ %r = call @f{n + 1}(%k, %x) : (i32, i32) -> i32 "
        "return %r : i32 }"
        for n in range(count)
    ]
    arguments, types = ", ".join(f"%a{n}: i32" for n in range(count)), ", ".join(["i32"] * count)
    module = reread(
        f"""{"".join(chain)} func.func private @f{count}(%k: i32, %x: i32) -> i32 {{ return %k : i32 }}
        func.func private @wide({arguments}) -> i32 {{
          %r = call @f0(%a7, %a8) : (i32, i32) -> i32  return %r : i32
        }}
        func.func @main() -> i32 {{
          %k = arith.constant 9 : i32
          %r = call @wide({", ".join(["%k"] * count)}) : ({types}) -> i32  return %r : i32
        }}""",
        "sccp,remove-dead-values",
    )
    assert {str(function.signature()) for function in module.walk(func.Func)} == {"() -> ()", "() -> i32"}
    assert module.lookup("main").returns()[0].operands[0].splat == 9


class Procedure(FunctionLike, name="proc.define"):
    sym_name = SymbolNameAttr()
    function_type = TypeAttr()
    sym_visibility = optional(StrAttr())
    body = Body("any")

    def can_jump(self):
        return self.attribute("rigid") is None

    def jump(self, target, values):
        return Goto(target, values)


class Invoke(CallLike, name="proc.invoke"):
    callee = SymbolAttr()
    operands = variadic(Operand())
    results = variadic(Result())
    syntax = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)"


class Give(Pure, ReturnLike, name="proc.give"):
    operands = variadic(Operand())
    syntax = "attr-dict ($operands^ `:` type($operands))?"


class Goto(Pure, Branch, name="proc.goto"):
    target = Successor()
    values = variadic(Operand())

    def forwarded(self, index):
        return self.values


class Enter(Op, name="proc.enter"):
    parents = ("proc.define",)


def procedures(body, attributes=""):
    """A callee with this body, and two callers of other dialects."""
    call = "%k = arith.constant 3 : i32  %r = proc.invoke @callee(%k, %x) : (i32, i32) -> i32"
    return f"""
    "proc.define"() <{{sym_name = "callee", function_type = (i32, i32) -> i32, sym_visibility = "private"}}> ({{
      ^bb0(%a: i32, %b: i32): {body}
    }}) {attributes} : () -> ()
    "proc.define"() <{{sym_name = "first", function_type = (i32) -> i32}}> ({{
      ^bb0(%x: i32): {call}  proc.give %r : i32
    }}) : () -> ()
    func.func @main(%x: i32) -> i32 {{ {call}  return %r : i32 }}"""


STRAIGHT = "%r = arith.muli %a, %a : i32  proc.give %r : i32"
BRANCHING = """%c = arith.cmpi slt, %a, %b : i32  cf.cond_br %c, ^less, ^more
    ^less: proc.give %a : i32  ^more: proc.give %b : i32"""


@pytest.mark.parametrize("pipeline", ["inline", "sccp"])
def test_constants_come_out_of_a_plugins_function(pipeline):
    module = reread(procedures(STRAIGHT), pipeline)
    assert [module.lookup(name).returns()[0].operands[0].splat for name in ("first", "main")] == [9, 9]
    assert (module.lookup("callee") is None) == (pipeline == "inline")


def test_a_plugins_function_loses_its_dead_argument():
    assert str(reread(procedures(STRAIGHT), "remove-dead-values").lookup("callee").signature()) == "(i32) -> i32"


def test_a_plugins_returns_become_its_own_branches():
    module = reread(procedures(BRANCHING), "inline{default-pipeline=}")
    assert (census(module)["proc.invoke"], census(module)["proc.goto"]) == (0, 4)


@pytest.mark.parametrize(
    ("body", "attributes", "calls", "reason"),
    [
        (BRANCHING, "{rigid}", 2, "'proc.define' has no `jump`"),
        (f'"proc.enter"() : () -> ()  {STRAIGHT}', "", 1, "its 'proc.enter' cannot stand in 'func.func'"),
        (STRAIGHT, "{no_inline}", 2, ""),
    ],
)
def test_a_plugin_decides_what_is_inlined(body, attributes, calls, reason):
    module, remarks = remarked(procedures(body, attributes), "inline")
    assert census(module)["proc.invoke"] == calls
    assert reason in remarks


@pytest.mark.parametrize("pipeline", ["inline", "sccp", "remove-dead-values"])
def test_a_call_that_converts_its_values_is_left_alone(pipeline):
    text = procedures(STRAIGHT).replace("(%k, %x) : (i32, i32) -> i32", "(%k) : (i32) -> i32")
    module = reread(text, pipeline)
    assert (census(module)["proc.invoke"], census(module)["arith.muli"]) == (2, 1)


@pytest.mark.parametrize("pipeline", ["sccp", "inline"])
@pytest.mark.parametrize(("linkage", "is_known"), [("weak", False), ("linkonce", False), ("weak_odr", True)])
def test_the_linker_may_choose_another_body(pipeline, linkage, is_known):
    module = rewright.parse(
        f"""func.func @hook() -> i32 attributes {{llvm.linkage = #llvm.linkage<{linkage}>}} {{
          %default = arith.constant 7 : i32
          return %default : i32
        }}
        func.func @main() -> i32 {{ %r = call @hook() : () -> i32  return %r : i32 }}""",
        allow_unregistered=True,
    )
    rewright.optimize(module, pipeline)
    assert module.lookup("main").returns()[0].operands[0].splat == (7 if is_known else None)


def test_a_call_on_its_own_result_is_not_inlined():
    text = """func.func private @same(%x: i32) -> i32 { return %x : i32 }
    func.func @main() { return  ^dead: %r = call @same(%r) : (i32) -> i32  cf.br ^dead }"""
    assert reread(text, "inline{default-pipeline=}").walk(func.Call)
