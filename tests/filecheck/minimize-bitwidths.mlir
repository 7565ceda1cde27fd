// RUN: rewright-opt %s --minimize-bitwidths | filecheck %s
// RUN: rewright-opt %s --minimize-bitwidths='target=hardware int-bitwidths-supported=12,16' | filecheck %s --check-prefix=HARDWARE
// RUN: rewright-opt %s --minimize-bitwidths=explain 2>&1 >/dev/null | filecheck %s --check-prefix=EXPLAIN

// Sixteen bytes add up to at most 4,080, so the accumulator takes 16 bits on a processor and 12 in hardware.
// CHECK-LABEL: func.func @accumulator(
// CHECK-NEXT: %cst = arith.constant dense<0> : vector<32xi16>
// CHECK-NEXT: %0 = affine.for %arg1 = 0 to 16 iter_args(%arg2 = %cst) -> (vector<32xi16>) {
// CHECK-NEXT: %2 = affine.vector_load %arg0[%arg1, 0] : memref<16x32xi8>, vector<32xi8>
// CHECK-NEXT: %3 = arith.extui %2 : vector<32xi8> to vector<32xi16>
// CHECK-NEXT: %4 = arith.addi %arg2, %3 : vector<32xi16>
// CHECK-NEXT: affine.yield %4 : vector<32xi16>
// CHECK-NEXT: }
// CHECK-NEXT: %1 = arith.extui %0 : vector<32xi16> to vector<32xi32>
// CHECK-NEXT: return %1 : vector<32xi32>
// HARDWARE-LABEL: func.func @accumulator(
// HARDWARE-NEXT: %cst = arith.constant dense<0> : vector<32xi12>
// HARDWARE-NEXT: %0 = affine.for %arg1 = 0 to 16 iter_args(%arg2 = %cst) -> (vector<32xi12>) {
// HARDWARE-NEXT: %2 = affine.vector_load %arg0[%arg1, 0] : memref<16x32xi8>, vector<32xi8>
// HARDWARE-NEXT: %3 = arith.extui %2 : vector<32xi8> to vector<32xi12>
// HARDWARE-NEXT: %4 = arith.addi %arg2, %3 : vector<32xi12>
// HARDWARE-NEXT: affine.yield %4 : vector<32xi12>
// HARDWARE-NEXT: }
// HARDWARE-NEXT: %1 = arith.extui %0 : vector<32xi12> to vector<32xi32>
// HARDWARE-NEXT: return %1 : vector<32xi32>
func.func @accumulator(%image: memref<16x32xi8>) -> vector<32xi32> {
  %zero = arith.constant dense<0> : vector<32xi32>
  %sums = affine.for %i = 0 to 16 iter_args(%sum = %zero) -> vector<32xi32> {
    %row = affine.vector_load %image[%i, 0] : memref<16x32xi8>, vector<32xi8>
    %wide = arith.extui %row : vector<32xi8> to vector<32xi32>
    %next = arith.addi %sum, %wide : vector<32xi32>
    affine.yield %next : vector<32xi32>
  }
  return %sums : vector<32xi32>
}

// Only the low byte of this sum is used, so the casts on both sides of it go.
// CHECK-LABEL: func.func @low_bits(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : vector<32xi8>
// CHECK-NEXT: return %0 : vector<32xi8>
func.func @low_bits(%a: vector<32xi8>, %b: vector<32xi8>) -> vector<32xi8> {
  %x = arith.extsi %a : vector<32xi8> to vector<32xi32>
  %y = arith.extsi %b : vector<32xi8> to vector<32xi32>
  %sum = arith.addi %x, %y : vector<32xi32>
  %low = arith.trunci %sum : vector<32xi32> to vector<32xi8>
  return %low : vector<32xi8>
}

// A local buffer that only ever holds bytes becomes a buffer of bytes.
// CHECK-LABEL: func.func @local_buffer(
// CHECK-NEXT: %alloca = memref.alloca() : memref<1024xi8>
// CHECK-NEXT: affine.for %arg2 = 0 to 1024 {
// CHECK-NEXT: %0 = affine.load %arg0[%arg2] : memref<1024xi8>
// CHECK-NEXT: affine.store %0, %alloca[%arg2] : memref<1024xi8>
// CHECK-NEXT: }
// CHECK-NEXT: affine.for %arg2 = 0 to 1024 {
// CHECK-NEXT: %0 = affine.load %alloca[-%arg2 + 1023] : memref<1024xi8>
// CHECK-NEXT: affine.store %0, %arg1[%arg2] : memref<1024xi8>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @local_buffer(%in: memref<1024xi8>, %out: memref<1024xi8>) {
  %copy = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 1024 {
    %byte = affine.load %in[%i] : memref<1024xi8>
    %wide = arith.extui %byte : i8 to i32
    affine.store %wide, %copy[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 1024 {
    %wide = affine.load %copy[1023 - %i] : memref<1024xi32>
    %byte = arith.trunci %wide : i32 to i8
    affine.store %byte, %out[%i] : memref<1024xi8>
  }
  return
}

// A processor multiplies bytes and adds the products up in one instruction, but only into 32 bits. So these products
// stay wide there, although they fit 16 bits.
// The option explain gives that reason, and none for what is narrow already.
// CHECK-LABEL: func.func @dot_product(
// CHECK-NEXT: %0 = arith.extsi %arg0 : vector<32xi8> to vector<32xi32>
// CHECK-NEXT: %1 = arith.extsi %arg1 : vector<32xi8> to vector<32xi32>
// CHECK-NEXT: %2 = arith.muli %0, %1 : vector<32xi32>
// CHECK-NEXT: %3 = vector.reduction <add>, %2 : vector<32xi32> into i32
// CHECK-NEXT: return %3 : i32
// EXPLAIN-NOT: stays at i8
// EXPLAIN: remark: 'arith.muli' stays at i32: one instruction multiplies narrow lanes and adds them up in wide ones
func.func @dot_product(%a: vector<32xi8>, %b: vector<32xi8>) -> i32 {
  %x = arith.extsi %a : vector<32xi8> to vector<32xi32>
  %y = arith.extsi %b : vector<32xi8> to vector<32xi32>
  %products = arith.muli %x, %y : vector<32xi32>
  %sum = vector.reduction <add>, %products : vector<32xi32> into i32
  return %sum : i32
}
