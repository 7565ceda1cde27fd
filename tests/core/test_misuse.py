"""Wrong uses of the API end in an exception, and leave the module as it was."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rewright
from rewright import ir
from rewright.dialects import arith, cf, func, scf
from rewright.rewrite import Instrument, Scope
from rewright.staging import pattern, require, rule

PROGRAM = """
func.func @f(%x: i32, %p: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.muli %a, %a : i32
  %c = arith.muli %a, %a : i32
  %d = scf.execute_region -> i32 {
    %e = arith.subi %b, %c : i32
    scf.yield %e : i32
  }
  cf.cond_br %p, ^left, ^right
^left:
  %f = arith.xori %d, %x : i32
  cf.br ^right
^right:
  return %d : i32
}"""


@pytest.fixture
def module():
    return rewright.parse(PROGRAM)


def test_what_a_pass_erased_cannot_be_used(module):
    [add], [_, twin], [node] = module.walk(arith.AddI), module.walk(arith.MulI), module.walk(scf.ExecuteRegion)
    total, product, region, block = add.result, twin.result, node.body, node.body.entry
    rewright.optimize(module, "cse,canonicalize")
    text, [end] = str(module), module.walk(func.Return)
    for use in (
        lambda: add.lhs,
        add.erase,
        lambda: str(twin),
        lambda: product.users,
        lambda: end.set_operand(0, total),
        lambda: block.add_argument(ir.i32),
        region.add_block,
        lambda: end.move_to(ir.at_end(block)),
        lambda: ir.verify(node),
    ):
        with pytest.raises(ir.Error, match="erased"):
            use()
    assert all("erased" in repr(handle) for handle in (add, total, block)) and str(module) == text


def test_absorbing_ends_the_old_results(module):
    [node], [first, _] = module.walk(scf.ExecuteRegion), module.walk(arith.MulI)
    [old], [end] = node.results, module.walk(func.Return)
    end.set_operand(0, first)
    assert node.absorb([first])
    with pytest.raises(ir.Error, match="erased"):
        end.set_operand(0, old)
    ir.verify(module)


def test_modules_do_not_mix(module):
    [add], [stranger] = module.walk(arith.AddI), rewright.parse(PROGRAM).walk(arith.AddI)
    for use in (
        lambda: add.set_operand(0, stranger),
        lambda: stranger.move_to(ir.before(add)),
        lambda: arith.AddI(stranger, stranger),
        stranger.clone,
        Scope([add, stranger]).cse,
    ):
        with pytest.raises(ir.Error, match=r"different modules|no insertion point"), ir.before(add):
            use()
    assert str(module) == str(rewright.parse(PROGRAM))


def test_a_handle_keeps_its_module_alive():
    [add] = rewright.parse(PROGRAM).walk(arith.AddI)
    for number in range(3):
        rewright.parse(f'module attributes {{test.filler = "{str(number) * (4 << 20)}"}} {{}}')
    assert add.rhs.splat == 0 and add.parent.sym_name == "f"


def test_a_walk_may_be_edited(module):
    for op in module.walk():
        if isinstance(op, scf.ExecuteRegion):
            op.replace(op.parent.body.arguments[0])
        elif not op.is_erased and isinstance(op, arith.MulI):
            with ir.after(op):
                op.clone()
    ir.verify(module)
    assert len(module.walk(arith.MulI)) == 4 and not module.walk(arith.SubI)


def test_dominance_follows_edits(module):
    [xor], [branch], [end] = module.walk(arith.XOrI), module.walk(cf.CondBr), module.walk(func.Return)
    assert not xor.result.dominates(end)
    branch.set("false_dest", xor.block)
    assert xor.result.dominates(end)
    with ir.before(branch):
        cf.Br(end.block, [])
    branch.erase()
    assert not xor.result.dominates(end)


def builds_and_gives_up(op: arith.MulI):
    arith.AddI(arith.constant(5, op.type), op.lhs)
    scf.If(op.parent.body.arguments[1], type=[]).then_region.add_block()
    require(False)


def builds_and_raises(op: arith.MulI):
    scf.If(op.parent.body.arguments[1], type=[])
    raise ValueError("out of ideas")


def changes_the_type(op: arith.MulI):
    return arith.TruncI(op.lhs, type=ir.i8)


def gives_too_many(op: arith.MulI):
    return op.lhs, op.rhs


def gives_a_number(op: arith.MulI):
    return 1


def erases_what_is_used(op: arith.MulI):
    op.lhs.op.erase()


def moves_into_itself(op: scf.ExecuteRegion):
    op.move_to(ir.at_start(op.body.entry))


@pytest.mark.parametrize("make", [rule, pattern])
def test_a_rule_that_gives_up_leaves_nothing(module, make):
    assert Scope(module).apply(make(builds_and_gives_up), tidy=False) == 0
    assert str(module) == str(rewright.parse(PROGRAM))


@pytest.mark.parametrize("make", [rule, pattern])
@pytest.mark.parametrize(
    "wrong",
    [builds_and_raises, changes_the_type, gives_too_many, gives_a_number, erases_what_is_used, moves_into_itself],
)
def test_a_rule_that_fails_leaves_nothing(module, make, wrong):
    with pytest.raises((ir.Error, ValueError)):
        Scope(module).apply(make(wrong), tidy=False)
    assert str(module) == str(rewright.parse(PROGRAM))
    assert not rewright.optimize(module, check=True)[1:]


def test_a_pattern_may_work_on_another_module_but_not_restart_its_own(module):
    others = []

    @pattern
    def reenter(op: arith.SubI):
        others.append(rewright.parse(str(module)))
        rewright.optimize(others[-1])
        rewright.optimize(module)

    with pytest.raises(ir.Error, match="from inside a rule"):
        Scope(module).apply(reenter, tidy=False)
    rewright.optimize(module)
    assert str(module) == str(others[0])


@rule(commute=True)
def never(op: arith.XOrI):
    require(op.lhs == op.rhs)


def test_an_instrument_may_erase_the_op(module):
    class Eraser(Instrument):
        watches_rewrites = True

        def failed(self, rule, op, guard):
            op.erase()

    with pytest.raises(ir.Error, match="erased"):
        Scope(module, [Eraser()]).apply(never, tidy=False)
    ir.verify(module)
    assert [user.name for user in module.walk(func.Func)[0].body.arguments[0].users] == ["arith.addi"]


def test_invalid_ir_prints_in_generic_form(module):
    module.walk(func.Func)[0].set_attribute("function_type", ir.unit)
    assert '"func.func"' in str(module)


def test_threads_work_on_their_own_modules():
    def work(number):
        text = "".join(PROGRAM.replace("@f", f"@f{copy}") for copy in range(400 if number % 4 == 0 else 1))
        module = rewright.parse(f'module attributes {{test.filler = "{str(number) * 500_000}"}} {{{text}}}')
        rewright.optimize(module, "sccp,canonicalize,cse")
        return str(module)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == list(map(work, range(12)))


def test_a_second_thread_is_refused_while_the_first_works(module):
    inside, may_go_on = threading.Event(), threading.Event()

    @pattern
    def wait(op: arith.SubI):
        inside.set()
        may_go_on.wait(60)

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(Scope(module).apply, wait)
        inside.wait(60)
        with pytest.raises(ir.Error, match="another thread"):
            rewright.optimize(module)
        may_go_on.set()
        first.result()
    rewright.optimize(module)


@pytest.mark.parametrize("position", [0, 1], ids=["result", "argument"])
def test_a_name_is_no_kind_to_match(position):
    text = "func.func @f(%x: i8) -> (i8, i8) { %y = arith.muli %x, %x : i8  return %y, %x : i8, i8 }"
    with pytest.raises(rewright.Error, match="but got str"):
        rewright.parse(text).walk()[-1].operands[position].match("arith.muli")


def test_an_unknown_op_keeps_one_attribute_of_each_name():
    [op] = rewright.parse('"t.a"() <{x = 1}> {y = 1} : () -> ()', allow_unregistered=True).walk()
    for name in "xyz":
        op.set_attribute(name, "new")
    assert str(op) == '"t.a"() <{x = "new"}> {y = "new", z = "new"} : () -> ()'
    with pytest.raises(ir.Error, match="cannot be empty"):
        op.set_attribute("", 1)
