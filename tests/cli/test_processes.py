"""Signals, forks and terminals."""

import os
import signal
import subprocess

import pytest

from support.commands import OPT, REWRIGHT, opt, python, rewright

unix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "in.mlir"
    body = "".join(f"%v{n + 1} = arith.xori %v{n}, %v0 : i64\n" for n in range(1000))
    path.write_text("".join(f"func.func @f{n}(%v0: i64) {{\n{body}return\n}}\n" for n in range(600)))
    return path


@unix
@pytest.mark.parametrize("command", [OPT, [*REWRIGHT, "optimize", "-p", ""]], ids=["native", "python"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_old_output_and_nothing_else(command, name, large, tmp_path):
    number, output = getattr(signal, name), tmp_path / "alone" / "out.mlir"
    output.parent.mkdir()
    for _ in range(20):
        output.write_text("old")
        # A test that runs under `nohup` would pass on that SIGHUP is ignored.
        process = subprocess.Popen(
            [*command, large, "-o", output], preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
        )
        while process.poll() is None and len(os.listdir(output.parent)) == 1:
            pass
        process.send_signal(number)
        status = process.wait()
        assert os.listdir(output.parent) == ["out.mlir"]
        if output.stat().st_size == len("old"):
            assert status == -number
            return
    pytest.fail("the signal never came while the output was being written")


@unix
def test_a_child_forked_beside_a_working_thread_can_use_the_core():
    script = """if True:
        import os, signal, threading, rewright
        def module(width):
            return "".join(f"func.func private @f{n}(tensor<{n}x{width}xf32>)\\n" for n in range(2000))
        def work():
            for width in range(1, 10**9):
                rewright.parse(module(width))
                has_run.set()
        has_run = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        for _ in range(25):
            has_run.wait()
            if os.fork() == 0:
                signal.alarm(30)
                os._exit(len(rewright.parse(module(0)).walk()) != 2000)
            assert os.wait()[1] == 0
        os._exit(0)
    """
    python("-W", "ignore", "-c", script)


@pytest.mark.parametrize("run", [opt, lambda **options: rewright("optimize", "-", **options)], ids=["native", "python"])
@pytest.mark.parametrize(
    "text",
    [
        r'func.func @f() { func.call @"\1B]0;title\07"() : () -> ()  return }',
        r'"x.\1B[2J\C2\9B"() : () -> ()',
        "func.func @f() { oops } // \x1b[2J\x07\x9b",
    ],
)
def test_control_characters_from_the_input_do_not_reach_the_terminal(run, text):
    said = run(text=text, status=1).stderr
    assert "error" in said
    assert not set(said) & set("\x1b\x07\x9b")
