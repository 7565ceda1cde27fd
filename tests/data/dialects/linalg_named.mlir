// Every named op that the table defines.

func.func @unary(%a0: tensor<2x3xf32>)
    -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = linalg.exp ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.log ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = linalg.abs ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = linalg.ceil ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = linalg.floor ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = linalg.negf ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %6 = linalg.reciprocal ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %7 = linalg.round ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %8 = linalg.sqrt ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %9 = linalg.rsqrt ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %10 = linalg.square ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %11 = linalg.tanh ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %12 = linalg.erf ins(%a0 : tensor<2x3xf32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

func.func @floats(%a0: tensor<2x3xf32>, %a1: tensor<f32>)
    -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = linalg.add ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.sub ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = linalg.mul ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = linalg.div ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = linalg.max ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = linalg.min ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %6 = linalg.powf ins(%a0, %a1 : tensor<2x3xf32>, tensor<f32>) outs(%a0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0, %1, %2, %3, %4, %5, %6 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

func.func @integers(%a0: tensor<2x3xi8>, %a1: i8)
    -> (tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>) {
  %0 = linalg.add ins(%a0, %a1 : tensor<2x3xi8>, i8) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  %1 = linalg.sub ins(%a0, %a1 : tensor<2x3xi8>, i8) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  %2 = linalg.mul ins(%a0, %a1 : tensor<2x3xi8>, i8) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  %3 = linalg.max ins(%a0, %a1 : tensor<2x3xi8>, i8) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  %4 = linalg.min ins(%a0, %a1 : tensor<2x3xi8>, i8) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  return %0, %1, %2, %3, %4 : tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi8>
}

func.func private @divisions(%a0: tensor<2x3xi8>)
    -> (tensor<2x3xi8>, tensor<2x3xi8>) {
  %0 = linalg.div ins(%a0, %a0 : tensor<2x3xi8>, tensor<2x3xi8>) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  %1 = linalg.div_unsigned ins(%a0, %a0 : tensor<2x3xi8>, tensor<2x3xi8>) outs(%a0 : tensor<2x3xi8>) -> tensor<2x3xi8>
  return %0, %1 : tensor<2x3xi8>, tensor<2x3xi8>
}

func.func @products(%a0: tensor<4xi8>, %a1: tensor<i32>, %a2: tensor<3x4xi8>, %a3: tensor<3xi32>, %a4: tensor<4x2xi8>, %a5: tensor<2xi32>, %a6: tensor<2x3x4xi8>, %a7: tensor<2x4xi8>, %a8: tensor<2x3xi32>, %a9: tensor<2x4x2xi8>, %a10: tensor<2x2xi32>, %a11: tensor<3x4x2x2xi8>, %a12: tensor<2x4x3x2xi8>, %a13: tensor<3x2x2x3xi32>, %a14: tensor<2x3x4x2x2xi8>, %a15: tensor<2x2x4x3x2xi8>, %a16: tensor<2x3x2x2x3xi32>, %a17: i32, %a18: tensor<3x2xi32>, %a19: tensor<2x3x2xi32>, %a20: tensor<2xi8>, %a21: tensor<4x4xi8>, %a22: tensor<3x2xi8>, %a23: tensor<3x4x4xi8>, %a24: tensor<2x3x2xi8>, %a25: tensor<2x2x3xi32>)
    -> (tensor<i32>, tensor<3xi32>, tensor<2xi32>, tensor<2x3xi32>, tensor<2x2xi32>, tensor<3x2x2x3xi32>, tensor<2x3x2x2x3xi32>, tensor<3x2xi32>, tensor<2x3x2xi32>, tensor<3xi32>, tensor<2x3xi32>, tensor<2x2x3xi32>) {
  %0 = linalg.dot ins(%a0, %a0 : tensor<4xi8>, tensor<4xi8>) outs(%a1 : tensor<i32>) -> tensor<i32>
  %1 = linalg.matvec ins(%a2, %a0 : tensor<3x4xi8>, tensor<4xi8>) outs(%a3 : tensor<3xi32>) -> tensor<3xi32>
  %2 = linalg.vecmat ins(%a0, %a4 : tensor<4xi8>, tensor<4x2xi8>) outs(%a5 : tensor<2xi32>) -> tensor<2xi32>
  %3 = linalg.batch_matvec ins(%a6, %a7 : tensor<2x3x4xi8>, tensor<2x4xi8>) outs(%a8 : tensor<2x3xi32>) -> tensor<2x3xi32>
  %4 = linalg.batch_vecmat ins(%a7, %a9 : tensor<2x4xi8>, tensor<2x4x2xi8>) outs(%a10 : tensor<2x2xi32>) -> tensor<2x2xi32>
  %5 = linalg.mmt4d ins(%a11, %a12 : tensor<3x4x2x2xi8>, tensor<2x4x3x2xi8>) outs(%a13 : tensor<3x2x2x3xi32>) -> tensor<3x2x2x3xi32>
  %6 = linalg.batch_mmt4d ins(%a14, %a15 : tensor<2x3x4x2x2xi8>, tensor<2x2x4x3x2xi8>) outs(%a16 : tensor<2x3x2x2x3xi32>) -> tensor<2x3x2x2x3xi32>
  %7 = linalg.quantized_matmul ins(%a2, %a4, %a17, %a17 : tensor<3x4xi8>, tensor<4x2xi8>, i32, i32) outs(%a18 : tensor<3x2xi32>) -> tensor<3x2xi32>
  %8 = linalg.quantized_batch_matmul ins(%a6, %a9, %a17, %a17 : tensor<2x3x4xi8>, tensor<2x4x2xi8>, i32, i32) outs(%a19 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %9 = linalg.conv_1d ins(%a0, %a20 : tensor<4xi8>, tensor<2xi8>) outs(%a3 : tensor<3xi32>) -> tensor<3xi32>
  %10 = linalg.conv_2d ins(%a21, %a22 : tensor<4x4xi8>, tensor<3x2xi8>) outs(%a8 : tensor<2x3xi32>) -> tensor<2x3xi32>
  %11 = linalg.conv_3d ins(%a23, %a24 : tensor<3x4x4xi8>, tensor<2x3x2xi8>) outs(%a25 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : tensor<i32>, tensor<3xi32>, tensor<2xi32>, tensor<2x3xi32>, tensor<2x2xi32>, tensor<3x2x2x3xi32>, tensor<2x3x2x2x3xi32>, tensor<3x2xi32>, tensor<2x3x2xi32>, tensor<3xi32>, tensor<2x3xi32>, tensor<2x2x3xi32>
}

func.func @convolutions(%a0: tensor<1x5x2xi8>, %a1: tensor<2x2x3xi8>, %a2: tensor<1x3x3xi32>, %a3: tensor<1x2x6xi8>, %a4: tensor<3x2x2xi8>, %a5: tensor<1x4x4x2xi8>, %a6: tensor<3x2x2x3xi8>, %a7: tensor<1x2x3x3xi32>, %a8: tensor<1x5x5x2xi8>, %a9: i32, %a10: tensor<1x6x6x2xi8>, %a11: tensor<3x3x2x2xi8>, %a12: tensor<1x2x6x6xi8>, %a13: tensor<3x2x3x2xi8>, %a14: tensor<1x3x2x3xi32>, %a15: tensor<1x2x4x4xi8>, %a16: tensor<1x2x2x6x6xi8>, %a17: tensor<3x2x2x3x2xi8>, %a18: tensor<1x2x3x2x3xi32>, %a19: tensor<1x2x2x5x5xi8>, %a20: tensor<2x3x2x3x2xi8>, %a21: tensor<1x5x5x2x2xi8>, %a22: tensor<2x3x3x2x2xi8>, %a23: tensor<1x4x4x2x2xi8>, %a24: tensor<1x4x6x6x2xi8>, %a25: tensor<2x3x2x2x3xi8>, %a26: tensor<1x2x2x3x3xi32>, %a27: tensor<1x4x5x5x2xi8>, %a28: tensor<1x2x4x6x6xi8>, %a29: tensor<1x3x2x2x3xi32>)
    -> (tensor<1x3x3xi32>, tensor<1x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x3x2x3xi32>, tensor<1x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x2x3x3xi32>, tensor<1x2x2x3x3xi32>, tensor<1x3x2x2x3xi32>) {
  %0 = linalg.conv_1d_nwc_wcf {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[1]> : tensor<1xi64>} ins(%a0, %a1 : tensor<1x5x2xi8>, tensor<2x2x3xi8>) outs(%a2 : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  %1 = linalg.conv_1d_ncw_fcw {dilations = dense<[1]> : tensor<1xi64>, strides = dense<[2]> : tensor<1xi64>} ins(%a3, %a4 : tensor<1x2x6xi8>, tensor<3x2x2xi8>) outs(%a2 : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  %2 = linalg.conv_2d_nhwc_hwcf ins(%a5, %a6 : tensor<1x4x4x2xi8>, tensor<3x2x2x3xi8>) outs(%a7 : tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  %3 = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a8, %a6, %a9, %a9 : tensor<1x5x5x2xi8>, tensor<3x2x2x3xi8>, i32, i32) outs(%a7 : tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  %4 = linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a10, %a11 : tensor<1x6x6x2xi8>, tensor<3x3x2x2xi8>) outs(%a7 : tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  %5 = linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a8, %a11, %a9, %a9 : tensor<1x5x5x2xi8>, tensor<3x3x2x2xi8>, i32, i32) outs(%a7 : tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  %6 = linalg.conv_2d_nchw_fchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a12, %a13 : tensor<1x2x6x6xi8>, tensor<3x2x3x2xi8>) outs(%a14 : tensor<1x3x2x3xi32>) -> tensor<1x3x2x3xi32>
  %7 = linalg.conv_2d_nchw_fchw_q ins(%a15, %a13, %a9, %a9 : tensor<1x2x4x4xi8>, tensor<3x2x3x2xi8>, i32, i32) outs(%a14 : tensor<1x3x2x3xi32>) -> tensor<1x3x2x3xi32>
  %8 = linalg.conv_2d_ngchw_fgchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a16, %a17 : tensor<1x2x2x6x6xi8>, tensor<3x2x2x3x2xi8>) outs(%a18 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %9 = linalg.conv_2d_ngchw_gfchw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a19, %a20 : tensor<1x2x2x5x5xi8>, tensor<2x3x2x3x2xi8>) outs(%a18 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %10 = linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a16, %a20, %a9, %a9 : tensor<1x2x2x6x6xi8>, tensor<2x3x2x3x2xi8>, i32, i32) outs(%a18 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %11 = linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a21, %a22 : tensor<1x5x5x2x2xi8>, tensor<2x3x3x2x2xi8>) outs(%a18 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %12 = linalg.conv_2d_nhwgc_gfhwc_q ins(%a23, %a22, %a9, %a9 : tensor<1x4x4x2x2xi8>, tensor<2x3x3x2x2xi8>, i32, i32) outs(%a18 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %13 = linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[1, 2, 1]> : tensor<3xi64>, strides = dense<[2, 1, 2]> : tensor<3xi64>} ins(%a24, %a25 : tensor<1x4x6x6x2xi8>, tensor<2x3x2x2x3xi8>) outs(%a26 : tensor<1x2x2x3x3xi32>) -> tensor<1x2x2x3x3xi32>
  %14 = linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[2, 1, 2]> : tensor<3xi64>, strides = dense<[1, 2, 1]> : tensor<3xi64>} ins(%a27, %a25, %a9, %a9 : tensor<1x4x5x5x2xi8>, tensor<2x3x2x2x3xi8>, i32, i32) outs(%a26 : tensor<1x2x2x3x3xi32>) -> tensor<1x2x2x3x3xi32>
  %15 = linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[1, 2, 1]> : tensor<3xi64>, strides = dense<[2, 1, 2]> : tensor<3xi64>} ins(%a28, %a17 : tensor<1x2x4x6x6xi8>, tensor<3x2x2x3x2xi8>) outs(%a29 : tensor<1x3x2x2x3xi32>) -> tensor<1x3x2x2x3xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15 : tensor<1x3x3xi32>, tensor<1x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x2x3x3xi32>, tensor<1x3x2x3xi32>, tensor<1x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x2x3x3xi32>, tensor<1x2x2x3x3xi32>, tensor<1x3x2x2x3xi32>
}

func.func @depthwise(%a0: tensor<1x5x2xi8>, %a1: tensor<2x2xi8>, %a2: tensor<1x3x2xi32>, %a3: tensor<1x2x4xi8>, %a4: tensor<1x2x3xi32>, %a5: tensor<2x2x3xi8>, %a6: tensor<1x3x2x3xi32>, %a7: tensor<1x5x5x2xi8>, %a8: tensor<3x2x2xi8>, %a9: tensor<1x2x3x2xi32>, %a10: tensor<1x6x6x2xi8>, %a11: i32, %a12: tensor<1x2x5x5xi8>, %a13: tensor<2x3x2xi8>, %a14: tensor<1x2x2x3xi32>, %a15: tensor<1x4x4x2xi8>, %a16: tensor<3x2x2x3xi8>, %a17: tensor<1x2x3x2x3xi32>, %a18: tensor<1x4x5x5x2xi8>, %a19: tensor<2x3x2x2xi8>, %a20: tensor<1x2x2x3x2xi32>, %a21: tensor<1x2x4x6x6xi8>, %a22: tensor<2x2x3x2xi8>, %a23: tensor<1x2x2x2x3xi32>, %a24: tensor<2x3x2x2x3xi8>, %a25: tensor<1x2x2x3x2x3xi32>)
    -> (tensor<1x3x2xi32>, tensor<1x2x3xi32>, tensor<1x3x2x3xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x2x3xi32>, tensor<1x2x2x3x2x3xi32>) {
  %0 = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[1]> : tensor<1xi64>} ins(%a0, %a1 : tensor<1x5x2xi8>, tensor<2x2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %1 = linalg.depthwise_conv_1d_ncw_cw ins(%a3, %a1 : tensor<1x2x4xi8>, tensor<2x2xi8>) outs(%a4 : tensor<1x2x3xi32>) -> tensor<1x2x3xi32>
  %2 = linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[1]> : tensor<1xi64>} ins(%a0, %a5 : tensor<1x5x2xi8>, tensor<2x2x3xi8>) outs(%a6 : tensor<1x3x2x3xi32>) -> tensor<1x3x2x3xi32>
  %3 = linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a7, %a8 : tensor<1x5x5x2xi8>, tensor<3x2x2xi8>) outs(%a9 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %4 = linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a10, %a8, %a11, %a11 : tensor<1x6x6x2xi8>, tensor<3x2x2xi8>, i32, i32) outs(%a9 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %5 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a12, %a13 : tensor<1x2x5x5xi8>, tensor<2x3x2xi8>) outs(%a14 : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  %6 = linalg.depthwise_conv_2d_nhwc_hwcm ins(%a15, %a16 : tensor<1x4x4x2xi8>, tensor<3x2x2x3xi8>) outs(%a17 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %7 = linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a7, %a16, %a11, %a11 : tensor<1x5x5x2xi8>, tensor<3x2x2x3xi8>, i32, i32) outs(%a17 : tensor<1x2x3x2x3xi32>) -> tensor<1x2x3x2x3xi32>
  %8 = linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[2, 1, 2]> : tensor<3xi64>, strides = dense<[1, 2, 1]> : tensor<3xi64>} ins(%a18, %a19 : tensor<1x4x5x5x2xi8>, tensor<2x3x2x2xi8>) outs(%a20 : tensor<1x2x2x3x2xi32>) -> tensor<1x2x2x3x2xi32>
  %9 = linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[1, 2, 1]> : tensor<3xi64>, strides = dense<[2, 1, 2]> : tensor<3xi64>} ins(%a21, %a22 : tensor<1x2x4x6x6xi8>, tensor<2x2x3x2xi8>) outs(%a23 : tensor<1x2x2x2x3xi32>) -> tensor<1x2x2x2x3xi32>
  %10 = linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[2, 1, 2]> : tensor<3xi64>, strides = dense<[1, 2, 1]> : tensor<3xi64>} ins(%a18, %a24 : tensor<1x4x5x5x2xi8>, tensor<2x3x2x2x3xi8>) outs(%a25 : tensor<1x2x2x3x2x3xi32>) -> tensor<1x2x2x3x2x3xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : tensor<1x3x2xi32>, tensor<1x2x3xi32>, tensor<1x3x2x3xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x3x2x3xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x2x3xi32>, tensor<1x2x2x3x2x3xi32>
}

