"""Finding the sessions that the hosts have saved: a project's, the latest, or one by its id."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctxjev_core._history.steps import Message
from ctxjev_core._understand.speech import spoken
from ctxjev_core.errors import CtxjevError, OptionError, StorageError
from ctxjev_core.transcripts.log import COPY_MARK, SessionLog
from ctxjev_core.transcripts.records import Record, first_records
from ctxjev_core.transcripts.source import of_file
from ctxjev_core.transcripts.table import LOGS
from ctxjev_core.transcripts.unpacking import PACKED_SUFFIXES

LOG_SUFFIXES = (".jsonl", *(f".jsonl{suffix}" for suffix in PACKED_SUFFIXES))

_OPENING_BYTES = 1 << 22
_MATCHES_NAMED = 3


@dataclass(frozen=True)
class Session:
    """A session's log, of which little has been read. `load_transcript(path)` reads it."""

    id: str
    path: Path
    modified: float
    """In seconds since 1970."""
    size: int
    """Of the file, in bytes."""
    is_copy: bool
    """Whether ctxjev made it from another session."""
    _log: type[SessionLog]

    @property
    def host(self) -> str:
        return self._log.host

    def first_request(self) -> str:
        """The first that the user typed, or "" if the start of the log has none."""
        messages = filter(None, map(self._log.message_in, _opening(self._log, self.path)))
        return next(filter(None, (spoken(text) for m in messages for text in _user_texts(m))), "")

    def project(self) -> str:
        """The folder that it was started in, or "" if the start of the log names none."""
        named = map(self._log.working_folder, _opening(self._log, self.path))
        return next((folder for folder in named if isinstance(folder, str)), "")

    def is_unused_copy(self) -> bool:
        """Whether ctxjev made it, and nothing has been said in it since."""
        return self.is_copy and self._log.is_unused_copy(of_file(self.path))


def sessions(project: str | os.PathLike[str] | None = None) -> Iterator[Session]:
    """The sessions that were started in a folder, or with `None` all of them, newest first."""
    folder = None if project is None else Path(os.path.realpath(project))
    return _described(((log, path) for log in LOGS for path in log.files(folder)), folder)


def latest_session(project: str | os.PathLike[str], *, unused_copies: bool = False) -> Session:
    """A copy counts only once it has been resumed, unless `unused_copies` is true."""
    for session in sessions(project):
        if unused_copies or not session.is_unused_copy():
            return session
    hosts = " or ".join(log.host for log in LOGS)
    raise StorageError(f"{project} has no {hosts} session: give a file or a session's id")


def find_session(prefix: str, project: str | os.PathLike[str] | None = None) -> Session | None:
    """The one whose id starts with `prefix`, among a project's sessions or, with `None`, all."""
    folder = None if project is None else Path(os.path.realpath(project))
    files = ((log, path) for log in LOGS for path in log.files(folder))
    named = ((log, path) for log, path in files if log.id_of(path).startswith(prefix))
    # One session can be in two files, as when it has been compressed. The newer counts.
    found = {each.id: each for each in reversed(list(_described(named, folder)))}
    if len(found) > 1 and prefix not in found:
        some = ", ".join(sorted(found)[:_MATCHES_NAMED])
        raise OptionError(f"{len(found)} sessions have an id that starts with {prefix}: {some}")
    return found.get(prefix) or next(iter(found.values()), None)


def session_folders() -> list[Path]:
    """Where each host keeps the logs of all projects."""
    return [log.folder() for log in LOGS]


def host_homes() -> list[Path]:
    return [log.home() for log in LOGS]


def is_session_of(project: Path, path: Path) -> bool:
    """Whether `path` is a log of a project's session or subagent. Both must be free of links."""
    return any(_is_own(log, project, path) for log in LOGS)


def _is_own(log: type[SessionLog], project: Path, path: Path) -> bool:
    is_in_place = log.belongs_to(project, path, _opening(log, path))
    return is_in_place and any(map(log.owns, _opening(log, path)))


def _described(
    files: Iterable[tuple[type[SessionLog], Path]], project: Path | None
) -> Iterator[Session]:
    """Newest first. A file is opened only when its turn comes."""
    dated = []
    for log, path in files:
        with suppress(OSError):  # the host may have just removed it
            if path.name.endswith(LOG_SUFFIXES):
                dated.append((path.stat(), log, path))
    for status, log, path in sorted(dated, key=lambda row: -row[0].st_mtime_ns):
        real = Path(os.path.realpath(path))
        if project and not log.belongs_to(project, real, _opening(log, path)):
            continue
        first = next(filter(log.owns, _opening(log, path)), None)
        if first and not log.is_subagent(first):
            is_copy = COPY_MARK in first
            yield Session(log.id_of(path), path, status.st_mtime, status.st_size, is_copy, log)


def _opening(log: type[SessionLog], path: Path) -> Iterator[Record]:
    """The first records, as far as they can be read."""
    with suppress(CtxjevError):
        if os.path.isfile(path):  # noqa: PTH113 (never raises; a pipe would block)
            records = first_records(of_file(path, opening=_OPENING_BYTES))
            yield from filter(log.is_well_formed, records)


def _user_texts(message: Message) -> list[str]:
    content = message.get("content") if message.get("role") == "user" else None
    parts = content if isinstance(content, list) else [{"text": content}]
    texts = (part.get("text") for part in parts if isinstance(part, dict))
    return [text for text in texts if isinstance(text, str)]
