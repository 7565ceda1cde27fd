func.func @branches(%flag: i1, %a: i32, %b: f32) -> i32 {
  cf.assert %flag, "the \"flag\" must be set" {tag}
  cf.cond_br %flag, ^left(%a, %b : i32, f32), ^right
^left(%x: i32, %y: f32):
  cf.cond_br %flag weights([3, 7]), ^right, ^done(%x : i32) {tag}
^right:
  cf.br ^last {tag}
^last:
  cf.br ^done(%a : i32)
^done(%r: i32):
  return %r : i32
}

func.func @switches(%flag: i32, %small: i8, %bit: i1, %a: i64) -> i64 {
  cf.switch %flag : i32, [
    default: ^first,
    -4: ^done(%a : i64),
    17: ^pair(%a, %flag : i64, i32),
    9: ^second
  ]
^first:
  cf.switch %small : i8, [
    default: ^done(%a : i64)
  ] {tag}
^second:
  cf.switch %small : i8, [default: ^first, 200: ^third]
^third:
  cf.switch %bit : i1, [default: ^first, 1: ^second]
^pair(%x: i64, %y: i32):
  cf.br ^done(%x : i64)
^done(%r: i64):
  return %r : i64
}
