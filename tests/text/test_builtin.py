"""The syntax that belongs to no dialect. Where a test does not spell out the output, mlir-opt decides it."""

import re

import pytest

import rewright
from rewright.ir import to_text
from support.tools import run_tool

ATTRIBUTES = r"""
"t.numbers"() {a = 0xFF : i8, b = -1 : si1, c = 0.1 : f32, d = 0x7FC00001 : f32, e = 1.0e300, f = true} : () -> ()
"t.wide"() {a = 18446744073709551616 : i80, b = 0.1 : bf16, c = -0.0 : f16, d = 3 : index} : () -> ()
"t.text"() {z = "a\n\"\\é\FF", "odd name" = @"a b"::@c, typed = "s" : i8, unit} : () -> ()
"t.lists"() {a = [1, 2 : i8, [], {b, a = 1.0}], b = array<i1: true>, c = array<f32: 1.5>, d = array<i8>} : () -> ()
"t.dense"() {a = dense<[[1, 1], [1, 1]]> : tensor<2x2xi4>, b = dense<"0x0100FFFF"> : vector<2xi16>} : () -> ()
"t.other"() {a = dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, b = dense<> : tensor<0x3xi8>} : () -> ()
"t.sparse"() {a = sparse<[[0, 1]], [2.5]> : tensor<2x2xf32>, b = dense<["x", "y"]> : tensor<2x!t.s>} : () -> ()
"t.distinct"() {a = distinct[7]<>, b = distinct[3]<>, c = distinct[7]<>} : () -> ()
"t.types"() {a = (tuple<>, none) -> (() -> i1), b = vector<[2]x3xf8E5M2>, c = tensor<?x0xui3, "e">} : () -> ()
"t.memrefs"() {a = memref<2x?xf32, strided<[?, 1], offset: ?>, 3>, b = memref<*xi8, "s">} : () -> ()
"t.foreign"() {a = #t.b<"c>", [d]>, b = !t<"x y">, c = #t<k v> : i32} : () -> ()
"""
ALIASES = """
!row = tensor<4xf32>
#shift = affine_map<(i)[n] -> (n + i + 1)>
#both = [#shift, affine_set<(i) : (i - 1 >= 0)>, !row]
func.func private @f(!row, memref<4xf32, affine_map<(i) -> (i * 2)>>) attributes {a = #both, b = #shift}
"""
ALIASES_AROUND_A_REGION = """
module attributes {t.a = affine_map<(i) -> (i + 2)>} {
  "t.inner"() {a = affine_map<(i) -> (i + 1)>} : () -> ()
}
"""
UNREGISTERED = """
"t.café"() : () -> ()
%pair:2, %one = "t.make"() <{kept = 1}> {extra} : () -> (i32, !t.token, f32)
"t.regions"(%pair#1, %one) ({}, {
^entry(%x: i32):
  "t.jump"(%x, %pair#0)[^next, ^next] : (i32, i32) -> ()
^next:
  "t.end"() <"no dictionary"> : () -> ()
}, {
^empty:
}) : (!t.token, f32) -> ()
"""
FORWARD_REFERENCES = """
"t.graph"() ({
  %a = "t.a"(%b#1) : (i8) -> i32
  %b:2 = "t.b"(%a) : (i32) -> (i1, i8)
}) : () -> ()
func.func @blocks() -> i32 {
  cf.br ^define
^use:
  %sum = arith.addi %late, %late : i32
  %called = call @later(%sum) : (i32) -> i32
  return %called : i32
^define:
  %late = arith.constant 1 : i32
  cf.br ^use
}
func.func private @later(i32) -> i32
"""
VALUES_BESIDE_FUNCTIONS = """
%outer = "t.a"() : () -> i32
%one = arith.constant 1 : i32
func.func @f() {
  %inner = "t.b"() : () -> i32
  %same = arith.constant 1 : i32
  return
}
"""
RESOURCES = """
func.func @f() {
  %0 = arith.constant dense_resource<weights> : tensor<2xi32>
  %1 = arith.constant dense_resource<__elided__> : tensor<2xi32>
  return
}
{-# dialect_resources: {builtin: {unused: "0x0100000007", weights: "0x0400000001000000FEFFFFFF"}} #-}
"""
LOCATIONS = """
#early = loc("early.py":1:2)
module {
  func.func @f(%x: i32 loc("x"(#early))) -> i32 {
    %0 = arith.addi %x, %x : i32 loc(callsite("inner" at #early))
    %1 = arith.muli %0, %x : i32 loc(#late)
    cf.br ^next(%1 : i32) loc(fused<"why">["a.py":1:2 to 3:4, "b.py":5:6 to :9])
  ^next(%y: i32 loc(#late)):
    return %y : i32 loc(unknown)
  } loc(#early)
} loc(#late)
#late = loc("late.py":3:4)
"""
TEXTS = {name.lower(): text for name, text in globals().items() if name.isupper()}


