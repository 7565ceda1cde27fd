import os
import signal
import subprocess

import numpy as np
import pytest

from rewright.ir import Error, parse_type
from rewright.semantics import Budget
from rewright.semantics.running import npz
from support.commands import REWRIGHT, ROOT, opt, python, rewright

PROGRAM = """func.func private @other() { return }
func.func @f(%a: tensor<2xi8>, %b: tensor<2xi8>) -> tensor<2xi8> {
  %r = arith.addi %a, %b overflow<nsw> : tensor<2xi8>
  return %r : tensor<2xi8>
}"""
WRONG = """
from rewright.dialects import arith
from rewright.staging import rule

@rule(canonical=True)
def sum_as_or(op: arith.AddI):
    return arith.OrI(op.lhs, op.rhs)
"""
STUCK = """
import os, time
from rewright.define import Operand, Pure, Result
from rewright.dialects import arith
from rewright.staging import rule

class Wait(Pure, name="slow.wait"):
    operand = Operand()
    result = Result()

    def meaning(self, operand):
        print(os.getpid(), flush=True)
        time.sleep(100)

@rule
def stuck(op: Wait):
    return op.operand

@rule
def idle(op: arith.SubI):
    return None
"""


def test_run_reads_and_writes_npz(tmp_path):
    np.savez(tmp_path / "in.npz", arg0=[1, 2], arg1=[30, 40], out0=[0])
    rewright("run", "-", "--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz", text=PROGRAM)
    assert {name: array.tolist() for name, array in np.load(tmp_path / "out.npz").items()} == {"out0": [31, 42]}


def test_run_prints_results_and_the_source_of_poison(tmp_path):
    np.savez(tmp_path / "in.npz", arg0=[1, 127], arg1=[1, 1])
    done = rewright("run", "-", "--inputs", tmp_path / "in.npz", text=PROGRAM)
    assert done.stdout == "out0 = [2, poison]\n" and "<stdin>:3:8: warning: out0 has poison" in done.stderr


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: np.savez(path, [1]), "it holds arr_0, but the function takes arg0"),
        (lambda path: np.savez(path, arg0=np.array([{}])), "arg0 holds pickled objects, which are never loaded"),
        (lambda path: path.write_text("1, 2"), "not an intact .npz file"),
        (lambda path: None, "cannot read it: No such file"),
    ],
)
def test_bad_npz_files_say_what_is_wrong(tmp_path, write, message):
    write(tmp_path / "in.npz")
    with pytest.raises(Error, match=message):
        npz.read_arguments(tmp_path / "in.npz", [parse_type("i8")], Budget())


@pytest.mark.parametrize(
    ("type", "value"), [("tensor<1xi128>", [-(3**70)]), ("i65536", -(2**65535))], ids=["128", "64k"]
)
def test_wide_integers_pass_through_npz_as_text(tmp_path, type, value):
    (tmp_path / "in.npz").write_bytes(npz.to_bytes({"arg0": np.array(value, object)}))
    assert npz.read_arguments(tmp_path / "in.npz", [parse_type(type)], Budget())[0].tolist() == value


def test_run_prints_very_wide_integers_and_empty_arrays():
    power, empty = "1" + "0" * 5000, "tensor<1000000000x0xi8>"
    text = f"""func.func @f() -> (i20000, {empty}) {{
      %wide = arith.constant {power} : i20000
      %none = tensor.empty() : {empty}
      return %wide, %none : i20000, {empty}
    }}"""
    assert rewright("run", "-", text=text).stdout == f"out0 = {power}\nout1 = [] of shape [1000000000, 0]\n"


def test_a_failed_check_writes_no_output(tmp_path):
    (tmp_path / "wrong.py").write_text(WRONG)
    flags = ("--load", tmp_path / "wrong.py", "--canonicalize", "--check", "-o", tmp_path / "out.mlir")
    assert "the rule 'sum_as_or'" in opt(*flags, text=PROGRAM, status=1).stderr
    assert not (tmp_path / "out.mlir").exists()


def test_the_budget_of_a_check_can_be_set():
    done = rewright("optimize", "-", "--check", "--allow-unchecked", "--max-steps", 1, text=PROGRAM)
    assert "warning: @f was not checked" in done.stderr and "1 of 2 functions passed" in done.stderr


def test_prove_writes_a_counterexample_that_run_can_read(tmp_path):
    pytest.importorskip("z3")
    (tmp_path / "wrong.py").write_text(WRONG)
    done = rewright("prove", "--load", tmp_path / "wrong.py", "--counterexamples", tmp_path, status=1)
    assert done.stdout.endswith("0 proved, 1 refuted, 0 not proved\n")
    stem = tmp_path / "wrong.sum_as_or"
    assert rewright("run", f"{stem}.mlir", "--inputs", f"{stem}.npz").stdout.startswith("out0 = ")


def test_prove_covers_a_plugin_over_its_own_dialect():
    pytest.importorskip("z3")
    rows = rewright("prove", "--load", ROOT / "examples/plugin/plugin.py").stdout.splitlines()
    proved = {row.split()[0] for row in rows if row.split()[1] == "proved"}
    assert proved >= {"plugin.unwrap_wrapped", "plugin.add_nothing", "plugin.add_twice", "plugin.lower_add"}


@pytest.fixture
def stuck_prover(tmp_path):
    """A running `rewright prove`, and the id of its worker that is in mid-proof."""
    pytest.importorskip("z3")
    (tmp_path / "slow.py").write_text(STUCK)
    command = [*REWRIGHT, "prove", "--load", tmp_path / "slow.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as prover:
        try:
            worker = prover.stdout.readline()
            assert worker, prover.stderr.read()
            yield prover, int(worker)
        finally:
            prover.kill()


def test_prove_fails_when_a_worker_is_killed(stuck_prover):
    prover, worker = stuck_prover
    os.kill(worker, signal.SIGKILL)
    assert prover.communicate(timeout=60) == (
        "",
        "error: a process of the prover was killed, perhaps for lack of memory, with 0 of 2 proofs done; "
        "it was working on slow.stuck\n",
    )
    assert prover.returncode == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_prove(stuck_prover, ending):
    prover, _ = stuck_prover
    prover.send_signal(ending)
    _, errors = prover.communicate(timeout=60)  # The workers hold the pipes open for as long as they live.
    assert prover.returncode != 0 and "Traceback" not in errors


def test_without_z3_prove_says_what_to_install():
    hidden = "import sys; sys.modules['z3'] = None; from rewright.cli.app import main; main()"
    assert "pip install" in python("-c", hidden, "prove", status=1).stderr
