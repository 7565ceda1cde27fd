// RUN: rewright-opt %s --tosa-simplify | filecheck %s
// RUN: rewright-opt %s --tosa-simplify=demote-f64 | filecheck %s --check-prefix=DEMOTE

// A batch norm is a scale and a shift for each channel. The scale goes into the weights of the convolution, and both
// go into its bias: 1 * 2 + 10 and 1 * 3 + 20.
// CHECK-LABEL: func.func @batch_norm(
// CHECK-NEXT: %0 = "tosa.const"
// CHECK-SAME: dense<0.000000e+00> : tensor<1xf32>
// CHECK-NEXT: %1 = "tosa.const"
// CHECK-SAME{LITERAL}: dense<[[[[1.000000e+01]]], [[[2.100000e+01]]]]> : tensor<2x1x1x1xf32>
// CHECK-NEXT: %2 = "tosa.const"
// CHECK-SAME: dense<[1.200000e+01, 2.300000e+01]> : tensor<2xf32>
// CHECK-NEXT: %3 = tosa.conv2d %arg0, %1, %2, %0, %0
// CHECK-NEXT: return %3 : tensor<1x4x4x2xf32>
func.func @batch_norm(%x: tensor<1x4x4x1xf32>) -> tensor<1x4x4x2xf32> {
  %weights = "tosa.const"() <{values = dense<[[[[5.0]]], [[[7.0]]]]> : tensor<2x1x1x1xf32>}> : () -> tensor<2x1x1x1xf32>
  %bias = "tosa.const"() <{values = dense<1.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %scale = "tosa.const"() <{values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %shift = "tosa.const"() <{values = dense<[[[[10.0, 20.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %none = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %conv = tosa.conv2d %x, %weights, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf32>, tensor<2x1x1x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %scaled = tosa.mul %conv, %scale, %none
      : (tensor<1x4x4x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x4x4x2xf32>
  %shifted = tosa.add %scaled, %shift : (tensor<1x4x4x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x4x4x2xf32>
  return %shifted : tensor<1x4x4x2xf32>
}

// A maximum and a minimum with constants become one clamp.
// CHECK-LABEL: func.func @relu6(
// CHECK-NEXT: %0 = tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
// CHECK-NEXT: return %0 : tensor<4xf32>
func.func @relu6(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %six = "tosa.const"() <{values = dense<6.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.maximum %x, %zero : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %b = tosa.minimum %a, %six : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}

// Transposes cancel across the ops between them, and the axis of a reduction follows.
// CHECK-LABEL: func.func @transposes(
// CHECK-NEXT: %0 = tosa.exp %arg0
// CHECK-NEXT: %1 = tosa.reduce_sum %0 {axis = 2 : i32}
// CHECK-NEXT: return %1 : tensor<2x3x1xf32>
func.func @transposes(%x: tensor<2x3x4xf32>) -> tensor<2x3x1xf32> {
  %a = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %b = tosa.exp %a : (tensor<4x2x3xf32>) -> tensor<4x2x3xf32>
  %c = tosa.reduce_sum %b {axis = 0 : i32} : (tensor<4x2x3xf32>) -> tensor<1x2x3xf32>
  %d = tosa.transpose %c {perms = array<i32: 1, 2, 0>} : (tensor<1x2x3xf32>) -> tensor<2x3x1xf32>
  return %d : tensor<2x3x1xf32>
}

// A computation that was widened to f64 stays so, unless demote-f64 is given.
// CHECK-LABEL: func.func @doubles(
// CHECK-NEXT: %0 = tosa.cast %arg0
// CHECK-NEXT: %1 = tosa.rsqrt %0
// CHECK-NEXT: %2 = tosa.cast %1
// CHECK-NEXT: return %2 : tensor<4xf32>
// DEMOTE-LABEL: func.func @doubles(
// DEMOTE-NEXT: %0 = tosa.rsqrt %arg0
// DEMOTE-NEXT: return %0 : tensor<4xf32>
func.func @doubles(%x: tensor<4xf32>) -> tensor<4xf32> {
  %wide = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf64>
  %root = tosa.rsqrt %wide : (tensor<4xf64>) -> tensor<4xf64>
  %narrow = tosa.cast %root : (tensor<4xf64>) -> tensor<4xf32>
  return %narrow : tensor<4xf32>
}
