// Ways to write a kernel. Each function says the most that it may cost after minimize-rotations.

func.func @nested_sum(%x: tensor<48xi16>, %s: i16) -> i16 attributes {rotations = 6, accesses = 1} {
  %r = affine.for %i = 0 to 6 iter_args(%a = %s) -> i16 {
    %b = affine.for %j = 0 to 8 iter_args(%c = %a) -> i16 {
      %k = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
      %e = tensor.extract %x[%k] : tensor<48xi16>
      %d = arith.subi %c, %e : i16
      affine.yield %d : i16
    }
    affine.yield %b : i16
  }
  return %r : i16
}

func.func @tiled_max_by_select(%x: tensor<1x32xi8>, %s: i8) -> i8 attributes {rotations = 5, accesses = 1} {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 32 step 8 iter_args(%a = %s) -> i8 {
    %b = affine.for %j = affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 8)>(%i) iter_args(%c = %a) -> i8 {
      %e = tensor.extract %x[%c0, %j] : tensor<1x32xi8>
      %less = arith.cmpi ult, %e, %c : i8
      %d = arith.select %less, %c, %e : i8
      affine.yield %d : i8
    }
    affine.yield %b : i8
  }
  return %r : i8
}

func.func @backward_widened_mean(%x: tensor<10xi8>) -> i32 attributes {rotations = 4, accesses = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %c10 = arith.constant 10 : i32
  %r = scf.for %i = %c0 to %c10 step %c1 iter_args(%a = %c0) -> i32 : i32 {
    %back = arith.subi %c9, %i : i32
    %k = arith.index_cast %back : i32 to index
    %e = tensor.extract %x[%k] : tensor<10xi8>
    %w = arith.extsi %e : i8 to i32
    %d = arith.addi %a, %w overflow<nsw> : i32
    scf.yield %d : i32
  }
  %mean = arith.divsi %r, %c10 : i32
  return %mean : i32
}

func.func @spread_around_sum(%x: tensor<8xi32>) -> i32 attributes {rotations = 6, accesses = 2} {
  %c0 = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 8 iter_args(%a = %c0) -> i32 {
    %e = tensor.extract %x[%i] : tensor<8xi32>
    %d = arith.addi %a, %e : i32
    affine.yield %d : i32
  }
  %r = affine.for %i = 0 to 8 iter_args(%a = %c0) -> i32 {
    %e = tensor.extract %x[%i] : tensor<8xi32>
    %off = arith.subi %e, %sum : i32
    %square = arith.muli %off, %off : i32
    %d = arith.addi %a, %square : i32
    affine.yield %d : i32
  }
  return %r : i32
}

func.func @weights_from_a_table(%x: tensor<16xi16>) -> tensor<16xi16> attributes {rotations = 3, accesses = 0} {
  %w = arith.constant dense<[3, 1, 4, 1, 5]> : tensor<5xi16>
  %zero = arith.constant 0 : i16
  %empty = tensor.empty() : tensor<16xi16>
  %r = affine.for %i = 0 to 16 iter_args(%out = %empty) -> tensor<16xi16> {
    %sum = affine.for %j = 0 to 5 iter_args(%a = %zero) -> i16 {
      %k = affine.apply affine_map<(i, j) -> ((i + j - 2) mod 16)>(%i, %j)
      %e = tensor.extract %x[%k] : tensor<16xi16>
      %f = tensor.extract %w[%j] : tensor<5xi16>
      %p = arith.muli %e, %f : i16
      %d = arith.addi %a, %p : i16
      affine.yield %d : i16
    }
    %next = tensor.insert %sum into %out[%i] : tensor<16xi16>
    affine.yield %next : tensor<16xi16>
  }
  return %r : tensor<16xi16>
}

func.func @matrix_by_rows(%x: tensor<4xi16>) -> tensor<4xi16> attributes {rotations = 2, accesses = 0} {
  %m = arith.constant dense<[[3, 1, 4, 1], [5, 9, 2, 6], [5, 0, 5, 8], [9, 7, 9, 3]]> : tensor<4x4xi16>
  %bias = arith.constant dense<[2, 7, 1, 8]> : tensor<4xi16>
  %r = affine.for %i = 0 to 4 iter_args(%rows = %bias) -> tensor<4xi16> {
    %row = affine.for %j = 0 to 4 iter_args(%out = %rows) -> tensor<4xi16> {
      %e = tensor.extract %x[%j] : tensor<4xi16>
      %f = tensor.extract %m[%i, %j] : tensor<4x4xi16>
      %a = tensor.extract %out[%i] : tensor<4xi16>
      %p = arith.muli %e, %f : i16
      %d = arith.addi %a, %p : i16
      %next = tensor.insert %d into %out[%i] : tensor<4xi16>
      affine.yield %next : tensor<4xi16>
    }
    affine.yield %row : tensor<4xi16>
  }
  return %r : tensor<4xi16>
}

