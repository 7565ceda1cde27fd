import itertools

import numpy as np
import pytest

import rewright
from rewright.dialects import affine
from rewright.ir import Error, before, parse_attribute
from rewright.semantics import UndefinedBehaviour, run
from support.refining import names, refined
from support.tools import compiled, run_tool

EDGES = (-(2**63) + 1, -(2**62) - 3, -13, -12, -1, 0, 1, 11, 12, 2**61 + 1, 2**62, 2**63 - 1)


def function(body):
    return f"func.func @main(%x: index, %y: index) -> index {{ {body} return %r : index }}"


def apply(result, expression, operands="%x"):
    return f"{result} = affine.apply affine_map<(d0) -> ({expression})>({operands})\n"


def test_maps_mean_what_llvm_computes_as_numbers_lanes_and_arith_ops():
    expressions = ["d0 floordiv 4", "d0 ceildiv 4", "d0 mod 6", "(d0 + 5) floordiv 3", "(7 - d0) mod 5 * 3 + d0"]
    results = ", ".join(f"%r{n}" for n in range(len(expressions)))
    types = ", ".join(["index"] * len(expressions))
    body = "".join(apply(f"%r{n}", expression) for n, expression in enumerate(expressions))
    text = f"func.func @main(%x: index) -> ({types}) {{ {body} return {results} : {types} }}"
    expanded = rewright.parse(text)
    for op in expanded.walk(affine.Apply):
        with before(op):
            op.replace(affine.expand(op.map, op.operands))
    map = parse_attribute(f"affine_map<(d0) -> ({', '.join(expressions)})>")
    native = compiled(text)
    for x in EDGES:
        assert affine.evaluate(map, [x]) == run(text, x) == run(expanded, x) == native(x)


@pytest.mark.parametrize(
    ("inner", "outer", "left"),
    [
        ("d0 + 3", "d0 * 2 - 6", "apply"),
        ("d0 * 4611686018427387904", "d0 * 4", ""),
        ("d0 * 4", "d0 mod 2", ""),
        ("d0 * 3 + 1", "d0 floordiv 2", "apply"),
        ("d0 * 4", "d0 floordiv 4", "apply apply"),
        ("d0 * 6", "d0 mod 3", "apply apply"),
        ("d0 + 8", "d0 floordiv 4", "apply apply"),
        ("d0 * 4611686018427387904", "d0 * 2", "apply apply"),
    ],
)
def test_applies_compose_only_where_wrapping_cannot_tell(inner, outer, left):
    text = function(apply("%a", inner) + apply("%r", outer, "%a"))
    module = refined(text)
    assert names(module) == left
    assert [run(module, x, 0) for x in EDGES] == [run(text, x, 0) for x in EDGES]
    run_tool("mlir-opt-22", str(module))


def test_a_bounded_counter_cannot_wrap():
    body = apply("%a", "d0 * 4", "%i") + apply("%b", "d0 floordiv 4", "%a") + "%s = arith.muli %b, %t : index"
    text = function(f"%r = affine.for %i = 1 to 9 iter_args(%t = %x) -> index {{ {body} affine.yield %s : index }}")
    assert names(refined(text)) == "for muli"


def test_a_chain_that_doubles_at_each_link_stays_small():
    chain = "".join(apply(f"%a{n + 1}", "d0 floordiv 3 + d0 mod 7", f"%a{n}") for n in range(40))
    assert len(str(refined(function(apply("%a0", "d0") + chain + apply("%r", "d0", "%a40"))))) < 40_000


