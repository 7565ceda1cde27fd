// RUN: rewright-opt %s --tosa-infer-shapes | filecheck %s
// RUN: rewright-opt %s --tosa-infer-shapes='sizes=2 function=batch' | filecheck %s --check-prefix=SIZES

// Shapes follow from the arguments, through broadcasting and a transpose, to the result type of the function.
// CHECK-LABEL: func.func @forward(
// CHECK-SAME: %arg0: tensor<4x1xf32>, %arg1: tensor<1x3xf32>) -> tensor<3x4xf32>
// CHECK-NEXT: %0 = tosa.add %arg0, %arg1 : (tensor<4x1xf32>, tensor<1x3xf32>) -> tensor<4x3xf32>
// CHECK-NEXT: %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<4x3xf32>) -> tensor<3x4xf32>
// CHECK-NEXT: return %1 : tensor<3x4xf32>
func.func @forward(%x: tensor<4x1xf32>, %y: tensor<1x3xf32>) -> tensor<*xf32> {
  %sum = tosa.add %x, %y : (tensor<4x1xf32>, tensor<1x3xf32>) -> tensor<?x?xf32>
  %turned = tosa.transpose %sum {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<*xf32>
  return %turned : tensor<*xf32>
}

// A dynamic batch size stays dynamic, unless the option sizes fixes it. Then the -1 of the reshape is filled in too.
// CHECK-LABEL: func.func @batch(
// CHECK-NEXT: %0 = tosa.const_shape {values = dense<[-1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
// CHECK-NEXT: %1 = tosa.reshape %arg0, %0 : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
// CHECK-NEXT: return %1 : tensor<?x6xf32>
// SIZES-LABEL: func.func @batch(
// SIZES-SAME: %arg0: tensor<2x2x3xf32>) -> tensor<2x6xf32>
// SIZES-NEXT: %0 = tosa.const_shape {values = dense<[2, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
// SIZES-NEXT: %1 = tosa.reshape %arg0, %0 : (tensor<2x2x3xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
// SIZES-NEXT: return %1 : tensor<2x6xf32>
func.func @batch(%x: tensor<?x2x3xf32>) -> tensor<?x6xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %flat = tosa.reshape %x, %shape : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  return %flat : tensor<?x6xf32>
}

// A function that has a caller keeps its type, so its result is cast back.
// CHECK-LABEL: func.func private @called(
// CHECK-NEXT: %0 = tosa.exp %arg0 : (tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT: return %cast : tensor<?xf32>
func.func private @called(%x: tensor<4xf32>) -> tensor<?xf32> {
  %y = tosa.exp %x : (tensor<4xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func @caller(
// CHECK-NEXT: %0 = call @called(%arg0) : (tensor<4xf32>) -> tensor<?xf32>
// CHECK-NEXT: return %0 : tensor<?xf32>
func.func @caller(%x: tensor<4xf32>) -> tensor<?xf32> {
  %y = func.call @called(%x) : (tensor<4xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
