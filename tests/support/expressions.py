"""A short notation for scalar programs: `addi(subi(x, 3), y, nsw)`, `extsi(p, i8)`, `cmpi(slt, x, 0)`."""

import ast

from rewright.dialects import arith

VARIABLES = {"x": "i8", "y": "i8", "z": "i8", "p": "i4", "q": "i4", "c": "i1", "d": "i1", "w": "i128", "n": "index"}
VARIABLES |= {"f": "f32", "g": "f32", "h": "f16", "k": "f64"}
_FLAGS = {"nsw": "overflow<nsw>", "nuw": "overflow<nuw>", "exact": "exact", "fast": "fastmath<fast>"}
_SPECIAL = {"inf": "0x7F800000", "ninf": "0xFF800000", "nan": "0x7FC00000"}
_MATH = ("absf", "absi", "floor", "ceil", "powf", "ipowi", "sqrt", "ctpop")


def program(expression, shape=""):
    """A function of all the variables that returns the expression, on tensors if a shape such as `4x` is given."""
    lines = []

    def full(type):
        return f"tensor<{shape}{type}>" if shape else type

    def emit(text, type):
        lines.append(f"%{len(lines)} = {text}")
        return f"%{len(lines) - 1}", type

    def value(node, type=None):
        text = ast.unparse(node)
        if isinstance(node, ast.Call):
            return call(node.func.id, node.args)
        if text in VARIABLES:
            return f"%{text}", VARIABLES[text]
        if text == "poison":
            return emit(f"ub.poison : {full(type)}", type)
        text = _SPECIAL.get(text, text)
        return emit(f"arith.constant {f'dense<{text}>' if shape else text} : {full(type)}", type)

    def call(name, arguments):
        words = [ast.unparse(argument) for argument in arguments]
        flags = "".join(f" {_FLAGS[word]}" for word in words if word in _FLAGS)
        arguments = [argument for argument, word in zip(arguments, words) if word not in _FLAGS]
        head = f"{'math' if name in _MATH else 'arith'}.{name} "
        if name.startswith(("ext", "trunc", "index", "bitcast")) or "fp" in name:
            source, type = value(arguments[0], "f32")
            return emit(f"{head}{source}{flags} : {full(type)} to {full(words[1])}", words[1])
        if name.startswith("cmp"):
            head += f"{ast.unparse(arguments.pop(0))}, "
        if name == "select":
            condition = value(arguments.pop(0), "i1")[0]
            head += f"{condition}, "
        # A number takes the type of the operand beside it.
        typed = [value(a) if isinstance(a, ast.Call) or ast.unparse(a) in VARIABLES else None for a in arguments]
        type = next((entry[1] for entry in typed if entry), "f32" if "." in words[-1] else "i8")
        operands = ", ".join((entry or value(argument, type))[0] for entry, argument in zip(typed, arguments))
        written = f"{full('i1')}, {full(type)}" if name == "select" and shape else full(type)
        return emit(f"{head}{operands}{flags} : {written}", "i1" if name.startswith("cmp") else type)

    result, type = value(ast.parse(expression, mode="eval").body)
    signature = ", ".join(f"%{name}: {full(type)}" for name, type in VARIABLES.items())
    body = "\n".join(lines)
    return f"func.func @main({signature}) -> {full(type)} {{\n{body}\nreturn {result} : {full(type)}\n}}\n"


def expression_of(value):
    """The inverse of `program`, for a value in such a function."""
    op = value.op
    if op is None:
        return list(VARIABLES)[value.index]
    if value.splat is not None:
        return str(abs(value.splat) if value.type.width == 1 else value.splat)
    words = [op.predicate] if isinstance(op, (arith.CmpI, arith.CmpF)) else []
    words += map(expression_of, op.operands)
    words += [str(op.type.element)] if isinstance(op, arith.Cast) else []
    words += op.overflow if isinstance(op, arith.Overflowing) else []
    name = op.name.partition(".")[2]
    return (f"{name}({', '.join(words)})" if words else name) + (f"[{value.index}]" if len(op.results) > 1 else "")
