"""The report of `ctxjev eval`, for a person or as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import click

from ctxjev_cli.reports.columns import table
from ctxjev_cli.streams import camel_case
from ctxjev_core.evaluation import Estimate, Evaluation, LongSessions, Period

_LEGEND = """\
cases     points in a session after which the agent needed three facts or more
facts     names and lines that one of the next 40 calls used, and only older tool traffic held
edits     the whole text that a later edit replaced
verdicts  how the latest test or build ended
prompts   your short messages, from the whole session so far
size      what a compaction left, as a share of the trigger
over      the requests that were sent over the trigger
In brackets, the 95% interval. This is retention, not task success, which no replay can show."""


def as_json(result: Evaluation, long: LongSessions) -> dict[str, Any]:
    lasting = [
        {**camel_case(pruner), "periods": [camel_case(period) for period in pruner.periods]}
        for pruner in long.pruners
    ]
    return {
        **camel_case(result),
        "pruners": [camel_case(pruner) for pruner in result.pruners],
        "skipped": {str(log): cause for log, cause in result.skipped.items()},
        "longSessions": {**camel_case(long, "skipped"), "pruners": lasting},
    }


def lines(result: Evaluation, long: LongSessions) -> Iterator[str]:
    yield from _one_compaction(result)
    yield ""
    yield from _long_sessions(long)
    yield click.style(f"\n{_LEGEND}", dim=True)


def _one_compaction(result: Evaluation) -> Iterator[str]:
    if not result.cases:
        yield "Cases: 0. No single run is long enough, and goes on to use its earlier tool traffic."
        return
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


def _long_sessions(long: LongSessions) -> Iterator[str]:
    trigger = f"{long.trigger_tokens:,} tokens"
    if not long.sessions:
        yield (
            f"Long sessions: 0. No folder's runs add up to {trigger}; "
            "give more logs, or a lower --trigger-tokens."
        )
        return
    yield (
        f"Long sessions: {long.sessions:,}. "
        f"Each is a folder's runs back to back, compacted whenever they pass {trigger}.\n"
    )
    own_rows = (
        [
            ("all", pruner.name, *_cells(pruner.overall)),
            *((_numbers(period), pruner.name, *_cells(period)) for period in pruner.periods),
        ]
        for pruner in long.pruners
    )
    rows = [row for pair in zip_longest(*own_rows) for row in pair if row]
    headings = ("compactions", "", "count", "facts", "edits", "prompts", "size", "over")
    yield from table(headings, rows, right=(2, 5, 6, 7))
    if long.facts_searched:
        yield (
            f"\nOf the facts that ctxjev missed, {long.facts_searched:,} were searched for, "
            f"and one search found {long.facts_found:,}."
        )


def _numbers(period: Period) -> str:
    return f"{period.first} to {period.last}" if period.last else f"{period.first} on"


def _cells(period: Period) -> tuple[str, ...]:
    return (
        f"{period.compactions:,}",
        _percent(period.facts),
        _percent(period.edits),
        f"{period.prompts.mean:.0%}" if period.prompts else "none",
        f"{period.size_after:.0%}" if period.size_after else "none",
        f"{period.requests_over_trigger:,} of {period.requests:,}",
    )


def _percent(found: Estimate | None) -> str:
    if found is None:
        return "no cases"
    return f"{found.mean:4.0%} ({found.low * 100:.0f} to {found.high * 100:.0f})"
