func.func private @sanitize(i32) -> i32

func.func private @repeat(%x: i32, %times: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %times step %c1 iter_args(%so_far = %x) -> i32 {
    %next = arith.addi %so_far, %x : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

func.func private @sign(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %is_negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %is_negative, ^negative, ^done(%zero : i32)
^negative:
  cf.br ^done(%one : i32)
^done(%bit: i32):
  return %bit : i32
}

func.func @main(%input: i32) -> (i32, i32) {
  %c3 = arith.constant 3 : index
  %safe = call @sanitize(%input) : (i32) -> i32
  %total = call @repeat(%safe, %c3) : (i32, index) -> i32
  %leak = call @sign(%input) : (i32) -> i32
  return %total, %leak : i32, i32
}
