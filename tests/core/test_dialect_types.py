"""A dialect's types and attributes are verified wherever they come from."""

import pytest

import rewright
from rewright import ir
from rewright.define import DialectAttribute, DialectType, Enum, EnumAttr, Parameter
from rewright.ir import Invalid, f32, i8
from rewright.rewrite import run_staged
from support.commands import opt


class Sized(DialectType):
    size = Parameter("integer")

    def verify(self):
        if self.size <= 0:
            raise Invalid(f"needs a positive size, but has {self.size}")


class Box(Sized, name="checked.box"):
    content = Parameter("type")

    def verify(self):
        if Box(self.size, self.content).content.is_float:
            raise Invalid("cannot hold floats")


class Endless(DialectAttribute, name="checked.endless"):
    depth = Parameter("integer")

    def verify(self):
        Endless(self.depth + 1)


class Faulty(DialectType, name="checked.faulty"):
    def verify(self):
        return [][0]


ORDER = Enum("checked.order", ("lt", "gt"), bare=True)


class Sort(ir.Op, name="checked.sort"):
    order = EnumAttr(ORDER)
    syntax = "$order attr-dict"


@pytest.mark.parametrize("call", [lambda make: make(), run_staged], ids=["plain", "staged"])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box(0, i8), "'!checked.box' needs a positive size, but has 0"),
        (lambda: Box(1, f32), "cannot hold floats"),
        (lambda: ir.parse_type("tuple<!checked.box<-1, i8>>"), "needs a positive size"),
        (lambda: Box(1, contents=i8), "has no parameter 'contents'"),
        (lambda: Box(1, size=2), "both by position and by name"),
        (lambda: Box(content=i8), "takes 2 parameters"),
        (lambda: Endless(0), "without end"),
        (lambda: Faulty(), r"return \[\]\[0\]"),
    ],
)
def test_a_wrong_one_cannot_be_made(call, make, message):
    with pytest.raises(rewright.Error, match=message):
        call(make)


def test_parameters_go_by_position_or_by_name():
    assert run_staged(lambda: Box(content=i8, size=2)) == Box(2, content=i8) == ir.parse_type("!checked.box<2, i8>")


def test_the_error_points_into_the_text():
    with pytest.raises(rewright.Error, match="needs a positive size") as caught:
        rewright.parse("\nfunc.func private @f(i8, !checked.box<0, i8>)")
    assert (caught.value.place.line, caught.value.place.column) == (2, 38)


def test_bytecode_is_verified():
    data = ir.to_bytecode(rewright.parse("func.func private @f(!checked.box<7, i8>)"))
    assert "!checked.box<7, i8>" in str(rewright.parse(data))
    with pytest.raises(rewright.Error, match="needs a positive size"):
        rewright.parse(data.replace(b"box<7", b"box<0"))


def test_the_native_program_verifies():
    done = opt(text="func.func private @f(!tosa.shape<-1>)", status=1)
    assert "<stdin>:1:33: error: '!tosa.shape' cannot have a negative length" in done.stderr


def test_a_bare_enum():
    module = rewright.parse("checked.sort gt")
    generic = ir.to_text(module, generic=True)
    assert module.walk(Sort)[0].order == "gt" and "order = #checked<order gt>" in generic
    assert "checked.sort gt" in str(rewright.parse(generic))
    with pytest.raises(rewright.Error, match="one of lt, gt"):
        ir.parse_attribute("#checked<order eq>")
