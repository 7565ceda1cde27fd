// The vector ops on values. Each function takes static types, so that it can be run.

func.func @positions(%m: vector<3x4xi16>, %row: vector<4xi16>, %x: i16, %i: index, %z: vector<i16>)
    -> (i16, vector<4xi16>, i16, i16, vector<3x4xi16>, vector<3x4xi16>, vector<3x4xi16>, vector<i16>) {
  %0 = vector.extract %m[1, 3] : i16 from vector<3x4xi16>
  %1 = vector.extract %m[2] {note} : vector<4xi16> from vector<3x4xi16>
  %2 = vector.extract %m[1, %i] : i16 from vector<3x4xi16>
  %3 = vector.extract %z[] : i16 from vector<i16>
  %4 = vector.insert %x, %m[0, 2] : i16 into vector<3x4xi16>
  %5 = vector.insert %row, %m[1] : vector<4xi16> into vector<3x4xi16>
  %6 = vector.insert %x, %m[2, %i] : i16 into vector<3x4xi16>
  %7 = vector.insert %x, %z[] : i16 into vector<i16>
  return %0, %1, %2, %3, %4, %5, %6, %7
      : i16, vector<4xi16>, i16, i16, vector<3x4xi16>, vector<3x4xi16>, vector<3x4xi16>, vector<i16>
}

func.func @lists(%m: vector<2x2xf32>, %x: f32) -> (vector<2x3xf32>, vector<5xindex>) {
  %0:4 = vector.to_elements %m : vector<2x2xf32>
  %1 = vector.from_elements %0#3, %x, %0#1, %0#2, %x, %0#0 : vector<2x3xf32>
  %2 = vector.step : vector<5xindex>
  return %1, %2 : vector<2x3xf32>, vector<5xindex>
}

func.func @shapes(%t: vector<2x3x4xi8>, %c: vector<3x1xi8>, %x: i8)
    -> (vector<2x3x5xi8>, vector<4xi8>, vector<6x4xi8>, vector<4x2x3xi8>, vector<1x2x4xi8>, vector<2x3x4xi8>) {
  %0 = vector.broadcast %c : vector<3x1xi8> to vector<2x3x5xi8>
  %1 = vector.broadcast %x : i8 to vector<4xi8>
  %2 = vector.shape_cast %t : vector<2x3x4xi8> to vector<6x4xi8>
  %3 = vector.transpose %t, [2, 0, 1] : vector<2x3x4xi8> to vector<4x2x3xi8>
  %4 = vector.extract_strided_slice %t {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x3x4xi8> to vector<1x2x4xi8>
  %5 = vector.insert_strided_slice %c, %t {offsets = [1, 0, 2], strides = [1, 1]} : vector<3x1xi8> into vector<2x3x4xi8>
  return %0, %1, %2, %3, %4, %5
      : vector<2x3x5xi8>, vector<4xi8>, vector<6x4xi8>, vector<4x2x3xi8>, vector<1x2x4xi8>, vector<2x3x4xi8>
}

func.func @shuffles(%a: vector<2x4xi32>, %b: vector<3x4xi32>, %z: vector<i32>, %v: vector<6xi32>)
    -> (vector<3x4xi32>, vector<3xi32>, vector<12xi32>, vector<3xi32>, vector<3xi32>) {
  %0 = vector.shuffle %a, %b [4, 0, 2] : vector<2x4xi32>, vector<3x4xi32>
  %1 = vector.shuffle %z, %z [1, 0, 1] : vector<i32>, vector<i32>
  %square = arith.muli %v, %v : vector<6xi32>
  %2 = vector.interleave %v, %square : vector<6xi32> -> vector<12xi32>
  %even, %odd = vector.deinterleave %v : vector<6xi32> -> vector<3xi32>
  return %0, %1, %2, %even, %odd : vector<3x4xi32>, vector<3xi32>, vector<12xi32>, vector<3xi32>, vector<3xi32>
}

func.func @bitcasts(%v: vector<6xi16>, %f: vector<2x2xf32>) -> (vector<12xi8>, vector<3xi32>, vector<2x4xi16>, vector<2x2xi32>) {
  %0 = vector.bitcast %v : vector<6xi16> to vector<12xi8>
  %1 = vector.bitcast %v : vector<6xi16> to vector<3xi32>
  %2 = vector.bitcast %f : vector<2x2xf32> to vector<2x4xi16>
  %3 = vector.bitcast %f : vector<2x2xf32> to vector<2x2xi32>
  return %0, %1, %2, %3 : vector<12xi8>, vector<3xi32>, vector<2x4xi16>, vector<2x2xi32>
}

func.func @reductions(%v: vector<5xi8>, %x: i8, %f: vector<5xf32>, %y: f32, %t: vector<2x3x4xi8>, %acc: vector<3xi8>)
    -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, f32, f32, f32, f32, f32, f32, vector<3xi8>, i8) {
  %0 = vector.reduction <add>, %v, %x : vector<5xi8> into i8
  %1 = vector.reduction <mul>, %v : vector<5xi8> into i8
  %2 = vector.reduction <minui>, %v : vector<5xi8> into i8
  %3 = vector.reduction <minsi>, %v : vector<5xi8> into i8
  %4 = vector.reduction <maxui>, %v : vector<5xi8> into i8
  %5 = vector.reduction <maxsi>, %v, %x : vector<5xi8> into i8
  %6 = vector.reduction <and>, %v : vector<5xi8> into i8
  %7 = vector.reduction <or>, %v : vector<5xi8> into i8
  %8 = vector.reduction <xor>, %v : vector<5xi8> into i8
  %9 = vector.reduction <add>, %f, %y fastmath<reassoc> : vector<5xf32> into f32
  %10 = vector.reduction <mul>, %f : vector<5xf32> into f32
  %11 = vector.reduction <minnumf>, %f : vector<5xf32> into f32
  %12 = vector.reduction <maxnumf>, %f : vector<5xf32> into f32
  %13 = vector.reduction <minimumf>, %f, %y : vector<5xf32> into f32
  %14 = vector.reduction <maximumf>, %f : vector<5xf32> into f32
  %15 = vector.multi_reduction <add>, %t, %acc [0, 2] : vector<2x3x4xi8> to vector<3xi8>
  %16 = vector.multi_reduction <maxsi>, %t, %x {note} [0, 1, 2] : vector<2x3x4xi8> to i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16
      : i8, i8, i8, i8, i8, i8, i8, i8, i8, f32, f32, f32, f32, f32, f32, vector<3xi8>, i8
}

