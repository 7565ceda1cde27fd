"""A function's picture, in each of its formats."""

from __future__ import annotations

import html
from collections.abc import Sequence

from rewright.define import SymbolTable, Terminator
from rewright.drawing import dot
from rewright.drawing.captions import shorten
from rewright.drawing.scene import Scene, compose, counted, heading, working_ops
from rewright.drawing.stages import compose_stages
from rewright.ir import Diagnostic, Error, Op, copy, parse
from rewright.passes.networks.stages.summary import summarize
from rewright.pipeline import optimize
from rewright.semantics.running.functions import find_function, functions_of

MAX_OPS = 1000
_MOST_OPS_IN_NODES = 100
"""A larger network gets one box for each node, unless the user asks for its ops."""

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ margin: 0; height: 100vh; display: flex; flex-direction: column; font: 14px sans-serif; color: #1f2933; }}
header {{ display: flex; gap: 2em; padding: 0.7em 1em; background: #f5f7fa; border-bottom: 1px solid #cbd2d9; }}
header label {{ margin-left: auto; white-space: nowrap; }}
main {{ display: flex; flex: 1; min-height: 0; }}
section {{ flex: 1; overflow: auto; padding: 1em; text-align: center; }}
section.brief {{ flex: none; }}
section + section {{ border-left: 1px solid #cbd2d9; }}
body:has(input:checked) svg {{ max-width: 100%; height: auto; }}
.edge:hover path {{ stroke: #d64545; stroke-width: 2; }}
</style>
</head>
<body>
<header><b>{title}</b><label><input type="checkbox" checked> Fit to width</label></header>
<main>
{panes}</main>
</body>
</html>
"""


class Picture:
    """What `view` gives. A notebook shows it, and later changes to the IR leave it as it is."""

    def __init__(self, title: str, scenes: Sequence[Scene], remarks: Sequence[Diagnostic]) -> None:
        self._title, self._scenes = title, scenes
        self.remarks = [
            *remarks,
            *(Diagnostic(f"{s.frame.title}: {s.omitted}", "warning") for s in scenes if s.omitted),
        ]
        """The pipeline's remarks, and a warning for whatever is not drawn."""

    def to_dot(self) -> str:
        """Graphviz's own format. Only this one works without the program `dot`."""
        return dot.source(self._scenes)

    def to_svg(self) -> str:
        """The picture as SVG, laid out by the program `dot`."""
        return dot.lay_out(self.to_dot())

    def to_html(self) -> str:
        """A page that needs no other file and runs no script. Before and after scroll separately."""
        panes = ""
        for scene in self._scenes:
            is_brief = len(self._scenes) > 1 and len(scene.frame.boxes()) == 1
            panes += f"""<section{' class="brief"' * is_brief}>{dot.lay_out(dot.source([scene]))}</section>\n"""
        return _PAGE.format(title=html.escape(self._title), panes=panes)

    def _repr_svg_(self) -> str:
        return self.to_svg()


def _overview(root: Op, title: str, max_ops: int, boxes: str | None) -> Scene | None:
    """The scene of nodes, if there are any and they are what is to be drawn."""
    if boxes == "ops" or not (summary := summarize(root)).stages:
        return None
    ops = sum(not isinstance(op, Terminator) for stage in summary.stages for op in stage.ops)
    if boxes is None and ops <= _MOST_OPS_IN_NODES:
        return None
    title = heading(title, ops, sum(stage.number is not None for stage in summary.stages))
    if len(summary.stages) > max_ops:
        reason = "there are too many nodes to lay out quickly, so the ops are only counted; raise --max-ops"
        return counted(working_ops(root), title, reason)
    return compose_stages(summary, title)


def _scene(root: Op, title: str, max_ops: int, boxes: str | None) -> tuple[Scene, bool]:
    """And whether it is one of nodes."""
    overview = _overview(root, title, max_ops, boxes)
    if overview is None and boxes == "nodes":
        raise Error(Diagnostic("there are no nodes to draw; make them with -p tosa-to-dataflow"))
    return overview or compose(root, title, max_ops), overview is not None


def view(
    module: Op | str,
    pipeline: str = "",
    *,
    function: str | None = None,
    max_ops: int = MAX_OPS,
    boxes: str | None = None,
) -> Picture:
    """Draws a function of a module, by default `main` or the first public one, or any other op with regions.

    With a `pipeline`, which runs on a copy of the module, it draws the function before and after.
    Beyond `max_ops`, inner regions are folded, and if that is not enough the ops are only counted.
    `boxes` is "ops" or "nodes". By default a large network that has nodes gets one box for each.
    """
    if boxes not in (None, "ops", "nodes"):
        raise Error(Diagnostic(f"a box can stand for 'ops' or 'nodes', not for {boxes!r}"))
    root = parse(module) if isinstance(module, str) else module
    if function is None and not (isinstance(root, SymbolTable) and functions_of(root)):
        key, subject = None, root
    else:
        subject = find_function(root, function)
        key = next((key for key, op in functions_of(root).items() if op == subject), None)
    symbol = subject.attribute("sym_name")
    name = shorten(f"@{key or symbol.value}" if symbol and symbol.kind == "string" else subject.name, 60)
    if not pipeline:
        return Picture(name, [_scene(subject, name, max_ops, boxes)[0]], [])
    if root.parent is not None:
        raise Error(Diagnostic("a pipeline runs on a whole module; pass the module, and the name as `function`"))
    optimized = copy(root)
    remarks = optimize(optimized, pipeline)
    result = optimized if key is None else functions_of(optimized).get(key)
    if result is None:
        raise Error(Diagnostic(f"the pipeline removes {name}; choose another function"))
    after, is_overview = _scene(result, f"{name} after", max_ops, boxes)
    before = _overview(subject, f"{name} before", max_ops, boxes)
    if before is None and is_overview and len(ops := working_ops(subject)) > _MOST_OPS_IN_NODES:
        # Drawn in full, it would dwarf the nodes beside it.
        before = counted(
            ops, heading(f"{name} before", len(ops), 0), "its ops are only counted; --boxes ops draws them"
        )
    return Picture(f"{name}: {pipeline}", [before or compose(subject, f"{name} before", max_ops), after], remarks)


def preview(op: Op) -> str | None:
    """What a notebook shows for an op. None makes it show text instead."""
    if not op.regions or (isinstance(op, SymbolTable) and len(functions_of(op)) > 1):
        return None
    try:
        return view(op).to_svg()
    except Error:
        return None
