import numpy as np
import pytest

import rewright
from rewright.semantics import UndefinedBehaviour, run
from support.refining import census, names, refined
from support.tools import compiled

M = "memref<4xi32>"
LOAD, STORE = f"memref.load %m[%c1] : {M}", f"memref.store %x, %other[%c1] : {M}"


def function(body):
    return f"""func.func @main(%m: {M}, %x: i32, %flag: i1) -> i32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %other = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : {M} to {M}
      {body}
      return %r : i32
    }}
    func.func private @clear(%m: {M}) {{
      %zero = arith.constant 0 : i32
      affine.store %zero, %m[1] : {M}
      return
    }}"""


def in_main(body):
    return names(refined(function(body)).lookup("main")).removeprefix("reinterpret_cast ")


@pytest.mark.parametrize(
    ("between", "loads"),
    [
        ("", 1),
        (f"%unused = memref.load %m[%c0] : {M}", 1),
        (STORE, 2),
        (f"affine.store %x, %other[1] : {M}", 2),
        (f"scf.if %flag {{ {STORE} }}", 2),
        (f"affine.for %i = 0 to 2 {{ memref.alloca_scope {{ {STORE} }} }}", 2),
        (f"%old = memref.atomic_rmw addi %x, %other[%c1] : (i32, {M}) -> i32", 2),
        (f"func.call @clear(%other) : ({M}) -> ()", 2),
        (f"cf.cond_br %flag, ^write, ^read ^write: {STORE} cf.br ^read ^read:", 2),
    ],
)
def test_loads_merge_only_where_nothing_may_write_in_between(between, loads):
    left = in_main(f"%a = {LOAD}\n{between}\n%b = {LOAD}\n%r = arith.muli %a, %b : i32")
    assert left.split().count("load") == loads


def test_a_load_in_a_loop_sees_the_store_of_the_trip_before():
    body = f"""%a = {LOAD}
    %r = affine.for %i = 0 to 3 iter_args(%t = %a) -> i32 {{
      %b = {LOAD}
      %s = arith.addi %t, %b : i32
      memref.store %s, %m[%c1] : {M}
      affine.yield %s : i32
    }}"""
    assert in_main(body) == "load for load addi store"


def test_allocations_are_never_merged():
    body = f"""%a = memref.alloc() : {M}
    %b = memref.alloc() : {M}
    memref.copy %m, %a : {M} to {M}
    memref.store %x, %b[%c1] : {M}
    %p = memref.load %a[%c1] : {M}
    %q = memref.load %b[%c1] : {M}
    %r = arith.subi %p, %q : i32"""
    assert in_main(body) == "alloc alloc copy store load load subi"


def test_sizes_casts_and_unread_memory_fold_away():
    body = f"""%vague = memref.cast %m : {M} to memref<?xi32>
    %size = memref.dim %vague, %c0 : memref<?xi32>
    %scratch = memref.alloc(%size) : memref<?xi32>
    memref.store %x, %scratch[%c1] : memref<?xi32>
    %rank = memref.rank %scratch : memref<?xi32>
    memref.dealloc %scratch : memref<?xi32>
    %whole = memref.subview %m[0] [4] [1] : {M} to memref<4xi32, strided<[1]>>
    memref.copy %m, %m : {M} to {M}
    %r = memref.load %whole[%rank] : memref<4xi32, strided<[1]>>"""
    assert in_main(body) == "load"


