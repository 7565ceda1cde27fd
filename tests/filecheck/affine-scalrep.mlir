// RUN: rewright-opt %s --affine-scalrep | filecheck %s
// RUN: rewright-opt %s --pass-pipeline='builtin.module(func.func(affine-scalrep))' | filecheck %s

// A store reaches a load past a store to the next element. The buffer is then only written, so it goes.
// CHECK-LABEL: func.func @forward
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 7
// CHECK-NEXT:      affine.store %arg1, %arg0[%[[I]]]
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @forward(%out: memref<8xf32>, %x: f32, %y: f32) {
  %scratch = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 7 {
    affine.store %x, %scratch[%i] : memref<8xf32>
    affine.store %y, %scratch[%i + 1] : memref<8xf32>
    %v = memref.load %scratch[%i] : memref<8xf32>
    affine.store %v, %out[%i] : memref<8xf32>
  }
  memref.dealloc %scratch : memref<8xf32>
  return
}

// A repeated load and an overwritten store are removed.
// CHECK-LABEL: func.func @repeated
// CHECK-NEXT:    %[[A:.*]] = memref.load
// CHECK-NEXT:    %[[SUM:.*]] = arith.addf %[[A]], %[[A]]
// CHECK-NEXT:    memref.store %[[SUM]]
// CHECK-NEXT:    return
func.func @repeated(%m: memref<8xf32>, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xf32>
  %b = memref.load %m[%i] : memref<8xf32>
  memref.store %a, %m[%j] : memref<8xf32>
  %sum = arith.addf %a, %b : f32
  memref.store %sum, %m[%j] : memref<8xf32>
  return
}

// Two arguments may be the same buffer, so the load stays.
// CHECK-LABEL: func.func @arguments
// CHECK:         %[[V:.*]] = affine.load
// CHECK-NEXT:    return %[[V]]
func.func @arguments(%a: memref<f32>, %b: memref<f32>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[] : memref<f32>
  affine.store %y, %b[] : memref<f32>
  %v = affine.load %a[] : memref<f32>
  return %v : f32
}

// A call can change the buffer that it is given, but not one that never escapes.
// CHECK-LABEL: func.func @call
// CHECK:         call @update
// CHECK-NEXT:    %[[V:.*]] = affine.load
// CHECK-NEXT:    return %arg0, %[[V]]
func.func @call(%x: f32) -> (f32, f32) {
  %private = memref.alloca() : memref<f32>
  %shared = memref.alloca() : memref<f32>
  affine.store %x, %private[] : memref<f32>
  affine.store %x, %shared[] : memref<f32>
  call @update(%shared) : (memref<f32>) -> ()
  %a = affine.load %private[] : memref<f32>
  %b = affine.load %shared[] : memref<f32>
  return %a, %b : f32, f32
}
func.func private @update(memref<f32>)

// A store later in a loop reaches the load on the next trip, so the load stays.
// CHECK-LABEL: func.func @next_trip
// CHECK:         affine.for
// CHECK-NEXT:      affine.load
func.func @next_trip(%m: memref<f32>, %x: f32) {
  affine.store %x, %m[] : memref<f32>
  affine.for %i = 0 to 8 {
    %v = affine.load %m[] : memref<f32>
    %twice = arith.addf %v, %v : f32
    affine.store %twice, %m[] : memref<f32>
  }
  return
}

// A counter that is forwarded to the place of a symbol becomes a dimension.
// CHECK-LABEL: func.func @symbol
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 8
// CHECK-NEXT:      affine.apply #{{.*}}(%[[I]]){{$}}
func.func @symbol(%out: memref<index>) {
  %cell = memref.alloca() : memref<index>
  affine.for %i = 0 to 8 {
    affine.store %i, %cell[] : memref<index>
    %v = affine.load %cell[] : memref<index>
    %twice = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%v]
    affine.store %twice, %out[] : memref<index>
  }
  return
}
