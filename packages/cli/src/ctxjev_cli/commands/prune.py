"""`ctxjev prune`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ctxjev_cli.options.prune import prune_options, run
from ctxjev_cli.options.session import SESSION_HELP, file_argument
from ctxjev_cli.reports.prune import outcome
from ctxjev_cli.saving import save, saved_lines
from ctxjev_cli.streams import OUTPUT_PATH, load, refuse_overwriting
from ctxjev_cli.terminal import harmless


@click.command(epilog=SESSION_HELP)
@file_argument
@prune_options
@click.option("--out", type=OUTPUT_PATH, help="Where to write the result.")
def prune(file: Path, out: Path | None, **flags: Any) -> None:
    """Remove the entries of SESSION that score low. They cannot be recalled.

    The result goes to stdout. A Claude Code or Codex session log becomes a new session beside the
    original, which is never changed.
    """
    refuse_overwriting(file, out=out)
    transcript = load(file)
    analysis, pruned = run(transcript, flags)
    saved = save(transcript, pruned.replacements, out)
    for line in (*outcome(transcript, analysis, pruned, done=True), *saved_lines(saved)):
        click.echo(harmless(line), err=True)
