// RUN: rewright-opt %s --full-loop-unroll=budget=100 | filecheck %s

// Each trip gets a copy of the body, in which the counter is a constant.
// CHECK-LABEL: func.func @sum
// CHECK: %[[A:.*]] = tensor.extract %arg0[%c0]
// CHECK-NEXT: %[[FIRST:.*]] = arith.addf %arg1, %[[A]]
// CHECK-NEXT: %[[B:.*]] = tensor.extract %arg0[%c2]
// CHECK-NEXT: %[[SECOND:.*]] = arith.addf %[[FIRST]], %[[B]]
// CHECK-NEXT: return %[[SECOND]]
func.func @sum(%t: tensor<4xf32>, %start: f32) -> f32 {
  %r = affine.for %i = 0 to 4 step 2 iter_args(%total = %start) -> f32 {
    %x = tensor.extract %t[%i] : tensor<4xf32>
    %more = arith.addf %total, %x : f32
    affine.yield %more : f32
  }
  return %r : f32
}

// The trip count of an inner loop may follow from the counter of an outer one. Here it is 0, 1 and then 2.
// CHECK-LABEL: func.func @triangle
// CHECK-NOT: scf.for
// CHECK-COUNT-3: memref.store
// CHECK-NEXT: return
func.func @triangle(%m: memref<3x3xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      memref.store %x, %m[%i, %j] : memref<3x3xf32>
    }
  }
  return
}

// A loop stays if its trip count is unknown, or if its copies would exceed the budget.
// CHECK-LABEL: func.func @left_alone
// CHECK-NEXT: affine.for %{{.*}} = 0 to %arg2
// CHECK: affine.for %{{.*}} = 0 to 1000
func.func @left_alone(%m: memref<1000xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<1000xf32>
  }
  affine.for %i = 0 to 1000 {
    affine.store %x, %m[%i] : memref<1000xf32>
  }
  return
}
