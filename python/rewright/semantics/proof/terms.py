"""Bit-vector terms. Conditions have one bit, and floats are their bits.

z3's own terms cost twenty times as much to build from Python. These are shared and fold constants, so most goals
about data movement are settled by identity, and the rest become SMT-LIB text by which their answers are cached.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from weakref import WeakValueDictionary


class Term:
    """`form` is SMT-LIB text with a `{}` for each argument. A form that starts with `?` names an unknown."""

    __slots__ = ("__weakref__", "arguments", "form", "unknowns", "value", "width")

    def __init__(self, form: str, arguments: tuple[Term, ...], width: int, value: int | None) -> None:
        self.form, self.arguments, self.width, self.value = form, arguments, width, value
        unknowns = frozenset([form] if form[0] == "?" else ())
        for argument in arguments:
            unknowns = unknowns | argument.unknowns if unknowns else argument.unknowns
        self.unknowns: frozenset[str] = unknowns


_shared: WeakValueDictionary[tuple[str, tuple[Term, ...], int], Term] = WeakValueDictionary()


@lru_cache(1 << 16)
def make(form: str, width: int, *arguments: Term, value: int | None = None) -> Term:
    key = (form, arguments, width)
    term = _shared.get(key)
    if term is None:
        term = _shared[key] = Term(form, arguments, width, value)
    return term


@lru_cache(1 << 12)
def constant(value: int, width: int) -> Term:
    value &= (1 << width) - 1
    return make(f"(_ bv{value} {width})", width, value=value)


def unknown(name: str, width: int, *arguments: Term) -> Term:
    """A variable, or with arguments, a function of which nothing is known."""
    return make(f"?{name}", width, *arguments)


TRUE, FALSE = constant(1, 1), constant(0, 1)


def as_signed(value: int, width: int) -> int:
    return value - (value >> width - 1 << width)


def _toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_FOLDS: dict[str, tuple[bool, Callable[[int, int], int]]] = {
    "bvadd": (False, lambda a, b: a + b),
    "bvsub": (False, lambda a, b: a - b),
    "bvmul": (False, lambda a, b: a * b),
    "bvand": (False, lambda a, b: a & b),
    "bvor": (False, lambda a, b: a | b),
    "bvxor": (False, lambda a, b: a ^ b),
    "bvshl": (False, lambda a, b: a << min(b, 1 << 16)),
    "bvlshr": (False, lambda a, b: a >> b),
    "bvashr": (True, lambda a, b: a >> (b if b >= 0 else 1 << 16)),
    "bvudiv": (False, lambda a, b: a // b if b else -1),
    "bvurem": (False, lambda a, b: a % b if b else a),
    "bvsdiv": (True, lambda a, b: _toward_zero(a, b) if b else -1 if a >= 0 else 1),
    "bvsrem": (True, lambda a, b: a - b * _toward_zero(a, b) if b else a),
    "bvsmod": (True, lambda a, b: a % b if b else a),
}


def binary(name: str, a: Term, b: Term) -> Term:
    width = a.width
    if a.value is not None and b.value is not None:
        signed, fold = _FOLDS[name]
        return constant(fold(*(as_signed(x, width) if signed else x for x in (a.value, b.value))), width)
    if name in ("bvand", "bvor"):
        absorbing = 0 if name == "bvand" else (1 << width) - 1
        for first, second in ((a, b), (b, a)):
            if first.value == absorbing or second.value == absorbing ^ (1 << width) - 1 or first is second:
                return first
    elif b.value == 0 and name in ("bvadd", "bvsub", "bvxor", "bvshl", "bvlshr", "bvashr"):
        return a
    elif name in ("bvsrem", "bvurem") and b.value and (bits := b.value.bit_length() + 1) < width:
        # Spelling out that a remainder is small spares the solver from finding it out of a divider's gates.
        signed = name == "bvsrem"
        if signed and is_sign_extension(a):
            narrow = resize(a, max(a.arguments[0].width, bits), True)
            return resize(binary(name, narrow, constant(b.value, narrow.width)), width, True)
        return resize(resize(make(f"({name} {{}} {{}})", width, a, b), bits, signed), width, signed)
    return make(f"({name} {{}} {{}})", width, a, b)


def invert(a: Term) -> Term:
    if a.value is not None:
        return constant(~a.value, a.width)
    return a.arguments[0] if a.form == "(bvnot {})" else make("(bvnot {})", a.width, a)


def both(a: Term, b: Term) -> Term:
    return FALSE if a is invert(b) else binary("bvand", a, b)


def either(a: Term, b: Term) -> Term:
    return binary("bvor", a, b)


def any_of(conditions: Iterable[Term]) -> Term:
    return reduce(either, conditions, FALSE)


def all_of(conditions: Iterable[Term]) -> Term:
    return reduce(both, conditions, TRUE)


def test(form: str, *arguments: Term) -> Term:
    """A condition from a form of sort Bool."""
    return make(f"(ite {form} #b1 #b0)", 1, *arguments)


def equal(a: Term, b: Term) -> Term:
    if a is b or (a.value is not None and b.value is not None):
        return constant(a is b, 1)
    return test("(= {} {})", a, b)


def as_assignment(condition: Term) -> tuple[Term, Term] | None:
    """The term and the constant, if the condition is that they are equal."""
    if condition.form == "(ite (= {} {}) #b1 #b0)" and condition.arguments[1].value is not None:
        return condition.arguments[0], condition.arguments[1]
    return None


def less(a: Term, b: Term, signed: bool) -> Term:
    if a.value is not None and b.value is not None:
        return constant(as_signed(a.value, a.width) < as_signed(b.value, a.width) if signed else a.value < b.value, 1)
    return FALSE if a is b else test("(bvslt {} {})" if signed else "(bvult {} {})", a, b)


def select(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.value is not None or then is otherwise:
        return then if condition.value else otherwise
    return make("(ite (= {} #b1) {} {})", then.width, condition, then, otherwise)


def resize(a: Term, width: int, signed: bool) -> Term:
    """Extends or truncates."""
    if width == a.width:
        return a
    if a.value is not None:
        return constant(as_signed(a.value, a.width) if signed else a.value, width)
    if a.form.startswith(("((_ sign_extend", "((_ zero_extend")):
        was_signed = is_sign_extension(a)
        if width < a.width or signed or not was_signed:
            return resize(a.arguments[0], width, was_signed)
    if width < a.width:
        return make(f"((_ extract {width - 1} 0) {{}})", width, a)
    return make(f"((_ {'sign' if signed else 'zero'}_extend {width - a.width}) {{}})", width, a)


def is_sign_extension(a: Term) -> bool:
    return a.form.startswith("((_ sign_extend")


def residue(a: Term, modulus: int) -> Term:
    """`a`, read as signed, modulo a positive number: the same term however far `a` was extended."""
    while is_sign_extension(a):
        a = a.arguments[0]
    bits = modulus.bit_length() + 1
    wide = resize(a, max(a.width, bits), True)
    if modulus & modulus - 1 == 0:
        return binary("bvand", resize(wide, bits, True), constant(modulus - 1, bits))
    rest = resize(binary("bvsrem", wide, constant(modulus, wide.width)), bits, True)
    return select(less(rest, constant(0, bits), True), binary("bvadd", rest, constant(modulus, bits)), rest)


def count_bits(function: str, a: Term) -> Term:
    """ctpop, ctlz or cttz."""
    width = a.width
    bits = [resize(binary("bvlshr", a, constant(position, width)), 1, False) for position in range(width)]
    if function == "ctpop":
        return reduce(lambda total, bit: binary("bvadd", total, resize(bit, width, False)), bits, constant(0, width))
    count = constant(width, width)
    for position, bit in enumerate(bits if function == "ctlz" else bits[::-1]):
        count = select(bit, constant(width - 1 - position, width), count)
    return count


def in_order(roots: Iterable[Term]) -> list[Term]:
    """Every term under the roots, each after its arguments."""
    done: dict[Term, None] = {}
    pending = list(roots)[::-1]
    while pending:
        missing = [argument for argument in pending[-1].arguments if argument not in done]
        if missing:
            pending += missing[::-1]
        else:
            done[pending.pop()] = None
    return list(done)


def implies(premise: Term, conclusion: Term) -> bool:
    """Whether one disjunction plainly implies another, by having no part that the other lacks."""
    return _alternatives(premise) <= _alternatives(conclusion) | {FALSE}


def _alternatives(condition: Term) -> set[Term]:
    seen, pending = {condition}, [condition]
    for term in pending:
        if term.form == "(bvor {} {})":
            pending += [part for part in term.arguments if part not in seen]
            seen.update(term.arguments)
    return {term for term in seen if term.form != "(bvor {} {})"}
