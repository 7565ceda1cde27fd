"""The conversion driver, on built-in ops and on a plugin's."""

import re

import numpy as np
import pytest

import rewright
from rewright.define import (
    Attr,
    Body,
    Branch,
    CallLike,
    Edge,
    FunctionLike,
    Operand,
    Pure,
    RegionFlow,
    Result,
    ReturnLike,
    StrAttr,
    Successor,
    SymbolAttr,
    Terminator,
    variadic,
)
from rewright.dialects import arith, builtin, func, scf
from rewright.ir import Error, f32, f64, i32, i64, index, parse_type
from rewright.rewrite import Pass, Scope, convert, lowering
from rewright.staging import require, rule
from support.control_programs import random_program

Cast = builtin.UnrealizedConversionCast
TOKEN = parse_type("!some.token")


def halves(type):
    return (i32, i32) if type == i64 else None


def widened(type):
    return f64 if type == f32 else None


def no_tokens(type):
    return () if type == TOKEN else None


def no_indices(type):
    return i64 if type == index else None


def converted(text, rules=(), **options):
    module = rewright.parse(text)
    convert(Scope(module), rules, **options)
    rewright.ir.verify(module)
    return module


@rule
def realize(op: Cast):
    x = op.inputs[0]
    if x.type == index or op.outputs[0].type == index:
        return arith.IndexCast(x, type=op.type)
    shift = arith.constant(32, i64)
    if x.type == i64:
        return [arith.TruncI(x, type=i32), arith.TruncI(arith.ShRUI(x, shift), type=i32)]
    low, high = [arith.ExtUI(half, type=i64) for half in op.inputs]
    return arith.OrI(low, arith.ShLI(high, shift))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("types", [halves, no_indices])
def test_a_partial_conversion_computes_the_same_once_its_casts_are_real(seed, types):
    module = rewright.parse(random_program(seed, 8))
    rewright.optimize(module, "lower-affine" + ",convert-scf-to-cf" * (seed % 2))
    expected = rewright.run(module, 3 - 2**32, -5, True, 3)
    convert(Scope(module), (), types=types, partial=True)
    assert not [op for op in module.walk(Cast) if isinstance(op.inputs[0].op, Cast)]
    Scope(module).apply(realize, tidy=False)
    rewright.ir.verify(module)
    if types is halves:
        assert not [op for op in module.walk() if op.regions for value in op.results if value.type == i64]
        low, high, memory = rewright.run(module, 3, -1, -5, -1, True, 3)
        total = (int(high) << 32) + int(low) % 2**32
    else:
        total, memory = rewright.run(module, 3 - 2**32, -5, True, 3)
    assert total == expected[0]
    np.testing.assert_array_equal(memory, expected[1])


@lowering
def widen_sum(op: arith.AddF, lhs, rhs):
    require(op.type == f32)
    return arith.AddF(lhs[0], rhs[0])


SUMS = """
func.func private @twice(%x: f32) -> f32 { %y = arith.addf %x, %x : f32  return %y : f32 }
func.func @main(%x: f32, %other: f16) -> (f32, f16) {
  %f = func.constant @twice : (f32) -> f32
  %y = func.call_indirect %f(%x) : (f32) -> f32
  %z = arith.addf %other, %other : f16
  return %y, %z : f32, f16
}"""


def test_a_full_conversion_leaves_no_casts_even_through_function_values():
    assert str(converted(SUMS, [widen_sum], types=widened)) == str(rewright.parse(SUMS.replace("f32", "f64")))


def test_the_error_lists_each_op_that_is_left():
    text = "func.func @f(%x: f32) {\n" + "".join(f"%y{n} = arith.negf %x : f32\n" for n in range(30)) + "return }"
    with pytest.raises(
        Error, match=r"2:7: error: 'arith\.negf' op is left illegal: it still has the type f32"
    ) as caught:
        converted(text, [widen_sum], types=widened)
    *notes, rest = caught.value.notes
    assert [note.place.line for note in notes] == list(range(3, 23))
    assert rest.message == "9 more ops are left illegal: arith.negf"


def is_half_sum(op):
    return isinstance(op, arith.AddF) and op.type.width == 16 and "the target has no f16"


@pytest.mark.parametrize(
    ("illegal", "message"),
    [
        (func.Constant, "'func.constant' op is left illegal: no rule lowers it"),
        (func.CallIndirect | scf.For, "'func.call_indirect' op is left illegal"),
        ((scf.For, func.Constant), "'func.constant' op is left illegal"),
        (is_half_sum, "6:8: error: 'arith.addf' op is left illegal: the target has no f16"),
    ],
)
def test_illegal_ops_fail_a_partial_conversion_too(illegal, message):
    with pytest.raises(Error, match=re.escape(message)):
        converted(SUMS, [widen_sum], types=widened, illegal=illegal, partial=True)


def test_a_second_conversion_removes_the_casts_of_a_partial_one():
    first = converted(SUMS, types=widened, partial=True)
    assert len(first.walk(Cast)) == 2
    assert str(converted(str(first), [widen_sum], types=widened)) == str(converted(SUMS, [widen_sum], types=widened))


def handles(type):
    return i64 if type.kind == "function_type" else None


def test_a_function_keeps_its_signature_where_function_values_become_handles():
    module = converted("func.func private @f((f32) -> f32) -> f32", types=handles)
    assert "@f(i64) -> f32" in str(module)


