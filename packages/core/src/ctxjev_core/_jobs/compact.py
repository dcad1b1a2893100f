"""`compact_messages`: read, score, plan, write."""

from __future__ import annotations

from collections.abc import Callable, Collection

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking
from ctxjev_core._history.steps import Edits, History, Replacements
from ctxjev_core._jobs.compact_result import CompactResult, decisions_of
from ctxjev_core._plan.compact.budget import RECENT, Plan, pinned_calls, plan, target_for_share
from ctxjev_core._plan.compact.render import Rendered
from ctxjev_core._score.scorer import ScoreRequest, Scores
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._support.options import check_share, check_whole
from ctxjev_core._support.waiting import Work, awaitable, blocking, wait
from ctxjev_core._understand.speech import default_goal
from ctxjev_core.archive import ArchiveChoice, archive_for
from ctxjev_core.errors import OptionError

DEFAULT_KEEP = 0.2
# The rules can read a shortened call a little differently. At the floor, that is no gain.
_FLOOR_NOISE = 0.02


def compacting(
    messages: Messages,
    goal: str | None = None,
    *,
    target_tokens: int | None = None,
    keep: float | None = None,
    scorer: ScorerChoice = "reuse",
    keep_rounds: int = 1,
    pin: Collection[str] = (),
    archive: ArchiveChoice | None = None,
    recallable: bool | None = None,
    model: str | None = None,
    thinking: Thinking = "auto",
    min_reduction: float = 0.0,
    count_tokens: Callable[[str], int] | None = None,
) -> Work[CompactResult]:
    """Fit a history to a budget by cutting its older tool calls down to verbatim excerpts.

    messages: Anthropic or OpenAI messages or Responses items, as a list or in a request body.
    goal: what the agent is after; by default the first request plus the latest instruction.
    target_tokens: the size to fit. Give this or `keep`.
    keep: the share of the older tool traffic to keep, 0.2 by default.
    scorer: "reuse", "recency", "local", "jev", a `Jev` object, or your own function.
    keep_rounds: how many of the latest model responses stay untouched, with their results.
    pin: call ids, entry ids or tool names that stay untouched.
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
    chosen = scorer_for(scorer)
    store = None if archive is None else archive_for(archive)
    before = _formats.read(messages, model=model, thinking=thinking, count_tokens=count_tokens)
    pinned = pinned_calls(before, keep_rounds, {pin} if isinstance(pin, str) else set(pin))
    target = target_tokens
    if target is None and not (keep is None and chosen.decides_alone):
        older = [call for call in before.calls if call not in pinned]
        target = target_for_share(before, older, DEFAULT_KEEP if keep is None else keep)
    oversized = {
        call
        for call, reason in pinned.items()
        if reason == RECENT and target is not None and call.output_tokens > target
    }
    open_calls = [call for call in before.calls if call not in pinned or call in oversized]

    def write(edits: Edits) -> tuple[Replacements, History]:
        replacements = _formats.write(before, edits)
        return replacements, _formats.reread(before, replacements)

    unchanged = Plan(Rendered({}, {}), {}, {}, before)
    made, scores, why = unchanged, Scores(()), "already within the target"
    if open_calls and (target is None or before.tokens > target):
        task = ScoreRequest(before, goal or default_goal(before), open_calls, "compact")
        scores = yield from wait(chosen.score(task))
        promise = store is not None if recallable is None else recallable
        made = plan(task, scores, target, oversized=oversized, recallable=promise, write=write)
    gain = before.tokens - made.after.tokens
    was_compacted = any(candidate.facts.note for candidate in made.candidates.values())
    if was_compacted and target is not None and made.after.tokens > target:
        min_reduction = max(min_reduction, _FLOOR_NOISE)
    if made.replacements and gain < max(before.tokens * min_reduction, 1):
        made, why = unchanged, "too little to gain"

    replacements, after = made.replacements, made.after
    cuts = {piece.id: piece for pieces in made.outcome.cuts.values() for piece in pieces}
    if store is not None:
        store.store(cuts.values())
    target = after.tokens if target is None else target
    relevance = dict(zip(open_calls, scores.relevance))
    return CompactResult(
        messages=_formats.with_replacements(messages, replacements),
        decisions=decisions_of(before, made, relevance, pinned, why),
        tokens_before=before.tokens,
        tokens_after=after.tokens,
        target_tokens=target,
        over_budget=after.tokens > target,
        cache=_formats.cache_cost(replacements, after),
        format=before.format,
        scorer=chosen.name,
        replacements=replacements,
        cuts=cuts,
        thinking_tokens_removed=sum(before.thinking_tokens.values())
        - sum(after.thinking_tokens.values()),
        usage=scores.usage,
        notices=scores.notices,
        _archive=store,
        _steps=before.steps,
        _edits=made.outcome.edits,
    )


compact_messages = blocking(compacting, "compact_messages")
acompact_messages = awaitable(compacting, "acompact_messages")
