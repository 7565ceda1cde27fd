// run: cse
// One value as a dimension and as a symbol, which the custom form cannot tell apart.
func.func @f(%m: memref<8x8xi8>, %a: index) -> i8 {
  %0 = "affine.load"(%m, %a, %a, %a) <{map = affine_map<(i, j)[n] -> (i floordiv n, i + j)>}> : (memref<8x8xi8>, index, index, index) -> i8
  return %0 : i8
}
// -----
// run: canonicalize
// A lane of an unsigned constant, which no scalar constant can spell.
func.func @f(%i: index) -> (ui8, ui8) {
  %splat = arith.constant dense<5> : vector<2xui8>
  %listed = arith.constant dense<[1, 2]> : vector<2xui8>
  %0 = vector.extract %splat[%i] : ui8 from vector<2xui8>
  %1 = vector.extract %listed[1] : ui8 from vector<2xui8>
  return %0, %1 : ui8, ui8
}
// -----
// run: tosa-simplify
// A splat with more elements than numpy can index.
func.func @f() -> tensor<4294967296x3x4294967296xi8> {
  %0 = arith.constant dense<2> : tensor<3x4294967296x4294967296xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<3x4294967296x4294967296xi8>) -> tensor<4294967296x3x4294967296xi8>
  return %1 : tensor<4294967296x3x4294967296xi8>
}
// -----
// run: tosa-simplify
// A scale after a convolution whose weights are a huge splat.
func.func @f(%x: tensor<1x1x1x1000000000000xf32>) -> tensor<1x1x1x2xf32> {
  %weights = "tosa.const"() <{values = dense<1.0> : tensor<2x1x1x1000000000000xf32>}> : () -> tensor<2x1x1x1000000000000xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scale = "tosa.const"() <{values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %weights, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x1000000000000xf32>, tensor<2x1x1x1000000000000xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x1x1x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x1x1x2xf32>
  return %1 : tensor<1x1x1x2xf32>
}
// -----
// run: int-range-optimizations minimize-bitwidths
// Facts that lose one bit of a very wide integer in each round.
func.func @f(%n: index, %x: i4096) -> (i4096, i1) {
  %one = arith.constant 1 : i4096
  %0:2 = affine.for %i = 0 to %n iter_args(%up = %one, %down = %x) -> (i4096, i4096) {
    %doubled = arith.shli %up, %one : i4096
    %halved = arith.shrui %down, %one : i4096
    affine.yield %doubled, %halved : i4096, i4096
  }
  %low = arith.trunci %0#1 : i4096 to i1
  return %0#0, %low : i4096, i1
}
// -----
// run: canonicalize
// A collapsed size that does not fit 64 bits.
func.func @f(%t: tensor<2x9223372036854775807xi8>) -> tensor<?xi8> {
  %0 = tensor.cast %t : tensor<2x9223372036854775807xi8> to tensor<2x?xi8>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x?xi8> into tensor<?xi8>
  return %1 : tensor<?xi8>
}
// -----
// run: canonicalize
// A concatenated size that does not fit 64 bits.
func.func @f(%t: tensor<9223372036854775807xi8>) -> tensor<?xi8> {
  %0 = tensor.concat dim(0) %t, %t : (tensor<9223372036854775807xi8>, tensor<9223372036854775807xi8>) -> tensor<?xi8>
  return %0 : tensor<?xi8>
}
// -----
// check: cse
// An input without elements whose other size is more than numpy can index.
func.func @f(%t: tensor<9223372036854775807x0xf32>) -> tensor<9223372036854775807x0xf32> {
  return %t : tensor<9223372036854775807x0xf32>
}
// -----
// run: minimize-bitwidths canonicalize
// A named op whose body folds to something other than a product.
func.func @f(%v: tensor<4xi0>, %sum: tensor<i32>) -> tensor<i32> {
  %0 = linalg.dot ins(%v, %v : tensor<4xi0>, tensor<4xi0>) outs(%sum : tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
// -----
// run: cse
// Ops that end in an absent operand, before an op with a result.
func.func @f(%x: i32) -> i32 {
  "vector.print"() : () -> ()
  %0 = arith.addi %x, %x : i32
  "secret.separator"() : () -> ()
  %1 = arith.muli %0, %x : i32
  return %1 : i32
}
// -----
// run: cse
// Named ops of one signature, of which only the second shows its maps.
func.func @f(%a: tensor<4xi32>, %c: tensor<i32>) -> tensor<i32> {
  %0 = "linalg.dot"(%a, %a, %c) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i32, %y: i32, %old: i32):
    %p = arith.muli %x, %y : i32
    %s = arith.addi %old, %p : i32
    linalg.yield %s : i32
  }) {linalg.memoized_indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]}
    : (tensor<4xi32>, tensor<4xi32>, tensor<i32>) -> tensor<i32>
  %1 = "linalg.dot"(%a, %a, %0) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i32, %y: i32, %old: i32):
    %p = arith.subi %x, %y : i32
    %s = arith.addi %old, %p : i32
    linalg.yield %s : i32
  }) {linalg.memoized_indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]}
    : (tensor<4xi32>, tensor<4xi32>, tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}
