import numpy as np
import pytest

import rewright
from rewright.ir import Error, parse
from rewright.semantics import Budget, CannotRun, Mismatch, OverBudget, UndefinedBehaviour, compare, run


def function(signature, body):
    return f"func.func @f{signature} {{\n{body}\n}}"


def binary(op, type="i8"):
    return function(f"(%a: {type}, %b: {type}) -> {type}", f"%r = {op} : {type}\nreturn %r : {type}")


def test_results_have_the_smallest_dtype_that_fits():
    (total,) = rewright.run(binary("arith.addi %a, %b", "vector<2xi7>"), [63, -64], [1, 127])
    assert total.dtype == np.int8 and total.tolist() == [-64, 63]
    assert run(binary("arith.muli %a, %b", "i200"), 3**60, 3**60)[0].item() == 3**120


def test_poison_is_masked_lane_by_lane():
    text = binary("arith.addi %a, %b overflow<nsw>", "vector<3xi8>")
    (total,) = run(text, [127, 1, 2], np.ma.MaskedArray([1, 1, 1], [0, 0, 1]))
    assert total.tolist() == [None, 2, None]


def test_undefined_behaviour_is_located():
    with pytest.raises(UndefinedBehaviour, match=r"<string>:2:\d+: error: 'arith.divsi' op has undefined behaviour"):
        run(binary("arith.divsi %a, %b"), -128, -1)


def test_poison_that_matters_is_traced_to_its_source():
    text = function("(%a: i8) -> i8", "%p = arith.shli %a, %a : i8\n%r = arith.divui %a, %p : i8\nreturn %r : i8")
    with pytest.raises(UndefinedBehaviour, match=r"(?s):3:\d+: error: .*poison.*:2:\d+: note: the poison comes"):
        run(text, 9)


def test_an_index_out_of_bounds_is_undefined():
    text = function("(%t: tensor<?xi8>, %i: index) -> i8", "%r = tensor.extract %t[%i] : tensor<?xi8>\nreturn %r : i8")
    assert run(text, [5, 6], 1) == [6]
    with pytest.raises(UndefinedBehaviour, match="index -1 in a dimension of 2"):
        run(text, [5, 6], -1)


def test_an_op_without_a_meaning_is_named():
    module = parse(function("() -> i8", '%r = "other.op"() : () -> i8\nreturn %r : i8'), allow_unregistered=True)
    with pytest.raises(CannotRun, match=r"'other\.op' op has no meaning"):
        run(module)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1,), "takes 2 arguments, but 1"),
        (([1], 1), r"arg0 has the shape \[1\], but the function takes i8"),
        ((1, 0.5), "arg1 has the dtype"),
        ((1, 256), "arg1 holds 256, which does not fit in i8"),
    ],
)
def test_arguments_are_held_to_their_types(arguments, message):
    with pytest.raises(Error, match=message):
        run(binary("arith.addi %a, %b"), *arguments)


