"""Valid input gives valid output, which mlir-opt reads in the form that is printed."""

import pytest

import rewright
from rewright.dialects import func
from rewright.ir import to_text, verify
from rewright.semantics import compare
from support.refining import census
from support.tools import run_tool

GENERAL = ["canonicalize", "cse", "sccp", "inline", "inline{default-pipeline=}", "symbol-dce", "full-loop-unroll"]
TOSA_VALIDATE = (
    "--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow",
    "--tosa-validate=strict-op-spec-alignment",
)


def after(text, pipeline):
    module = rewright.parse(text, allow_unregistered=True)
    rewright.optimize(module, pipeline)
    verify(module)
    return module


def accepted(text, *flags):
    """Holds the outputs of all general passes to mlir-opt."""
    outputs = [str(after(text, pipeline)) for pipeline in GENERAL]
    run_tool("mlir-opt-22", "// -----\n".join([text, *outputs]), "--split-input-file", *flags)


IN_UNKNOWN_OPS = {
    "isolated": """
        func.func @outer(%x: i32) -> i32 { %c = arith.constant 6 : i32  return %c : i32 }
        "llvm.func"() <{function_type = !llvm.func<i32 (i32)>, sym_name = "f"}> ({ ^bb0(%x: i32):
          %a = arith.constant 3 : i32  %b = arith.addi %a, %a : i32  %c = arith.muli %b, %x : i32
          "llvm.return"(%c) : (i32) -> () }) : () -> ()""",
    "affine scope": """
        "gpu.module"() <{sym_name = "kernels"}> ({
          "gpu.func"() <{function_type = (memref<?xf32>, index, f32) -> ()}> ({
          ^bb0(%m: memref<?xf32>, %n: index, %v: f32):
            affine.for %i = 0 to %n { affine.store %v, %m[%i + symbol(%n)] : memref<?xf32> }
            "gpu.return"() : () -> () }) {gpu.kernel, sym_name = "fill"} : () -> () }) : () -> ()""",
    "affine symbol": """
        func.func @f(%m: memref<?xf32>, %n: index, %v: f32) {
          affine.for %i = 0 to 4 {
            %k = "shape.add"(%n, %n) : (index, index) -> index
            affine.for %j = 0 to %k { affine.store %v, %m[%j] : memref<?xf32> } }
          return }""",
    "symbol table": """
        func.func private @helper(%x: i32) -> i32 { return %x : i32 }
        "gpu.module"() <{sym_name = "kernels"}> ({
          func.func private @helper(%x: f32) -> f32 { return %x : f32 }
          func.func @entry(%x: f32) -> f32 { %r = call @helper(%x) : (f32) -> f32  return %r : f32 } }) : () -> ()""",
    "distinct": """
        func.func @f() attributes {a.b = #llvm.access_group<id = distinct[0]<>>, a.c = distinct[1]<"x">} { return }""",
}


@pytest.mark.parametrize("kind", IN_UNKNOWN_OPS)
def test_nothing_is_assumed_of_another_dialect(kind):
    accepted(IN_UNKNOWN_OPS[kind])


def test_distinct_ids_inside_and_outside_unknown_text_stay_the_same_or_apart():
    text = 'module attributes {a.a = distinct[7]<>, a.b = #x.y<distinct[3]<>, "distinct[9]<", distinct[7]<>>} {}'
    assert 'a.a = distinct[0]<>, a.b = #x.y<distinct[1]<>, "distinct[9]<", distinct[0]<>>' in str(rewright.parse(text))


@pytest.mark.parametrize("pipeline", ["symbol-dce", "inline"])
@pytest.mark.parametrize(
    "user",
    [
        "func.func @main() attributes {a.b = #x.y<f = @kept>} { return }",
        'func.func @main() attributes {a.b = [#x.y<"@gone", @"kept">]} { return }',
        'func.func @main() { %0 = "x.y"() : () -> !x.ref<@kept>  return }',
        '"x.y"() ({ "x.named"() <{sym_name = "kept"}> : () -> ()  "x.use"() {f = @kept} : () -> () }) : () -> ()',
    ],
)
def test_a_symbol_that_may_be_meant_stays(user, pipeline):
    module = after("func.func private @kept() { return } func.func private @gone() { return }" + user, pipeline)
    assert module.lookup("kept") is not None
    assert module.lookup("gone") is None


def called(arguments, body, *constants):
    """A function that is called on constants, which only then reach its ops."""
    parameters = ", ".join(f"%{name}: {type}" for name, type in arguments.items())
    given = [f"%k{at} = arith.constant {constant}" for at, constant in enumerate(constants)]
    names = [*(f"%k{at}" for at in range(len(constants))), *(f"%{name}" for name in list(arguments)[len(constants) :])]
    return f"""func.func private @f({parameters}) {{ {body}  return }}
    func.func @main({parameters}) {{ {" ".join(given)}
      call @f({", ".join(names)}) : ({", ".join(arguments.values())}) -> ()  return }}"""


def used(op, type):
    return f'%r = {op}  "x.use"(%r) : ({type}) -> ()'


