// RUN: rewright-opt %s --lower-affine | filecheck %s

// A loop becomes an scf.for, and a subscript becomes arithmetic. Each constant is built once.
// CHECK-LABEL: func.func @reverse
// CHECK: scf.for %[[I:.*]] = %c0 to %c8 step %c1 {
// CHECK-NEXT: %[[X:.*]] = memref.load %arg0[%[[I]]]
// CHECK-NEXT: %[[NEGATED:.*]] = arith.muli %[[I]], %c-1 : index
// CHECK-NEXT: %[[J:.*]] = arith.addi %[[NEGATED]], %c7 : index
// CHECK-NEXT: memref.store %[[X]], %arg1[%[[J]]]
// CHECK-NEXT: } {note.hot}
func.func @reverse(%from: memref<8xf32>, %to: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %from[%i] : memref<8xf32>
    affine.store %x, %to[7 - %i] : memref<8xf32>
  } {note.hot}
  return
}

// A bound with several results is the least of them, and a set is a conjunction of tests.
// CHECK-LABEL: func.func @tile
// CHECK: %[[LIMIT:.*]] = arith.minsi %arg0, %c32
// CHECK-NEXT: scf.for %[[I:.*]] = %c0 to %[[LIMIT]] step %c4 {
// CHECK-NEXT: %[[ABOVE:.*]] = arith.cmpi sge, %[[I]], %c0
// CHECK-NEXT: %[[ZERO:.*]] = arith.cmpi eq, %arg0, %c0
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %[[ABOVE]], %[[ZERO]]
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK-NEXT: vector.store %arg2, %arg1[%[[I]]]
func.func @tile(%n: index, %m: memref<32xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 32)>()[%n] step 4 {
    affine.if affine_set<(d0)[s0] : (d0 >= 0, s0 == 0)>(%i)[%n] {
      affine.vector_store %v, %m[%i] : memref<32xf32>, vector<4xf32>
    }
  }
  return
}

// A remainder is never negative. For a power of two, a shift rounds the right way.
// CHECK-LABEL: func.func @divide
// CHECK: %[[HIGH:.*]] = arith.shrsi %arg0, %c3
// CHECK-NEXT: %[[REMAINDER:.*]] = arith.remsi %[[HIGH]], %c5
// CHECK-NEXT: %[[BELOW:.*]] = arith.cmpi slt, %[[REMAINDER]], %c0
// CHECK-NEXT: %[[RAISED:.*]] = arith.addi %[[REMAINDER]], %c5
// CHECK-NEXT: %[[RESULT:.*]] = arith.select %[[BELOW]], %[[RAISED]], %[[REMAINDER]]
// CHECK-NEXT: return %[[RESULT]]
func.func @divide(%x: index) -> index {
  %y = affine.apply affine_map<(d0) -> (d0 floordiv 8 mod 5)>(%x)
  return %y : index
}

// A parallel loop stays parallel. Its reduction starts from the neutral value.
// CHECK-LABEL: func.func @product
// CHECK: %[[ONE:.*]] = arith.constant 1.000000e+00 : f32
// CHECK: scf.parallel (%{{.*}}) = (%c0) to (%c8) step (%c1) init (%[[ONE]]) -> f32 {
// CHECK: scf.reduce(
// CHECK: arith.mulf
func.func @product(%m: memref<8xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (8) reduce ("mulf") -> f32 {
    %x = affine.load %m[%i] : memref<8xf32>
    affine.yield %x : f32
  }
  return %r : f32
}

// Ops of other dialects are left alone, even those that could be folded or removed.
// CHECK-LABEL: func.func @untouched
// CHECK-NEXT: arith.constant 2
// CHECK-NEXT: arith.addi
func.func @untouched() {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  return
}
