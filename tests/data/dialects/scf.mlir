func.func @counted(%lo: index, %hi: index, %by: index, %n: i32, %x: f32) -> f32 {
  scf.for %i = %lo to %hi step %by {
  }
  scf.for unsigned %i = %n to %n step %n : i32 {
  } {tag}
  %sum:2 = scf.for %i = %lo to %hi step %by iter_args(%acc = %x, %last = %lo) -> (f32, index) {
    %next = arith.addf %acc, %x : f32
    scf.yield %next, %i : f32, index
  }
  %one = scf.for %i = %n to %n step %n iter_args(%acc = %n) -> i32 : i32 {
    scf.yield %i : i32
  }
  return %sum#0 : f32
}

func.func @choices(%flag: i1, %key: index, %a: i32, %b: i32) -> i32 {
  scf.if %flag {
    cf.assert %flag, "then"
  }
  scf.if %flag {
  } else {
    cf.assert %flag, "else"
  } {tag}
  %r = scf.if %flag -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %b : i32
  }
  %s:2 = scf.index_switch %key {tag} -> i32, i1
  case 2 {
    scf.yield %a, %flag : i32, i1
  }
  case -5 {
    scf.yield %b, %flag : i32, i1
  }
  default {
    scf.yield %r, %flag : i32, i1
  }
  scf.index_switch %key
  case 1 {
    scf.yield
  }
  default {
  }
  scf.index_switch %key
  default {
    scf.yield
  }
  return %s#0 : i32
}

func.func @whiles(%n: i32, %flag: i1) -> f32 {
  %r = scf.while (%i = %n, %go = %flag) : (i32, i1) -> f32 {
    %x = arith.sitofp %i : i32 to f32
    scf.condition(%go) {tag} %x : f32
  } do {
  ^bb0(%y: f32):
    %j = arith.fptosi %y : f32 to i32
    scf.yield %j, %flag : i32, i1
  } attributes {tag}
  scf.while : () -> () {
    scf.condition(%flag)
  } do {
    scf.yield
  }
  return %r : f32
}

func.func @regions(%flag: i1, %a: i32) -> i32 {
  scf.execute_region {
    scf.yield
  } {tag}
  %r = scf.execute_region -> i32 no_inline {
    cf.cond_br %flag, ^early, ^late
  ^early:
    scf.yield %a : i32
  ^late:
    %b = arith.addi %a, %a : i32
    scf.yield %b : i32
  }
  return %r : i32
}

func.func @parallel(%lo: index, %hi: index, %by: index, %x: f32, %n: i32) -> f32 {
  scf.parallel (%i, %j) = (%lo, %lo) to (%hi, %hi) step (%by, %by) {
  } {tag}
  %r:2 = scf.parallel (%i) = (%lo) to (%hi) step (%by) init (%x, %n) -> (f32, i32) {
    scf.reduce(%x, %n : f32, i32) {
    ^bb0(%p: f32, %q: f32):
      %s = arith.addf %p, %q : f32
      scf.reduce.return %s : f32
    }, {
    ^bb0(%p: i32, %q: i32):
      scf.reduce.return %p {tag} : i32
    } {tag}
  }
  return %r#0 : f32
}

func.func @forall(%n: index, %tile: tensor<2xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
  scf.forall (%i, %j) in (4, %n) {
  } {tag}
  scf.forall () in () {
  }
  %r = scf.forall (%i) = (%n) to (8) step (2) shared_outs(%o = %out) -> (tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %o[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    } {tag}
  }
  %s = scf.forall (%i) = (0) to (8) step (1) shared_outs(%o = %r) -> tensor<8xf32> {
  }
  return %s : tensor<8xf32>
}
