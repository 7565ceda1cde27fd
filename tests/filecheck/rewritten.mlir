// RUN: rewright-opt %s --canonicalize --cse --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: func.func @new_ops_keep_locations
// CHECK-NEXT: %c5_i32 = arith.constant 5 : i32
// CHECK-NEXT: %0 = arith.addi %arg0, %c5_i32 : i32 loc("model.py":7:3)
// CHECK-NOT: arith.addi
// CHECK: return %0 : i32
func.func @new_ops_keep_locations(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %a = arith.addi %x, %two : i32 loc("model.py":6:3)
  %b = arith.addi %a, %three : i32 loc("model.py":7:3)
  return %b : i32
}
