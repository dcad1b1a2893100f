"""The page of `ctxjev analyze`: the verdicts, with the sizes and lines that `prune` would leave."""

from __future__ import annotations

from collections.abc import Mapping

from ctxjev_cli.page.contents import Contents, Passages, Row, Status, originals, title
from ctxjev_cli.page.subjects import files_and_subject
from ctxjev_cli.reports.analyze import LEGEND, ties
from ctxjev_cli.reports.prune import KEPT_BECAUSE, outcome
from ctxjev_core import Analysis, PrunedEntries, PruneResult, PruningPolicy, estimate_tokens
from ctxjev_core.transcripts import Transcript

# Where `prune` would not follow the verdict, a row shows what it would do instead.
_EXCEPTIONS = [
    Status(name="stays", label="stays", meaning="its verdict is drop, but it is protected"),
    Status(name="goes", label="goes", meaning="removed all the same, to fit the target"),
]


def of_analysis(
    transcript: Transcript,
    analysis: Analysis,
    pruned: PruneResult | PrunedEntries,
    policy: PruningPolicy,
) -> Contents:
    rows = _rows(analysis, pruned, policy)
    present = {row["status"] for row in rows}
    total = analysis.savings.total_tokens
    goal = " ".join(analysis.goal.split()) or "none"
    return Contents(
        title=title("analyze", transcript),
        before=total,
        after=total - pruned.saved_tokens,
        warning="",
        goal=goal,
        remarks=[*ties(analysis), *outcome(transcript, analysis, pruned, done=False)],
        statuses=[*_verdicts(policy), *(each for each in _EXCEPTIONS if each["name"] in present)],
        has_scores=True,
        largest_cut=None,
        tools=[],
        files=[],
        entries=rows,
    )


def _verdicts(policy: PruningPolicy) -> list[Status]:
    return [
        Status(name=name, label=name, meaning=f"{meaning} ({_scores(policy)[name]})")
        for name, meaning in LEGEND.items()
    ]


def _scores(policy: PruningPolicy) -> dict[str, str]:
    return {
        "keep": f"scores {policy.summarize_below:g} or more",
        "summarize": f"scores under {policy.summarize_below:g}",
        "drop": f"scores under {policy.drop_below:g}",
    }


def _rows(
    analysis: Analysis, pruned: PruneResult | PrunedEntries, policy: PruningPolicy
) -> list[Row]:
    removed = set(pruned.removed)
    shortened = set(pruned.summarized if isinstance(pruned, PruneResult) else ())
    protected = {name: why for why, ids in vars(pruned.kept_drops).items() for name in ids}
    passages, scores = _passages(analysis, pruned), _scores(policy)
    rows = []
    for entry, decision, size in zip(
        analysis.entries, analysis.decisions, analysis.sizes, strict=True
    ):
        status: str = decision.action
        reason, after = scores[status], 0 if entry.id in removed else size
        if entry.id in removed and status != "drop":
            status, reason = "goes", "removed to fit the target"
        elif entry.id in shortened:
            after += _growth(passages[entry.id])
        elif entry.id in protected:
            status, reason = "stays", KEPT_BECAUSE[protected[entry.id]]
            reason = f"an entry {reason}" if reason.startswith("that ") else reason
        elif status == "summarize":
            reason += "; left whole"
        files, subject = files_and_subject(
            originals(passages[entry.id]), entry.content.removeprefix(entry.tool_name or "")
        )
        rows.append(
            Row(
                id=entry.id,
                kind=entry.tool_name or entry.role,
                files=files,
                subject=subject,
                path=None,
                status=status,
                reason=reason,
                score=decision.combined_score,
                before=size,
                after=after,
                passages=passages[entry.id],
                recalls=[],
            )
        )
    return rows


def _passages(analysis: Analysis, pruned: PruneResult | PrunedEntries) -> Mapping[str, Passages]:
    if isinstance(pruned, PruneResult):
        return pruned.passages()
    removed = set(pruned.removed)
    return {
        entry.id: [("text", "cut" if entry.id in removed else "kept", entry.content)]
        for entry in analysis.entries
    }


def _growth(passages: Passages) -> int:
    signs = {"added": 1, "cut": -1}
    return sum(signs[fate] * estimate_tokens(text) for _, fate, text in passages if fate in signs)
