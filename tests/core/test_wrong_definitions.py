"""A wrong definition is blamed at its own line, and traits combine in any order."""

import itertools
import runpy

import pytest

import rewright
from rewright import define, ir
from rewright.define import Elementwise, Operand, Pure
from rewright.ir import registry
from rewright.pipeline.catalog import all_dialects
from rewright.rewrite import ForwardAnalysis, transfer
from rewright.rewrite.lattices import Flat

HEAD = """\
from rewright.define import *
from rewright.dialects import arith
from rewright.ir import *
from rewright.rewrite import *
from rewright.staging import *
"""
OP = "class A(Op, name='NAME.a'):\n    first = Operand(i32)\n"
TYPE = "class A(DialectType, name='NAME.a'):\n    first = Parameter()\n"
RULE = "\ndef r(op: arith.AddI): pass"
ANALYSIS = "class A(ForwardAnalysis):\n"
ASK = "\nA.of(parse('func.func @f(%x: i8) { return }').walk()[0].body.arguments[0])"
numbers = itertools.count()


@pytest.fixture
def own_registry(monkeypatch):
    """Wrong ops are forgotten afterwards. The built-in ones are loaded first, or they would be forgotten too."""
    all_dialects()
    monkeypatch.setattr(registry, "ops", dict(registry.ops))
    monkeypatch.setattr(registry, "names", dict(registry.names))


def having(trait):
    return f"class A({trait}, name='NAME.a'):"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (OP + "    b = Operand('i32')  # here", "must be a type, a predicate or a TypeVariable"),
        (OP + "    b = Operand(),  # here", "is a comma too many"),
        (OP + "    b = c = Operand()  # here", "are one field"),
        (OP + "    b: IntAttr  # here", "is only annotated"),
        (OP + "    b = variadic(Operand)  # here", "takes one plain field"),
        (OP + "    b = variadic(IntAttr())  # here", "cannot be variadic"),
        (OP + "    b = IntAttr(3)  # here", "default="),
        (OP + "    b = IntAttr(default='x')  # here", "in the default of 'b'"),
        (OP + "    b = IntAttr(defualt=1)  # here", "no option 'defualt'; did you mean 'default'"),
        (OP + "    b = IntAttr(check=3)  # here", "must be a function"),
        (OP + "    b = IntEnumAttr('ab')  # here", "sequence of different strings"),
        (OP + "    b = IntEnumAttr(['x'], default='y')  # here", "one of x, but got 'y'"),
        (OP + "    b = EnumAttr(['x'])  # here", "takes an `Enum`"),
        (OP + "    b = Attr('int')  # here", "no kind of attribute"),
        (OP + "    b = Body('two')  # here", "`blocks` is"),
        (OP + "    b = IntAttr()\n    c = StrAttr(name='b')  # here", "same name as 'b'"),
        (OP + "    name = StrAttr()  # here", "hides Op.name"),
        (OP + "    syntax = '$frist attr-dict'  # here", "has '$frist'"),
        (OP + "    syntax = '$first `: attr-dict'  # here", "backquote"),
        (OP + "    later_syntax = '$first'  # here", "needs one `attr-dict`"),
        (OP + "    b = Result()\n    syntax = '$first attr-dict'  # here", "does not give the type of 'b'"),
        (OP + "    parents = 'func.func'  # here", "tuple of strings"),
        (OP + "    def parse(cls, p): pass  # here", "must be a classmethod"),
        (OP + "    @property\n    def result_types(self): pass  # here", "must be a plain method"),
        (OP + "    def meaning(self, a, b): pass  # here", "takes (self, first)"),
        (having("LoadLike") + "  # here\n    pass", "has the trait LoadLike, so it needs a method `address`"),
        (having("Loop") + "  # here\n    def initial_values(self): pass", "needs a method `bounds`"),
        (having("RegionFlow") + "  # here\n    pass", "needs a method `flow`"),
        (having("Branch") + "  # here\n    target = Successor()", "needs a method `forwarded`"),
        (having("FunctionLike") + "  # here\n    sym_name = SymbolNameAttr()", "needs a field `function_type"),
        (having("CallLike") + "  # here\n    target = SymbolAttr()", "needs a field `callee"),
        (having("CallLike") + "\n    callee = StrAttr()  # here", "must be a `SymbolAttr`"),
        (having("StoreLike") + "\n    address = Operand()  # here", "takes (self), as in its trait StoreLike"),
        (having("Speculatable") + "\n    @property\n    def is_speculatable(self): pass  # here", "plain method"),
        (having("Reads") + "\n    def written_buffers(self): pass  # here", "unless the op has the trait Writes"),
        ("@lowering  # here\ndef r(op: arith.AddI, lhs): pass", "'arith.addi' must take (op, lhs, rhs)"),
        ("convert(Scope(parse('')), [], types={i8: i32})  # here", "`types` takes a function"),
        ("convert(Scope(parse('')), [], illegal='arith')  # here", "`illegal` takes the classes"),
        ("class A(ForwardAnalysis, lattice=0): pass  # here", "class of the facts"),
        (ANALYSIS + "    def join(self, other): pass  # here" + ASK, "must be a classmethod"),
        (ANALYSIS.replace("\n", "  # here\n") + "    pass" + ASK, "needs `unknown`"),
        ("class B(Op):\n    b = Result(3)  # here\nclass A(B, name='NAME.a'): pass", "the type of 'b'"),
        ("class A(Op, name='NAME.a', aliases='NAME.b'): pass  # here", "must be a tuple"),
        ("class A(Op, name='NAME. a'): pass  # here", "without spaces"),
        ("T = TypeVariable(i32)  # here", "takes a function"),
        (TYPE + "    b = Parameter('int')  # here", "no kind of parameter"),
        (TYPE + "    b = Parameter  # here", "is not made"),
        (TYPE + "    b = Parameter('text')  # here", "needs `normalize`"),
        (TYPE + "    syntax = '`<` $frist `>`'  # here", "must name its parameters"),
        (TYPE + "    def verify(self, other): pass  # here", "takes only `self`"),
        ("class A(DialectType, name='a'): pass  # here", "lacks its dialect"),
        ("E = Enum('NAME.e', ['a', 'a'])  # here", "different strings"),
        ("E = Enum('NAME.e', ['a'], flags=True, groups={'all': ['b']})  # here", "'b', which is no case"),
        ("@rule(canonicall=True)  # here" + RULE, "did you mean 'canonical'"),
        ("@rule('r')  # here" + RULE, "options go by keyword"),
        ("@rule(benefit='high')  # here" + RULE, "must be an integer"),
        ("@rule(on=['arith.addi'])  # here" + RULE, "list of ops' classes"),
        ("@pattern(on=arith.AddI)  # here" + RULE, "list of ops' classes"),
        ("@rule  # here\ndef r(op: 'arith.Add'): pass", "cannot be found"),
        ("@define_pass('NAME', rules=[len])  # here\ndef p(scope): pass", "@rule or @pattern"),
        ("@define_pass('NAME')  # here\ndef p(): pass", "first parameter is its `Scope`"),
        ("@define_pass('NAME', reassociates='fast')  # here\ndef p(scope): pass", "no option of"),
        ("@define_pass('NAME')  # here\ndef p(scope, *, n: int = 'many'): pass", "the default of the option 'n'"),
    ],
)
def test_a_mistake_is_blamed_at_its_line(tmp_path, own_registry, code, message):
    """The file runs as a script would, so nothing relies on the checks of `load`."""
    name, path = f"wrong{next(numbers)}", tmp_path / "mine.py"
    path.write_text(text := HEAD + code.replace("NAME", name) + "\n")
    with pytest.raises(ir.DefinitionError) as caught:
        runpy.run_path(str(path), run_name=name)
        rewright.parse(f'"{name}.a"() : () -> ()')
    assert message in caught.value.message
    assert caught.value.place[:2] == (str(path), text[: text.index("# here")].count("\n") + 1)


