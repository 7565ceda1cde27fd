"""The meanings of arith and math, against LLVM's machine code and against exact arithmetic."""

import itertools
import math

import numpy as np
import pytest

import rewright
from rewright.dialects import func
from rewright.semantics import UndefinedBehaviour, run
from support.tools import compiled

FLOAT_EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 1e-40, 100.25, 3e38, math.inf, -math.inf, math.nan]


def function(type, count, ops):
    """Applies each op, given as its text and its result's element type, to two tensors."""
    tensor = f"tensor<{count}x{type}>"
    types = ", ".join(f"tensor<{count}x{result}>" for _, result in ops)
    body = "".join(
        f"%r{i} = {text.format(T=tensor, R=f'tensor<{count}x{result}>')}\n" for i, (text, result) in enumerate(ops)
    )
    results = ", ".join(f"%r{i}" for i in range(len(ops)))
    return f"func.func @main(%a: {tensor}, %b: {tensor}) -> ({types}) {{\n{body}return {results} : {types}\n}}"


def assert_agree(ops, type, pairs, tolerance=0.0):
    text = function(type, len(pairs), ops)
    a, b = (np.array(column, dtype=np.float64 if type[0] == "f" else np.int64) for column in zip(*pairs))
    for (op, _), ours, theirs in zip(ops, run(text, a, b), compiled(text)(a, b), strict=True):
        defined = ~np.ma.getmaskarray(ours)
        ours, theirs = np.ma.getdata(ours).astype(theirs.dtype)[defined], theirs[defined]
        assert defined.any(), op
        if tolerance:
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=1e-37, err_msg=op)
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=op)
        if not op.startswith(("arith.max", "arith.min")):  # `arith-expand` makes these ignore the sign of zero.
            assert np.array_equal(np.signbit(ours[ours == 0]), np.signbit(theirs[ours == 0])), op


def binary(dialect, names, type):
    return [(f"{dialect}.{name} %a, %b : {{T}}", type) for name in names.split()]


def unary(dialect, names, type):
    return [(f"{dialect}.{name} %a : {{T}}", type) for name in names.split()]


@pytest.mark.parametrize("width", [5, 64])
def test_integers_match_machine_code(width):
    type, least = f"i{width}", -(2 ** (width - 1))
    edges = [least, least + 1, -7, -2, -1, 0, 1, 2, 3, 4, 7, -least - 1]
    ops = binary("arith", "addi subi muli andi ori xori maxsi maxui minsi minui shli shrsi shrui", type)
    ops += binary("arith", "divsi divui ceildivsi ceildivui floordivsi remsi remui", type)
    ops += unary("math", "absi ctlz cttz ctpop", type)
    ops += [(f"arith.cmpi {p}, %a, %b : {{T}}", "i1") for p in ("eq", "ne", "slt", "sle", "sgt", "sge", "ule", "ugt")]
    casts = [("trunci", "i3"), ("index_cast", "index"), ("index_castui", "index"), ("sitofp", "f32"), ("uitofp", "f64")]
    casts += [("extsi", "i32"), ("extui", "i32")] if width < 32 else []
    ops += [(f"arith.{name} %a : {{T}} to {{R}}", result) for name, result in casts]
    assert_agree(ops, type, [(a, b) for a, b in itertools.product(edges, edges) if b and (a, b) != (least, -1)])


def test_floats_match_machine_code():
    ops = binary("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf", "f32")
    ops += unary("arith", "negf", "f32") + binary("math", "copysign", "f32")
    ops += unary("math", "absf ceil floor trunc round roundeven sqrt rsqrt", "f32")
    ops += [*unary("math", "isnan isfinite", "i1"), ("math.fma %a, %b, %a : {T}", "f32")]
    relations = [order + name for order in "ou" for name in ("eq", "gt", "ge", "lt", "le", "ne")]
    ops += [(f"arith.cmpf {p}, %a, %b : {{T}}", "i1") for p in (*relations, "ord", "uno", "true", "false")]
    casts = [("extf", "f64"), ("fptosi", "i8"), ("fptoui", "i8")]
    ops += [(f"arith.{name} %a : {{T}} to {{R}}", result) for name, result in casts]
    assert_agree(ops, "f32", list(itertools.product(FLOAT_EDGES, FLOAT_EDGES)))


