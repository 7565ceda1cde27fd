// run: cse
// One value as a dimension and as a symbol, which the custom form cannot tell apart.
func.func @f(%m: memref<8x8xi8>, %a: index) -> i8 {
  %0 = "affine.load"(%m, %a, %a, %a) <{map = affine_map<(i, j)[n] -> (i floordiv n, i + j)>}> : (memref<8x8xi8>, index, index, index) -> i8
  return %0 : i8
}
