"""The argument that names a history: a file, a session's id, a project's folder, or nothing."""

from __future__ import annotations

import os
import re
import sys
from functools import partial
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from ctxjev_cli.reports.sessions import title
from ctxjev_core.errors import StorageError
from ctxjev_core.files import reading
from ctxjev_core.transcripts.sessions import Session, find_session, latest_session, sessions

_ID_PREFIX = re.compile(r"[0-9A-Fa-f][0-9A-Fa-f-]+")


def project_folder() -> Path:
    """The working folder or, if it has no session, the nearest above it in its git repository."""
    with reading(Path()):  # it may have been deleted
        folders = [Path.cwd(), *Path.cwd().parents]
    top = next((i for i, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    return next((folder for folder in folders[: top + 1] if any(sessions(folder))), folders[0])


def _session(given: str | None, unused_copies: bool) -> Session | None:
    """`None` if `given` is to be read as a file, which wins over any other meaning."""
    if given == "-":
        return None
    if given and os.path.isdir(given):  # noqa: PTH112 (never raises)
        return latest_session(given, unused_copies=unused_copies)
    if given is not None and os.path.lexists(given):
        return None
    if given is None or given == "latest":
        return latest_session(project_folder(), unused_copies=unused_copies)
    if not _ID_PREFIX.fullmatch(given):
        return None
    if found := find_session(given.lower(), project_folder()) or find_session(given.lower()):
        return found
    raise StorageError(f"{given} is neither a file nor a session's id; see `ctxjev sessions`")


def _path(
    context: click.Context, _argument: click.Parameter, given: str | None, *, unused_copies: bool
) -> Path:
    if context.resilient_parsing:  # the shell is completing the line
        return Path()
    if given == "":
        raise click.BadParameter("it is empty")
    if given == "-" and sys.stdin is None:
        raise StorageError("stdin is closed")
    if session := _session(given, unused_copies):
        click.echo(f"Session {title(session)}", err=True)
        return session.path
    return Path(given or "")


def _completions(
    _context: click.Context, _argument: click.Parameter, typed: str
) -> list[CompletionItem]:
    own = sessions(project_folder()) if typed else ()
    ids = [CompletionItem(session.id) for session in own if session.id.startswith(typed)]
    return ids or [CompletionItem(typed, type="file")]


_argument = partial(
    click.argument, required=False, metavar="[SESSION]", shell_complete=_completions
)

file_argument = _argument("file", callback=partial(_path, unused_copies=False))
"""Gives `file`, a path or `-`. A copy that was never resumed is not the latest session."""

session_argument = _argument("session", callback=partial(_path, unused_copies=True))
"""Gives `session`, likewise, for a command that looks at what was cut: any copy counts."""

SESSION_HELP = (
    "SESSION is a file, - for stdin, a session's id or the start of one, or a project's folder. "
    "By default it is the latest session of the project that you are in."
)
