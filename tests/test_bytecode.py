"""MLIR's bytecode, in both directions."""

import random
import re
import subprocess
from pathlib import Path

import pytest

import rewright
from rewright.define import IntAttr, Pure, optional
from rewright.ir import DefinitionError, to_bytecode, to_text
from support import commands
from support.tools import need, run_tool

DATA = Path(__file__).parent / "data"
TEXT = (DATA / "bytecode" / "everything.mlir").read_text()
THEIRS = (DATA / "bytecode" / "everything.mlirbc").read_bytes()
LATER_TEXT = (DATA / "bytecode" / "later.mlir").read_text()
LATER = (DATA / "bytecode" / "later.mlirbc").read_bytes()
GENERIC = "--mlir-print-op-generic"


def mlir_opt(data, *flags):
    command = [need("mlir-opt-22"), "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=data, capture_output=True, check=True, timeout=60).stdout


def encoded(text, *flags):
    return mlir_opt(text.encode(), "--emit-bytecode", *flags)


def generic(data, **options):
    return to_text(rewright.parse(data, "<stdin>", allow_unregistered=True), generic=True, **options)


def test_what_mlir_wrote_is_the_program_of_its_text():
    assert generic(THEIRS) == generic(TEXT)
    for location in ['"condition"', 'fused<"why">["a.py":1:2 to :9, "b.py":1:2 to 3:4]', '"name"("c.py":7:0)']:
        assert f"loc({location})" in generic(THEIRS, locations=True)


@pytest.mark.parametrize("data", [TEXT, THEIRS], ids=["text", "bytecode"])
def test_own_bytecode_reads_back(data):
    written = to_bytecode(rewright.parse(data, "<stdin>"))
    assert generic(written) == generic(data)
    assert to_bytecode(rewright.parse(written)) == written


def test_mlir_reads_what_is_written_with_its_locations():
    flags = GENERIC, "--mlir-print-debuginfo"
    assert mlir_opt(to_bytecode(rewright.parse(THEIRS)), *flags) == mlir_opt(THEIRS, *flags)


@pytest.mark.parametrize("version", range(7))
def test_each_version_is_read(version):
    # Before version 5 there are no properties, and MLIR itself loses this flag.
    text = TEXT if version >= 5 else TEXT.replace(" disjoint ", " ")
    expected = generic(text) if version >= 5 else generic(text).replace("disjoint = false, ", "")
    assert generic(encoded(text, f"--emit-bytecode-version={version}")) == expected


def heir_encoded(text):
    command = [need("heir-opt"), "--emit-bytecode"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True, timeout=60).stdout


def test_what_a_later_release_wrote_is_the_program_of_its_text():
    assert generic(LATER) == generic(LATER_TEXT)
    assert "alignment(4) nontemporal(true)" in commands.opt(DATA / "bytecode" / "later.mlirbc").stdout


@pytest.mark.parametrize("dialect", ["affine", "cf", "func", "math", "memref", "scf", "secret", "tensor"])
def test_the_bytecode_of_heir_is_read(dialect):
    text = generic((DATA / "dialects" / f"{dialect}.mlir").read_text())
    assert generic(heir_encoded(text)) == generic(run_tool("heir-opt", text, GENERIC))


@pytest.mark.parametrize(
    "op",
    [
        '%0 = "arith.addf"(%x, %x) <{roundingmode = 1 : i32}> : (f32, f32) -> f32',
        '%0 = "math.fma"(%x, %x, %x) <{roundingmode = 1 : i32}> : (f32, f32, f32) -> f32',
        '"scf.parallel"(%i, %i, %i) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>, unsignedCmp}>'
        " ({ ^body(%j: index): scf.reduce }) : (index, index, index) -> ()",
    ],
)
@pytest.mark.parametrize("encode", [str, heir_encoded])
def test_a_later_property_that_changes_results_is_refused(op, encode):
    with pytest.raises(rewright.Error, match="which is not supported"):
        rewright.parse(encode(f"func.func @f(%x: f32, %i: index) {{ {op}\n return }}"))


@pytest.mark.parametrize(("position", "dialect"), [(0, "builtin"), (1, "func")])
def test_a_newer_version_of_a_dialect_is_refused(position, dialect):
    version = [found.end() - 1 for found in re.finditer(b"\x07\x03\x03", LATER)][position]
    with pytest.raises(rewright.Error, match=f"the dialect '{dialect}' has a version that is not known"):
        rewright.parse(LATER[:version] + b"\x05" + LATER[version + 1 :])


def test_the_orders_of_uses_are_skipped():
    text = """
    func.func @f(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
      %zero = arith.constant 0 : i32
      %low, %high = arith.mului_extended %a, %b : i32
      %0 = arith.muli %low, %a : i32
      %1 = arith.addi %low, %zero : i32
      %2 = arith.addi %a, %zero : i32
      %3 = arith.muli %1, %2 : i32
      return %0, %3, %1, %high : i32, i32, i32, i32
    }"""
    shuffled, plain = encoded(text, "--canonicalize"), run_tool("mlir-opt-22", text, "--canonicalize")
    assert generic(shuffled) == generic(plain)


@pytest.mark.parametrize("is_resource", [False, True])
def test_large_weights_stay_whole(is_resource):
    digits = random.Random(0).randbytes(100_000).hex().upper()
    value = "dense_resource<w>" if is_resource else f'dense<"0x{digits}">'
    text = f"module attributes {{t.w = {value} : tensor<25000xi32>}} {{}}"
    text += f'{{-# dialect_resources: {{builtin: {{w: "0x40000000{digits}"}}}} #-}}' * is_resource
    written = to_bytecode(rewright.parse(text))
    assert len(written) < 101_000 and generic(written) == generic(text)
    assert not is_resource or written.index(bytes.fromhex(digits)) % 64 == 0


def test_unknown_ops():
    text = '"t.a"() <{p = 1}> {q = #t.x<"y">} : () -> !t.z\n"t.b"() <[1]> : () -> ()'
    assert generic(encoded(text)) == generic(text)
    written = to_bytecode(rewright.parse(text, allow_unregistered=True))
    assert generic(written) == generic(text.replace("<{p = 1}> {", "{p = 1, "))
    with pytest.raises(rewright.Error, match=r"unknown op 't.a'"):
        rewright.parse(written)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("%0 = gpu.thread_id x", "properties of 'gpu.thread_id' cannot be decoded without its definition"),
        ('module attributes {t.a = #llvm.di_file<"a" in "b">} {}', "'llvm' has its own encoding for attribute"),
    ],
)
def test_what_cannot_be_decoded_is_refused(text, cause):
    with pytest.raises(rewright.Error, match=cause):
        generic(encoded(text))


