// A dense layer, a square activation and a second dense layer. The image is secret, and the weights are not.
func.func @classify(%image: tensor<6x6xf32> {secret.secret}, %w1: tensor<10x36xf32>, %w2: tensor<3x10xf32>)
    -> tensor<3xf32> {
  %b1 = arith.constant dense<0.5> : tensor<10xf32>
  %b2 = arith.constant dense<[0.25, 0.0, -0.25]> : tensor<3xf32>
  %pixels = tensor.collapse_shape %image [[0, 1]] : tensor<6x6xf32> into tensor<36xf32>
  %hidden = linalg.matvec ins(%w1, %pixels : tensor<10x36xf32>, tensor<36xf32>)
                          outs(%b1 : tensor<10xf32>) -> tensor<10xf32>
  %squared = arith.mulf %hidden, %hidden : tensor<10xf32>
  %scores = linalg.matvec ins(%w2, %squared : tensor<3x10xf32>, tensor<10xf32>)
                          outs(%b2 : tensor<3xf32>) -> tensor<3xf32>
  return %scores : tensor<3xf32>
}
