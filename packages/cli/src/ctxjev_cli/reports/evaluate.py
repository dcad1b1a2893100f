"""The report of `ctxjev eval`, for a person or as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from ctxjev_cli.reports.columns import table
from ctxjev_cli.streams import camel_case
from ctxjev_core.evaluation import Estimate, Evaluation

_LEGEND = """\
facts     names and lines that one of the next 40 calls used, and only older tool traffic held
edits     the whole text that a later edit replaced
verdicts  how the latest test or build ended
In brackets, the 95% interval. This is retention, not task success, which no replay can show."""


def as_json(result: Evaluation) -> dict[str, Any]:
    return {
        **camel_case(result),
        "pruners": [camel_case(pruner) for pruner in result.pruners],
        "skipped": {str(log): cause for log, cause in result.skipped.items()},
    }


def lines(result: Evaluation) -> Iterator[str]:
    yield (
        f"Cases: {result.cases:,}. Logs: {result.logs:,}. "
        f"Each pruner keeps {result.keep:.0%} of the older tool traffic.\n"
    )
    rows = [
        (
            pruner.name if pruner.is_baseline else f"ctxjev {pruner.name}",
            *map(_percent, (pruner.facts, pruner.edits, pruner.verdicts)),
        )
        for pruner in result.pruners
    ]
    yield from table(("", "facts", "edits", "verdicts"), rows)
    yield click.style(f"\n{_LEGEND}", dim=True)


def _percent(found: Estimate | None) -> str:
    if found is None:
        return "no cases"
    return f"{found.mean:4.0%} ({found.low * 100:.0f} to {found.high * 100:.0f})"
