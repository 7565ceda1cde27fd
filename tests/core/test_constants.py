import rewright
from rewright.dialects import arith


def test_constants_stay_inside_an_unknown_op():
    text = """
    func.func @f() -> i32 {
      %outer = arith.constant 7 : i32
      "other.kernel"() ({
        %inner = arith.constant 7 : i32
        "other.use"(%inner) : (i32) -> ()
      }) : () -> ()
      return %outer : i32
    }"""
    module = rewright.parse(text, allow_unregistered=True)
    rewright.optimize(module, "canonicalize,cse")
    assert [op.parent.name for op in module.walk(arith.Constant)] == ["func.func", "other.kernel"]
