"""Integer kernels of the kinds that quantized inference and image processing use, each in several spellings.

A formula is a list of steps, `name = op operands`, in i32 unless a step ends in `: type`. An operand is a name, or a
number. `a`, `b` and `c` are the extended inputs, `acc` is the accumulator, and the last step gives the result.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence

_CLAMP = "; lo = maxsi y -128; hi = minsi lo 127"
_RESCALE = (
    "x = subi a -7; w = extsi x : i64; p = muli w {} : i64; s = addi p {} : i64; q = shrsi s {} : i64; y = trunci q"
)

MAPS = {
    "blend": ("ui", "p = muli a c; n = subi 255 c; q = muli b n; s = addi p q; t = addi s 128; y = shrui t 8"),
    "gray": ("ui", "p = muli a 77; q = muli b 150; r = muli c 29; s = addi p q; t = addi s r; y = shrui t 8"),
    "mean": ("ui", "s = addi a b; t = addi s 1; y = shrui t 1"),
    "third": ("ui", "s = addi a b; t = addi s c; y = divui t 3"),
    "saturate": ("si", "y = addi a b" + _CLAMP),
    "multiply": ("si", "p = muli a b; s = addi p 64; y = shrsi s 7" + _CLAMP),
    "threshold": ("ui", "d = subi a b; m = absi d; t = cmpi m 20; y = select t a c"),
    "hash": ("ui", "p = muli a 16777619; q = xori p b; s = shli q 3; y = addi s c"),
    "gain": ("ui", "p = muli a 45000; s = addi p 16384; q = shrui s 15; y = minui q 255"),
    "shift": ("ui", "k = andi b 7; p = shli a k; q = shrui p 3; y = minui q 255"),
    "rescale_short": ("si", _RESCALE.format(5 << 28, 1 << 30, 31) + _CLAMP),
    "rescale_medium": ("si", _RESCALE.format(23171 << 16, 1 << 30, 31) + _CLAMP),
    "rescale_high": ("si", _RESCALE.format(1518500249, 1 << 31, 32) + _CLAMP),
    "rescale_full": ("si", _RESCALE.format(1518500249, 1 << 30, 31) + _CLAMP),
}
"""How each extends its inputs, and its formula."""

SUMS = {
    "sum": ("ui", "y = addi acc a"),
    "max": ("si", "y = maxsi acc a"),
    "sad": ("ui", "d = subi a b; m = absi d; y = addi acc m"),
    "sad_select": ("ui", "t = cmpi a b; d = subi a b; n = subi b a; m = select t d n; y = addi acc m"),
    "sad_max": ("ui", "d = subi a b; n = subi 0 d; m = maxsi d n; y = addi acc m"),
    "dot": ("si", "p = muli a b; y = addi acc p"),
    "dot4": ("si", "u = shrsi a 4; v = shrsi b 4; p = muli u v; y = addi acc p"),
    "ssd": ("ui", "d = subi a b; p = muli d d; y = addi acc p"),
    "count": ("ui", "t = cmpi a b; n = select t 1 0; y = addi acc n"),
    "hamming": ("ui", "d = xori a b; n = ctpop d; y = addi acc n"),
}


def _steps(formula: str, shape: str) -> str:
    """The ops of a formula, on scalars or on vectors like `vector<32x{}>`. The result is `%y0`."""
    lines, types = [], dict.fromkeys(("a", "b", "c", "acc"), "i32")
    for step in formula.split("; "):
        words, _, element = step.partition(" : ")
        name, _, op, *operands = words.split()
        types[name], type = element or "i32", shape.format(element or "i32")
        for at, operand in enumerate(operands):
            if operand not in types:
                lines.append(
                    f"%{name}_{at} = arith.constant {operand if shape == '{}' else f'dense<{operand}>'} : {type}"
                )
        values = ", ".join(
            f"%{operand}" if operand in types else f"%{name}_{at}" for at, operand in enumerate(operands)
        )
        if op in ("extsi", "trunci"):
            type = f"{shape.format(types[operands[0]])} to {type}"
        elif op == "select":
            type = f"{shape.format('i1')}, {type}"
        spelled = {"absi": "math.absi", "ctpop": "math.ctpop", "cmpi": "arith.cmpi sgt,"}.get(op, f"arith.{op}")
        lines.append(f"%{name} = {spelled} {values} : {type}")
    return "\n".join(lines).replace(f"%{name} =", "%y0 =")


def _extended(kind: str, names: str, shape: str) -> str:
    return "\n".join(f"%{x} = arith.ext{kind} %{x}8 : {shape.format('i8')} to {shape.format('i32')}" for x in names)


def _function(inputs: Sequence[str], result: str, body: str) -> str:
    arguments = ", ".join(f"%{name}s: {type}" for name, type in zip("abc", inputs))
    numbers = "\n".join(f"%n{number} = arith.constant {number} : index" for number in (0, 1, 32, 64, 96, 128, 4096))
    return f"""func.func @kernel({arguments}) -> {result} {{
{numbers}\n%pad = arith.constant 0 : i8\n%zero = arith.constant 0 : i32\n{body}\nreturn %result : {result}\n}}"""


def _generic(name: str, maps: str, kinds: str, ins: dict[str, str], out: tuple[str, str], names: str, body: str) -> str:
    """`maps` is like `ik kj ij`, and `kinds` has the letter of each loop, in capitals for a reduction."""
    loops = ", ".join(kinds.lower())
    spelled = ", ".join(f"affine_map<({loops}) -> ({', '.join(indices)})>" for indices in maps.split())
    iterators = ", ".join('"reduction"' if kind.isupper() else '"parallel"' for kind in kinds)
    types = [*ins.values(), out[1]]
    arguments = ", ".join(f"%{x}: {type.rpartition('x')[2][:-1]}" for x, type in zip(names.split(), types))
    return f"""%{name} = linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{iterators}]}}
