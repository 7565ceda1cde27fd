"""The canonical rules of arith, math and ub: what they leave, and that it computes the same."""

import random

import pytest

from rewright.dialects import func
from rewright.semantics import CannotRun, compare, run
from support.expressions import expression_of, program
from support.refining import canonical

# An expression without `=` must stay as it is.
INTEGERS = """
addi(0, x) = x; subi(x, 0) = x; shli(x, 0) = x; shrsi(0, x) = 0; muli(x, 1) = x; muli(c, 1) = c; muli(x, 0) = 0
andi(x, -1) = x; ori(x, -1) = -1; andi(x, x) = x; xori(x, x) = 0; subi(x, x) = 0; subi(0, x)
divsi(x, 1) = x; ceildivui(x, 1) = x; floordivsi(x, 1) = x; divsi(x, -1); remsi(x, -1) = 0; remui(x, 1) = 0
remui(x, -1); maxsi(x, -128) = x; maxsi(x, 127) = 127; minui(x, 0) = 0; minui(x, -1) = x; maxui(x, 127)
addi(y, subi(x, y)) = x; subi(addi(x, y), x) = y; subi(subi(x, y), x) = subi(0, y); subi(x, subi(x, y)) = y
addi(muli(y, -1), x) = subi(x, y); addi(addi(x, 100), 100) = addi(x, -56); subi(addi(x, 3), 5) = addi(x, -2)
addi(subi(3, x), 5) = subi(8, x); addi(subi(x, 3), 5) = addi(x, 2); subi(subi(x, 3), 5) = subi(x, 8)
subi(subi(3, x), 5) = subi(-2, x); subi(9, addi(x, 2)) = subi(7, x); subi(9, subi(2, x)) = addi(x, 7)
subi(9, subi(x, 2)) = subi(11, x); muli(muli(x, 3), 5) = muli(x, 15); andi(andi(x, 12), 6) = andi(x, 4)
addi(addi(x, 1, nsw), 2, nsw) = addi(x, 3, nsw); addi(addi(x, 64, nsw), 64, nsw) = addi(x, -128)
addi(addi(x, 1, nuw), 2, nsw) = addi(x, 3); muli(muli(x, 64, nsw), 2, nsw) = muli(x, -128)
maxsi(maxsi(x, 3), -4) = maxsi(x, 3); maxsi(maxui(x, 3), 4); xori(y, xori(x, y)) = x
divsi(muli(x, y, nsw), y) = x; divui(muli(x, y, nuw), x) = y; divsi(muli(x, 3, nuw), 3)
andi(xori(x, -1), x) = 0; ori(x, xori(x, -1)) = -1; andi(x, andi(y, x)) = andi(y, x); ori(andi(x, y), x) = x
andi(ori(x, y), y) = y; ori(x, ori(x, y)) = ori(x, y); addi(w, 0) = w; addi(addi(n, 1), -1) = n
xori(extsi(p, i8), extsi(q, i8)) = extsi(xori(p, q), i8); andi(extsi(p, i8), extui(q, i8))
muli(101, 4) = -108; ceildivsi(-128, 3) = -42; floordivsi(-7, 2) = -4; ipowi(3, 5) = -13; ctpop(-2) = 7
ipowi(x, 0) = 1; ipowi(x, 1) = x; absi(absi(x)) = absi(x); select(c, poison, x) = x; select(c, x, poison) = x
"""
CASTS = """
extsi(extsi(p, i8), i16) = extsi(p, i16); extsi(extui(p, i8), i16) = extui(p, i16); extui(extsi(p, i8), i16)
trunci(extsi(x, i32), i8) = x; trunci(extui(x, i32), i16) = extui(x, i16); trunci(extsi(x, i32), i4) = trunci(x, i4)
trunci(trunci(w, i32, nsw), i8) = trunci(w, i8); trunci(shrsi(x, 4), i4, nsw) = trunci(shrui(x, 4), i4)
trunci(shrsi(x, 5), i4); trunci(shrui(muli(extui(x, i12), extui(y, i12)), 8), i8)
trunci(shrui(muli(extsi(x, i16), extsi(y, i16)), 8), i8) = mulsi_extended(x, y)[1]
trunci(shrsi(muli(extui(x, i32), extui(y, i32)), 8), i8) = mului_extended(x, y)[1]
index_cast(index_cast(x, index), i8) = x; index_cast(index_cast(n, i16), index); index_cast(index_cast(w, index), i128)
index_castui(index_cast(n, i64), index) = n; index_cast(extsi(x, i128), index) = index_cast(x, index)
index_castui(extsi(x, i32), index); sitofp(extui(x, i32), f32) = uitofp(x, f32); uitofp(extsi(x, i32), f32)
bitcast(bitcast(f, i32), f32) = f; truncf(extf(h, f64), f16) = h; truncf(extf(h, f64), f32) = extf(h, f32)
truncf(extf(f, f64), f16) = truncf(f, f16); extf(extf(h, f32), f64) = extf(h, f64); extf(truncf(k, f32), f64)
truncf(extf(h, f32), bf16); truncf(truncf(k, f32), f16); fptosi(-2.75, i8) = -2
truncf(sitofp(x, f32), bf16) = sitofp(x, bf16); truncf(uitofp(w, f32), f16) = uitofp(w, f16)
truncf(sitofp(w, f64), f32)
"""
COMPARISONS = """
cmpi(sle, x, x) = 1; cmpi(ult, x, x) = 0; cmpi(ult, 3, x) = cmpi(ugt, x, 3); cmpi(uge, x, 0) = 1; cmpi(sgt, x, 127) = 0
cmpi(sge, x, 0); cmpi(ne, c, 0) = c; cmpi(eq, c, 1) = c; cmpi(eq, c, 0); cmpi(ne, extsi(c, i8), 0) = c
cmpi(slt, extui(p, i8), extui(q, i8)) = cmpi(ult, p, q); cmpi(ule, extsi(p, i8), extsi(q, i8)) = cmpi(ule, p, q)
xori(cmpi(slt, x, y), 1) = cmpi(sge, x, y); cmpf(olt, f, nan) = 0; cmpf(une, nan, f) = 1; cmpf(oeq, f, f)
cmpf(olt, sitofp(x, f32), -2.5) = cmpi(sle, x, -3); cmpf(uge, uitofp(x, f32), 200.0) = cmpi(uge, x, -56)
cmpf(oge, sitofp(x, f32), 2.5) = cmpi(sgt, x, 2); cmpf(oeq, sitofp(x, f32), 0.5) = 0; cmpf(olt, uitofp(x, f32), inf) = 1
cmpf(ord, sitofp(x, f32), 1.0) = 1; cmpf(oeq, sitofp(w, f32), 16777216.0); cmpf(ole, uitofp(x, f32), -0.5) = 0
select(1, x, y) = x; select(0, x, y) = y; select(c, x, x) = x; select(cmpi(eq, x, y), x, y) = y
select(cmpi(ne, x, y), y, x) = y; select(xori(c, 1), x, y) = select(c, y, x); select(c, 1, 0) = extui(c, i8)
select(c, select(c, x, y), z) = select(c, x, z); select(c, x, select(c, y, z)) = select(c, x, z)
select(c, 0, 1) = extui(xori(c, 1), i8); select(c, 2, -1); select(c, d, 0); select(cmpf(oeq, f, g), f, g)
select(cmpi(sge, x, y), x, y) = maxsi(x, y); select(cmpi(ugt, x, y), y, x) = minui(x, y)
"""
FLOATS = """
negf(negf(f)) = f; addf(f, -0.0) = f; addf(f, 0.0); subf(f, 0.0) = f; subf(f, -0.0); subf(f, f); mulf(1.0, f) = f
mulf(f, 0.0); divf(f, 1.0) = f; divf(negf(f), negf(g)) = divf(f, g); addf(addf(f, 1.0), 2.0); minnumf(f, f) = f
maximumf(f, ninf) = f; minimumf(f, inf) = f; maxnumf(f, nan) = f; maxnumf(f, inf); maximumf(0.0, -0.0) = 0.0
minimumf(0.0, -0.0) = -0.0; remf(-7.5, 2.0) = -1.5; sqrt(2.25) = 1.5; sqrt(-1.0); absf(negf(f)) = absf(f)
floor(ceil(f)) = ceil(f); powf(f, 1.0) = f
"""


