// RUN: rewright-opt %s --rotate-and-reduce | filecheck %s
// RUN: rewright-opt %s --rotate-and-reduce=reassociate-floats | filecheck %s --check-prefix=FLOATS

// The sum of all four rotations of a tensor takes two rotations instead of three.
// CHECK-LABEL: func.func @all_rotations(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<4xi32>, index
// CHECK-NEXT: %1 = arith.addi %arg0, %0 : tensor<4xi32>
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %2 = tensor_ext.rotate %1, %c2 : tensor<4xi32>, index
// CHECK-NEXT: %3 = arith.addi %1, %2 : tensor<4xi32>
// CHECK-NEXT: return %3 : tensor<4xi32>
func.func @all_rotations(%t: tensor<4xi32>) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r1 = tensor_ext.rotate %t, %c1 : tensor<4xi32>, index
  %r2 = tensor_ext.rotate %t, %c2 : tensor<4xi32>, index
  %r3 = tensor_ext.rotate %t, %c3 : tensor<4xi32>, index
  %a = arith.addi %t, %r1 : tensor<4xi32>
  %b = arith.addi %a, %r2 : tensor<4xi32>
  %c = arith.addi %b, %r3 : tensor<4xi32>
  return %c : tensor<4xi32>
}

// The maximum of all elements is computed in every slot, and only one slot is read.
// CHECK-LABEL: func.func @all_elements(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<2xi32>, index
// CHECK-NEXT: %1 = arith.maxsi %arg0, %0 : tensor<2xi32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %1[%c0] : tensor<2xi32>
// CHECK-NEXT: return %extracted : i32
func.func @all_elements(%t: tensor<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.extract %t[%c0] : tensor<2xi32>
  %b = tensor.extract %t[%c1] : tensor<2xi32>
  %greatest = arith.maxsi %a, %b : i32
  return %greatest : i32
}

// A sum of floats keeps its order, unless reassociate-floats is given.
// CHECK-LABEL: func.func @floats(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<4xf32>, index
// CHECK-NEXT: %1 = tensor_ext.rotate %arg0, %c2 : tensor<4xf32>, index
// CHECK-NEXT: %2 = tensor_ext.rotate %arg0, %c3 : tensor<4xf32>, index
// CHECK-NEXT: %3 = arith.addf %arg0, %0 : tensor<4xf32>
// CHECK-NEXT: %4 = arith.addf %3, %1 : tensor<4xf32>
// CHECK-NEXT: %5 = arith.addf %4, %2 : tensor<4xf32>
// CHECK-NEXT: return %5 : tensor<4xf32>
// FLOATS-LABEL: func.func @floats(
// FLOATS-NEXT: %c1 = arith.constant 1 : index
// FLOATS-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<4xf32>, index
// FLOATS-NEXT: %1 = arith.addf %arg0, %0 : tensor<4xf32>
// FLOATS-NEXT: %c2 = arith.constant 2 : index
// FLOATS-NEXT: %2 = tensor_ext.rotate %1, %c2 : tensor<4xf32>, index
// FLOATS-NEXT: %3 = arith.addf %1, %2 : tensor<4xf32>
// FLOATS-NEXT: return %3 : tensor<4xf32>
func.func @floats(%t: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r1 = tensor_ext.rotate %t, %c1 : tensor<4xf32>, index
  %r2 = tensor_ext.rotate %t, %c2 : tensor<4xf32>, index
  %r3 = tensor_ext.rotate %t, %c3 : tensor<4xf32>, index
  %a = arith.addf %t, %r1 : tensor<4xf32>
  %b = arith.addf %a, %r2 : tensor<4xf32>
  %c = arith.addf %b, %r3 : tensor<4xf32>
  return %c : tensor<4xf32>
}

// A sum that leaves slots out stays as it is. That is work for minimize-rotations.
// CHECK-LABEL: func.func @some_elements(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %extracted = tensor.extract %arg0[%c0] : tensor<4xi32>
// CHECK-NEXT: %extracted_0 = tensor.extract %arg0[%c1] : tensor<4xi32>
// CHECK-NEXT: %0 = arith.addi %extracted, %extracted_0 : i32
// CHECK-NEXT: return %0 : i32
func.func @some_elements(%t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.extract %t[%c0] : tensor<4xi32>
  %b = tensor.extract %t[%c1] : tensor<4xi32>
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
