// All that releases after MLIR 22 encode differently. later.mlirbc is what `heir-opt --emit-bytecode` makes of it.
module @later attributes {
  t.maps = [
    affine_map<() -> ()>, affine_map<(a, b) -> (a, b)>, affine_map<(a, b, c) -> (c, a, b)>,
    affine_map<(a, b, c) -> (c, a)>,
    affine_map<(a, b)[s] -> (a * 3 + s - 7, b mod 5, a floordiv s, (a + b) ceildiv 4, a * s)>
  ],
  t.sets = [affine_set<(a, b)[s] : (a - 5 >= 0, b == 0, s >= 0)>, affine_set<(a) : (a == 0, a - 1 == 0, a >= 0)>],
  t.layouts = [strided<[]>, memref<2x?xf32, strided<[?, -7], offset: 3>>, memref<2x3xf32>],
  t.floats = [
    1.5 : tf32, f8E5M2, f8E4M3, f8E3M4, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E8M0FNU, f6E2M3FN, f6E3M2FN,
    f4E2M1FN
  ],
  t.booleans = [dense<true> : tensor<3xi1>, dense<[true, false, false]> : tensor<3xi1>]
} {
  func.func private @f(%x: f32 {t.a}, %n: i8, %m: memref<8xf32>, %tag: memref<1xi32>, %i: index) attributes {no_inline} {
    %0 = arith.addf %x, %x fastmath<nnan> : f32
    %1 = arith.subf %x, %0 : f32
    %2 = arith.mulf %x, %1 : f32
    %3 = arith.divf %x, %2 : f32
    %4 = math.fma %x, %x, %3 : f32
    %5 = arith.extui %n : i8 to i32
    %6 = "arith.uitofp"(%n) <{nonNeg}> : (i8) -> f32
    %7 = "memref.load"(%m, %i) <{alignment = 4, nontemporal = true}> : (memref<8xf32>, index) -> f32
    %8 = "memref.load"(%m, %i) <{invariant = true}> : (memref<8xf32>, index) -> f32
    %9 = "affine.load"(%m) <{alignment = 8, map = affine_map<() -> (2)>}> : (memref<8xf32>) -> f32
    affine.store %9, %m[symbol(%i) + 1] : memref<8xf32>
    %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>
    affine.vector_store %v, %m[4] : memref<8xf32>, vector<4xf32>
    affine.dma_start %m[1], %m[2], %tag[0], %i : memref<8xf32>, memref<8xf32>, memref<1xi32>
    affine.dma_wait %tag[0], %i : memref<1xi32>
    scf.parallel (%j) = (%i) to (%i) step (%i) {
    }
    return
  }
}
