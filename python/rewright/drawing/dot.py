"""Scenes in Graphviz's language. Every text from the IR passes through `_markup` or `_tooltip`."""

from __future__ import annotations

import html
from collections.abc import Sequence

import graphviz

from rewright.drawing.captions import shorten
from rewright.drawing.scene import Arrow, Box, Frame, Scene, first_box
from rewright.ir import Diagnostic, Error

_FONT = "Helvetica,Arial,sans-serif"
_INK, _FAINT, _CONTROL, _SKIP = "#1f2933", "#5f6b7a", "#8b5cb8", "#1f8a70"
_LINE_WIDTH = 44
_BOXES = {
    "op": {"fillcolor": "white", "color": "#7b8794"},
    "effect": {"fillcolor": "#fff4dc", "color": "#c9952c"},
    "holder": {"fillcolor": "#e9ddf6", "color": _CONTROL},
    "terminator": {"fillcolor": "#e4e7eb", "color": "#7b8794"},
    "argument": {"fillcolor": "#dff3e4", "color": "#4c9a63"},
    "summary": {"fillcolor": "#f5f7fa", "color": "#7b8794"},
    "heavy": {"fillcolor": "#e6f0fb", "color": "#6b9bd1"},
    "slowest": {"fillcolor": "#fde3e1", "color": "#d64545"},
    "norm": {"fillcolor": "#fff4dc", "color": "#c9952c"},
    "light": {"fillcolor": "#f5f7fa", "color": "#7b8794"},
    "link": {"style": "rounded,dashed", "color": "#7b8794", "fontcolor": _FAINT, "fontsize": "9", "height": "0.2"},
    "point": {"shape": "point", "width": "0.08", "height": "0.08", "fillcolor": _CONTROL, "color": _CONTROL},
}
_FRAMES = {
    "function": {"style": "solid", "color": "transparent", "fontsize": "14", "margin": "12", "labeljust": "c"},
    "node": {"style": "rounded,filled", "color": "#6b9bd1", "fillcolor": "#e6f0fb", "margin": "14"},
    "regions": {"style": "rounded,filled", "color": "#bfa3da", "fillcolor": "#faf7fd"},
    "block": {"style": "rounded,dashed", "color": "#bfa3da", "fontcolor": _CONTROL},
}
_ARROWS: dict[str, dict[str, str]] = {
    "value": {},
    "critical": {"color": _INK, "penwidth": "1.8", "weight": "8"},
    "skip": {"color": _SKIP, "fontcolor": _SKIP},
    "control": {"style": "dashed", "color": _CONTROL, "fontcolor": _CONTROL},
    "hidden": {"style": "invis"},
}
_MISSING = Diagnostic("drawing needs Graphviz, and its program `dot` is not on the PATH").with_notes(
    "install it with `apt install graphviz`, `brew install graphviz` or `winget install graphviz`, "
    "or write a .dot file, which does not need it"
)


def source(scenes: Sequence[Scene]) -> str:
    """One graph, with the scenes side by side."""
    graph = graphviz.Digraph(
        "rewright",
        graph_attr={"compound": "true", "newrank": "true", "ranksep": "0.2", "nodesep": "0.3", "fontname": _FONT},
        node_attr={"shape": "box", "style": "rounded,filled", "height": "0.3", "margin": "0.12,0.05"},
        edge_attr={"color": "#7b8794", "arrowsize": "0.6", "fontsize": "9", "fontcolor": _FAINT},
    )
    graph.attr(pad="0.1", tooltip=" ", nslimit="8", mclimit="0.5")
    graph.node_attr.update(fontname=_FONT, fontsize="11", fontcolor=_INK)
    graph.edge_attr.update(fontname=_FONT)
    numbers: dict[Box | Frame, int] = {}
    for scene in scenes:
        for frame in (scene.frame, *scene.further):
            _add_frame(graph, frame, numbers)
        for arrow in scene.arrows:
            _add_arrow(graph, arrow, numbers)
    return str(graph.source)


def lay_out(text: str) -> str:
    """An `<svg>` element."""
    try:
        svg: str = graphviz.pipe_string("dot", "svg", text, encoding="utf-8", quiet=True)
    except graphviz.ExecutableNotFound:
        raise Error(_MISSING) from None
    except graphviz.CalledProcessError as error:
        reason = shorten(" ".join(str(error.stderr).split()), 200) or f"it ended with status {error.returncode}"
        raise Error(Diagnostic(f"Graphviz cannot lay out this graph: {reason}")) from None
    return svg[svg.index("<svg") :]


def _add_frame(parent: graphviz.Digraph, frame: Frame, numbers: dict[Box | Frame, int]) -> None:
    numbers[frame] = len(numbers)
    style = {"fontsize": "10", "fontcolor": _INK, "margin": "8", "labeljust": "l", **_FRAMES[frame.role]}
    cluster = graphviz.Digraph(f"cluster_{numbers[frame]}")
    cluster.attr(label=_table(frame.title, frame.facts, "left"), **style)
    for item in frame.items:
        if isinstance(item, Frame):
            _add_frame(cluster, item, numbers)
        else:
            numbers[item] = len(numbers)
            tooltip = _tooltip(item.tooltip or item.title)
            cluster.node(f"n{numbers[item]}", _label(item), tooltip=tooltip, **_BOXES[item.role])
    parent.subgraph(cluster)


def _add_arrow(graph: graphviz.Digraph, arrow: Arrow, numbers: dict[Box | Frame, int]) -> None:
    tail, head = numbers[arrow.source], numbers[first_box(arrow.target)]
    style = dict(_ARROWS[arrow.role])
    if isinstance(arrow.target, Frame) and arrow.source not in arrow.target.boxes():
        style["lhead"] = f"cluster_{numbers[arrow.target]}"
    if arrow.role == "control" and head <= tail:
        style["constraint"] = "false"
    if arrow.label:
        cells = f'<td width="3"></td><td>{_markup(shorten(arrow.label, 48))}</td>'
        style["label"] = f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cells}</tr></table>>'
        style["labeltooltip"] = _tooltip(arrow.tooltip)
    graph.edge(f"n{tail}", f"n{head}", tooltip=_tooltip(arrow.tooltip), **style)


def _label(box: Box) -> str:
    lines: list[str] = []
    for fact in box.facts:
        if lines and box.role != "summary" and len(lines[-1]) + len(fact) < _LINE_WIDTH:
            lines[-1] += f"   {fact}"
        else:
            lines.append(fact)
    return _table(shorten(box.title, 60), lines, "center")


def _table(title: str, lines: Sequence[str], alignment: str) -> str:
    if not title:
        return ""
    rows = [f"<b>{_markup(title)}</b>"]
    rows += [f'<font point-size="9" color="{_FAINT}">{_markup(line)}</font>' for line in lines if line]
    cells = "".join(f'<tr><td align="{alignment}">{row}</td></tr>' for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>'


def _printable(text: str) -> str:
    """XML cannot hold control characters, not even as references."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _markup(text: str) -> str:
    """Graphviz reads both XML and its own backslash codes in a label."""
    return html.escape(_printable(text).replace("\\", "\\\\"))


def _tooltip(text: str) -> str:
    return _markup(shorten(text, 600)) or " "
