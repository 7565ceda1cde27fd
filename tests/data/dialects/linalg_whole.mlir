// The linalg ops without a body, and dynamic shapes.

func.func @packing(%plain: tensor<5x8xf32>, %tiled: tensor<2x3x2x4xf32>, %x: f32, %any: tensor<?x?xf32>, %some: tensor<?x?x?xf32>, %n: index, %rows: tensor<5x2x4xf32>) {
  %0 = linalg.pack %plain padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %tiled : tensor<5x8xf32> -> tensor<2x3x2x4xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %plain : tensor<2x3x2x4xf32> -> tensor<5x8xf32>
  %2 = linalg.pack %any inner_dims_pos = [1] inner_tiles = [%n] into %some {note} : tensor<?x?xf32> -> tensor<?x?x?xf32>
  %3 = linalg.unpack %2 inner_dims_pos = [1] inner_tiles = [%n] into %any : tensor<?x?x?xf32> -> tensor<?x?xf32>
  %4 = linalg.pack %plain inner_dims_pos = [1] inner_tiles = [4] into %rows : tensor<5x8xf32> -> tensor<5x2x4xf32>
  return
}

func.func @softmax(%t: tensor<2x?xf32>, %m: memref<4xf16>) {
  %0 = linalg.softmax dimension(1) ins(%t : tensor<2x?xf32>) outs(%t : tensor<2x?xf32>) -> tensor<2x?xf32>
  linalg.softmax {note} dimension(0) ins(%m : memref<4xf16>) outs(%m : memref<4xf16>)
  return
}

func.func @winograd(%filter: tensor<2x3x3x5xf32>, %u: tensor<6x6x5x2xf32>, %image: tensor<1x10x6x5xf32>, %v: tensor<6x6x2x1x1x5xf32>, %out: tensor<1x8x4x5xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x5xf32>) outs(%u : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<1x10x6x5xf32>) outs(%v : tensor<6x6x2x1x1x5xf32>) -> tensor<6x6x2x1x1x5xf32>
  %2 = linalg.winograd_output_transform fmr(F_4_3) ins(%1 : tensor<6x6x2x1x1x5xf32>) outs(%out : tensor<1x8x4x5xf32>) -> tensor<1x8x4x5xf32>
  return
}

func.func @dynamic(%a: tensor<?x4xf32>, %b: tensor<?x?xf32>, %v: vector<4xf32>, %m: memref<?xvector<4xf32>>) {
  %0 = linalg.matmul ins(%a, %b : tensor<?x4xf32>, tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = linalg.add ins(%a, %b : tensor<?x4xf32>, tensor<?x?xf32>) outs(%a : tensor<?x4xf32>) -> tensor<?x4xf32>
  linalg.fill ins(%v : vector<4xf32>) outs(%m : memref<?xvector<4xf32>>)
  return
}
