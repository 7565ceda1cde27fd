// RUN: rewright-opt %s --canonicalize | filecheck %s
// RUN: rewright-opt %s --canonicalize=region-simplify=disabled | filecheck %s --check-prefix=BLOCKS

// Ops on constants are folded, and what nothing uses is removed.
// CHECK-LABEL: func.func @fold(
// CHECK-NEXT: %c42_i32 = arith.constant 42 : i32
// CHECK-NEXT: return %c42_i32 : i32
func.func @fold(%x: i32) -> i32 {
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %unused = arith.muli %x, %six : i32
  %product = arith.muli %six, %seven : i32
  return %product : i32
}

// Constants move to the right of a sum and are added up, so (2 + x) + 3 becomes x + 5.
// CHECK-LABEL: func.func @gather_constants(
// CHECK-NEXT: %c5_i32 = arith.constant 5 : i32
// CHECK-NEXT: %0 = arith.addi %arg0, %c5_i32 : i32
// CHECK-NEXT: return %0 : i32
func.func @gather_constants(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %a = arith.addi %two, %x : i32
  %b = arith.addi %a, %three : i32
  return %b : i32
}

// A branch on a constant is replaced by the region that it takes.
// CHECK-LABEL: func.func @known_branch(
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: return %0 : i32
func.func @known_branch(%x: i32, %y: i32) -> i32 {
  %no = arith.constant false
  %r = scf.if %no -> i32 {
    scf.yield %x : i32
  } else {
    %square = arith.muli %y, %y : i32
    scf.yield %square : i32
  }
  return %r : i32
}

// Rotations by 5 and by -7 become one, whose shift is taken modulo the length of 12.
// CHECK-LABEL: func.func @combine_rotations(
// CHECK-NEXT: %c10 = arith.constant 10 : index
// CHECK-NEXT: %0 = tensor_ext.rotate %arg0, %c10 : tensor<12xi32>, index
// CHECK-NEXT: return %0 : tensor<12xi32>
func.func @combine_rotations(%t: tensor<12xi32>) -> tensor<12xi32> {
  %five = arith.constant 5 : index
  %back = arith.constant -7 : index
  %a = tensor_ext.rotate %t, %five : tensor<12xi32>, index
  %b = tensor_ext.rotate %a, %back : tensor<12xi32>, index
  return %b : tensor<12xi32>
}

// Two tensors that are rotated alike are added first, and then rotated once.
// CHECK-LABEL: func.func @factor_rotations(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : tensor<8xi32>
// CHECK-NEXT: %1 = tensor_ext.rotate %0, %arg2 : tensor<8xi32>, index
// CHECK-NEXT: return %1 : tensor<8xi32>
func.func @factor_rotations(%s: tensor<8xi32>, %t: tensor<8xi32>, %k: index) -> tensor<8xi32> {
  %a = tensor_ext.rotate %s, %k : tensor<8xi32>, index
  %b = tensor_ext.rotate %t, %k : tensor<8xi32>, index
  %sum = arith.addi %a, %b : tensor<8xi32>
  return %sum : tensor<8xi32>
}

// A block that nothing reaches is removed, unless region-simplify is disabled.
// CHECK-LABEL: func.func @unreachable(
// CHECK-NEXT: return %arg0 : i32
// BLOCKS-LABEL: func.func @unreachable(
// BLOCKS-NEXT: return %arg0 : i32
// BLOCKS-NEXT: ^bb1:
// BLOCKS-NEXT: %0 = arith.muli %arg0, %arg0 : i32
// BLOCKS-NEXT: return %0 : i32
func.func @unreachable(%x: i32) -> i32 {
  return %x : i32
^never:
  %square = arith.muli %x, %x : i32
  return %square : i32
}

// x + 0.0 stays, since it turns -0.0 into 0.0. The store stays, since it has an effect.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: memref.store %0, %arg1[] : memref<f32>
// CHECK-NEXT: return
func.func @left_alone(%x: f32, %buffer: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %x, %zero : f32
  memref.store %sum, %buffer[] : memref<f32>
  return
}
