// Each function is canonicalized alone. LEAVES lists the ops that remain, other than constants and terminators.

// LEAVES:
func.func @copies(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>, %c: tensor<2x3xi8>, %tiles: tensor<2x2x2xi8>, %x: i8) -> tensor<2x3xi8> {
  %0 = linalg.transpose ins(%a : tensor<2x3xi8>) outs(%b : tensor<3x2xi8>) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x2xi8>) outs(%c : tensor<2x3xi8>) permutation = [1, 0]
  %2 = linalg.copy ins(%1 : tensor<2x3xi8>) outs(%c : tensor<2x3xi8>) -> tensor<2x3xi8>
  %3 = linalg.map ins(%c, %2 : tensor<2x3xi8>, tensor<2x3xi8>) outs(%c : tensor<2x3xi8>) (%p: i8, %q: i8, %old: i8) {
    linalg.yield %q : i8
  }
  %4 = linalg.pack %3 padding_value(%x : i8) inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3xi8> -> tensor<2x2x2xi8>
  %5 = linalg.unpack %4 inner_dims_pos = [1] inner_tiles = [2] into %c : tensor<2x2x2xi8> -> tensor<2x3xi8>
  return %5 : tensor<2x3xi8>
}

// LEAVES: transpose generic
func.func @not_copies(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %0 = linalg.transpose ins(%a : tensor<2x2xi8>) outs(%b : tensor<2x2xi8>) permutation = [1, 0]
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} ins(%a : tensor<2x2xi8>) outs(%b : tensor<2x2xi8>) {
  ^bb0(%p: i8, %old: i8):
    linalg.yield %p : i8
  } -> tensor<2x2xi8>
  return %0, %1 : tensor<2x2xi8>, tensor<2x2xi8>
}

// LEAVES: fill
func.func @fills(%x: f32, %y: f32, %v: tensor<3xf32>, %m: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%v : tensor<3xf32>) -> tensor<3xf32>
  %1 = linalg.fill ins(%y : f32) outs(%m : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = linalg.broadcast ins(%0 : tensor<3xf32>) outs(%1 : tensor<2x3xf32>) dimensions = [0]
  return %2 : tensor<2x3xf32>
}

// LEAVES: broadcast transpose
func.func @merged(%v: tensor<3xi8>, %m: tensor<3x4xi8>, %t: tensor<2x3x4xi8>, %u: tensor<3x4x2xi8>, %w: tensor<4x3x2xi8>) -> tensor<4x3x2xi8> {
  %0 = linalg.broadcast ins(%v : tensor<3xi8>) outs(%m : tensor<3x4xi8>) dimensions = [1]
  %1 = linalg.broadcast ins(%0 : tensor<3x4xi8>) outs(%t : tensor<2x3x4xi8>) dimensions = [0]
  %2 = linalg.transpose ins(%1 : tensor<2x3x4xi8>) outs(%u : tensor<3x4x2xi8>) permutation = [1, 2, 0]
  %3 = linalg.transpose ins(%2 : tensor<3x4x2xi8>) outs(%w : tensor<4x3x2xi8>) permutation = [1, 0, 2]
  return %3 : tensor<4x3x2xi8>
}

// LEAVES: generic index
func.func @single_iteration(%m: tensor<1x3xindex>) -> tensor<1x3xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : tensor<1x3xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sum = arith.addi %i, %j : index
    linalg.yield %sum : index
  } -> tensor<1x3xindex>
  return %0 : tensor<1x3xindex>
}
