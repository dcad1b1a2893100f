"""`ctxjev sessions`."""

from __future__ import annotations

import click

from ctxjev_cli.options.session import project_folder
from ctxjev_cli.reports import sessions as report
from ctxjev_cli.streams import emit_json
from ctxjev_cli.terminal import printable, show, width
from ctxjev_core.transcripts.sessions import sessions as sessions_of


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="List those of every project.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="How many to list.",
)
@click.option("--json", "as_json", is_flag=True, help="Print them as JSON, with their paths.")
def sessions(everywhere: bool, limit: int, as_json: bool) -> None:
    """List this project's sessions, newest first."""
    project = None if everywhere else project_folder()
    found = list(sessions_of(project))
    if as_json:
        emit_json([report.as_json(session) for session in found[:limit]])
    elif found:
        show(report.lines(found[:limit], found, width(), with_projects=everywhere))
    if not found:
        where = f" in {printable(str(project))}; --all lists every project's" if project else ""
        click.echo(f"No sessions{where}.", err=True)
    elif len(found) > limit:
        click.echo(f"{len(found) - limit:,} more, which --limit {len(found)} lists.", err=True)
