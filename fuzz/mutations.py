"""Edits of MLIR text that mostly keep its syntax. Each takes the text and a `random.Random`."""

import re

import rewright
from rewright.ir import to_text

ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64", "bf16", "ui8", "si32")
ODD_ELEMENTS = ("i0", "i2", "i48", "i65", "i128", "i70000", "ui64", "f80", "f128", "tf32", "f8E4M3FN", "f4E2M1FN")
ODD_ELEMENTS += ("complex<f32>", "complex<i8>", "none", "vector<2xi8>", "tuple<>", "!quant.uniform<i8:f32, 0.5:3>")
SIZES = ("0x", "1x", "1x", "2x", "3x", "4x", "8x", "?x", "?x", "[4]x", "[1]x", "*x", "", "", "1x2x")
HUGE_SIZES = ("100000x", "4294967296x", "9223372036854775807x")
EDGES = (7, 8, 31, 32, 63, 64, 127, -128, 255, 65536, 2**31 - 1, -(2**31), 2**32, 2**63 - 1, -(2**63), 2**64)
FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "1.0e38", "1.0e-45", "0x7FC00000", "0xFF800000", "0x7C00")
ATTRIBUTES = ("unit", "true", "-1", "2 : i32", "1.5 : f32", '""', '"a\\FF\\n"', "[]", "[0, 1]", "[[0], [1]]", "{}")
ATTRIBUTES += ("@f", "@a::@b", "i32", "() -> ()", "array<i64>", "array<i64: 1, 0>", "array<i32: 1, 1>", "loc(unknown)")
ATTRIBUTES += ("dense<1> : tensor<2xi32>", "affine_map<(d0) -> (d0)>", "affine_set<(d0) : (d0 >= 0)>", "strided<[2]>")
ATTRIBUTES += ("dense_resource<gone> : tensor<2xf32>", "sparse<[[0]], [1]> : tensor<2xi8>", "distinct[0]<unit>")
LOCATIONS = ("unknown", '"a":1:2', '"a":1:2 to 3:4', '"n"("a":0:0)', 'callsite("a" at "b")', 'fused<1>["a", "b"]')
SYNONYMS = (
    ("tensor", "vector", "memref"),
    ("parallel", "reduction"),
    ("true", "false"),
    ("private", "public", "nested", ""),
    ("floordiv", "ceildiv", "mod", "*", "+"),
    ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"),
    ("oeq", "one", "olt", "oge", "ueq", "une", "ord", "uno"),
    ("add", "mul", "and", "xor", "minsi", "maxui", "maxnumf", "minimumf"),
    ("d0", "d1", "d2", "s0", "0"),
)

_ELEMENT = r"(?:(?<=[\d?*\]]x)|(?<![\w%@#.]))(?:[su]?i\d+|b?f\d+|index)\b"
_SHAPED = r"(?:tensor|vector|memref)<[^<>]*>"
_SIZE = r"(?<=[<x])(?:\d+|\?|\[\d+\])x"
_INTEGER = r"(?<=[ \[<(,])-?\d+(?![\w.])"
_VALUE = r"%[\w$.]+"
_USE = r"%[\w$.]+(?:#\d+)?(?![\w$.#:]| =)"
_OP_NAME = r"(?<![#!\w])[a-z_]+\.[a-z]\w+"
_ITEM = r"(?:[\w%#?^@.-]+(?:<[^<>]*>)?)"
_TOKEN = r'"[^"\n]*"|[%^@#!]?[\w$.]+|->|\S'


def _pick(text, rng, pattern, default=""):
    return rng.choice(re.findall(pattern, text) or [default])


def _once(text, rng, pattern, change):
    found = list(re.finditer(pattern, text))
    match = rng.choice(found) if found else None
    return text if match is None else text[: match.start()] + change(match[0]) + text[match.end() :]


def _somewhere(text, rng, pattern, change):
    """Changes one match, or some or all of those that are spelled like it."""
    if rng.random() < 0.4:
        return _once(text, rng, pattern, change)
    old, share = _pick(text, rng, pattern), rng.choice([0.5, 1, 1])
    new = change(old)
    return re.sub(pattern, lambda match: new if match[0] == old and rng.random() < share else match[0], text)


def _integer(rng):
    return str(rng.choice(EDGES) if rng.random() < 0.3 else rng.randint(-2, 5))


def element(text, rng):
    return _somewhere(text, rng, _ELEMENT, lambda _: rng.choice(ODD_ELEMENTS if rng.random() < 0.3 else ELEMENTS))


def size(text, rng):
    return _somewhere(text, rng, _SIZE, lambda _: rng.choice(HUGE_SIZES if rng.random() < 0.1 else SIZES))


def shaped_type(text, rng):
    def change(old):
        return rng.choice(
            [
                size(old, rng),
                size(old, rng),
                element(old, rng),
                re.sub(r"^\w+", rng.choice(SYNONYMS[0]), old),
                re.sub(_SIZE, rng.choice(["", "?x", "1x"]), old),
                re.sub(f"(?:{_SIZE})+", "*x", old),
                _pick(old, rng, _ELEMENT, old),
                _pick(text, rng, _SHAPED, old),
                f"{old[:-1]}, {rng.choice(ATTRIBUTES)}>",
            ]
        )

    return _somewhere(text, rng, _SHAPED, change)


def scalar_to_shaped(text, rng):
    shape = rng.choice(["tensor<", "vector<"]) + rng.choice(SIZES + HUGE_SIZES)
    old = _pick(text, rng, r"(?<=[ (])[if]\d+\b", "index")
    text = re.sub(rf"constant ([-\w.+]+) : {old}\b", rf"constant dense<\1> : {old}", text)
    return re.sub(rf"(?<=[ (]){old}\b", f"{shape}{old}>", text)


