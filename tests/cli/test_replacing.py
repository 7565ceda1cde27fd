"""A plugin may take the name of an op or a type from the dialects that give way."""

from pathlib import Path

import pytest

from support.commands import opt

MINE = """
    class Sum(Pure, name="index.add"):
        x = Operand(i32)
        y = Result(i32)
        syntax = "`mine` $x attr-dict"
    class Pack(Pure, name="tensor_ext.unpack"):
        x = Operand(i32)
        y = Result(i32)
        syntax = "`mine` $x attr-dict"
    class Token(DialectType, name="ml_program.token"):
        size = Parameter("integer")
    class Uniform(DialectType, name="quant.uniform"):
        size = Parameter("integer")
    @rule(canonical=True)
    def twice(op: Sum):
        return op.x.match(Sum).x
"""
TEXT = """func.func @f(%x: i32, %t: !ml_program.token<0x10>, %q: !quant.uniform<0x20>) -> (i32, index) {
  %a = index.add mine %x
  %b = index.add mine %a
  %c = tensor_ext.unpack mine %b
  %i = index.constant 3
  %j = index.mul %i, %i
  return %c, %j : i32, index }"""


@pytest.mark.parametrize("installed", [False, True], ids=["loaded", "installed"])
def test_a_plugin_keeps_its_names_and_the_rest_is_built_in(plugin, folder, installed):
    flag = plugin(MINE)
    if installed:
        Path("mine-1.0.dist-info").mkdir()
        Path("mine-1.0.dist-info/entry_points.txt").write_text("[rewright.plugins]\nmine = mine\n")
    output = opt("--canonicalize", *[flag] * (not installed), text=TEXT, env={"PYTHONPATH": str(folder)}).stdout
    assert "index.add" not in output and "tensor_ext.unpack mine %arg0" in output and "index.constant 9" in output
    assert "!ml_program.token<16>" in output and "!quant.uniform<32>" in output


@pytest.mark.parametrize("name", ["index.add", "arith.addi"], ids=["of a plugin", "that other built-ins use"])
def test_other_names_cannot_be_taken(plugin, name):
    flag = plugin(MINE + f'    class Again(Pure, name="{name}"): pass')
    assert f"the op '{name}' is defined twice" in opt(flag, text="", status=1).stderr
