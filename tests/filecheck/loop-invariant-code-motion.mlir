// RUN: rewright-opt %s --loop-invariant-code-motion | filecheck %s
// RUN: rewright-opt %s --pass-pipeline='builtin.module(func.func(loop-invariant-code-motion))' | filecheck %s

// Each op leaves as many loops as its operands allow. Loads stay.
// CHECK-LABEL: func.func @nest
// CHECK-NEXT:    arith.mulf
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.load
// CHECK-NEXT:      arith.addf
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.store
func.func @nest(%m: memref<8x8xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    %row = affine.load %m[%i, 0] : memref<8x8xf32>
    affine.for %j = 0 to %n {
      %square = arith.mulf %x, %x : f32
      %sum = arith.addf %square, %row : f32
      affine.store %sum, %m[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

// The loop may make no trips, so only the division that is always defined leaves it.
// CHECK-LABEL: func.func @may_not_run
// CHECK:         arith.divsi %arg0, %c3_i32
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      arith.divsi %arg0, %c-1_i32
// CHECK-NEXT:      arith.divsi %arg0, %arg1
func.func @may_not_run(%x: i32, %y: i32, %n: index) {
  affine.for %i = 0 to %n {
    %three = arith.constant 3 : i32
    %minus_one = arith.constant -1 : i32
    %a = arith.divsi %x, %three : i32
    %b = arith.divsi %x, %minus_one : i32
    %c = arith.divsi %x, %y : i32
  }
  return
}

// A loop that is known to run gives up any division, but not one behind an assertion.
// CHECK-LABEL: func.func @runs
// CHECK-NEXT:    arith.divsi
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      cf.assert
// CHECK-NEXT:      arith.remsi
func.func @runs(%x: i32, %y: i32, %z: i32, %is_safe: i1) {
  affine.for %i = 0 to 4 {
    %a = arith.divsi %x, %y : i32
    cf.assert %is_safe, "z is zero"
    %b = arith.remsi %x, %z : i32
  }
  return
}

// The first region of a while loop always runs, and the second may not.
// CHECK-LABEL: func.func @while
// CHECK-NEXT:    tensor.extract
// CHECK-NEXT:    scf.while
// CHECK:         } do {
// CHECK:           arith.divui
func.func @while(%limits: tensor<?xi32>, %at: index, %x: i32, %y: i32) -> i32 {
  %r = scf.while (%i = %x) : (i32) -> i32 {
    %limit = tensor.extract %limits[%at] : tensor<?xi32>
    %more = arith.cmpi slt, %i, %limit : i32
    scf.condition(%more) %i : i32
  } do {
  ^bb0(%i: i32):
    %step = arith.divui %x, %y : i32
    %next = arith.addi %i, %step : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// A whole loop moves if it has no effects and is sure to end.
// CHECK-LABEL: func.func @whole_loop
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 4
// CHECK:         scf.forall
// CHECK-NEXT:      memref.store
func.func @whole_loop(%m: memref<?xf32>, %x: f32, %n: index) {
  scf.forall (%i) in (%n) {
    %power = affine.for %j = 0 to 4 iter_args(%p = %x) -> f32 {
      %next = arith.mulf %p, %x : f32
      affine.yield %next : f32
    }
    memref.store %power, %m[%i] : memref<?xf32>
  }
  return
}
