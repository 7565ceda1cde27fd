import pytest

import rewright
from support.tools import run_tool

PROGRAM = """
memref.global "private" @read : memref<i32> = dense<1>
memref.global "private" @only_for_the_dead : memref<i32> = dense<2>
memref.global @exported : memref<i32> = dense<3>
func.func private @declared()
func.func private @unused_declaration()
func.func nested @unused_nested() { return }
func.func private @by_address() { return }
func.func private @by_attribute() { return }
func.func private @called() {
  %m = memref.get_global @read : memref<i32>
  call @declared() : () -> ()
  return
}
func.func private @ping() {
  %m = memref.get_global @only_for_the_dead : memref<i32>
  call @pong() : () -> ()
  return
}
func.func private @pong() { call @ping() : () -> ()  return }
func.func @main(%flag: i1) attributes {hooks = [{at_exit = @by_attribute}, @hidden::@inner::@reached]} {
  %f = constant @by_address : () -> ()
  scf.if %flag { func.call @called() : () -> () }
  return
}
module @hidden attributes {sym_visibility = "private"} {
  module @inner attributes {sym_visibility = "nested"} {
    func.func nested @reached() { return }
    func.func nested @missed() { return }
  }
}
module @forgotten attributes {sym_visibility = "private"} { func.func @f() { return } }
module @open {
  func.func nested @offered() { return }
  func.func private @called() { return }
}
module { func.func nested @anonymous() { return } }
"""


def symbols(module):
    return [name.value for op in module.walk() if (name := op.attribute("sym_name"))]


def test_only_what_the_public_symbols_reach_stays():
    module = rewright.parse(PROGRAM)
    rewright.optimize(module, "symbol-dce")
    assert " ".join(symbols(module)) == (
        "read exported declared by_address by_attribute called main hidden inner reached open"
    )


@pytest.mark.parametrize("pipeline", ["builtin.module(symbol-dce)", "builtin.module(builtin.module(symbol-dce))"])
def test_it_agrees_with_mlir(pipeline):
    module = rewright.parse(PROGRAM)
    rewright.optimize(module, pipeline)
    assert symbols(module) == symbols(rewright.parse(run_tool("mlir-opt-22", PROGRAM, f"--pass-pipeline={pipeline}")))
