"""`rewright report`."""

import csv
import io
import json
import os
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rewright.cli.files import read_module, write
from rewright.cli.options import AllowUnregistered, Destination, Input, Load, Pipeline
from rewright.cli.terminal import Progress
from rewright.cli.terminal import report as tell
from rewright.ir import Diagnostic, Error
from rewright.pipeline import optimize

if TYPE_CHECKING:
    from rewright.passes.networks.stages.summary import Summary

Record = dict[str, Any]
_COSTS = ("macs", "work", "weight_bytes", "output_bytes", "buffer_bytes")
_HEADINGS = ("stage", "kind", "level", "ops", "MACs", "work", "weights, B", "output, B", "buffers, B", "reads")


def report(
    file: Input,
    output: Destination = "-",
    pipeline: Pipeline = "",
    function: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The function of the network. By default main, or else the first public function."
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="text|json|csv", help="The format. By default the suffix of the output file, or else text."
        ),
    ] = None,
    load: Load = None,
    allow_unregistered: AllowUnregistered = False,
) -> None:
    """Print a network's stages with their costs, the totals, the slowest stage and the critical path."""
    from rewright.passes.networks.stages.summary import summarize
    from rewright.semantics.running.functions import find_function

    suffix = os.path.splitext(output)[1][1:].lower()
    format = format or (suffix if suffix in _WRITERS else "text")
    if format not in _WRITERS:
        raise Error(Diagnostic(f"there is no report format '{format}'; choose text, json or csv"))
    with Progress(f"reading {file}"):
        module = read_module(file, allow_unregistered)
        remarks = optimize(module, pipeline)
        summary = summarize(find_function(module, function))
        if not summary.stages:
            remarks += [Diagnostic("the function has no nodes, so this is the report after tosa-to-dataflow", "note")]
            remarks += optimize(module, "tosa-to-dataflow")
            summary = summarize(find_function(module, function))
        if not summary.stages:
            raise Error(
                find_function(module, function).diagnostic(
                    "this function has no nodes, and no TOSA ops to group into nodes"
                )
            )
        for remark in remarks:
            tell(remark)
        text = _WRITERS[format](_record(summary))
    write(output, text)


def _record(summary: "Summary") -> Record:
    """What the JSON form holds. The other forms are made from it."""
    from rewright.define import Terminator
    from rewright.passes.networks.stages.costs import bytes_of, total

    stages = summary.stages
    rows: list[Record] = [
        {
            "stage": stage.number,
            "kind": stage.kind,
            "level": stage.level,
            "ops": [op.name for op in stage.ops if not isinstance(op, Terminator)],
            **dict(zip(_COSTS, (stage.macs, stage.work, bytes_of(stage.weights), stage.output_bytes, buffers))),
            "edges": [{"from": stages[e.source].number, "bytes": e.bytes, "depth": e.depth} for e in stage.edges],
        }
        for stage, buffers in zip(stages, summary.buffer_bytes)
    ]
    nodes = sorted((row for row in rows if row["stage"] is not None), key=lambda row: row["stage"])
    outside = [row for row in rows if row["stage"] is None]

    def totals(rows: list[Any]) -> Record:
        sums = {name: total([row[name] for row in rows]) for name in _COSTS}
        return {"ops": sum(len(row["ops"]) for row in rows), **sums}

    weights = {value for stage in stages for value in stage.weights}
    path = [stages[position] for position in summary.critical_path]
    return {
        "stages": nodes,
        "outside": totals(outside),
        "totals": totals(rows)
        | {"weight_bytes": bytes_of(list(weights)), "stages": len(nodes), "levels": max(s.level for s in stages)},
        "slowest_stage": None if summary.slowest is None else stages[summary.slowest].number,
        "critical_path": {
            "stages": [stage.number for stage in path if stage.number is not None],
            "work": total([stage.work for stage in path]) if path else None,
        },
    }


def _reads(row: Record) -> str:
    """Each stage that it reads, with the depth of the buffer where that is more than 1."""
    names = [("outside" if edge["from"] is None else str(edge["from"]), edge["depth"]) for edge in row["edges"]]
    return " ".join(dict.fromkeys(f"{name}[{depth}]" if depth > 1 else name for name, depth in names))


def _cells(record: Record) -> list[list[Any]]:
    rows = [
        [row["stage"], row["kind"], row["level"], len(row["ops"]), *(row[name] for name in _COSTS), _reads(row)]
        for row in record["stages"]
    ]
    sums = [("outside", record["outside"])] * bool(record["outside"]["ops"]) + [("total", record["totals"])]
    return rows + [[name, "", row.get("levels", ""), row["ops"], *(row[n] for n in _COSTS), ""] for name, row in sums]


def _as_csv(record: Record) -> str:
    text, path = io.StringIO(), set(record["critical_path"]["stages"])
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["stage", "kind", "level", "ops", *_COSTS, "reads", "slowest", "critical"])
    writer.writerows([*row, int(row[0] == record["slowest_stage"]), int(row[0] in path)] for row in _cells(record))
    return text.getvalue()


def _ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join("-".join(map(str, run)) for run in runs)


def _as_text(record: Record) -> str:
    shown = [["?" if c is None else f"{c:,}" if isinstance(c, int) else c for c in row] for row in _cells(record)]
    table = [_HEADINGS, *shown]
    widths = [max(map(len, column)) for column in zip(*table)]
    sides = ["<" if heading in ("kind", "reads") else ">" for heading in _HEADINGS]
    lines = ["  ".join(f"{c:{side}{width}}" for c, side, width in zip(row, sides, widths)).rstrip() for row in table]
    if record["slowest_stage"] is None:
        lines += ["", "No slowest stage or critical path: some work depends on dynamic sizes or on control flow."]
    else:
        slowest, path = record["stages"][record["slowest_stage"]], record["critical_path"]
        whole = record["totals"]["work"] or 1
        lines += [
            "",
            f"Slowest stage: {slowest['stage']} ({slowest['kind']}), with {slowest['work'] / whole:.1%} of the work",
            *textwrap.wrap(
                f"Critical path: {path['work'] / whole:.1%} of the work, through {_ranges(path['stages'])}",
                120,
                subsequent_indent="  ",
                break_on_hyphens=False,
            ),
        ]
    return "\n".join(lines) + "\n"


_WRITERS = {"text": _as_text, "json": lambda record: json.dumps(record, indent=2) + "\n", "csv": _as_csv}
