"""`ctxjev search`."""

from __future__ import annotations

from pathlib import Path

import click

from ctxjev_cli.options.archive import archive_option, namespace_option
from ctxjev_cli.options.session import SESSION_HELP, session_argument
from ctxjev_cli.streams import emit, load
from ctxjev_core.archive import Archive, tool
from ctxjev_core.archive.sessions import scope_of_log
from ctxjev_core.errors import OptionError, RecallError


@click.command(epilog=SESSION_HELP)
@click.argument("text")
@session_argument
@archive_option
@namespace_option
def search(text: str, session: Path, archive: str | None, namespace: str | None) -> None:
    """Find TEXT in all that SESSION has lost. It can be a name, a line, a path or some words."""
    if not text.strip():
        raise OptionError("give some text to search for")
    scope = scope_of_log(load(session))
    found = tool.search(Archive(archive, namespace=namespace), scope, text)
    if not found.passages:
        raise RecallError(" ".join(found.remarks))
    click.echo(" ".join(found.remarks), err=True)
    emit(("\n\n".join(found.passages) + "\n").encode("utf-8", "backslashreplace"))
