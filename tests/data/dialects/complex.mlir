func.func @functions(%a: f64, %b: f64, %n: i32) -> (f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) {
  %z = complex.create %a, %b : complex<f64>
  %w = complex.constant [1.5, -0.25] : complex<f64>
  %neg = complex.neg %z : complex<f64>
  %conj = complex.conj %z : complex<f64>
  %sign = complex.sign %z : complex<f64>
  %exp = complex.exp %z : complex<f64>
  %expm1 = complex.expm1 %z : complex<f64>
  %log = complex.log %z : complex<f64>
  %log1p = complex.log1p %z : complex<f64>
  %sqrt = complex.sqrt %z : complex<f64>
  %rsqrt = complex.rsqrt %z : complex<f64>
  %sin = complex.sin %z : complex<f64>
  %cos = complex.cos %z : complex<f64>
  %tan = complex.tan %z : complex<f64>
  %tanh = complex.tanh %z : complex<f64>
  %add = complex.add %z, %w : complex<f64>
  %sub = complex.sub %z, %w : complex<f64>
  %mul = complex.mul %z, %w : complex<f64>
  %div = complex.div %z, %w : complex<f64>
  %pow = complex.pow %z, %w : complex<f64>
  %atan2 = complex.atan2 %z, %w : complex<f64>
  %powi = complex.powi %z, %n : complex<f64>, i32
  %neg_re = complex.re %neg : complex<f64>
  %neg_im = complex.im %neg : complex<f64>
  %conj_re = complex.re %conj : complex<f64>
  %conj_im = complex.im %conj : complex<f64>
  %sign_re = complex.re %sign : complex<f64>
  %sign_im = complex.im %sign : complex<f64>
  %exp_re = complex.re %exp : complex<f64>
  %exp_im = complex.im %exp : complex<f64>
  %expm1_re = complex.re %expm1 : complex<f64>
  %expm1_im = complex.im %expm1 : complex<f64>
  %log_re = complex.re %log : complex<f64>
  %log_im = complex.im %log : complex<f64>
  %log1p_re = complex.re %log1p : complex<f64>
  %log1p_im = complex.im %log1p : complex<f64>
  %sqrt_re = complex.re %sqrt : complex<f64>
  %sqrt_im = complex.im %sqrt : complex<f64>
  %rsqrt_re = complex.re %rsqrt : complex<f64>
  %rsqrt_im = complex.im %rsqrt : complex<f64>
  %sin_re = complex.re %sin : complex<f64>
  %sin_im = complex.im %sin : complex<f64>
  %cos_re = complex.re %cos : complex<f64>
  %cos_im = complex.im %cos : complex<f64>
  %tan_re = complex.re %tan : complex<f64>
  %tan_im = complex.im %tan : complex<f64>
  %tanh_re = complex.re %tanh : complex<f64>
  %tanh_im = complex.im %tanh : complex<f64>
  %add_re = complex.re %add : complex<f64>
  %add_im = complex.im %add : complex<f64>
  %sub_re = complex.re %sub : complex<f64>
  %sub_im = complex.im %sub : complex<f64>
  %mul_re = complex.re %mul : complex<f64>
  %mul_im = complex.im %mul : complex<f64>
  %div_re = complex.re %div : complex<f64>
  %div_im = complex.im %div : complex<f64>
  %pow_re = complex.re %pow : complex<f64>
  %pow_im = complex.im %pow : complex<f64>
  %atan2_re = complex.re %atan2 : complex<f64>
  %atan2_im = complex.im %atan2 : complex<f64>
  %powi_re = complex.re %powi : complex<f64>
  %powi_im = complex.im %powi : complex<f64>
  %abs = complex.abs %z : complex<f64>
  %angle = complex.angle %z : complex<f64>
  return %neg_re, %neg_im, %conj_re, %conj_im, %sign_re, %sign_im, %exp_re, %exp_im, %expm1_re, %expm1_im, %log_re, %log_im, %log1p_re, %log1p_im, %sqrt_re, %sqrt_im, %rsqrt_re, %rsqrt_im, %sin_re, %sin_im, %cos_re, %cos_im, %tan_re, %tan_im, %tanh_re, %tanh_im, %add_re, %add_im, %sub_re, %sub_im, %mul_re, %mul_im, %div_re, %div_im, %pow_re, %pow_im, %atan2_re, %atan2_im, %powi_re, %powi_im, %abs, %angle : f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64
}

func.func @bits(%x: i64) -> (f32, f32, f64, i1, i1) {
  %z = complex.bitcast %x : i64 to complex<f32>
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %back = complex.bitcast %z : complex<f32> to f64
  %w = complex.mul %z, %z fastmath<contract> {note} : complex<f32>
  %v = complex.powi %w, %x fastmath<afn> : complex<f32>, i64
  %same = complex.eq %z, %z : complex<f32>
  %other = complex.neq %z, %w : complex<f32>
  %integers = complex.constant [1 : i8, 2 : i8] : complex<i8>
  return %re, %im, %back, %same, %other : f32, f32, f64, i1, i1
}

func.func private @named(%a: tensor<2x2xcomplex<f32>>, %z: complex<f32>) -> tensor<2x2xcomplex<f32>> {
  %f = linalg.fill ins(%z : complex<f32>) outs(%a : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  %m = linalg.matmul ins(%a, %a : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
      outs(%f : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  %d = linalg.div ins(%m, %a : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
      outs(%f : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %d : tensor<2x2xcomplex<f32>>
}