func.func @interior_only(%x: tensor<12xf32>) -> tensor<12xf32> attributes {rotations = 2, accesses = 0} {
  %r = affine.for %i = 1 to 11 iter_args(%out = %x) -> tensor<12xf32> {
    %h = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %j = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %left = tensor.extract %x[%h] : tensor<12xf32>
    %right = tensor.extract %x[%j] : tensor<12xf32>
    %d = arith.subf %right, %left : f32
    %size = math.absf %d : f32
    %next = tensor.insert %size into %out[%i] : tensor<12xf32>
    affine.yield %next : tensor<12xf32>
  }
  return %r : tensor<12xf32>
}

func.func @padded_with_zeros(%x: tensor<9xi16>) -> tensor<9xi16> attributes {rotations = 2, accesses = 0} {
  %zero = arith.constant 0 : i16
  %c9 = arith.constant 9 : index
  %r = affine.for %i = 0 to 9 iter_args(%out = %x) -> tensor<9xi16> {
    %sum = affine.for %j = -1 to 2 iter_args(%a = %zero) -> i16 {
      %k = arith.addi %i, %j : index
      %inside = arith.cmpi ult, %k, %c9 : index
      %d = scf.if %inside -> i16 {
        %e = tensor.extract %x[%k] : tensor<9xi16>
        %more = arith.addi %a, %e : i16
        scf.yield %more : i16
      } else {
        scf.yield %a : i16
      }
      affine.yield %d : i16
    }
    %next = tensor.insert %sum into %out[%i] : tensor<9xi16>
    affine.yield %next : tensor<9xi16>
  }
  return %r : tensor<9xi16>
}

func.func @branch_on_data(%x: tensor<6xi16>) -> (i16, i1) attributes {rotations = 6, accesses = 2} {
  %zero = arith.constant 0 : i16
  %true = arith.constant true
  %r:2 = affine.for %i = 0 to 6 iter_args(%a = %zero, %odd = %true) -> (i16, i1) {
    %e = tensor.extract %x[%i] : tensor<6xi16>
    %again = tensor.extract %x[%i] : tensor<6xi16>
    %positive = arith.cmpi sgt, %again, %zero : i16
    %part = scf.if %positive -> i16 {
      scf.yield %e : i16
    } else {
      scf.yield %zero : i16
    }
    %d = arith.addi %a, %part : i16
    %flipped = arith.addi %odd, %positive : i1
    affine.yield %d, %flipped : i16, i1
  }
  return %r#0, %r#1 : i16, i1
}

func.func @rotation_by_counter(%x: tensor<2x12xi32>) -> tensor<2x12xi32> attributes {rotations = 6, accesses = 0} {
  %start = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3], [4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6]]> : tensor<2x12xi32>
  %r = affine.for %i = -3 to 4 iter_args(%a = %start) -> tensor<2x12xi32> {
    %moved = tensor_ext.rotate %x, %i : tensor<2x12xi32>, index
    %d = arith.addi %a, %moved : tensor<2x12xi32>
    affine.yield %d : tensor<2x12xi32>
  }
  return %r : tensor<2x12xi32>
}

func.func @inside_a_loop_that_stays(%x: tensor<4xi32>, %n: i2) -> tensor<4xi32> attributes {rotations = 2, accesses = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.index_castui %n : i2 to index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %x) -> tensor<4xi32> {
    %b = tensor_ext.rotate %a, %c1 : tensor<4xi32>, index
    %c = tensor_ext.rotate %b, %c1 : tensor<4xi32>, index
    %d = tensor_ext.rotate %c, %c1 : tensor<4xi32>, index
    %ab = arith.muli %a, %b : tensor<4xi32>
    %abc = arith.muli %ab, %c : tensor<4xi32>
    %all = arith.muli %abc, %d : tensor<4xi32>
    scf.yield %all : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