func.func @products(%a: vector<2xf32>, %b: vector<3xf32>, %c: vector<2x3xf32>, %x: f32, %l: vector<4x2xf32>, %r: vector<4x3xf32>)
    -> (vector<2x3xf32>, vector<2x3xf32>, vector<2x3xf32>, vector<3xf32>, vector<3xf32>, vector<2x3xf32>, f32) {
  %0 = vector.outerproduct %a, %b : vector<2xf32>, vector<3xf32>
  %1 = vector.outerproduct %a, %b, %c : vector<2xf32>, vector<3xf32>
  %2 = vector.outerproduct %a, %b, %c {kind = #vector.kind<maxnumf>} : vector<2xf32>, vector<3xf32>
  %3 = vector.outerproduct %b, %x, %b : vector<3xf32>, f32
  %4 = vector.fma %b, %3, %b : vector<3xf32>
  %5 = vector.contract {indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} %l, %r, %c : vector<4x2xf32>, vector<4x3xf32> into vector<2x3xf32>
  %6 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %b, %b, %x {note} : vector<3xf32>, vector<3xf32> into f32
  return %0, %1, %2, %3, %4, %5, %6
      : vector<2x3xf32>, vector<2x3xf32>, vector<2x3xf32>, vector<3xf32>, vector<3xf32>, vector<2x3xf32>, f32
}

func.func @masks(%i: index, %j: index, %v: vector<4xi8>, %x: i8) -> (vector<2x4xi1>, vector<3x2xi1>, i8, i8, i8) {
  %0 = vector.create_mask %i, %j : vector<2x4xi1>
  %1 = vector.constant_mask [2, 1] : vector<3x2xi1>
  %on = vector.constant_mask [2] : vector<4xi1>
  %2 = vector.reduction <add>, %v, %x : vector<4xi8> into i8
  %3 = vector.mask %on { vector.reduction <add>, %v, %x : vector<4xi8> into i8 } : vector<4xi1> -> i8
  %4 = vector.mask %on { vector.reduction <minsi>, %v : vector<4xi8> into i8 } {note} : vector<4xi1> -> i8
  return %0, %1, %2, %3, %4 : vector<2x4xi1>, vector<3x2xi1>, i8, i8, i8
}

func.func @transfers(%t: tensor<4x5xi32>, %i: index, %pad: i32, %v: vector<3xi32>, %on: vector<3xi1>)
    -> (vector<2x4xi32>, vector<3x2xi32>, vector<2x3xi32>, vector<3xi32>, tensor<4x5xi32>, tensor<4x5xi32>) {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_read %t[%i, %i], %pad : tensor<4x5xi32>, vector<2x4xi32>
  %1 = vector.transfer_read %t[%c1, %i], %pad {in_bounds = [false, true], permutation_map = affine_map<(r, c) -> (c, r)>} : tensor<4x5xi32>, vector<3x2xi32>
  %2 = vector.transfer_read %t[%i, %c1], %pad {in_bounds = [true, false], permutation_map = affine_map<(r, c) -> (0, c)>} : tensor<4x5xi32>, vector<2x3xi32>
  %3 = vector.transfer_read %t[%c1, %i], %pad, %on : tensor<4x5xi32>, vector<3xi32>
  %4 = vector.transfer_write %v, %t[%c1, %i], %on : vector<3xi32>, tensor<4x5xi32>
  %5 = vector.transfer_write %v, %t[%i, %c1] {permutation_map = affine_map<(r, c) -> (r)>} : vector<3xi32>, tensor<4x5xi32>
  return %0, %1, %2, %3, %4, %5
      : vector<2x4xi32>, vector<3x2xi32>, vector<2x3xi32>, vector<3xi32>, tensor<4x5xi32>, tensor<4x5xi32>
}

func.func @buffers(%all: vector<8xi32>, %v: vector<4xi32>, %on: vector<4xi1>, %i: index)
    -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<8xi32>, vector<8xi32>, vector<8xi32>) {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[3, 0, 4, 1]> : vector<4xi32>
  %m = memref.alloca() : memref<8xi32>
  vector.store %all, %m[%c0] : memref<8xi32>, vector<8xi32>
  %0 = vector.maskedload %m[%i], %on, %v : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %1 = vector.expandload %m[%i], %on, %v : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %2 = vector.gather %m[%i][%at], %on, %v : memref<8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %m[%i], %on, %v : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %3 = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  vector.compressstore %m[%c0], %on, %v : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %4 = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  vector.scatter %m[%i][%at], %on, %v : memref<8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %5 = vector.load %m[%c0] {alignment = 4 : i64, nontemporal = true} : memref<8xi32>, vector<8xi32>
  return %0, %1, %2, %3, %4, %5 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<8xi32>, vector<8xi32>, vector<8xi32>
}
