"""A file that is large enough to be split gives the same bytes, and the same error, on any number of threads."""

import random

import pytest

import rewright
from rewright import _core
from rewright.ir import to_text

FUNCTIONS = 300


def function(index):
    """Each has rewrites to make, and some of what is numbered over the whole file: aliases and `distinct`."""
    rng, values = random.Random(index), ["%x", "%zero", "%some"]
    lines = [f"func.func @f{index}(%x: index) -> index attributes {{id = distinct[{index % 7}]<>}} {{"]
    lines += ["%zero = arith.constant 0 : index", f"%some = arith.constant {index} : index"]
    for step in range(25):
        name = rng.choice(["addi", "muli", "subi", "xori"])
        lines.append(f"%value{step} = arith.{name} {values[-1]}, {rng.choice(values)} : index")
        values.append(f"%value{step}")
    lines.append(f"%mapped = affine.apply affine_map<(i) -> (i mod {rng.randint(2, 99)})>({values[-1]}) loc(#late)")
    lines.append(f"%called = call @f{rng.randrange(FUNCTIONS)}(%mapped) : (index) -> index")
    return "\n  ".join([*lines, "return %called : index"]) + "\n}\n"


def program(replaced=None):
    functions = dict(enumerate(map(function, range(FUNCTIONS)))) | (replaced or {})
    return "".join(functions.values()) + '#late = loc("late.py":1:2)\n'


def on_any_threads(work):
    """What `work` returns, which must not depend on the number of threads."""
    results = []
    try:
        for count in (1, 2, 7):
            _core.set_threads(count)
            results.append(work())
    finally:
        _core.set_threads(0)
    assert all(result == results[0] for result in results)
    return results[0]


def forms(module):
    return [to_text(module), to_text(module, generic=True), to_text(module, locations=True)]


def test_the_program_is_large_enough_to_be_split():
    assert len(program()) > 300_000 and len(rewright.parse(program()).walk()) > 2 * 4096


@pytest.mark.parametrize("pipeline", ["", "canonicalize", "cse", "canonicalize,cse"])
def test_the_output_is_the_same(pipeline):
    def work():
        module = rewright.parse(text)
        rewright.optimize(module, pipeline)
        return forms(module)

    text = program()
    assert on_any_threads(work)[0].count("func.func") == FUNCTIONS


def test_text_that_only_looks_like_the_start_of_a_function():
    nested = {index: f"module @m{index} {{\n{function(index)}}}\n" for index in range(50, FUNCTIONS - 50)}
    text = program(nested).replace("%called = call @f", "%called = arith.addi %mapped, %x : index // ")
    printed = on_any_threads(lambda: forms(rewright.parse(text)))
    assert printed[0].count("module @m") == len(nested)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%value20 =", "%value20", "expected '='"),
        ("%value20 =", "%other =", "undeclared"),
        ("arith.constant 0 : index", "arith.constant 0 : i8", "is used as index"),
        ("-> index attributes", "-> i8 attributes", "'func."),
        ("call @f", "call @gone", "gone"),
        ("#late", "#gone", "alias"),
        ("]<>", "]<1>", "distinct"),
    ],
)
def test_the_first_error_is_reported(old, new, message):
    def error():
        with pytest.raises(rewright.Error, match=message) as caught:
            rewright.parse(text)
        return str(caught.value)

    text = program({index: function(index).replace(old, new) for index in (FUNCTIONS - 110, FUNCTIONS - 3)})
    line = int(on_any_threads(error).split(":")[1])
    assert line <= (FUNCTIONS - 109) * function(0).count("\n")


def test_one_long_function_of_loops_is_verified_and_printed_as_on_one_thread():
    loop = (
        "scf.for %i = %n to %n step %n {{ %v = arith.muli %i, %n : index\n memref.store %v, %m[{}] : memref<?xindex> }}"
    )
    loops = [loop.format("%n" if number % 3 else "%i") for number in range(5000)]

    def outcome():
        text = "\n".join(["func.func @f(%n: index, %m: memref<?xindex>) {", *loops, "return }"])
        try:
            return str(rewright.parse(text))
        except rewright.Error as error:
            return str(error)

    assert on_any_threads(outcome).count("scf.for") == len(loops)
    loops[2000] = loops[4000] = loop.format("%i, %i")
    assert on_any_threads(outcome).startswith("<string>:4003:")


def test_the_locations_of_arguments_are_numbered_with_the_rest():
    text = "".join(f"func.func @f{n}(%x: i1 loc(fused<distinct[{n}]<>>[unknown])) {{ return }}\n" for n in range(3000))
    printed = on_any_threads(lambda: to_text(rewright.parse(text), locations=True))
    assert "distinct[2999]" in printed
