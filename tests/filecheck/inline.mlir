// RUN: rewright-opt %s --inline | filecheck %s

// A private function goes once all its calls are inlined.
// CHECK-NOT: @square
func.func private @square(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}

// The body takes the place of each call, and is folded where the arguments are constant.
// CHECK-LABEL: func.func @squares
// CHECK-NEXT:    %[[NINE:.*]] = arith.constant 9 : i32
// CHECK-NEXT:    %[[R:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT:    return %[[R]], %[[NINE]]
func.func @squares(%x: i32) -> (i32, i32) {
  %three = arith.constant 3 : i32
  %a = call @square(%x) : (i32) -> i32
  %b = call @square(%three) : (i32) -> i32
  return %a, %b : i32, i32
}

// A recursive function is not inlined.
// CHECK-LABEL: func.func private @until_zero
// CHECK:         call @until_zero
func.func private @until_zero(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %more = arith.cmpi sge, %x, %one : i32
  %r = scf.if %more -> i32 {
    %less = arith.subi %x, %one : i32
    %rest = func.call @until_zero(%less) : (i32) -> i32
    scf.yield %rest : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// Nor is a call that is marked `no_inline`.
// CHECK-LABEL: func.func @left_alone
// CHECK-NEXT:    call @until_zero
// CHECK-NEXT:    call @squares
func.func @left_alone(%x: i32) -> i32 {
  %a = call @until_zero(%x) : (i32) -> i32
  %b:2 = call @squares(%a) {no_inline} : (i32) -> (i32, i32)
  return %b#0 : i32
}
