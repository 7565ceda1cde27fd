// Scalable vectors, poison positions, buffers of vectors, and the spellings that LLVM cannot run.

func.func @scalable(%s: vector<[8]xf32>, %part: vector<4xf32>, %x: f32, %i: index, %m: vector<2x[4]xf32>) {
  %0 = vector.vscale
  %1 = vector.scalable.extract %s[4] : vector<4xf32> from vector<[8]xf32>
  %2 = vector.scalable.insert %part, %s[0] : vector<4xf32> into vector<[8]xf32>
  %3 = vector.broadcast %s : vector<[8]xf32> to vector<3x[8]xf32>
  %4 = vector.shape_cast %m : vector<2x[4]xf32> to vector<[8]xf32>
  %5 = vector.transpose %m, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %6 = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2x[4]xf32> to vector<1x[4]xf32>
  %7 = vector.insert_strided_slice %6, %m {offsets = [0, 0], strides = [1, 1]} : vector<1x[4]xf32> into vector<2x[4]xf32>
  %8 = vector.constant_mask [1, 4] : vector<2x[4]xi1>
  %9 = vector.create_mask %i : vector<[8]xi1>
  %10 = vector.interleave %s, %s : vector<[8]xf32> -> vector<[16]xf32>
  %11 = vector.outerproduct %part, %s : vector<4xf32>, vector<[8]xf32>
  return
}

func.func @corners(%v: vector<4xf32>, %z: vector<f32>, %i: index, %m: vector<3x4xf32>) {
  %0 = vector.extract %v[-1] : f32 from vector<4xf32>
  %1 = vector.extract %v[2] : vector<1xf32> from vector<4xf32>
  %2 = vector.shuffle %v, %v [7, -1] : vector<4xf32>, vector<4xf32>
  %3 = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
  %4 = vector.create_mask %i : vector<i1>
  %5 = vector.constant_mask [1] : vector<i1>
  %6 = vector.bitcast %z : vector<f32> to vector<i32>
  %7:2 = vector.scan <add>, %m, %v {inclusive = true, reduction_dim = 0 : i64} : vector<3x4xf32>, vector<4xf32>
  %8:2 = vector.scan <mul>, %v, %z {inclusive = false, reduction_dim = 0 : i64} : vector<4xf32>, vector<f32>
  return
}

func.func @masked(%m: memref<?x?xf32>, %t: tensor<?xf32>, %i: index, %x: f32, %v: vector<4xf32>, %on: vector<4xi1>, %at: vector<4xindex>, %grid: vector<4x2xi1>) {
  %0 = vector.mask %on, %v { vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %on { vector.transfer_write %v, %m[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  %1 = vector.mask %grid { vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(r, c) -> (c, r)>} : memref<?x?xf32>, vector<2x4xf32> } : vector<4x2xi1> -> vector<2x4xf32>
  %2 = vector.mask %on { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %on { } : vector<4xi1>
  %3 = vector.gather %t[%i][%at], %on, %v : tensor<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %4 = vector.scatter %t[%i][%at], %on, %v : tensor<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  return
}

func.func @layouts(%m: memref<2x4xf32>, %rows: memref<6xvector<4xf32>>, %view: memref<4x4xf32, strided<[?, 1], offset: ?>>, %one: memref<f32>, %i: index, %x: f32) {
  %0 = vector.type_cast %m : memref<2x4xf32> to memref<vector<2x4xf32>>
  %1 = vector.load %rows[%i] : memref<6xvector<4xf32>>, vector<4xf32>
  %2 = vector.transfer_read %rows[%i], %1 : memref<6xvector<4xf32>>, vector<2x4xf32>
  vector.store %1, %view[%i, %i] : memref<4x4xf32, strided<[?, 1], offset: ?>>, vector<4xf32>
  %3 = vector.transfer_read %one[], %x : memref<f32>, vector<f32>
  %4 = vector.transfer_read %one[], %x {in_bounds = [true], permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  vector.transfer_write %3, %m[%i, %i] : vector<f32>, memref<2x4xf32>
  return
}

func.func @printing(%v: vector<4xf32>, %i: index) {
  vector.print %v : vector<4xf32>
  vector.print %i : index punctuation <no_punctuation>
  vector.print punctuation <comma>
  vector.print str "done\n"
  vector.print
  return
}
