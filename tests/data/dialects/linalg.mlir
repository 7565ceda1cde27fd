// The linalg ops that have a syntax of their own. Each function takes static tensors, so that it can be run.

#same = affine_map<(r, c) -> (r, c)>
#flipped = affine_map<(r, c) -> (c, r)>
#row = affine_map<(r, c) -> (r)>
#none = affine_map<(r, c) -> ()>

func.func @generics(%a: tensor<3x4xi32>, %b: tensor<4x3xi32>, %sums: tensor<3xi32>, %x: i32, %long: tensor<9xi32>)
    -> (tensor<3x4xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<9xi32>) {
  %0 = linalg.generic {indexing_maps = [#flipped, #none, #same], iterator_types = ["parallel", "parallel"]} ins(%b, %x : tensor<4x3xi32>, i32) outs(%a : tensor<3x4xi32>) {
  ^bb0(%p: i32, %q: i32, %old: i32):
    %c = linalg.index 1 : index
    %column = arith.index_cast %c : index to i32
    %product = arith.muli %p, %column : i32
    %new = arith.subi %product, %q : i32
    linalg.yield %new : i32
  } -> tensor<3x4xi32>
  %1:2 = linalg.generic {doc = "sum and running difference", indexing_maps = [#same, #row, #row], iterator_types = ["parallel", "reduction"], library_call = "rows"} ins(%a : tensor<3x4xi32>) outs(%sums, %sums : tensor<3xi32>, tensor<3xi32>) attrs = {note} {
  ^bb0(%p: i32, %sum: i32, %difference: i32):
    %s = arith.addi %sum, %p : i32
    %d = arith.subi %p, %difference : i32
    linalg.yield %s, %d {note} : i32, i32
  } -> (tensor<3xi32>, tensor<3xi32>)
  %2 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r * 2 + c)>, #same, #row], iterator_types = ["parallel", "reduction"]} ins(%long, %a : tensor<9xi32>, tensor<3x4xi32>) outs(%sums : tensor<3xi32>) {
  ^bb0(%p: i32, %q: i32, %old: i32):
    %larger = arith.maxsi %p, %q : i32
    %new = arith.xori %old, %larger : i32
    linalg.yield %new : i32
  } -> tensor<3xi32>
  %3 = linalg.generic {indexing_maps = [#same, affine_map<(r, c) -> (r + c floordiv 2)>], iterator_types = ["reduction", "reduction"]} ins(%a : tensor<3x4xi32>) outs(%long : tensor<9xi32>) {
  ^bb0(%p: i32, %old: i32):
    %new = arith.subi %p, %old : i32
    linalg.yield %new : i32
  } -> tensor<9xi32>
  return %0, %1#0, %1#1, %2, %3 : tensor<3x4xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<9xi32>
}

func.func @by_dimension(%t: tensor<2x3x4xf32>, %v: tensor<3xf32>, %u: tensor<4x2x3xf32>, %x: f32, %n: tensor<3xi8>, %total: tensor<i8>)
    -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<i8>, tensor<4x2x3xf32>, tensor<2x3x4xf32>) {
  %0 = linalg.map { arith.subf {fastmath = #arith.fastmath<nsz>} } ins(%v, %v : tensor<3xf32>, tensor<3xf32>) outs(%v : tensor<3xf32>)
  %1 = linalg.map ins(%v : tensor<3xf32>) outs(%v : tensor<3xf32>) {note} (%p: f32, %old: f32) {
    %new = arith.mulf %p, %x : f32
    linalg.yield %new : f32
  }
  %2 = linalg.map outs(%v : tensor<3xf32>) (%old: f32) {
    linalg.yield %x : f32
  }
  %3 = linalg.reduce { arith.subf } ins(%t : tensor<2x3x4xf32>) outs(%v : tensor<3xf32>) dimensions = [0, 2] {note}
  %4:2 = linalg.reduce ins(%t, %t : tensor<2x3x4xf32>, tensor<2x3x4xf32>) outs(%v, %v : tensor<3xf32>, tensor<3xf32>) dimensions = [0, 2] (%p: f32, %q: f32, %low: f32, %high: f32) {
    %l = arith.minimumf %p, %low : f32
    %h = arith.maximumf %q, %high : f32
    linalg.yield %l, %h : f32, f32
  }
  %5 = linalg.reduce { arith.addi } ins(%n : tensor<3xi8>) outs(%total : tensor<i8>) dimensions = [0]
  %6 = linalg.transpose ins(%t : tensor<2x3x4xf32>) outs(%u : tensor<4x2x3xf32>) permutation = [2, 0, 1]
  %7 = linalg.broadcast ins(%v : tensor<3xf32>) outs(%t : tensor<2x3x4xf32>) dimensions = [0, 2] {note}
  return %0, %1, %2, %3, %4#0, %4#1, %5, %6, %7
      : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<i8>, tensor<4x2x3xf32>, tensor<2x3x4xf32>
}

func.func @products(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>, %k: tensor<3xi8>, %as: tensor<5x2x3xi8>, %bs: tensor<5x3x4xi8>, %cs: tensor<5x2x4xi32>, %bits: tensor<2x2xi1>)
    -> (tensor<2x4xi32>, tensor<2x4xi32>, tensor<5x2x4xi32>, tensor<5x2x4xi32>, tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x2xi1>) {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  %1 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%k, %b : tensor<3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  %2 = linalg.batch_matmul {note} ins(%as, %bs : tensor<5x2x3xi8>, tensor<5x3x4xi8>) outs(%cs : tensor<5x2x4xi32>) -> tensor<5x2x4xi32>
  %3 = linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>] ins(%a, %bs : tensor<2x3xi8>, tensor<5x3x4xi8>) outs(%cs : tensor<5x2x4xi32>) -> tensor<5x2x4xi32>
  %4 = linalg.batch_reduce_matmul ins(%as, %bs : tensor<5x2x3xi8>, tensor<5x3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  %5 = linalg.contract indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (k, n)>, affine_map<(k, m, n) -> (m, n)>] ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  %6 = linalg.matmul ins(%bits, %bits : tensor<2x2xi1>, tensor<2x2xi1>) outs(%bits : tensor<2x2xi1>) -> tensor<2x2xi1>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<2x4xi32>, tensor<2x4xi32>, tensor<5x2x4xi32>, tensor<5x2x4xi32>, tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x2xi1>
}

func.func @pointwise(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %n: tensor<2x3xi8>, %on: tensor<2x3xi1>, %x: f32, %low: f64, %high: f64, %seed: i32)
    -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = [#flipped, #same, #same] {note} ins(%b, %a : tensor<3x2xf32>, tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = linalg.select ins(%on, %0, %1 : tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%n : tensor<2x3xi8>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = linalg.copy ins(%n : tensor<2x3xi8>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = linalg.fill ins(%x : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %6 = linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

func.func @buffers(%v: vector<2x2xi32>, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca() : memref<2x2xi32>
  %b = memref.alloca() : memref<2x2xi32>
  %c = memref.alloca() : memref<2x2xi32>
  vector.transfer_write %v, %a[%c0, %c0] : vector<2x2xi32>, memref<2x2xi32>
  linalg.transpose ins(%a : memref<2x2xi32>) outs(%b : memref<2x2xi32>) permutation = [1, 0]
  linalg.fill ins(%x : i32) outs(%c : memref<2x2xi32>)
  linalg.matmul ins(%a, %b : memref<2x2xi32>, memref<2x2xi32>) outs(%c : memref<2x2xi32>)
  %once = memref.load %c[%c0, %c1] : memref<2x2xi32>
  linalg.matmul ins(%a, %b : memref<2x2xi32>, memref<2x2xi32>) outs(%c : memref<2x2xi32>)
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%c : memref<2x2xi32>) {
  ^bb0(%old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  }
  %twice = memref.load %c[%c0, %c1] : memref<2x2xi32>
  return %once, %twice : i32, i32
}