def parse(text, **options):
    return rewright.parse(text, allow_unregistered=True, **options)


def reference(text, *flags):
    return run_tool("mlir-opt-22", text, "--allow-unregistered-dialect", *flags).strip()


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("name", TEXTS)
def test_it_prints_as_in_mlir(name, generic):
    expected = reference(TEXTS[name], *["--mlir-print-op-generic"] * generic)
    assert to_text(parse(TEXTS[name]), generic=generic).strip() == expected


@pytest.mark.parametrize("options", [{}, {"generic": True}, {"locations": True}], ids=str)
@pytest.mark.parametrize("name", TEXTS)
def test_the_output_reads_back_the_same(name, options):
    printed = to_text(parse(TEXTS[name]), **options)
    assert to_text(parse(printed), **options) == printed


def test_local_scope_writes_no_aliases():
    assert to_text(parse(ALIASES), local_scope=True).strip() == reference(ALIASES, "--mlir-print-local-scope")


def test_locations_pass_through_mlir_in_both_directions():
    flags = ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
    expected = reference(LOCATIONS, *flags)
    assert reference(to_text(parse(LOCATIONS), locations=True), *flags) == expected
    assert to_text(parse(reference(LOCATIONS, flags[0])), locations=True, local_scope=True).strip() == expected


def test_an_op_without_a_location_is_where_it_was_read():
    module = parse('\n  %0 = "t.a"() : () -> i1\n"t.b"() : () -> () loc(#l)\n#l = loc("b":1:1)', name="in.mlir")
    assert [str(op.location) for op in module.walk()] == ['loc("in.mlir":2:8)', 'loc("b":1:1)']


def test_a_resource_gives_its_data():
    weights, elided = (op.value for op in parse(RESOURCES).walk() if op.name == "arith.constant")
    assert weights.to_numpy().tolist() == [1, -2]
    with pytest.raises(rewright.Error, match="holds no data"):
        elided.to_numpy()


def test_unregistered_ops_need_leave():
    with pytest.raises(rewright.Error, match=r"unknown op 't\.café'.*--allow-unregistered-dialect"):
        rewright.parse(UNREGISTERED)


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ('"t.a"(§%gone) : (i32) -> ()', "undeclared SSA value"),
        ('%a = "t.a"() : () -> i1\n§%a = "t.a"() : () -> i1', "redefinition"),
        ('%a = "t.a"() : () -> i1\n"t.b"(§%a) : (i8) -> ()', "is used as i8"),
        ('"t.b"(§%a) : (i8) -> ()\n%a = "t.a"() : () -> i1', "is used as i8"),
        ('%a = "t.a"() : () -> i1\n"t.b"(§%a#1) : (i1) -> ()', "no result #1"),
        ('§%a:2 = "t.a"() : () -> i1', "defines 1 results"),
        ("func.func @f() {\n  cf.br §^gone\n}", "undefined block"),
        ("func.func @f() {\n  cf.br ^a\n^a:\n  return\n§^a:\n  return\n}", "redefinition"),
        ("func.func @f() {\n  %0 = §arith.addi %1, %1 : i8\n  %1 = arith.constant 1 : i8\n  return\n}", "dominate"),
        ("func.func private @f()\n§func.func private @f()", "redefinition"),
        ("func.func @f(%x: f32) {\n\t%0 = §arith.addi %x, %x : f32\n\treturn\n}", "'arith.addi' op"),
        ("%0 = §arith.cnostant 1 : i8", "did you mean 'arith.constant'"),
        ('"t.a"() {a = §#gone} : () -> ()', "alias"),
        ('"t.a"() : () -> () loc(§#gone)', "alias"),
        ('"t.a"() {a = §256 : i8} : () -> ()', "out of range"),
        ("func.func @f() {\n  return\n§", "expected '}'"),
    ],
)
def test_an_error_points_at_its_cause(marked, message):
    ahead = marked.partition("§")[0].split("\n")
    with pytest.raises(rewright.Error, match=re.escape(message)) as caught:
        parse(marked.replace("§", ""), name="in.mlir")
    headline, _, caret = str(caught.value).split("\n")[:3]
    assert headline.startswith(f"in.mlir:{len(ahead)}:{len(ahead[-1]) + 1}: error: ")
    assert caret.index("^") == len(ahead[-1])