ZERO, ONE = "tensor<1xi32>", "dense<1> : tensor<1xi32>"
SPOILABLE = {
    "step": called(
        {"s": "index", "n": "index"},
        '%t = arith.muli %s, %s : index  scf.parallel (%i) = (%s) to (%n) step (%t) { "x.use"(%i) : (index) -> () }',
        "0 : index",
    ),
    **{
        f"tile {tile}": called(
            {"s": "index", "t": "tensor<8xf32>", "d": "tensor<?x?xf32>"},
            used(
                "linalg.pack %t inner_dims_pos = [0] inner_tiles = [%s] into %d : tensor<8xf32> -> tensor<?x?xf32>",
                "tensor<?x?xf32>",
            ),
            f"{tile} : index",
        )
        for tile in (0, 3)
    },
    "zero point": called(
        {"z": ZERO, "t": ZERO}, used(f"tosa.negate %t, %z, %z : ({ZERO}, {ZERO}, {ZERO}) -> {ZERO}", ZERO), ONE
    ),
    "shift": called(
        {"s": "tensor<1xi8>", "t": "tensor<f32>"},
        used("tosa.mul %t, %t, %s : (tensor<f32>, tensor<f32>, tensor<1xi8>) -> tensor<f32>", "tensor<f32>"),
        "dense<1> : tensor<1xi8>",
    ),
    "size of a reshape": """
        func.func @f(%t: tensor<?xf32>, %shape: tensor<2xindex>, %axis: index) {
          %c1 = arith.constant 1 : index
          %m = tensor.reshape %t(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
          affine.for %i = 0 to %axis {
            %a = tensor.dim %m, %c1 : tensor<?x?xf32>
            %b = tensor.dim %m, %axis : tensor<?x?xf32>
            affine.for %j = %a to %b { "x.use"(%j) : (index) -> () } }
          return }""",
    "counter as a symbol": """
        func.func @f(%n: index) {
          affine.for %i = 0 to %n {
            %r = affine.for %j = 0 to 1 iter_args(%a = %i) -> index {
              %s = affine.apply affine_map<()[s0] -> (s0 * s0 mod 7)>()[%a]
              %t = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%a]
              "x.use"(%s, %t) : (index, index) -> ()
              affine.yield %s : index } }
          return }""",
}


@pytest.mark.parametrize("kind", SPOILABLE)
def test_no_rewrite_spoils_an_operand(kind):
    accepted(SPOILABLE[kind], "--allow-unregistered-dialect")
    verify(after(SPOILABLE[kind], "inline{default-pipeline=},sccp"))


