func.func @floats(%x: f32, %v: vector<2x4xf16>, %t: tensor<*xf64>, %n: i32) {
  %0 = math.absf %x : f32
  %1 = math.ceil %v : vector<2x4xf16>
  %2 = math.floor %t fastmath<fast> : tensor<*xf64>
  %3 = math.trunc %x : f32
  %4 = math.round %v fastmath<nnan,ninf> : vector<2x4xf16>
  %5 = math.roundeven %t : tensor<*xf64>
  %6 = math.sqrt %x : f32
  %7 = math.rsqrt %v fastmath<fast> : vector<2x4xf16>
  %8 = math.cbrt %t : tensor<*xf64>
  %9 = math.exp %x fastmath<nnan,ninf> : f32
  %10 = math.exp2 %v : vector<2x4xf16>
  %11 = math.expm1 %t : tensor<*xf64>
  %12 = math.log %x fastmath<fast> : f32
  %13 = math.log2 %v : vector<2x4xf16>
  %14 = math.log10 %t fastmath<nnan,ninf> : tensor<*xf64>
  %15 = math.log1p %x : f32
  %16 = math.sin %v : vector<2x4xf16>
  %17 = math.cos %t fastmath<fast> : tensor<*xf64>
  %18 = math.tan %x : f32
  %19 = math.asin %v fastmath<nnan,ninf> : vector<2x4xf16>
  %20 = math.acos %t : tensor<*xf64>
  %21 = math.atan %x : f32
  %22 = math.sinh %v fastmath<fast> : vector<2x4xf16>
  %23 = math.cosh %t : tensor<*xf64>
  %24 = math.tanh %x fastmath<nnan,ninf> : f32
  %25 = math.asinh %v : vector<2x4xf16>
  %26 = math.acosh %t : tensor<*xf64>
  %27 = math.atanh %x fastmath<fast> : f32
  %28 = math.erf %v : vector<2x4xf16>
  %29 = math.erfc %t fastmath<nnan,ninf> : tensor<*xf64>
  %30 = math.atan2 %x, %x : f32
  %31 = math.copysign %v, %v : vector<2x4xf16>
  %32 = math.powf %t, %t fastmath<fast> : tensor<*xf64>
  %33 = math.fma %x, %x, %x : f32
  %34 = math.clampf %x to [%x, %x] fastmath<nnan> : f32
  %35 = math.fpowi %x, %n : f32, i32
  %both:2 = math.sincos %v : vector<2x4xf16>
  %37 = math.isnan %x : f32
  %38 = math.isinf %v : vector<2x4xf16>
  %39 = math.isfinite %t : tensor<*xf64>
  %40 = math.isnormal %x {fastmath = #arith.fastmath<nnan>} : f32
  return
}

func.func @integers(%a: i32, %v: vector<4xindex>) {
  %0 = math.absi %a : i32
  %1 = math.ctlz %v : vector<4xindex>
  %2 = math.cttz %a : i32
  %3 = math.ctpop %a {note} : i32
  %4 = math.ipowi %a, %a : i32
  return
}
