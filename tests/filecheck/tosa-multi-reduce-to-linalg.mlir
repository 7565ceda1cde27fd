// RUN: rewright-opt %s --tosa-multi-reduce-to-linalg --mlir-print-local-scope | filecheck %s
// RUN: rewright-opt %s --tosa-multi-reduce-to-linalg=wide-accumulator --mlir-print-local-scope | filecheck %s --check-prefix=WIDE

// Sums along two axes become one linalg.generic that reduces both. With wide-accumulator it adds in f64.
// CHECK-LABEL: func.func @two_axes(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = tensor.empty() : tensor<2xf32>
// CHECK-NEXT: %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT: %2 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>]
// CHECK-SAME: iterator_types = ["parallel", "reduction", "reduction"]
// CHECK-SAME: ins(%arg0 : tensor<2x3x4xf32>) outs(%1 : tensor<2xf32>)
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT: %3 = arith.addf %in, %out : f32
// CHECK-NEXT: linalg.yield %3 : f32
// CHECK-NEXT: } -> tensor<2xf32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %2 [[0, 1, 2]] output_shape [2, 1, 1]
// CHECK-NEXT: return %expanded : tensor<2x1x1xf32>
// WIDE-LABEL: func.func @two_axes(
// WIDE-NEXT: %cst = arith.constant 0.000000e+00 : f64
// WIDE-NEXT: %0 = tensor.empty() : tensor<2xf64>
// WIDE-NEXT: %1 = linalg.fill ins(%cst : f64) outs(%0 : tensor<2xf64>) -> tensor<2xf64>
// WIDE-NEXT: %2 = linalg.generic
// WIDE-SAME: indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>]
// WIDE-SAME: iterator_types = ["parallel", "reduction", "reduction"]
// WIDE-SAME: ins(%arg0 : tensor<2x3x4xf32>) outs(%1 : tensor<2xf64>)
// WIDE-NEXT: ^bb0(%in: f32, %out: f64):
// WIDE-NEXT: %5 = arith.extf %in : f32 to f64
// WIDE-NEXT: %6 = arith.addf %5, %out : f64
// WIDE-NEXT: linalg.yield %6 : f64
// WIDE-NEXT: } -> tensor<2xf64>
// WIDE-NEXT: %3 = tensor.empty() : tensor<2xf32>
// WIDE-NEXT: %4 = linalg.generic
// WIDE-SAME: indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>]
// WIDE-SAME: iterator_types = ["parallel"]
// WIDE-SAME: ins(%2 : tensor<2xf64>) outs(%3 : tensor<2xf32>)
// WIDE-NEXT: ^bb0(%in: f64, %out: f32):
// WIDE-NEXT: %5 = arith.truncf %in : f64 to f32
// WIDE-NEXT: linalg.yield %5 : f32
// WIDE-NEXT: } -> tensor<2xf32>
// WIDE-NEXT{LITERAL}: %expanded = tensor.expand_shape %4 [[0, 1, 2]] output_shape [2, 1, 1]
// WIDE-NEXT: return %expanded : tensor<2x1x1xf32>
func.func @two_axes(%x: tensor<2x3x4xf32>) -> tensor<2x1x1xf32> {
  %a = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x3x4xf32>) -> tensor<2x1x4xf32>
  %b = tosa.reduce_sum %a {axis = 2 : i32} : (tensor<2x1x4xf32>) -> tensor<2x1x1xf32>
  return %b : tensor<2x1x1xf32>
}

// A maximum of floats starts from minus infinity, and passes NaN on.
// CHECK-LABEL: func.func @maximum(
// CHECK-NEXT: %cst = arith.constant 0xFF800000 : f32
// CHECK-NEXT: %0 = tensor.empty() : tensor<3xf32>
// CHECK-NEXT: %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
// CHECK-NEXT: %2 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>]
// CHECK-SAME: iterator_types = ["reduction", "parallel"]
// CHECK-SAME: ins(%arg0 : tensor<2x3xf32>) outs(%1 : tensor<3xf32>)
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT: %3 = arith.maximumf %in, %out : f32
// CHECK-NEXT: linalg.yield %3 : f32
// CHECK-NEXT: } -> tensor<3xf32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %2 [[0, 1]] output_shape [1, 3]
// CHECK-NEXT: return %expanded : tensor<1x3xf32>
func.func @maximum(%x: tensor<2x3xf32>) -> tensor<1x3xf32> {
  %a = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  return %a : tensor<1x3xf32>
}

