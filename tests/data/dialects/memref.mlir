memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 64 : i64}
memref.global @scratch : memref<4xf32> = uninitialized
memref.global "public" @external : memref<f64> {tag}

func.func @buffers(%n: index, %x: f32) -> f32 {
  %a = memref.alloc(%n) {alignment = 16 : i64} : memref<?x4xf32>
  %b = memref.alloca() : memref<2x4xf32>
  %c = memref.alloc()[%n] : memref<4xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %d = memref.alloc() : memref<4xf32, 2>
  %e = memref.realloc %d(%n) : memref<4xf32, 2> to memref<?xf32, 2>
  %f = memref.realloc %e {alignment = 8 : i64} : memref<?xf32, 2> to memref<8xf32, 2>
  %g = memref.get_global @table : memref<2x2xi32> {tag}
  memref.store %x, %a[%n, %n] {nontemporal = true} : memref<?x4xf32>
  memref.copy %a, %b : memref<?x4xf32> to memref<2x4xf32>
  memref.prefetch %a[%n, %n], read, locality<2>, data : memref<?x4xf32>
  memref.prefetch %f[%n], write, locality<0>, instr : memref<8xf32, 2>
  %v = memref.load %b[%n, %n] {alignment = 4 : i64} : memref<2x4xf32>
  memref.dealloc %a : memref<?x4xf32>
  memref.alloca_scope {
  } {tag}
  %r = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %v : f32
  }
  return %r : f32
}

func.func @atomics(%m: memref<8xi32>, %i: index, %x: i32) -> i32 {
  %old = memref.atomic_rmw maxu %x, %m[%i] : (i32, memref<8xi32>) -> i32
  %r = memref.generic_atomic_rmw %m[%i] : memref<8xi32> {
  ^bb0(%current: i32):
    %new = arith.muli %current, %old : i32
    memref.atomic_yield %new : i32
  } {tag}
  return %r : i32
}

func.func @queries(%m: memref<?x4xf32>, %u: memref<*xf32>, %i: index) {
  %d = memref.dim {tag} %m, %i : memref<?x4xf32>
  %r = memref.rank %u : memref<*xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<?x4xf32> -> index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %cell, %start = memref.extract_strided_metadata %base : memref<f32> -> memref<f32>, index {tag}
  %aligned = memref.assume_alignment %m, 32 : memref<?x4xf32>
  %apart:2 = memref.distinct_objects %m, %base : memref<?x4xf32>, memref<f32>
  return
}

func.func @casts(%m: memref<6x4xf32>, %bytes: memref<256xi8>, %shape: memref<3xi32>, %any: memref<?xindex>, %n: index) {
  %0 = memref.cast %m : memref<6x4xf32> to memref<?x4xf32, strided<[?, 1], offset: ?>>
  %1 = memref.cast %m : memref<6x4xf32> to memref<*xf32>
  %2 = memref.memory_space_cast %m : memref<6x4xf32> to memref<6x4xf32, 3>
  %3 = memref.reinterpret_cast %1 to offset: [%n], sizes: [2, %n], strides: [8, 1] : memref<*xf32> to memref<2x?xf32, strided<[8, 1], offset: ?>>
  %4 = memref.reinterpret_cast %m to offset: [0], sizes: [24], strides: [1] : memref<6x4xf32> to memref<24xf32>
  %5 = memref.reshape %m(%shape) : (memref<6x4xf32>, memref<3xi32>) -> memref<?x?x?xf32>
  %6 = memref.reshape %1(%any) : (memref<*xf32>, memref<?xindex>) -> memref<*xf32>
  %7 = memref.transpose %m (i, j) -> (j, i) {tag} : memref<6x4xf32> to memref<4x6xf32, strided<[1, 4]>>
  %8 = memref.view %bytes[%n][%n] : memref<256xi8> to memref<?x2xf32>
  return
}

func.func @views(%m: memref<6x4xf32>, %d: memref<?x4xf32>, %one: memref<1x1xf32>, %n: index) {
  %0 = memref.subview %m[1, 2] [3, 2] [2, 1] : memref<6x4xf32> to memref<3x2xf32, strided<[8, 1], offset: 6>>
  %1 = memref.subview %d[%n, 0] [1, %n] [1, %n] : memref<?x4xf32> to memref<?xf32, strided<[?], offset: ?>>
  %2 = memref.subview %m[0, 1] [6, 1] [1, 1] : memref<6x4xf32> to memref<6xf32, affine_map<(d0) -> (d0 * 4 + 1)>>
  %3 = memref.collapse_shape %m [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %4 = memref.collapse_shape %one [] : memref<1x1xf32> into memref<f32>
  %5 = memref.expand_shape %d [[0, 1], [2]] output_shape [%n, 2, 4] : memref<?x4xf32> into memref<?x2x4xf32>
  %6 = memref.expand_shape %0 [[0], [1, 2]] output_shape [3, 2, 1] : memref<3x2xf32, strided<[8, 1], offset: 6>> into memref<3x2x1xf32, strided<[8, 1, 1], offset: 6>>
  %7 = memref.collapse_shape %6 [[0], [1, 2]] : memref<3x2x1xf32, strided<[8, 1, 1], offset: 6>> into memref<3x2xf32, strided<[8, 1], offset: 6>>
  %8 = memref.expand_shape %4 [] output_shape [1] : memref<f32> into memref<1xf32>
  return
}

func.func @transfers(%n: index, %from: memref<64x4xf32>, %to: memref<16xf32, 1>, %tag: memref<1xi32>) {
  memref.dma_start %from[%n, %n], %to[%n], %n, %tag[%n] : memref<64x4xf32>, memref<16xf32, 1>, memref<1xi32>
  memref.dma_start %to[%n], %from[%n, %n], %n, %tag[%n], %n, %n : memref<16xf32, 1>, memref<64x4xf32>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  return
}
