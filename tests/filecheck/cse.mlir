// RUN: rewright-opt %s --cse | filecheck %s

// Equal ops are merged, and then so are the ops that use them.
// CHECK-LABEL: func.func @equal_ops(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %1 = arith.muli %0, %arg0 : i32
// CHECK-NEXT: return %1, %1 : i32, i32
func.func @equal_ops(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.subi %x, %y : i32
  %b = arith.subi %x, %y : i32
  %c = arith.muli %a, %x : i32
  %d = arith.muli %b, %x : i32
  return %c, %d : i32, i32
}

// The order of operands does not matter to a commutative op, but it does to a subtraction.
// CHECK-LABEL: func.func @operand_order(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT: %1 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %2 = arith.subi %arg1, %arg0 : i32
// CHECK-NEXT: return %0, %0, %1, %2 : i32, i32, i32, i32
func.func @operand_order(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %y, %x : i32
  %c = arith.subi %x, %y : i32
  %d = arith.subi %y, %x : i32
  return %a, %b, %c, %d : i32, i32, i32, i32
}

// An op in a region reuses one from above. The two branches cannot share one, since neither dominates the other.
// CHECK-LABEL: func.func @dominance(
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: %1 = scf.if %arg0 -> (i32) {
// CHECK-NEXT: %2 = arith.addi %0, %arg1 : i32
// CHECK-NEXT: scf.yield %2 : i32
// CHECK-NEXT: } else {
// CHECK-NEXT: %2 = arith.addi %0, %arg1 : i32
// CHECK-NEXT: scf.yield %2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %1 : i32, i32
func.func @dominance(%c: i1, %x: i32) -> (i32, i32) {
  %square = arith.muli %x, %x : i32
  %r = scf.if %c -> i32 {
    %again = arith.muli %x, %x : i32
    %sum = arith.addi %again, %x : i32
    scf.yield %sum : i32
  } else {
    %sum = arith.addi %square, %x : i32
    scf.yield %sum : i32
  }
  return %square, %r : i32, i32
}

// A second load is merged with the first, but not across a store that may change the element.
// CHECK-LABEL: func.func @loads(
// CHECK-NEXT: %0 = memref.load %arg0[%arg1] : memref<8xi32>
// CHECK-NEXT: memref.store %arg3, %arg0[%arg2] : memref<8xi32>
// CHECK-NEXT: %1 = memref.load %arg0[%arg1] : memref<8xi32>
// CHECK-NEXT: return %0, %0, %1 : i32, i32, i32
func.func @loads(%buffer: memref<8xi32>, %i: index, %j: index, %x: i32) -> (i32, i32, i32) {
  %a = memref.load %buffer[%i] : memref<8xi32>
  %b = memref.load %buffer[%i] : memref<8xi32>
  memref.store %x, %buffer[%j] : memref<8xi32>
  %c = memref.load %buffer[%i] : memref<8xi32>
  return %a, %b, %c : i32, i32, i32
}

// Two allocations are two buffers, and sums with different overflow flags are different ops.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %alloc = memref.alloc() : memref<4xi32>
// CHECK-NEXT: %alloc_0 = memref.alloc() : memref<4xi32>
// CHECK-NEXT: %0 = arith.addi %arg0, %arg0 overflow<nsw> : i32
// CHECK-NEXT: %1 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: return %alloc, %alloc_0, %0, %1 : memref<4xi32>, memref<4xi32>, i32, i32
func.func @left_alone(%x: i32) -> (memref<4xi32>, memref<4xi32>, i32, i32) {
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %c = arith.addi %x, %x overflow<nsw> : i32
  %d = arith.addi %x, %x : i32
  return %a, %b, %c, %d : memref<4xi32>, memref<4xi32>, i32, i32
}
