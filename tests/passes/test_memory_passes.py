"""`loop-invariant-code-motion` and `affine-scalrep`, by what their output computes, and on the ops of a plugin."""

import pytest

import rewright
from rewright.define import (
    Address,
    Body,
    Contextual,
    LoadLike,
    LoopLike,
    NoTerminator,
    Operand,
    Pure,
    Reads,
    RecursiveEffects,
    Result,
    Speculatable,
    StoreLike,
    ViewLike,
    Writes,
)
from rewright.dialects import affine, arith, memref, scf
from rewright.ir import i32, index
from support.memory_programs import ARGUMENTS, linked, memory_program
from support.tools import compiled

LICM, SCALREP = "loop-invariant-code-motion", "affine-scalrep"


def optimized(text, name):
    module = rewright.parse(text, allow_unregistered=True)
    rewright.optimize(module, name)
    return module


@pytest.mark.parametrize("name", [LICM, SCALREP])
def test_random_programs_agree_in_the_interpreter(name):
    changed = 0
    for seed in range(6):
        text = memory_program(seed, loops=name == LICM)
        before, after = rewright.parse(text), optimized(text, name)
        changed += str(before) != str(after)
        for arguments in ARGUMENTS[:3]:
            assert rewright.run(after, *arguments) == rewright.run(before, *arguments), seed
    assert changed >= 4


@pytest.mark.parametrize("name", [LICM, SCALREP])
def test_random_programs_agree_as_machine_code(name):
    text = linked([memory_program(seed, loops=name == LICM, buffers_in_memory=True) for seed in range(100, 125)])
    before, after = compiled(text), compiled(str(optimized(text, name)))
    for arguments in ARGUMENTS:
        assert after(*arguments)[0].tolist() == before(*arguments)[0].tolist()


class Repeat(LoopLike, RecursiveEffects, NoTerminator, name="reel.repeat"):
    body = Body()
    syntax = "$body attr-dict"


class Quotient(Pure, name="reel.quotient"):
    lhs, rhs, result = Operand(i32), Operand(i32), Result(i32)
    syntax = "$lhs `,` $rhs attr-dict"


class Remainder(arith.IntBinary, name="reel.remainder"):
    pass


class Double(Pure, Speculatable, name="reel.double"):
    operand, result = Operand(i32), Result(i32)
    syntax = "$operand attr-dict"


class Trip(Pure, Speculatable, Contextual, name="reel.trip"):
    result = Result(i32)
    syntax = "attr-dict"


class Get(LoadLike, name="reel.get"):
    reel, at, result = Operand(), Operand(index), Result(i32)
    syntax = "$reel `[` $at `]` attr-dict `:` type($reel)"

    def address(self):
        return Address(self.reel, [self.at])


class Put(StoreLike, name="reel.put"):
    reel, at, value = Operand(), Operand(index), Operand(i32)
    syntax = "$reel `[` $at `]` `=` $value attr-dict `:` type($reel)"

    def address(self):
        return Address(self.reel, [self.at])

    def stored_value(self):
        return self.value


class Flip(Pure, ViewLike, name="reel.flip"):
    source, result = Operand(), Result()


class Show(Writes, name="reel.show"):
    reel = Operand()


class Accumulate(Reads, Writes, name="reel.accumulate"):
    """It says where it writes, but not where it reads."""

    reel, target = Operand(), Operand()

    def written_buffers(self):
        return [self.reel, self.target]


def test_an_op_that_may_read_anything_reads_its_own_operands():
    text = """func.func @f(%out: memref<i32>, %x: i32, %y: i32) {
      %m = memref.alloca() : memref<i32>
      memref.store %x, %m[] : memref<i32>
      "reel.accumulate"(%m, %out) : (memref<i32>, memref<i32>) -> ()
      memref.store %y, %m[] : memref<i32>
      return
    }"""
    assert len(optimized(text, SCALREP).walk(memref.Store)) == 2


def test_only_what_a_plugin_calls_speculatable_leaves_its_loop():
    text = """func.func @f(%x: i32, %y: i32) {
      reel.repeat {
        %a = reel.double %x
        %b = reel.quotient %a, %y
        %c = reel.remainder %a, %y : i32
        %d = reel.trip
      }
      return
    }"""
    [loop] = optimized(text, LICM).walk(Repeat)
    assert [type(op) for op in loop.walk()] == [Quotient, Remainder, Trip]