@pytest.mark.parametrize(
    ("trait", "method", "message"),
    [
        ("LoadLike", "address(self): return self.m, []", r"`address` \(.*mine.py:8\) that must return an Address"),
        ("LoadLike", "address(self): return Address(self.m, self.m)", "a list of indices"),
        ("Reads", "read_buffers(self): return self.m", "must return a list of values, or None"),
        (
            "Op",
            "verify(self): return self.m.type.rank > 1",
            r"refused by '.*verify' in .*mine.py, which returned False",
        ),
        ("Op", "verify(self): return 'too flat'", 'returned "too flat"; raise `Invalid`'),
    ],
)
def test_a_method_that_returns_the_wrong_thing_is_named(tmp_path, own_registry, trait, method, message):
    name, path = f"wrong{next(numbers)}", tmp_path / "mine.py"
    path.write_text(HEAD + having(trait).replace("NAME", name) + f"\n    m = Operand()\n    def {method}\n")
    scope = runpy.run_path(str(path), run_name=name)
    with pytest.raises(ir.Error, match=message):
        rewright.parse(f'func.func @f(%m: memref<i8>) {{ "{scope["__name__"]}.a"(%m) : (memref<i8>) -> ()  return }}')


class Small(define.DialectType, name="returning.small"):
    size = define.Parameter("integer")

    def verify(self):
        return self.size < 4


def test_a_type_whose_verify_returns_false_is_refused():
    assert Small(3).size == 3
    with pytest.raises(ir.Error, match="returned False"):
        ir.parse_type("!returning.small<4>")


class Bare(ForwardAnalysis, lattice=Flat):
    @transfer
    def literal(op: define.ConstantLike):
        return op.result.constant()


def test_a_transfer_function_that_returns_no_fact_is_named():
    [constant] = rewright.parse("%c = arith.constant 1 : i8").walk()
    with pytest.raises(ir.Error, match=r"literal' in .*\.py must return a Flat as a fact, but returned int"):
        Bare.of(constant)


TRAITS = [ir.Op, *(item for item in vars(define).values() if isinstance(item, type) and issubclass(item, ir.Op))]


def test_traits_combine_in_any_order():
    def ancestors(*bases):
        return type(ir.Op)("Combined", bases, {}).__mro__[1:]

    for first, second in itertools.combinations(TRAITS, 2):
        assert ancestors(first, second) == ancestors(second, first)
        assert set(ancestors(first, second)) == {*first.__mro__, *second.__mro__}


def test_bases_that_list_their_traits_differently_combine():
    class Left(Pure, Elementwise):
        operand = Operand()

    class Right(Elementwise, Pure):
        def materialize(self, value):
            pass

    class Derived(Left):
        pass

    class Both(ir.Op, Elementwise, Left, Derived, Right):
        pass

    assert Both.__mro__[:4] == (Both, Derived, Left, Right) and Both.materialize is Right.materialize