def test_drawn_inputs_depend_only_on_the_seed_and_favour_edges():
    text = function("(%a: tensor<400xi32>) -> tensor<400xi32>", "return %a : tensor<400xi32>")
    first, again, other = (run(text, seed=seed)[0].tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert {0, -1, 2**31 - 1, -(2**31)} < set(first)


def test_a_memref_argument_receives_stores():
    memory = np.zeros(3, np.float32)
    run(
        function("(%m: memref<3xf32>, %i: index, %x: f32)", "memref.store %x, %m[%i] : memref<3xf32>\nreturn"),
        memory,
        1,
        2.5,
    )
    assert memory.tolist() == [0, 2.5, 0]


def test_a_region_that_branches_runs_lane_by_lane():
    body = """%t = tensor.generate {
      ^bb0(%i: index):
        %small = arith.cmpi ult, %i, %n : index
        %r = scf.if %small -> index { scf.yield %i : index } else {
          %q = arith.divui %n, %i : index
          scf.yield %q : index
        }
        tensor.yield %r : index
      } : tensor<5xindex>
      return %t : tensor<5xindex>"""
    assert run(function("(%n: index) -> tensor<5xindex>", body), 3)[0].tolist() == [0, 1, 2, 1, 0]


def test_endless_programs_meet_the_budget():
    with pytest.raises(OverBudget, match="1,000 steps; raise it with --max-steps"):
        run(function("()", "cf.br ^again\n^again:\ncf.br ^again"), budget=Budget(steps=1000))
    with pytest.raises(OverBudget, match="nests calls and regions"):
        run(function("()", "func.call @f() : () -> ()\nreturn"))


def test_splats_take_no_memory_until_they_are_written_to():
    type = "tensor<1000000x1000000xi32>"
    start = f"""%c = arith.constant dense<3> : {type}
      %s = arith.muli %c, %c : {type}
      %r = tensor_ext.rotate %s, %i : {type}, index
      %e = tensor.extract %r[%i, %i] : {type}\n"""
    element, whole = run(function(f"(%i: index) -> (i32, {type})", f"{start}return %e, %r : i32, {type}"), 7)
    assert element == whole[999_999, 5] == 9
    with pytest.raises(OverBudget, match=r"'tensor\.insert' op .* raise it with --max-memory"):
        run(function("(%i: index)", f"{start}%w = tensor.insert %e into %r[%i, %i] : {type}\nreturn"), 7)


def test_arrays_are_dropped_after_their_last_use():
    type = "tensor<50000xi64>"
    chain = "".join(f"%v{n + 1} = arith.addi %v{n}, %v0 : {type}\n" for n in range(50))
    text = function(f"(%v0: {type}) -> {type}", f"{chain}return %v50 : {type}")
    assert run(text, np.arange(50000), budget=Budget(memory=2 << 20))[0][2] == 102
    with pytest.raises(OverBudget):
        run(text, np.arange(50000), budget=Budget(memory=1 << 20))


def test_regions_nest_4096_deep():
    depth = 4090
    opening = "".join(f"%r{n} = scf.execute_region -> i8 {{\n" for n in range(depth))
    closing = "".join(f"scf.yield %r{n + 1} : i8 }}\n" for n in reversed(range(depth)))
    body = f"{opening}%r{depth} = arith.addi %a, %a : i8\n{closing}return %r0 : i8"
    assert run(function("(%a: i8) -> i8", body), 4) == [8]


def test_refinement_goes_one_way():
    flagged, plain = binary("arith.addi %a, %b overflow<nsw>"), binary("arith.addi %b, %a")
    compare(flagged, plain)
    with pytest.raises(Mismatch, match="and now is poison"):
        compare(plain, flagged)


def test_floats_are_exact_unless_reassociated():
    body = "%p = arith.addf %{}, %{} : f32\n%r = arith.addf %p, %{} : f32\nreturn %r : f32"
    left, right = (function("(%a: f32, %b: f32, %c: f32) -> f32", body.format(*order)) for order in ("abc", "bca"))
    compare(left, right, reassociates=True)
    with pytest.raises(Mismatch):
        compare(left, right)
    with pytest.raises(Mismatch):
        compare(left, left.replace("addf %p", "subf %p"), reassociates=True)


def test_a_store_to_a_global_counts_even_if_only_one_side_reaches_the_global():
    declared, reach = 'memref.global "private" @g : memref<i8> = dense<5>\n', "%g = memref.get_global @g : memref<i8>\n"
    idle = function("(%a: i8)", "return")
    reads = declared + function("(%a: i8)", f"{reach}%v = memref.load %g[] : memref<i8>\nreturn")
    writes = declared + function("(%a: i8)", f"{reach}memref.store %a, %g[] : memref<i8>\nreturn")
    with pytest.raises(Mismatch, match=r"@g was -?\d+, and now is 5,"):
        compare(writes, declared + idle)
    with pytest.raises(Mismatch, match="@g was 5, and now"):
        compare(declared + idle, writes)
    for before, after in [(reads, declared + idle), (declared + idle, reads), (writes, idle), (idle, writes)]:
        compare(before, after)


def test_an_argument_may_not_be_freed_anew():
    keeps, frees = (function("(%m: memref<i8>)", f"{op}\nreturn") for op in ("", "memref.dealloc %m : memref<i8>"))
    compare(frees, keeps)
    with pytest.raises(Mismatch, match="arg0 was left allocated, and now is freed"):
        compare(keeps, frees)


def test_printing_is_shown_and_compared(capsys):
    body = """vector.print str "a\\1B{}"
      vector.print %v : vector<2x1xf32> punctuation <comma>
      %p = arith.shli %i, %i : i8
      vector.print %p : i8
      return"""
    text = function("(%v: vector<2x1xf32>, %i: i8)", body)
    run(text, [[1.5], [2]], 5)
    run(text, [[1e20], [0]], 8)
    assert capsys.readouterr().out == "a\\1B{}( ( 1.5 ), ( 2 ) ), -96\na\\1B{}( ( 1e+20 ), ( 0 ) ), poison\n"
    compare(text, text)
    with pytest.raises(Mismatch, match="printed value 1 was"):
        compare(text, text.replace("print %p", "print %i"))
    with pytest.raises(Mismatch, match="it printed"):
        compare(text, text.replace("comma", "open"))


def test_a_view_reads_and_writes_bytes():
    body = """%c0 = arith.constant 0 : index
      %floats = memref.view %bytes[%at][] : memref<9xi8> to memref<2xf32>
      %halves = memref.view %bytes[%c0][%at] : memref<9xi8> to memref<?xi16>
      affine.store %x, %floats[1] : memref<2xf32>
      %r = affine.load %halves[0] : memref<?xi16>
      return %r : i16"""
    text, memory = function("(%bytes: memref<9xi8>, %at: index, %x: f32) -> i16", body), np.full(9, -2, np.int8)
    assert run(text, memory, 1, -1.5) == [-258] and memory.tobytes() == b"\xfe" * 5 + b"\0\0\xc0\xbf"
    with pytest.raises(UndefinedBehaviour, match="reaches outside a memref of 9 bytes"):
        run(text, memory, 2, 0)


def test_strided_metadata_rebuilds_the_same_view():
    whole, part = "memref<4x6xi8>", "memref<2x2xi8, strided<[?, ?], offset: ?>>"
    body = f"""%part = memref.subview %m[%i, %i] [2, 2] [%i, %j] : {whole} to {part}
      %base, %at, %sizes:2, %steps:2 = memref.extract_strided_metadata %part
        : {part} -> memref<i8>, index, index, index, index, index
      %same = memref.reinterpret_cast %base to offset: [%at], sizes: [2, 2], strides: [%steps#0, %steps#1]
        : memref<i8> to {part}
      %r = affine.load %same[1, 1] : {part}
      return %r, %at, %steps#0, %steps#1 : i8, index, index, index"""
    text = function(f"(%m: {whole}, %i: index, %j: index) -> (i8, index, index, index)", body)
    assert run(text, np.arange(24).reshape(4, 6), 1, 3) == [16, 7, 6, 3]
    rewright.optimize(parse(text), check=True)
    body = "%base, %at = memref.extract_strided_metadata %m : memref<i8, strided<[], offset: 2>> -> memref<i8>, index"
    with pytest.raises(CannotRun, match="arguments and allocations are dense"):
        run(function("(%m: memref<i8, strided<[], offset: 2>>)", f"{body}\nreturn"))
