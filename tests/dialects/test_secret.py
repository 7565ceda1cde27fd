import pytest

import rewright
from rewright.dialects import secret
from rewright.dialects.secret.ops import plain_type
from rewright.ir import Error
from rewright.semantics import run
from support.refining import names, refined
from support.tools import run_tool

S = "!secret.secret<i32>"


def program(inputs):
    return f"""func.func @main(%x: {S}, %y: {S}, %k: i32) -> i32 {{
      %same = secret.cast %x : {S} to {S}
      %r:2 = secret.generic {inputs} {{
      ^body(%unused: i32, %a: i32, %plain: i32):
        %product = arith.muli %a, %plain : i32
        secret.yield %a, %product : i32, i32
      }} -> ({S} {{level = 1}}, {S} {{level = 2}})
      %clear = secret.reveal %r#1 : {S} -> i32
      return %clear : i32
    }}"""


def test_the_older_spelling_reads_as_the_same_op():
    old, new = program(f"ins(%y, %same, %k : {S}, {S}, i32)"), program(f"(%y: {S}, %same: {S}, %k: i32)")
    assert str(rewright.parse(old)) == str(rewright.parse(new))
    assert run(old, 6, 1, 7) == [42]


def test_a_generic_sheds_inputs_and_results_with_their_attributes():
    module = refined(program(f"(%y: {S} {{slot = 0}}, %same: {S} {{slot = 1}}, %k: i32)"))
    assert names(module) == "generic muli reveal"
    text = run_tool("heir-opt", str(module))
    assert f"secret.generic(%arg0: {S} {{slot = 1 : i64}}) {{" in text
    assert f"-> ({S} {{level = 2 : i64}})" in text


def test_flow_passes_secrets_to_plain_arguments():
    text = program(f"(%y: {S}, %same: {S}, %k: i32)")
    entering, leaving = rewright.parse(text).walk(secret.Generic)[0].flow()
    assert [plain_type(value.type) for value in entering.values] == [value.type for value in entering.receivers]
    assert [secret.Secret(value.type) for value in leaving.values] == [value.type for value in leaving.receivers]
    with pytest.raises(Error, match="has type i64 at position 0 of its body's arguments, but needs i32"):
        rewright.parse(text.replace("%unused: i32", "%unused: i64"))
