"""The fuzzer's mode for bytecode: its seeds, and what must hold of any bytes."""

import shutil
import subprocess

import seeds
import trial

import rewright
from rewright.ir import DefinitionError, to_bytecode, to_text


def programs(folders):
    """The sample files, and each text seed as rewright encodes it or, where it is installed, as mlir-opt does."""
    yield from (path.read_bytes() for path in sorted((seeds.ROOT / "tests" / "data").rglob("*.mlirbc")))
    mlir_opt = shutil.which("mlir-opt-22")
    for number, text in enumerate(seeds.programs(folders)):
        if mlir_opt and number % 4 == 0:
            yield subprocess.run([mlir_opt, "--emit-bytecode"], input=text.encode(), capture_output=True).stdout
        else:
            yield to_bytecode(rewright.parse(text))


def mutate(data, rng):
    """Keeps the length, since the sizes of the sections would give any other edit away."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(4, len(data))
        choices = data[at] ^ 1 << rng.randrange(8), data[at] + rng.choice([-2, 2]), rng.choice(data), rng.randrange(256)
        data[at] = rng.choice(choices) % 256
    return bytes(data)


def exercise(data):
    """The bytes are refused in a short message, or give a module that can be printed, written and read again."""
    try:
        module = rewright.parse(data, allow_unregistered=True)
    except rewright.Error as error:
        if isinstance(error, DefinitionError) or len(str(error)) > 10000:
            raise
        return
    to_text(module, locations=True)
    try:
        written = to_bytecode(module)
    except rewright.Error as error:
        if "write text instead" not in str(error):
            raise
        return
    if to_bytecode(rewright.parse(written, allow_unregistered=True)) != written:
        raise trial.Finding("written differently the second time")
