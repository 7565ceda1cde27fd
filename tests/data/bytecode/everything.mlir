// One of each encoding. everything.mlirbc is this file after `mlir-opt-22 --emit-bytecode < everything.mlir`.
module attributes {
  t.arrays = [array<i1: true, false>, array<i8: -1>, array<i32>, array<i64: -5, 7>, array<f32: -1.5>, array<f64: 2.0>],
  t.dense = [dense<[true, false, true]> : tensor<3xi1>, dense<true> : tensor<20xi1>, dense<[-1, 3]> : tensor<2xi4>,
             dense<[true, false, true, true, false, false, true, false, true]> : tensor<9xi1>, dense<> : tensor<0xi32>,
             dense<1.5> : vector<4xbf16>, dense<[(1.0, 2.0), (3.0, -4.0)]> : tensor<2xcomplex<f32>>,
             dense<[1, -2]> : tensor<2xindex>, dense<["a", "b"]> : tensor<2x!quant.any<i8>>,
             dense<"c"> : tensor<2x!quant.any<i8>>, sparse<[[0, 1]], [5]> : tensor<2x2xi32>],
  t.distinct = [distinct[0]<1>, distinct[1]<1>, {again = distinct[0]<1>}],
  t.floats = [1.5 : f16, -2.0 : bf16, 0x7FC00001 : f32, -0.0, 3.0 : f80, 1.0 : f128, 1.0 : f8E4M3FN, 2.0 : tf32],
  t.integers = [true, -1 : i8, 255 : ui8, -3 : si7, -300 : i16, -9223372036854775808, 18446744073709551615 : ui64,
                -1 : index, -2 : i128, 0 : i65, 36893488147419103232 : i100],
  t.others = [unit, "", "a\00\FFb", "typed" : i32, @a, @a::@b::@c, affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>,
              affine_set<(d0) : (d0 >= 0)>, #arith.fastmath<nnan>, {}],
  t.quantized = [!quant.any<i8<-8:7>:f32>, !quant.calibrated<f32<-1.000000e+00:2.500000e+00>>,
                 !quant.uniform<u8:f32, 5.000000e-01:128>, !quant.uniform<i8<-127:127>:f16:1, {0.12345678910000001,2.000000e+00:-3}>],
  t.resources = [dense_resource<weights> : tensor<2xi32>, dense_resource<absent> : tensor<1xf32>],
  t.types = [none, si8, ui16, tuple<i1, index>, (f32) -> (), complex<f64>, tensor<*xf32>, tensor<?x2xf32, "encoded">,
             vector<[4]x2xi8>, vector<f32>, memref<?xf32>, memref<4xf32, strided<[2], offset: ?>, 1>, memref<*xf32>,
             memref<*xf32, 2>]
} {
  func.func private @declared(i32 {t.note})
  func.func @branches(%c: i1 loc("condition"), %x: i32) -> i32 {
    cf.br ^second loc(callsite("callee.py":1:2 at "caller.py":3:4))
  ^first(%a: i32):
    %sum = arith.addi %a, %later overflow<nsw> : i32 loc(fused<"why">["a.py":1:2 to :9, "b.py":1:2 to 3:4])
    return %sum : i32 loc(unknown)
  ^second:
    %later = arith.muli %x, %x : i32 loc("name"("c.py":7:0))
    cf.cond_br %c, ^first(%later : i32), ^first(%x : i32) loc(fused["a", "b"])
  }
  func.func @loops(%t: tensor<8xf32>, %n: index) -> (tensor<2xf32>, index, index) {
    %part = tensor.extract_slice %t[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %n) -> (index, index) {
      %one = affine.linearize_index disjoint [%i, %a] by (4, 4) : index
      %other = affine.linearize_index [%b, %a] by (%n) : index
      scf.yield %one, %other : index, index
    }
    %used = arith.addi %r#1, %r#0 : index
    %again = arith.addi %r#1, %used : index
    return %part, %r#1, %again : tensor<2xf32>, index, index
  }
  func.func @contract(%a: memref<2x2xf32>) {
    linalg.contract
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
        ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
    return
  }
}
{-#
  dialect_resources: { builtin: { weights: "0x100000000100000002000000" } },
  external_resources: { notes: { blob: "0x08000000ABCD", flag: true, text: "two\0Alines" } }
#-}
