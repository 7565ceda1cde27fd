"""Mutants of the built-in rules, and a judge of them that does not use z3.

    cd tests && python -m support.rule_mutants 0 400

tries that range of seeds, and lists each mutant that is proved although a program shows it to be wrong.
"""

import ast
import collections
import importlib.util
import inspect
import itertools
import math
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

import rewright
from rewright.dialects import arith
from rewright.ir import Op, before, dense, registry, to_text, verify
from rewright.rewrite import Scope
from rewright.semantics import Bounds, CannotRun, Family, Mismatch, UndefinedBehaviour, compare, prove
from rewright.semantics.proof.claims import claims_of
from rewright.semantics.proof.instances import empty_function
from rewright.semantics.proof.tracing import holds_a_value, kinds_of, producers, runnable

PACKAGES = ("arith", "tensor_ext", "int_range", "minimize_bitwidths")
FAMILIES = (
    Family("i1 i2 i4"),
    Family("i1 i3 i6"),
    Family("i2 i9 index"),
    Family("i1 i2 f16 f32 f64"),
    Family("i1 i2", "vector", ((2,),)),
    Family("i2", "tensor", ((3,),)),
    Family("i5", "tensor", ((4,),)),
)
FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 1.5, -0.5, 7.0, 3.0, math.inf, -math.inf, math.nan)
PAIRS = [
    (ast.Eq, ast.NotEq), (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.In, ast.NotIn), (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub), (ast.Mult, ast.Mod), (ast.And, ast.Or), (ast.BitAnd, ast.BitXor),
    ("lhs", "rhs"), ("true_value", "false_value"), ("left", "right"), ("op", "inner"), ("a", "b"), ("min", "max"),
    ("AddI", "SubI"), ("AndI", "OrI"), ("MulI", "XOrI"), ("ExtSI", "ExtUI"), ("ShRSI", "ShRUI"), ("MulF", "AddF"),
    ("signed_min", "signed_max"), ("as_signed", "as_unsigned"), ("nsw", "nuw"), ("eq", "ne"), ("le", "lt"),
]  # fmt: skip
SWAPS = dict(PAIRS + [pair[::-1] for pair in PAIRS])


