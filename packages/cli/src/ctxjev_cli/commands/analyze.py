"""`ctxjev analyze`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ctxjev_cli.options.prune import policy_of, prune_options, run
from ctxjev_cli.options.session import SESSION_HELP, file_argument
from ctxjev_cli.page import document, html_option
from ctxjev_cli.page.analysis import of_analysis
from ctxjev_cli.reports import analyze as report
from ctxjev_cli.streams import emit_json, load, refuse_overwriting
from ctxjev_cli.terminal import printable, show, width


@click.command(epilog=SESSION_HELP)
@file_argument
@prune_options
@click.option("--json", "as_json", is_flag=True, help="Print the analysis as JSON.")
@html_option
def analyze(file: Path, as_json: bool, html: Path | None, **flags: Any) -> None:
    """Show a verdict for each entry of SESSION, and what `prune` would remove."""
    refuse_overwriting(file, html=html)
    transcript = load(file)
    analysis, pruned = run(transcript, flags)
    if html:
        document.write(html, of_analysis(transcript, analysis, pruned, policy_of(flags)))
        click.echo(f"Wrote {printable(str(html))}", err=True)
    if as_json:
        emit_json(report.as_json(transcript, analysis, pruned))
    else:
        show(report.lines(transcript, analysis, pruned, width()))
