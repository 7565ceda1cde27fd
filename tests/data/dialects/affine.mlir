func.func @maps(%a: index, %b: index) -> index {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 4 + s0 mod 3)>(%a)[%b] {tag}
  %1 = affine.apply affine_map<() -> (7)>()
  %2 = affine.apply affine_map<()[s0] -> (s0 ceildiv 2)>()[%0]
  %3 = affine.min affine_map<(d0)[s0] -> (d0, s0 - d0, 16)>(%1)[%2] {tag}
  %4 = affine.max affine_map<(d0) -> (d0 * 2, 0)>(%3)
  %5:3 = affine.delinearize_index %4 into (4, %b, 3) : index, index, index
  %6:2 = affine.delinearize_index %4 into (8) {tag} : index, index
  %7 = affine.linearize_index disjoint [%5#0, %5#1, %5#2] by (4, %b, 3) : index
  %8 = affine.linearize_index [%6#0, %7] by (8) {tag} : index
  return %8 : index
}

func.func @loops(%n: index, %x: f32) -> f32 {
  affine.for %i = 0 to 10 {
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %n step 3 {
      affine.for %k = max affine_map<(d0)[s0] -> (d0, s0)>(%j)[%n] to min affine_map<(d0) -> (d0 + 8, 64)>(%i) {
      } {tag}
    }
  }
  %r:2 = affine.for %i = -4 to affine_map<()[s0] -> (s0 * 2)>()[%n] iter_args(%acc = %x, %last = %n) -> (f32, index) {
    %next = arith.addf %acc, %x : f32
    affine.yield {tag} %next, %i : f32, index
  }
  %s = affine.for %i = %n to 5 iter_args(%acc = %r#0) -> f32 {
    affine.yield %acc : f32
  }
  return %s : f32
}

func.func @conditions(%n: index, %x: f32, %y: f32) -> f32 {
  affine.for %i = 0 to %n {
    affine.if affine_set<(d0)[s0] : (d0 - 2 >= 0, s0 - d0 == 0)>(%i)[%n] {
    }
    affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
    } else {
    } {tag}
  }
  %r = affine.if affine_set<()[s0] : (s0 >= 0)>()[%n] -> f32 {
    affine.yield %x : f32
  } else {
    affine.yield %y : f32
  }
  return %r : f32
}

func.func @parallel(%n: index, %m: memref<?x8xf32>, %k: si32) -> f32 {
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), 8) {
    affine.parallel (%p, %q) = (max(%i, 2), %j) to (min(%i + 4, symbol(%n), %j), %j + 2) step (2, 1) {
    } {tag}
  }
  affine.parallel () = () to () {
  }
  %r:2 = affine.parallel (%i) = (0) to (8) reduce ("addf", "maxs") -> (f32, si32) {
    %v = affine.load %m[0, %i] : memref<?x8xf32>
    affine.yield %v, %k : f32, si32
  }
  %s = affine.parallel (%i) = (0) to (8) reduce ("mulf") -> f32 {
    affine.yield %r#0 : f32
  }
  return %s : f32
}

func.func @accesses(%n: index, %m: memref<?x8xf32>, %cell: memref<f32>) {
  affine.for %i = 0 to 8 {
    %size = memref.dim %m, %n : memref<?x8xf32>
    %v = affine.load %m[%i + symbol(%n), %i floordiv 2] {tag} : memref<?x8xf32>
    affine.store %v, %m[%n * 3 - 1, 7 - %i] : memref<?x8xf32>
    %w = affine.load %cell[] : memref<f32>
    affine.store %w, %cell[] {tag} : memref<f32>
    %row = affine.vector_load %m[%i, 0] : memref<?x8xf32>, vector<4xf32>
    affine.vector_store %row, %m[%i, 4] {tag} : memref<?x8xf32>, vector<4xf32>
    affine.prefetch %m[%i + 1, 0], read, locality<3>, data : memref<?x8xf32>
    affine.prefetch %m[%i, %i], write, locality<0>, instr {tag} : memref<?x8xf32>
  }
  return
}

func.func @transfers(%n: index, %from: memref<64x4xf32>, %to: memref<16xf32, 1>, %tag: memref<1xi32>) {
  affine.for %i = 0 to 4 {
    affine.dma_start %from[%i * 16, symbol(%n)], %to[%i], %tag[0], %n : memref<64x4xf32>, memref<16xf32, 1>, memref<1xi32>
    affine.dma_start %to[0], %from[%i, %n], %tag[%i], %n, %n, %i : memref<16xf32, 1>, memref<64x4xf32>, memref<1xi32>
    affine.dma_wait %tag[%i mod 1], %n : memref<1xi32>
  }
  return
}
