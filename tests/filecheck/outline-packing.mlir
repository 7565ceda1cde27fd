// RUN: rewright-opt %s --outline-packing | filecheck %s
// RUN: rewright-opt %s --outline-packing=kernel-only | filecheck %s --check-prefix=KERNEL

// The function keeps its signature, and calls one function for each step: packing the secret argument, packing the
// plain one, computing on ciphertexts, and cutting the result out. With kernel-only, only the third is left.
// CHECK-LABEL: func.func @scale(
// CHECK-NEXT: %0 = call @scale_pack(%arg0)
// CHECK-NEXT: %1 = call @scale_pack_plain(%arg1)
// CHECK-NEXT: %2 = call @scale_kernel(%0, %1)
// CHECK-NEXT: %3 = call @scale_unpack(%2)
// CHECK-NEXT: return %3 : i32
// CHECK-LABEL: func.func private @scale_pack(
// CHECK-SAME: %arg0: tensor<2x2xi32>) -> tensor<4xi32>
// CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
// CHECK-NEXT: return %collapsed : tensor<4xi32>
// CHECK-LABEL: func.func private @scale_pack_plain(
// CHECK-SAME: %arg0: i32) -> tensor<4xi32>
// CHECK-NEXT: %splat = tensor.splat %arg0 : tensor<4xi32>
// CHECK-NEXT: return %splat : tensor<4xi32>
// CHECK-LABEL: func.func private @scale_kernel(
// CHECK-SAME: %arg0: tensor<4xi32> {secret.secret}, %arg1: tensor<4xi32>) -> tensor<4xi32>
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<4xi32>, index
// CHECK-NEXT: %1 = arith.muli %0, %arg1 : tensor<4xi32>
// CHECK-NEXT: return %1 : tensor<4xi32>
// CHECK-LABEL: func.func private @scale_unpack(
// CHECK-SAME: %arg0: tensor<4xi32>) -> i32
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %arg0[%c0] : tensor<4xi32>
// CHECK-NEXT: return %extracted : i32
// KERNEL: module {
// KERNEL-NEXT: func.func @scale_kernel(%arg0: tensor<4xi32> {secret.secret}, %arg1: tensor<4xi32>)
// KERNEL: return
// KERNEL-NEXT: }
// KERNEL-NEXT: func.func @writes_a_slot(
func.func @scale(%x: tensor<2x2xi32> {secret.secret}, %factor: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %factors = tensor.splat %factor : tensor<4xi32>
  %moved = tensor_ext.rotate %flat, %c1 : tensor<4xi32>, index
  %scaled = arith.muli %moved, %factors : tensor<4xi32>
  %first = tensor.extract %scaled[%c0] : tensor<4xi32>
  return %first : i32
}

// Ciphertexts cannot write a single slot, so this function stays as it is until minimize-rotations has run.
// CHECK-LABEL: func.func @writes_a_slot(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %inserted = tensor.insert %arg1 into %arg0[%c1] : tensor<4xi32>
// CHECK-NEXT: return %inserted : tensor<4xi32>
func.func @writes_a_slot(%x: tensor<4xi32> {secret.secret}, %y: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %result = tensor.insert %y into %x[%c1] : tensor<4xi32>
  return %result : tensor<4xi32>
}
