// RUN: rewright-opt %s --tosa-node-fusion | filecheck %s

// An add starts a node. The reshape that feeds it and the clamp that follows it join, and the constant stays outside.
// CHECK-LABEL: func.func @neighbours(
// CHECK-NEXT: %0 = tosa.const_shape {values = dense<2> : tensor<2xindex>}
// CHECK-NEXT: %1 = hls.dataflow.node() -> tensor<2x2xi8> {
// CHECK-NEXT: %2 = tosa.reshape %arg0, %0
// CHECK-NEXT: %3 = tosa.add %2, %arg1
// CHECK-NEXT: %4 = tosa.clamp %3 {max_val = 6 : i8, min_val = 0 : i8}
// CHECK-NEXT: "hls.dataflow.output"(%4)
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : tensor<2x2xi8>
func.func @neighbours(%x: tensor<4xi8>, %y: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %shape = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %square = tosa.reshape %x, %shape : (tensor<4xi8>, !tosa.shape<2>) -> tensor<2x2xi8>
  %sum = tosa.add %square, %y : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi8>
  %clamped = tosa.clamp %sum {min_val = 0 : i8, max_val = 6 : i8} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %clamped : tensor<2x2xi8>
}

// Each add gets a node of its own, and a node gives every value that is used outside it.
// CHECK-LABEL: func.func @two_nodes(
// CHECK-NEXT: %0:2 = hls.dataflow.node() -> tensor<2x2xi8>, tensor<2x2xi8> {
// CHECK-NEXT: %2 = tosa.add %arg0, %arg0
// CHECK-NEXT: %3 = tosa.transpose %2 {perms = array<i32: 1, 0>}
// CHECK-NEXT: "hls.dataflow.output"(%2, %3)
// CHECK-NEXT: }
// CHECK-NEXT: %1 = hls.dataflow.node() -> tensor<2x2xi8> {
// CHECK-NEXT: %2 = tosa.add %0#0, %0#1
// CHECK-NEXT: "hls.dataflow.output"(%2)
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : tensor<2x2xi8>
func.func @two_nodes(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %a = tosa.add %x, %x : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi8>
  %turned = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %b = tosa.add %a, %turned : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi8>
  return %b : tensor<2x2xi8>
}

// Other ops start no node, so the clamp after one has none to join.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %0 = tosa.abs %arg0
// CHECK-NEXT: %1 = tosa.clamp %0 {max_val = 6 : i8, min_val = 0 : i8}
// CHECK-NEXT: return %1 : tensor<4xi8>
func.func @left_alone(%x: tensor<4xi8>) -> tensor<4xi8> {
  %magnitude = tosa.abs %x : (tensor<4xi8>) -> tensor<4xi8>
  %clamped = tosa.clamp %magnitude {min_val = 0 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %clamped : tensor<4xi8>
}
