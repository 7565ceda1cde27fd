"""Shows the facts of the rotation analysis in the program."""

from __future__ import annotations

from rewright.analyses import Rotations
from rewright.dialects import func
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Op, Value, dense_array, i64
from rewright.passes.encrypted.measuring import measure, rotation_keys
from rewright.rewrite import Scope, define_pass, run_staged


def _without_notes(function: Op) -> list[Value]:
    """Removes the notes of an earlier run. Returns the results that combine rotations or slots."""
    ops = function.walk()
    for op in (function, *ops):
        for name in ("rotation.fact", "rotation.sources", "rotation.keys"):
            if op.attribute(name) is not None:
                op.set_attribute(name, None)
    results = [op.result for op in ops if len(op.results) == 1]
    return [value for value in results if (fact := Rotations.of(value)) is not None and fact.length]


def _annotate(function: Op) -> None:
    facts = {value: Rotations.known(value) for value in run_staged(_without_notes, function)}
    names = {argument: f"arg{argument.index}" for argument in function.regions[0].arguments}
    arguments = len(names)
    for value, fact in facts.items():
        source = fact.source
        if source not in names:
            names[source] = f"source{len(names) - arguments}"
            _label(source, names[source])
        entries = {"source": names[source], "operator": fact.operator, "offsets": fact.terms()}
        described: dict[str, object] = {key: text for key, text in entries.items() if text}
        if fact.extras:
            described["extras"] = len(fact.extras)
        assert value.op is not None
        value.op.set_attribute("rotation.fact", described)
    if rotations := function.walk(Rotate):
        function.set_attribute("rotation.keys", dense_array(rotation_keys(function), i64))
    for rotation in rotations:
        if rotation.shift.splat is None:
            rotation.remark("the shift is not a constant, so its keys are not listed")


def _label(source: Value, name: str) -> None:
    """Names a result on its op, and a block's argument on the op that holds the block."""
    op = source.op or source.block.parent
    known = op.attribute("rotation.sources")
    place = f"{'argument' if source.op is None else 'result'} {source.index}"
    op.set_attribute("rotation.sources", {**({} if known is None else known.value), name: place})


@define_pass("rotation-analysis", measure=measure)
def rotation_analysis(scope: Scope) -> None:
    """Attaches to each op the rotations that it combines, and to each function the shifts that need keys."""
    for function in scope.walk(func.Func):
        _annotate(function)
