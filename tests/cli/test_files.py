import gzip
import os
import pty
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import rewright
from support.commands import OPT, PROGRAM, environment, opt

EXPECTED = f"{rewright.parse(PROGRAM)}\n"
LARGE = "".join(PROGRAM.replace("@f", f"@f{number}") for number in range(2000))
ENDLESS = """
    import os
    @rule
    def endless(op: arith.MulI):
        while True:
            pass
    @define_pass("hang")
    def hang(scope):
        os.write(1, b"started")
        scope.apply([endless])
"""


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PROGRAM,
        PROGRAM.replace("\n", "\r\n"),
        PROGRAM.replace(" ", "\t"),
        PROGRAM.rstrip(),
        "// größer 大きい 🙂\n" + PROGRAM,
    ],
    ids=["bom", "crlf", "tabs", "no final newline", "scripts"],
)
def test_ordinary_files(text):
    path = Path("my modèle.mlir")
    path.write_bytes(text.encode())
    assert f"{rewright.parse_file(path)}\n" == EXPECTED
    assert opt(path, "--split-input-file").stdout == EXPECTED


def test_empty_input_and_pipes():
    assert opt().stdout == "module {\n}\n\n"
    assert opt("/dev/stdin", text=LARGE).stdout.count("func.func") == 2000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PROGRAM.encode("utf-16"), "UTF-16; save it as UTF-8"),
        (PROGRAM.encode("utf-16-le"), "UTF-16"),
        (PROGRAM.encode("utf-16-be"), "UTF-16"),
        (PROGRAM.encode("utf-32"), "UTF-32"),
        (gzip.compress(PROGRAM.encode(), mtime=0), "compressed"),
        (PROGRAM.replace(" = ", "\u00a0= ").encode(), "invisible character here, U\\+00A0"),
        (b"\x1b[1m" + PROGRAM.encode(), "colour code"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_what_is_not_mlir_text_is_named(data, cause):
    Path("in.mlir").write_bytes(data)
    with pytest.raises(rewright.Error, match=f"(?s)^in.mlir.*{cause}"):
        rewright.parse_file("in.mlir")
    with pytest.raises(rewright.Error, match=cause):
        rewright.parse(data)


@pytest.mark.parametrize(
    ("path", "cause"),
    [(".", "it is a folder"), ("in.mlr", "no such file; did you mean 'in.mlir'"), ("a/b", "no such file; check")],
)
def test_unreadable_paths(path, cause):
    with pytest.raises(rewright.Error, match=cause) as raised:
        rewright.parse_file(path)
    assert opt(path, status=1).stderr == f"{raised.value}\n"


def test_the_input_is_replaced_through_a_link_and_keeps_its_mode():
    os.chmod("in.mlir", 0o640)
    os.symlink("in.mlir", "link.mlir")
    with open("in.mlir") as reader:
        opt("link.mlir", "-o", "link.mlir")
        assert reader.read() == PROGRAM
    assert Path("link.mlir").is_symlink() and Path("in.mlir").read_text() == EXPECTED
    assert stat.S_IMODE(os.stat("in.mlir").st_mode) == 0o640
    assert sorted(os.listdir()) == ["in.mlir", "link.mlir"]


def test_special_files_are_written_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    opt("in.mlir", "-o", "pipe")
    assert os.read(reader, 10_000).decode() == EXPECTED and Path("pipe").is_fifo()
    os.close(reader)
    assert not opt("in.mlir", "-o", os.devnull).stdout
    with open("in.mlir", "a") as log:
        opt("in.mlir", "-o", "/dev/stdout", stdout=log)
    assert Path("in.mlir").read_text() == PROGRAM + EXPECTED


def fill_disk(room=200_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def test_an_output_needs_no_more_room_than_its_text():
    expected = opt(text=LARGE).stdout
    opt("-o", "out.mlir", text=LARGE, preexec_fn=lambda: fill_disk(len(expected)))
    assert Path("out.mlir").read_text() == expected


@pytest.mark.parametrize(
    ("text", "flags", "options", "message"),
    [
        ("bad", [], {}, "unknown op"),
        (f"{PROGRAM}// -----\nbad", ["--split-input-file"], {}, "unknown op"),
        (PROGRAM, ["--no-such-pass"], {}, "no pass"),
        (LARGE, [], {"preexec_fn": fill_disk}, "error: cannot write 'in.mlir': File too large\n"),
    ],
    ids=["input", "chunk", "flag", "disk"],
)
def test_a_failure_leaves_the_output_as_it_was(text, flags, options, message):
    assert message in opt("-o", "in.mlir", *flags, text=text, status=1, **options).stderr
    assert Path("in.mlir").read_text() == PROGRAM and os.listdir() == ["in.mlir"]


@pytest.mark.parametrize(("path", "cause"), [(".", "it names a folder"), ("a/b", "there is no folder")])
def test_unwritable_paths(path, cause):
    assert opt("in.mlir", "-o", path, status=1).stderr.startswith(f"error: cannot write '{path}': {cause}")


@pytest.mark.parametrize("flags", [[], ["--help"], ["--split-input-file"]])
def test_a_closed_pipe_ends_quietly(flags):
    reader, writer = os.pipe()
    os.close(reader)
    assert not opt(*flags, text=LARGE, stdout=writer, status=141).stderr
    os.close(writer)


@pytest.mark.parametrize("flags", [[], ["--split-input-file"]])
def test_ctrl_c_stops_native_work(plugin, flags):
    command = [*OPT, plugin(ENDLESS), "in.mlir", "--hang", "-o", "in.mlir", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(len("started"))
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (b"", b"") and process.returncode == -signal.SIGINT
    assert Path("in.mlir").read_text() == PROGRAM and sorted(os.listdir()) == ["in.mlir", "mine.py"]


def test_a_terminal_shows_progress_and_then_clears_it(plugin):
    screen, terminal = pty.openpty()
    command, shown = [*OPT, plugin(ENDLESS), "in.mlir", "--cse", "--hang"], b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment(TERM="xterm")) as process:
        os.close(terminal)
        while b"hang (pass 2 of 2)" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        while not shown.endswith(b"\r\x1b[K"):
            shown += os.read(screen, 1000)
    os.close(screen)
    assert process.returncode == -signal.SIGINT


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    screen, terminal = pty.openpty()
    opt(text="bad", status=1, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"\x1b[1;31merror: " in os.read(screen, 1000)) == is_coloured
    os.close(screen)
    os.close(terminal)
