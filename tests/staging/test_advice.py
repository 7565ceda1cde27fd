"""A newcomer's mistakes are reported at their line, with the way out."""

import re

import pytest

import rewright
from rewright.rewrite import run_staged
from rewright.testing import rewritten

HEAD = """\
import collections.abc
import dataclasses
import enum
import math
import numpy as np
from rewright.define import DialectType, Lanes, Pure, Result
from rewright.dialects import arith
from rewright.ir import i8
from rewright.rewrite import define_pass, transfer
from rewright.staging import rule
TABLE = {1: 2}
ROOTS = (math.sqrt,)
@dataclasses.dataclass(frozen=True)
class Pair:
    left: object
    right: object
Side = enum.Enum("Side", "LEFT RIGHT")
"""
LINE = HEAD.count("\n") + 1
PROGRAM = "func.func @f(%x: i8) -> i8 { %y = arith.muli %x, %x : i8  return %y : i8 }"


def plugin(folder, text):
    path = folder / f"{folder.name}.py"
    path.write_text(HEAD + text)
    return rewright.load(path)


def with_line(folder, line):
    return plugin(folder, f"@rule\ndef mistaken(op: arith.MulI):\n    {line}\n").mistaken


@pytest.mark.parametrize(
    ("line", "way_out"),
    [
        ("np.log2(8)", "needs numpy.*@pattern"),
        ("np.ones(3)", "needs numpy.*@pattern"),
        ("op.rhs.literal.to_numpy()", "needs numpy.*@pattern"),
        ("math.gamma(8)", "write a helper"),
        ("hasattr(op, 'lhs')", "isinstance"),
        ("f'{1:n}'", "format 'n'"),
        ("'a'.encode()", "staged methods of str are capitalize"),
        ("text = f'{1}'; text.format()", "f-string"),
        ("[].sort(1)", "only the usual arguments"),
        ("'%d' % 1", "f-string"),
        ("round(1, 2, 3)", "only the usual arguments"),
        ("op.lhs + 1", "build an op"),
        ("lhs = op.lhs; lhs is op.rhs", "use `==`"),
        ("op.type is i8", "use `==`"),
        ("[x for x in {1, 2}]", "use `sorted`"),
        ("collections.Counter()", "use a dict"),
        ("collections.OrderedDict.fromkeys([])", "write a helper"),
        ("ROOTS[0](4)", "wrap it in a `lambda`"),
        ("op.name.encode()", "staged methods of str are capitalize"),
        ("op.name % 1", "f-string"),
        ("op.operands[0] + 1", "build an op"),
        ("1 + op.lhs", "build an op"),
        ("op.operands.append(op.lhs)", "staged methods of tuple are count"),
        ("op.operands[0] is op.operands[1]", "use `==`"),
        ("[user for user in op.result.users if user is not op]", "use `==`"),
        ("op.lhs.type is op.rhs.type", "use `==`"),
        ("op.lhs.typ", "did you mean 'type'"),
        ("inner = op.lhs.match(arith.AddI); inner.lsh", "did you mean 'lhs'"),
        ("[inner.lsh for inner in op.parent.walk(arith.AddI)]", "did you mean 'lhs'"),
        ("op.parent.regions[0].entry.opps", "did you mean 'ops'"),
        ("[x for x in {1, 2, 3} - {1}]", "use `sorted`"),
        ("Pair(1, rigth=2)", "takes no argument 'rigth'"),
        ("Pair(1, 2).rigth", "did you mean 'right'"),
        ("pair = Pair(1, 2); pair.left = 3", "make a new one"),
        ("Side.LEFTT", "did you mean 'LEFT'"),
        ("1 in Side", "use `isinstance`"),
        ("isinstance(op, collections.abc.Sequence)", "name the classes"),
        ("print(1, file=op)", "sys.stderr"),
        ("(lambda: TABLE)", "MappingProxyType"),
        ("TABLE[1]", "MappingProxyType"),
        ("import os", "top of the file"),
    ],
)
def test_when_it_is_loaded(tmp_path, line, way_out):
    with pytest.raises(rewright.Error, match=rf"py:{LINE + 2}: error: .*{way_out}"):
        with_line(tmp_path, line)


@pytest.mark.parametrize(
    ("line", "way_out"),
    [
        ("[op.name][0].encode()", "staged methods of str are capitalize"),
        ("[op.name][0] % 1", "f-string"),
        ("op.get('lhs') + 1", "build an op"),
        ("op.get('lhs') is op.rhs", "use `==`"),
        ("list(set(op.type.shape) | {1, 2})", "use `sorted`"),
        ("values = reversed(op.operands); op.rebuild(values)", "make a list"),
        ("op.get('lhs').typ", "did you mean 'type'"),
        ("op.lhs.op.lhs", "value.match"),
        ("x = y; y = 1", "'y' is read before it is assigned"),
    ],
)
def test_when_it_runs(tmp_path, line, way_out):
    mistaken = with_line(tmp_path, line)
    with pytest.raises(rewright.Error, match=rf"(?s){re.escape(way_out)}.*line {LINE + 2}, in mistaken"):
        rewritten(PROGRAM, mistaken)


@pytest.mark.parametrize(
    "line",
    [
        "[other.lhs for other in op.parent.walk() if isinstance(other, arith.MulI)]",
        "x = op.lhs; x = Pair(x, x); x.left",
        "[op.left for op in [Pair(1, 2)]], Side.LEFT.name, Side(1).value",
        "op.lhs.op is None, op.lhs.splat is op.rhs.splat",
    ],
)
def test_what_is_right_is_not_refused(tmp_path, line):
    assert rewright.run(rewritten(PROGRAM, with_line(tmp_path, line)), 3) == [9]


@pytest.mark.parametrize(
    ("text", "way_out"),
    [
        ("@transfer\ndef f(self, op: arith.AddI): pass", "has no `self`"),
        ("@define_pass\ndef f(scope): pass", "needs a name"),
        ("class T(DialectType, name='advice.t'):\n    def verify(): pass", "takes only `self`"),
    ],
)
def test_definitions(tmp_path, text, way_out):
    with pytest.raises(rewright.Error, match=way_out):
        plugin(tmp_path, text)


def test_a_meaning_that_fails_is_found(tmp_path):
    plugin(tmp_path, "class A(Pure, name='advice.a'):\n    result = Result(i8)\n    def meaning(self): return 1 // 0")
    with pytest.raises(rewright.Error, match=rf"ZeroDivisionError.*py:{LINE + 2}"):
        rewright.run('func.func @f() -> i8 { %x = "advice.a"() : () -> i8  return %x : i8 }')


def test_a_mended_plugin_can_be_loaded_again(tmp_path):
    with pytest.raises(rewright.Error, match="--eager"):
        with_line(tmp_path, "breakpoint()")
    assert rewright.run(rewritten(PROGRAM, with_line(tmp_path, "return None")), 3) == [9]


def after_branch(n):
    if n:
        x = None
    return x


def after_loop(n):
    for x in range(n):  # noqa: B007
        pass
    return x


def after_shortcut(n):
    _ = n and (x := 5)
    return x


@pytest.mark.parametrize("function", [after_branch, after_loop, after_shortcut])
def test_a_variable_is_read_only_where_python_could(function):
    assert run_staged(function, 2) == function(2)
    with pytest.raises(rewright.Error, match="'x' is read before it is assigned"):
        run_staged(function, 0)
