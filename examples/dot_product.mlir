// The dot product of two vectors that will be encrypted, written as a plain loop.
func.func @dot(%x: tensor<8xi16>, %y: tensor<8xi16>) -> i16 {
  %zero = arith.constant 0 : i16
  %sum = affine.for %i = 0 to 8 iter_args(%acc = %zero) -> i16 {
    %a = tensor.extract %x[%i] : tensor<8xi16>
    %b = tensor.extract %y[%i] : tensor<8xi16>
    %product = arith.muli %a, %b : i16
    %next = arith.addi %acc, %product : i16
    affine.yield %next : i16
  }
  return %sum : i16
}
