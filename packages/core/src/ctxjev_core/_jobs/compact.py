"""`compact_messages`: read, score, plan, write."""

from __future__ import annotations

from collections.abc import Callable, Collection

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking
from ctxjev_core._history.steps import Edits, History, Replacements
from ctxjev_core._jobs.compact_result import CompactResult, result_of
from ctxjev_core._plan.compact.brief import Brief, Options, outline
from ctxjev_core._plan.compact.budget import Plan, plan, unchanged
from ctxjev_core._score.scorer import Scorer, Scores
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._support.options import check_share, check_whole, globs
from ctxjev_core._support.waiting import Work, awaitable, blocking, wait
from ctxjev_core._understand.facts import understand
from ctxjev_core.archive import ArchiveChoice, archive_for
from ctxjev_core.errors import OptionError


def _compacting(
    messages: Messages,
    goal: str | None = None,
    *,
    target_tokens: int | None = None,
    keep: float | None = None,
    scorer: ScorerChoice = "reuse",
    keep_rounds: int = 1,
    pin: Collection[str] = (),
    fold: bool = False,
    archive: ArchiveChoice | None = None,
    recallable: bool | None = None,
    model: str | None = None,
    thinking: Thinking = "auto",
    min_reduction: float = 0.0,
    count_tokens: Callable[[str], int] | None = None,
) -> Work[CompactResult]:
    """Fit a history to a budget by cutting its older tool calls down to verbatim excerpts.

    messages: a list of messages, or a request body, in any supported format.
    goal: what the agent is after; by default the first request plus the latest instruction.
    target_tokens: the size to fit. Give this or `keep`.
    keep: the share of the older tool traffic to keep, 0.2 by default.
    scorer: "reuse", "recency", "local", "jev", a `Jev` object, or your own function.
    keep_rounds: how many of the latest model responses stay untouched, with their results.
    pin: call ids, entry ids or tool names that stay untouched. Each may be a glob.
    fold: let old conversation go to the archive too, where it would leave passages no room.
    archive: a folder, URL or `Store` for the cuts. Without one, they are only in the result.
    recallable: whether notes tell the agent that it can recall; by default, if there is an archive.
    model, thinking: "auto" removes the thinking after the first edit unless the model is known to
        accept it; "strip" and "keep" override.
    min_reduction: change nothing unless the history shrinks by at least this share.
    count_tokens: a counter to use in place of o200k.
    """
    if target_tokens is not None and keep is not None:
        raise OptionError("give a target in tokens or a share to keep, not both")
    check_whole(target_tokens=target_tokens, keep_rounds=keep_rounds)
    check_share(keep=keep, min_reduction=min_reduction)
    chosen, store = scorer_for(scorer), None if archive is None else archive_for(archive)
    promise = store is not None if recallable is None else recallable
    options = Options(
        goal, target_tokens, keep, keep_rounds, globs(pin), fold, promise, min_reduction
    )

    history = _formats.read(
        messages, model=model, thinking=thinking, count_tokens=count_tokens, folds=fold
    )
    brief = outline(history, understand(history), options, scorer_decides=chosen.decides_alone)
    scores = yield from scored(brief, chosen)
    result = result_of(messages, brief, planned(brief, scores), chosen, scores, store)
    if store is not None:
        store.store(result.cuts.values())
    return result


compact_messages = blocking(_compacting, "compact_messages")
acompact_messages = awaitable(_compacting, "acompact_messages")


def scored(brief: Brief, scorer: Scorer) -> Work[Scores]:
    if not (brief.has_work and brief.open_calls):
        return Scores(())
    return (yield from wait(scorer.score(brief.score_request())))


def planned(brief: Brief, scores: Scores) -> Plan:
    """The planner is lent the write stage, to learn the exact size of each draft."""

    def write(edits: Edits) -> tuple[Replacements, History]:
        replacements = _formats.write(brief.history, edits)
        return replacements, _formats.reread(brief.history, replacements)

    if not brief.has_work:
        return unchanged(brief, "already within the target")
    return plan(brief, scores, write)
