"""What is kept in the cache folder must never change a result."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import rewright
from support.commands import OPT, PROGRAM, ROOT, environment, python

COUNTING = """
import sys, rewright
from rewright._compiler import functions
compiled, original = [], functions._compile
functions._compile = lambda function: compiled.append(function) or original(function)
rewright.load(sys.argv[1])
module = rewright.parse(open(sys.argv[2]).read())
rewright.optimize(module, sys.argv[3])
print(module, len(compiled), sep="\\n")
"""
PLUGIN = """
import settings
from rewright.dialects import arith
from rewright.rewrite import define_pass
from rewright.staging import require, rule

@rule
def scale(op: arith.MulI):
    require(isinstance(op, settings.KIND) and sum(settings.parts(1)) > 0)
    return settings.MAKE(op.lhs, arith.constant(settings.AMOUNT, op.result.type))

@define_pass("scale-all")
def scale_all(scope):
    "Scales."
    scope.apply([scale], tidy=False)
"""
SETTINGS = """
from rewright.dialects import arith
KIND, MAKE, AMOUNT = arith.MulI, arith.AddI, 77
def parts(x):
    return [x, x]
"""


class Installation:
    """A copy of the package and its commands. It counts how often Python starts."""

    def __init__(self, folder):
        self.package, self.cache, self.log = folder / "site" / "rewright", folder / "cache", folder / "starts"
        shutil.copytree(Path(rewright.__file__).parent, self.package)
        self.program = Path(shutil.copy(OPT[0], folder))
        command = folder / "rewright"
        command.write_text(
            f"#!{sys.executable}\nimport sys\nsys.path[0] = {str(self.package.parent)!r}\n"
            f"with open({str(self.log)!r}, 'a') as log: print(sys.argv[1], file=log)\n"
            "from rewright.cli.app import main\nmain()\n"
        )
        command.chmod(0o755)

    def start(self, **variables):
        env = environment(**{"REWRIGHT_CACHE_DIR": str(self.cache), "REWRIGHT_NO_CACHE": "", **variables})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen([self.program, "--canonicalize", "--cse"], env=env, cwd=self.program.parent, **pipes)

    def run(self, **variables):
        """The output, and what Python was started for."""
        self.log.write_text("")
        return self.start(**variables).communicate(PROGRAM, timeout=120)[0], self.log.read_text().split()


@pytest.fixture(scope="module")
def expected():
    module = rewright.parse(PROGRAM)
    rewright.optimize(module, "canonicalize,cse")
    assert "arith.addi" not in str(module)
    return str(module).strip()


@pytest.fixture
def installed(tmp_path):
    if os.name != "posix" or " " in sysconfig.get_path("scripts"):
        pytest.skip("the copy's command needs a plain #! line")
    return Installation(tmp_path)


def test_racing_processes_make_a_pack_that_runs_without_python_until_it_is_damaged(installed, expected):
    racing = [installed.start() for _ in range(2)]
    assert [process.communicate(PROGRAM, timeout=120)[0].strip() for process in racing] == [expected] * 2
    output, starts = installed.run()
    assert (output.strip(), starts) == (expected, [])

    for pack in installed.cache.iterdir():
        whole = bytearray(pack.read_bytes())
        whole[len(whole) // 2] ^= 1
        pack.write_bytes(whole)
    output, starts = installed.run()
    assert (output.strip(), starts) == (expected, ["_sources", "_pack"])


def test_an_edited_definition_takes_effect_at_once(installed, expected):
    assert installed.run()[0].strip() == expected
    [file] = [
        file for file in (installed.package / "dialects/arith").glob("*.py") if '"arith.muli"' in file.read_text()
    ]
    file.write_text(file.read_text() + "\nMulI.result_name = lambda self: 'edited'\n")
    assert "%edited = arith.muli" in installed.run()[0]


def test_without_a_folder_to_write_in_python_does_the_job(installed, expected):
    installed.cache.write_text("not a folder, so not even the superuser can write in it")
    before = sorted(installed.package.rglob("*"))
    output, starts = installed.run(PYTHONDONTWRITEBYTECODE="1")
    assert (output.strip(), starts) == (expected, ["_opt"])
    assert sorted(installed.package.rglob("*")) == before


def test_one_switch_turns_the_caches_off(installed, expected):
    output, starts = installed.run(REWRIGHT_NO_CACHE="1")
    assert (output.strip(), starts, installed.cache.exists()) == (expected, ["_opt"], False)


def run_counting(cache, plugin, program, passes, **variables):
    env = {"REWRIGHT_CACHE_DIR": str(cache), "REWRIGHT_NO_CACHE": "", "PYTHONDONTWRITEBYTECODE": "1", **variables}
    *lines, count = python("-c", COUNTING, plugin, program, passes, env=env).stdout.splitlines()
    return "\n".join(lines), int(count)


def test_a_second_run_with_a_plugin_compiles_nothing(tmp_path):
    job = tmp_path, ROOT / "examples/plugin/plugin.py", ROOT / "examples/plugin/input.mlir", "canonicalize,lower-sat"
    output, count = run_counting(*job)
    assert count > 20
    assert run_counting(*job) == (output, 0)
    for pack in tmp_path.iterdir():
        pack.write_bytes(pack.read_bytes()[:-1])
    assert run_counting(*job) == (output, count)


def test_a_kept_rule_follows_the_names_that_it_reads_from_another_file(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "input.mlir").write_text(PROGRAM)
    job = tmp_path / "cache", tmp_path / "plugin.py", tmp_path / "input.mlir", "scale-all"
    outputs = set()
    edits = [("", ""), ("77", "78"), ("AddI", "SubI"), ("KIND, MAKE, AMOUNT = arith.MulI", "KIND, MAKE, AMOUNT = int")]
    for old, new in [*edits, ("[x, x]", "[x, -x]")]:
        (tmp_path / "settings.py").write_text(SETTINGS.replace(old, new))
        outputs.add(output := run_counting(*job)[0])
        assert output == run_counting(*job, REWRIGHT_NO_CACHE="1")[0]
    assert len(outputs) == 4
