"""The report of `ctxjev compact`, for a person or as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from ctxjev_cli.reports.columns import columns, table
from ctxjev_cli.reports.totals import Total, by_file, by_tool, outside_calls
from ctxjev_cli.saving import saved_lines
from ctxjev_cli.streams import camel_case
from ctxjev_cli.terminal import ACTION_COLOURS, harmless, printable
from ctxjev_core import CompactResult, Decision
from ctxjev_core.transcripts import Transcript

_ROWS = 4
_SUBJECT_CHARS = 44
# Multiples of the input price, for a five-minute cache.
_CACHE_WRITE, _CACHE_READ = 1.25, 0.1


def as_json(transcript: Transcript, result: CompactResult) -> dict[str, Any]:
    return {
        "format": transcript.host or result.format,
        "scorer": result.scorer,
        "tokensBefore": result.tokens_before,
        "tokensAfter": result.tokens_after,
        "targetTokens": result.target_tokens,
        "overBudget": result.over_budget,
        "thinkingTokensRemoved": result.thinking_tokens_removed,
        "cache": camel_case(result.cache),
        "usage": camel_case(result.usage),
        "notices": [*transcript.notices, *result.notices],
        "decisions": [camel_case(decision) for decision in result.decisions],
    }


def lines(
    transcript: Transcript,
    result: CompactResult,
    saved: dict[str, Any],
    *,
    dry_run: bool,
    fold: bool,
) -> Iterator[str]:
    calls = [decision for decision in result.decisions if decision.role == "tool"]
    texts = [decision for decision in result.decisions if decision.role != "tool"]
    before, after = result.tokens_before, result.tokens_after
    yield click.style(
        f"{before:,} → {after:,} tokens ({1 - after / max(before, 1):.0%} smaller), "
        f"target {result.target_tokens:,}",
        bold=True,
    )
    kind = transcript.host or result.format
    yield f"{kind}, scored by {result.scorer}. {_fates(calls, 'tool calls')}"
    if any(decision.action != "keep" for decision in texts):
        yield f"Old conversation was folded. {_fates(texts, 'texts')}"
    yield from _by_tool(result)
    yield from _size_table("By file", by_file(result)[:_ROWS])
    yield from _listing(result.decisions) if dry_run else _largest(result.decisions)
    yield ""
    yield from map(harmless, _closing(transcript, result, saved, dry_run, fold))


def _fates(decisions: Sequence[Decision], noun: str) -> str:
    """What an earlier compaction shortened is not whole, though this one left it alone."""
    staying = [each for each in decisions if each.action != "drop"]
    shortened = sum(each.action != "keep" or each.is_excerpt for each in staying)
    return (
        f"Of {len(decisions):,} {noun}: {len(staying) - shortened:,} whole, "
        f"{shortened:,} shortened, {len(decisions) - len(staying):,} dropped."
    )


def _size_table(title: str, rows: Sequence[tuple[Any, ...]], *more_headings: str) -> list[str]:
    """Each row is a name, its tokens before and after, and any further cells."""
    headings = (title.ljust(_SUBJECT_CHARS), "before", "after", *more_headings)
    cells = [(_short(name), f"{old:,}", f"{new:,}", *rest) for name, old, new, *rest in rows]
    return ["", *table(headings, cells, right=(1, 2))] if rows else []


def _by_tool(result: CompactResult) -> list[str]:
    rows = by_tool(result)
    if len(rows) > _ROWS:
        rows, rest = rows[: _ROWS - 1], rows[_ROWS - 1 :]
        before, after = sum(row.before for row in rest), sum(row.after for row in rest)
        rows.append(Total(f"{len(rest)} other tools", before, after))
    return _size_table("By tool", [*rows, *outside_calls(result)])


def _largest(decisions: Sequence[Decision]) -> list[str]:
    cuts = [decision for decision in decisions if decision.action != "keep"]
    cuts.sort(key=lambda decision: decision.tokens_after - decision.tokens_before)
    rows = [(_title(cut), cut.tokens_before, cut.tokens_after, cut.reason) for cut in cuts[:_ROWS]]
    return _size_table("Largest cuts", rows, "why")


def _listing(decisions: Sequence[Decision]) -> Iterator[str]:
    rows = [("Entry", "action", "before", "after", "why")] + [
        (
            _short(each.entry_id if each.role == "tool" else _title(each)),
            each.action,
            f"{each.tokens_before:,}",
            f"{each.tokens_after:,}",
            each.reason,
        )
        for each in decisions
    ]
    headings, *padded = columns(rows, right=(2, 3))
    yield from ("", click.style("".join(headings), dim=True))
    for decision, (name, action, *rest) in zip(decisions, padded, strict=True):
        yield name + click.style(action, ACTION_COLOURS[decision.action]) + "".join(rest)
        if decision.role == "tool":
            yield f"  {_title(decision)}"


def _title(decision: Decision) -> str:
    if decision.role != "tool":
        return f"{decision.entry_id} {decision.role}"
    name = printable(decision.tool_name or "tool")[:20]
    return f"{name} {_short(decision.subject, _SUBJECT_CHARS - len(name) - 1)}"


def _short(text: str, limit: int = _SUBJECT_CHARS) -> str:
    """A path is known by its end, and anything else by its start."""
    text = printable(text)
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…" if " " in text else "…" + text[1 - limit :]


def _closing(
    transcript: Transcript, result: CompactResult, saved: dict[str, Any], dry_run: bool, fold: bool
) -> Iterable[str]:
    yield from (f"Note: {printable(notice)}." for notice in (*transcript.notices, *result.notices))
    if result.over_budget:
        excess = result.tokens_after - result.target_tokens
        way_out = "" if fold else " --fold archives old conversation too."
        yield f"Over the target by {excess:,} tokens: all that is left has to stay.{way_out}"
    if result.thinking_tokens_removed:
        yield f"{result.thinking_tokens_removed:,} tokens of thinking go with the edits."
    if requests := result.usage.requests:
        sent, cost = result.usage.input_tokens, result.usage.cost_usd
        yield f"Sent to Jev: {sent:,} tokens in {requests} requests, ${cost:.4f}."
    if result.replacements:
        again, freed = result.cache.invalidated_tokens, result.tokens_before - result.tokens_after
        payback = math.ceil(again * (_CACHE_WRITE - _CACHE_READ) / (freed * _CACHE_READ)) or 1
        yield f"Prompt cache: {again:,} tokens to write again, repaid by request {payback:,}."
    else:
        yield "Nothing was changed."
    if dry_run:
        yield f"Dry run: nothing {'but the page ' if 'html' in saved else ''}was written."
    if "archive" in saved:
        largest = max(result.cuts.values(), key=lambda cut: len(cut.content))
        yield f"{len(result.cuts):,} cuts archived. To get one back: ctxjev recall {largest.id}"
    yield from saved_lines(saved)
