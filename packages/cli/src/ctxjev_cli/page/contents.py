"""What the page shows of a compaction or an analysis. page.js reads these keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypedDict

from ctxjev_cli.reports.prune import KEPT_BECAUSE, outcome
from ctxjev_core import Analysis, CompactResult, PrunedEntries, PruneResult, estimate_tokens
from ctxjev_core.transcripts import Transcript

Passages = Sequence[tuple[str, str, str]]
"""The part, the fate and the text of each."""

_SUBJECT_CHARS = 300
_VERDICTS = {
    "keep": "scores above both thresholds",
    "summarize": "scores under the summarize threshold",
    "drop": "scores under the drop threshold",
}


class Row(TypedDict):
    id: str
    kind: str
    subject: str
    action: str
    reason: str
    score: float | None
    before: int
    after: int
    passages: Passages


class Contents(TypedDict):
    title: str
    before: int
    after: int
    remarks: list[str]
    entries: list[Row]


def of_compaction(transcript: Transcript, result: CompactResult) -> Contents:
    passages = result.passages()
    rows = [
        Row(
            id=decision.entry_id,
            kind=decision.tool_name or decision.role,
            subject=decision.subject or _opening(passages[decision.entry_id]),
            action=decision.action,
            reason=decision.reason,
            score=decision.score,
            before=decision.tokens_before,
            after=decision.tokens_after,
            passages=passages[decision.entry_id],
        )
        for decision in result.decisions
    ]
    target = f"{'over' if result.over_budget else 'within'} the target of {result.target_tokens:,}"
    remarks = [f"{transcript.host or result.format}, scored by {result.scorer}, {target} tokens."]
    before = result.tokens_before - sum(row["before"] for row in rows)
    after = result.tokens_after - sum(row["after"] for row in rows)
    if before or after:
        remarks.append(
            f"Thinking, framing and the like belong to no entry: {before:,} → {after:,} tokens."
        )
    remarks += (f"Note: {notice}." for notice in (*transcript.notices, *result.notices))
    return Contents(
        title=_title("compact", transcript),
        before=result.tokens_before,
        after=result.tokens_after,
        remarks=remarks,
        entries=rows,
    )


def of_analysis(
    transcript: Transcript, analysis: Analysis, pruned: PruneResult | PrunedEntries
) -> Contents:
    """The decision is the verdict. The sizes and the lines are what `prune` would leave."""
    removed, shortened = set(pruned.removed), set[str]()
    passages: dict[str, Any]
    if isinstance(pruned, PruneResult):
        passages, shortened = pruned.passages(), set(pruned.summarized)
    else:
        passages = {
            entry.id: [("text", "cut" if entry.id in removed else "kept", entry.content)]
            for entry in analysis.entries
        }
    stays = {name: why for why, ids in vars(pruned.kept_drops).items() for name in ids}
    rows = []
    for entry, decision, size in zip(
        analysis.entries, analysis.decisions, analysis.sizes, strict=True
    ):
        reason, after = _VERDICTS[decision.action], size
        if entry.id in removed:
            reason, after = reason if decision.action == "drop" else "removed to fit the target", 0
        elif entry.id in shortened:
            after += _growth(passages[entry.id])
        elif entry.id in stays:
            reason = f"stays: one {KEPT_BECAUSE[stays[entry.id]]}"
        elif decision.action == "summarize":
            reason += "; left whole"
        rows.append(
            Row(
                id=entry.id,
                kind=entry.tool_name or entry.role,
                subject=entry.content.removeprefix(entry.tool_name or "")[:_SUBJECT_CHARS],
                action=decision.action,
                reason=reason,
                score=decision.combined_score,
                before=size,
                after=after,
                passages=passages[entry.id],
            )
        )
    total = analysis.savings.total_tokens
    return Contents(
        title=_title("analyze", transcript),
        before=total,
        after=total - pruned.saved_tokens,
        remarks=list(outcome(transcript, analysis, pruned, done=False)),
        entries=rows,
    )


def _title(command: str, transcript: Transcript) -> str:
    return f"ctxjev {command} {transcript.path.name if transcript.path else '-'}"


def _opening(passages: Passages) -> str:
    return next((text[:_SUBJECT_CHARS] for _, fate, text in passages if fate != "added"), "")


def _growth(passages: Passages) -> int:
    signs = {"added": 1, "cut": -1}
    return sum(signs[fate] * estimate_tokens(text) for _, fate, text in passages if fate in signs)
