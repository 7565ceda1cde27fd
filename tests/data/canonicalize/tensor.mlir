// Each function is canonicalized alone. LEAVES lists the ops that remain, other than constants and terminators.

// LEAVES:
func.func @known_sizes(%t: tensor<4x?xi8>, %n: index, %x: i8) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%n) : tensor<3x?xi8>
  %splat = tensor.splat %x[%n] : tensor<?xi8>
  %vague = tensor.cast %t : tensor<4x?xi8> to tensor<?x?xi8>
  %row = tensor.extract_slice %t[0, 0] [1, %n] [1, 0] : tensor<4x?xi8> to tensor<?xi8>
  %filled = tensor.insert_slice %row into %empty[0, 0] [1, %n] [1, 1] : tensor<?xi8> into tensor<3x?xi8>
  %a = tensor.dim %filled, %c1 : tensor<3x?xi8>
  %b = tensor.dim %splat, %c0 : tensor<?xi8>
  %c = tensor.dim %vague, %c0 : tensor<?x?xi8>
  %d = tensor.dim %row, %c0 : tensor<?xi8>
  %e = tensor.rank %t : tensor<4x?xi8>
  %f = tensor.dim %t, %c0 : tensor<4x?xi8>
  return %a, %b, %c, %d, %e, %f : index, index, index, index, index, index
}

// LEAVES: dim extract index_cast
func.func @sizes_of_reshapes(%t: tensor<2x3x?xi8>, %n: index, %shape: tensor<1xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %merged = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x?xi8> into tensor<6x?xi8>
  %a = tensor.dim %merged, %c1 : tensor<6x?xi8>
  %one = arith.constant dense<1> : tensor<1xi8>
  %same = tensor.reshape %one(%shape) : (tensor<1xi8>, tensor<1xi32>) -> tensor<?xi8>
  %b = tensor.dim %same, %c0 : tensor<?xi8>
  return %a, %b : index, index
}

// LEAVES: muli
func.func @known_elements(%t: tensor<4xindex>, %x: index, %y: index, %i: index) -> (index, index, index, index, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %square = tensor.from_elements %x, %x, %y, %x : tensor<2x2xindex>
  %a = tensor.extract %square[%c1, %c0] : tensor<2x2xindex>
  %with = tensor.insert %x into %t[%i] : tensor<4xindex>
  %vague = tensor.cast %with : tensor<4xindex> to tensor<?xindex>
  %b = tensor.extract %vague[%i] : tensor<?xindex>
  %multiples = tensor.generate {
  ^bb0(%k: index):
    %product = arith.muli %k, %x : index
    tensor.yield %product : index
  } : tensor<8xindex>
  %c = tensor.extract %multiples[%i] : tensor<8xindex>
  %splat = tensor.splat %y : tensor<9xindex>
  %d = tensor.extract %splat[%i] : tensor<9xindex>
  %table = arith.constant dense<[[1.0, 2.0], [-0.0, 4.0]]> : tensor<2x2xf32>
  %e = tensor.extract %table[%c1, %c0] : tensor<2x2xf32>
  %twos = arith.constant dense<2.0> : tensor<1000000000xf32>
  %f = tensor.extract %twos[%i] : tensor<1000000000xf32>
  return %a, %b, %c, %d, %e, %f : index, index, index, index, f32, f32
}

// LEAVES: extract index_cast
func.func @one_element_is_cast(%t: tensor<4xi8>, %i: index) -> index {
  %all = arith.index_cast %t : tensor<4xi8> to tensor<4xindex>
  %r = tensor.extract %all[%i] : tensor<4xindex>
  return %r : index
}

// LEAVES: insert
func.func @insertions(%t: tensor<4xi8>, %x: i8, %y: i8, %i: index) -> (tensor<4xi8>, tensor<4xi8>) {
  %old = tensor.extract %t[%i] : tensor<4xi8>
  %same = tensor.insert %old into %t[%i] : tensor<4xi8>
  %first = tensor.insert %x into %t[%i] : tensor<4xi8>
  %second = tensor.insert %y into %first[%i] : tensor<4xi8>
  return %same, %second : tensor<4xi8>, tensor<4xi8>
}

