// RUN: rewright-opt %s --rotation-analysis | filecheck %s

// Each op gets the offsets of the argument that it combines, and the function gets the shifts that need keys.
// A shift of -1 is one of 7 in a tensor of 8 slots.
// CHECK-LABEL: func.func @window(
// CHECK-SAME: {rotation.keys = array<i64: 1, 7>}
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 {rotation.fact = {offsets = "1", source = "arg0"}}
// CHECK-NEXT: %1 = tensor_ext.rotate %arg0, %c-1 {rotation.fact = {offsets = "7", source = "arg0"}}
// CHECK-NEXT: %2 = arith.addi %arg0, %0 {rotation.fact = {offsets = "0..1", operator = "arith.addi", source = "arg0"}}
// CHECK-NEXT: %3 = arith.addi %2, %1 {rotation.fact = {offsets = "0..1, 7", operator = "arith.addi", source = "arg0"}}
// CHECK-NEXT: return %3 : tensor<8xi32>
func.func @window(%t: tensor<8xi32>) -> tensor<8xi32> {
  %next = arith.constant 1 : index
  %previous = arith.constant -1 : index
  %a = tensor_ext.rotate %t, %next : tensor<8xi32>, index
  %b = tensor_ext.rotate %t, %previous : tensor<8xi32>, index
  %c = arith.addi %t, %a : tensor<8xi32>
  %d = arith.addi %c, %b : tensor<8xi32>
  return %d : tensor<8xi32>
}

// A sum that is rotated and added to itself counts the offset in the middle twice.
// CHECK-LABEL: func.func @counted_twice(
// CHECK-SAME: {rotation.keys = array<i64: 1>}
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 {rotation.fact = {offsets = "1", source = "arg0"}}
// CHECK-NEXT: %1 = arith.addi %arg0, %0 {rotation.fact = {offsets = "0..1", operator = "arith.addi", source = "arg0"}}
// CHECK-NEXT: %2 = tensor_ext.rotate %1, %c1 {rotation.fact = {offsets = "1..2", operator = "arith.addi", source = "arg0"}}
// CHECK-NEXT: %3 = arith.addi %1, %2 {rotation.fact = {offsets = "0, 2*1, 2", operator = "arith.addi", source = "arg0"}}
// CHECK-NEXT: return %3 : tensor<8xi32>
func.func @counted_twice(%t: tensor<8xi32>) -> tensor<8xi32> {
  %one = arith.constant 1 : index
  %a = tensor_ext.rotate %t, %one : tensor<8xi32>, index
  %b = arith.addi %t, %a : tensor<8xi32>
  %c = tensor_ext.rotate %b, %one : tensor<8xi32>, index
  %d = arith.addi %b, %c : tensor<8xi32>
  return %d : tensor<8xi32>
}

// A product of two tensors is no rotation of either, so it becomes a source of its own.
// CHECK-LABEL: func.func @new_source(
// CHECK-SAME: {rotation.keys = array<i64: 4>}
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 {rotation.sources = {source0 = "result 0"}}
// CHECK-NEXT: %1 = tensor_ext.rotate %0, %c4 {rotation.fact = {offsets = "4", source = "source0"}}
// CHECK-NEXT: return %1 : tensor<8xi32>
func.func @new_source(%s: tensor<8xi32>, %t: tensor<8xi32>) -> tensor<8xi32> {
  %four = arith.constant 4 : index
  %product = arith.muli %s, %t : tensor<8xi32>
  %a = tensor_ext.rotate %product, %four : tensor<8xi32>, index
  return %a : tensor<8xi32>
}

// Nothing is known of a rotation whose shift is not a constant.
// CHECK-LABEL: func.func @unknown_shift(
// CHECK-SAME: {rotation.keys = array<i64>}
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %arg1 : tensor<8xi32>, index
// CHECK-NEXT: return %0 : tensor<8xi32>
func.func @unknown_shift(%t: tensor<8xi32>, %k: index) -> tensor<8xi32> {
  %a = tensor_ext.rotate %t, %k : tensor<8xi32>, index
  return %a : tensor<8xi32>
}