def test_a_type_can_become_nothing():
    text = """func.func @f(%t: !some.token {some.mark}, %c: i1 {other.mark}) -> !some.token {
      %r = scf.if %c -> !some.token { scf.yield %t : !some.token } else { scf.yield %t : !some.token }
      cf.cond_br %c, ^next(%r : !some.token), ^next(%t : !some.token)
    ^next(%u: !some.token):
      return %u : !some.token }"""
    expected = "func.func @f(%c: i1 {other.mark}) { scf.if %c {} else {} cf.cond_br %c, ^next, ^next ^next: return }"
    assert str(converted(text, types=no_tokens)) == str(rewright.parse(expected))


def test_each_part_of_a_secret_argument_is_secret():
    module = converted("func.func private @f(i1, i64 {secret.secret}) -> (i64 {some.mark})", types=halves)
    assert "(i1, i32 {secret.secret}, i32 {secret.secret}) -> (i32 {some.mark}, i32 {some.mark})" in str(module)


@pytest.mark.parametrize("attributes", ["", "attributes {llvm.linkage = #llvm.linkage<weak>}"])
def test_a_pass_on_one_function_leaves_signatures_alone(attributes):
    text = f"""func.func @f(%x: f32) -> f32 {attributes} {{
      %y = arith.addf %x, %x : f32  %z = call @f(%y) : (f32) -> f32  return %z : f32 }}"""
    module = rewright.parse(text, allow_unregistered=True)
    convert(Scope(module.walk(func.Func)), [widen_sum], types=widened, partial=True)
    rewright.ir.verify(module)
    assert [op.type for op in module.walk(arith.AddF | func.Call)] == [f64, f32]
    with pytest.raises(Error, match=r"'func\.func' op is left illegal"):
        convert(Scope(module.walk(func.Func)), [widen_sum], types=widened)


def test_a_lowering_that_gives_the_wrong_types_is_named():
    @lowering
    def one_half(op: arith.AddI, lhs, rhs):
        return lhs[0]

    text = "func.func @f(%x: i64) -> i64 { %y = arith.addi %x, %x : i64  return %y : i64 }"
    with pytest.raises(Error, match=r"gives \(i32\), but its results become \(i32, i32\)") as caught:
        converted(text, [one_half], types=halves)
    assert "one_half" in str(caught.value)


def test_a_lowering_may_return_the_tuples_that_it_gets():
    @lowering
    def swap(op: arith.MulUIExtended, lhs, rhs):
        return [rhs, lhs]

    text = "func.func @f(%x: i64, %y: i64) -> i64 { %a, %b = arith.mului_extended %x, %y : i64  return %a : i64 }"
    assert rewright.run(converted(text, [swap], types=halves), 1, 2, 3, 4) == [3, 4]


def test_the_function_for_types_must_give_types():
    with pytest.raises(Error, match=r"must give a type, a list of types or None, but gives \['i32'\]"):
        converted("func.func private @f(i64)", types=lambda type: ["i32"])


def test_a_rule_cannot_have_an_option_called_strategy():
    with pytest.raises(TypeError, match="needs another name"):
        Scope(rewright.parse("")).apply([realize], strategy="fast")


def test_lowerings_run_as_plain_python_too():
    class Eager(rewright.rewrite.Instrument):
        eager = True

    module = rewright.parse(SUMS)
    step = Pass("widen", lambda scope: convert(scope, [widen_sum], types=widened), (), False, None)
    rewright.optimize(module, step, instruments=[Eager()])
    assert "f32" not in str(module)


class Routine(FunctionLike, name="own.routine"):
    sym_name = StrAttr()
    function_type = Attr()
    body = Body("any")


class Leave(ReturnLike, name="own.leave"):
    operands = variadic(Operand())


class Run(CallLike, name="own.run"):
    callee = SymbolAttr()
    operands = variadic(Operand())
    results = variadic(Result())


class Fork(Branch, name="own.fork"):
    left = variadic(Operand())
    right = variadic(Operand())
    targets_ = variadic(Successor())

    def forwarded(self, index):
        return self.right if index else self.left


class Give(Pure, Terminator, name="own.give"):
    operands = variadic(Operand())


class Task(RegionFlow, name="own.task"):
    inputs = variadic(Operand())
    hints = variadic(Operand())
    results = variadic(Result())
    body = Body()

    def flow(self):
        body = self.body
        given = body.entry.terminator.operands
        return [Edge(None, body, self.inputs, body.arguments), Edge(body, None, given, self.results)]


def own_program(types, count):
    def names(name):
        return ", ".join(f"%{name}{n}" for n in range(count))

    def arguments(name):
        return ", ".join(f"%{name}{n}: {types.split(', ')[0]}" for n in range(count))

    return f""""own.routine"() <{{sym_name = "f", function_type = ({types}, i1) -> ({types})}}> ({{
    ^entry({arguments("x")}, %hint: i1):
      {names("y")} = "own.task"({names("x")}, %hint) <{{operandSegmentSizes = array<i32: {count}, 1>}}> ({{
      ^body({arguments("a")}):
        {names("b")} = "own.run"({names("a")}, %hint) <{{callee = @f}}> : ({types}, i1) -> ({types})
        "own.give"({names("b")}) : ({types}) -> ()
      }}) : ({types}, i1) -> ({types})
      "own.fork"({names("x")}, {names("y")})[^end, ^end] <{{operandSegmentSizes = array<i32: {count}, {count}>}}>
        : ({types}, {types}) -> ()
    ^end({arguments("z")}):
      "own.leave"({names("z")}) : ({types}) -> ()
    }}) : () -> ()"""


def test_the_ops_of_a_plugin_are_converted_by_their_traits():
    assert str(converted(own_program("i64", 1), types=halves)) == str(rewright.parse(own_program("i32, i32", 2)))