func.func @poolings(%a0: tensor<1x4x2xi8>, %a1: tensor<2xi8>, %a2: tensor<1x3x2xi32>, %a3: tensor<1x5x2xi8>, %a4: tensor<1x6x2xi8>, %a5: tensor<1x2x4xi8>, %a6: tensor<1x2x3xi32>, %a7: tensor<1x2x6xi8>, %a8: tensor<1x6x6x2xi8>, %a9: tensor<3x2xi8>, %a10: tensor<1x2x3x2xi32>, %a11: tensor<1x5x5x2xi8>, %a12: tensor<1x4x4x2xi8>, %a13: tensor<1x2x5x5xi8>, %a14: tensor<1x2x2x3xi32>, %a15: tensor<1x2x6x6xi8>, %a16: tensor<1x4x6x6x2xi8>, %a17: tensor<2x3x2xi8>, %a18: tensor<1x2x2x3x2xi32>, %a19: tensor<1x3x4x4x2xi8>)
    -> (tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x2x3xi32>, tensor<1x2x3xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x2x3xi32>, tensor<1x2x2x3xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x3x2xi32>) {
  %0 = linalg.pooling_nwc_sum ins(%a0, %a1 : tensor<1x4x2xi8>, tensor<2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %1 = linalg.pooling_nwc_max {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[1]> : tensor<1xi64>} ins(%a3, %a1 : tensor<1x5x2xi8>, tensor<2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %2 = linalg.pooling_nwc_min {dilations = dense<[1]> : tensor<1xi64>, strides = dense<[2]> : tensor<1xi64>} ins(%a4, %a1 : tensor<1x6x2xi8>, tensor<2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %3 = linalg.pooling_nwc_max_unsigned {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[1]> : tensor<1xi64>} ins(%a3, %a1 : tensor<1x5x2xi8>, tensor<2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %4 = linalg.pooling_nwc_min_unsigned {dilations = dense<[1]> : tensor<1xi64>, strides = dense<[2]> : tensor<1xi64>} ins(%a4, %a1 : tensor<1x6x2xi8>, tensor<2xi8>) outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %5 = linalg.pooling_ncw_sum ins(%a5, %a1 : tensor<1x2x4xi8>, tensor<2xi8>) outs(%a6 : tensor<1x2x3xi32>) -> tensor<1x2x3xi32>
  %6 = linalg.pooling_ncw_max {dilations = dense<[1]> : tensor<1xi64>, strides = dense<[2]> : tensor<1xi64>} ins(%a7, %a1 : tensor<1x2x6xi8>, tensor<2xi8>) outs(%a6 : tensor<1x2x3xi32>) -> tensor<1x2x3xi32>
  %7 = linalg.pooling_nhwc_sum {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a8, %a9 : tensor<1x6x6x2xi8>, tensor<3x2xi8>) outs(%a10 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %8 = linalg.pooling_nhwc_max {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a11, %a9 : tensor<1x5x5x2xi8>, tensor<3x2xi8>) outs(%a10 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %9 = linalg.pooling_nhwc_min {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a8, %a9 : tensor<1x6x6x2xi8>, tensor<3x2xi8>) outs(%a10 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %10 = linalg.pooling_nhwc_max_unsigned ins(%a12, %a9 : tensor<1x4x4x2xi8>, tensor<3x2xi8>) outs(%a10 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %11 = linalg.pooling_nhwc_min_unsigned {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a8, %a9 : tensor<1x6x6x2xi8>, tensor<3x2xi8>) outs(%a10 : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %12 = linalg.pooling_nchw_sum {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%a13, %a9 : tensor<1x2x5x5xi8>, tensor<3x2xi8>) outs(%a14 : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  %13 = linalg.pooling_nchw_max {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} ins(%a15, %a9 : tensor<1x2x6x6xi8>, tensor<3x2xi8>) outs(%a14 : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  %14 = linalg.pooling_ndhwc_sum {dilations = dense<[1, 2, 1]> : tensor<3xi64>, strides = dense<[2, 1, 2]> : tensor<3xi64>} ins(%a16, %a17 : tensor<1x4x6x6x2xi8>, tensor<2x3x2xi8>) outs(%a18 : tensor<1x2x2x3x2xi32>) -> tensor<1x2x2x3x2xi32>
  %15 = linalg.pooling_ndhwc_max ins(%a19, %a17 : tensor<1x3x4x4x2xi8>, tensor<2x3x2xi8>) outs(%a18 : tensor<1x2x2x3x2xi32>) -> tensor<1x2x2x3x2xi32>
  %16 = linalg.pooling_ndhwc_min {dilations = dense<[1, 2, 1]> : tensor<3xi64>, strides = dense<[2, 1, 2]> : tensor<3xi64>} ins(%a16, %a17 : tensor<1x4x6x6x2xi8>, tensor<2x3x2xi8>) outs(%a18 : tensor<1x2x2x3x2xi32>) -> tensor<1x2x2x3x2xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16 : tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x3x2xi32>, tensor<1x2x3xi32>, tensor<1x2x3xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x3x2xi32>, tensor<1x2x2x3xi32>, tensor<1x2x2x3xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x3x2xi32>, tensor<1x2x2x3x2xi32>
}