def test_functions_match_the_c_library():
    names = "cbrt exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc"
    ops = unary("math", names, "f32") + binary("math", "atan2 powf", "f32")
    assert_agree(ops, "f32", list(itertools.product(FLOAT_EDGES, FLOAT_EDGES)), tolerance=1e-6)


def signed(bits):
    return bits - 16 if bits >= 8 else bits


@pytest.mark.parametrize("flag", ["nsw", "nuw"])
@pytest.mark.parametrize("name", ["addi", "subi", "muli", "shli"])
def test_overflow_is_poison(name, flag):
    pairs = list(itertools.product(range(16), range(16)))
    a, b = (np.array([signed(bits) for bits in column]) for column in zip(*pairs))
    [result] = run(function("i4", 256, [(f"arith.{name} %a, %b overflow<{flag}> : {{T}}", "i4")]), a, b)
    read, allowed = (signed, range(-8, 8)) if flag == "nsw" else (int, range(16))
    for (x, y), is_poison in zip(pairs, np.ma.getmaskarray(result)):
        exact = {"addi": read(x) + read(y), "subi": read(x) - read(y), "muli": read(x) * read(y), "shli": read(x) << y}
        assert is_poison == (exact[name] not in allowed or (name == "shli" and y >= 4)), (x, y)


def scalar(op, types, result, *values):
    """Runs an op on constants, and checks that folding it, if that happens, gives the same."""
    constants = "".join(f"%{n} = arith.constant {v} : {t}\n" for n, v, t in zip("abc", values, types.split()))
    text = f"func.func @main() -> {result} {{\n{constants}%r{op}\nreturn %r{'#1' * op.startswith(':')} : {result}\n}}"
    [value] = run(text)
    module = rewright.parse(text)
    rewright.optimize(module, "canonicalize")
    folded = module.walk(func.Return)[0].operands[0].splat
    if np.ma.is_masked(value):
        assert folded is None
        return "poison"
    assert folded is None or (bool(folded) if result == "i1" else folded) == value.item()
    return value.item()


@pytest.mark.parametrize(
    ("op", "types", "result", "values", "expected"),
    [
        ("=arith.divsi %a, %b exact : i8", "i8 i8", "i8", (-7, 2), "poison"),
        ("=arith.divui %a, %b exact : i8", "i8 i8", "i8", (-2, 2), 127),
        ("=arith.shrsi %a, %b exact : i8", "i8 i8", "i8", (-6, 2), "poison"),
        ("=arith.shrui %a, %b : i8", "i8 i8", "i8", (1, 8), "poison"),
        ("=arith.trunci %a overflow<nsw> : i16 to i8", "i16", "i8", (128,), "poison"),
        ("=arith.trunci %a overflow<nuw> : i16 to i8", "i16", "i8", (128,), -128),
        ("=arith.fptosi %a : f32 to i8", "f32", "i8", (128.0,), "poison"),
        ("=arith.mulf %a, %a fastmath<ninf> : f16", "f16", "f16", (300.0,), "poison"),
        ("=arith.divf %a, %a fastmath<nnan> : f32", "f32", "f32", (0.0,), "poison"),
        ("=arith.bitcast %a : f32 to i32", "f32", "i32", (-2.0,), -(2**30)),
        ("=arith.bitcast %a : f32 to i32", "f32", "i32", ("0x7FC00001",), 0x7FC00001),
        (":2=arith.addui_extended %a, %b : i8, i1", "i8 i8", "i1", (-1, 1), True),
        (":2=arith.mulsi_extended %a, %b : i64", "i64 i64", "i64", (-(2**63), 4), -2),
        (":2=arith.mului_extended %a, %b : i64", "i64 i64", "i64", (-1, -1), -2),
        ("=arith.scaling_extf %a, %b : f4E2M1FN, f8E8M0FNU to f32", "f4E2M1FN f8E8M0FNU", "f32", (1.5, 8.0), 12),
        ("=arith.scaling_truncf %a, %b : f32, f32 to f16", "f32 f32", "f16", (12.0, 8.0), 1.5),
        ("=math.ipowi %a, %b : i32", "i32 i32", "i32", (-1, -3), -1),
        ("=math.ipowi %a, %b : i32", "i32 i32", "i32", (2, -1), 0),
        ("=math.fpowi %a, %b : f32, i64", "f32 i64", "f32", (-1.0, 2**60 + 1), -1),
        ("=math.fpowi %a, %b : f16, i8", "f16 i8", "f16", (-2.0, -2), 0.25),
        ("=math.clampf %a to [%b, %c] : f32", "f32 f32 f32", "f32", (7.0, 0.0, 6.0), 6),
        ("=math.clampf %a to [%b, %c] : f32", "f32 f32 f32", "f32", (2.0, 0.0, 6.0), 2),
        ("=math.isinf %a : f16", "f16", "i1", ("0xFC00",), True),
        ("=math.isinf %a : f16", "f16", "i1", ("0x7E00",), False),
        ("=math.isnormal %a : f16", "f16", "i1", ("0x03FF",), False),
        ("=math.isnormal %a : f16", "f16", "i1", ("0x8400",), True),
        ("=math.isnormal %a : f8E4M3FN", "f8E4M3FN", "i1", (448.0,), True),
        ("=math.expm1 %a : f64", "f64", "f64", ("1.0e-20",), 1e-20),
        ("=math.log1p %a : f64", "f64", "f64", ("1.0e-20",), 1e-20),
        (":2=math.sincos %a : f32", "f32", "f32", (0.0,), 1),
    ],
)
def test_edge_value(op, types, result, values, expected):
    assert scalar(op, types, result, *values) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (2049.0, [2048, 2048, 2050, 2048, 2050]),
        (-2051.5, [-2052, -2052, -2050, -2050, -2052]),
        (70000.0, [math.inf, 65504, math.inf, 65504, math.inf]),
        ("-1.0e-10", [0, -(2**-24), 0, 0, 0]),
        (3.0, [3] * 5),
    ],
)
def test_rounding_modes(value, expected):
    modes = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
    assert [scalar(f"=arith.truncf %a {mode} : f32 to f16", "f32", "f16", value) for mode in modes] == expected


