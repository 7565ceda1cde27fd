"""`rewright view`, and the same from Python."""

from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import rewright
from rewright import ir
from rewright.define import ConstantLike
from rewright.dialects import hls
from support import commands
from support.samples import DATA
from support.tools import need
from support.tosa_graphs import random_graph
from support.tosa_networks import Layers

MODEL = Path(__file__).parents[2] / "examples" / "residual.mlir"
SVG = "{http://www.w3.org/2000/svg}"
BRANCHES = """
func.func private @helper() { return }
func.func @count(%n: i32, %flag: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%n : i32)
^head(%left: i32):
  %next = scf.if %flag -> i32 {
    %less = arith.subi %left, %one : i32
    scf.yield %less : i32
  } else {
    scf.yield %left : i32
  }
  %more = arith.cmpi sgt, %next, %one : i32
  cf.cond_br %more, ^head(%next : i32), ^done
^done:
  return %next : i32
}
"""


def drawn(picture):
    """The lines of text in each cluster, node and edge."""
    need("dot")
    found = {"cluster": [], "node": [], "edge": []}
    for group in ElementTree.fromstring(picture.to_svg()).iter(f"{SVG}g"):
        if group.get("class") in found:
            found[group.get("class")].append([text.text.strip() for text in group.iter(f"{SVG}text")])
    return found


def titles(groups):
    return [lines[0] for lines in groups if lines]


def command(*arguments, status=0, **environment):
    return commands.rewright("view", *arguments, status=status, env=environment)


def chain(length):
    lines = [f"%v{i + 1} = arith.addi %v{i}, %v0 : i32" for i in range(length)]
    return "\n".join(["func.func @f(%v0: i32) -> i32 {", *lines, f"return %v{length} : i32 }}"])


def test_before_and_after():
    module = ir.parse_file(MODEL)
    text = str(module)
    found = drawn(rewright.view(module, "tosa-to-dataflow"))
    assert str(module) == text
    assert sorted(found["cluster"]) == [
        ["@main after: 7 ops, 2 nodes"],
        ["@main before: 23 ops"],
        ["level 1", "147.5k MACs", "8 KiB out"],
        ["level 2", "55.3k MACs", "8 KiB out"],
    ]
    assert len(found["node"]) == 23 + 7 + 4
    assert "tosa.const" not in titles(found["node"])
    assert sum("weight: 8x3x3x3xf32" in " ".join(lines) for lines in found["node"]) == 2
    assert titles(found["edge"]).count("tensor<1x3x16x16xf32>") == 2


def test_blocks_and_regions():
    found = drawn(rewright.view(BRANCHES))
    assert {"@count: 3 ops", "^bb0", "^bb1", "^bb2", "then_region", "else_region"} == set(titles(found["cluster"]))
    assert ["arith.cmpi", "rhs: 1 predicate: sgt"] in [[" ".join(s.split()) for s in lines] for lines in found["node"]]
    assert set(titles(found["edge"])) == {"i1", "i32", "true_dest", "false_dest"}
    assert titles(drawn(rewright.view(BRANCHES, function="@helper"))["node"]) == ["func.return"]


@pytest.mark.parametrize("seed", range(4))
def test_each_op_has_one_box(seed):
    module = ir.parse(random_graph(seed, regions=2, dynamic=seed == 1).text)
    rewright.optimize(module, "tosa-to-dataflow" if seed % 2 else "tosa-node-fusion")
    names = [op.name for op in module.walk()[1:] if not isinstance(op, ConstantLike | hls.Node | hls.Output)]
    assert sorted(
        title for title in titles(drawn(rewright.view(module, boxes="ops"))["node"]) if title[0] != "%"
    ) == sorted(names)


def transformer(depth):
    b = Layers()
    x, mask = b.argument((1, 3, 4)), b.op("exp", [b.argument((1, 1, 3))])
    for _ in range(depth):
        x = b.attention(x, mask)
    return b.finish(x).text


def test_a_large_network_gets_a_box_for_each_node_in_columns():
    picture = rewright.view(transformer(12), "tosa-to-dataflow")
    found = drawn(picture)
    assert len({title for title in titles(found["node"]) if title[0] == "#"}) == 1 + 12 * 8
    assert sum(title.endswith("softmax") for title in titles(found["node"])) == 12
    assert sum("reads #0 exp" in " ".join(lines) for lines in found["node"]) == 11
    assert "48 B \N{MULTIPLICATION SIGN} 6" in titles(found["edge"])
    root = ElementTree.fromstring(picture.to_svg())
    assert float(root.get("height").removesuffix("pt")) < 3000
    lefts = {text.text: float(text.get("x")) for text in root.iter(f"{SVG}text")}
    assert lefts["#6 softmax"] < lefts["#54 softmax"] < lefts["#94 softmax"]
    assert "--boxes ops" in picture.remarks[-1]


