func.func @rotations(%t: tensor<16xi32>, %m: tensor<4x?xf32>, %k: index, %small: i8) -> tensor<16xi32> {
  %a = tensor_ext.rotate %t, %k : tensor<16xi32>, index
  %b = tensor_ext.rotate %m, %small {note} : tensor<4x?xf32>, i8
  return %a : tensor<16xi32>
}

func.func private @packed(tensor<8xi16> {tensor_ext.layout = #tensor_ext.layout<"{ [i] -> [ct, slot] : ct = 0 and slot = i and 0 <= i < 8 }">})
