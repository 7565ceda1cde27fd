"""Programs that are large in different ways."""

from __future__ import annotations

from collections.abc import Iterable, Iterator


def _function(signature: str, lines: Iterable[str], name: str = "@main") -> str:
    return f"func.func {name}{signature} {{\n" + "\n".join(lines) + "\n}\n"


def _arithmetic(count: int) -> Iterator[str]:
    """Ten ops a round, with something in it for each scalar pass."""
    yield "%v0 = arith.extui %x : i8 to i32"
    for i in range(count // 10):
        yield f"""%zero{i} = arith.constant 0 : i32
%k{i} = arith.constant {i % 5000 + 1} : i32
%mask{i} = arith.constant 255 : i32
%wide{i} = arith.extui %x : i8 to i32
%same{i} = arith.addi %v{i}, %zero{i} : i32
%folds{i} = arith.andi %k{i}, %mask{i} : i32
%a{i} = arith.muli %same{i}, %wide{i} : i32
%b{i} = arith.muli %same{i}, %folds{i} : i32
%c{i} = arith.addi %a{i}, %b{i} : i32
%v{i + 1} = arith.andi %c{i}, %mask{i} : i32"""
    yield f"return %v{count // 10} : i32"


def many_functions(count: int) -> str:
    return "".join(_function("(%x: i8) -> i32", _arithmetic(100), f"@f{i}") for i in range(count // 100))


def one_function(count: int) -> str:
    return _function("(%x: i8) -> i32", _arithmetic(count))


def one_value(count: int) -> str:
    """`count` uses of one value, which a rule replaces."""
    start = ["%zero = arith.constant 0 : i32", "%hub = arith.addi %x, %zero : i32"]
    chain = (f"%v{i + 1} = arith.{('muli', 'xori', 'addi')[i % 3]} %v{i}, %hub : i32" for i in range(count))
    return _function("(%x: i32, %v0: i32) -> i32", [*start, *chain, f"return %v{count} : i32"])


def tiny_functions(count: int) -> str:
    """In chains of ten calls. Every other chain is dead."""

    def one(i: int) -> str:
        step = f"call @f{i + 1}(%x) : (i32) -> i32" if i % 10 < 9 else "arith.muli %x, %x : i32"
        name = f"private @f{i}" if i % 20 else f"@f{i}"
        return _function("(%x: i32) -> i32", [f"%y = {step}", "return %y : i32"], name)

    return "".join(map(one, range(count // 10 * 10)))


def many_blocks(count: int) -> str:
    """Blocks that merge, branches that fold, and early exits to one block."""

    def block(i: int) -> str:
        condition = ("%p", "%true", None)[i % 3]
        onward = f"^b{i + 1}(%w{i} : i32)"
        end = f"cf.cond_br {condition}, {onward}, ^exit(%v{i} : i32)" if condition else f"cf.br {onward}"
        return f"^b{i}(%v{i}: i32):\n%w{i} = arith.muli %v{i}, %x : i32\n{end}"

    start = ["%true = arith.constant true", "cf.br ^b0(%x : i32)"]
    end = [f"^b{count}(%last: i32):", "return %last : i32", "^exit(%early: i32):", "return %early : i32"]
    return _function("(%x: i32, %p: i1) -> i32", [*start, *map(block, range(count)), *end])


def wide_ops(count: int) -> str:
    """`count` arguments, operands, results, loop-carried values and attributes, on one op each."""

    def each(pattern: str) -> str:
        return ", ".join(pattern.format(i) for i in range(count))

    types = each("i32")
    main = [
        f"%r:{count} = call @pass_on({each('%x{}')}) {{{each('test.a{}')}}} : ({types}) -> ({types})",
        f"%s:{count} = scf.for %i = %n to %m step %n iter_args({each('%a{0} = %r#{0}')}) -> ({types}) {{",
        f"scf.yield {each('%a{}')} : {types}\n}}",
        f"cf.br ^next({each('%s#{}')} : {types})\n^next({each('%b{}: i32')}):",
        f"%t = tensor.from_elements {each('%b{}')} : tensor<{count}xi32>",
        f"return %t : tensor<{count}xi32>",
    ]
    callee = _function(f"({each('%x{}: i32')}) -> ({types})", [f"return {each('%x{}')} : {types}"], "private @pass_on")
    return callee + _function(f"({each('%x{}: i32')}, %n: index, %m: index) -> tensor<{count}xi32>", main)


def many_loops(count: int) -> str:
    def loop(i: int) -> str:
        return f"""%v{i + 1} = affine.for %i = 0 to 2 iter_args(%a = %v{i}) -> i32 {{
%j = affine.apply affine_map<(i) -> (i + {i % 7})>(%i)
%e = affine.load %m[%j] : memref<8xi32>
%b = arith.addi %a, %e : i32
affine.store %b, %m[%i] : memref<8xi32>
affine.yield %b : i32
}}"""

    loops = count // 6
    return _function("(%m: memref<8xi32>, %v0: i32) -> i32", [*map(loop, range(loops)), f"return %v{loops} : i32"])


def network(count: int) -> str:
    """Residual layers, with transposes that cancel and a chain of reductions."""
    t, row, one = "tensor<1x4x4xf32>", "tensor<1x1x4xf32>", "tensor<1x1x1xf32>"

    def layer(i: int) -> str:
        return f"""%a{i} = tosa.transpose %v{i} {{perms = array<i32: 0, 2, 1>}} : ({t}) -> {t}
%b{i} = tosa.clamp %a{i} {{min_val = 0.0 : f32, max_val = 6.0 : f32}} : ({t}) -> {t}
%c{i} = tosa.transpose %b{i} {{perms = array<i32: 0, 2, 1>}} : ({t}) -> {t}
%d{i} = tosa.matmul %c{i}, %w, %zero, %zero : ({t}, {t}, tensor<1xf32>, tensor<1xf32>) -> {t}
%e{i} = tosa.reduce_sum %d{i} {{axis = 1 : i32}} : ({t}) -> {row}
%f{i} = tosa.reduce_sum %e{i} {{axis = 2 : i32}} : ({row}) -> {one}
%g{i} = tosa.sub %d{i}, %f{i} : ({t}, {one}) -> {t}
%v{i + 1} = tosa.add %g{i}, %v{i} : ({t}, {t}) -> {t}"""

    zero = '%zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>'
    layers = count // 8
    return _function(f"(%v0: {t}, %w: {t}) -> {t}", [zero, *map(layer, range(layers)), f"return %v{layers} : {t}"])


def slots(count: int) -> str:
    """A stencil, written out for each slot."""
    length = count // 5
    t = f"tensor<{length}xi16>"

    def slot(i: int) -> str:
        return f"""%a{i} = tensor.extract %v0[%c{i}] : {t}
%b{i} = tensor.extract %v0[%c{(i + 1) % length}] : {t}
%s{i} = arith.addi %a{i}, %b{i} : i16
%v{i + 1} = tensor.insert %s{i} into %v{i}[%c{i}] : {t}"""

    constants = (f"%c{i} = arith.constant {i} : index" for i in range(length))
    return _function(f"(%v0: {t}) -> {t}", [*constants, *map(slot, range(length)), f"return %v{length} : {t}"])
