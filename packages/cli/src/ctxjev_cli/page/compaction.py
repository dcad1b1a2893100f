"""The page of `ctxjev compact`."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator

from ctxjev_cli.page.contents import Contents, Passages, Recall, Row, Status, originals, title
from ctxjev_cli.page.subjects import files_and_subject
from ctxjev_cli.reports.totals import by_file, by_tool, outside_calls
from ctxjev_core import CompactResult, Decision
from ctxjev_core.archive import Archive
from ctxjev_core.transcripts import Transcript

_STATUSES = [
    Status(name="keep", label="kept", meaning="stays whole"),
    Status(name="summarize", label="shortened", meaning="what stays of it is word for word"),
    Status(name="drop", label="dropped", meaning="leaves the history"),
]
_DRY_RUN = "Dry run: nothing is archived yet, so the ids in these notes cannot be recalled."


def of_compaction(
    transcript: Transcript, result: CompactResult, *, dry_run: bool, archive: Archive | None
) -> Contents:
    """`archive` is where the cuts went, if that is not where `ctxjev recall` looks by itself."""
    passages = result.passages()
    cuts = {} if dry_run else {cut.id: cut.content for cut in result.cuts.values()}
    flags = ["--archive", _place_of(archive)] if archive else []

    def recall(cut_id: str, what: str) -> Recall:
        return Recall(what=what, command=shlex.join(["ctxjev", "recall", cut_id, *flags]))

    rows = []
    for decision in result.decisions:
        parts = originals(passages[decision.entry_id])
        recalls = [
            recall(cut_id, _what_it_holds(cuts[cut_id], parts))
            for cut_id in decision.cut_ids
            if cut_id in cuts
        ]
        rows.append(_row(decision, passages[decision.entry_id], parts, recalls))
    largest = max(cuts, key=lambda cut_id: len(cuts[cut_id]), default=None)
    return Contents(
        title=title("compact", transcript),
        before=result.tokens_before,
        after=result.tokens_after,
        warning=_DRY_RUN if dry_run else "",
        goal="",
        remarks=list(_remarks(transcript, result)),
        statuses=_STATUSES,
        has_scores=False,
        largest_cut=recall(largest, "the largest cut") if largest else None,
        tools=sorted([*by_tool(result), *outside_calls(result)], key=lambda total: -total.before),
        files=by_file(result),
        entries=rows,
    )


def _place_of(archive: Archive) -> str:
    return str(archive.folder.absolute() if archive.folder else archive)


def _row(
    decision: Decision, passages: Passages, parts: dict[str, str], recalls: list[Recall]
) -> Row:
    subject = decision.subject or next(iter(parts.values()), "")
    files, subject = files_and_subject(parts, subject, decision.path)
    return Row(
        id=decision.entry_id,
        kind=decision.tool_name or decision.role,
        files=files,
        subject=subject,
        path=decision.path,
        status=decision.action,
        reason=decision.reason,
        score=decision.score,
        before=decision.tokens_before,
        after=decision.tokens_after,
        passages=passages,
        recalls=recalls,
    )


def _what_it_holds(content: str | bytes, parts: dict[str, str]) -> str:
    if isinstance(content, bytes):
        return "the image"
    own = (f"the {part}" for part, text in parts.items() if text == content)
    # Any other cut holds several things: folded texts, or the list of the calls that went.
    return next(own, "all that went here")


def _remarks(transcript: Transcript, result: CompactResult) -> Iterator[str]:
    target = f"{'over' if result.over_budget else 'within'} the target of {result.target_tokens:,}"
    yield f"{transcript.host or result.format}, scored by {result.scorer}, {target} tokens."
    texts = Counter(decision.action for decision in result.decisions if decision.role != "tool")
    if texts.total() > texts["keep"]:
        yield (
            f"Old conversation was folded. Of {texts.total():,} texts: {texts['keep']:,} kept, "
            f"{texts['summarize']:,} shortened, {texts['drop']:,} dropped."
        )
    yield from (f"Note: {notice}." for notice in (*transcript.notices, *result.notices))
