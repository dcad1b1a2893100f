"""What the user is told of a compaction: one line at once, and more in /ctxjev:status."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ctxjev_core import CompactResult, Decision
from ctxjev_plugin.blocks import blocks_of, text_of
from ctxjev_plugin.state import Run
from ctxjev_plugin.terminal import counted

_LISTED_CALLS = 5


def describe_result(run: Run, result: CompactResult, *, was_steered: bool) -> None:
    calls = [d for d in result.decisions if d.role == "tool"]
    texts = [d for d in result.decisions if d.role != "tool"]
    folded = [d for d in texts if d.action == "drop" or d.is_excerpt]
    removed = sum(d.action == "drop" for d in calls)
    amounts = {"call": removed, "old text": len(folded)}
    gone = [counted(count, noun) for noun, count in amounts.items() if count]
    sentences = [
        f"Compacted from about {run.tokens_before:,} to {run.tokens_after:,} tokens, no summary.",
        f"Tool results now in context: {_holdings(result, calls)}.",
        f"Moved to the archive: {' and '.join(gone)}." if gone else "",
        "Claude can recall all that was cut." if run.can_recall else "",
        "Your text only guided what stays; /compact summary asks for one." if was_steered else "",
    ]
    run.line = " ".join(filter(None, sentences))
    run.cut = [*_cut_calls(calls), *_folded_texts(folded)]


def _holdings(result: CompactResult, calls: list[Decision]) -> str:
    """Of all the calls that stay, whichever compaction last changed them."""
    staying = [d for d in calls if d.action != "drop"]
    shortened = {d.entry_id.removeprefix("tool:") for d in staying if d.is_excerpt}
    bare = sum(
        all(line.startswith("[ctxjev: ") for line in text_of(block).splitlines())
        for block in blocks_of(result.messages, "tool_result")
        if block["tool_use_id"] in shortened
    )
    whole, partial = len(staying) - len(shortened), len(shortened) - bare
    return f"{whole:,} whole, {partial:,} in part, {bare:,} only as a note"


def _cut_calls(calls: list[Decision]) -> Iterator[str]:
    cut = [d for d in calls if d.action == "drop" or d.tokens_after < d.tokens_before]
    cut.sort(key=lambda d: d.tokens_after - d.tokens_before)
    for d in cut[:_LISTED_CALLS]:
        lost = d.tokens_before - d.tokens_after
        share = f"{lost:,} of {d.tokens_before:,}" if d.tokens_after else f"all {lost:,}"
        where = f"; id {d.cut_ids[0]}" if d.cut_ids else ""
        yield f"{share} tokens ({d.reason}{where}) of {d.tool_name}({d.subject})"
    if rest := cut[_LISTED_CALLS:]:
        lost = sum(d.tokens_before - d.tokens_after for d in rest)
        yield f"{lost:,} tokens of {counted(len(rest), 'other call')}"


def _folded_texts(folded: list[Decision]) -> Iterator[str]:
    for reason, count in Counter(d.reason for d in folded).most_common():
        lost = sum(d.tokens_before - d.tokens_after for d in folded if d.reason == reason)
        yield f"{lost:,} tokens of {counted(count, 'text')}: {reason}"
