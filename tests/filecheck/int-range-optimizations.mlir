// RUN: rewright-opt %s --int-range-optimizations | filecheck %s

// An unsigned byte is always below 256.
// CHECK-LABEL: func.func @decided_by_range(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: return %true : i1
func.func @decided_by_range(%a: i8) -> i1 {
  %limit = arith.constant 256 : i32
  %x = arith.extui %a : i8 to i32
  %below = arith.cmpi slt, %x, %limit : i32
  return %below : i1
}

// The lowest bit of a multiple of 4 is always 0.
// CHECK-LABEL: func.func @decided_by_bits(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: return %c0_i32 : i32
func.func @decided_by_bits(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %multiple = arith.muli %x, %four : i32
  %lowest = arith.andi %multiple, %one : i32
  return %lowest : i32
}

// A counter from 0 to 7 is its own remainder by 8, but not by 7.
// CHECK-LABEL: func.func @remainders(
// CHECK-NEXT: %c7 = arith.constant 7 : index
// CHECK-NEXT: affine.for %arg1 = 0 to 8 {
// CHECK-NEXT: %0 = arith.remui %arg1, %c7 : index
// CHECK-NEXT: memref.store %0, %arg0[%arg1] : memref<8xindex>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @remainders(%buffer: memref<8xindex>) {
  %seven = arith.constant 7 : index
  %eight = arith.constant 8 : index
  affine.for %i = 0 to 8 {
    %same = arith.remui %i, %eight : index
    %wrapped = arith.remui %i, %seven : index
    memref.store %wrapped, %buffer[%same] : memref<8xindex>
  }
  return
}

// An unsigned byte may be 255, so this comparison can go either way.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %c255_i32 = arith.constant 255 : i32
// CHECK-NEXT: %0 = arith.extui %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.cmpi slt, %0, %c255_i32 : i32
// CHECK-NEXT: return %1 : i1
func.func @left_alone(%a: i8) -> i1 {
  %limit = arith.constant 255 : i32
  %x = arith.extui %a : i8 to i32
  %below = arith.cmpi slt, %x, %limit : i32
  return %below : i1
}
