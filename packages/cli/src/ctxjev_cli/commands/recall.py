"""`ctxjev recall`."""

from __future__ import annotations

import sys

import click

from ctxjev_cli.options.archive import archive_option, namespace_option
from ctxjev_cli.streams import emit
from ctxjev_core.archive import Archive, first_line_of, select_lines
from ctxjev_core.errors import RecallError


@click.command()
@click.argument("cut_id", metavar="ID")
@click.option("--grep", metavar="TEXT", help="Only the lines that hold this text, numbered.")
@click.option("--lines", metavar="A:B", help="Only this range of lines, as the notes number them.")
@archive_option
@namespace_option
def recall(
    cut_id: str, grep: str | None, lines: str | None, archive: str | None, namespace: str | None
) -> None:
    """Print something that was cut, exactly as it was."""
    store = Archive(archive, namespace=namespace)
    content = store.recall(cut_id)
    if isinstance(content, bytes):
        if grep or lines or sys.stdout.isatty():
            way = f"open {store.path(cut_id)}" if store.folder else "send the output to a file"
            raise RecallError(f"this cut is an image: {way}")
        emit(content)
        return
    text = select_lines(content, grep=grep, lines=lines, first_line=first_line_of(cut_id, content))
    if (grep or lines) and not text:
        raise RecallError(f"no line of {cut_id} matches")
    if (grep or lines or sys.stdout.isatty()) and not text.endswith("\n"):
        text += "\n"
    emit(text.encode("utf-8", "surrogatepass"))
