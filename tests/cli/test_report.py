"""`rewright report`."""

import csv
import json

import pytest

from support import commands
from support.tosa_graphs import random_graph
from support.tosa_networks import Layers


def diamond():
    """A long light branch and a short heavy one, between two convolutions of a 4 x 4 x 2 image."""
    b = Layers()
    x = b.conv(b.argument((1, 4, 4, 2)), 2)
    light, heavy = b.conv(b.conv(b.conv(x, 2), 2), 2), b.conv(x, 2, 3)
    return b.finish(b.conv(b.binary("add", b.binary("add", light, heavy), x), 2)).text


def record(text, *flags):
    return json.loads(commands.rewright("report", "-", "--format", "json", *flags, text=text).stdout)


def test_the_figures_of_a_diamond():
    found = record(diamond())
    assert [(row["level"], row["work"]) for row in found["stages"]] == [
        (5, 64),
        (4, 64),
        (3, 64),
        (3, 576),
        (2, 128),
        (1, 64),
    ]
    assert [tuple(edge.values()) for edge in found["stages"][4]["edges"]] == [(2, 128, 1), (3, 128, 1), (0, 128, 3)]
    assert found["slowest_stage"] == 3 and found["critical_path"] == {"stages": [0, 3, 4, 5], "work": 832}
    assert found["totals"] == {
        "stages": 6,
        "levels": 5,
        "ops": 8,
        "macs": 896,
        "work": 960,
        "weight_bytes": 5 * 24 + 152,
        "output_bytes": 6 * 128,
        "buffer_bytes": 8 * 128,
    }
    assert record(diamond(), "-p", "tosa-to-dataflow,hls-outline-nodes") == found


def test_text_and_csv_say_the_same(tmp_path):
    done = commands.rewright("report", "-", text=diamond())
    assert "after tosa-to-dataflow" in done.stderr
    assert "Slowest stage: 3 (conv2d), with 60.0%" in done.stdout and "through 0, 3-5" in done.stdout
    commands.rewright("report", "-", "-o", tmp_path / "stages.csv", text=diamond())
    rows = list(csv.reader((tmp_path / "stages.csv").read_text().splitlines()))
    assert [" ".join(row[:-2]).split() for row in rows[1:]] == [
        line.replace(",", "").split() for line in done.stdout.splitlines()[1:8]
    ]
    assert ["".join(row[-2:]) for row in rows[1:7]] == ["01", "00", "00", "11", "01", "01"]


def test_ops_outside_the_nodes_count():
    b = Layers()
    x = b.conv(b.argument((1, 4, 4, 2)), 2)
    found = record(b.finish(b.conv(b.op("exp", [x]), 2)).text, "-p", "canonicalize,tosa-node-fusion")
    assert found["outside"]["ops"] and found["critical_path"] == {"stages": [0, 1], "work": 64 + 32 + 64}


def test_costs_that_only_a_run_can_tell():
    shown = commands.rewright("report", "-", text=random_graph(4, regions=2, dynamic=True).text).stdout
    assert " ? " in shown and "No slowest stage" in shown


@pytest.mark.parametrize(("flags", "message"), [([], "has no nodes"), (["--format", "xml"], "text, json or csv")])
def test_a_failure_keeps_the_old_file(tmp_path, flags, message):
    (tmp_path / "out").write_text("old")
    assert (
        message
        in commands.rewright("report", "-", "-o", tmp_path / "out", *flags, text=commands.PROGRAM, status=1).stderr
    )
    assert (tmp_path / "out").read_text() == "old"
