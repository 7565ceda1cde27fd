// RUN: rewright-opt %s --minimize-rotations | filecheck %s
// RUN: rewright-opt %s --minimize-rotations=reassociate-floats | filecheck %s --check-prefix=FLOATS
// RUN: rewright-opt %s --minimize-rotations=max-keys=1 | filecheck %s --check-prefix=ONE-KEY
// RUN: rewright-opt %s --minimize-rotations=slots=2 2>&1 >/dev/null | filecheck %s --check-prefix=SHORT

// A loop over two tensors becomes one product of ciphertexts, and a sum of its four slots in two rotations.
// With max-keys=1, the rotation by 2 becomes two by 1. With slots=2 the tensors do not fit, and a remark says so.
// CHECK-LABEL: func.func @dot_product(
// CHECK-NEXT: %0 = arith.muli %arg1, %arg0 : tensor<4xi32>
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %1 = tensor_ext.rotate %0, %c1 : tensor<4xi32>, index
// CHECK-NEXT: %2 = arith.addi %0, %1 : tensor<4xi32>
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %3 = tensor_ext.rotate %2, %c2 : tensor<4xi32>, index
// CHECK-NEXT: %4 = arith.addi %2, %3 : tensor<4xi32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %4[%c0] : tensor<4xi32>
// CHECK-NEXT: return %extracted : i32
// ONE-KEY-LABEL: func.func @dot_product(
// ONE-KEY-NEXT: %0 = arith.muli %arg1, %arg0 : tensor<4xi32>
// ONE-KEY-NEXT: %c1 = arith.constant 1 : index
// ONE-KEY-NEXT: %1 = tensor_ext.rotate %0, %c1 : tensor<4xi32>, index
// ONE-KEY-NEXT: %2 = arith.addi %0, %1 : tensor<4xi32>
// ONE-KEY-NEXT: %c1_0 = arith.constant 1 : index
// ONE-KEY-NEXT: %3 = tensor_ext.rotate %2, %c1_0 : tensor<4xi32>, index
// ONE-KEY-NEXT: %c1_1 = arith.constant 1 : index
// ONE-KEY-NEXT: %4 = tensor_ext.rotate %3, %c1_1 : tensor<4xi32>, index
// ONE-KEY-NEXT: %5 = arith.addi %2, %4 : tensor<4xi32>
// ONE-KEY-NEXT: %c0 = arith.constant 0 : index
// ONE-KEY-NEXT: %extracted = tensor.extract %5[%c0] : tensor<4xi32>
// ONE-KEY-NEXT: return %extracted : i32
// SHORT: remark: not vectorized: it needs ciphertexts of 4 slots, and the option 'slots' allows 2
func.func @dot_product(%x: tensor<4xi32>, %y: tensor<4xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> i32 {
    %a = tensor.extract %x[%i] : tensor<4xi32>
    %b = tensor.extract %y[%i] : tensor<4xi32>
    %product = arith.muli %a, %b : i32
    %next = arith.addi %sum, %product : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// A loop that fills a tensor with x[i + 1] - x[i], cyclically, becomes one rotation and one subtraction.
// CHECK-LABEL: func.func @differences(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<8xi32>, index
// CHECK-NEXT: %1 = arith.subi %0, %arg0 : tensor<8xi32>
// CHECK-NEXT: return %1 : tensor<8xi32>
func.func @differences(%x: tensor<8xi32>) -> tensor<8xi32> {
  %result = affine.for %i = 0 to 8 iter_args(%t = %x) -> tensor<8xi32> {
    %j = affine.apply affine_map<(i) -> ((i + 1) mod 8)>(%i)
    %here = tensor.extract %x[%i] : tensor<8xi32>
    %there = tensor.extract %x[%j] : tensor<8xi32>
    %difference = arith.subi %there, %here : i32
    %next = tensor.insert %difference into %t[%i] : tensor<8xi32>
    affine.yield %next : tensor<8xi32>
  }
  return %result : tensor<8xi32>
}

// A ciphertext has a power of two of slots, so a tensor of three is padded before it is rotated.
// CHECK-LABEL: func.func @three_elements(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %padded = tensor.pad %arg0 low[0] high[1] {
// CHECK-NEXT: ^bb0(%arg1: index):
// CHECK-NEXT: tensor.yield %c0_i32 : i32
// CHECK-NEXT: } : tensor<3xi32> to tensor<4xi32>
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %padded, %c1 : tensor<4xi32>, index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %1 = tensor_ext.rotate %padded, %c2 : tensor<4xi32>, index
// CHECK-NEXT: %2 = arith.addi %padded, %0 : tensor<4xi32>
// CHECK-NEXT: %3 = arith.addi %2, %1 : tensor<4xi32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %3[%c0] : tensor<4xi32>
// CHECK-NEXT: return %extracted : i32
func.func @three_elements(%x: tensor<3xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 3 iter_args(%sum = %zero) -> i32 {
    %a = tensor.extract %x[%i] : tensor<3xi32>
    %next = arith.addi %sum, %a : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// x * x * x * x takes two products of ciphertexts instead of three.
// CHECK-LABEL: func.func @fourth_power(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg0 : tensor<4xi32>
// CHECK-NEXT: %1 = arith.muli %0, %0 : tensor<4xi32>
// CHECK-NEXT: return %1 : tensor<4xi32>
func.func @fourth_power(%x: tensor<4xi32>) -> tensor<4xi32> {
  %a = arith.muli %x, %x : tensor<4xi32>
  %b = arith.muli %a, %x : tensor<4xi32>
  %c = arith.muli %b, %x : tensor<4xi32>
  return %c : tensor<4xi32>
}

// A sum of floats keeps its order, which takes three rotations. With reassociate-floats it takes two.
// CHECK-LABEL: func.func @floats(
// CHECK-NEXT: %cst = arith.constant dense<-0.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %0 = arith.addf %cst, %arg0 : tensor<4xf32>
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %1 = tensor_ext.rotate %arg0, %c1 : tensor<4xf32>, index
// CHECK-NEXT: %2 = arith.addf %0, %1 : tensor<4xf32>
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %3 = tensor_ext.rotate %arg0, %c2 : tensor<4xf32>, index
// CHECK-NEXT: %4 = arith.addf %2, %3 : tensor<4xf32>
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %5 = tensor_ext.rotate %arg0, %c3 : tensor<4xf32>, index
// CHECK-NEXT: %6 = arith.addf %4, %5 : tensor<4xf32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %6[%c0] : tensor<4xf32>
// CHECK-NEXT: return %extracted : f32
// FLOATS-LABEL: func.func @floats(
// FLOATS-NEXT: %c1 = arith.constant 1 : index
// FLOATS-NEXT: %0 = tensor_ext.rotate %arg0, %c1 : tensor<4xf32>, index
// FLOATS-NEXT: %1 = arith.addf %arg0, %0 : tensor<4xf32>
// FLOATS-NEXT: %c2 = arith.constant 2 : index
// FLOATS-NEXT: %2 = tensor_ext.rotate %1, %c2 : tensor<4xf32>, index
// FLOATS-NEXT: %3 = arith.addf %1, %2 : tensor<4xf32>
// FLOATS-NEXT: %c0 = arith.constant 0 : index
// FLOATS-NEXT: %extracted = tensor.extract %3[%c0] : tensor<4xf32>
// FLOATS-NEXT: return %extracted : f32
func.func @floats(%x: tensor<4xf32>) -> f32 {
  %zero = arith.constant -0.0 : f32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> f32 {
    %a = tensor.extract %x[%i] : tensor<4xf32>
    %next = arith.addf %sum, %a : f32
    affine.yield %next : f32
  }
  return %total : f32
}

// Where arguments are marked, a loop that depends on no secret runs in the clear, and stays as it is.
// CHECK-LABEL: func.func @plain_loop(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = affine.for %arg2 = 0 to 4 iter_args(%arg3 = %c0_i32) -> (i32) {
// CHECK-NEXT: %extracted = tensor.extract %arg1[%arg2] : tensor<4xi32>
// CHECK-NEXT: %2 = arith.addi %arg3, %extracted : i32
// CHECK-NEXT: affine.yield %2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = arith.muli %arg0, %0 : i32
// CHECK-NEXT: return %1 : i32
func.func @plain_loop(%secret: i32 {secret.secret}, %w: tensor<4xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> i32 {
    %a = tensor.extract %w[%i] : tensor<4xi32>
    %next = arith.addi %sum, %a : i32
    affine.yield %next : i32
  }
  %scaled = arith.muli %secret, %total : i32
  return %scaled : i32
}
