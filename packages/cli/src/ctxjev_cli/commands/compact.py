"""`ctxjev compact`."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import click

from ctxjev_cli.options.archive import archive_option
from ctxjev_cli.options.scorer import Scoring, scorer_options
from ctxjev_cli.options.session import SESSION_HELP, file_argument
from ctxjev_cli.page import html_option
from ctxjev_cli.reports import compact as report
from ctxjev_cli.saving import save
from ctxjev_cli.streams import OUTPUT_PATH, emit_json, load, refuse_overwriting
from ctxjev_cli.terminal import show
from ctxjev_core import CompactResult, compact_transcript
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError


@click.command(epilog=SESSION_HELP)
@file_argument
@click.option("--target-tokens", type=click.IntRange(min=0), metavar="N", help="The size to fit.")
@click.option(
    "--keep",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="The share of the older tool traffic to keep.  [default: 0.2]",
)
@click.option("--fold", is_flag=True, help="Archive old conversation too, where it takes the room.")
@click.option("--goal", help="What the agent is after.  [default: the first and latest requests]")
@scorer_options(default="reuse", keep_threshold=True)
@click.option(
    "--keep-rounds",
    type=click.IntRange(min=0),
    default=1,
    show_default=True,
    metavar="N",
    help="How many of the latest model responses stay untouched, with their results.",
)
@click.option(
    "--pin", multiple=True, metavar="NAME", help="An id, tool name or glob to leave whole."
)
@click.option("--model", help="The model that will read it.  [default: the one in SESSION]")
@click.option(
    "--thinking",
    type=click.Choice(["auto", "strip", "keep"]),
    default="auto",
    show_default=True,
    help="What to do with thinking after the first edit, which newer models reject.",
)
@click.option(
    "--min-reduction",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="SHARE",
    help="Change nothing unless the history shrinks by this much.",
)
@click.option("--out", type=OUTPUT_PATH, help="Where to write the result.")
@archive_option
@click.option("--dry-run", is_flag=True, help="List every decision. Write nothing but --html.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, on stdout.")
@html_option
def compact(
    file: Path,
    scoring: Scoring,
    out: Path | None,
    archive: str | None,
    dry_run: bool,
    as_json: bool,
    html: Path | None,
    **options: Any,
) -> None:
    """Shrink the tool traffic in SESSION to what the agent is likely to need.

    Messages go to stdout. A Claude Code or Codex session log becomes a new session beside the
    original. Either way the cuts are archived for `ctxjev recall`, and the input is never changed.
    """
    refuse_overwriting(file, out=out, html=html)
    transcript = load(file)
    store = Archive(archive)
    job = partial(
        compact_transcript,
        transcript,
        archive=None if dry_run or scoring.show_requests else store,
        recallable=True,
        **options,
    )
    result = scoring.run(job)
    _refuse_unmatched(options["pin"], result)
    if html:
        from ctxjev_cli.page import document
        from ctxjev_cli.page.compaction import of_compaction

        place = store if archive else None
        document.write(html, of_compaction(transcript, result, dry_run=dry_run, archive=place))
    held = result.messages if as_json else None
    saved = {} if dry_run else save(transcript, result.replacements, out, report_holds=held)
    if result.cuts and not dry_run:
        saved["archive"] = str(store)
    if html:
        saved["html"] = str(html)
    if as_json:
        emit_json({**report.as_json(transcript, result), **saved})
    else:
        lines = report.lines(transcript, result, saved, dry_run=dry_run, fold=options["fold"])
        show(lines, stderr=True)


def _refuse_unmatched(pins: Sequence[str], result: CompactResult) -> None:
    """A mistyped pin would let go of the very call that it was meant to keep."""
    ids = [decision.entry_id for decision in result.decisions]
    tools = (decision.tool_name for decision in result.decisions if decision.tool_name)
    names = {*ids, *(name.removeprefix("tool:") for name in ids), *tools}
    for pin in pins:
        if pin not in names and not any(fnmatchcase(name, pin) for name in names):
            raise OptionError(
                f"--pin {pin} is not the id of any entry, or the name of any tool here"
            )
