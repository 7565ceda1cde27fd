"""The commands' input and output. `-` is standard input or output."""

from __future__ import annotations

import os
import stat
import sys
from typing import BinaryIO

from rewright import _core
from rewright.ir import Error, Op, module

# These name a descriptor that is open already, perhaps for appending, so its file must not be replaced.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else module.display_name(path)


def _open(path: str) -> BinaryIO:
    return open(0, "rb", closefd=False) if path == "-" else module.open_input(path)


def read_module(path: str, allow_unregistered: bool = False) -> Op:
    with _open(path) as file:
        if path != "-" and os.path.isfile(path):
            # A command never writes into its input, so a large one can be mapped instead of copied.
            return _core.parse_file(path, allow_unregistered, may_map=True)
        return _core.parse_stream(file, display_name(path), allow_unregistered)


def read_bytes(path: str) -> bytes:
    with _open(path) as file:
        return file.read()


class Output:
    """`with Output(path) as file` writes bytes. A regular file is replaced in one step, and only on success."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.is_wanted = True
        """Set it to False to leave a regular file as it was."""
        self._temporary = ""

    def __enter__(self) -> BinaryIO:
        try:
            self._file = self._open()
        except OSError as error:
            raise self._failure(error) from None
        return self._file

    def __exit__(self, kind: object, exception: BaseException | None, traceback: object) -> None:
        try:
            self._file.close()
            if self._temporary and self.is_wanted and exception is None:
                os.replace(self._temporary, self._target)
                self._temporary = ""
        except OSError as error:
            exception = exception or error
        finally:
            if self._temporary:
                os.unlink(self._temporary)
        if isinstance(exception, OSError):
            raise exception if isinstance(exception, BrokenPipeError) else self._failure(exception) from None

    def _open(self) -> BinaryIO:
        if self.path == "-":
            if sys.stdout:
                sys.stdout.flush()
            return open(1, "wb", closefd=False)
        if os.path.isdir(self.path) or not os.path.basename(self.path):
            raise Error(f"error: cannot write '{self.path}': it names a folder; name a file in it")
        try:
            old = os.stat(self.path)
        except FileNotFoundError:
            old = None
        if old and (not stat.S_ISREG(old.st_mode) or os.path.abspath(self.path).startswith(_DESCRIPTORS)):
            return open(self.path, "ab")
        if old and not os.access(self.path, os.W_OK):
            raise Error(f"error: cannot write '{self.path}': it is read-only")
        self._target = os.path.realpath(self.path)
        folder = os.path.dirname(self._target)
        if not os.path.isdir(folder):
            raise Error(f"error: cannot write '{self.path}': there is no folder '{folder}'; create it first")
        temporary = os.path.join(folder, f".rewright-{os.urandom(6).hex()}.tmp")
        file = open(temporary, "xb")  # noqa: SIM115  `__exit__` closes it.
        self._temporary = temporary
        if old:
            _copy_permissions(old, temporary)
        return file

    def _failure(self, error: OSError) -> Error:
        name = "standard output" if self.path == "-" else f"'{self.path}'"
        return Error(f"error: cannot write {name}: {error.strerror}")


def _copy_permissions(old: os.stat_result, path: str) -> None:
    """As far as allowed: only root can give a file away, and some file systems have no modes."""
    try:
        os.chmod(path, stat.S_IMODE(old.st_mode))
        if hasattr(os, "chown"):
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    except OSError:
        return
