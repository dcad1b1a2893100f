"""`ctxjev recall`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ctxjev_cli.options.archive import archive_option
from ctxjev_cli.streams import emit
from ctxjev_core.archive import Archive, select_lines
from ctxjev_core.errors import RecallError


@click.command()
@click.argument("cut_id", metavar="ID")
@click.option("--grep", metavar="TEXT", help="Only the lines that hold this text, numbered.")
@click.option("--lines", metavar="A:B", help="Only this range of lines, counted from 1.")
@archive_option
def recall(cut_id: str, grep: str | None, lines: str | None, archive: Path | None) -> None:
    """Print something that was cut, exactly as it was."""
    store = Archive(archive)
    content = store.recall(cut_id)
    if isinstance(content, bytes):
        if grep or lines or sys.stdout.isatty():
            raise RecallError(f"this cut is an image: open {store.path(cut_id)}")
        emit(content)
        return
    text = select_lines(content, grep=grep, lines=lines)
    if (grep or lines) and not text:
        raise RecallError(f"no line of {cut_id} matches")
    if (grep or lines or sys.stdout.isatty()) and not text.endswith("\n"):
        text += "\n"
    emit(text.encode("utf-8", "surrogatepass"))
