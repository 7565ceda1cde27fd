// Each function is canonicalized alone. LEAVES lists the ops that remain, other than constants and terminators.

// LEAVES:
func.func @constants() -> (vector<3x2xi8>, vector<1x2xi8>, vector<3xi8>, i8, vector<2x3xi8>, vector<2x3xi8>, vector<3x3xi8>, vector<2xi8>, vector<2x2x3xi8>, index) {
  %c = arith.constant dense<[[1, 2, 3], [4, 5, -6]]> : vector<2x3xi8>
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i8
  %0 = vector.transpose %c, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %1 = vector.extract_strided_slice %0 {offsets = [2], sizes = [1], strides = [1]} : vector<3x2xi8> to vector<1x2xi8>
  %2 = vector.extract %c[%c1] : vector<3xi8> from vector<2x3xi8>
  %3 = vector.extract %c[1, 2] : i8 from vector<2x3xi8>
  %4 = vector.insert %nine, %c[0, %c1] : i8 into vector<2x3xi8>
  %5 = vector.insert_strided_slice %1, %c {offsets = [0, 1], strides = [1, 1]} : vector<1x2xi8> into vector<2x3xi8>
  %6 = vector.shuffle %c, %4 [2, 1, 2] : vector<2x3xi8>, vector<2x3xi8>
  %7 = vector.from_elements %nine, %3 : vector<2xi8>
  %8 = vector.broadcast %c : vector<2x3xi8> to vector<2x2x3xi8>
  %step = vector.step : vector<4xindex>
  %9 = vector.extract %step[3] : index from vector<4xindex>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : vector<3x2xi8>, vector<1x2xi8>, vector<3xi8>, i8, vector<2x3xi8>, vector<2x3xi8>, vector<3x3xi8>, vector<2xi8>, vector<2x2x3xi8>, index
}

