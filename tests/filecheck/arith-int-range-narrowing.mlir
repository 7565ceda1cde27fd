// RUN: rewright-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8,16 | filecheck %s
// RUN: rewright-opt %s --arith-int-range-narrowing=int-bitwidths-supported=32 | filecheck %s --check-prefix=WIDE

// A counter from 0 to 9, times 20, is at most 180. That fits 8 bits, if they are read as unsigned.
// Where only 32 bits are allowed, the product of indices takes those.
// CHECK-LABEL: func.func @counter(
// CHECK-NEXT: %c20_i8 = arith.constant 20 : i8
// CHECK-NEXT: affine.for %arg1 = 0 to 10 {
// CHECK-NEXT: %0 = arith.index_cast %arg1 : index to i8
// CHECK-NEXT: %1 = arith.muli %0, %c20_i8 : i8
// CHECK-NEXT: %2 = arith.index_castui %1 : i8 to index
// CHECK-NEXT: affine.store %2, %arg0[%arg1] : memref<10xindex>
// CHECK-NEXT: }
// CHECK-NEXT: return
// WIDE-LABEL: func.func @counter(
// WIDE-NEXT: %c20_i32 = arith.constant 20 : i32
// WIDE-NEXT: affine.for %arg1 = 0 to 10 {
// WIDE-NEXT: %0 = arith.index_cast %arg1 : index to i32
// WIDE-NEXT: %1 = arith.muli %0, %c20_i32 : i32
// WIDE-NEXT: %2 = arith.index_castui %1 : i32 to index
// WIDE-NEXT: affine.store %2, %arg0[%arg1] : memref<10xindex>
// WIDE-NEXT: }
// WIDE-NEXT: return
func.func @counter(%buffer: memref<10xindex>) {
  %twenty = arith.constant 20 : index
  affine.for %i = 0 to 10 {
    %offset = arith.muli %i, %twenty : index
    affine.store %offset, %buffer[%i] : memref<10xindex>
  }
  return
}

// Unsigned bytes fit 8 bits only as unsigned numbers, so a signed comparison of them becomes an unsigned one.
// CHECK-LABEL: func.func @comparison(
// CHECK-NEXT: %0 = arith.cmpi ult, %arg0, %arg1 : i8
// CHECK-NEXT: return %0 : i1
func.func @comparison(%a: i8, %b: i8) -> i1 {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %less = arith.cmpi slt, %x, %y : i32
  return %less : i1
}

// A shift by 9 cannot be done in 8 bits, although its result would fit there.
// CHECK-LABEL: func.func @shift(
// CHECK-NEXT: %c9_i16 = arith.constant 9 : i16
// CHECK-NEXT: %0 = arith.shrui %arg0, %c9_i16 : i16
// CHECK-NEXT: %1 = arith.extui %0 : i16 to i32
// CHECK-NEXT: return %1 : i32
func.func @shift(%a: i16) -> i32 {
  %nine = arith.constant 9 : i32
  %x = arith.extui %a : i16 to i32
  %high = arith.shrui %x, %nine : i32
  return %high : i32
}

// Nothing is known of the range of an argument, so this sum stays wide.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT: return %0 : i32
func.func @left_alone(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
