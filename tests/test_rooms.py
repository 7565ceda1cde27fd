"""Dependencies run one way in Rust, and an underscore means private in Python. `lint-imports` has Python's layers."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["attrs", "ir execute", "vm", "read write bytecode verify rewrite solve pack", "job toy", "bindings"]
"""A crate may use only those of earlier layers."""


def test_crates_depend_only_on_lower_layers():
    level = {f"rewright-{name}": number for number, names in enumerate(LAYERS) for name in names.split()}
    crates = [tomllib.loads(path.read_text()) for path in (ROOT / "rust").rglob("Cargo.toml")]
    assert {crate["package"]["name"] for crate in crates} == set(level)
    for crate in crates:
        name, needs = crate["package"]["name"], crate.get("dependencies", {})
        assert [need for need in needs if level.get(need, -1) >= level[name]] == [], name
        assert ("pyo3" in needs) == (name == "rewright-bindings")


def trespasses(source, package):
    """A private module belongs to the package that it is in, and a private name to its module."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rewright"):
            for alias in node.names:
                parts = [*node.module.split("."), alias.name]
                private = [at for at, part in enumerate(parts) if part.startswith("_") and not part.endswith("__")]
                if any(parts[:at] != package[:at] for at in private):
                    yield ".".join(parts)


def test_private_names_stay_in_their_package():
    found = {
        (path.name, name)
        for path in (ROOT / "python").rglob("*.py")
        for name in trespasses(path.read_text(), list(path.relative_to(ROOT / "python").parts[:-1]))
    }
    assert found == set()


def test_a_trespass_is_noticed():
    source = "from rewright.a._b import c\nfrom rewright.a.d import _e\nfrom rewright import _core"
    assert list(trespasses(source, ["rewright", "a"])) == ["rewright.a.d._e"]
    assert list(trespasses(source, ["rewright", "z"])) == ["rewright.a._b.c", "rewright.a.d._e"]