// LEAVES: insert
func.func @signed_zero_is_not_the_splat(%i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %a = tensor.insert %plus into %zeros[%i] : tensor<4xf32>
  %b = tensor.insert %minus into %zeros[%i] : tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// LEAVES:
func.func @constants() -> (tensor<2x1xi8>, tensor<2xi8>, tensor<2x2xi8>, tensor<3xi8>) {
  %c2 = arith.constant 2 : index
  %x = arith.constant -3 : i8
  %y = arith.constant 5 : i8
  %pair = tensor.from_elements %x, %y : tensor<2xi8>
  %column = tensor.expand_shape %pair [[0, 1]] output_shape [2, 1] : tensor<2xi8> into tensor<2x1xi8>
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %back = tensor.extract_slice %table[1, 2] [1, 2] [1, -2] : tensor<2x3xi8> to tensor<2xi8>
  %splat = tensor.splat %x : tensor<4x4xi8>
  %corner = tensor.extract_slice %splat[%c2, %c2] [2, 2] [1, 1] : tensor<4x4xi8> to tensor<2x2xi8>
  %three = tensor.splat %y : tensor<3xi8>
  %edited = tensor.insert %x into %three[%c2] : tensor<3xi8>
  return %column, %back, %corner, %edited : tensor<2x1xi8>, tensor<2xi8>, tensor<2x2xi8>, tensor<3xi8>
}

// LEAVES: empty generate cast
func.func @constant_extents(%n: index) -> (tensor<?xindex>, tensor<2x3xi8>) {
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%n, %c3) : tensor<?x?xi8>
  %known = tensor.cast %empty : tensor<?x?xi8> to tensor<2x3xi8>
  %counting = tensor.generate %c3 {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  return %counting, %known : tensor<?xindex>, tensor<2x3xi8>
}

// LEAVES: bitcast cast cast
func.func @casts(%t: tensor<4xi32>, %d: tensor<?x?xi8>) -> (tensor<4xi32>, tensor<4xf32>, tensor<*xi8>) {
  %unranked = tensor.cast %t : tensor<4xi32> to tensor<*xi32>
  %back = tensor.cast %unranked : tensor<*xi32> to tensor<4xi32>
  %unsigned = tensor.bitcast %t : tensor<4xi32> to tensor<4xui32>
  %floats = tensor.bitcast %unsigned : tensor<4xui32> to tensor<4xf32>
  %claimed = tensor.cast %d : tensor<?x?xi8> to tensor<?x2xi8>
  %forgotten = tensor.cast %claimed : tensor<?x2xi8> to tensor<*xi8>
  return %back, %floats, %forgotten : tensor<4xi32>, tensor<4xf32>, tensor<*xi8>
}

// LEAVES: collapse_shape expand_shape collapse_shape expand_shape
func.func @regrouping(%t: tensor<2x3x4xi8>, %v: tensor<24xi8>) -> (tensor<24xi8>, tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<2x12xi8>, tensor<2x3x2x2xi8>) {
  %rows = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>
  %flat = tensor.collapse_shape %rows [[0, 1]] : tensor<6x4xi8> into tensor<24xi8>
  %same = tensor.expand_shape %rows [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi8> into tensor<2x3x4xi8>
  %half = tensor.expand_shape %v [[0, 1]] output_shape [2, 12] : tensor<24xi8> into tensor<2x12xi8>
  %full = tensor.expand_shape %half [[0], [1, 2]] output_shape [2, 3, 4] : tensor<2x12xi8> into tensor<2x3x4xi8>
  %less = tensor.expand_shape %flat [[0, 1]] output_shape [2, 12] : tensor<24xi8> into tensor<2x12xi8>
  %more = tensor.expand_shape %flat [[0, 1, 2, 3]] output_shape [2, 3, 2, 2] : tensor<24xi8> into tensor<2x3x2x2xi8>
  return %flat, %same, %full, %less, %more : tensor<24xi8>, tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<2x12xi8>, tensor<2x3x2x2xi8>
}

// LEAVES: collapse_shape dim expand_shape
func.func @unknown_sizes_may_split_differently(%t: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %n = tensor.dim %flat, %c0 : tensor<?xi8>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [%n, %c1] : tensor<?xi8> into tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}

// LEAVES: collapse_shape cast expand_shape cast
func.func @regrouping_before_casts(%t: tensor<2x6xi8>) -> (tensor<?xi8>, tensor<2x?x3xi8>) {
  %c2 = arith.constant 2 : index
  %vague = tensor.cast %t : tensor<2x6xi8> to tensor<2x?xi8>
  %flat = tensor.collapse_shape %vague [[0, 1]] : tensor<2x?xi8> into tensor<?xi8>
  %cube = tensor.expand_shape %vague [[0], [1, 2]] output_shape [2, %c2, 3] : tensor<2x?xi8> into tensor<2x?x3xi8>
  return %flat, %cube : tensor<?xi8>, tensor<2x?x3xi8>
}

// LEAVES: splat
func.func @reshapes(%t: tensor<2x?xi8>, %x: i8) -> (tensor<2x?xi8>, tensor<6xi8>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c1 : tensor<2x?xi8>
  %swapped = tensor.from_elements %n, %c2 : tensor<2xindex>
  %own = tensor.from_elements %c2, %n : tensor<2xindex>
  %there = tensor.reshape %t(%swapped) : (tensor<2x?xi8>, tensor<2xindex>) -> tensor<?x2xi8>
  %back = tensor.reshape %there(%own) : (tensor<?x2xi8>, tensor<2xindex>) -> tensor<2x?xi8>
  %splat = tensor.splat %x : tensor<2x3xi8>
  %flat = tensor.collapse_shape %splat [[0, 1]] : tensor<2x3xi8> into tensor<6xi8>
  return %back, %flat : tensor<2x?xi8>, tensor<6xi8>
}

// LEAVES: concat
func.func @concatenations(%t: tensor<2x3xi8>) -> tensor<2x6xi8> {
  %vague = tensor.concat dim(0) %t : (tensor<2x3xi8>) -> tensor<?x?xi8>
  %both = tensor.concat dim(1) %vague, %t : (tensor<?x?xi8>, tensor<2x3xi8>) -> tensor<?x?xi8>
  %r = tensor.cast %both : tensor<?x?xi8> to tensor<2x6xi8>
  return %r : tensor<2x6xi8>
}

// LEAVES: insert_slice
func.func @slices(%t: tensor<8xi8>, %a: tensor<2xi8>, %b: tensor<2xi8>, %i: index) -> (tensor<8xi8>, tensor<2xi8>) {
  %all = tensor.extract_slice %t[0] [8] [1] : tensor<8xi8> to tensor<8xi8>
  %old = tensor.extract_slice %all[%i] [2] [3] : tensor<8xi8> to tensor<2xi8>
  %same = tensor.insert_slice %old into %t[%i] [2] [3] : tensor<2xi8> into tensor<8xi8>
  %first = tensor.insert_slice %a into %same[%i] [2] [2] : tensor<2xi8> into tensor<8xi8>
  %second = tensor.insert_slice %b into %first[%i] [2] [2] : tensor<2xi8> into tensor<8xi8>
  %read = tensor.extract_slice %second[%i] [2] [2] : tensor<8xi8> to tensor<2xi8>
  %whole = tensor.insert_slice %second into %t[0] [8] [1] : tensor<8xi8> into tensor<8xi8>
  return %whole, %read : tensor<8xi8>, tensor<2xi8>
}

// LEAVES: extract_slice extract_slice
func.func @whole_size_is_not_whole_tensor(%t: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi8>) {
  %reversed = tensor.extract_slice %t[3] [4] [-1] : tensor<4xi8> to tensor<4xi8>
  %repeated = tensor.extract_slice %t[0] [4] [0] : tensor<4xi8> to tensor<4xi8>
  return %reversed, %repeated : tensor<4xi8>, tensor<4xi8>
}

// LEAVES: extract_slice insert_slice extract_slice
func.func @known_windows(%t: tensor<4x8xi8>, %n: index) -> (tensor<4x8xi8>, tensor<2xi8>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %vague = tensor.cast %t : tensor<4x8xi8> to tensor<?x?xi8>
  %part = tensor.extract_slice %vague[%c1, 0] [1, %c3] [1, %c3] : tensor<?x?xi8> to tensor<?xi8>
  %with = tensor.insert_slice %part into %vague[0, %c3] [%c3, 1] [%c1, 1] : tensor<?xi8> into tensor<?x?xi8>
  %r = tensor.cast %with : tensor<?x?xi8> to tensor<4x8xi8>
  %some = tensor.extract_slice %t[0, 0] [%n, 1] [1, 1] : tensor<4x8xi8> to tensor<?xi8>
  %two = tensor.cast %some : tensor<?xi8> to tensor<2xi8>
  return %r, %two : tensor<4x8xi8>, tensor<2xi8>
}

// LEAVES: pad
func.func @padding(%t: tensor<2x3xi8>, %x: i8) -> tensor<5x4xi8> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %same = tensor.pad %t low[0, %c0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<2x3xi8> to tensor<2x?xi8>
  %above = tensor.pad %same low[%c2, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<2x?xi8> to tensor<?x?xi8>
  %around = tensor.pad %above low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<?x?xi8> to tensor<?x?xi8>
  %r = tensor.cast %around : tensor<?x?xi8> to tensor<5x4xi8>
  return %r : tensor<5x4xi8>
}

// LEAVES: pad pad
func.func @padding_by_position(%t: tensor<2xindex>) -> tensor<5xindex> {
  %inner = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<4xindex>
  %outer = tensor.pad %inner low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<4xindex> to tensor<5xindex>
  return %outer : tensor<5xindex>
}

// LEAVES: collapse_shape
func.func @one_group_restored(%t: tensor<?x2x?x3xi8>) -> tensor<?x2x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %flat = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<?x2x?x3xi8> into tensor<?x?xi8>
  %n = tensor.dim %t, %c0 : tensor<?x2x?x3xi8>
  %m = tensor.dim %flat, %c1 : tensor<?x?xi8>
  %r = tensor.expand_shape %flat [[0, 1], [2]] output_shape [%n, 2, %m] : tensor<?x?xi8> into tensor<?x2x?xi8>
  return %r : tensor<?x2x?xi8>
}

// LEAVES: insert
func.func @insertion_between_casts(%t: tensor<4xi8>, %x: i8, %i: index) -> tensor<4xi8> {
  %vague = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
  %with = tensor.insert %x into %vague[%i] : tensor<?xi8>
  %r = tensor.cast %with : tensor<?xi8> to tensor<4xi8>
  return %r : tensor<4xi8>
}
