"""The reader and the printer reuse their work on a line for lines like it. These lines are alike, but must differ."""

import pytest

import rewright
from rewright.ir import to_text
from support.tools import run_tool

ARGUMENTS = "%a: i32, %b: i32, %i: index, %j: index, %c: i1, %m: memref<8x8xi32>, %n: memref<8x8xi32>"
BODIES = {
    "equal and unequal operands": """
        %0 = arith.subi %a, %a : i32
        %1 = arith.subi %a, %b : i32
        %2 = arith.subi %b, %a : i32
        %3 = arith.subi %b, %b : i32""",
    "results of a group": """
        %0:2 = arith.mulsi_extended %a, %b : i32
        %1 = arith.subi %a, %b : i32
        %2 = arith.subi %0#1, %0#0 : i32
        %3 = arith.subi %0#0, %0 #1 : i32
        %4 = arith.subi %0#0, %0 #0 : i32""",
    "flags and attributes": """
        %0 = arith.addi %a, %b : i32
        %1 = arith.addi %a, %b overflow<nsw> : i32
        %2 = arith.addi %a, %b {note = 1} : i32
        %3 = arith.addi %a, %b {note = 2} : i32""",
    "a percent sign in a string": """
        %0 = arith.addi %a, %b {note = "%a"} : i32
        %1 = arith.addi %a, %b {note = "%b"} : i32
        cf.assert %c, "%c"
        cf.assert %c, "%d"
        cf.assert %c, "%e" """,
    "names in a comment": """
        %0 = arith.subi %a, %b : i32 // %b, %a
        %1 = arith.subi %b, %a : i32 // %gone, %i""",
    "two ops on a line": """
        %0 = arith.subi %a, %b : i32 %1 = arith.muli %0, %a : i32
        %2 = arith.subi %b, %a : i32 %3 = arith.muli %2, %b : i32""",
    "an op that goes on in the next line": """
        "t.a"(%a) : (i32) -> ()
        "t.a"(%b) : (i32) -> ()
        %0 = memref.alloc() : memref<8xi8>
        %1 = arith.select %c, %a, %b : i32
        %2 = arith.select %c, %b, %a
           : i32
        %3 = arith.select %c, %i, %j
           : index
        %4 = arith.constant 1
        %5 = arith.constant 1
           : i8
        %6 = arith.constant 1
           : i16
        %7 = arith.constant 1""",
    "a type that goes on in the next line": """
        %0 = "t.a"() : () -> !t.b
        %1 = "t.a"() : () -> !t.b
        %2 = "t.a"() : () -> tensor
          <2xi8>
        %3 = "t.a"() : () -> tensor
          <3xi8>""",
    "names that an affine map merges": """
        %0 = affine.load %m[%i, %j] : memref<8x8xi32>
        %1 = affine.load %m[%i, %i] : memref<8x8xi32>
        %2 = affine.load %n[%j, %i] : memref<8x8xi32>
        affine.store %a, %m[%j, %j] : memref<8x8xi32>
        affine.store %b, %m[%i, %j] : memref<8x8xi32>""",
    "operands in another order than their names": """
        memref.store %a, %m[%i, %j] : memref<8x8xi32>
        memref.store %b, %n[%j, %i] : memref<8x8xi32>
        %0 = memref.subview %m[%i, 0] [1, %j] [1, 1] : memref<8x8xi32> to memref<?xi32, strided<[1], offset: ?>>
        %1 = memref.subview %n[%j, 0] [1, %i] [1, 1] : memref<8x8xi32> to memref<?xi32, strided<[1], offset: ?>>""",
    "the default dialect": """
        call @g(%a) : (i32) -> ()
        scf.if %c {
          func.call @g(%b) : (i32) -> ()
        }
        func.call @g(%b) : (i32) -> ()""",
    "successors": """
        cf.cond_br %c, ^one, ^two
      ^one:
        cf.cond_br %c, ^two, ^one
      ^two:
        cf.br ^three(%a : i32)
      ^three(%x: i32):
        cf.br ^four(%x : i32)
      ^four(%y: i32):""",
    "uses ahead of their definitions": """
        "t.graph"() ({
          %0 = arith.subi %a, %b : i32
          %1 = arith.subi %2, %3 : i32
          %2 = arith.subi %3, %2 : i32
          %3 = arith.subi %0, %1 : i32
        }) : () -> ()""",
}


def program(body):
    """The second function meets every line with its template ready."""
    functions = (f"func.func @{name}({ARGUMENTS}) {{{body}\n  return\n}}\n" for name in ("first", "second"))
    return "func.func private @g(i32)\n" + "".join(functions)


def parse(text):
    return rewright.parse(text, allow_unregistered=True)


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("case", BODIES)
def test_lines_that_look_alike(case, generic):
    text, flags = program(BODIES[case]), ["--allow-unregistered-dialect", *["--mlir-print-op-generic"] * generic]
    assert to_text(parse(text), generic=generic).strip() == run_tool("mlir-opt-22", text, *flags).strip()


@pytest.mark.parametrize("case", BODIES)
def test_a_line_reads_the_same_the_second_time(case):
    first, second = (op for op in parse(program(BODIES[case])).walk() if op.name == "func.func" and op.is_public)
    assert to_text(first, local_scope=True).replace("@first", "@second") == to_text(second, local_scope=True)


def test_each_line_has_its_own_location():
    body = """
        %0 = arith.addi %a, %b : i32
        %1 = arith.addi %a, %b : i32
        %2 = arith.addi %a, %b : i32
          loc("below")
        %3 = arith.addi %a, %b : i32 loc("beside")
        %4 = arith.addi %a, %b : i32 loc("beside")"""
    module = parse(program(body))
    expected = ['loc("<string>":3:14)', 'loc("<string>":4:14)', 'loc("below")', 'loc("beside")', 'loc("beside")']
    for each in (module, parse(to_text(module, locations=True))):
        assert [str(op.location) for op in each.walk() if op.name == "arith.addi"][:5] == expected


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("%1 = arith.addi %a, %i : i32", ":4:21: error: '%i' is used as i32"),
        ("%1 = arith.addi %long_gone, %b : i32", ":4:17: error: use of undeclared"),
        ("%1:2 = arith.addi %a, %b : i32", ":4:1: error: the op defines 1 results"),
    ],
)
def test_a_known_line_is_still_checked(line, error):
    with pytest.raises(rewright.Error, match=error):
        parse(program(f"\n%0 = arith.addi %a, %b : i32\n{line}"))


def test_a_short_name_is_known_only_inside_its_dialect():
    with pytest.raises(rewright.Error, match="unknown op 'call'"):
        parse(program("\ncall @g(%a) : (i32) -> ()\nmodule {\ncall @g(%a) : (i32) -> ()\nreturn\n}"))


def test_more_kinds_of_line_than_are_remembered():
    lines = [f'  "t.a"() {{n = {number % 17000} : i32}} : () -> ()\n' for number in range(34000)]
    text = f"module {{\n{''.join(lines)}}}"
    assert str(parse(text)).strip() == text
