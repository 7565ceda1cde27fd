"""Tracebacks without the frames of rewright and of the libraries that it runs on."""

from __future__ import annotations

import os
import traceback

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def _is_ours(file: str) -> bool:
    return file.startswith((_PACKAGE, "<frozen "))


def _without_ours(frames: traceback.StackSummary) -> list[traceback.FrameSummary]:
    """Whatever comes before the last frame of the command line's own code only led there."""
    commands = [index for index, frame in enumerate(frames) if frame.filename.startswith(f"{_PACKAGE}cli{os.sep}")]
    return [frame for frame in frames[max(commands, default=0) :] if not _is_ours(frame.filename)]


def user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return _without_ours(traceback.extract_tb(error.__traceback__))


def format_exception(error: BaseException) -> str:
    """All frames are kept where none is the user's, since the fault is then in rewright."""
    whole = traceback.TracebackException.from_exception(error)
    if user_frames(error) or isinstance(error, SyntaxError):
        part: traceback.TracebackException | None = whole
        while part:
            part.stack = traceback.StackSummary.from_list(_without_ours(part.stack))
            part = part.__cause__ or part.__context__
    return "".join(whole.format()).rstrip()
