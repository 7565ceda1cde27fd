// Brightens a pixel in three steps, of which one does nothing.
func.func @brighten(%pixel: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c40 = arith.constant 40 : i8
  %c60 = arith.constant 60 : i8
  %c127 = arith.constant 127 : i8
  %dark = arith.andi %pixel, %c127 : i8
  %x = sat.wrap %dark : !sat.uint<i8>
  %none = sat.wrap %c0 : !sat.uint<i8>
  %some = sat.wrap %c40 : !sat.uint<i8>
  %more = sat.wrap %c60 : !sat.uint<i8>
  %a = sat.add %none + %x : !sat.uint<i8>
  %b = sat.add %a + %some : !sat.uint<i8>
  %c = sat.add %b + %more : !sat.uint<i8>
  %result = sat.unwrap %c : !sat.uint<i8>
  return %result : i8
}

// Mixes two colours.
func.func @mix() -> vector<3xi8> {
  %orange = arith.constant dense<[250, 120, 0]> : vector<3xi8>
  %grey = arith.constant dense<[20, 20, 30]> : vector<3xi8>
  %x = sat.wrap %orange : !sat.uint<vector<3xi8>>
  %y = sat.wrap %grey : !sat.uint<vector<3xi8>>
  %sum = sat.add %x + %y : !sat.uint<vector<3xi8>>
  %result = sat.unwrap %sum : !sat.uint<vector<3xi8>>
  return %result : vector<3xi8>
}
