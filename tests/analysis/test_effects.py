"""Effects, speculation and aliasing, as staged code and plain Python see them."""

import pytest

import rewright
from rewright.analyses import Aliases
from rewright.define import can_speculate, effects_of
from rewright.dialects import func
from rewright.rewrite import run_staged

M, T = "memref<4xi32>", "tensor<4xi32>"
TYPES = {"a": M, "b": M, "t": T, "u": "tensor<?xi32>", "x": "i32", "i": "index", "c": "i1", "v": "vector<4xi32>"}
TYPES |= {"w": "memref<4xi32, strided<[?]>>", "any": "memref<*xi32>", "all": "tensor<*xi32>"}
CONSTANTS = {"zero": "0 : index", "four": "4 : index", "two": "2 : i32", "minus": "-1 : i32", "yes": "true"}
CONSTANTS |= {"wide": "4294967296 : index", "lanes": "dense<[1, 2, 0, 4]> : vector<4xi32>"}


def function(lines):
    arguments = ", ".join(f"%{name}: {type}" for name, type in TYPES.items())
    constants = "\n".join(f"%{name} = arith.constant {value}" for name, value in CONSTANTS.items())
    globals = f"memref.global @g : {M}\nmemref.global @h : {M}\nfunc.func private @call({M}) -> {M}"
    text = f"func.func @f({arguments}) {{\n{constants}\n{lines}\nreturn\n}}\n{globals}"
    return rewright.parse(text, allow_unregistered=True).walk(func.Func)[0]


def last_op(lines):
    return function(lines).body.blocks[-1].terminator.previous


def both_ways(question, *arguments):
    answer = question(*arguments)
    assert run_staged(question, *arguments) == answer
    return answer


ANYTHING = "read write allocate free visible"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%r = arith.divsi %x, %x : i32", ""),
        (f"%r = affine.load %a[0] : {M}", "read:a"),
        (f"memref.copy %a, %b : {M} to {M}", "read:a write:b"),
        (f"memref.dealloc %a : {M}", "free:a"),
        (f"%r = memref.realloc %a : {M} to memref<8xi32>", "read:a free:a allocate:r"),
        (f"%r = bufferization.clone %a : {M} to {M}", "read:a allocate:r"),
        (f"%r = bufferization.to_buffer %t : {T} to {M}", "allocate"),
        (f"linalg.fill ins(%x : i32) outs(%a : {M})", "write:a"),
        (f"linalg.add ins(%a, %a : {M}, {M}) outs(%b : {M})", "read:a read:a write:b"),
        (f"%r = linalg.fill ins(%x : i32) outs(%t : {T}) -> {T}", ""),
        (f"vector.transfer_write %v, %b[%i] : vector<4xi32>, {M}", "write:b"),
        (f"scf.if %c {{ vector.store %v, %b[%i] : {M}, vector<4xi32> }}", "write:b"),
        (
            "bufferization.materialize_in_destination %all in writable %any : (tensor<*xi32>, memref<*xi32>) -> ()",
            "write:any",
        ),
        ('cf.assert %c, ""', "visible"),
        (f"%r = memref.atomic_rmw addi %x, %a[%i] : (i32, {M}) -> i32", ANYTHING),
        (f"%r = call @call(%a) : ({M}) -> {M}", ANYTHING),
        ('"unknown.op"() : () -> ()', ANYTHING),
    ],
)
def test_effects(line, expected):
    op = last_op(line)
    names = dict(zip(op.parent.body.arguments, TYPES)) | dict.fromkeys(op.results, "r")
    found = [f"{kind}:{names[buffer]}" if buffer else kind for kind, buffer in both_ways(effects_of, op)]
    assert " ".join(found) == expected
    assert op.is_pure == (not expected)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("arith.shli %x, %x : i32", True),
        ("arith.divsi %x, %two : i32", True),
        ("arith.divui %x, %minus : i32", True),
        ("arith.remsi %x, %minus : i32", False),
        ("arith.ceildivui %x, %x : i32", False),
        ("arith.divui %v, %lanes : vector<4xi32>", False),
        ("index.divs %i, %four", True),
        ("index.remu %i, %wide", False),
        ("math.ipowi %x, %minus : i32", False),
        ("affine.apply affine_map<(d0) -> (d0 mod 3)>(%i)", True),
        ("affine.min affine_map<()[s0] -> (1, 3 floordiv s0)>()[%i]", False),
        (f"tensor.extract %t[%zero] : {T}", True),
        (f"tensor.extract %t[%four] : {T}", False),
        ("tensor.extract %u[%zero] : tensor<?xi32>", False),
        ("tensor.dim %u, %zero : tensor<?xi32>", True),
        (f"memref.dim %a, %i : {M}", False),
        (f"tensor.cast %t : {T} to tensor<?xi32>", True),
        (f"tensor.cast %u : tensor<?xi32> to {T}", False),
        (f"tensor.extract_slice %t[1] [2] [2] : {T} to tensor<2xi32>", True),
        (f"tensor.extract_slice %t[%i] [2] [1] : {T} to tensor<2xi32>", False),
        (f"memref.cast %a : {M} to memref<?xi32, strided<[?], offset: ?>>", True),
        (f"memref.cast %w : memref<4xi32, strided<[?]>> to {M}", False),
        ("tensor.empty(%i) : tensor<?xi32>", False),
        (f"linalg.add ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}", True),
        (f"linalg.div ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}", False),
        (f"linalg.add ins(%t, %u : {T}, tensor<?xi32>) outs(%t : {T}) -> {T}", False),
        ("scf.if %yes -> i32 { scf.yield %x : i32 } else { scf.yield %two : i32 }", True),
        ("scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %two : i32 }", False),
        ("scf.for %k = %zero to %four step %four iter_args(%y = %x) -> i32 { scf.yield %y : i32 }", True),
        ("scf.for %k = %zero to %four step %i iter_args(%y = %x) -> i32 { scf.yield %y : i32 }", False),
        ("scf.while : () -> i32 { scf.condition(%yes) %x : i32 } do { ^bb0(%y: i32): scf.yield }", False),
        (f"memref.load %a[%zero] : {M}", False),
    ],
)
def test_speculation(op, expected):
    assert both_ways(can_speculate, last_op(f"%r = {op}")) == expected


