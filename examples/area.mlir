// A call, a repeated product and a sum with zero, for the general passes to clean up.
func.func private @scale(%x: i32, %factor: i32, %offset: i32) -> i32 {
  %scaled = arith.muli %x, %factor : i32
  %shifted = arith.addi %scaled, %offset : i32
  return %shifted : i32
}

func.func @twice_the_area(%width: i32, %height: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %first = call @scale(%width, %height, %zero) : (i32, i32, i32) -> i32
  %second = arith.muli %width, %height : i32
  %sum = arith.addi %first, %second : i32
  return %sum : i32
}
