func.func private @declared(i32 {demo.small}, f32) -> (i32 {demo.range = 4 : i8}, f32)
func.func nested @"needs quotes"() attributes {no_inline, note = "kept"}
func.func private @higher_order((i32) -> i32) -> ((i32) -> i32)

func.func public @identity(%x: i32 {demo.small}) -> i32 {
  return %x : i32
}

func.func @unnamed_arguments(i32, f32) -> (f32, i32) {
^entry(%a: i32, %b: f32):
  func.return {note} %b, %a : f32, i32
}

func.func @calls(%x: i32, %y: f32) {
  call @"needs quotes"() {no_inline} : () -> ()
  %pair:2 = func.call @declared(%x, %y) {arg_attrs = [{demo.small}, {}]} : (i32, f32) -> (i32, f32)
  %f = func.constant @identity : (i32) -> i32
  %g = call @higher_order(%f) : ((i32) -> i32) -> ((i32) -> i32)
  %r = call_indirect %g(%pair#0) {note} : (i32) -> i32
  return
}