def alias(op):
    aliases, (first, second) = Aliases(), op.operands
    assert aliases.alias(first, second) == aliases.alias(second, first)
    return aliases.alias(first, second)


NEW = "".join(f"%{name} = memref.alloc() : {M}\n" for name in "lmn")
G, H = f"%p = memref.get_global @g : {M}\n", f"%q = memref.get_global @h : {M}\n"
CALL = f"%p = call @call(%m) : ({M}) -> {M}\n"
SELECT = f"%s = arith.select %c, %m, %n : {M}\n"
LOOP = f"%p = scf.for %k = %zero to %i step %four iter_args(%y = %m) -> {M} {{ scf.yield %n : {M} }}"
BRANCH = f"cf.cond_br %c, ^next(%m : {M}), ^next(%a : {M})\n^next(%p: {M}):"
CHAIN = f"%s0 = arith.select %c, %m, %n : {M}\n" + "".join(
    f"%s{at + 1} = arith.select %c, %s{at}, %n : {M}\n" for at in range(100)
)


@pytest.mark.parametrize(
    ("lines", "pair", "expected"),
    [
        ("", "a b", "may"),
        ("", "m n", "no"),
        (CALL, "m a", "no"),
        (CALL, "p m", "may"),
        (CALL, "p n", "no"),
        (CALL, "p a", "may"),
        (G + H, "p q", "no"),
        (G + H.replace("@h", "@g"), "p q", "must"),
        (G, "p a", "may"),
        (G, "p m", "no"),
        (f"%p = memref.assume_alignment %m, 4 : {M}", "p m", "must"),
        (f"%p = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : {M} to {M}", "p m", "may"),
        (SELECT, "s m", "may"),
        (SELECT, "s l", "no"),
        (SELECT, "m n", "no"),
        (SELECT + CALL.replace("%m", "%s"), "p n", "may"),
        (LOOP, "p n", "may"),
        (LOOP, "p l", "no"),
        (BRANCH, "p b", "may"),
        (BRANCH, "p n", "no"),
        (CHAIN, "s100 m", "may"),
        (f"%box = memref.alloc() : memref<{M}>\nmemref.store %n, %box[] : memref<{M}>\n{CALL}", "p n", "may"),
        (f"%size = memref.dim %n, %zero : {M}\n{CALL}", "p n", "no"),
    ],
)
def test_aliasing(lines, pair, expected):
    first, second = pair.split()
    op = last_op(f"{NEW}{lines}\nmemref.copy %{first}, %{second} : {M} to {M}")
    assert both_ways(alias, op) == expected
