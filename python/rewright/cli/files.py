"""The commands' input and output. `-` is standard input or output."""

from __future__ import annotations

import io
import os
import stat
import sys
from contextlib import suppress
from typing import Any, BinaryIO

from rewright import _core
from rewright.ir import Error, Op, module

# These name a descriptor that is open already, perhaps for appending, so its file must not be replaced.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_MOST_AHEAD = 4 << 20


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else module.display_name(path)


def _open(path: str) -> BinaryIO:
    return open(0, "rb", closefd=False) if path == "-" else module.open_input(path)


def read_module(path: str, allow_unregistered: bool = False) -> Op:
    with _open(path) as file:
        if path != "-" and os.path.isfile(path):
            return _core.parse_file(path, allow_unregistered)
        return _core.parse_stream(file, display_name(path), allow_unregistered)


def read_bytes(path: str) -> bytes:
    with _open(path) as file:
        return file.read()


class _NewFile(io.FileIO):
    """Claims its space ahead of the writes. Else ext4 would make the rename wait while it starts to write the disk."""

    _room = 0

    def write(self, data: Any) -> int:
        end = self.tell() + memoryview(data).nbytes
        if end > self._room and sys.platform == "linux":
            start, self._room = self._room, end + min(end, _MOST_AHEAD)
            with suppress(OSError):  # If there is really no room, the write says so.
                os.posix_fallocate(self.fileno(), start, self._room - start)
        return super().write(data)


class Output:
    """`with Output(path) as file` writes bytes. A regular file is replaced in one step, and only on success.

    If it is the `source` too, which no second run could make again, the new text reaches the disk first.
    """

    def __init__(self, path: str, source: str = "-") -> None:
        self.path, self._source = path, source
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
        replaces = self._temporary and self.is_wanted and exception is None
        try:
            with self._file as file:
                if replaces:
                    file.truncate()
                    if self._is_source:
                        os.fsync(file.fileno())
            if replaces:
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
        self._is_source = old is not None and _is_file(self._source, old)
        file = io.BufferedWriter(_NewFile(temporary, "x"))
        self._temporary = temporary
        if old:
            _copy_permissions(old, temporary)
        return file

    def _failure(self, error: OSError) -> Error:
        name = "standard output" if self.path == "-" else f"'{self.path}'"
        return Error(f"error: cannot write {name}: {error.strerror}")


def _is_file(source: str, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(0 if source == "-" else source), file)
    except OSError:
        return False


def _copy_permissions(old: os.stat_result, path: str) -> None:
    """As far as allowed: only root can give a file away, and some file systems have no modes."""
    try:
        os.chmod(path, stat.S_IMODE(old.st_mode))
        if hasattr(os, "chown"):
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    except OSError:
        return
