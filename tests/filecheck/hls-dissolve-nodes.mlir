// RUN: rewright-opt %s --hls-dissolve-nodes | filecheck %s

// The ops of each node take its place, and the users of its results use what it gave as outputs.
// CHECK-LABEL: func.func @two_nodes(
// CHECK-NEXT: %0 = tosa.exp %arg0
// CHECK-NEXT: %1 = tosa.abs %arg0
// CHECK-NEXT: %2 = tosa.sub %1, %0
// CHECK-NEXT: return %2 : tensor<4xf32>
func.func @two_nodes(%x: tensor<4xf32>) -> tensor<4xf32> {
  %first:2 = hls.dataflow.node() -> tensor<4xf32>, tensor<4xf32> {
    %a = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
    %b = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
    "hls.dataflow.output"(%b, %a) : (tensor<4xf32>, tensor<4xf32>) -> ()
  }
  %second = hls.dataflow.node() -> tensor<4xf32> {
    %c = tosa.sub %first#0, %first#1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "hls.dataflow.output"(%c) : (tensor<4xf32>) -> ()
  }
  return %second : tensor<4xf32>
}

// Other ops with regions stay, and the ops of a node inside them stay inside.
// CHECK-LABEL: func.func @in_a_loop(
// CHECK-NEXT: %0 = affine.for %arg1 = 0 to 3 iter_args(%arg2 = %arg0) -> (tensor<4xf32>) {
// CHECK-NEXT: %1 = tosa.tanh %arg2
// CHECK-NEXT: affine.yield %1 : tensor<4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : tensor<4xf32>
func.func @in_a_loop(%x: tensor<4xf32>) -> tensor<4xf32> {
  %result = affine.for %i = 0 to 3 iter_args(%t = %x) -> tensor<4xf32> {
    %next = hls.dataflow.node() -> tensor<4xf32> {
      %a = tosa.tanh %t : (tensor<4xf32>) -> tensor<4xf32>
      "hls.dataflow.output"(%a) : (tensor<4xf32>) -> ()
    }
    affine.yield %next : tensor<4xf32>
  }
  return %result : tensor<4xf32>
}
