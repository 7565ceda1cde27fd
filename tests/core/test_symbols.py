"""`lookup` finds what the module holds now, whatever it was asked before."""

import pytest

import rewright
from rewright import ir

FUNCTIONS = "func.func private @f()\nfunc.func private @h()"


def test_a_symbol_outlasts_a_twin_that_is_renamed_or_erased():
    module = rewright.parse(FUNCTIONS)
    original = module.lookup("f")
    with ir.after(original):
        renamed, erased = original.clone(), original.clone()
    assert module.lookup("g") is None and module.lookup("f") == original
    renamed.set_attribute("sym_name", "g")
    erased.erase()
    assert (module.lookup("f"), module.lookup("g")) == (original, renamed)


@pytest.mark.parametrize(
    "text", ["module @m {}", '"t.a"() {sym_name = "m"} : () -> ()', '"t.a"() <{sym_name = "m"}> : () -> ()']
)
def test_any_named_op_is_found_after_an_edit(text):
    module = rewright.parse(f"{FUNCTIONS}\n{text}", allow_unregistered=True)
    named = module.lookup("m")
    with ir.after(named):
        twin = named.clone()
    named.set_attribute("sym_name", "n")
    assert (module.lookup("m"), module.lookup("n")) == (twin, named)


def test_symbols_move_with_their_block():
    module = rewright.parse(f"module @a {{}}\nmodule @b {{ {FUNCTIONS} }}")
    empty, full = module.lookup("a"), module.lookup("b")
    function = full.lookup("f")
    assert empty.lookup("f") is None
    empty.body.entry.erase()
    empty.body.take_blocks(full.body)
    assert (empty.lookup("f"), full.lookup("f")) == (function, None)
