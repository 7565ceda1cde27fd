"""The examples in the README and the docs. Each page runs in a process and a folder of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.tools import need_seal, need_tablegen

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


def pages_with(language):
    return [pytest.param(page, id=str(page.relative_to(ROOT))) for page in PAGES if blocks(page, language)]


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


def without_times(text):
    return " ".join(re.sub(r"\d+\.\d+", "", text).split())


def output_of(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if "Graphviz" in done.stderr and not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    if "needs Microsoft SEAL" in done.stderr:
        need_seal()
    if "rewright import" in command[-1]:
        need_tablegen()
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    output_of([sys.executable, "page.py"], folder)


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_is_shown(page, folder):
    aliases = ["shopt -s expand_aliases"]
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            printed = without_times(output_of(["bash", "-c", "\n".join([*aliases, command])], folder))
            assert [
                line for line in shown.splitlines() if "..." not in line and without_times(line) not in printed
            ] == []
            aliases += [command] if command.startswith("alias ") else []


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each."""
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text(encoding="utf-8"))
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {file for file, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}
