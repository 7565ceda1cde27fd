// RUN: rewright-opt %s --tosa-to-dataflow | filecheck %s

// Each matmul gets a node, and the ops after it join that node, the residual add included. A node's attributes give its
// multiply-accumulates, the bytes of its results, and the nodes that it reads from.
// CHECK-LABEL: func.func @residual(
// CHECK-NEXT: %0 = "tosa.const"
// CHECK-SAME: dense<0.000000e+00> : tensor<1xf32>
// CHECK-NEXT: %1 = hls.dataflow.node() -> tensor<1x2x4xf32> {
// CHECK-NEXT: %3 = tosa.matmul %arg0, %arg1, %0, %0
// CHECK-NEXT: %4 = tosa.tanh %3
// CHECK-NEXT: "hls.dataflow.output"(%4)
// CHECK-NEXT: } {level = 2 : i32, macs = 32 : i64, output_bytes = 32 : i64,
// CHECK-SAME: stage = 0 : i64, weight_bytes = 0 : i64, work = 40 : i64}
// CHECK-NEXT: %2 = hls.dataflow.node() -> tensor<1x2x4xf32> {
// CHECK-NEXT: %3 = tosa.matmul %1, %arg1, %0, %0
// CHECK-NEXT: %4 = tosa.add %3, %1
// CHECK-NEXT: "hls.dataflow.output"(%4)
// CHECK-NEXT: } {edges = [{bytes = 32 : i64, depth = 1 : i64, from = 0 : i64, result = 0 : i64}],
// CHECK-SAME: level = 1 : i32, macs = 32 : i64, output_bytes = 32 : i64,
// CHECK-SAME: stage = 1 : i64, weight_bytes = 0 : i64, work = 40 : i64}
// CHECK-NEXT: return %2 : tensor<1x2x4xf32>
func.func @residual(%x: tensor<1x2x4xf32>, %w: tensor<1x4x4xf32>) -> tensor<1x2x4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %a = tosa.matmul %x, %w, %zero, %zero
      : (tensor<1x2x4xf32>, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
  %b = tosa.tanh %a : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
  %c = tosa.matmul %b, %w, %zero, %zero
      : (tensor<1x2x4xf32>, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
  %d = tosa.add %c, %b : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
  return %d : tensor<1x2x4xf32>
}

// The network is simplified first, so these transposes cancel and take no part in a node.
// CHECK-LABEL: func.func @simplified(
// CHECK-NEXT: %0 = hls.dataflow.node() -> tensor<2x3xf32> {
// CHECK-NEXT: %1 = tosa.exp %arg0
// CHECK-NEXT: "hls.dataflow.output"(%1)
// CHECK-NEXT: } {level = 1 : i32, macs = 0 : i64, output_bytes = 24 : i64,
// CHECK-SAME: stage = 0 : i64, weight_bytes = 0 : i64, work = 6 : i64}
// CHECK-NEXT: return %0 : tensor<2x3xf32>
func.func @simplified(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %b = tosa.exp %a : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %c = tosa.transpose %b {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %c : tensor<2x3xf32>
}

// A function without TOSA ops gets no node.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg0 : i32
// CHECK-NEXT: return %0 : i32
func.func @left_alone(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}
