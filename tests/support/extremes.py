"""Programs at the limits, and processes under caps on time and memory."""

import resource

CPU_SECONDS = 60
ADDRESS_SPACE = 4 << 30
CAPPED = {
    "preexec_fn": lambda: [
        resource.setrlimit(limit, (cap, cap))
        for limit, cap in ((resource.RLIMIT_CPU, CPU_SECONDS), (resource.RLIMIT_AS, ADDRESS_SPACE))
    ],
    # OpenBLAS reserves address space for each core.
    "env": {"OPENBLAS_NUM_THREADS": "1"},
}


def _function(body, signature="(%x: i32, %p: i1, %n: index) -> i32"):
    return f"func.func @main{signature} {{\n{body}\n}}\n"


def _nest(depth, opening, closing):
    core = f"%r{depth} = arith.muli %x, %x : i32\n"
    down = "".join(f"%r{i} = {opening.replace('#', str(i))} {{\n" for i in range(depth))
    up = "".join(closing.replace("#", f"%r{i + 1}") + "\n" for i in reversed(range(depth)))
    return _function(
        f"%one = arith.constant 1 : index\n%zero = arith.constant 0 : index\n{down}{core}{up}return %r0 : i32"
    )


def conditionals(depth):
    return _nest(depth, "scf.if %p -> i32", "scf.yield # : i32\n} else {\nscf.yield %x : i32\n}")


def loops(depth):
    return _nest(depth, "scf.for %i# = %zero to %n step %one iter_args(%a# = %x) -> i32", "scf.yield # : i32\n}")


def affine_loops(depth):
    return _nest(depth, "affine.for %i# = 0 to 1 iter_args(%a# = %x) -> i32", "affine.yield # : i32\n}")


def modules(depth):
    return "module {\n" * depth + "}\n" * depth + _function("return %x : i32")


def _annotated(attribute):
    return _function(f"%y = arith.muli %x, %x {{test.deep = {attribute}}} : i32\nreturn %y : i32")


def types(depth):
    return _annotated("tuple<" * depth + "i32" + ">" * depth)


def arrays(depth):
    return _annotated("[" * depth + "1" + "]" * depth)


def dictionaries(depth):
    return _annotated("{a = " * depth + "1" + "}" * depth)


def affine_expressions(depth):
    expression = (
        "(" * depth + "i" + "".join((" * 3 + 1)", " floordiv 2)", " + i)")[level % 3] for level in range(depth))
    )
    return _function(
        f"%a = affine.apply affine_map<(i) -> ({expression})>(%n)\n"
        "%y = arith.index_cast %a : index to i32\nreturn %y : i32"
    )


DEEP = [conditionals, loops, affine_loops, modules, types, arrays, dictionaries, affine_expressions]


def huge_splats():
    vector, tensor = "vector<100000x100000x1000xi32>", "tensor<1000000x1000000x1000xi32>"
    return _function(
        f"""%c7 = arith.constant 7 : i32
%i = arith.constant 5 : index
%v = arith.constant dense<3> : {vector}
%t = arith.constant dense<3> : {tensor}
%inserted = vector.insert %c7, %v[1, 2, 3] : i32 into {vector}
%written = tensor.insert %c7 into %t[%i, %i, %i] : {tensor}
%square = arith.muli %v, %v : {vector}
%turned = vector.transpose %square, [1, 0, 2] : {vector} to {vector}
%spread = tensor.splat %c7 : {tensor}
%sum = arith.addi %t, %spread : {tensor}
%element = tensor.extract %sum[%i, %i, %i] : {tensor}
return %inserted, %written, %turned, %element : {vector}, {tensor}, {vector}, i32""",
        f"() -> ({vector}, {tensor}, {vector}, i32)",
    )


def wide_integers(width):
    type = f"i{width}"
    ops = ["arith.shli", "arith.muli", "arith.divui", "arith.remsi", "arith.shrui", "math.ipowi", "arith.andi"]
    lines = [f"%a = arith.constant -3 : {type}", f"%b = arith.constant {width - 2} : {type}"]
    for source in "ax":
        lines += [f"%{source}{i} = {op} %{source}{i - 1 if i else ''}, %b : {type}" for i, op in enumerate(ops)]
    lines += [f"%y = arith.muli %a6, %x6 : {type}", f"%z = arith.divui %y, %a : {type}", f"return %z : {type}"]
    return _function("\n".join(lines), f"(%x: {type}) -> {type}")
