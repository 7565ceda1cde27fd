func.func @stages(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0:2 = hls.dataflow.node() -> tensor<4xf32>, tensor<4xf32> {
    %sum = arith.addf %x, %x : tensor<4xf32>
    %negated = arith.negf %sum : tensor<4xf32>
    "hls.dataflow.output"(%sum, %negated) : (tensor<4xf32>, tensor<4xf32>) -> ()
  } {level = 1 : i32}
  hls.dataflow.node() {
    "hls.dataflow.output"() : () -> ()
  }
  return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
}
