module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_int, pro_fp], extensions = [int16]>} {
  func.func @unary(%arg0: tensor<2x3xf32>, %arg1: tensor<2x3xi32>, %arg2: tensor<2x3xi1>, %arg3: tensor<?xi8>, %arg4: tensor<*xui8>) {
    %0 = tosa.abs %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %1 = tosa.ceil %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %2 = tosa.floor %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %3 = tosa.exp %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %4 = tosa.log %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %5 = tosa.erf %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %6 = tosa.tanh %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %7 = tosa.sin %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %8 = tosa.cos %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %9 = tosa.reciprocal %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %10 = tosa.rsqrt %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %11 = tosa.sigmoid %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %12 = tosa.identity %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %13 = tosa.bitwise_not %arg1 : (tensor<2x3xi32>) -> tensor<2x3xi32>
    %14 = tosa.clz %arg1 : (tensor<2x3xi32>) -> tensor<2x3xi32>
    %15 = tosa.logical_not %arg2 : (tensor<2x3xi1>) -> tensor<2x3xi1>
    %16 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %17 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %18 = tosa.negate %arg0, %16, %17 : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3xf32>
    %19 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %20 = "tosa.const"() <{values = dense<-2> : tensor<1xi8>}> : () -> tensor<1xi8>
    %21 = tosa.negate %arg3, %19, %20 : (tensor<?xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?xi8>
    %22 = tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %23 = tosa.clamp %arg4 {max_val = 200 : ui8, min_val = 3 : ui8} : (tensor<*xui8>) -> tensor<*xui8>
    %24 = tosa.cast %arg0 : (tensor<2x3xf32>) -> tensor<2x?xi16>
    return
  }
  func.func @binary(%arg0: tensor<2x3xf32>, %arg1: tensor<1x3xf32>, %arg2: tensor<?x1xf32>, %arg3: tensor<2x3xi32>, %arg4: tensor<2x3xi1>, %arg5: tensor<4xi8>, %arg6: tensor<1xi8>, %arg7: tensor<2x1xi1>, %arg8: tensor<*xf32>) {
    %0 = tosa.add %arg0, %arg1 : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
    %1 = tosa.sub %arg0, %arg1 : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
    %2 = tosa.pow %arg0, %arg1 : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
    %3 = tosa.maximum %arg0, %arg1 : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
    %4 = tosa.minimum %arg0, %arg2 {nan_mode = IGNORE, note = 1 : i64} : (tensor<2x3xf32>, tensor<?x1xf32>) -> tensor<2x3xf32>
    %5 = tosa.intdiv %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %6 = tosa.bitwise_and %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %7 = tosa.bitwise_or %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %8 = tosa.bitwise_xor %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %9 = tosa.logical_left_shift %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %10 = tosa.logical_right_shift %arg3, %arg3 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %11 = tosa.logical_and %arg4, %arg4 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
    %12 = tosa.logical_or %arg4, %arg4 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
    %13 = tosa.logical_xor %arg4, %arg4 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
    %14 = tosa.equal %arg0, %arg0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
    %15 = tosa.greater %arg0, %arg0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
    %16 = tosa.greater_equal %arg0, %arg0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
    %17 = tosa.arithmetic_right_shift %arg3, %arg3 {round = true} : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %18 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %19 = tosa.mul %arg0, %arg0, %18 : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<1xi8>) -> tensor<2x3xf32>
    %20 = tosa.mul %arg5, %arg6, %arg6 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi32>
    %21 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
    %22 = tosa.mul %arg3, %arg3, %21 : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<1xi8>) -> tensor<2x3xi32>
    %23 = tosa.select %arg7, %arg0, %arg8 : (tensor<2x1xi1>, tensor<2x3xf32>, tensor<*xf32>) -> tensor<2x3xf32>
    return
  }
  func.func @reductions(%arg0: tensor<2x3xf32>, %arg1: tensor<?x3xf32>, %arg2: tensor<2x3xi1>, %arg3: tensor<*xi1>) {
    %0 = tosa.reduce_sum %arg0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
    %1 = tosa.reduce_product %arg0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
    %2 = tosa.reduce_max %arg0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
    %3 = tosa.reduce_min %arg1 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<?x3xf32>) -> tensor<1x3xf32>
    %4 = tosa.reduce_all %arg2 {axis = 0 : i32} : (tensor<2x3xi1>) -> tensor<1x3xi1>
    %5 = tosa.reduce_any %arg3 {axis = 2 : i32} : (tensor<*xi1>) -> tensor<*xi1>
    %6 = tosa.argmax %arg0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2xi32>
    return
  }
  func.func @movement(%arg0: tensor<2x3xf32>, %arg1: tensor<1xf32>, %arg2: tensor<1x3xf32>, %arg3: tensor<2x5x4xf32>, %arg4: tensor<2x3xi32>, %arg5: tensor<2x3x4xf32>) {
    %0 = tosa.const_shape  {values = dense<[3, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = tosa.reshape %arg0, %0 : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
    %2 = tosa.const_shape  {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %3 = tosa.reshape %arg1, %2 : (tensor<1xf32>, !tosa.shape<0>) -> tensor<f32>
    %4 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %5 = tosa.reverse %arg0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %6 = tosa.concat %arg0, %arg2 {axis = 0 : i32} : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<3x3xf32>
    %7 = tosa.const_shape  {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.slice %arg0, %7, %8 : (tensor<2x3xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
    %10 = tosa.const_shape  {values = dense<[1, 0, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %11 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %12 = tosa.pad %arg0, %10, %11 : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<3x6xf32>
    %13 = tosa.const_shape  {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.tile %arg0, %13 : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<4x3xf32>
    %15 = tosa.gather %arg3, %arg4 : (tensor<2x5x4xf32>, tensor<2x3xi32>) -> tensor<2x3x4xf32>
    %16 = tosa.scatter %arg3, %arg4, %arg5 : (tensor<2x5x4xf32>, tensor<2x3xi32>, tensor<2x3x4xf32>) -> tensor<2x5x4xf32>
    return
  }
  func.func @windows(%arg0: tensor<1x5x5x2xf32>, %arg1: tensor<4x3x2x2xf32>, %arg2: tensor<4xf32>, %arg3: tensor<?x5x5x2xi8>, %arg4: tensor<4x3x2x2xi8>, %arg5: tensor<1xi32>, %arg6: tensor<1x5x5x2xi16>, %arg7: tensor<4xi48>, %arg8: tensor<3x2x2x2xf32>, %arg9: tensor<1x3x3x3x2xf16>, %arg10: tensor<4x2x2x2x2xf16>, %arg11: tensor<4xf16>, %arg12: tensor<1xf16>, %arg13: tensor<2x3x4xf32>, %arg14: tensor<2x4x5xf32>) {
    %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %2 = tosa.conv2d %arg0, %arg1, %arg2, %0, %1 {acc_type = f32, dilation = array<i64: 1, 2>, local_bound = true, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>, tensor<4x3x2x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x4xf32>
    %3 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = tosa.conv2d %arg3, %arg4, %arg5, %3, %4 {acc_type = i32, dilation = array<i64: 1, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<?x5x5x2xi8>, tensor<4x3x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x3x3x4xi32>
    %6 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
    %7 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %8 = tosa.conv2d %arg6, %arg4, %arg7, %6, %7 {acc_type = i48, dilation = array<i64: 1, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xi16>, tensor<4x3x2x2xi8>, tensor<4xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x3x4xi48>
    %9 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %10 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %11 = tosa.depthwise_conv2d %arg0, %arg8, %arg2, %9, %10 {acc_type = f32, dilation = array<i64: 1, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>, tensor<3x2x2x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x4xf32>
    %12 = tosa.conv3d %arg9, %arg10, %arg11, %arg12, %arg12 {acc_type = f16, dilation = array<i64: 1, 1, 1>, pad = array<i64: 1, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x3x3x3x2xf16>, tensor<4x2x2x2x2xf16>, tensor<4xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x3x2x2x4xf16>
    %13 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %14 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %15 = tosa.transpose_conv2d %arg0, %arg1, %arg2, %13, %14 {acc_type = f32, out_pad = array<i64: -1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>, tensor<4x3x2x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x11x6x4xf32>
    %16 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %17 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %18 = tosa.matmul %arg13, %arg14, %16, %17 : (tensor<2x3x4xf32>, tensor<2x4x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3x5xf32>
    %19 = tosa.max_pool2d %arg0 {kernel = array<i64: 3, 2>, nan_mode = IGNORE, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>) -> tensor<1x3x4x2xf32>
    %20 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %21 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %22 = tosa.avg_pool2d %arg0, %20, %21 {acc_type = f32, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x4x2xf32>
    %23 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %24 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %25 = tosa.avg_pool2d %arg3, %23, %24 {acc_type = i32, kernel = array<i64: 3, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<?x5x5x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x3x4x2xi8>
    return
  }
  func.func @signals(%arg0: tensor<1x5x5x2xf32>, %arg1: tensor<1x4x8xf32>) {
    %0 = tosa.const_shape  {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %1 = tosa.const_shape  {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.resize %arg0, %0, %1, %2 {mode = BILINEAR} : (tensor<1x5x5x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x10x10x2xf32>
    %4 = tosa.const_shape  {values = dense<[1, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %5 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %6 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.resize %arg0, %4, %5, %6 {mode = NEAREST_NEIGHBOR} : (tensor<1x5x5x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x5x2xf32>
    %output_real, %output_imag = tosa.fft2d %arg1, %arg1 {inverse = true} : (tensor<1x4x8xf32>, tensor<1x4x8xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>)
    %output_real_0, %output_imag_1 = tosa.rfft2d %arg1 : (tensor<1x4x8xf32>) -> (tensor<1x4x5xf32>, tensor<1x4x5xf32>)
    return
  }
  func.func @quantized(%arg0: tensor<2x3xi32>, %arg1: tensor<3xi32>, %arg2: tensor<3xi8>, %arg3: tensor<4xi16>, %arg4: tensor<1xi16>, %arg5: tensor<1xi8>, %arg6: tensor<4xi8>, %arg7: tensor<256xi8>, %arg8: tensor<513xi16>, %arg9: i32, %arg10: i8, %arg11: vector<4xi32>, %arg12: vector<4xi8>, %arg13: tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg14: tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg15: tensor<1x5x5x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg16: tensor<4x3x2x2x!quant.uniform<i8<-127:127>:f32:0, {5.000000e-01,1.000000e+00,2.000000e+00,4.000000e+00}>>, %arg17: tensor<4xi32>) {
    %0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.rescale %arg0, %arg1, %arg2, %0, %1 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %3 = "tosa.const"() <{values = dense<-32768> : tensor<1xi16>}> : () -> tensor<1xi16>
    %4 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = tosa.rescale %arg3, %arg4, %arg5, %3, %4 {input_unsigned = true, output_unsigned = true, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<4xi16>, tensor<1xi16>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
    %6 = tosa.table %arg6, %arg7 : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
    %7 = tosa.table %arg3, %arg8 : (tensor<4xi16>, tensor<513xi16>) -> tensor<4xi32>
    %8 = tosa.apply_scale %arg9, %arg9, %arg10 {rounding_mode = INEXACT_ROUND} : (i32, i32, i8) -> i32
    %9 = tosa.apply_scale %arg11, %arg11, %arg12 {rounding_mode = DOUBLE_ROUND} : (vector<4xi32>, vector<4xi32>, vector<4xi8>) -> vector<4xi32>
    %10 = tosa.clamp %arg13 {max_val = 9 : i8, min_val = -3 : i8} : (tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %11 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %12 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %13 = tosa.matmul %arg14, %arg14, %11, %12 : (tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
    %14 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %15 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %16 = tosa.negate %arg13, %14, %15 : (tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %17 = tosa.const_shape  {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
    %18 = tosa.reshape %arg13, %17 : (tensor<2x3x!quant.uniform<i8:f32, 5.000000e-01:3>>, !tosa.shape<1>) -> tensor<6x!quant.uniform<i8:f32, 5.000000e-01:3>>
    %19 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %20 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
    %21 = tosa.conv2d %arg15, %arg16, %arg17, %19, %20 {acc_type = i32, dilation = array<i64: 1, 2>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<4x3x2x2x!quant.uniform<i8<-127:127>:f32:0, {5.000000e-01,1.000000e+00,2.000000e+00,4.000000e+00}>>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x3x4xi32>
    return
  }
  func.func @block_scaled(%arg0: tensor<1x2x64x!tosa.mxint8>, %arg1: tensor<1x2x2xf8E8M0FNU>, %arg2: tensor<1x2x64xf32>, %arg3: tensor<1x2x64xf8E4M3FN>) {
    %0 = tosa.cast_from_block_scaled %arg0, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x64x!tosa.mxint8>, tensor<1x2x2xf8E8M0FNU>) -> tensor<1x2x64xf32>
    %output_data, %output_scale = tosa.cast_to_block_scaled %arg2 {block_size = BLOCK_SIZE_32} : (tensor<1x2x64xf32>) -> (tensor<1x2x64xf8E4M3FN>, tensor<1x2x2xf8E8M0FNU>)
    %1 = tosa.matmul_t_block_scaled %arg3, %arg1, %arg3, %arg1 {block_size = BLOCK_SIZE_32} : (tensor<1x2x64xf8E4M3FN>, tensor<1x2x2xf8E8M0FNU>, tensor<1x2x64xf8E4M3FN>, tensor<1x2x2xf8E8M0FNU>) -> tensor<1x2x2xf32>
    return
  }
  func.func @shapes(%arg0: tensor<?x3xf32>) {
    %0 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.add_shape %0, %1 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %3 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = tosa.sub_shape %3, %4 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %6 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.mul_shape %6, %7 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %10 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %11 = tosa.div_floor_shape %9, %10 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %12 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %13 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.div_ceil_shape %12, %13 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %15 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %16 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %17 = tosa.mod_shape %15, %16 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %18 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %19 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %20 = tosa.max_shape %18, %19 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %21 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %22 = tosa.const_shape  {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %23 = tosa.min_shape %21, %22 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
    %24 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %25 = tosa.exp2_shape %24 : (!tosa.shape<2>) -> !tosa.shape<2>
    %26 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %27 = tosa.log2_floor_shape %26 : (!tosa.shape<2>) -> !tosa.shape<2>
    %28 = tosa.const_shape  {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %29 = tosa.log2_ceil_shape %28 : (!tosa.shape<2>) -> !tosa.shape<2>
    %30 = tosa.const_shape  {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
    %31 = tosa.const_shape  {values = dense<8> : tensor<1xindex>} : () -> !tosa.shape<1>
    %32 = tosa.concat_shape %30, %31 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
    %33 = tosa.const_shape  {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %34 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %35 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %36 = tosa.slice_shape %33, %34, %35 : (!tosa.shape<3>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<2>
    %37 = tosa.dim %arg0 {axis = 0 : i32} : (tensor<?x3xf32>) -> !tosa.shape<1>
    return
  }
  tosa.variable @state = dense<1.000000e+00> : tensor<2xf32>
  tosa.variable @scratch : tensor<2x?xi32>
  func.func @control(%arg0: tensor<2xf32>, %arg1: tensor<i1>) attributes {quant = [#tosa.unary_quant<input_zp = 1, output_zp = -2>, #tosa.conv_quant<input_zp = 1, weight_zp = 2>, #tosa.matmul_quant<a_zp = 1, b_zp = 2>, #tosa.pad_quant<input_zp = 3>], support = [#tosa.prof<pro_int>, #tosa.ext<mxfp>, #tosa.level<none>]} {
    %0 = tosa.variable_read @state : tensor<2xf32>
    tosa.variable_write @state, %arg0 : tensor<2xf32>
    %1 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 1.000000e-01:3>>
    %2 = tosa.cond_if %arg1 : tensor<i1> -> tensor<?xf32> {
      tosa.yield %arg0 : tensor<2xf32>
    } else {
      tosa.yield %0 : tensor<2xf32>
    } {likely}
    %3:2 = tosa.cond_if %arg1 (%arg2 = %arg0) : tensor<i1> (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg2, %arg2 : tensor<2xf32>, tensor<2xf32>
    } else {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg0, %arg2 : tensor<2xf32>, tensor<2xf32>
    }
    %4 = tosa.while_loop (%arg2 = %arg0) : (tensor<2xf32>) -> tensor<2xf32> {
      tosa.yield %arg1 : tensor<i1>
    } do {
    ^bb0(%arg2: tensor<2xf32>):
      tosa.yield %arg2 : tensor<2xf32>
    } attributes {unroll}
    %5 = tosa.custom %arg0 {domain_name = "example", implementation_attrs = "", operator_name = "blur"} : (tensor<2xf32>) -> tensor<2xf32>
    return
  }
}