ins({", ".join(ins)} : {", ".join(ins.values())}) outs({out[0]} : {out[1]}) {{
^bb0({arguments}):\n{body}\n}} -> {out[1]}"""


def _zeros(type: str) -> str:
    return f"%blank = tensor.empty() : {type}\n%zeros = linalg.fill ins(%zero : i32) outs(%blank : {type}) -> {type}"


def _to_bytes(source: str, shape: str) -> str:
    """Scales a tensor of i32 down to the function's result."""
    loops = "ijkl"[: shape.count("x")]
    body = _steps("s = addi a 32; y = shrsi s 6" + _CLAMP, "{}").replace("%y0", "%clamped")
    body += "\n%low = arith.trunci %clamped : i32 to i8\nlinalg.yield %low : i8"
    result = f"tensor<{shape}i8>"
    scale = _generic("result", f"{loops} {loops}", loops, {source: f"tensor<{shape}i32>"}, ("%e", result), "a o", body)
    return f"%e = tensor.empty() : {result}\n{scale}"


def _maps(kind: str, formula: str) -> Iterator[tuple[str, str]]:
    type, wide = "tensor<4096xi8>", "vector<32x{}>"
    start, ins = f"%e = tensor.empty() : {type}\n", dict.fromkeys(("%as", "%bs", "%cs"), type)

    def core(shape: str) -> str:
        low = f"%low = arith.trunci %y0 : {shape.format('i32')} to {shape.format('i8')}"
        return f"{_extended(kind, 'abc', shape)}\n{_steps(formula, shape)}\n{low}"

    body = _generic("result", "i i i i", "i", ins, ("%e", type), "a8 b8 c8 o", core("{}") + "\nlinalg.yield %low : i8")
    yield "linalg", _function([type] * 3, type, start + body)
    moved = f"{{in_bounds = [true]}} : {type}, {wide.format('i8')}"
    reads = "\n".join(f"%{x}8 = vector.transfer_read %{x}s[%i], %pad {moved}" for x in "abc")
    body = f"""%result = scf.for %i = %n0 to %n4096 step %n32 iter_args(%o = %e) -> {type} {{\n{reads}\n{core(wide)}
%u = vector.transfer_write %low, %o[%i] {{in_bounds = [true]}} : {wide.format("i8")}, {type}
scf.yield %u : {type}\n}}"""
    yield "vector", _function([type] * 3, type, start + body)


def _in_rows(text: str) -> str:
    """A linalg op on 4,096 elements, over 256 rows of 16."""
    text = text.replace("4096xi8", "256x16xi8").replace("(i) -> (i)", "(i, j) -> (i, j)")
    return text.replace('["parallel"]', '["parallel", "parallel"]')