MEMORY = "memref<4x4xf32>"
UNREADABLE = {
    "memref.prefetch": '"memref.prefetch"(%m, %i, %i) <{isDataCache = true, isWrite = false, localityHint = 1 : i32}>'
    f" {{a.b}} : ({MEMORY}, index, index) -> ()",
    "memref.dma_start": f'"memref.dma_start"(%m, %i, %i, %m, %i, %i, %i, %m, %i, %i) {{a.b}}'
    f" : ({MEMORY}, index, index, {MEMORY}, index, index, index, {MEMORY}, index, index) -> ()",
    "affine.dma_wait": f'"affine.dma_wait"(%m, %i) {{a.b, tag_map = affine_map<() -> (0, 0)>}}'
    f" : ({MEMORY}, index) -> ()",
    "affine.load": f"%a = affine.load %m[%i, %j] : {MEMORY}  %b = affine.load %m[%p#0, %p#1] : {MEMORY}"
    f" %c = affine.load %m[%j, %i] : {MEMORY}",
    "affine.parallel": "affine.parallel (%x, %y) = (0, 0) to (%p#0, %p#1) {}",
    "cf.switch": "%k = arith.index_cast %i : index to i32  cf.switch %k : i32, [default: ^end(%p#1 : index)]"
    " ^end(%r: index):",
    "scf.reduce": 'scf.parallel (%x) = (%i) to (%i) step (%i) { "scf.reduce"() {a.b} : () -> () }',
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_op_is_generic_where_mlir_cannot_read_its_custom_form(name):
    module = rewright.parse(f"""func.func @f(%m: {MEMORY}, %i: index, %j: index) {{
        %p:2 = affine.delinearize_index %i into (4, 4) : index, index
        {UNREADABLE[name]}
        return }}""")
    assert str(module).count(f'"{name}"') == 1
    forms = [to_text(module, generic=generic) for generic in (False, True)]
    assert len({run_tool("mlir-opt-22", form, "--mlir-print-op-generic") for form in forms}) == 1


def test_a_unit_beside_tosa_enums_is_read_back():
    text = """func.func @f(%t: tensor<f32>) {
        %r = tosa.maximum %t, %t {a.b} : (tensor<f32>, tensor<f32>) -> tensor<f32>  return }"""
    assert "a.b" in run_tool("mlir-opt-22", str(rewright.parse(text)))


@pytest.mark.parametrize("writer", ["mlir-opt-22", "heir-opt"])
def test_booleans_pass_between_releases(writer):
    lanes = ", ".join("true" if at % 3 else "false" for at in range(104))
    text = f"module attributes {{a.b = dense<[{lanes}]> : tensor<104xi1>}} {{}}"
    theirs = run_tool(writer, text)
    assert str(rewright.parse(theirs)) == str(rewright.parse(text))
    assert run_tool(writer, str(rewright.parse(text))) == theirs


T = "tensor<2xf32>"
TWO = f'"tosa.const"() <{{values = dense<[1.0, 2.0]> : {T}}}> : () -> {T}'


def branches(depth, innermost):
    """Nested branches that pass their condition and a tensor inward."""
    c, x = f"%c{depth}", f"%x{depth}"
    if not depth:
        return innermost
    head = f"^bb0(%c{depth - 1}: tensor<i1>, %x{depth - 1}: {T}):"
    return f"""%r{depth} = "tosa.cond_if"({c}, {c}, {x}) ({{ {head} {branches(depth - 1, innermost)}
        tosa.yield %r{depth - 1} : {T} }}, {{ {head} tosa.yield %x{depth - 1} : {T} }})
        : (tensor<i1>, tensor<i1>, {T}) -> {T}"""


def branching(name, depth, innermost, first=""):
    header = f"func.func {name}(%c{depth}: tensor<i1>, %x{depth}: {T}) -> {T}"
    return f"{header} {{ {first} {branches(depth, innermost)} return %r{depth} : {T} }}"


def concat(name, parts, part, whole):
    types = ", ".join([f"tensor<{part}xf32>"] * len(parts))
    return f"{name} = tosa.concat {', '.join(parts)} {{axis = 0 : i32}} : ({types}) -> tensor<{whole}xf32>\n"


ADD_TWO = f"%k = {TWO}  %r0 = tosa.add %x0, %k : ({T}, {T}) -> {T}"
CONFORMANT = {
    "constants": branching("@main", 1, ADD_TWO, f"%outer = {TWO}  func.call @use(%outer) : ({T}) -> ()")
    + f"func.func private @use({T})",
    "nesting": branching("@main", 4, f"%r0 = func.call @deep(%c0, %x0) : (tensor<i1>, {T}) -> {T}")
    + branching("private @deep", 3, ADD_TWO),
    "lists": "func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>) -> tensor<80xf32> {"
    + concat("%a", ["%x"] * 40, 1, 40)
    + concat("%b", ["%y"] * 40, 1, 40)
    + concat("%r", ["%a", "%b"], 40, 80)
    + "return %r : tensor<80xf32> }",
}


@pytest.mark.parametrize("kind", CONFORMANT)
def test_tosa_stays_conformant(kind):
    accepted(CONFORMANT[kind], *TOSA_VALIDATE)


def scratch(size, sizes=""):
    type = f"memref<{size}xindex>"
    return f"""func.func private @scratch(%i: index) -> index {{
        %c0 = arith.constant 0 : index  %m = memref.alloca({sizes}) : {type}
        memref.store %i, %m[%c0] : {type}  %r = memref.load %m[%c0] : {type}  return %r : index }}"""


CALL = "%v = func.call @scratch(%i) : (index) -> index"
SITES = {
    "once": CALL.replace("%i", "%c1").replace("%v", "%r"),
    "for": f"""%r = scf.for %i = %c1 to %c9 step %c1 iter_args(%s = %c1) -> index {{
        {CALL}  %t = arith.addi %s, %v : index  scf.yield %t : index }}""",
    "while": f"""%r = scf.while (%i = %c1) : (index) -> index {{
        {CALL}  %more = arith.cmpi slt, %v, %c9 : index  scf.condition(%more) %v : index
        }} do {{ ^bb0(%j: index): %k = arith.addi %j, %c1 : index  scf.yield %k : index }}""",
    "branch": f"""cf.br ^loop(%c1 : index)
        ^loop(%i: index): {CALL}  %r = arith.addi %v, %c1 : index  %more = arith.cmpi slt, %r, %c9 : index
        cf.cond_br %more, ^loop(%r : index), ^end  ^end:""",
    "parallel": f"""%r = scf.parallel (%i) = (%c1) to (%c9) step (%c1) init (%c1) -> index {{
        {CALL}  scf.reduce(%v : index) {{ ^bb0(%a: index, %b: index):
          %t = arith.addi %a, %b : index  scf.reduce.return %t : index }} }}""",
}


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize(("size", "sizes"), [(128, ""), ("?", "%i"), (200_000, "")])
def test_inlining_leaves_no_alloca_in_a_loop(site, size, sizes):
    text = f"""func.func @main() -> index {{
        %c1 = arith.constant 1 : index  %c9 = arith.constant 9 : index  {SITES[site]}  return %r : index }}
        {scratch(size, sizes)}"""
    module = after(text, "inline")
    compare(text, module, trials=1)
    main = module.lookup("main")
    assert all(op.block == main.body.entry for op in main.walk() if op.name == "memref.alloca")
    is_inlined = size != 200_000 and (site == "once" or (size == 128 and site != "parallel"))
    assert bool(main.walk(func.Call)) != is_inlined
    assert census(module)["memref.alloca"] == 1
