func.func @levels(%x: tensor<4xf32>, %p: tensor<4xf32>) -> tensor<4xf32> {
  %plain = mgmt.init %p {mgmt.mgmt = #mgmt.mgmt<level = 3>} : tensor<4xf32>
  %product = arith.mulf %x, %plain : tensor<4xf32>
  %a = mgmt.relinearize %product : tensor<4xf32>
  %b = mgmt.modreduce %a : tensor<4xf32>
  %c = mgmt.level_reduce %b : tensor<4xf32>
  %d = mgmt.level_reduce %c <levelToDrop = 2> {note} : tensor<4xf32>
  %e = mgmt.adjust_scale %d <id = 7> : tensor<4xf32>
  %f = mgmt.level_reduce_min %e : tensor<4xf32>
  %g = mgmt.bootstrap %f : tensor<4xf32>
  return %g : tensor<4xf32>
}
