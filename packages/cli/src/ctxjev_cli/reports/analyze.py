"""The report of `ctxjev analyze`, for a person or as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click
from rich.cells import cell_len

from ctxjev_cli.reports.columns import clipped, columns
from ctxjev_cli.reports.prune import entries, notices, outcome
from ctxjev_cli.streams import camel_case
from ctxjev_cli.terminal import ACTION_COLOURS, printable
from ctxjev_core import Analysis, PrunedEntries, PruneResult
from ctxjev_core.transcripts import Transcript

_NOT_IN_JSON = ("messages", "entries", "analysis", "replacements", "notices")
# As in the npm packages, these keys appear only when they have something to say.
_OPTIONAL = ("tied", "heldBack", "firstUserEntryRemoved", "firstEntryRemovedWithoutUserEntry")
LEGEND = {"keep": "relevant", "summarize": "worth shortening", "drop": "removed by prune"}
_HEADINGS = ("id", "tool or role", "verdict", "score", "excerpt")
_MAX_ID_CELLS, _MAX_NAME_CELLS, _MIN_EXCERPT_CELLS = 40, 16, 16


def as_json(
    transcript: Transcript, analysis: Analysis, pruned: PruneResult | PrunedEntries
) -> dict[str, Any]:
    def stated(value: object, *skipped: str) -> dict[str, Any]:
        fields = camel_case(value, *skipped).items()
        return {key: item for key, item in fields if item or key not in _OPTIONAL}

    return {
        "decisions": list(map(stated, analysis.decisions)),
        "savings": camel_case(analysis.savings),
        "prune": stated(pruned, *_NOT_IN_JSON),
        "usage": camel_case(analysis.usage),
        "scorer": analysis.scorer,
        "notices": notices(transcript, analysis, pruned),
    }


def lines(
    transcript: Transcript, analysis: Analysis, pruned: PruneResult | PrunedEntries, width: int
) -> Iterator[str]:
    legend = (f"{click.style(name, ACTION_COLOURS[name])}: {it}" for name, it in LEGEND.items())
    kept_drops = {name for ids in vars(pruned.kept_drops).values() for name in ids}
    yield clipped(f"Goal: {printable(analysis.goal) or 'none'}", width)
    yield "   ".join([*legend, "*: stays all the same"])
    yield from ("", *_rows(analysis, kept_drops, width), "")
    yield click.style(_totals(analysis), bold=True)
    yield from ties(analysis)
    yield from outcome(transcript, analysis, pruned, done=False)
    if isinstance(pruned, PruneResult):
        yield "This is not what compact would cut: for that, run ctxjev compact --dry-run."


def ties(analysis: Analysis) -> Iterator[str]:
    if any(decision.tied for decision in analysis.decisions):
        yield "Every entry matches the goal equally, so position decided."


def _rows(analysis: Analysis, kept_drops: set[str], width: int) -> Iterator[str]:
    rows = [
        (
            clipped(printable(entry.id), _MAX_ID_CELLS),
            clipped(printable(entry.tool_name or entry.role), _MAX_NAME_CELLS),
            f"{decision.action}*" if entry.id in kept_drops else decision.action,
            f"{decision.combined_score:.2f}",
            printable(entry.content[: 4 * width]),
        )
        for entry, decision in zip(analysis.entries, analysis.decisions, strict=True)
    ]
    headings, *padded = columns([_HEADINGS, *rows])
    yield click.style("".join(headings), dim=True)
    room = max(width - cell_len("".join(headings[:-1])), _MIN_EXCERPT_CELLS)
    for decision, row in zip(analysis.decisions, padded, strict=True):
        name, kind, verdict, score, excerpt = row
        verdict = click.style(verdict, ACTION_COLOURS[decision.action])
        yield name + kind + verdict + score + clipped(excerpt, room)


def _totals(analysis: Analysis) -> str:
    savings = analysis.savings
    return (
        f"{entries(savings.total_entries)}, {savings.total_tokens:,} tokens: "
        f"{savings.kept_entries:,} keep, "
        f"{savings.summarized_entries:,} summarize ({savings.summarizable_tokens:,} tokens), "
        f"{savings.dropped_entries:,} drop ({savings.dropped_tokens:,} tokens)."
    )