@pytest.mark.parametrize("inner", ["distinct[0]<1>", "dense_resource<w> : tensor<1xi8>"])
def test_what_would_lose_its_identity_is_not_written(inner):
    with pytest.raises(rewright.Error, match="write text instead"):
        to_bytecode(rewright.parse(f"module attributes {{t.a = #t.b<{inner}>}} {{}}"))


def test_a_layout_must_name_each_attribute():
    class Partial(Pure, name="bytecode_test.partial"):
        first = IntAttr()
        second = optional(IntAttr())
        bytecode_properties = ("first",)

    with pytest.raises(Exception, match="must name each attribute once"):
        to_bytecode(rewright.parse('"bytecode_test.partial"() <{first = 1}> : () -> ()'))


def test_a_newer_version_is_refused():
    with pytest.raises(rewright.Error, match=r"^new.mlirbc: error: this bytecode has version 7, and the newest"):
        rewright.parse(THEIRS[:4] + b"\x0f" + THEIRS[5:], "new.mlirbc")


def test_every_cut_is_refused():
    for length in range(4, len(THEIRS)):
        with pytest.raises(rewright.Error, match="damaged or cut short at byte"):
            rewright.parse(THEIRS[:length])


def test_damage_gives_an_error_or_a_valid_module():
    rng, refused = random.Random(0), 0
    for original in [THEIRS, LATER, to_bytecode(rewright.parse(TEXT))] * 1000:
        data = bytearray(original)
        data[rng.randrange(4, len(data))] = rng.choice([0, 1, 3, 255, rng.randrange(256)])
        try:
            module = rewright.parse(bytes(data), allow_unregistered=True)
        except rewright.Error as error:
            assert not isinstance(error, DefinitionError)
            refused += 1
        else:
            assert to_text(module, locations=True)
    assert 1500 < refused < 3000


def test_a_small_file_cannot_stand_for_a_huge_one():
    aliases = "".join(f"#a{level + 1} = [#a{level}, #a{level}]\n" for level in range(40))
    with pytest.raises(rewright.Error, match="too large once its shared parts are expanded"):
        rewright.parse(encoded(f"#a0 = 1\n{aliases}module attributes {{t.a = #a40}} {{}}"))


def test_an_error_is_placed_at_the_location_of_its_op():
    text = 'func.func @f(%a: i32) { %b = arith.addi %a, %a : i32 loc("model.py":3:4)\n return }'
    with pytest.raises(rewright.Error, match=r"^model.py:3:4: error: 'arith.addf' op"):
        rewright.parse(to_bytecode(rewright.parse(text)).replace(b"addi", b"addf"))


def test_the_commands(tmp_path):
    named, flagged = tmp_path / "a.mlirbc", tmp_path / "b"
    commands.opt("-o", named, text=commands.PROGRAM)
    commands.rewright("optimize", named, "--emit-bytecode", "-o", flagged)
    assert named.read_bytes()[:4] == flagged.read_bytes()[:4] == b"ML\xefR"
    assert commands.opt(named, "--split-input-file").stdout == commands.opt(text=commands.PROGRAM).stdout
    assert commands.opt(flagged).stdout == commands.rewright("optimize", "-", text=commands.PROGRAM).stdout
    assert "!quant.uniform<u8:f32, 5.000000e-01:128>" in commands.opt(DATA / "bytecode" / "everything.mlirbc").stdout
    assert "one module" in commands.opt("--emit-bytecode", "--split-input-file", status=1).stderr
