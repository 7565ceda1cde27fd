!ciphertext = !secret.secret<tensor<4xi16>>

func.func @lifted(%x: !ciphertext, %k: i16, %i: index) -> i16 {
  %hidden = secret.conceal %k {tag} : i16 -> !secret.secret<i16>
  %r:2 = secret.generic(%x: !ciphertext {layout = 1 : i32}, %k: i16 {layout = 0 : i32}) {
  ^body(%t: tensor<4xi16>, %plain: i16):
    %e = tensor.extract %t[%i] : tensor<4xi16>
    secret.yield %e, %t {tag} : i16, tensor<4xi16>
  } -> (!secret.secret<i16> {layout = 3 : i32}, !ciphertext {layout = 2 : i32})
  %s = secret.generic(%hidden: !secret.secret<i16>) attrs = {tag} {
  ^body(%h: i16):
    secret.yield %h : i16
  } -> (!secret.secret<i16> {level = 3 : i64})
  %c = secret.generic() {
    secret.yield %k : i16
  } -> !secret.secret<i16>
  secret.generic() {
    secret.yield
  }
  secret.generic(%c: !secret.secret<i16>) {
  ^body(%h: i16):
    secret.yield
  }
  secret.separator
  secret.separator {tag} %r#0, %k : !secret.secret<i16>, i16
  %bits = secret.cast %s {tag} : !secret.secret<i16> to !secret.secret<tensor<16xi1>>
  %clear = secret.reveal %r#0 : !secret.secret<i16> -> i16
  return %clear : i16
}
