"""How a command ends: each kind of failure as a message and a status, and no time spent on tearing down."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from rewright.cli.files import flush_stdout
from rewright.cli.terminal import report
from rewright.ir import Diagnostic, Error, registry
from rewright.pipeline import plugins

# As a shell reports death by SIGINT and SIGPIPE.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
# Importing dialects makes many objects and no garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run_and_exit(command: Callable[[], int | None]) -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        status = _status_of(command)
        flush_stdout()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except OSError as error:
        # What is still buffered could only fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else 1
        if status == 1:
            report(Diagnostic(f"cannot write standard output: {error.strerror}"))
    if status == _INTERRUPTED:
        # Python then ends by the signal itself, which tells a shell to leave its loop too.
        sys.excepthook = lambda *exception: None
        raise KeyboardInterrupt
    # A plugin may have files or threads open, and a profiler or debugger wants to get control back.
    if plugins.loaded or registry.installed or sys.gettrace() or sys.getprofile():
        sys.exit(status)
    atexit._run_exitfuncs()
    os._exit(status)


def _status_of(command: Callable[[], int | None]) -> int:
    try:
        return command() or 0
    except SystemExit as request:
        if isinstance(request.code, int | None):
            return request.code or 0
        report(str(request.code))
    except BrokenPipeError:
        raise
    except Exception as error:
        report(_describe(error))
    return 1


def diagnose(error: Error) -> Diagnostic:
    """A bare message says nothing of where it comes from, so it gets the frames of the user's own code."""
    if isinstance(error.args and error.args[0], Diagnostic) or str(error).startswith("error: "):
        return error.diagnostic
    from rewright.debugging.tracebacks import format_exception, user_frames

    return error.diagnostic.with_notes(*[format_exception(error)] * bool(user_frames(error)))


def _describe(error: Exception) -> str:
    if isinstance(error, Error):
        return diagnose(error)
    from rewright.debugging.tracebacks import format_exception, user_frames

    if not user_frames(error):
        if isinstance(error, MemoryError):
            return Diagnostic("out of memory")
        if isinstance(error, OSError) and error.strerror:
            return Diagnostic(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror}")
    return format_exception(error)
