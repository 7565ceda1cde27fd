"""A constructor has a signature, checks its arguments, and infers the result types that follow from them."""

import inspect
import pydoc
import re
from pathlib import Path

import pytest

import rewright
from rewright import ir
from rewright.define import BoolAttr, IntAttr, Operand, Pure, Result, optional, variadic
from rewright.define.fields import fields_of
from rewright.dialects import arith, cf, func, scf, tosa, vector
from rewright.ir import f32, i8, i32, i64
from rewright.rewrite import run_staged

SAMPLES = sorted((Path(__file__).parents[1] / "data" / "dialects").glob("*.mlir"))
PROGRAM = """
func.func private @pair(i32) -> (i32, f32)
func.func @f(%x: i32, %wide: i64, %real: f32, %i: index, %v: vector<4xi32>) -> i32 {
  return %x : i32
}"""


def positive(number):
    return number > 0


class Shelve(Pure, name="built.shelve"):
    items = variadic(Operand())
    row = IntAttr(i8, check=positive)
    label = optional(Operand(i32))
    locked = BoolAttr(default=False)
    result = Result(i32)


@pytest.fixture
def end():
    return rewright.parse(PROGRAM).walk(func.Return)[0]


def built_by(build, end):
    with ir.before(end):
        return build(*end.block.arguments)


def in_python(function, *arguments):
    return function(*arguments)


BOTH_WAYS = pytest.mark.parametrize("call", [in_python, run_staged])


def test_the_signature_lists_the_fields():
    assert str(inspect.signature(Shelve)) == (
        "(items: Sequence[Value | Op] | Value | Op | None = (), row: int | Attribute, label: Value | Op | None = None, "
        "locked: bool | Attribute | None = False, *, result: Type | None = None, "
        "type: Type | Sequence[Type] | None = None, attributes: Attribute | Mapping[str, Any] | None = None)"
    )
    assert "AddI(lhs: Value | Op, rhs: Value | Op, " in " ".join(pydoc.plain(pydoc.render_doc(arith.AddI)).split())
    assert str(inspect.signature(tosa.ShapeType)) == "(length: int)"


@BOTH_WAYS
@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x, *_: arith.AddI(x), "needs the operand 'rhs'"),
        (lambda x, *_: arith.AddI(x, x, (), x), "but got 4 arguments"),
        (lambda x, *_: arith.AddI(x, rsh=x), "has no field 'rsh'"),
        (lambda x, *_: arith.AddI(x, x, lhs=x), "got 'lhs' both by position and by name"),
        (lambda x, *_: arith.AddI(x, 1), "operand 'rhs' of 'arith.addi': expected a value, but got int"),
        (lambda x, *_: arith.AddI(x, [x, x]), "takes one operand, but got 2"),
        (lambda x, *_: arith.AddI(x, x, "nws"), r"\(nsw, nuw\), but got 'nws'"),
        (lambda x, *_: arith.AddI(x, x, type=[i32, i32]), "expected 1 results, but found 2"),
        (lambda x, *_: arith.AddI(x, x, type=i64), "result 'result' must have type i32"),
        (lambda x, *_: arith.AddI(x, x, type="i32"), "expected a type"),
        (lambda x, wide, *_: arith.AddI(x, wide), "operand 'rhs' must have type i32, but has i64"),
        (lambda x, wide, real, *_: arith.AddI(real, real), "must be integer like, but has type f32"),
        (lambda x, *_: arith.CmpI("less", x, x), "one of eq, .* but got 'less'"),
        (lambda x, *_: arith.CmpI(lhs=x, rhs=x), "needs the attribute 'predicate'"),
        (lambda x, *_: arith.ExtSI(x), "give `type=`"),
        (lambda x, *_: cf.Br(), "needs the successor 'dest'"),
        (lambda x, *_: func.Call("pear", [x]), "@pear, which does not exist yet"),
        (lambda x, *_: tosa.Add(x, x), "operand 'input1' must be nonempty tensor"),
        (lambda x, *_: Shelve([x], 0), "attribute 'row' must be positive"),
        (lambda x, *_: Shelve([x], 257), "a number of 9 bits does not fit in i8"),
        (lambda x, *_: Shelve([x], 1.5), "attribute 'row' of 'built.shelve'"),
        (lambda x, *_: Shelve([x], ir.attribute("1")), "must be a number of type i8"),
        (lambda x, *_: Shelve([x], 1, locked="no"), "expected True or False"),
        (lambda x, *_: Pure(x), "is a trait"),
    ],
)
def test_a_wrong_call_is_refused_at_its_line(end, call, build, message):
    with pytest.raises(rewright.Error, match=message) as caught:
        call(built_by, build, end)
    line = build.__code__.co_firstlineno
    in_traceback = any(entry.lineno + 1 == line for entry in caught.traceback)
    assert in_traceback or re.search(rf"(:|line ){line}\b", str(caught.value))
    assert end.block.ops == (end,)


