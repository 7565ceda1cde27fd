// RUN: rewright-opt %s --allow-unregistered-dialect --convert-scf-to-cf | filecheck %s

// A loop becomes a header that tests the counter, and a body that branches back. LLVM's annotations go on that branch.
// CHECK-LABEL: func.func @power
// CHECK-NEXT: cf.br ^bb1(%arg0, %arg3 : i32, f32)
// CHECK-NEXT: ^bb1(%[[I:.*]]: i32, %[[P:.*]]: f32):
// CHECK-NEXT: %[[RUNS:.*]] = arith.cmpi ult, %[[I]], %arg1
// CHECK-NEXT: cf.cond_br %[[RUNS]], ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[Q:.*]] = arith.mulf %[[P]], %arg3
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[I]], %arg2
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]], %[[Q]] : i32, f32) {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[P]]
func.func @power(%first: i32, %limit: i32, %step: i32, %x: f32) -> f32 {
  %r = scf.for unsigned %i = %first to %limit step %step iter_args(%p = %x) -> f32 : i32 {
    %q = arith.mulf %p, %x : f32
    scf.yield %q : f32
  } {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  return %r : f32
}

// The results of a conditional become the arguments of the block that follows it.
// CHECK-LABEL: func.func @choose
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb3(%arg1 : i8)
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb3(%arg2 : i8)
// CHECK-NEXT: ^bb3(%[[R:.*]]: i8):
// CHECK-NEXT: return %[[R]]
func.func @choose(%c: i1, %x: i8, %y: i8) -> i8 {
  %r = scf.if %c -> i8 {
    scf.yield %x : i8
  } else {
    scf.yield %y : i8
  }
  return %r : i8
}

// A do-while loop, whose second region only yields, is one block that branches to itself.
// CHECK-LABEL: func.func @double_until
// CHECK: ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT: %[[Y:.*]] = arith.addi %[[X]], %[[X]]
// CHECK-NEXT: %[[AGAIN:.*]] = arith.cmpi slt
// CHECK-NEXT: cf.cond_br %[[AGAIN]], ^bb1(%[[Y]] : i32), ^bb2
func.func @double_until(%start: i32, %limit: i32) -> i32 {
  %r = scf.while (%x = %start) : (i32) -> i32 {
    %y = arith.addi %x, %x : i32
    %again = arith.cmpi slt, %y, %limit : i32
    scf.condition(%again) %y : i32
  } do {
  ^bb0(%y: i32):
    scf.yield %y : i32
  }
  return %r : i32
}

// A switch looks at all 64 bits of its index.
// CHECK-LABEL: func.func @dispatch
// CHECK-NEXT: %[[KEY:.*]] = arith.index_cast %arg0 : index to i64
// CHECK-NEXT: cf.switch %[[KEY]] : i64, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 4294967296: ^bb1
func.func @dispatch(%key: index) {
  scf.index_switch %key
  case 4294967296 {
    scf.yield
  }
  default {
  }
  return
}

// An op of an unknown dialect may need a single block, so what is inside it is left alone.
// CHECK-LABEL: func.func @unknown
// CHECK-NEXT: "some.scope"
// CHECK-NEXT: scf.if
func.func @unknown(%c: i1) {
  "some.scope"() ({
    scf.if %c {
    }
    "some.end"() : () -> ()
  }) : () -> ()
  return
}
