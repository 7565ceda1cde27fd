"""Fuzzes the reader, the verifier, the passes and the printer with atheris.

    fuzz/build.sh /tmp/covered
    PYTHONPATH=/tmp/covered python fuzz/fuzz.py /tmp/fuzzing --minutes 30

The folder keeps the corpus, and in findings/ the shortest input of each kind of fault. It can be used again.
With --bytecode, and a folder of its own, the inputs are bytecode, which is read and written again.
"""

import argparse
import ctypes
import hashlib
import importlib.util
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

_ATTEMPTS = 6


def _load_atheris():
    """An extension from build.sh finds libFuzzer only among the global symbols, and so does libFuzzer its mutator."""
    package = Path(importlib.util.find_spec("atheris").origin).parent
    for library in (*package.glob("custom_mutator.*.so"), package.parent / "ubsan_with_fuzzer.so"):
        ctypes.CDLL(str(library), os.RTLD_GLOBAL | os.RTLD_LAZY)
    return importlib.import_module("atheris")


atheris = _load_atheris()

import bytecode  # noqa: E402
import mutations  # noqa: E402
import seeds  # noqa: E402
import trial  # noqa: E402

import rewright  # noqa: E402


def _digest(text):
    return hashlib.sha1(text.encode()).hexdigest()[:12]


def mutate(data, max_size, seed):
    """Mostly tries until an edit gives a valid program, since only those reach the passes."""
    rng = random.Random(seed)
    if rng.random() < 0.15:
        return atheris.Mutate(data, max_size)
    original = data.decode(errors="replace")
    header, _, body = original.partition("\n") if original.startswith("// ") else ("", "", original)
    text = body
    # Whatever else is raised here is raised again, and recorded, when the input runs.
    with suppress(BaseException):
        if rng.random() < 0.05:
            body = text = mutations.generic(body)
        for _ in range(_ATTEMPTS):
            text = body
            for _ in range(rng.choice([1, 1, 2, 3])):
                text = rng.choice(mutations.ALL)(text, rng)
            text, is_valid = mutations.repaired(text)
            if text != body and (is_valid or rng.random() < 0.1):
                break
    text = f"{header}\n{text}" if header and rng.random() < 0.5 else trial.with_passes(text, rng)
    return text.encode()[:max_size]


def mutate_bytecode(data, max_size, seed):
    rng = random.Random(seed)
    return atheris.Mutate(data, max_size) if len(data) <= 4 or rng.random() < 0.15 else bytecode.mutate(data, rng)


def work(folder, seconds, is_bytecode):
    def run(data):
        if report := trial.finding(data, bytecode.exercise if is_bytecode else None):
            path = folder / "findings" / f"{_digest(report.splitlines()[0])}.mlir"
            if not path.exists() or path.stat().st_size > len(data):
                path.write_bytes(data)
                path.with_suffix(".txt").write_text(report)

    rewright._core.set_threads(1)
    flags = [f"-max_total_time={seconds}", f"-max_len={seeds.LONGEST}", "-len_control=0", "-mutate_depth=3"]
    flags += [
        "-timeout=120",
        "-report_slow_units=120",
        "-rss_limit_mb=2500",
        "-print_final_stats=1",
        f"-artifact_prefix={folder}/findings/",
    ]
    atheris.Setup(
        [sys.argv[0], str(folder / "corpus"), *flags, "-print_funcs=0", "-entropic_scale_per_exec_time=1"],
        run,
        custom_mutator=mutate_bytecode if is_bytecode else mutate,
    )
    atheris.Fuzz()


def supervise(folder, minutes, more_seeds, is_bytecode):
    """Starts a new worker whenever an input has ended the last one."""
    for name in ("corpus", "findings"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    if not any((folder / "corpus").iterdir()):
        rng = random.Random(0)
        folders = [*seeds.OWN_FOLDERS, *more_seeds]
        if is_bytecode:
            for data in bytecode.programs(folders):
                (folder / "corpus" / _digest(data.hex())).write_bytes(data)
        else:
            for text in seeds.programs(folders):
                (folder / "corpus" / _digest(text)).write_text(trial.with_passes(text, rng))
    end = time.monotonic() + 60 * minutes
    while (left := int(end - time.monotonic())) > 0:
        subprocess.run([sys.executable, __file__, str(folder), "--work", str(left), *["--bytecode"] * is_bytecode])
    findings = sorted(path for path in (folder / "findings").iterdir() if not path.match("*.txt"))
    for path in findings:
        report = path.with_suffix(".txt")
        print(path, report.read_text().partition("\n")[0] if report.exists() else "")
    return 1 if findings else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seeds", nargs="*", default=[], help="more folders of .mlir files to start from")
    parser.add_argument("--bytecode", action="store_true", help="fuzz the reader and the writer of bytecode")
    parser.add_argument("--work", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(options.folder, options.work, options.bytecode)
    sys.exit(supervise(options.folder, options.minutes, options.seeds, options.bytecode))
