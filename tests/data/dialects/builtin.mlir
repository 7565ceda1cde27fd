module @outer attributes {demo.level = 2 : i32} {
  module {
  }
  module @"inner one" attributes {sym_visibility = "private"} {
    %late = unrealized_conversion_cast %early : i32 to f32
    %early = builtin.unrealized_conversion_cast to i32
  }
  func.func @convert(%a: i32, %b: f32) -> i64 {
    %one = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i64
    %two:2 = builtin.unrealized_conversion_cast %one : i64 to i32, tuple<i8, f16> {note}
    return %one : i64
  }
}
