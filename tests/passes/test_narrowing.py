"""The four passes that narrow integers, on chosen programs."""

import csv
from pathlib import Path

import pytest

import rewright
from rewright.ir import Error
from rewright.passes.narrowing._figures import working_type
from rewright.passes.narrowing._widths import IntegerCast
from support.refining import census, function, names, refined

KERNELS = Path(__file__).parents[1] / "data" / "narrowing"
TARGETS = list(csv.DictReader((KERNELS / "targets.tsv").read_text().splitlines(), delimiter="\t"))
WIDTHS = "{int-bitwidths-supported=8,16,24,32}"
BY_EXTENSION, BY_RANGE = "arith-int-narrowing" + WIDTHS, "arith-int-range-narrowing" + WIDTHS
MINIMIZE = "minimize-bitwidths{target=hardware " + WIDTHS[1:]


def only(module, name):
    (op,) = [op for op in module.walk() if op.name == name]
    return op


def circuit_size(module):
    """Lanes times bits, and the casts, with each op counted once however often it runs."""
    types = [type for op in module.walk() if (type := working_type(op)) is not None]
    return sum(type.count * type.width for type in types), len(module.walk(IntegerCast))


@pytest.mark.parametrize("row", TARGETS, ids=lambda row: row["kernel"])
def test_kernels_reach_their_targets(row):
    text = (KERNELS / f"{row['kernel']}.mlir").read_text()

    def figures(name, options=""):
        return circuit_size(refined(text, f"{name}{{int-bitwidths-supported=8,16,32 {options}}}", trials=4))

    assert circuit_size(rewright.parse(text))[0] == int(row["before"])
    assert figures("arith-int-narrowing")[0] <= int(row["mlir19"])
    assert figures("arith-int-range-narrowing")[0] <= int(row["mlir22"])
    assert figures("minimize-bitwidths", "target=hardware") == (int(row["target"]), int(row["casts"]))


@pytest.mark.parametrize("shape", ["{}", "vector<3x{}>", "tensor<?x{}>"])
@pytest.mark.parametrize(
    ("op", "signed", "unsigned"),
    [
        *[("addi", 16, 16), ("subi", 16, 64), ("muli", 16, 16), ("divsi", 16, 64), ("divui", 64, 8)],
        *[("maxsi", 8, 64), ("minsi", 8, 64), ("maxui", 64, 8), ("minui", 64, 8)],
    ],
)
def test_binary_ops_narrow_under_their_kind_of_extension(op, signed, unsigned, shape):
    narrow, wide = shape.format("i8"), shape.format("i64")
    for extension, width in ("extsi", signed), ("extui", unsigned):
        body = f"%x = arith.{extension} %a : {narrow} to {wide}\n%r = arith.{op} %x, %x : {wide}"
        module = refined(function(f"%a: {narrow}", wide, body), BY_EXTENSION)
        assert only(module, f"arith.{op}").type.width == width


@pytest.mark.parametrize(
    ("extension", "numbers", "width"),
    [("extsi", "[-128, 127]", 8), ("extsi", "[0, 128]", 16), ("extui", "[0, 255]", 8), ("extui", "[0, -1]", 64)],
)
def test_a_constant_on_the_left_needs_the_bits_of_its_largest_element(extension, numbers, width):
    op = f"arith.max{extension[-2:]}"
    body = f"""%k = arith.constant dense<{numbers}> : vector<2xi64>
        %x = arith.{extension} %a : vector<2xi8> to vector<2xi64>
        %r = {op} %k, %x : vector<2xi64>"""
    module = refined(function("%a: vector<2xi8>", "vector<2xi64>", body), BY_EXTENSION)
    assert only(module, op).type.width == width
    assert "arith.trunci" not in census(module)


@pytest.mark.parametrize(("source", "width"), [("i4", 8), ("i16", 16), ("i17", 24)])
@pytest.mark.parametrize("sign", "su")
def test_conversions_to_float_take_the_narrowest_operand(sign, source, width):
    body = f"%x = arith.ext{sign}i %a : {source} to i64\n%r = arith.{sign}itofp %x : i64 to f32"
    module = refined(function(f"%a: {source}", "f32", body), BY_EXTENSION)
    assert only(module, f"arith.{sign}itofp").operands[0].type.width == width


