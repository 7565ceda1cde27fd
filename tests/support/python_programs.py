"""Random functions in the Python that can be staged.

A template has holes such as `<int>`, each filled with an expression of that kind, and now and then of a wrong one.
Functions change their arguments and variables from inside expressions, and return all of them.
"""

import math
import random
import re
import textwrap

PRELUDE = """\
import dataclasses
import enum
import math
from types import MappingProxyType
from typing import NamedTuple

TABLE = MappingProxyType({1: 10, 2: 20})
PRIMES = frozenset({2, 3, 7})


class Color(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = "b"

    def following(self):
        return Color.GREEN if self is Color.RED else Color.RED


class Pair(NamedTuple):
    x: int
    y: int = 5

    def __add__(self, other):
        return Pair(self.x + other[0], self.y + other[1])


@dataclasses.dataclass(frozen=True, order=True)
class Box:
    x: int
    y: int = 2
    tags: tuple = dataclasses.field(default_factory=tuple, kw_only=True, repr=False)

    def __post_init__(self):
        if self.x == 64:
            raise ValueError("too large")

    @property
    def area(self):
        return self.x * self.y

    def scaled(self, by):
        return Box(self.x * by, y=self.y)


ORIGIN = Pair(0, 0)
UNIT = Box(1, 1)


def push(items, item):
    if len(items) < 9:
        items.append(item)
    return len(items)


def put(table, key):
    table[key] = len(table)
    return key


def grow(container, more):
    container |= more
    return container


def countdown(start, log):
    while start > 0:
        push(log, start)
        yield start
        start -= 1
    yield from (-1, -2)


def adder(amount):
    return lambda x: x + amount


def gather(first, second=2, *rest, last=None):
    return first, second, rest, last
"""

VARIABLES = {
    "int": ["a", "b", "n"], "float": ["x"], "str": ["t"], "list": ["xs", "ys"], "tuple": ["row"], "dict": ["d"],
    "set": ["s"], "iterator": ["it"], "function": ["f"], "view": ["view"], "record": ["r"], "color": ["c"],
    "any": ["v"],
}  # fmt: skip
_START = """\
n, ys, row, it, f = 3, [2, 0], (4, 1), iter([5, 6, 7]), abs
view, r, c, v, fuel = d.keys(), UNIT, Color.RED, None, 8"""
_END = "return a, b, n, x, t, xs, ys, row, d, s, next(it, None), list(view), r, c, v"

