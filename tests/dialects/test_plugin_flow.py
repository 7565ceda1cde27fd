"""A plugin's own control flow is followed as it declares it."""

from rewright.define import Body, Branch, Edge, IntAttr, Loop, Operand, Pure, Result, Successor, Terminator
from rewright.ir import i1, i8
from rewright.testing import returned_facts


class Fork(Pure, Branch, name="flowing.fork"):
    condition = Operand(i1)
    taken = Successor()
    not_taken = Successor()
    syntax = "$condition `,` $taken `,` $not_taken attr-dict"

    def forwarded(self, index):
        return ()

    def takes(self, index, constants):
        return constants[0] is None or bool(constants[0]) == (index == 0)


def test_a_successor_may_be_called_taken():
    text = """
    func.func @f(%x: i8) -> i8 {
      %true = arith.constant true
      %one = arith.constant 1 : i8
      flowing.fork %true, ^yes, ^no
    ^yes:
      cf.br ^end(%one : i8)
    ^no:
      cf.br ^end(%x : i8)
    ^end(%r: i8):
      return %r : i8
    }"""
    assert returned_facts(text, "constants") == ["1 : i8"]


class Give(Pure, Terminator, name="flowing.give"):
    value = Operand(i8)
    syntax = "$value attr-dict"


class ForElse(Loop, name="flowing.for_else"):
    """Runs `otherwise` if it makes no trip."""

    count = IntAttr()
    init = Operand(i8)
    result = Result(i8)
    body = Body()
    otherwise = Body()
    syntax = "$count `with` $init $body $otherwise attr-dict"

    def bounds(self):
        return 0, self.count, 1

    def initial_values(self):
        return [self.init]

    def flow(self):
        body, otherwise = self.body, self.otherwise
        carried, yielded = body.arguments[1:], body.entry.terminator.operands
        return [
            Edge(None, body, [self.init], carried),
            Edge(None, otherwise, [], []),
            Edge(body, body, yielded, carried),
            Edge(body, None, yielded, self.results),
            Edge(otherwise, None, otherwise.entry.terminator.operands, self.results),
        ]


class Deciding(ForElse, name="flowing.deciding"):
    def takes(self, edge, constants):
        return edge.target != self.otherwise or self.count == 0


def for_else(name, count):
    return f"""
    func.func @f() -> i8 {{
      %one = arith.constant 1 : i8
      %two = arith.constant 2 : i8
      %r = {name} {count} with %one {{ ^bb0(%i: index, %x: i8): flowing.give %x }} {{ flowing.give %two }}
      return %r : i8
    }}"""


def test_a_loop_of_no_trips_may_run_another_region():
    assert returned_facts(for_else("flowing.for_else", 0), "constants") == ["2 : i8"]


def test_a_loop_may_decide_its_own_edges():
    assert returned_facts(for_else("flowing.deciding", 3), "constants") == ["1 : i8"]
