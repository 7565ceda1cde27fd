// RUN: rewright-opt %s --split-input-file | filecheck %s

// CHECK-LABEL: func.func @constants(%arg0: i32, %arg1: tensor<4xf32>)
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %c0_i32_0 = arith.constant 0 : i32
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %cst = arith.constant 1.000000e+00 : f32
// CHECK-NEXT: %cst_1 = arith.constant dense<2> : vector<2xi8>
// CHECK-NEXT: %0 = arith.addi %arg0, %c0_i32 : i32
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %0, %c0_i32_0 : i32, i1
// CHECK-NEXT: %extracted = tensor.extract %arg1[%c-1] : tensor<4xf32>
// CHECK-NEXT: %alloc = memref.alloc() : memref<4xf32>
func.func @constants(%x: i32, %t: tensor<4xf32>) {
  %zero = arith.constant 0 : i32
  %again = arith.constant 0 : i32
  %last = arith.constant -1 : index
  %yes = arith.constant true
  %one = arith.constant 1.0 : f32
  %twos = arith.constant dense<2> : vector<2xi8>
  %total = arith.addi %x, %zero : i32
  %both:2 = arith.addui_extended %total, %again : i32, i1
  %element = tensor.extract %t[%last] : tensor<4xf32>
  %buffer = memref.alloc() : memref<4xf32>
  return
}

// -----

// CHECK-LABEL: func.func @regions(%arg0: index)
// CHECK-NEXT: %0:2 = scf.for %arg1 = %arg0 to %arg0 step %arg0 iter_args(%arg2 = %arg0, %arg3 = %arg0)
// CHECK-NEXT: %2 = arith.muli %arg1, %arg3 : index
// CHECK: cf.br ^bb1(%0#1 : index)
// CHECK-NEXT: ^bb1(%1: index):
// CHECK-NEXT: return %1 : index
func.func @regions(%n: index) -> index {
  %first, %second = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %n) -> (index, index) {
    %product = arith.muli %i, %b : index
    scf.yield %a, %product : index, index
  }
  cf.br ^end(%second : index)
^end(%result: index):
  return %result : index
}
