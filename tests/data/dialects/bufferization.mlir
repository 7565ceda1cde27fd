func.func @there_and_back(%t: tensor<4xi32>, %v: i32) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %a = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %b = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32, strided<[?], offset: ?>>
  %copy = bufferization.clone %a : memref<4xi32> to memref<4xi32>
  memref.store %v, %a[%c1] : memref<4xi32>
  %x = bufferization.to_tensor %a restrict writable : memref<4xi32> to tensor<4xi32>
  %y = bufferization.to_tensor %b {note} : memref<4xi32, strided<[?], offset: ?>> to tensor<4xi32>
  %z = bufferization.to_tensor %copy restrict : memref<4xi32> to tensor<4xi32>
  return %x, %y, %z : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

func.func @destinations(%t: tensor<4xf32>, %n: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %hinted = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 1 : i64} : tensor<?x2xf32>
  bufferization.dealloc_tensor %hinted : tensor<?x2xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<4xf32>
  %empty = bufferization.alloc_tensor() : tensor<4xf32>
  %x = bufferization.materialize_in_destination %copy in %empty : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %m = memref.alloc() : memref<4xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  %y = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %x, %y : tensor<4xf32>, tensor<4xf32>
}

func.func @ownership(%p: i1, %q: i1) -> (i1, i1) {
  %a = memref.alloc() : memref<2xi8>
  %b = memref.alloc() : memref<3xi8>
  %c = memref.alloc() : memref<3xi8>
  %kept:2 = bufferization.dealloc (%a, %b, %b : memref<2xi8>, memref<3xi8>, memref<3xi8>) if (%p, %q, %q)
      retain (%a, %c : memref<2xi8>, memref<3xi8>)
  %none = bufferization.dealloc retain (%a : memref<2xi8>)
  bufferization.dealloc (%c : memref<3xi8>) if (%p) {note}
  return %kept#0, %kept#1 : i1, i1
}
