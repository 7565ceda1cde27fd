func.func @activations(%x: tensor<2x3xf32>, %n: tensor<3xi8>)
    -> (tensor<2x3xf32>, tensor<3xi8>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %a = math_ext.sign %x : tensor<2x3xf32>
  %b = math_ext.sign %n : tensor<3xi8>
  %c = math_ext.sigmoid %x {degree = 5 : i32} : tensor<2x3xf32>
  %d = math_ext.softmax %x : tensor<2x3xf32>
  return %a, %b, %c, %d : tensor<2x3xf32>, tensor<3xi8>, tensor<2x3xf32>, tensor<2x3xf32>
}
