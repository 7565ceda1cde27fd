"""Wide ops and long chains take a number of rewrites, and leave a number of ops, in proportion to their size."""

import pytest

import rewright
from rewright.rewrite import Scope
from rewright.semantics import compare
from support.refining import census, refined

START = "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index"


def listed(pattern, count):
    return ", ".join(pattern.format(i=i) for i in range(count))


def function(arguments, lines, result, type):
    return f"func.func @main({arguments}) -> {type} {{ {START}\n" + "\n".join(lines) + f"\nreturn {result} : {type} }}"


def shifting(kind, n, first, result):
    """A loop of a few trips in which each carried value takes the place of the next."""
    types, initial = listed("i32", n), listed("%a{i} = %x", n)
    shifted = f"{first}, {listed('%a{i}', n - 1)}"
    step = "%k = arith.addi %i, %c1 : index"
    more = "%more = arith.cmpi slt, %i, %n : index"
    lines = {
        "for": f"""%r:{n} = scf.for %i = %c0 to %n step %c1 iter_args({initial}) -> ({types}) {{
            scf.yield {shifted} : {types} }}""",
        "while": f"""%r:{n + 1} = scf.while ({initial}, %i = %c0) : ({types}, index) -> ({types}, index) {{
            {more}  scf.condition(%more) {listed("%a{i}", n)}, %i : {types}, index
            }} do {{ ^bb0({listed("%a{i}: i32", n)}, %i: index): {step}  scf.yield {shifted}, %k : {types}, index }}""",
        "cf": f"""cf.br ^loop({listed("%x", n)}, %c0 : {types}, index)
            ^loop({listed("%a{i}: i32", n)}, %i: index): {more} {step}
            cf.cond_br %more, ^loop({shifted}, %k : {types}, index), ^end  ^end:""",
    }
    returned = f"%a{result}" if kind == "cf" else f"%r#{result}"
    return function(
        "%m: i3, %x: i32, %y: i32", ["%n = arith.index_castui %m : i3 to index", lines[kind]], returned, "i32"
    )


@pytest.mark.parametrize(
    ("kind", "first", "result"),
    [("for", "%y", 1), ("while", "%y", 1), ("cf", "%y", 1), ("for", "%x", 59), ("while", "%x", 59)],
)
def test_carried_values_that_need_only_one_another_go_at_once(kind, first, result):
    text = shifting(kind, 60, first, result)
    module = rewright.parse(text)
    assert Scope(module).apply(canonical=True) < 10
    assert max(len(op.operands) for op in module.walk()) < 10
    compare(text, str(module), trials=8)


def shuffles(n):
    lines = [
        f"""%e{i} = vector.extract %v{i}[0] : i32 from vector<4xi32>  %s{i + 1} = arith.subi %e{i}, %s{i} : i32
        %v{i + 1} = vector.shuffle %v{i}, %v{i} [1, 2, 3, 0] : vector<4xi32>, vector<4xi32>"""
        for i in range(n)
    ]
    return function("%v0: vector<4xi32>, %s0: i32", lines, f"%s{n}", "i32")


def generated(n):
    lines = [
        f"""%t{i + 1} = tensor.generate {{ ^bb0(%i: index):
        %a = tensor.extract %t{i}[%i] : tensor<4xi32>  %b = tensor.extract %t{i}[%c1] : tensor<4xi32>
        %d = arith.addi %a, %b : i32  tensor.yield %d : i32 }} : tensor<4xi32>"""
        for i in range(n)
    ]
    return function("%t0: tensor<4xi32>", lines, f"%t{n}", "tensor<4xi32>")


def sizes(n):
    lines = [
        f"""%t{i + 1} = tensor.insert %s{i} into %t{i}[%c0] : tensor<?xindex>
        %d{i} = tensor.dim %t{i + 1}, %c0 : tensor<?xindex>  %s{i + 1} = arith.muli %s{i}, %d{i} : index"""
        for i in range(n)
    ]
    return function("%t0: tensor<?xindex>, %s0: index", lines, f"%s{n}", "index")


@pytest.mark.parametrize("chain", [shuffles, generated, sizes])
def test_the_readers_of_a_chain_do_not_each_walk_it(chain):
    module = rewright.parse(chain(600))
    size = len(module.walk())
    assert Scope(module).apply(canonical=True) < size
    assert len(module.walk()) < 4 * size
    refined(chain(40), trials=2)


def test_slices_of_a_wide_concat_are_its_operands():
    one, whole, shape = "tensor<2xf32>", "tensor<40xf32>", "!tosa.shape<1>"
    lines = [f"%all = tosa.concat {listed('%p{i}', 20)} {{axis = 0 : i32}} : ({listed(one, 20)}) -> {whole}"]
    lines += [f"%at{i} = tosa.const_shape {{values = dense<{i}> : tensor<1xindex>}} : () -> {shape}" for i in range(39)]
    for i in range(39):
        lines.append(f"%e{i} = tosa.slice %all, %at{i}, %at2 : ({whole}, {shape}, {shape}) -> {one}")
        lines.append(f"%s{i + 1} = tosa.sub %e{i}, %s{i} : ({one}, {one}) -> {one}")
    module = refined(function(f"{listed('%p{i}: ' + one, 20)}, %s0: {one}", lines, "%s39", one), trials=2)
    assert census(module)["tosa.slice"] == 19  # Those that take from two operands.


def test_loops_whose_bounds_come_from_earlier_ones_unroll():
    loops = [
        f"""%w{i} = scf.for %i = %c0 to %v{i} step %c1 iter_args(%a = %c1) -> index {{
        %b = arith.addi %a, %c1 : index  scf.yield %b : index }}
        %v{i + 1} = arith.subi %w{i}, %c1 : index"""
        for i in range(50)
    ]
    text = function("", ["%v0 = arith.constant 2 : index", *loops], "%v50", "index")
    assert set(census(refined(text, "full-loop-unroll", 1))) == {"func.func", "arith.constant", "func.return"}


def test_a_switch_with_one_case_and_one_successor_selects():
    switch = "cf.switch %x : i2, [default: ^end(%y : i32), -1: ^end(%z : i32)]  ^end(%r: i32):"
    module = refined(function("%x: i2, %y: i32, %z: i32", [switch], "%r", "i32"), trials=16)
    assert census(module)["arith.select"] == 1