def _sums(kind: str, formula: str) -> Iterator[tuple[str, str]]:
    """Each reduces 96 rows or 128 columns."""
    type, columns, rows = "tensor<96x128xi8>", "tensor<128xi32>", "tensor<96xi32>"
    core, ins = f"{_extended(kind, 'ab', '{}')}\n{_steps(formula, '{}')}", {"%as": type, "%bs": type}
    for name, maps, kinds, out in (("down", "ij ij j", "Ij", columns), ("along", "ij ij i", "iJ", rows)):
        body = _generic("result", maps, kinds, ins, ("%zeros", out), "a8 b8 acc", core + "\nlinalg.yield %y0 : i32")
        yield f"linalg_{name}", _function([type] * 2, out, f"{_zeros(out)}\n{body}")
    reads = "\n".join(f"%{x}8 = tensor.extract %{x}s[%i, %j] : {type}" for x in "ab")
    body = f"""%e = tensor.empty() : {columns}
%result = affine.for %j = 0 to 128 iter_args(%o = %e) -> {columns} {{
%total = affine.for %i = 0 to 8 iter_args(%acc = %zero) -> i32 {{\n{reads}\n{core}\naffine.yield %y0 : i32\n}}
%u = tensor.insert %total into %o[%j] : {columns}\naffine.yield %u : {columns}\n}}"""
    yield "short", _function([type] * 2, columns, body)
    body = f"""%sums = memref.alloca() : memref<128xi32>
affine.for %j = 0 to 128 {{ affine.store %zero, %sums[%j] : memref<128xi32> }}
affine.for %i = 0 to 96 {{ affine.for %j = 0 to 128 {{\n{reads}\n%acc = affine.load %sums[%j] : memref<128xi32>\n{core}
affine.store %y0, %sums[%j] : memref<128xi32>\n}} }}
%result = tensor.generate {{\n^bb0(%j: index):\n%total = memref.load %sums[%j] : memref<128xi32>
tensor.yield %total : i32\n}} : {columns}"""
    yield "buffer", _function([type] * 2, columns, body)
    wide = "vector<32x{}>"
    moved = f"{{in_bounds = [true]}} : {type}, {wide.format('i8')}"
    reads = "\n".join(f"%{x}8 = vector.transfer_read %{x}s[%i, %j], %pad {moved}" for x in "ab")
    lanes, core = wide.format("i32"), f"{reads}\n{_extended(kind, 'ab', wide)}\n{_steps(formula, wide)}"
    body = f"""%e = tensor.empty() : {columns}\n%zeros = arith.constant dense<0> : {lanes}
%result = scf.for %j = %n0 to %n128 step %n32 iter_args(%o = %e) -> {columns} {{
%total = scf.for %i = %n0 to %n96 step %n1 iter_args(%acc = %zeros) -> {lanes} {{\n{core}\nscf.yield %y0 : {lanes}\n}}
%u = vector.transfer_write %total, %o[%j] {{in_bounds = [true]}} : {lanes}, {columns}\nscf.yield %u : {columns}\n}}"""
    yield "vector_down", _function([type] * 2, columns, body)
    head, _, last = core.rpartition("\n")
    op, term = last.split()[2].removeprefix("arith.").replace("addi", "add"), last.split()[4]
    body = f"""%e = tensor.empty() : {rows}
%result = scf.for %i = %n0 to %n96 step %n1 iter_args(%o = %e) -> {rows} {{
%total = scf.for %j = %n0 to %n128 step %n32 iter_args(%acc = %zero) -> i32 {{\n{head}
%y0 = vector.reduction <{op}>, {term}, %acc : {lanes} into i32\nscf.yield %y0 : i32\n}}
%u = tensor.insert %total into %o[%i] : {rows}\nscf.yield %u : {rows}\n}}"""
    yield "vector_along", _function([type] * 2, rows, body)


_LAYERS = {
    "matmul": ("matmul", "32x32x", "32x64x", "32x64x"),
    "matvec": ("matvec", "256x32x", "32x", "256x"),
    "conv": ("conv_2d_nhwc_hwcf", "1x18x18x4x", "3x3x4x16x", "1x16x16x16x"),
    "conv_fhwc": ("conv_2d_nhwc_fhwc", "1x10x10x16x", "8x1x1x16x", "1x10x10x8x"),
    "depthwise": ("depthwise_conv_2d_nhwc_hwc", "1x18x18x32x", "3x3x32x", "1x16x16x32x"),
    "filter": ("conv_2d", "66x130x", "3x3x", "64x128x"),
    "fir": ("conv_1d", "4110x", "15x", "4096x"),
    "pool_sum": ("pooling_nhwc_sum", "1x20x20x32x", "5x5x", "1x16x16x32x"),
    "pool_max": ("pooling_nchw_max", "1x8x34x66x", "3x3x", "1x8x32x64x"),
}


def _layer(op: str, input: str, window: str, output: str, largest: int) -> str:
    count, rng = math.prod(map(int, window.split("x")[:-1])), random.Random(0)
    weights = bytes(rng.randint(-largest, largest) % 256 for _ in range(count)).hex()
    sums = f"tensor<{output}i32>"
    body = f"""%w = arith.constant dense<"0x{weights}"> : tensor<{window}i8>\n{_zeros(sums)}
%sums = linalg.{op} ins(%as, %w : tensor<{input}i8>, tensor<{window}i8>) outs(%zeros : {sums}) -> {sums}"""
    return _function([f"tensor<{input}i8>"], f"tensor<{output}i8>", f"{body}\n{_to_bytes('%sums', output)}")


def kernels() -> Iterator[tuple[str, str]]:
    """Each name, with a function from tensors to a tensor."""
    for spellings, formulas in ((_maps, MAPS), (_sums, SUMS)):
        for name, (kind, formula) in formulas.items():
            yield from ((f"{name}.{spelling}", text) for spelling, text in spellings(kind, formula))
            if spellings is _maps:
                yield f"{name}.short_rows", _in_rows(dict(_maps(kind, formula))["linalg"])
    for name, (op, *shapes) in _LAYERS.items():
        yield f"{name}.small_weights", _layer(op, *shapes, 5)
        if not op.startswith("pooling"):
            yield f"{name}.any_weights", _layer(op, *shapes, 127)