// A sum of f16 is accumulated in f32, and rounded once at the end.
// CHECK-LABEL: func.func @half_precision(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = tensor.empty() : tensor<f32>
// CHECK-NEXT: %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<f32>) -> tensor<f32>
// CHECK-NEXT: %2 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>]
// CHECK-SAME: iterator_types = ["reduction"]
// CHECK-SAME: ins(%arg0 : tensor<4096xf16>) outs(%1 : tensor<f32>)
// CHECK-NEXT: ^bb0(%in: f16, %out: f32):
// CHECK-NEXT: %5 = arith.extf %in : f16 to f32
// CHECK-NEXT: %6 = arith.addf %5, %out : f32
// CHECK-NEXT: linalg.yield %6 : f32
// CHECK-NEXT: } -> tensor<f32>
// CHECK-NEXT: %3 = tensor.empty() : tensor<f16>
// CHECK-NEXT: %4 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>]
// CHECK-SAME: iterator_types = []
// CHECK-SAME: ins(%2 : tensor<f32>) outs(%3 : tensor<f16>)
// CHECK-NEXT: ^bb0(%in: f32, %out: f16):
// CHECK-NEXT: %5 = arith.truncf %in : f32 to f16
// CHECK-NEXT: linalg.yield %5 : f16
// CHECK-NEXT: } -> tensor<f16>
// CHECK-NEXT: %expanded = tensor.expand_shape %4 [] output_shape [1]
// CHECK-NEXT: return %expanded : tensor<1xf16>
func.func @half_precision(%x: tensor<4096xf16>) -> tensor<1xf16> {
  %a = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<4096xf16>) -> tensor<1xf16>
  return %a : tensor<1xf16>
}

// Reductions of different kinds are not merged.
// CHECK-LABEL: func.func @different_kinds(
// CHECK-NEXT: %c2147483647_i32 = arith.constant 2147483647 : i32
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = tensor.empty() : tensor<3xi32>
// CHECK-NEXT: %1 = linalg.fill ins(%c0_i32 : i32) outs(%0 : tensor<3xi32>) -> tensor<3xi32>
// CHECK-NEXT: %2 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>]
// CHECK-SAME: iterator_types = ["reduction", "parallel"]
// CHECK-SAME: ins(%arg0 : tensor<2x3xi32>) outs(%1 : tensor<3xi32>)
// CHECK-NEXT: ^bb0(%in: i32, %out: i32):
// CHECK-NEXT: %6 = arith.addi %in, %out : i32
// CHECK-NEXT: linalg.yield %6 : i32
// CHECK-NEXT: } -> tensor<3xi32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %2 [[0, 1]] output_shape [1, 3]
// CHECK-NEXT: %3 = tensor.empty() : tensor<1xi32>
// CHECK-NEXT: %4 = linalg.fill ins(%c2147483647_i32 : i32) outs(%3 : tensor<1xi32>) -> tensor<1xi32>
// CHECK-NEXT: %5 = linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>]
// CHECK-SAME: iterator_types = ["parallel", "reduction"]
// CHECK-SAME: ins(%expanded : tensor<1x3xi32>) outs(%4 : tensor<1xi32>)
// CHECK-NEXT: ^bb0(%in: i32, %out: i32):
// CHECK-NEXT: %6 = arith.minsi %in, %out : i32
// CHECK-NEXT: linalg.yield %6 : i32
// CHECK-NEXT: } -> tensor<1xi32>
// CHECK-NEXT{LITERAL}: %expanded_0 = tensor.expand_shape %5 [[0, 1]] output_shape [1, 1]
// CHECK-NEXT: return %expanded_0 : tensor<1x1xi32>
func.func @different_kinds(%x: tensor<2x3xi32>) -> tensor<1x1xi32> {
  %a = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<1x3xi32>
  %b = tosa.reduce_min %a {axis = 1 : i32} : (tensor<1x3xi32>) -> tensor<1x1xi32>
  return %b : tensor<1x1xi32>
}

// A reduction of a tensor without a rank stays as it is.
// CHECK-LABEL: func.func @unranked(
// CHECK-NEXT: %0 = tosa.reduce_sum %arg0 {axis = 0 : i32}
// CHECK-NEXT: return %0 : tensor<*xf32>
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  %a = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  return %a : tensor<*xf32>
}
