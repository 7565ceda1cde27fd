func.func @poisons() -> (i32, vector<4xf32>, tensor<?xi8>) {
  %a = ub.poison : i32
  %b = ub.poison <#ub.poison> : vector<4xf32>
  %c = ub.poison {note} : tensor<?xi8>
  return %a, %b, %c : i32, vector<4xf32>, tensor<?xi8>
}

func.func @never() {
  ub.unreachable
}
