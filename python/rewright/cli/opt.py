"""`rewright-opt`, which takes the flags of `mlir-opt`."""

from __future__ import annotations

import os
import sys

from rewright import _core
from rewright.ir import Error, parse, parse_file
from rewright.pipeline import optimize
from rewright.pipeline.syntax import parse_pipeline, parse_step


def main() -> None:
    arguments, flags, steps, source, target, status = sys.argv[:0:-1], set(), [], "-", "-", 0
    try:
        while arguments:
            word = arguments.pop()
            name, _, value = word.lstrip("-").partition("=")
            if word == "-" or word[0] != "-":
                source = word
            elif name == "o":
                target = value or arguments.pop()
            elif name == "pass-pipeline":
                steps += parse_pipeline(value)
            elif name in ("split-input-file", "mlir-print-op-generic", "allow-unregistered-dialect"):
                flags.add(name)
            else:
                steps.append(parse_step(name, value))
    except Error as error:
        sys.exit(str(error))
    lenient = "allow-unregistered-dialect" in flags
    chunks: list[bytes | None] = [None]
    if source == "-" or "split-input-file" in flags:
        with open(0 if source == "-" else source, "rb") as file:
            text = file.read()
        chunks = list(text.split(b"// -----")) if "split-input-file" in flags else [text]
    line = 1
    with open(1 if target == "-" else target, "wb") as output:
        for position, chunk in enumerate(chunks):
            output.write(b"// -----\n" if position else b"")
            try:
                if chunk is None:
                    module = parse_file(source, allow_unregistered=lenient)
                else:
                    line += chunk.count(b"\n")
                    module = parse(chunk, source, allow_unregistered=lenient, first_line=line - chunk.count(b"\n"))
                for remark in optimize(module, steps):
                    print(remark, file=sys.stderr)
                _core.write(module, output, "mlir-print-op-generic" in flags)
                output.write(b"\n")
            except Error as error:
                print(error, file=sys.stderr)
                status = 1
    os._exit(status)