@pytest.mark.parametrize(
    ("earlier", "leaves"),
    [
        ("", True),
        ("memref.store %x, %m[] : memref<i32>", True),
        ("scf.if %c { memref.store %x, %m[] : memref<i32> }", True),
        ('scf.if %c { cf.assert %c, "" }', False),
        ("func.call @f(%x, %c, %m) : (i32, i1, memref<i32>) -> ()", False),
        ('"unknown.op"() : () -> ()', False),
        ("scf.while : () -> () { scf.condition(%c) } do { scf.yield }", False),
        ("scf.execute_region { cf.br ^a\n ^a: cf.cond_br %c, ^a, ^b\n ^b: scf.yield }", False),
    ],
)
def test_a_division_passes_only_what_is_sure_to_return(earlier, leaves):
    text = f"""func.func @f(%x: i32, %c: i1, %m: memref<i32>) {{
      affine.for %i = 0 to 2 {{
        {earlier}
        affine.for %j = 0 to 2 {{ %q = reel.quotient %x, %x }}
      }}
      return
    }}"""
    [division] = optimized(text, LICM).walk(Quotient)
    assert division.parent.name == ("func.func" if leaves else "affine.for")
    assert division.parent.parent.name != "affine.for"


def test_a_loop_stays_for_the_ops_that_moved_into_it():
    text = """func.func @f(%n: index, %d: index) {
      affine.for %i = 0 to %n {
        affine.for %j = 0 to 2 { affine.for %k = 0 to 2 { %a = arith.addi %i, %j : index } }
        affine.for %j = 0 to 2 { affine.for %k = 0 to 2 { %b = arith.divui %j, %d : index } }
      }
      return
    }"""
    module = optimized(text, LICM)
    for op in (*module.walk(arith.AddI), *module.walk(arith.DivUI)):
        assert op.parent.parent.trip_count() is None


M = "memref<4xi32>"


@pytest.mark.parametrize(
    ("between", "is_forwarded"),
    [
        ("", True),
        (f"reel.put %argument[%i] = %y : {M}", True),
        (f"reel.put %m[%next] = %y : {M}", True),
        ('"unknown.op"() : () -> ()', True),
        (f"reel.put %m[%j] = %y : {M}", False),
        (f'%v = "reel.flip"(%m) : ({M}) -> {M}\n reel.put %v[%next] = %y : {M}', False),
        (f'"reel.show"(%m) : ({M}) -> ()', False),
        (f"reel.repeat {{ memref.store %y, %m[%i] : {M} }}", False),
        (f'%p = memref.extract_aligned_pointer_as_index %m : {M} -> index\n "unknown.op"(%p) : (index) -> ()', False),
    ],
)
def test_a_plugins_store_is_forwarded(between, is_forwarded):
    text = f"""func.func @f(%argument: {M}, %i: index, %j: index, %x: i32, %y: i32) -> i32 {{
      %one = arith.constant 1 : index
      %next = arith.addi %i, %one : index
      %m = memref.alloc() : {M}
      reel.put %m[%i] = %x : {M}
      {between}
      %r = reel.get %m[%i] : {M}
      return %r : i32
    }}"""
    assert (not optimized(text, SCALREP).walk(Get)) == is_forwarded


def test_another_thread_may_write_at_a_barrier():
    text = f"""func.func @f(%out: {M}, %x: i32) {{
      %shared = memref.alloc() : {M}
      scf.forall (%i) in (4) {{
        %a = affine.load %shared[0] : {M}
        "threads.barrier"() : () -> ()
        %b = affine.load %shared[0] : {M}
        %sum = arith.addi %a, %b : i32
        "threads.barrier"() : () -> ()
        memref.store %sum, %shared[%i] : {M}
      }}
      return
    }}"""
    assert len(optimized(text, SCALREP).walk(scf.Forall)[0].walk(affine.Load)) == 2


