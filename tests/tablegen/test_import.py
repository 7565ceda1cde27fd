"""`rewright import`, and the dialect that it writes."""

import os
import re
from pathlib import Path

import pytest

from support.commands import ROOT, opt, rewright
from support.tools import need_tablegen

DEPOT = Path(__file__).with_name("Depot.td")
ARGUMENTS = "%arg0: !shelf.box<3 of f32>, %arg1: index, %arg2: tensor<2xi8>, %arg3: !shelf.crate<oak ? 2>"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    need_tablegen()
    path = tmp_path_factory.mktemp("imported") / "depot.py"
    return path, rewright("import", DEPOT, "-I", ROOT / "examples", "-o", path).stderr


def run(imported, body, *flags, status=0):
    done = opt("--load", imported[0], *flags, text=f"func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}", status=status)
    return done.stderr if status else done.stdout


def test_custom_forms_round_trip(imported):
    lines = [
        "%0 = shelf.compare  lt(%arg0, %arg0) : <3 of f32>",
        "%1 = shelf.put left[%arg1, %arg1] at <row = 1, rank = 2>",
        "%2 = shelf.put right[] in %arg3 : !shelf.crate<oak ? 2> at <row = 0, rank = 0> care<dry|cold> times 2",
        "%3 = shelf.first %arg2 : tensor<2xi8>",
        "shelf.room {",
        "}",
        '%4 = "shelf.odd"() : () -> i32',
        '%5 = "shelf.weigh"(%arg0) : (!shelf.box<3 of f32>) -> f32',
    ]
    generic = run(imported, "\n".join(lines), "--mlir-print-op-generic")
    for spelling in ("pred = #shelf<order lt>", "howMany = 7 : i32", "side = 2 : i64", "(tensor<2xi8>) -> i8"):
        assert spelling in generic
    printed = opt("--load", imported[0], text=generic).stdout
    assert [line.strip() for line in printed.splitlines()[2 : 2 + len(lines)]] == lines


def test_full_spellings_are_read_too(imported):
    printed = run(imported, "%0 = shelf.compare #shelf<order gt> (%arg0, %arg0) : !shelf.box<3 of f32>")
    assert "shelf.compare  gt(%arg0, %arg0) : <3 of f32>" in printed


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ('%0 = "shelf.first"(%arg1) : (index) -> index', "operand 'all' must be"),
        ('%0 = "shelf.first"(%arg2) : (tensor<2xi8>) -> f32', "must have type i8"),
        ("%0 = shelf.compare #shelf<order up>(%arg0, %arg0) : <3 of f32>", "expected a case of 'shelf.order'"),
        ("%0 = shelf.put left[] in %arg1 : index at <row = 1, rank = 2>", "must be"),
        ("shelf.room { %0 = shelf.first %arg2 : tensor<2xi8> }", "%arg2"),
    ],
)
def test_constraints_are_verified(imported, body, complaint):
    assert complaint in run(imported, body, status=1).splitlines()[0]


def test_only_ops_known_to_be_harmless_are_removed(imported):
    kept = ["writes", "silent", "computed", "verified", "native", "picky : i32"]
    body = "\n".join(f"%{n} = shelf.{op}" for n, op in enumerate(["pure", "reads", "traps", *kept, *kept]))
    assert re.findall(r"= shelf\.(.*)", run(imported, body, "--canonicalize", "--cse")) == kept * 2
    assert 'class Traps(Reads, name="shelf.traps")' in imported[0].read_text()


def test_what_needs_cpp_is_listed(imported):
    listed = dict(re.findall(r"(?m)^\w+\.td:\d+: remark: '(.*?)' lacks (.*)", imported[1]))
    assert listed["shelf.odd"] == "its custom form (custom<Odd> is C++)"
    assert listed["shelf.verified"] == "its C++ verifier; its effects"
    assert "kept as text" in listed["!shelf.crate"]
    assert not listed.keys() & {"shelf.compare", "shelf.put", "shelf.pure", "shelf.room"}


def test_text_from_tablegen_stays_text(imported):
    assert "raise SystemExit(9)" in imported[0].read_text()
    line = 'shelf.class {optional = 1 : i32, verify = "a"}'
    assert line in run(imported, f"%0 = {line}")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [('include "gone.td"\n', "bad.td:1:9: error:"), ("def A : B;\n", "bad.td:1:9: error:"), ("def A;\n", "no op")],
)
def test_a_bad_file_leaves_the_output_alone(tmp_path, text, complaint):
    need_tablegen()
    (tmp_path / "bad.td").write_text(text)
    (tmp_path / "out.py").write_text("earlier")
    assert complaint in rewright("import", tmp_path / "bad.td", "-o", tmp_path / "out.py", status=1).stderr
    assert (tmp_path / "out.py").read_text() == "earlier"


def test_a_missing_program_is_named():
    assert "--tblgen" in rewright("import", DEPOT, "--tblgen", os.devnull, status=1).stderr