def cases(table):
    return [case.strip() for case in table.replace("\n", ";").split(";") if case.strip()]


def returned(module):
    return expression_of(module.walk(func.Return)[0].operands[0])


@pytest.mark.parametrize("shape", ["", "16x"], ids=["scalar", "tensor"])
@pytest.mark.parametrize("case", cases(INTEGERS + CASTS + COMPARISONS + FLOATS))
def test_identity(case, shape):
    before, _, after = case.partition(" = ")
    text = program(before, shape)
    module = canonical(text)
    assert returned(module) == (after or before)
    compare(text, module, trials=12 if "nsw" in case else 5)


@pytest.mark.parametrize("case", cases("divsi(-128, -1); remui(1, 0); shli(1, 8); addi(127, 1, nsw); ipowi(0, -1)"))
def test_what_has_no_value_is_not_folded(case):
    assert returned(canonical(program(case))) == case


def test_poison_spreads():
    assert returned(canonical(program("extsi(addi(x, poison), i32)"))) == "poison"


@pytest.mark.parametrize("case", cases("subi(x, x); cmpi(eq, x, x); subi(subi(x, y), x)"))
def test_no_constant_is_made_for_an_unknown_shape(case):
    assert returned(canonical(program(case, "?x"))) == case


def test_a_float_that_only_rounds_to_one_is_not_neutral():
    almost_one = "0x3FFF0000000000000000000000000001"
    text = f"""func.func @main(%x: f128) -> f128 {{
      %k = arith.constant {almost_one} : f128
      %floor = math.ceil %k : f128
      %a = arith.mulf %x, %k : f128
      %b = arith.mulf %a, %floor : f128
      return %b : f128
    }}"""
    assert str(canonical(text)).count("arith.mulf") == 2