def test_views_globals_and_atomics_agree_with_llvm():
    window = "memref<3x2xi32, strided<[1, 12], offset: 7>>"
    text = f"""memref.global "private" constant @table : memref<24xi32> = dense<{list(range(24))}>
    func.func @main(%x: i32, %i: index) -> (vector<24xi32>, i32, i32, index) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %table = memref.get_global @table : memref<24xi32>
      %flat = memref.alloc() : memref<24xi32>
      memref.copy %table, %flat : memref<24xi32> to memref<24xi32>
      %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 2, 6] : memref<24xi32> into memref<2x2x6xi32>
      %part = memref.subview %cube[0, 1, 1] [2, 1, 3] [1, 1, 1]
          : memref<2x2x6xi32> to memref<2x3xi32, strided<[12, 1], offset: 7>>
      %turned = memref.transpose %part (i, j) -> (j, i) : memref<2x3xi32, strided<[12, 1], offset: 7>> to {window}
      %old = memref.atomic_rmw maxu %x, %turned[%i, %c1] : (i32, {window}) -> i32
      %rows = memref.collapse_shape %cube [[0, 1], [2]] : memref<2x2x6xi32> into memref<4x6xi32>
      %odd = memref.reinterpret_cast %rows to offset: [1], sizes: [5], strides: [2]
          : memref<4x6xi32> to memref<5xi32, strided<[2], offset: 1>>
      %before = memref.generic_atomic_rmw %odd[%i] : memref<5xi32, strided<[2], offset: 1>> {{
      ^bb0(%v: i32):
        %w = arith.subi %v, %x : i32
        memref.atomic_yield %w : i32
      }}
      %size = memref.dim %turned, %c0 : {window}
      %all = affine.vector_load %flat[0] : memref<24xi32>, vector<24xi32>
      return %all, %old, %before, %size : vector<24xi32>, i32, i32, index
    }}"""
    native, module = compiled(text), refined(text)
    for arguments in ((5, 0), (-3, 1), (99, 2)):
        for results in (run(text, *arguments), run(module, *arguments)):
            assert all(np.array_equal(ours, theirs) for ours, theirs in zip(results, native(*arguments), strict=True))


def test_reallocation_keeps_what_fits_and_frees_the_old_memory():
    text = f"""func.func @main(%m: {M}) -> vector<6xi32> {{
      %a = memref.alloc() : {M}
      memref.copy %m, %a : {M} to {M}
      %b = memref.realloc %a : {M} to memref<6xi32>
      %all = affine.vector_load %b[0] : memref<6xi32>, vector<6xi32>
      return %all : vector<6xi32>
    }}"""
    assert run(text, np.arange(4, dtype=np.int32))[0].tolist() == [0, 1, 2, 3, None, None]
    with pytest.raises(UndefinedBehaviour, match="second time"):
        run(text.replace("return", f"memref.dealloc %a : {M} return"))


def test_hints_and_transfers_are_not_dead_code():
    module = rewright.parse(
        function(f"""memref.prefetch %m[%c0], read, locality<1>, data : {M}
        memref.dma_start %m[%c0], %m[%c1], %c1, %m[%c0] : {M}, {M}, {M}
        affine.dma_wait %m[0], %c1 : {M}
        %r = {LOAD}""")
    )
    rewright.optimize(module, "canonicalize,cse")
    assert names(module.lookup("main")) == "prefetch dma_start dma_wait load"


@pytest.mark.parametrize(("groups", "left"), [("[[0, 1], [2]]", 0), ("[[0], [1, 2]]", 1)])
def test_a_collapse_undoes_an_expansion_of_the_same_groups(groups, left):
    text = f"""func.func @f(%m: memref<?x?xi8>, %i: index) -> i8 {{
        %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
        %rows = memref.dim %m, %c0 : memref<?x?xi8>  %columns = memref.dim %m, %c1 : memref<?x?xi8>
        %e = memref.expand_shape %m [[0, 1], [2]] output_shape [1, %rows, %columns]
          : memref<?x?xi8> into memref<1x?x?xi8>
        %c = memref.collapse_shape %e {groups} : memref<1x?x?xi8> into memref<{"1" if left else "?"}x?xi8>
        %r = memref.load %c[%c0, %c0] : memref<{"1" if left else "?"}x?xi8>
        return %r : i8 }}"""
    assert census(refined(text))["memref.collapse_shape"] == left
