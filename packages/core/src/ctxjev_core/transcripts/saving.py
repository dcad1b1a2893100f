"""Saving a changed transcript, without ever replacing a session."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ctxjev_core._history.steps import Replacements
from ctxjev_core.errors import FormatError, OptionError
from ctxjev_core.files import write_private
from ctxjev_core.transcripts.loading import log_kind
from ctxjev_core.transcripts.source import of_file
from ctxjev_core.transcripts.transcript import Transcript


@dataclass(frozen=True)
class Saved:
    path: Path
    resume: str | None
    """For a session, the shell command that continues from it."""
    notices: list[str]


def save_copy(
    transcript: Transcript, replacements: Replacements, out: Path | None = None
) -> Saved | None:
    """Saves the copy that a result's `replacements` describe.

    With no `out`, it goes beside the original under a new name, and only if something changed.
    """
    if not (out or replacements):
        return None
    copy = transcript.copy(replacements, out)
    if out:
        notices = [f"{out} existed, and was replaced"] if _has_content(out) else []
        write_output(out, copy.data)
    elif transcript.path:
        out, notices = copy.path or _unused_name(transcript.path), []
        write_private(out, copy.data, overwrite=False)
    else:
        raise OptionError("this transcript came from a stream, so say where to save it")
    command, hint = transcript.resume_command(copy, out), transcript.resume_hint(copy, out)
    return Saved(out, shlex.join(command) if command else None, notices + ([hint] if hint else []))


def write_output(path: Path, data: bytes) -> None:
    """Writes where the user said, through any link, whole or not at all."""
    refuse_session_log(path)
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(data)
    else:
        write_private(Path(os.path.realpath(path)), data)


def refuse_session_log(path: Path) -> None:
    """Raises if writing to `path` would lose a session. A copy that was never resumed may go."""
    if not _has_content(path):
        return
    try:
        source = of_file(Path(os.path.realpath(path)), log_kind)
    except FormatError:
        return
    if (log := log_kind(source)) and not log.is_unused_copy(source):
        raise OptionError(f"{path} is a {log.host} session, which is never overwritten")


def _has_content(path: Path) -> bool:
    real = os.path.realpath(path)
    return os.path.isfile(real) and os.path.getsize(real) > 0  # noqa: PTH113, PTH202 (never raise)


def _unused_name(original: Path) -> Path:
    """`chat.compacted.json` beside `chat.json`, with a number if that is taken."""
    marks = (f"compacted-{number}" if number > 1 else "compacted" for number in count(1))
    names = (original.with_name(f"{original.stem}.{mark}.json") for mark in marks)
    return next(name for name in names if not os.path.lexists(name))