@pytest.mark.parametrize("type", ["i1", "i8", "index"])
@pytest.mark.parametrize("op", ["addui_extended", "mulsi_extended", "mului_extended"])
def test_extended_ops(op, type):
    high = "i1" if op == "addui_extended" else type
    types = f"{type}, i1" if op == "addui_extended" else type
    text = f"""func.func @main(%x: {type}, %y: {type}) -> ({type}, {high}, {type}, {high}, {type}) {{
      %zero = arith.constant 0 : {type}
      %one = arith.constant 1 : {type}
      %a:2 = arith.{op} %zero, %x : {types}
      %b:2 = arith.{op} %x, %one : {types}
      %c:2 = arith.{op} %x, %y : {types}
      return %a#0, %a#1, %b#0, %b#1, %c#0 : {type}, {high}, {type}, {high}, {type}
    }}"""
    module = canonical(text)
    by_one_stays = op == "addui_extended" or (op == "mulsi_extended" and type != "i8")
    assert str(module).count(op) == by_one_stays
    compare(text, module)


def test_calls_and_conversions():
    module = canonical("""
    func.func @main(%x: i32) -> i32 {
      %f = func.constant @double : (i32) -> i32
      %there = builtin.unrealized_conversion_cast %x : i32 to f32
      %back = builtin.unrealized_conversion_cast %there : f32 to i32
      %unused = func.call_indirect %f(%x) : (i32) -> i32
      %r = func.call_indirect %f(%back) : (i32) -> i32
      return %r : i32
    }
    func.func private @double(%x: i32) -> i32 {
      %r = arith.addi %x, %x : i32
      return %r : i32
    }""")
    main, double = module.walk(func.Func)
    assert [op.name for op in main.walk()] == ["func.call", "func.call", "func.return"]
    assert main.walk(func.Call)[0].function == double
    assert (main.is_public, double.is_public, double.is_private) == (True, False, True)
    assert run(module, 21) == [42]


BINARY = "addi subi muli andi ori xori maxsi minsi maxui minui addi subi shli shrsi shrui".split()  # noqa: SIM905


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "y", "x", "extsi(p, i8)", "extui(p, i8)", "extui(c, i8)"])
    operands = [random_expression(rng, rng.randrange(depth)), random_expression(rng, depth - 1)]
    if rng.random() < 0.5:
        operands[0] = str(rng.choice([0, 1, -1, 2, 4, 100, 127, -128]))
    rng.shuffle(operands)
    pair, name = ", ".join(operands), rng.choice(BINARY)
    if rng.random() < 0.2:
        return f"select(cmpi({rng.choice(['eq', 'ne', 'slt', 'sge', 'ule', 'ugt'])}, {pair}), {pair})"
    return f"{name}({pair}{rng.choice(['', ', nsw', ', nuw']) if name in ('addi', 'subi', 'muli', 'shli') else ''})"


def test_random_expressions_keep_their_value():
    rng, compared = random.Random(0), 0
    for _ in range(200):
        text = program(random_expression(rng, 3), "64x")
        try:
            compare(text, canonical(text), trials=3)
        except CannotRun:  # All poison.
            continue
        compared += 1
    assert compared > 150