def test_staged_code_is_refused_before_the_line_runs():
    def never(x):
        return x and arith.AddI(x, rsh=x)

    with pytest.raises(ir.DefinitionError, match="has no field 'rsh'; did you mean"):
        run_staged(never, None)


def test_a_refused_op_gives_its_regions_back(end):
    with ir.before(end):
        holder = scf.ExecuteRegion()
        block = holder.body.add_block()
        with pytest.raises(rewright.Error, match="must have type i1"):
            scf.If(end.operands[0], then_region=holder.body)
    assert holder.body.blocks == (block,)


def assign(op, name, value):
    op.set(name, value)


@BOTH_WAYS
def test_assignments_are_checked_too(end, call):
    op = built_by(lambda x, *_: Shelve([x], 1), end)
    with pytest.raises(rewright.Error, match="must be positive"):
        call(assign, op, "row", 0)
    with pytest.raises(rewright.Error, match="has no field 'rwo'; it has items, label, result, row, locked"):
        op.rwo = 2
    op.row = 3
    assert op.row == 3


@BOTH_WAYS
@pytest.mark.parametrize(
    ("build", "types"),
    [
        (lambda x, wide, real, i, v: scf.For(i, i, i, [x, real]), [i32, f32]),
        (lambda x, wide, real, i, v: scf.For(i, i, i), []),
        (lambda x, wide, real, i, v: scf.While([wide]), [i64]),
        (lambda x, wide, real, i, v: scf.While([wide], type=[]), []),
        (lambda x, wide, real, i, v: func.Call("pair", [x]), [i32, f32]),
        (lambda x, wide, real, i, v: func.Call(x.block.parent.previous, [x]), [i32, f32]),
        (lambda x, wide, real, i, v: func.CallIndirect(func.Constant("pair"), [x]), [i32, f32]),
        (lambda x, wide, real, i, v: vector.OuterProduct(v, v), [ir.vector_type([4, 4], i32)]),
    ],
)
def test_result_types_are_inferred(end, call, build, types):
    assert [result.type for result in call(built_by, build, end).results] == types


def test_a_call_that_is_read_keeps_its_written_results():
    with pytest.raises(rewright.Error, match="results"):
        rewright.parse(PROGRAM.replace("return", "func.call @pair(%x) : (i32) -> ()  return"))


def inferred_twin(op):
    given = {field.name: op.get(field.name) for field in fields_of(type(op)) if field.role != "result"}
    with ir.before(op):
        return type(op)(**given)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_what_is_inferred_for_the_samples_is_valid(sample):
    """Each op is built again without its types. Where they are a free choice, it must say so."""
    module, wrong = rewright.parse_file(sample, allow_unregistered=True), []
    for op in module.walk():
        if hasattr(op, "result_types") and op.parent.name != "vector.mask":
            try:
                twin = inferred_twin(op)
            except rewright.Error as error:
                wrong += [str(error)] * ("`type=`" not in str(error))
                continue
            if [result.type for result in twin.results] == [result.type for result in op.results]:
                op.replace(twin.results)
                continue
            assert not op.regions and len(twin.results) == len(op.results), op
            try:
                ir.verify(twin)
            except rewright.Error as error:
                wrong.append(str(error))
            twin.erase()
    assert wrong == []