@pytest.mark.parametrize(
    ("result", "op"),
    [
        ("vector<2x4xi32>", "vector.broadcast %v : vector<4xi32> to vector<2x4xi32>"),
        ("i32", "vector.extract %v[%i] : i32 from vector<4xi32>"),
        ("i32", "vector.extractelement %v[%i : index] : vector<4xi32>"),
        (
            "vector<2xi32>",
            "vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]}"
            " : vector<4xi32> to vector<2xi32>",
        ),
        ("vector<2x2xi32>", "vector.shape_cast %v : vector<4xi32> to vector<2x2xi32>"),
        ("vector<4xi32>", "vector.transpose %v, [0] : vector<4xi32> to vector<4xi32>"),
        (
            "vector<4xi32>",
            "vector.flat_transpose %v {rows = 2 : i32, columns = 2 : i32} : vector<4xi32> -> vector<4xi32>",
        ),
        ("vector<4xi32>", "vector.insert %k, %v[1] : i32 into vector<4xi32>"),
        ("vector<4xi32>", "vector.insertelement %k, %v[%i : index] : vector<4xi32>"),
        (
            "vector<4xi32>",
            "vector.insert_strided_slice %v, %v {offsets = [0], strides = [1]} : vector<4xi32> into vector<4xi32>",
        ),
    ],
)
def test_extensions_move_below_vector_ops(result, op):
    body = f"""%i = arith.constant 2 : index
        %k = arith.constant -300 : i32
        %v = arith.extsi %a : vector<4xi8> to vector<4xi32>
        %r = {op}"""
    module = refined(function("%a: vector<4xi8>", result, body), BY_EXTENSION)
    assert only(module, op.split()[0]).type.width == (16 if "%k" in op else 8)


@pytest.mark.parametrize(
    ("loop", "index", "cast", "width"),
    [
        ("affine.for %i = 0 to 128", "", "index_cast", 8),
        ("affine.for %i = 0 to 129", "", "index_cast", 16),
        ("affine.for %i = 0 to 200 step 100", "", "index_cast", 8),
        ("affine.for %i = 0 to 256", "", "index_castui", 8),
        ("affine.for %i = -1 to 5", "", "index_castui", 64),
        ("affine.for %i = 0 to min affine_map<()[s] -> (s, 99)>()[%n]", "", "index_cast", 8),
        ("affine.parallel (%j, %i) = (0, 0) to (999, 4)", "", "index_cast", 8),
        ("scf.forall (%j, %i) in (4, 999)", "", "index_cast", 16),
        ("affine.for %j = 0 to %n", "%i = affine.min affine_map<(d) -> (d, 300)>(%j)", "index_cast", 16),
        ("affine.for %j = 0 to %n", "%i = affine.apply affine_map<(d) -> (d mod 200)>(%j)", "index_castui", 8),
        ("affine.for %j = 0 to %n", "%i = affine.min affine_map<(d) -> (d * 4, 3)>(%j)", "index_cast", 64),
        ("affine.for %j = 0 to 100", "%i = arith.muli %j, %j : index", "index_cast", 16),
    ],
)
def test_index_casts_narrow_to_the_bounds_of_the_index(loop, index, cast, width):
    module = rewright.parse(f"""func.func @f(%n: index, %m: memref<i64>) {{
        {loop} {{
            {index}
            %x = arith.{cast} %i : index to i64
            memref.store %x, %m[] : memref<i64>
        }}
        return
    }}""")
    rewright.optimize(module, BY_EXTENSION)
    assert only(module, f"arith.{cast}").type.width == width


@pytest.mark.parametrize("name", ["arith-int-narrowing", "arith-int-range-narrowing", "minimize-bitwidths"])
@pytest.mark.parametrize(
    ("widths", "complaint"),
    [("", "needs at least one width"), ("8,0", "lists 0, but"), ("-8", "lists -8, but"), ("99999999", "from 1 to")],
)
def test_a_bad_list_of_widths_is_explained(name, widths, complaint):
    with pytest.raises(Error, match=f"'int-bitwidths-supported' of '{name}' .*{complaint}"):
        rewright.optimize(rewright.parse(""), f"{name}{{int-bitwidths-supported={widths}}}")


def test_decided_comparisons_and_idle_remainders_go():
    body = """%x = arith.extui %a : i8 to i32
        %k = arith.constant 256 : i32
        %one = arith.constant 1 : i32
        %small = arith.cmpi slt, %x, %k : i32
        %even = arith.shli %b, %one : i32
        %differs = arith.cmpi ne, %even, %one : i32
        %both = arith.andi %small, %differs : i1
        %y = arith.remsi %x, %k : i32
        %r = arith.select %both, %y, %b : i32"""
    assert names(refined(function("%a: i8, %b: i32", "i32", body), "int-range-optimizations")) == "extui select"


