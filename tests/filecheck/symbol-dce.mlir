// RUN: rewright-opt %s --symbol-dce | filecheck %s

// Private symbols go if only other unused ones refer to them, even in a cycle.
// CHECK-NOT: @unused_table
// CHECK-NOT: @ping
// CHECK-NOT: @pong
memref.global "private" constant @unused_table : memref<2xi32> = dense<[1, 2]>
func.func private @ping() {
  %table = memref.get_global @unused_table : memref<2xi32>
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}

// What a public function needs stays, whether it is called or only its address is taken.
// CHECK: func.func private @called
// CHECK: func.func private @callback
// CHECK: func.func @main
func.func private @called(() -> ())
func.func private @callback() {
  return
}
func.func @main() {
  %address = constant @callback : () -> ()
  call @called(%address) : (() -> ()) -> ()
  return
}
