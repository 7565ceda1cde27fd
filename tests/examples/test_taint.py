from pathlib import Path

import pytest

from rewright.testing import returned_facts
from support.examples import load_example

load_example("taint")
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_is_short_and_finds_the_leak():
    assert len((EXAMPLES / "taint.py").read_text().splitlines()) < 40
    assert returned_facts((EXAMPLES / "taint.mlir").read_text(), "taint") == ["clean", "tainted"]


BODIES = {
    "if": "%r = scf.if %c -> i32 { scf.yield %one : i32 } else { scf.yield %two : i32 }",
    "for": """%r = scf.for %i = %one to %x step %one iter_args(%a = %one) -> i32 : i32 {
        %b = arith.addi %a, %two : i32  scf.yield %b : i32 }""",
    "while": """%r = scf.while (%a = %one) : (i32) -> i32 { %more = arith.cmpi slt, %a, %x : i32
        scf.condition(%more) %a : i32 } do { ^bb0(%a: i32): %b = arith.addi %a, %one : i32  scf.yield %b : i32 }""",
    "diamond": """cf.cond_br %c, ^a, ^b  ^a: cf.br ^far  ^far: cf.br ^end(%one : i32)  ^b: cf.br ^end(%two : i32)
        ^end(%r: i32):""",
    "nested": """cf.cond_br %c, ^a, ^end(%one : i32)  ^a: cf.cond_br %clean, ^b, ^d
        ^b: cf.br ^end(%two : i32)  ^d: cf.br ^end(%one : i32)  ^end(%r: i32):""",
    "blocks": """cf.br ^head(%one : i32)  ^head(%r: i32): %more = arith.cmpi slt, %r, %x : i32
        cf.cond_br %more, ^body, ^end  ^body: %b = arith.addi %r, %one : i32  cf.br ^head(%b : i32)  ^end:""",
    "exits": """%r = scf.execute_region -> i32 { cf.cond_br %c, ^a, ^b  ^a: scf.yield %one : i32
        ^b: scf.yield %two : i32 }""",
    "returns": "%r = call @choose(%c) : (i1) -> i32",
}


@pytest.mark.parametrize("source", ["%input", "%two"])
@pytest.mark.parametrize("shape", BODIES)
def test_a_condition_taints_what_it_chooses_and_nothing_after(shape, source):
    text = f"""
    func.func private @choose(%c: i1) -> i32 {{
      %one = arith.constant 1 : i32  %two = arith.constant 2 : i32
      cf.cond_br %c, ^a, ^b  ^a: return %one : i32  ^b: return %two : i32
    }}
    func.func @f(%input: i32) -> (i32, i32) {{
      %one = arith.constant 1 : i32  %two = arith.constant 2 : i32
      %x = arith.addi {source}, %two : i32
      %c = arith.cmpi eq, %x, %one : i32  %clean = arith.cmpi eq, %two, %one : i32
      {BODIES[shape]}
      cf.cond_br %clean, ^last(%one : i32), ^last(%two : i32)
    ^last(%after: i32):
      return %r, %after : i32, i32
    }}"""
    assert returned_facts(text, "taint") == ["tainted" if source == "%input" else "clean", "clean"]
