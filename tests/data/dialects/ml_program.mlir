ml_program.global private @weights(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @total(10 : i32) : i32 {note}
ml_program.global public mutable @cache : tensor<?xf32>
ml_program.global nested @elsewhere(#ml_program.extern : f32) : f32

func.func @accumulate(%x: i32) -> (i32, i32, tensor<2xi32>) {
  %before = ml_program.global_load @total : i32
  %sum = arith.addi %before, %x : i32
  ml_program.global_store @total = %sum : i32
  %after = ml_program.global_load @total : i32
  %w = ml_program.global_load_const @weights : tensor<2xi32> {note}
  return %before, %after, %w : i32, i32, tensor<2xi32>
}

ml_program.func private @declared(i32) -> i32

ml_program.func @same(%x: i32 {demo.small}) -> i32 attributes {note} {
  ml_program.return %x : i32
}

ml_program.subgraph @exchange(%x: i32) -> i32 {
  %stored = ml_program.global_store_graph @total = %x ordering(%start, %loaded -> !ml_program.token) : i32
  %old, %loaded = ml_program.global_load_graph @total ordering(() -> !ml_program.token) : i32
  %start = ml_program.token
  ml_program.output %old : i32
}