def test_thousands_of_stores_and_buffers_are_all_forwarded():
    count, type = 2000, "memref<2000xi32>"
    lines = [f"%m{at} = memref.alloca() : {type}\naffine.store %x, %m{at}[0] : {type}" for at in range(count)]
    lines += [f"affine.store %x, %m[{at}] : {type}" for at in range(count)]
    lines += [f"%a{at} = affine.load %m[{at}] : {type}\n%b{at} = affine.load %m{at}[0] : {type}" for at in range(count)]
    lines += [f"%c{at} = arith.addi %a{at}, %b{at} : i32" for at in range(count)]
    module = optimized(f"func.func @f(%m: {type}, %x: i32) {{\n" + "\n".join(lines) + "\nreturn }", SCALREP)
    assert (module.walk(affine.Load), module.walk(memref.Alloca), len(module.walk(affine.Store))) == ((), (), count)


@pytest.mark.parametrize(
    ("type", "is_forwarded"),
    [
        ("memref<4x?xi32>", True),
        ("memref<4x4xi32, strided<[8, 2], offset: ?>>", True),
        ("memref<4x4xi32, strided<[1, 1]>>", False),
        ("memref<4x4xi32, strided<[?, 1]>>", False),
        ("memref<4x4xi32, affine_map<(i, j) -> (i + j)>>", False),
    ],
)
def test_different_subscripts_may_meet_in_some_layouts(type, is_forwarded):
    text = f"""func.func @f(%m: {type}, %x: i32, %y: i32) -> i32 {{
      affine.store %x, %m[0, 1] : {type}
      affine.store %y, %m[1, 0] : {type}
      %r = affine.load %m[0, 1] : {type}
      return %r : i32
    }}"""
    assert (not optimized(text, SCALREP).walk(affine.Load)) == is_forwarded


@pytest.mark.parametrize(
    ("op", "is_moved"),
    [
        ("arith.addi %a, %b : tensor<?xi32>", False),
        ("arith.select %mask, %a, %a : tensor<?xi1>, tensor<?xi32>", False),
        ("arith.addi %a, %a : tensor<?xi32>", True),
        ("arith.addi %fixed, %other : tensor<4xi32>", True),
        ("memref.collapse_shape %gaps [[0, 1]] : !gaps into memref<?xi32, strided<[?]>>", False),
        ("memref.collapse_shape %dense [[0, 1]] : memref<?x?xi32> into memref<?xi32>", True),
        ("affine.if affine_set<()[s] : (8 mod s == 0)>()[%c0] -> index { affine.yield %n : index } "
         "else { affine.yield %c0 : index }", False),
    ],
)  # fmt: skip
def test_what_may_be_undefined_stays_in_a_loop_that_may_not_run(op, is_moved):
    text = f"""!gaps = memref<?x?xi32, strided<[?, 1]>>
    func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>, %mask: tensor<?xi1>, %fixed: tensor<4xi32>,
                 %other: tensor<4xi32>, %gaps: !gaps, %dense: memref<?x?xi32>, %n: index) {{
      %c0 = arith.constant 0 : index
      affine.for %i = 0 to %n {{ %r = {op} }}
      return
    }}"""
    assert len(optimized(text, LICM).walk(affine.For)[0].body.entry.ops) == (1 if is_moved else 2)


@pytest.mark.parametrize("place", ['"unknown.graph"() ({{ {} }}) : () -> ()  return', "return ^dead: {} cf.br ^dead"])
def test_a_load_is_not_replaced_by_itself(place):
    cycle = f"affine.store %x, %m[0] : {M}  %x = affine.load %m[0] : {M}"
    assert optimized(f"func.func @f(%m: {M}) {{ {place.format(cycle)} }}", SCALREP).walk(affine.Load)


def test_an_unread_buffer_goes_with_a_view_inside_its_writer():
    text = f"""func.func @f(%x: i32) {{
      %m = memref.alloc() : {M}
      linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}} outs(%m : {M}) {{
      ^bb0(%old: i32):
        %view = memref.cast %m : {M} to memref<?xi32>
        linalg.yield %x : i32
      }}
      return
    }}"""
    assert [op.name for op in optimized(text, SCALREP).walk()] == ["func.func", "func.return"]
