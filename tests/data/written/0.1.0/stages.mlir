module {
  func.func @stages(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %0:2 = hls.dataflow.node() -> tensor<4xf32>, tensor<4xf32> {
      %1 = arith.addf %arg0, %arg0 : tensor<4xf32>
      %2 = arith.negf %1 : tensor<4xf32>
      "hls.dataflow.output"(%1, %2) : (tensor<4xf32>, tensor<4xf32>) -> ()
    } {level = 1 : i32}
    hls.dataflow.node() {
      "hls.dataflow.output"() : () -> ()
    }
    return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
  }
}

