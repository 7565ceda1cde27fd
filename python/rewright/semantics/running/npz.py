"""Arguments and results as `.npz` files, whose arrays are named `arg0`, ... and `out0`, ...."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np

from rewright.ir import Diagnostic, Error, Place, Type
from rewright.semantics.running.budget import Budget
from rewright.semantics.running.floats import Array
from rewright.semantics.running.showing import digits


def read_arguments(path: Path, types: Sequence[Type], budget: Budget) -> list[Array]:
    """The arrays for arguments of these types. The name of an earlier one stands for that very array."""
    names = [f"arg{position}" for position in range(len(types))]
    try:
        with zipfile.ZipFile(path if path.is_file() else io.BytesIO(path.read_bytes())) as archive:
            members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
            # Results in the same file are ignored.
            found = [name for name in members if not re.fullmatch(r"out\d+", name)]
            if set(found) != set(names):
                raise _error(
                    path,
                    f"it holds {_listed(found)}, but the function takes {_listed(names)}; "
                    "write it with numpy.savez(file, arg0=..., arg1=...)",
                )
            if sum(members[name].file_size for name in names) > budget.memory:
                raise _error(path, "its arrays exceed the memory budget; raise it with --max-memory")
            arrays: dict[str, Array] = {}
            for name, type in zip(names, types):
                array = _read(path, name, archive.read(members[name]), type)
                is_name = array.dtype.kind == "U" and not array.ndim
                arrays[name] = arrays.get(array.item(), array) if is_name else array
            return list(arrays.values())
    except OSError as error:
        raise _error(path, f"cannot read it: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise _error(path, "this is not an intact .npz file; write one with numpy.savez") from None


def _error(path: Path, message: str) -> Error:
    return Error(Diagnostic(message, place=Place(str(path))))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + ", ..." * (len(names) > 8) if names else "no arrays"


def _read(path: Path, name: str, data: bytes, type: Type) -> Array:
    try:
        array: Array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError) as error:
        cause = "holds pickled objects, which are never loaded" if "pickle" in str(error) else "is damaged"
        raise _error(path, f"{name} {cause}; save an array of numbers instead") from None
    if array.dtype.kind == "U" and type.element.is_integer and type.width > 64 and not str(array).startswith("arg"):
        if not all(re.fullmatch(r"-?\d{1,20000}", text) for text in array.flat):
            raise _error(path, f"{name} holds text that is not an integer")
        return np.asarray(np.frompyfunc(lambda text: int(Decimal(text)), 1, 1)(array), object)
    return array


def to_bytes(arrays: Mapping[str, Array]) -> bytes:
    """An `.npz` file that numpy alone can read: small floats widen to f32, and integers past 64 bits are text."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            array = np.asarray(array)
            if array.dtype == object:
                array = np.asarray(np.frompyfunc(digits, 1, 1)(array), str)
            elif array.dtype.kind not in "biu" and array.dtype not in (np.float16, np.float64):
                array = array.astype(np.float32)
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return file.getvalue()