def test_boxes_can_be_chosen():
    assert (
        "#1 conv2d (slowest)" in command(MODEL, "-p", "tosa-to-dataflow,hls-outline-nodes", "--boxes", "nodes").stdout
    )
    assert (
        "tosa.matmul" in rewright.view(transformer(4), "tosa-to-dataflow", boxes="ops").to_dot().partition("after")[2]
    )
    with pytest.raises(ir.Error, match="no nodes to draw"):
        rewright.view(BRANCHES, boxes="nodes")
    with pytest.raises(ir.Error, match="not for 'stages'"):
        rewright.view(BRANCHES, boxes="stages")


@pytest.mark.parametrize("sample", sorted((DATA / "dialects").glob("*.mlir")), ids=lambda path: path.stem)
def test_every_sample_can_be_drawn(sample):
    module = ir.parse_file(sample, allow_unregistered=True)
    for op in (op for op in (module, *module.walk()) if op.regions):
        assert "cluster_0" in rewright.view(op).to_dot()


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text.append(data)


@pytest.mark.parametrize(
    "words",
    ["</b><script>a()</script>", '"]; x [URL="y', "\\N \\G \\l\\", "&lt; &nope; &#0;", "<]]>-->{|}", "größe 名"],
)
def test_strings_stay_text(words):
    need("dot")
    quoted = ir.attribute(words)
    text = f"""
    func.func @{quoted}(%x: tensor<1xf32, {quoted}>) {{
      %y = "other.op"(%x) {{s = {quoted}}} : (tensor<1xf32, {quoted}>) -> f32
      "other.use"(%y) {{{quoted}, control = "\\00\\1B\\0A", bytes = "\\FF"}} : (f32) -> ()
      return
    }}"""
    picture = rewright.view(ir.parse(text, allow_unregistered=True))
    found = drawn(picture)
    assert found["cluster"] == [[f"@{words}: 2 ops"]]
    assert ["other.op", f"s: {words}"] in found["node"]
    page = Page(picture.to_html())
    assert page.text.count(f"@{words}") == 2
    assert "script" not in page.tags
    assert not [name for name, _ in page.attributes if name.endswith(("href", "src")) or name.startswith("on")]


def test_a_value_with_many_users_is_named_in_them():
    found = drawn(rewright.view(chain(20)))
    assert found["node"].count(["arith.addi", "rhs: %arg0"]) == 19
    assert len(found["edge"]) == 20


def test_a_large_graph_is_counted():
    picture = rewright.view(chain(3000))
    assert drawn(picture)["node"] == [["too large to draw", "3,000 arith.addi"]]
    assert "--max-ops" in picture.remarks[0]
    assert not rewright.view(chain(3000), max_ops=4000).remarks


def test_nodes_are_folded_before_the_graph_is_given_up():
    module = ir.parse_file(MODEL)
    rewright.optimize(module, "tosa-to-dataflow")
    found = drawn(rewright.view(module, max_ops=5))
    assert titles(found["node"]).count("hls.dataflow.node") == 2
    assert len(found["edge"]) == 3


def test_deep_regions_are_folded():
    depth = 4090
    picture = rewright.view("func.func @f(%c: i1) {" + "scf.if %c {\n" * depth + "}" * depth + "return }")
    assert titles(drawn(picture)["node"]).count("scf.if") == 12
    assert "are folded" in picture.remarks[0]


def test_notebooks_get_a_picture_of_one_function():
    need("dot")
    module = ir.parse(BRANCHES)
    function = module.lookup("count")
    assert "arith.subi" in function._repr_svg_()
    assert function.walk()[0]._repr_svg_() is None
    assert module._repr_svg_() is None
    assert "tosa.conv2d" in ir.parse_file(MODEL)._repr_svg_()


@pytest.mark.parametrize(("suffix", "start"), [("dot", "digraph"), ("svg", "<svg"), ("HTML", "<!DOCTYPE html>")])
def test_the_suffix_chooses_the_format(tmp_path, suffix, start):
    need("dot")
    output = tmp_path / f"out.{suffix}"
    done = command(MODEL, "-p", "tosa-to-dataflow", "-o", output)
    assert done.stderr == ""
    assert output.read_text().startswith(start)
    assert "55.3k MACs" in output.read_text()


@pytest.mark.parametrize(
    ("name", "options", "environment", "message"),
    [
        ("out.png", [], {}, ".dot, .svg or .html"),
        ("out.dot", ["--function", "mian"], {}, "did you mean 'main'"),
        ("out.svg", [], {"PATH": ""}, "apt install graphviz"),
    ],
)
def test_a_failure_keeps_the_old_file(tmp_path, name, options, environment, message):
    (tmp_path / name).write_text("old")
    done = command(MODEL, *options, "-o", tmp_path / name, status=1, **environment)
    assert message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_dot_needs_no_graphviz():
    assert command(MODEL, PATH="").stdout == rewright.view(ir.parse_file(MODEL)).to_dot()
