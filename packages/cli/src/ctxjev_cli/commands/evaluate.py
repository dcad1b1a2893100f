"""`ctxjev eval`."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from ctxjev_cli.options.proxy import TOKENS
from ctxjev_cli.reports import evaluate as report
from ctxjev_cli.streams import emit_json
from ctxjev_cli.terminal import printable, show
from ctxjev_core import evaluation
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts.sessions import session_folders

_SKIPPED_SHOWN = 3


@click.command("eval")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option(
    "--keep",
    type=click.FloatRange(0, 1),
    default=0.2,
    show_default=True,
    metavar="SHARE",
    help="The share of older tool traffic to keep in one compaction.",
)
@click.option(
    "--trigger-tokens",
    type=TOKENS,
    default=100_000,
    show_default=True,
    metavar="N",
    help="Compact a long session past this size.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def evaluate(paths: tuple[Path, ...], keep: float, trigger_tokens: int, as_json: bool) -> None:
    """Replay your own sessions offline, and see what one compaction keeps, and many.

    Each PATH is a log or a folder of logs; by default, the session folders of Claude Code and
    Codex. What ctxjev has already cut is left out. Nothing is written or sent.
    """
    defaults = session_folders()
    logs = evaluation.logs_under(paths or filter(Path.is_dir, defaults))
    if not logs:
        raise FormatError(f"no session logs in {' or '.join(map(str, paths or defaults))}")
    result = evaluation.evaluate(_with_progress(logs, "One compaction"), keep=keep)
    skipped = [printable(f"{log}: {cause}") for log, cause in result.skipped.items()]
    if not result.cases and len(skipped) == len(logs):
        raise FormatError(skipped[0])
    for line in skipped[:_SKIPPED_SHOWN]:
        click.echo(f"Skipped {line}", err=True)
    if len(skipped) > _SKIPPED_SHOWN:
        click.echo(f"Skipped {len(skipped) - _SKIPPED_SHOWN:,} more, which --json lists.", err=True)
    logging.getLogger("ctxjev").setLevel(logging.ERROR)  # the report counts what it would warn of
    long = evaluation.evaluate_long_sessions(
        _with_progress(logs, "Long sessions "), trigger_tokens=trigger_tokens
    )
    if not result.cases and not long.sessions:
        raise FormatError(
            f"nothing to measure: no run passes {evaluation.MIN_HISTORY_TOKENS:,} tokens "
            "and then goes on to use its earlier tool traffic"
        )
    if as_json:
        emit_json(report.as_json(result, long))
    else:
        show(report.lines(result, long))


def _with_progress(logs: list[Path], label: str) -> Iterator[Path]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(logs, label=label, file=sys.stderr, hidden=hidden) as progress:
        yield from progress