def test_a_lone_op_is_narrowed_only_if_its_casts_are_worth_it():
    body = """%x = arith.shrui %a, %k : i32
        %y = arith.shrui %b, %k : i32
        %r = arith.addi %x, %y : i32"""
    text = function("%a: i32, %b: i32", "i32", "%k = arith.constant 20 : i32\n" + body)
    assert only(refined(text, "minimize-bitwidths{target=hardware cast-cost=5}"), "arith.addi").type.width == 16
    assert names(refined(text, "minimize-bitwidths{target=hardware cast-cost=6}")) == "shrui shrui addi"


@pytest.mark.parametrize("shift", ["shrsi", "shrui"])
def test_a_bit_field_is_unpacked_in_its_own_byte(shift):
    body = f"""%k = arith.constant 28 : i32
        %x = arith.extui %a : i8 to i32
        %high = arith.shli %x, %k : i32
        %r = arith.{shift} %high, %k : i32"""
    assert circuit_size(refined(function("%a: i8", "i32", body), MINIMIZE)) == (16, 1)


HASH_LOOP = """func.func @f(%a: i32) -> i8 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %k = arith.constant 16777619 : i32
    cf.br ^head(%zero, %a : i32, i32)
^done:
    %r = arith.trunci %product : i32 to i8
    return %r : i8
^head(%i: i32, %hash: i32):
    %product = arith.muli %hash, %k : i32
    %more = arith.cmpi eq, %i, %zero : i32
    %next = arith.addi %i, %one : i32
    cf.cond_br %more, ^head(%next, %product : i32, i32), ^done
}"""


def test_demanded_bits_pass_through_branches_in_any_order():
    module = refined(HASH_LOOP, MINIMIZE)
    assert (only(module, "arith.muli").type.width, only(module, "arith.addi").type.width) == (8, 32)


def test_a_division_that_nothing_needs_keeps_its_divisor():
    body = """%k = arith.constant 256 : i32
        %divisor = arith.ori %a, %k : i32
        %twice = arith.addi %divisor, %divisor : i32
        %unused = affine.for %i = 0 to 2 iter_args(%x = %a) -> i32 {
            %quotient = arith.divui %x, %twice : i32
            memref.store %a, %m[] : memref<i32>
            affine.yield %quotient : i32
        }
        %r = arith.trunci %twice : i32 to i8"""
    module = refined(function("%a: i32, %m: memref<i32>", "i8", body), MINIMIZE, trials=16)
    assert only(module, "arith.addi").type.width == 32


@pytest.mark.parametrize("pipeline", [BY_RANGE, MINIMIZE, "int-range-optimizations"])
def test_secrets_masks_and_affine_symbols_stay_valid(pipeline):
    text = """func.func @f(%s: !secret.secret<i32>, %v: vector<4xi8>, %on: vector<4xi1>, %a: i8, %m: memref<999xi32>)
        -> !secret.secret<i32> {
        %w = arith.extsi %v : vector<4xi8> to vector<4xi32>
        %most = vector.mask %on { vector.reduction <maxsi>, %w : vector<4xi32> into i32 } : vector<4xi1> -> i32
        %n = arith.index_castui %a : i8 to index
        affine.for %i = 0 to 2 {
            %at = arith.addi %n, %n : index
            affine.store %most, %m[symbol(%at)] : memref<999xi32>
        }
        %r = secret.generic(%s: !secret.secret<i32>) {
        ^body(%x: i32):
            %y = arith.addi %x, %x : i32
            secret.yield %y : i32
        } -> !secret.secret<i32>
        return %r : !secret.secret<i32>
    }"""
    assert census(refined(text, pipeline)) == census(rewright.parse(text))


def test_sums_of_products_and_tensor_slices_narrow():
    body = """%w = arith.extui %a : tensor<4xi4> to tensor<4xi32>
        %i = arith.constant 1 : index
        %x = tensor.extract %w[%i] : tensor<4xi32>
        %v = vector.broadcast %x : i32 to vector<3xi32>
        %u = arith.extui %b : vector<2x3xi8> to vector<2x3xi32>
        %zero = arith.constant dense<0> : vector<2xi32>
        %r = vector.contract {
            indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
            iterator_types = ["parallel", "reduction"]
        } %u, %v, %zero : vector<2x3xi32>, vector<3xi32> into vector<2xi32>"""
    module = refined(function("%a: tensor<4xi4>, %b: vector<2x3xi8>", "vector<2xi32>", body), MINIMIZE)
    assert only(module, "vector.contract").type.width == 16
