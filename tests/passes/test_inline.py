import pytest

import rewright
from rewright.dialects import arith, func
from rewright.ir import Error, parse_attribute, to_text
from rewright.semantics import run
from support.control_programs import random_program
from support.refining import census, refined
from support.tools import run_tool

CALL = "(i32) -> i32"


def function(name, body, visibility="private"):
    return f"func.func {visibility} @{name}(%x: i32) -> i32 {{ {body} return %r : i32 }}\n"


def calling(name, callee, visibility="private"):
    return function(name, f"%y = call @{callee}(%x) : {CALL}  %r = arith.xori %y, %x : i32", visibility)


SQUARE = function("square", '%r = arith.muli %x, %x : i32 loc("square":1:1)')
ABSOLUTE = function(
    "absolute",
    """%zero = arith.constant 0 : i32
    %negative = arith.cmpi slt, %x, %zero : i32
    cf.cond_br %negative, ^negate, ^keep
    ^keep: return %x : i32
    ^negate: %r = arith.subi %zero, %x : i32""",
)


def inlined(text, options=""):
    """The module, the callees that are left in it, and the remarks."""
    module = rewright.parse(text)
    remarks = rewright.optimize(module, f"inline{options}")
    main = rewright.parse(str(module)).lookup("main")
    for seed in range(4):
        assert run(main, seed=seed) == run(text, seed=seed)
    return module, [call.callee for call in module.walk(func.Call)], "\n".join(map(str, remarks))


def test_calls_go_and_leave_their_locations():
    middle = function("middle", f'%r = call @square(%x) : {CALL} loc("middle":2:2)')
    main = function("main", f'%r = call @middle(%x) : {CALL} loc("main":3:3)', "")
    module, left, _ = inlined(SQUARE + middle + main + "func.func private @declared()")
    assert not left
    assert [op.sym_name for op in module.walk(func.Func)] == ["main", "declared"]
    text = to_text(module, locations=True, local_scope=True)
    assert 'loc(callsite("square":1:1 at callsite("middle":2:2 at "main":3:3)))' in text


def test_several_blocks_go_only_where_a_region_can_hold_them():
    body = f"""%a = call @absolute(%x) : {CALL}
    %b = scf.execute_region -> i32 {{ %c = func.call @absolute(%a) : {CALL}  scf.yield %c : i32 }}
    %r = affine.for %i = 0 to 2 iter_args(%t = %b) -> i32 {{
      %d = func.call @absolute(%t) : {CALL}
      affine.yield %d : i32
    }}"""
    module, left, remarks = inlined(ABSOLUTE + function("main", body, ""), "{default-pipeline=}")
    assert left == ["absolute"]
    assert "@absolute is not inlined: it has several blocks, and 'affine.for' can hold only one" in remarks
    run_tool("mlir-opt-22", str(module))


def test_recursive_functions_stay_but_take_in_their_other_callees():
    def countdown(name, callee):
        return function(
            name,
            f"""%one = arith.constant 1 : i32
            %more = arith.cmpi ugt, %x, %one : i32
            %r = scf.if %more -> i32 {{
              %half = arith.shrui %x, %one : i32
              %y = func.call @{callee}(%half) : {CALL}
              %z = func.call @square(%y) : {CALL}
              scf.yield %z : i32
            }} else {{ scf.yield %x : i32 }}""",
        )

    main = function("main", f"%y = call @a(%x) : {CALL}  %r = call @own(%y) : {CALL}", "")
    cycles = countdown("a", "b") + countdown("b", "c") + countdown("c", "a") + countdown("own", "own")
    _, left, remarks = inlined(SQUARE + cycles + main)
    assert left == ["b", "c", "a", "own", "a", "own"]
    assert "it is recursive" in remarks


def test_no_inline_is_respected_and_an_address_keeps_a_function():
    stubborn = function("stubborn", "%r = arith.addi %x, %x : i32").replace("i32 {", "i32 attributes {no_inline} {")
    body = f"""%a = call @stubborn(%x) : {CALL}
    %b = call @square(%a) {{no_inline}} : {CALL}
    %r = call @absolute(%b) {{note = @absolute}} : {CALL}"""
    exported = f"func.func @address() -> ({CALL}) {{ %f = constant @absolute : {CALL}  return %f : {CALL} }}"
    module, left, _ = inlined(SQUARE + ABSOLUTE + stubborn + function("main", body, "") + exported)
    assert left == ["stubborn", "square"]
    assert module.lookup("absolute")


@pytest.mark.parametrize(
    ("limit", "argument", "is_inlined"),
    [
        ("arith.andi %n, %three : index", "%outer", True),
        ("arith.andi %n, %three : index", "%i", False),
        ("index.remu %n, %three", "%outer", False),
        ("arith.index_castui %small : i2 to index", "%outer", False),
    ],
)
def test_affine_symbols_stay_valid(limit, argument, is_inlined):
    text = f"""func.func private @power(%x: i32, %n: index, %small: i2) -> i32 {{
      %three = arith.constant 3 : index
      %limit = {limit}
      %r = affine.for %j = 0 to %limit iter_args(%t = %x) -> i32 {{
        %s = arith.muli %t, %x : i32
        affine.yield %s : i32
      }}
      return %r : i32
    }}
    func.func @main(%x: i32, %outer: index, %small: i2) -> i32 {{
      %r = affine.for %i = 0 to 3 iter_args(%t = %x) -> i32 {{
        %s = func.call @power(%t, {argument}, %small) : (i32, index, i2) -> i32
        affine.yield %s : i32
      }}
      return %r : i32
    }}"""
    module, left, _ = inlined(text)
    assert (not left) == is_inlined
    run_tool("mlir-opt-22", str(module))


def test_a_long_chain_of_calls_is_copied_once():
    count = 12_000
    chain = "".join(calling(f"f{n}", f"f{n + 1}" if n < count else "square") for n in range(count + 1))
    module = rewright.parse(SQUARE + chain + calling("main", "f0", ""))
    rewright.optimize(module, "inline{default-pipeline=}")
    assert census(module) == {"func.func": 1, "arith.muli": 1, "arith.xori": count + 2, "func.return": 1}
    (innermost,) = module.walk(arith.MulI)
    assert parse_attribute(str(innermost.location)) == innermost.location


def test_calls_that_double_at_each_level_stop_at_the_limit():
    def twice(name, callee, visibility="private"):
        return function(name, f"%y = call @{callee}(%x) : {CALL}  %r = call @{callee}(%y) : {CALL}", visibility)

    levels = "".join(twice(f"f{n}", f"f{n - 1}" if n else "square") for n in range(60))
    module = rewright.parse(SQUARE + levels + twice("main", "f59", ""))
    assert "max-ops" in "".join(map(str, rewright.optimize(module, "inline{max-ops=500}")))
    assert len(module.walk()) < 5000


@pytest.mark.parametrize("seed", range(100, 106))
def test_random_programs_keep_their_results(seed):
    assert "bump" not in {call.callee for call in refined(random_program(seed), "inline").walk(func.Call)}


def test_another_pipeline_is_refused():
    with pytest.raises(Error, match="'canonicalize' or empty, not 'cse'"):
        rewright.optimize(rewright.parse(SQUARE), "inline{default-pipeline=cse}")