def number(text, rng):
    if rng.random() < 0.15:
        return _once(text, rng, r"-?\d+\.\d+(?:[eE][-+]\d+)?", lambda _: rng.choice(FLOATS))
    return _once(text, rng, _INTEGER, lambda _: _integer(rng))


def list_length(text, rng):
    if rng.random() < 0.2:
        return _once(text, rng, rf"(?<=[(\[]){_ITEM}(?=[)\]])", lambda old: rng.choice(["", f"{old}, {old}"]))
    return _once(text, rng, rf", {_ITEM}(?=[,>\])\s])", lambda old: rng.choice(["", old * 2]))


def operand_count(text, rng):
    """Drops or repeats the last operand of an op together with its type."""
    count = rng.choice([0, 2])
    pattern = rf"(?m)(, {_VALUE})([^%\n]*: \([^()\n]*)(, {_ITEM})(\) ->)"
    return _once(text, rng, pattern, lambda old: re.sub(pattern, r"\1" * count + r"\2" + r"\3" * count + r"\4", old))


def attribute(text, rng):
    if rng.random() < 0.3:
        return _once(text, rng, r"(?<=[{ ])\w+ = [^,{}\n]+, |(?:, )\w+ = [^,{}\n]+(?=})", lambda _: "")
    pattern = r"(?<=[a-z] = )(?:\[[^\[\]]*\]|[#\w.\"-]+(?:<[^<>]*>)?(?: : \w+(?:<[^<>]*>)?)?)(?=[,}])"
    return _once(text, rng, pattern, lambda _: rng.choice(ATTRIBUTES))


def keyword(text, rng):
    groups = [group for group in SYNONYMS if any(word in text for word in group[:2])]
    words = rng.choice(groups or SYNONYMS)
    pattern = rf"(?<![\w.%])(?:{'|'.join(word for word in words if word[:1].isalpha())})(?![\w.])"
    return _somewhere(text, rng, pattern, lambda _: rng.choice(words))


def operand(text, rng):
    return _once(text, rng, _USE, lambda _: _pick(text, rng, _VALUE))


def target(text, rng):
    pattern = rng.choice([r"\^\w+", r"@\w+"])
    return _once(text, rng, pattern, lambda _: _pick(text, rng, pattern))


def op_kind(text, rng):
    def sibling(old):
        names = sorted(name for name in rewright.ir.registry.ops if name.startswith(old.partition(".")[0] + "."))
        return rng.choice(names or [old])

    return _once(text, rng, rf"(?!func\.func){_OP_NAME}", sibling)


def lines(text, rng):
    """Drops, moves or repeats a line."""
    found = text.splitlines(keepends=True) or [""]
    index, choice = rng.randrange(len(found)), rng.randrange(3)
    line = found[index] if choice == 2 else found.pop(index)
    if choice:
        found.insert(max(0, index + rng.choice([-2, -1, 1, 2])), line)
    return "".join(found)


def chain(text, rng):
    """Feeds an op to a copy of itself, as many rules want."""

    def twice(line):
        result, _, rest = line.partition(" = ")
        name = f"%t{rng.randrange(1000)}"
        return f"{name} = {rest}\n{result} = {_once(rest, rng, _VALUE, lambda _: name)}"

    return _once(text, rng, rf"(?m){_VALUE} = .*%.*[^{{]$", twice)


def constant_arguments(text, rng):
    """Makes some or all arguments of a function constants, so that folds run."""

    def change(header):
        body, share = "", rng.choice([0.5, 1])
        for name, type in re.findall(rf"({_VALUE}): ({_SHAPED}|\w+\b(?!<))", header):
            literal = rng.choice(FLOATS[:6]) if re.search(r"f\d", type) else _integer(rng)
            literal = rng.choice("01") if re.search(r"i1\b", type) else literal
            value = f"arith.constant {f'dense<{literal}>' if '<' in type else literal}"
            if rng.random() < share and "?" not in type:
                header = header.replace(f"{name}: ", f"%was_{name[1:]}: ")
                body += f"  {name} = {'ub.poison' if rng.random() < 0.1 else value} : {type}\n"
        return header + body

    return _once(text, rng, r"func\.func .*\{\n", change)


def location(text, rng):
    return _once(text, rng, r"(?m)(?<=[^{:\n])$", lambda _: f" loc({rng.choice(LOCATIONS)})")


def token(text, rng):
    return _once(text, rng, _TOKEN, lambda old: rng.choice(["", old * 2, _pick(text, rng, _TOKEN), *ATTRIBUTES[:3]]))


def generic(text):
    """The generic form, in which every attribute and every count can be wrong."""
    return to_text(rewright.parse(text), generic=True, local_scope=True)


def repaired(text):
    """The text with its arguments of the types that their uses expect, and whether it is then valid.

    Without this, most changes of a type would be refused as a mismatch before any verifier saw them.
    """
    for _ in range(4):
        try:
            rewright.parse(text)
        except rewright.Error as error:
            match = re.search(r"'(%\S+)' is used as (.*), but elsewhere it has type (.*)", str(error))
            if match is None or (declaration := f"{match[1]}: {match[3]}") not in text:
                break
            text = text.replace(declaration, f"{match[1]}: {match[2]}", 1)
        else:
            return text, True
    return text, False


MEANINGFUL = (element, element, size, size, shaped_type, shaped_type, number, number, list_length, operand_count)
MEANINGFUL += (attribute, keyword, operand, target, op_kind, lines)
"""They change types, shapes, counts, attributes and the order of definitions."""

ALL = (*MEANINGFUL, number, operand, scalar_to_shaped, chain, constant_arguments, constant_arguments, location, token)
