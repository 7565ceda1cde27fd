// RUN: rewright-opt %s --arith-int-narrowing=int-bitwidths-supported=8,16,32 | filecheck %s
// RUN: rewright-opt %s --arith-int-narrowing=int-bitwidths-supported=9,32 | filecheck %s --check-prefix=NINE

// The sum of two bytes needs 9 bits, so it is computed at the narrowest allowed width that has as many.
// CHECK-LABEL: func.func @sum(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i16
// CHECK-NEXT: %1 = arith.extsi %arg1 : i8 to i16
// CHECK-NEXT: %2 = arith.addi %0, %1 : i16
// CHECK-NEXT: %3 = arith.extsi %2 : i16 to i32
// CHECK-NEXT: return %3 : i32
// NINE-LABEL: func.func @sum(
// NINE-NEXT: %0 = arith.extsi %arg0 : i8 to i9
// NINE-NEXT: %1 = arith.extsi %arg1 : i8 to i9
// NINE-NEXT: %2 = arith.addi %0, %1 : i9
// NINE-NEXT: %3 = arith.extsi %2 : i9 to i32
// NINE-NEXT: return %3 : i32
func.func @sum(%a: i8, %b: i8) -> i32 {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

// A maximum needs no more bits than its operands. A constant counts by the bits of its value.
// CHECK-LABEL: func.func @maximum(
// CHECK-NEXT: %c-56_i8 = arith.constant -56 : i8
// CHECK-NEXT: %0 = arith.maxui %arg0, %c-56_i8 : i8
// CHECK-NEXT: %1 = arith.extui %0 : i8 to i32
// CHECK-NEXT: return %1 : i32
func.func @maximum(%a: i8) -> i32 {
  %limit = arith.constant 200 : i32
  %x = arith.extui %a : i8 to i32
  %greater = arith.maxui %x, %limit : i32
  return %greater : i32
}

// An extension moves below a vector op, which then moves fewer bits.
// CHECK-LABEL: func.func @extract(
// CHECK-NEXT: %0 = vector.extract %arg0[2] : i8 from vector<4xi8>
// CHECK-NEXT: %1 = arith.extsi %0 : i8 to i32
// CHECK-NEXT: return %1 : i32
func.func @extract(%v: vector<4xi8>) -> i32 {
  %wide = arith.extsi %v : vector<4xi8> to vector<4xi32>
  %element = vector.extract %wide[2] : i32 from vector<4xi32>
  return %element : i32
}

// A conversion to a float reads the narrow integer.
// CHECK-LABEL: func.func @to_float(
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i16 to f32
// CHECK-NEXT: return %0 : f32
func.func @to_float(%a: i16) -> f32 {
  %x = arith.extsi %a : i16 to i64
  %float = arith.sitofp %x : i64 to f32
  return %float : f32
}

// A sum of a signed and an unsigned extension stays wide, and so does a product that needs all 32 bits.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %2 = arith.addi %0, %1 : i32
// CHECK-NEXT: %3 = arith.extsi %arg2 : i16 to i32
// CHECK-NEXT: %4 = arith.muli %3, %3 : i32
// CHECK-NEXT: return %2, %4 : i32, i32
func.func @left_alone(%a: i8, %b: i8, %c: i16) -> (i32, i32) {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %sum = arith.addi %x, %y : i32
  %z = arith.extsi %c : i16 to i32
  %square = arith.muli %z, %z : i32
  return %sum, %square : i32, i32
}
