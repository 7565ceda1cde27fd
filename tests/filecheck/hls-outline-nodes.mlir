// RUN: rewright-opt %s --hls-outline-nodes | filecheck %s

// Each node becomes a private function with its costs as attributes. The values that it used become arguments, but a
// constant moves into the function.
// CHECK-LABEL: func.func @two_nodes(
// CHECK-NEXT: %0 = call @two_nodes_0_add(%arg0)
// CHECK-NEXT: %1 = call @two_nodes_1_sub(%0, %arg0)
// CHECK-NEXT: return %1 : tensor<4xf32>
// CHECK-LABEL: func.func private @two_nodes_0_add(
// CHECK-SAME: %arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK-SAME: {level = 2 : i32, macs = 0 : i64, output_bytes = 16 : i64,
// CHECK-SAME: stage = 0 : i64, weight_bytes = 16 : i64, work = 4 : i64}
// CHECK-NEXT: %0 = "tosa.const"
// CHECK-SAME: dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = tosa.add %arg0, %0
// CHECK-NEXT: return %1 : tensor<4xf32>
// CHECK-LABEL: func.func private @two_nodes_1_sub(
// CHECK-SAME: %arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32>
// CHECK-SAME: {edges = [{bytes = 16 : i64, depth = 1 : i64, from = 0 : i64, result = 0 : i64}],
// CHECK-SAME: level = 1 : i32, macs = 0 : i64, output_bytes = 16 : i64,
// CHECK-SAME: stage = 1 : i64, weight_bytes = 0 : i64, work = 4 : i64}
// CHECK-NEXT: %0 = tosa.sub %arg0, %arg1
// CHECK-NEXT: return %0 : tensor<4xf32>
func.func @two_nodes(%x: tensor<4xf32>) -> tensor<4xf32> {
  %bias = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %first = hls.dataflow.node() -> tensor<4xf32> {
    %a = tosa.add %x, %bias : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "hls.dataflow.output"(%a) : (tensor<4xf32>) -> ()
  }
  %second = hls.dataflow.node() -> tensor<4xf32> {
    %b = tosa.sub %first, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "hls.dataflow.output"(%b) : (tensor<4xf32>) -> ()
  }
  return %second : tensor<4xf32>
}

// A buffer on the stack must not outlive its function, so this node is dissolved instead.
// CHECK-LABEL: func.func @stack_buffer(
// CHECK-NEXT: %alloca = memref.alloca() : memref<f32>
// CHECK-NEXT: memref.store %arg0, %alloca[] : memref<f32>
// CHECK-NEXT: %0 = memref.load %alloca[] : memref<f32>
// CHECK-NEXT: return %0 : f32
func.func @stack_buffer(%x: f32) -> f32 {
  %buffer = hls.dataflow.node() -> memref<f32> {
    %local = memref.alloca() : memref<f32>
    memref.store %x, %local[] : memref<f32>
    "hls.dataflow.output"(%local) : (memref<f32>) -> ()
  }
  %value = memref.load %buffer[] : memref<f32>
  return %value : f32
}