// LEAVES:
func.func @round_trips(%m: vector<2x4xf32>, %x: f32, %v: vector<2xf32>) -> (vector<2x4xf32>, vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %0 = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<4x2xf32> to vector<2x4xf32>
  %2 = vector.shape_cast %1 : vector<2x4xf32> to vector<8xf32>
  %3 = vector.shape_cast %2 : vector<8xf32> to vector<2x4xf32>
  %4 = vector.bitcast %3 : vector<2x4xf32> to vector<2x8xi16>
  %5 = vector.bitcast %4 : vector<2x8xi16> to vector<2x4xf32>
  %row = vector.extract %5[1] : vector<4xf32> from vector<2x4xf32>
  %6 = vector.insert %row, %5[1] : vector<4xf32> into vector<2x4xf32>
  %window = vector.extract_strided_slice %6 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xf32> to vector<2x2xf32>
  %7 = vector.insert_strided_slice %window, %6 {offsets = [0, 1], strides = [1, 1]} : vector<2x2xf32> into vector<2x4xf32>
  %8 = vector.shuffle %0, %0 [4, 5, 6, 7] : vector<4x2xf32>, vector<4x2xf32>
  %lanes:2 = vector.to_elements %v : vector<2xf32>
  %9 = vector.from_elements %lanes#0, %lanes#1 : vector<2xf32>
  %both = vector.interleave %v, %9 : vector<2xf32> -> vector<4xf32>
  %even, %odd = vector.deinterleave %both : vector<4xf32> -> vector<2xf32>
  %patched = vector.insert_strided_slice %even, %row {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
  %10 = vector.extract_strided_slice %patched {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %7, %9, %odd, %10 : vector<2x4xf32>, vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// LEAVES:
func.func @scalars(%x: i8, %y: i8, %m: vector<2x2xi8>, %i: index) -> (i8, i8, i8, i8, i8, i8) {
  %splat = vector.splat %x : vector<2x3xi8>
  %flipped = vector.transpose %splat, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %0 = vector.extract %flipped[%i, 1] : i8 from vector<3x2xi8>
  %first = vector.insert %x, %m[0, 1] : i8 into vector<2x2xi8>
  %second = vector.insert %y, %first[1, 1] : i8 into vector<2x2xi8>
  %1 = vector.extract %second[0, 1] : i8 from vector<2x2xi8>
  %list = vector.from_elements %x, %y : vector<2xi8>
  %mixed = vector.shuffle %list, %list [0, 3] : vector<2xi8>, vector<2xi8>
  %2 = vector.extract %mixed[1] : i8 from vector<2xi8>
  %3:2 = vector.to_elements %list : vector<2xi8>
  %one = vector.from_elements %y : vector<1xi8>
  %4 = vector.reduction <mul>, %one : vector<1xi8> into i8
  %5:6 = vector.to_elements %splat : vector<2x3xi8>
  return %0, %1, %2, %3#1, %4, %5#4 : i8, i8, i8, i8, i8, i8
}

// LEAVES: extract
func.func @traced_lane(%t: vector<2x3x4xi8>) -> i8 {
  %0 = vector.transpose %t, [2, 0, 1] : vector<2x3x4xi8> to vector<4x2x3xi8>
  %1 = vector.shape_cast %0 : vector<4x2x3xi8> to vector<3x8xi8>
  %2 = vector.extract_strided_slice %1 {offsets = [1, 2], sizes = [2, 5], strides = [1, 1]} : vector<3x8xi8> to vector<2x5xi8>
  %3 = vector.extract %2[1] : vector<5xi8> from vector<2x5xi8>
  %4 = vector.extract %3[3] : i8 from vector<5xi8>
  return %4 : i8
}

// LEAVES: extract_strided_slice broadcast
func.func @window_on_stretched(%c: vector<3x1xi8>) -> vector<1x2xi8> {
  %0 = vector.broadcast %c : vector<3x1xi8> to vector<3x5xi8>
  %1 = vector.extract_strided_slice %0 {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x5xi8> to vector<2x2xi8>
  %2 = vector.extract_strided_slice %1 {offsets = [1], sizes = [1], strides = [1]} : vector<2x2xi8> to vector<1x2xi8>
  return %2 : vector<1x2xi8>
}

// LEAVES: insert insert extract
func.func @unknown_positions(%v: vector<4xi8>, %x: i8, %y: i8, %i: index) -> i8 {
  %0 = vector.insert %y, %v[1] : i8 into vector<4xi8>
  %1 = vector.insert %x, %0[1] : i8 into vector<4xi8>
  %2 = vector.insert %y, %1[%i] : i8 into vector<4xi8>
  %3 = vector.extract %2[1] : i8 from vector<4xi8>
  return %3 : i8
}

// LEAVES: index_castui extract insert extract shape_cast transpose shape_cast
func.func @older_ops(%v: vector<6xi8>, %i: i2, %z: vector<i8>) -> (i8, vector<6xi8>) {
  %c2 = arith.constant 2 : i32
  %0 = vector.extractelement %v[%i : i2] : vector<6xi8>
  %1 = vector.insertelement %0, %v[%c2 : i32] : vector<6xi8>
  %2 = vector.extractelement %z[] : vector<i8>
  %3 = vector.flat_transpose %1 {columns = 3 : i32, rows = 2 : i32} : vector<6xi8> -> vector<6xi8>
  return %2, %3 : i8, vector<6xi8>
}

// LEAVES: constant_mask reduction mask reduction
func.func @known_masks(%v: vector<1xi8>, %w: vector<4xi8>, %x: i8, %on: vector<1xi1>, %i: index) -> (vector<4xi1>, vector<2x2xi1>, i8, i8) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %0 = vector.create_mask %c3 : vector<4xi1>
  %1 = vector.create_mask %i, %c0 : vector<2x2xi1>
  %all = vector.create_mask %c9 : vector<4xi1>
  %2 = vector.mask %all { vector.reduction <add>, %w, %x : vector<4xi8> into i8 } : vector<4xi1> -> i8
  %3 = vector.mask %on { vector.reduction <add>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %0, %1, %2, %3 : vector<4xi1>, vector<2x2xi1>, i8, i8
}

// LEAVES: load store transfer_read
func.func @known_masks_on_memory(%m: memref<8xi8>, %v: vector<4xi8>) -> (vector<4xi8>, vector<4xi8>, vector<4xi8>) {
  %c4 = arith.constant 4 : index
  %pad = arith.constant 7 : i8
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %0 = vector.maskedload %m[%c4], %all, %v : memref<8xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %1 = vector.expandload %m[%c4], %none, %v : memref<8xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  vector.maskedstore %m[%c4], %all, %v : memref<8xi8>, vector<4xi1>, vector<4xi8>
  vector.compressstore %m[%c4], %none, %0 : memref<8xi8>, vector<4xi1>, vector<4xi8>
  %2 = vector.transfer_read %m[%c4], %pad, %all : memref<8xi8>, vector<4xi8>
  return %0, %1, %2 : vector<4xi8>, vector<4xi8>, vector<4xi8>
}
