"""What the core remembers about ops, their signatures and their order, must follow every edit."""

import random
from itertools import pairwise

import pytest

import rewright
from rewright import _core, ir
from rewright.define import Operand, Pure, variadic
from rewright.dialects import arith
from support import control_programs, loop_programs, programs, tosa_graphs

TWINS = """
func.func @f(%x: i32, %y: i32, %wide: i64) {
  %0 = arith.cmpi slt, %x, %y : i32
  %1 = arith.cmpi slt, %y, %x : i32
  %2 = arith.cmpi slt, %x, %y : i32
  %3 = arith.extsi %y : i32 to i64
  return
}"""


def twins():
    module = rewright.parse(TWINS)
    str(module)
    return module, module.walk(arith.CmpI)[2]


@pytest.mark.parametrize(
    ("edit", "text"),
    [
        (lambda op: op.set("predicate", "eq"), "%2 = arith.cmpi eq, %arg0, %arg1 : i32"),
        (lambda op: op.set_attribute("test.mark", 1), "%2 = arith.cmpi slt, %arg0, %arg1 {test.mark = 1 : i64} : i32"),
        (
            lambda op: [op.set_operand(n, value) for n, value in enumerate([op.block.arguments[2]] * 2)],
            "%2 = arith.cmpi slt, %arg2, %arg2 : i64",
        ),
        (lambda op: [value.set_type(ir.i16) for value in op.operands], "%2 = arith.cmpi slt, %arg0, %arg1 : i16"),
    ],
)
def test_an_edited_op_is_not_printed_as_its_twin(edit, text):
    module, op = twins()
    edit(op)
    assert text in str(module)


@pytest.mark.parametrize(
    "edit",
    [
        lambda op: op.set_operand(0, op.block.arguments[2]),
        lambda op: op.result.set_type(ir.i8),
        lambda op: op.set_attribute("predicate", ir.unit),
    ],
)
def test_an_edited_op_is_not_verified_as_its_twin(edit):
    module, op = twins()
    edit(op)
    with pytest.raises(ir.Error, match=r":5:8: error: 'arith\.cmpi'"):
        ir.verify(module)


class NoRepeats(Pure, name="caches.no_repeats"):
    values = variadic(Operand())

    def verify(self):
        if len(set(self.values)) < len(self.values):
            raise ir.Invalid("repeats an operand")


class NoMirror(Pure, name="caches.no_mirror"):
    values = variadic(Operand())

    def verify(self):
        if self.values == self.values[::-1]:
            raise ir.Invalid("repeats an operand")


@pytest.mark.parametrize("name", ["caches.no_repeats", "caches.no_mirror"])
def test_a_verifier_that_compares_operands_in_containers_runs_for_each_op(name):
    lines = [f'"{name}"(%x, {second}) : (i32, i32) -> ()' for second in ("%y", "%x")]
    with pytest.raises(ir.Error, match=r":3:1: .* repeats an operand"):
        rewright.parse("\n".join(["func.func @f(%x: i32, %y: i32) {", *lines, "return }"]))


