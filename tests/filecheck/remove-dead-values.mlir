// RUN: rewright-opt %s --remove-dead-values | filecheck %s

// A loop stops carrying a product that only feeds itself.
// CHECK-LABEL: func.func @sum
// CHECK:         scf.for {{.*}} -> (i32) {
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      scf.yield
func.func @sum(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %product, %sum = scf.for %i = %c0 to %n step %c1 iter_args(%p = %x, %s = %x) -> (i32, i32) {
    %next_p = arith.muli %p, %x : i32
    %next_s = arith.addi %s, %x : i32
    scf.yield %next_p, %next_s : i32, i32
  }
  return %sum : i32
}

// The same holds for the arguments of blocks.
// CHECK-LABEL: func.func @count_down
// CHECK:       ^bb1(%[[LEFT:[^:]*]]: i32):
// CHECK-NOT:     arith.muli
// CHECK:         cf.cond_br %{{.*}}, ^bb1(%{{[^,]*}} : i32), ^bb2
func.func @count_down(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%n, %one : i32, i32)
^loop(%left: i32, %factorial: i32):
  %product = arith.muli %factorial, %left : i32
  %less = arith.subi %left, %one : i32
  %again = arith.cmpi sgt, %less, %one : i32
  cf.cond_br %again, ^loop(%less, %product : i32, i32), ^done
^done:
  return %less : i32
}

// No caller uses the second result, so it goes, and then the argument that it came from. The store stays.
// CHECK-LABEL: func.func private @record(%arg0: memref<i32>, %arg1: i32) -> i32
// CHECK-NEXT:    memref.store %arg1, %arg0[]
// CHECK-NEXT:    return %arg1 : i32
func.func private @record(%log: memref<i32>, %spare: i32, %x: i32) -> (i32, i32) {
  memref.store %x, %log[] : memref<i32>
  %square = arith.muli %spare, %spare : i32
  return %x, %square : i32, i32
}

// A public function keeps its type, though it ignores an argument.
// CHECK-LABEL: func.func @main(%arg0: memref<i32>, %arg1: i32, %arg2: i32) -> i32
// CHECK-NEXT:    %[[R:.*]] = call @record(%arg0, %arg1) : (memref<i32>, i32) -> i32
// CHECK-NEXT:    return %[[R]]
func.func @main(%log: memref<i32>, %x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %r:2 = call @record(%log, %sum, %x) : (memref<i32>, i32, i32) -> (i32, i32)
  return %r#0 : i32
}