@pytest.mark.parametrize("name", ["divsi", "ceildivsi", "floordivsi", "remsi", "divui", "ceildivui", "remui"])
def test_undefined_division(name):
    for values in [(1, 0), (-128, -1)] if name.endswith("si") else [(1, 0)]:
        with pytest.raises(UndefinedBehaviour, match=name):
            scalar(f"=arith.{name} %a, %b : i8", "i8 i8", "i8", *values)


@pytest.mark.parametrize("type", ["tensor<?xi8>", "memref<?xi8>"])
def test_a_scalar_condition_selects_whole_values(type):
    text = f"""func.func @main(%c: i1, %a: {type}, %b: {type}) -> {type} {{
      %r = arith.select %c, %a, %b : {type}
      return %r : {type}
    }}"""
    assert [run(text, c, [1, 2], [3, 4])[0].tolist() for c in (True, False)] == [[1, 2], [3, 4]]


@pytest.mark.parametrize("name", ["cbrt", "erf", "erfc", "exp", "log", "tanh", "asinh", "acosh"])
@pytest.mark.parametrize("type", ["f32", "f64"])
def test_folding_a_function_keeps_its_last_bit(name, type):
    tensor = f"tensor<64x{type}>"
    text = f"""func.func @main() -> {tensor} {{
      %x = arith.constant dense<{[(n + 1) / 37 + (name == "acosh") for n in range(64)]}> : {tensor}
      %r = math.{name} %x : {tensor}
      return %r : {tensor}
    }}"""
    module = rewright.parse(text)
    rewright.optimize(module, "canonicalize")
    np.testing.assert_array_equal(run(module)[0], run(text)[0])


def test_a_folded_fma_rounds_once():
    """The product lies halfway between two numbers, and the addend is too small for an f64 to show."""
    text = """func.func @main() -> bf16 {
      %a = arith.constant 1.5 : bf16
      %b = arith.constant 1.0078125 : bf16
      %c = arith.constant -1.0e-30 : bf16
      %r = math.fma %a, %b, %c : bf16
      return %r : bf16
    }"""
    module = rewright.parse(text)
    rewright.optimize(module, "canonicalize")
    assert "fma" not in str(module) and run(module)[0] == 1.5078125