def changes(node):
    """Each small change to one node, as a field and its new value."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        yield "ops", [SWAPS[type(node.ops[0])](), *node.ops[1:]]
    elif isinstance(node, ast.BinOp | ast.BoolOp) and type(node.op) in SWAPS:
        yield "op", SWAPS[type(node.op)]()
    elif isinstance(node, ast.Attribute) and node.attr in SWAPS:
        yield "attr", SWAPS[node.attr]
    elif isinstance(node, ast.Name) and node.id in SWAPS and isinstance(node.ctx, ast.Load):
        yield "id", SWAPS[node.id]
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (("value", node.value + step) for step in (1, -1, 6))
    elif isinstance(node, ast.Constant) and (node.value in SWAPS or type(node.value) is bool):
        yield "value", SWAPS.get(node.value, not node.value)
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "require":
        yield "args", [ast.Constant(True)]
    elif isinstance(node, ast.If | ast.IfExp):
        yield "test", ast.UnaryOp(ast.Not(), node.test)
    if isinstance(node, ast.BoolOp):
        yield from (("values", [part, part]) for part in node.values)


def definitions(rule):
    """The syntax trees of a rule, and of the helpers in its file that it calls."""
    tree = ast.parse(Path(inspect.getfile(rule.function)).read_text())
    named = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    found = [named[rule.function.__name__]]
    for definition in found:
        names = (node.id for node in ast.walk(definition) if isinstance(node, ast.Name))
        found += [named[name] for name in dict.fromkeys(names) if name in named and named[name] not in found]
    return found


def mutate(claim, chance, file):
    """A rule with one change, what that is, and the kinds of op that it names."""
    trees = definitions(claim.rule)
    nodes = [node for tree in trees for statement in tree.body for node in ast.walk(statement)]
    if not (choices := [(node, *change) for node in nodes for change in changes(node)]):
        return None
    node, field, value = chance.choice(choices)
    old = ast.unparse(node).partition("\n")[0]
    setattr(node, field, value)
    change = f"{claim.name}:{node.lineno}: {old} -> {ast.unparse(node).splitlines()[0]}"
    trees[0].decorator_list = [ast.Name("rule")]
    options = chance.choice(claim.settings)
    trees[0].args.defaults = [ast.parse(repr(options[name])).body[0].value for name in claim.rule.options]
    file.write_text("from __future__ import annotations\n" + "\n\n".join(map(ast.unparse, trees)) + "\n")
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    names = vars(arith) | claim.rule.function.__globals__
    vars(module).update({name: item for name, item in names.items() if not name.startswith("__")})
    spec.loader.exec_module(module)
    words = [getattr(node, "id", getattr(node, "attr", "")) for node in nodes]
    traits = [item for word in words if isinstance(item := names.get(word), type) and issubclass(item, Op)]
    kinds = [kind for kind in kinds_of((*traits, *claim.rule.roots)) if not holds_a_value(kind)]
    return getattr(module, trees[0].name), change, kinds


def random_program(root, kinds, family, chance):
    function, values = empty_function(), []
    block = function.regions[0].entry

    def value_of(type, depth):
        draw, known = chance.random(), [value for value in values if value.type == type]
        makers = [
            found for kind in chance.sample(kinds, min(len(kinds), 6)) if (found := producers(kind, family, type))
        ]
        if draw < 0.3 and type.count:
            numbers = (
                FLOATS if type.element.is_float else (0, 1, -1, 2, 3, -2, 1 << type.width - 1, chance.randrange(64))
            )
            lanes = [chance.choice(numbers) for _ in range(type.count)]
            is_varied = type.is_shaped and chance.random() < 0.4
            return arith.Constant(dense(lanes, type)).result if is_varied else arith.constant(lanes[0], type)
        if draw < 0.5 and known:
            return chance.choice(known)
        if draw < 0.85 and makers and depth < 4:
            group, position = chance.choice(chance.choice(makers))
            return build(chance.choice(group), depth).results[position]
        values.append(block.add_argument(type))
        return values[-1]

    def build(instance, depth):
        op = instance.build([value_of(type, depth + 1) for type in instance.operand_types])
        values.extend(op.results)
        return op

    with before(block.terminator):
        results = build(chance.choice(chance.choice(runnable(root, family))), 0).results
        returned = [
            *chance.sample(results, chance.randint(1, len(results))),
            *chance.sample(values, chance.randint(0, 1)),
        ]
        registry.ops["func.return"](returned)
    block.terminator.erase()
    types = ([value.type for value in group] for group in (block.arguments, returned))
    function.set("function_type", rewright.ir.function_type(*types))
    return to_text(function, local_scope=True), [argument.type for argument in block.arguments]


def differs_on_some_input(old, new, types):
    """Tries all inputs, where they are few scalar integers."""
    if any(type.is_shaped or type.is_float for type in types) or sum(type.width for type in types) > 6:
        return False
    for arguments in itertools.product(*(range(1 << type.width) for type in types)):
        outcomes = []
        for module in (old, new):
            try:
                outcomes.append([np.ma.masked_array(result).tolist() for result in rewright.run(module, *arguments)])
            except UndefinedBehaviour:
                outcomes.append(None)
        expected, actual = outcomes
        if expected and (not actual or any(a is not None and repr(a) != repr(b) for a, b in zip(expected, actual))):
            return True
    return False


def failing_program(rule, kinds, chance, attempts=1500, most_firings=25):
    """A program that the rule spoils, as `--check` or all small inputs show."""
    starts = [(root, family) for root in kinds_of(rule.roots)[:40] for family in FAMILIES if runnable(root, family)]
    fired = set()
    for _ in range(attempts):
        root, family = chance.choice(starts)
        text, types = random_program(root, kinds, family, chance)
        module = rewright.parse(text)
        try:
            if text in fired or not Scope(module).apply([rule], tidy=False, rewrites_per_op=1):
                continue
            verify(module)
            compare(text, module)
            if differs_on_some_input(rewright.parse(text), module, types):
                return text
        except CannotRun:
            pass
        except Mismatch:
            return text
        except rewright.Error as error:
            if "does not settle" not in str(error):
                return text
        fired.add(text)
        if len(fired) == most_firings:
            break
    return None


def built_in_claims(packages=PACKAGES):
    return [claim for claim in claims_of([]) if hasattr(claim, "rule") and claim.name.startswith(packages)]


def trials(seeds, claims, folder, bounds=Bounds(), **limits):  # noqa: B008
    """For each mutant its change, its verdict, and a program that it spoils, or None."""
    for seed in seeds:
        chance = random.Random(seed)
        if mutant := mutate(chance.choice(claims), chance, Path(folder, f"mutant{seed}.py")):
            rule, change, kinds = mutant
            program = failing_program(rule, kinds, chance, **limits)
            yield change, prove(rule, bounds=bounds)[0], program


if __name__ == "__main__":
    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for change, verdict, program in trials(range(*map(int, sys.argv[1:3])), built_in_claims(), folder):
            counts["caught" if program else "not caught", verdict.status] += 1
            print(f"{verdict.status:10} {'caught' if program else '':6} {change}", flush=True)
            if program and verdict.status == "proved":
                print(verdict.detail, program, sep="\n")
    print(*(f"{count} {' and '.join(key)}" for key, count in sorted(counts.items())), sep="\n")
    sys.exit(counts["caught", "proved"] > 0)