# The templates of each kind, parted by ` ; ` or by the end of a line. `<int!>` is a variable that can be assigned.
_GRAMMAR = {
    "small": "0 ; 1 ; 2 ; 3 ; -1 ; -2 ; 5 ; True ; (<int>) % 7 - 2",
    "int": """0 ; 1 ; 2 ; -7 ; 300 ; 2**63 ; 3**40 ; -(2**53) - 1 ; True ; <small> ; <small>
        <int> + <int> ; <int> - <int> ; <int> * <int> ; <int> // <int> ; <int> % <int> ; <int> & <int> ; <int> | <int>
        <int> ^ <int> ; <int> << <small> ; <int> >> <small> ; -<int> ; +<int> ; ~int(<int>) ; abs(<int>)
        (n := <int>) ; push(<list>, <int>) ; push(xs, <small>) ; put(d, <small>) ; len(<sized>) ; <list>[<small>]
        <tuple>[<small>] ; <dict>[<small>] ; <dict>.get(<int>, 0) ; xs.pop() ; <list>.pop(<small>) ; <function>(<int>)
        d.pop(<small>, 4) ; d.setdefault(<small>, <int>) ; sum(<items>) ; sum(<set>) ; sum(i for i in <set>)
        math.prod(<items>) ; min(<int>, <int>) ; max(<items>, default=0) ; min(<items>) ; max(<set>, default=1)
        max(<items>, key=<function>) ; min(<int>, <int>, key=<function>) ; min(<items>, key=<function>, default=9)
        next(<iterator>) ; next(<iterator>, <int>) ; next(i for i in <items> if <bool>) ; <list>.index(<int>)
        <tuple>.index(<small>, <small>) ; <list>.index(<small>, <small>, <small>) ; <list>.count(<int>)
        <int> if <bool> else <int> ; <int> or <int> ; <int> and <int> ; <int>.bit_length() ; <int>.bit_count()
        int(<float>) ; int(<str>) ; int(<str>, 16) ; int(<str>, base=0) ; round(<number>) ; round(<int>, <small>)
        pow(<int>, <small>, <int>) ; math.gcd(<int>, <int>) ; math.lcm(<int>, <int>) ; math.isqrt(<int>)
        math.comb(<small>, <small>) ; math.perm(<small>, <small>) ; math.factorial(<small>) ; math.floor(<number>)
        math.ceil(<number>) ; math.trunc(<number>) ; <str>.find(<str>) ; <str>.rfind(<str>, <small>) ; ord(<str>[:1])
        <str>.find(<str>, <small>, <small>) ; <str>.count(<str>) ; <str>.count(<str>, <small>) ; <str>.index(<str>)
        <record>.x ; <record>.y ; Box(<int>).area ; <color>.value ; len(Color) ; <set>.pop()""",
    "float": """0.5 ; -0.0 ; 2.5 ; 1e16 ; 2.0**63 ; 1e-7 ; 0.1 ; -1234.5678 ; 1e308 ; math.inf ; math.nan
        <float> + <number> ; <number> - <float> ; <float> * <number> ; <number> / <number> ; <float> // <number>
        <number> % <float> ; <float> ** <small> ; abs(<float>) ** <float> ; <int> ** -1 ; float(<int>) ; float(<str>)
        -<float> ; round(<float>, <small>) ; sum([<float>, <number>, <float>]) ; math.fsum([<float>, <number>, 0.1])
        math.sqrt(<number>) ; math.exp(<number>) ; math.log(<number>) ; math.log(<number>, <number>)
        math.log2(<number>)
        math.log10(<number>) ; math.log1p(<number>) ; math.expm1(<number>) ; math.sin(<number>) ; math.acos(<number>)
        math.tanh(<number>) ; math.cosh(<number>) ; math.erf(<number>) ; math.atan2(<number>, <number>)
        math.fmod(<number>, <number>) ; math.pow(<number>, <number>) ; math.fabs(<number>) ; math.degrees(<number>)
        math.radians(<number>) ; math.copysign(<number>, <number>) ; math.ldexp(<number>, <int>)
        max(<float>, <number>)""",
    "number": "<int> ; <float>",
    "bool": """True ; False
        <number> < <number> ; <number> == <number> ; <int> <= <int> < <int> ; <any> == <any> ; <any> != <any>
        not <any>
        <any> is None ; <list> is <list> ; <any> is not <any> ; <color> is Color.RED ; <int> in <items>
        <any> in <list>
        <int> not in <set> ; <any> in <dict> ; <str> in <str> ; <list> < <list> ; <tuple> >= <tuple> ; <str> < <str>
        <set> <= <set> ; <view> == <set> ; <view> > <set> ; <record> < <record> ; <record> == <record> ; bool(<sized>)
        <bool> and <bool> ; <bool> or <bool> ; any(<items>) ; all(<items>) ; any(<bool> for i in <items>)
        all(i > 0 for i in <set>) ; isinstance(<any>, <class>) ; type(<any>) is <class> ; callable(<any>)
        <set>.issubset(<items>) ; <set>.issuperset(<items>) ; <set>.isdisjoint(<items>) ; <str>.startswith(<str>)
        <str>.endswith((<str>, <str>)) ; <str>.startswith(<str>, <small>) ; <str>.endswith(<str>, <small>, <small>)
        <str>.isdigit() ; <str>.isalpha() ; <str>.isalnum() ; <str>.isspace() ; <str>.islower() ; <str>.isupper()
        <str>.isidentifier() ; <float>.is_integer() ; math.isnan(<number>) ; math.isclose(<number>, <number>)""",
    "class": "int ; bool ; float ; str ; tuple ; list ; dict ; set ; frozenset ; range ; Pair ; Box ; Color",
    "str": r"""'' ; 'a' ; ',' ; ' ' ; '1' ; ' -1_0 ' ; '0x1F' ; 'a,b,,Ab c' ; "it's\n" ; 'é\t"' ; '2.5' ; 'aaa'
        <str> + <str> ; <str> * <small> ; <small> * <str> ; <str>[<small>] ; <str>[<slice>] ; str(<shown>)
        repr(<shown>)
        <str>.join(<words>) ; ','.join(str(i) for i in <items>) ; <str>.replace(<str>, <str>) ; <str>.strip()
        <str>.replace(<str>, <str>, <small>) ; <str>.lstrip(<str>) ; <str>.rstrip() ; <str>.lower() ; <str>.upper()
        <str>.title() ; <str>.capitalize() ; <str>.removeprefix(<str>) ; <str>.removesuffix(<str>)
        <str>.zfill(<small>)
        <str>.center(<small> + 4, '*') ; <str>.ljust(<small>) ; <str>.rjust(<small>, '.') ; hex(<int>) ; bin(<int>)
        chr(<small> + 97) ; <color>.name ; f'{xs} {push(xs, 1)} {t!r} {r}' ; f'{a:{n % 9}}|{x:.{n % 4}f}|{c:>12}'
        format(<number>, <style>) ; format(<number>, <style>) ; format(<str>, <style>) ; type(<any>).__name__[:1]
        '{} {k!r:>7} {{}}'.format(<shown>, k=<str>) ; '{1}{0:03}'.format(<int>, <str>)""",
    "style": """'' ; '5' ; '05' ; '+d' ; '#06x' ; '_b' ; '#X' ; ',' ; '*^9' ; '<07' ; '=+8' ; '.2f' ; ' 012,.1f'
        '.0f' ; 'e'
        '.0E' ; 'g' ; '.3g' ; '.3' ; '.1' ; '.1%' ; '>6.2s' ; ',.2f' ; 'x<05'""",
    "words": """['a', 'b'] ; t
        <str>.split() ; <str>.split(<str>) ; <str>.split(<str>, <small>) ; <str>.split(maxsplit=<small>)
        <str>.rsplit(None, <small>) ; <str>.rsplit(<str>, <small>) ; <str>.partition(<str>) ; <str>.rpartition(<str>)
        <str>.splitlines() ; list(map(str, <items>)) ; list(reversed(<str>)) ; sorted(<words>, key=len)""",
    "slice": ": ; ::-1 ; <small>: ; :<small> ; <small>:<small> ; <small>:<small>:<small> ; ::<small>",
    "list": """[] ; [3, 1, 2] ; [1, 1.0, True]
        [<int>, <int>] ; [*<items>, <int>] ; list(<items>) ; <list> + <list> ; <list> * <small> ; <list>[<slice>]
        [<int> + i for i in <items> if <bool>] ; [i * j for i in <items> for j in <items>] ; <list>.copy()
        [i - j for i, j in <pairs>] ; sorted(<items>) ; sorted(<set>, reverse=<bool>) ; sorted(i % 3 for i in <set>)
        sorted(<items>, key=<function>, reverse=<bool>) ; [g() for g in [lambda: i for i in <items>]]
        [g() for g in [lambda i=i: i for i in <items>]] ; [member.value == 1 for member in Color] ; (ys := <list>)""",
    "tuple": """() ; (1, 2) ; ORIGIN
        (<int>,) ; (<int>, <int>, <int>) ; tuple(<items>) ; <tuple> + <tuple> ; <small> * <tuple> ; <tuple>[<slice>]
        divmod(<number>, <number>) ; (*<items>, *<items>) ; math.frexp(<number>) ; math.modf(<number>)
        <number>.as_integer_ratio() ; d.popitem() ; Pair(<int>)""",
    "dict": """{} ; {1: 2, 0: 5} ; TABLE
        {<int>: <int>, <small>: <int>} ; dict(<pairs>) ; dict(<dict>) ; {i: <int> for i in <items>} ; <dict> | <dict>
        {**<dict>, 2: <int>} ; <dict>.copy() ; dict.fromkeys(<items>, 1) ; grow(<dict>, <dict>) ; {<any>: 1}""",
    "set": """set() ; {1} ; {3, 1, 2} ; PRIMES
        {<int>, <small>} ; set(<items>) ; frozenset(<items>) ; {i % 3 for i in <items>} ; {i + 1 for i in <set>}
        {*<set>, 1} ; <set> | <set> ; <set> & <set> ; <set> - <set> ; <set> ^ <set> ; <dict>.keys() & <set>
        <set>.union(<items>, <set>) ; <set>.intersection(<items>) ; <set>.difference(<items>) ; <set>.copy()
        <set>.symmetric_difference(<items>) ; grow(<set>, <set>)""",
    "view": "d.values() ; <dict>.keys() ; <dict>.values()",
    "iterator": """iter(xs)
        iter(<items>) ; reversed(<list>) ; reversed(<view>) ; (<int> + i for i in <items>) ; countdown(<small>, ys)
        (i for i in <items> if <bool>) ; (i + j for i, j in <pairs>) ; map(<function>, <items>) ; filter(None, <items>)
        filter(<function>, <items>) ; map(max, <items>, <items>)""",
    "items": "xs ; d ; <list> ; <list> ; <tuple> ; <dict> ; <view> ; <iterator> ; <iterator> ; range(<small>, 4)",
    "pairs": """d.items() ; enumerate(xs) ; zip(it, it)
        enumerate(<items>) ; enumerate(<items>, 1) ; enumerate(<items>, start=<int>) ; zip(<items>, <items>)
        zip(<items>, <items>, strict=True) ; <dict>.items() ; reversed(<dict>.items()) ; list(<pairs>)
        iter(<pairs>)""",
    "function": """abs ; int ; bool ; d.get ; xs.count ; math.floor ; int.bit_length
        lambda i: <int> - i ; lambda i: i % 2 ; lambda i, j=<int>: i * j ; lambda *rest: len(rest) ; adder(<int>)""",
    "record": """ORIGIN ; UNIT
        Pair(<int>, y=<int>) ; Box(<small>, <small>) ; Box(y=<int>, x=<int>, tags=<tuple>) ; UNIT.scaled(<int>)
        dataclasses.replace(Box(<int>), y=<int>) ; Pair(<int>)._replace(y=<int>) ; Pair._make(<items>)
        Pair(1) + <tuple>""",
    "color": "Color.RED ; Color.BLUE ; Color['GREEN'] ; Color(<small>) ; <color>.following() ; list(Color)[<small>]",
    "sized": "<str> ; <list> ; <tuple> ; <dict> ; <set> ; <view> ; range(<small>)",
    "shown": """None ; <number> ; <bool> ; <str> ; <list> ; <tuple> ; dict(<dict>) ; <record> ; <color> ; <view>
        [<shown>]""",
    "any": """None
        <number> ; <bool> ; <str> ; <list> ; <tuple> ; <dict> ; <set> ; <record> ; <color> ; <words> ; list(<pairs>)
        range(<small>) ; (<any>, <any>) ; gather(*<items>, last=<any>) ; gather(second=<any>, first=<any>)
        dict(k=<any>) ; Pair(<int>)._asdict()""",
    "pattern": """0 ; None ; True ; 'a' ; Color.RED ; 1 | 2 | -7 ; [] ; [n] ; (n, b) ; [n, *ys] ; [*_, int(n)]
        [1, *ys, b]
        int(n) ; float() | str() ; {1: n} ; {0: n, **v} ; Pair(n, y=0) ; Box(n, b) ; Box(area=1) ; [n, 0] | [0, n] | [n]
        [<pattern>, _] ; (<pattern>) as r""",
    "simple": """pass
        <int!> = <int> ; <float!> = <float> ; t = <str> ; <list!> = <list> ; row = <tuple> ; d = <dict> ; s = <set>
        it = <iterator> ; f = <function> ; view = <view> ; r = <record> ; c = <color> ; v = <any> ; v = <any>
        v = <any>
        v = <float> ; v = <str> ; v = <bool> ; v = <int> ; v = <words> ; <int!> += <int> ; <int!> -= <int>
        <int!> *= <small> ; <int!> |= <int> ; <int!> //= <int> ; x *= <number> ; t += <str> ; <list!> += <list>
        <list!> += <tuple> ; <list!> *= <small> ; ys += (i for i in <items> if len(ys) < 9) ; row += <tuple>
        s |= <set> ; s &= <set> ; s -= <set> ; s ^= <set> ; d |= <dict> ; d |= <pairs> ; xs[<small>] += <int>
        d[<small>] = <int> ; <list>[<small>] = <int> ; <dict>[<any>] = 1 ; xs[<slice>] = <items> ; del xs[<slice>]
        del <list>[<small>] ; del d[<small>] ; a, b = b, a ; a, b = <items> ; n, xs[n % 2] = <items> ; a, *ys = <items>
        xs[n % 2], n = <items> ; *ys, a, b = <items> ; xs = ys = <list> ; (a, b), n = <items>, <int>
        xs.append(<int>) ; xs.extend(i for i in <items> if i not in xs and len(xs) < 9) ; xs.insert(<small>, <int>)
        xs.reverse()
        <list!>.sort() ; xs.sort(key=<function>, reverse=<bool>) ; xs.remove(<small>) ; ys.clear() ; d.clear()
        d.update(<pairs>) ; d.update((i, len(d)) for i in <items>) ; s.add(<any>) ; s.discard(<small>) ; s.clear()
        s.remove(<small>) ; s.update(<items>, <items>) ; s.difference_update(<items>) ; s.intersection_update(<items>)
        print(<shown>, <shown>) ; print(*<items>, sep=<str>, end=<str>) ; assert <bool> or <bool>, 'no'""",
}
_RULES = {
    kind: [item for line in text.splitlines() for item in line.strip().split(" ; ")] for kind, text in _GRAMMAR.items()
}
_HOLE = re.compile(r"<([a-z]+)(!?)>")
_BARE = ("slice", "pattern", "simple", "class", "style")
_WRONG = ("None", "t", "xs", "row", "d", "s", "x", "r", "c")


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, kind, depth):
        if kind not in _BARE and self.random.random() < 0.015:
            return self.random.choice(_WRONG)
        choices = _RULES[kind]
        if kind in VARIABLES and self.random.random() < (0.3 if depth > 0 else 0.6):
            return self.random.choice(VARIABLES[kind])
        if depth <= 0:
            choices = [template for template in choices if not _HOLE.search(template)] or choices
        text = self.expand(self.random.choice(choices), depth - 1)
        return text if kind in _BARE else f"({text})"

    def expand(self, template, depth):
        def hole(found):
            return self.random.choice(VARIABLES[found[1]]) if found[2] else self.fill(found[1], depth)

        return _HOLE.sub(hole, template)

    def block(self, depth, is_in_loop=False, count=2):
        return "".join(self.statement(depth, is_in_loop) for _ in range(self.random.randint(1, count)))

    def statement(self, depth, is_in_loop):
        def inner(is_in_loop=is_in_loop):
            return textwrap.indent(self.block(depth - 1, is_in_loop), "    ")

        def line(template):
            return self.expand(template, 2) + "\n"

        form = self.random.randrange(16) if depth else -1
        if form == 0:
            return line("if <bool>:") + inner() + line("elif <any>:") + inner() + "else:\n" + inner()
        if form in (1, 2, 3):
            head = line(
                self.random.choice(["for n in <items>:", "for a, b in <pairs>:", "for v in <pairs>:", "while <bool>:"])
            )
            body = "    fuel -= 1\n    if fuel < 0:\n        break\n" + inner(True)
            return head + body + ("else:\n" + inner() if form == 1 else "")
        if form == 4:
            cases = [
                line(self.random.choice(["case <pattern>:", "case <pattern> if <bool>:"])) + inner() for _ in range(3)
            ]
            return line("match <any>:") + textwrap.indent("".join(cases), "    ")
        if form == 5:
            head = "def f(i, *, depth=2):\n    nonlocal a, b, n, x, t, xs, ys, row, d, s, it, view, r, c, v, fuel\n"
            return (
                head + line("    <int!> += <small>") + line("    return f(i, depth=depth - 1) if depth else <int> + i")
            )
        if form == 6:
            return "def items():\n" + line("    for i in <items>:") + line("        yield i + n") + "it = items()\n"
        if form == 7 and is_in_loop:
            return line("if <bool>:") + f"    {self.random.choice(['break', 'continue'])}\n"
        return self.expand(self.random.choice(_RULES["simple"]), 2) + "\n"


def function(name, seed):
    """The text of a function that takes what `arguments` gives. It may not be valid Python."""
    body = f"{_START}\n{_Writer(seed).block(2, count=4)}{_END}\n"
    return f"def {name}(a, b, x, t, xs, d, s):\n{textwrap.indent(body, '    ')}"


def arguments(seed):
    pick = random.Random(seed).choice
    integers = [0, 1, 2, 3, -1, -5, 12, 64, 2**53 + 1, -(2**63), 10**30]
    return [
        pick(integers),
        pick(integers),
        pick([0.0, 1.5, -2.5, 0.045, 3.0, 1e-320, 9007199254740992.0, -math.inf]),
        pick(["", "12", "ab Cd", " x\r\ny ", "a,a,a"]),
        pick([[0], [3, 1, 2], [2, 2, 5, -1], [1, 0]]),
        pick([{1: 1}, {0: 3, 2: 1, 1: 7}, {5: 0, -1: 2}]),
        pick([set(), {2}, {1, 2, 9}]),
    ]
