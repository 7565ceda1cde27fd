// RUN: rewright-opt %s --sccp | filecheck %s

// A loop carries a value that is 1 on entry and stays 1, so it is a constant.
// CHECK-LABEL: func.func @stays_one
// CHECK:         %[[ONE:.*]] = arith.constant 1 : i32
// CHECK:         return %[[ONE]]
func.func @stays_one(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %one) -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  }
  return %r : i32
}

// Every call passes 4 for the factor, so the body uses that constant. The other argument differs between the calls.
// CHECK-LABEL: func.func private @scale
// CHECK:         %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK:         arith.muli %arg0, %[[FOUR]]
func.func private @scale(%x: i32, %factor: i32) -> i32 {
  %r = arith.muli %x, %factor : i32
  return %r : i32
}

// The branch that would return the argument is never taken, since the only call passes true.
func.func private @seven(%is_fixed: i1, %x: i32) -> i32 {
  %seven = arith.constant 7 : i32
  cf.cond_br %is_fixed, ^done(%seven : i32), ^done(%x : i32)
^done(%r: i32):
  return %r : i32
}

// A public function may be called from elsewhere, so its arguments stay unknown.
// CHECK-LABEL: func.func @exported
// CHECK-NEXT:    arith.addi %arg0, %arg0
func.func @exported(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

// The constant result of a call is used in its place. The call itself stays, since it may have effects.
// CHECK-LABEL: func.func @main
// CHECK:         %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK:         call @seven
// CHECK:         return %{{.*}}, %[[SEVEN]], %{{.*}} : i32, i32, i32
func.func @main(%x: i32) -> (i32, i32, i32) {
  %true = arith.constant true
  %four = arith.constant 4 : i32
  %a = call @scale(%x, %four) : (i32, i32) -> i32
  %b = call @scale(%a, %four) : (i32, i32) -> i32
  %c = call @seven(%true, %x) : (i1, i32) -> i32
  %d = call @exported(%four) : (i32) -> i32
  return %b, %c, %d : i32, i32, i32
}
