module {
  func.func @stages(%arg0: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
    %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %1 = "tosa.const"() <{values = dense<[[[1.000000e+00, 2.000000e+00], [0.000000e+00, 1.000000e+00]]]> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
    %2 = hls.dataflow.node() -> tensor<1x2x2xf32> {
      %5 = tosa.matmul %arg0, %1, %0, %0 : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
      "hls.dataflow.output"(%5) : (tensor<1x2x2xf32>) -> ()
    } {level = 3 : i32, macs = 8 : i64, output_bytes = 16 : i64, stage = 0 : i64, weight_bytes = 16 : i64, work = 8 : i64}
    %3 = hls.dataflow.node() -> tensor<1x2x2xf32> {
      %5 = tosa.matmul %2, %1, %0, %0 : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
      "hls.dataflow.output"(%5) : (tensor<1x2x2xf32>) -> ()
    } {edges = [{bytes = 16 : i64, depth = 1 : i64, from = 0 : i64, result = 0 : i64}], level = 2 : i32, macs = 8 : i64, output_bytes = 16 : i64, stage = 1 : i64, weight_bytes = 16 : i64, work = 8 : i64}
    %4 = hls.dataflow.node() -> tensor<1x2x2xf32> {
      %5 = tosa.matmul %3, %2, %0, %0 : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
      "hls.dataflow.output"(%5) : (tensor<1x2x2xf32>) -> ()
    } {edges = [{bytes = 16 : i64, depth = 1 : i64, from = 1 : i64, result = 0 : i64}, {bytes = 16 : i64, depth = 2 : i64, from = 0 : i64, result = 0 : i64}], level = 1 : i32, macs = 8 : i64, output_bytes = 16 : i64, stage = 2 : i64, weight_bytes = 0 : i64, work = 8 : i64}
    return %4 : tensor<1x2x2xf32>
  }
}

