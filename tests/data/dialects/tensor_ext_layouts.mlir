#packed = #tensor_ext.layout<"{ [i0] -> [ct, slot] : ct = 0 and slot = i0 and 0 <= i0 <= 3 }">
#spread = #tensor_ext.layout<"{ [i0] -> [ct, slot] : ct = 0 and slot = 2i0 and 0 <= i0 <= 3 }">

func.func @layouts(%x: tensor<4xi32>) -> tensor<4xi32> {
  %a = tensor_ext.assign_layout %x <layout = #packed> {tensor_ext.layout = #packed} : tensor<4xi32>
  %b = tensor_ext.assign_layout %a <layout = #packed, domainSchedule = [0]> : tensor<4xi32>
  %c = tensor_ext.convert_layout %b <from_layout = #packed, to_layout = #spread> : tensor<4xi32>
  %d = tensor_ext.convert_layout %c <from_layout = #spread, to_layout = #packed, atomic = true> : tensor<4xi32>
  %e = tensor_ext.convert_layout %d <from_layout = #packed, to_layout = #packed, domainSchedule = [0]> : tensor<4xi32>
  return %e : tensor<4xi32>
}

func.func private @slots(%x: tensor<1x8xi32>) -> tensor<4xi32> {
  %a = tensor_ext.remap %x <permutation = dense<[[0, 1, 0, 2], [0, 2, 0, 1]]> : tensor<2x4xi64>> : tensor<1x8xi32>
  %b = tensor_ext.unpack %a <layout = #spread> : (tensor<1x8xi32>) -> tensor<4xi32>
  return %b : tensor<4xi32>
}

func.func @reductions(%x: tensor<8xi32>, %p: tensor<4x8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %a = tensor_ext.rotate_and_reduce %x, %p <period = 1, steps = 4> : (tensor<8xi32>, tensor<4x8xi32>) -> tensor<8xi32>
  %b = tensor_ext.rotate_and_reduce %x <period = 2, steps = 4, reduceOp = "arith.muli"> : (tensor<8xi32>) -> tensor<8xi32>
  return %a, %b : tensor<8xi32>, tensor<8xi32>
}

func.func @totals(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %a = tensor_ext.broadcasted_reduce %x <dimension = 1, reduceOp = "arith.addi"> : tensor<2x2xi32>
  return %a : tensor<2x2xi32>
}