@pytest.mark.parametrize("place", ["first", "last", "one point", "moving point", "anywhere"])
def test_order_holds_through_many_insertions(place):
    rng, module = random.Random(0), rewright.parse(TWINS)
    ops = list(module.walk(arith.CmpI)[0].block.ops)
    for count in range(3000):
        positions = {"first": 0, "last": len(ops) - 1, "one point": 2, "moving point": 2 + count // 2}
        position = positions.get(place, rng.randrange(len(ops)))
        with ir.before(ops[position]):
            ops.insert(position, arith.constant(count, ir.i32).op)
        if rng.random() < 0.8:
            assert ops[position].is_before(ops[position + 1])
            first, second = rng.randrange(len(ops)), rng.randrange(len(ops))
            assert ops[first].is_before(ops[second]) == (first < second)
    assert all(op.is_before(later) and not later.is_before(op) for op, later in pairwise(ops))


def test_erased_arguments_leave_the_others_their_places_and_locations():
    arguments = ", ".join(f'%a{n}: i{n + 1} loc("a{n}")' for n in range(5))
    module = rewright.parse(f'"test.op"() ({{ ^entry({arguments}): }}) : () -> ()', allow_unregistered=True)
    block = module.walk()[0].regions[0].entry
    old = block.arguments
    block.erase_arguments([old[3], old[1], old[3]])
    assert [(value, value.index) for value in block.arguments] == [(old[0], 0), (old[2], 1), (old[4], 2)]
    assert '(%arg0: i1 loc("a0"), %arg1: i3 loc("a2"), %arg2: i5 loc("a4"))' in ir.to_text(module, locations=True)
    with pytest.raises(ir.Error, match="erased"):
        block.erase_arguments([old[1]])


def test_lines_that_a_hook_reads_keep_their_own_operands():
    """Each spelling comes first with names that differ, and then with other names, also repeated ones."""
    lines = [
        *(f"%{n} = affine.load %m[%{a} + %{b}, %{a}] : memref<9x9xi1>" for n, (a, b) in enumerate(["ij", "ji", "ii"])),
        *(f"affine.store %{n}, %m[%{a}, %{b}] : memref<9x9xi1>" for n, (a, b) in enumerate(["ij", "jj", "ji"])),
        *(f"%s{n} = arith.select %{a}, %{b}, %{c} : i1" for n, (a, b, c) in enumerate(["012", "210", "101"])),
    ]

    def program(ending):
        body = "".join(f"{line} // {ending(number)}\n" for number, line in enumerate(lines))
        return rewright.parse(f"func.func @f(%m: memref<9x9xi1>, %i: index, %j: index) {{\n{body}return }}")

    alike, each_its_own = program(lambda number: ""), program(str)
    assert ir.to_text(alike, generic=True) == ir.to_text(each_its_own, generic=True)
    assert "%arg0[%arg1 * 2, %arg1]" in str(alike)
    assert ir.to_text(rewright.parse(str(alike)), generic=True) == ir.to_text(alike, generic=True)


def test_a_verifier_that_reads_constants_runs_for_each_of_them():
    t, one = "tensor<4xi16>", "tensor<1xi16>"
    lines = [
        f"func.func @f(%x: {t}) {{",
        *(f"%c{n} = arith.constant dense<{n}> : {one}" for n in (0, 1)),
        *(f"%{n} = tosa.negate %x, %c0, %c{n} : ({t}, {one}, {one}) -> {t}" for n in (0, 1)),
        "return }",
    ]
    with pytest.raises(ir.Error, match=r":5:6: .* zero point of 1"):
        rewright.parse("\n".join(lines))


class Located(Pure, name="caches.located"):
    value = Operand(ir.i32)
    syntax = "$value attr-dict"


def test_lines_that_differ_in_their_locations_keep_them():
    endings = [' loc("a")', ' loc("b")', " loc(#later)", ' // loc("no")', ' // loc("no")', '\n loc("c")', '\n loc("d")']
    endings += [' {s = " loc(1"} loc("e")', ' {s = " loc(2"} loc("f")']
    body = "".join(f"  caches.located %x{ending}\n" for ending in endings)
    module = rewright.parse(f'func.func @f(%x: i32) {{\n{body}return\n}}\n#later = loc("z")')
    expected = ['"a"', '"b"', '"z"', '"<string>":5:3', '"<string>":6:3', '"c"', '"d"', '"e"', '"f"']
    assert [str(op.location) for op in module.walk(Located)] == [f"loc({text})" for text in expected]
    assert module.walk(Located)[-1].attribute("s").value == " loc(2"


def everything_printed(text):
    module = rewright.parse(text)
    printed = [str(module), ir.to_text(module, generic=True, locations=True)]
    rewright.optimize(module, "canonicalize,cse,sccp,canonicalize")
    return [*printed, str(module)]


@pytest.mark.parametrize(
    "generate",
    [
        lambda seed: programs.random_program(seed).text,
        control_programs.random_program,
        lambda seed: loop_programs.loop_program(seed)[0],
        lambda seed: tosa_graphs.random_graph(seed).text,
    ],
    ids=["arith", "control", "loops", "tosa"],
)
def test_random_programs_give_the_same_text_without_caches(generate):
    # In one file, so that each program meets what was remembered of the others.
    text = "\n".join(f"module {{ {generate(seed % 20)} }}" for seed in range(30))
    cached = everything_printed(text)
    _core.set_caches(False)
    try:
        assert everything_printed(text) == cached
    finally:
        _core.set_caches(True)