SEVEN = "%k = arith.constant -7 : index\n"
RULES = {
    "constant": (SEVEN + apply("%r", "d0 floordiv 2 + d0 mod 5", "%k"), ""),
    "terms that cancel": ("%r = affine.apply affine_map<(d0, d1, d2) -> (d0 + d1 - d2)>(%x, %y, %x)", ""),
    "constant minimum": (SEVEN + "%r = affine.min affine_map<(d0) -> (d0, 3, d0 * 2)>(%k)", ""),
    "repeated results": ("%r = affine.max affine_map<(d0, d1) -> (d0 + 1, d1 + 1)>(%x, %x)", "apply"),
    "results that may wrap": ("%r = affine.min affine_map<(d0) -> (d0, d0 + 1)>(%x)", "min"),
    "known condition": (
        SEVEN + "%r = affine.if affine_set<(d0) : (d0 mod 4 - 1 == 0)>(%k) -> index "
        "{ affine.yield %x : index } else { affine.yield %y : index }",
        "",
    ),
    "one trip": (
        SEVEN + "%r = affine.for %i = %k to -5 step 2 iter_args(%a = %x) -> index "
        "{ %s = arith.muli %a, %i : index  affine.yield %s : index }",
        "muli",
    ),
    "digits of a constant": (
        SEVEN + "%d:3 = affine.delinearize_index %k into (2, 3) : index, index, index\n"
        "%r = affine.linearize_index [%d#2, %d#0, %d#1] by (10, 10) : index",
        "",
    ),
    "digits put together again": (
        "%c = arith.constant 3 : index  %d:2 = affine.delinearize_index %x into (%c) : index, index\n"
        "%r = affine.linearize_index [%d#0, %d#1] by (8, 3) : index",
        "",
    ),
    "disjoint digits": (
        "%l = affine.linearize_index disjoint [%x, %y] by (4) : index\n"
        "%q, %r = affine.delinearize_index %l into (4) : index, index",
        "",
    ),
    "digits that may overlap": (
        "%l = affine.linearize_index [%x, %y] by (4) : index\n"
        "%q, %r = affine.delinearize_index %l into (4) : index, index",
        "linearize_index delinearize_index",
    ),
}


@pytest.mark.parametrize("case", RULES)
def test_rules(case):
    body, left = RULES[case]
    assert names(refined(function(body))) == left


def test_a_divisor_of_zero_is_undefined_and_not_folded():
    module = rewright.parse(
        function("%z = arith.constant 0 : index  %r = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%z)[%z]")
    )
    rewright.optimize(module, "canonicalize")
    with pytest.raises(UndefinedBehaviour):
        run(module, 1, 1)


@pytest.mark.parametrize("expression", ["d0 + s0", "d0 * s0"])
def test_a_symbol_that_folds_to_a_counter_leaves_valid_ops(expression):
    text = function(f"""%zero = arith.constant 0 : index
      %r = affine.for %i = 1 to 5 iter_args(%t = %x) -> index {{
        %j = arith.addi %i, %zero : index
        %s = affine.apply affine_map<(d0)[s0] -> ({expression})>(%t)[%j]
        affine.yield %s : index
      }}""")
    run_tool("mlir-opt-22", str(refined(text)))


@pytest.mark.parametrize(
    ("definition", "as_dim", "as_symbol"),
    [
        ("%v = arith.addi %n, %n : index", True, True),
        ("%v = arith.addi %i, %n : index", False, False),
        (apply("%v", "d0 + 1", "%i"), True, False),
        ("%v = affine.min affine_map<(d0) -> (d0, 1)>(%i)", False, False),
        ("%v = memref.dim %m, %i : memref<?xindex>", True, True),
        ("%v = affine.load %m[0] : memref<?xindex>", False, False),
        (apply("%v", "d0", "%carried"), False, False),
    ],
)
def test_which_values_are_dimensions_and_symbols(definition, as_dim, as_symbol):
    for subscript, is_valid in (("%v", as_dim), ("symbol(%v)", as_symbol)):
        text = f"""func.func @f(%n: index, %m: memref<?xindex>) {{
          affine.for %i = 0 to 4 iter_args(%carried = %n) -> index {{
            {definition}
            %e = affine.load %m[{subscript}] : memref<?xindex>
            affine.yield %e : index
          }}
          return
        }}"""
        if is_valid:
            assert names(rewright.parse(text)).endswith("load")
        else:
            with pytest.raises(Error, match=r"'affine\.load' op cannot use an operand"):
                rewright.parse(text)


def test_parallel_reductions_and_digits_agree_with_llvm():
    text = """func.func @main(%n: index, %x: i32) -> (i32, i32, f32) {
      %r:3 = affine.parallel (%i, %j) = (max(symbol(%n), 1), -2) to (4, min(symbol(%n), 2)) step (1, 2)
          reduce ("addi", "muli", "maximumf") -> (i32, i32, f32) {
        %k = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1 * 4)>(%i, %j)
        %narrow = arith.index_cast %k : index to i32
        %v = arith.xori %narrow, %x : i32
        %f = arith.sitofp %v : i32 to f32
        affine.yield %v, %v, %f : i32, i32, f32
      }
      return %r#0, %r#1, %r#2 : i32, i32, f32
    }"""
    native, module = compiled(text), refined(text, trials=4)
    for arguments in itertools.product((-5, 0, 2, 9), (0, -77)):
        assert np.array_equal(run(module, *arguments), native(*arguments))
