func.func @make(%x: f32, %n: index) -> (tensor<?x4xf32>, tensor<2x2xf32>, tensor<?x3xindex>) {
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %none = tensor.empty() {note} : tensor<f32>
  %square = tensor.from_elements %x, %x, %x, %x : tensor<2x2xf32>
  %single = tensor.from_elements %x : tensor<f32>
  %nothing = tensor.from_elements : tensor<0xf32>
  %splat = tensor.splat %x : tensor<8xf32>
  %long = tensor.splat %x[%n, %n] : tensor<?x2x?xf32>
  %sums = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    tensor.yield %sum : index
  } : tensor<?x3xindex>
  %fixed = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } {note} : tensor<3xf32>
  return %empty, %square, %sums : tensor<?x4xf32>, tensor<2x2xf32>, tensor<?x3xindex>
}

func.func @elements(%t: tensor<4x?xi32>, %any: tensor<*xi32>, %scalar: tensor<i32>, %i: index) -> i32 {
  %dim = tensor.dim %t, %i : tensor<4x?xi32>
  %other = tensor.dim {note} %any, %i : tensor<*xi32>
  %rank = tensor.rank %any : tensor<*xi32>
  %x = tensor.extract %t[%i, %dim] : tensor<4x?xi32>
  %y = tensor.extract %scalar[] : tensor<i32>
  %with = tensor.insert %y into %t[%rank, %other] : tensor<4x?xi32>
  return %x : i32
}

func.func @shapes(%t: tensor<4x6xf32>, %d: tensor<?x6xf32>, %one: tensor<1x1xf32>, %shape: tensor<3xi32>, %some: tensor<?xindex>, %n: index) {
  %vague = tensor.cast %t : tensor<4x6xf32> to tensor<?x?xf32>
  %unranked = tensor.cast %t : tensor<4x6xf32> to tensor<*xf32>
  %bits = tensor.bitcast %t : tensor<4x6xf32> to tensor<4x6xui32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %line = tensor.collapse_shape %d [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %point = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
  %back = tensor.expand_shape %point [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
  %cube = tensor.expand_shape %t [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  %pairs = tensor.expand_shape %d [[0, 1], [2]] output_shape [%n, 2, 6] : tensor<?x6xf32> into tensor<?x2x6xf32>
  %box = tensor.reshape %t(%shape) : (tensor<4x6xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %blob = tensor.reshape %unranked(%some) : (tensor<*xf32>, tensor<?xindex>) -> tensor<*xf32>
  %tall = tensor.concat dim(0) %t, %t, %t : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<12x6xf32>
  %wide = tensor.concat dim(1) %t, %d : (tensor<4x6xf32>, tensor<?x6xf32>) -> tensor<4x?xf32>
  return
}

func.func @slices(%t: tensor<8x16xf32>, %i: index, %x: f32) {
  %part = tensor.extract_slice %t[0, 2] [4, 4] [2, 3] : tensor<8x16xf32> to tensor<4x4xf32>
  %row = tensor.extract_slice %t[%i, 0] [1, %i] [1, %i] : tensor<8x16xf32> to tensor<?xf32>
  %a = tensor.insert_slice %part into %t[4, 12] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<8x16xf32>
  %b = tensor.insert_slice %row into %t[0, %i] [%i, 1] [%i, 1] : tensor<?xf32> into tensor<8x16xf32>
  %framed = tensor.pad %t low[1, 2] high[0, 3] {
  ^bb0(%r: index, %c: index):
    tensor.yield %x : f32
  } : tensor<8x16xf32> to tensor<9x21xf32>
  %loose = tensor.pad %t nofold low[%i, 0] high[1, %i] {
  ^bb0(%r: index, %c: index):
    tensor.yield %x : f32
  } {note} : tensor<8x16xf32> to tensor<?x?xf32>
  return
}

func.func @scattered(%t: tensor<4x5x6xf32>, %at: tensor<3x2xindex>, %rows: tensor<7x1xi32>) {
  %kept = tensor.gather %t[%at] gather_dims([0, 2]) : (tensor<4x5x6xf32>, tensor<3x2xindex>) -> tensor<3x1x5x1xf32>
  %dropped = tensor.gather %t[%rows] gather_dims([1]) unique : (tensor<4x5x6xf32>, tensor<7x1xi32>) -> tensor<7x4x6xf32>
  %a = tensor.scatter %kept into %t[%at] scatter_dims([0, 2]) unique : (tensor<3x1x5x1xf32>, tensor<4x5x6xf32>, tensor<3x2xindex>) -> tensor<4x5x6xf32>
  return
}
