!whole = !quant.uniform<i8<-100:100>:f32, 5.000000e-01:3>
!rows = !quant.uniform<u8:f32:0, {2.500000e-01:128,2.000000e+00}>

func.func @whole(%x: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xf32>) {
  %q = quant.qcast %x : tensor<4xf32> to tensor<4x!whole>
  %stored = quant.scast %q : tensor<4x!whole> to tensor<4xi8>
  %back = quant.dcast %q {note} : tensor<4x!whole> to tensor<4xf32>
  return %stored, %back : tensor<4xi8>, tensor<4xf32>
}

func.func @rows(%stored: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %q = quant.scast %stored : tensor<2x2xi8> to tensor<2x2x!rows>
  %x = quant.dcast %q : tensor<2x2x!rows> to tensor<2x2xf32>
  return %x : tensor<2x2xf32>
}

func.func private @others(%x: f32, %t: tensor<*xf32>, %m: tensor<2x4xf32>) {
  %a = quant.qcast %x : f32 to !quant.any<i8:f32>
  %b = quant.qcast %x : f32 to !quant.calibrated<f32<-1.000000e+00:1.000000e+00>>
  %c = quant.qcast %t : tensor<*xf32> to tensor<*x!rows>
  %d = quant.qcast %m : tensor<2x4xf32> to tensor<2x4x!quant.uniform<i4:f32:{1:2}, {{1.000000e+00, 2.000000e+00:1}}>>
  return
}
