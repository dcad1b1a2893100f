"""`prune_messages`: read, score, plan, write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking
from ctxjev_core._formats.writing import with_note
from ctxjev_core._history.steps import CacheCost, Edits, History, Replacements, first_edited
from ctxjev_core._jobs.analyze import analyzed
from ctxjev_core._jobs.prune_result import KeptDrops, PruneResult
from ctxjev_core._plan.prune.protection import PROVIDER_RULE, Protection
from ctxjev_core._plan.prune.removal import Removal, Summarize
from ctxjev_core._plan.prune.verdicts import DEFAULT_POLICY, PruningPolicy
from ctxjev_core._score.entries import conversation
from ctxjev_core._score.table import ScorerChoice
from ctxjev_core._support.options import check_whole
from ctxjev_core._support.waiting import Work, awaitable, blocking
from ctxjev_core.errors import OptionError

_LATEST_TURN_ADVICE = (
    "nothing can go, because the latest turn is protected and holds the tool traffic: "
    "lift that with protect_last_turn=False (--no-protect-last-turn), or use compact"
)
_PROTECTED_ADVICE = (
    "nothing can go, because all that was chosen is protected: "
    "compact shortens tool results in place, and so can do more"
)


class _Change(NamedTuple):
    edits: Edits
    replacements: Replacements
    saved_tokens: int = 0
    note_omitted: bool = False


def pruning(
    messages: Messages,
    goal: str | None = None,
    *,
    scorer: ScorerChoice = "recency",
    policy: PruningPolicy = DEFAULT_POLICY,
    protect_last_turn: bool = True,
    protect_last: int = 2,
    keep_user_text: bool = True,
    marker: bool = True,
    summarize: Summarize | None = None,
    target_tokens: int | None = None,
    min_saved_tokens: int = 0,
    model: str | None = None,
    thinking: Thinking = "auto",
    count_tokens: Callable[[str], int] | None = None,
) -> Work[PruneResult]:
    """Remove the entries that score under the policy's drop threshold. They cannot be recalled.

    messages: a list of messages, or a request body, in any supported format.
    goal: what the agent is after; by default the first request plus the latest instruction.
    scorer: "recency", "local", "reuse", "jev", a `Jev` object, or your own function.
    protect_last_turn: leave everything from the user's latest instruction on.
    protect_last: how many of the last messages to leave; at least one is left.
    keep_user_text: leave what the user wrote.
    marker: tell the model, in one line, that entries were removed.
    summarize: "excerpt", or a function from masked text to shorter text, for that verdict.
    target_tokens: remove more, lowest score first, until the entries and the note fit.
    min_saved_tokens: change nothing for a smaller saving.
    model, thinking, count_tokens: as for `compact_messages`.
    """
    check_whole(
        protect_last=protect_last, target_tokens=target_tokens, min_saved_tokens=min_saved_tokens
    )
    if summarize not in (None, "excerpt") and not callable(summarize):
        raise OptionError(f'summarize must be "excerpt" or a function, not {summarize!r}')
    before = _formats.read(messages, model=model, thinking=thinking, count_tokens=count_tokens)
    analysis = yield from analyzed(before, goal, scorer, policy)
    protection = Protection(
        before, last_turn=protect_last_turn, last=protect_last, user_text=keep_user_text
    )
    plan = Removal(before, dict(zip(conversation(before), analysis.decisions)), protection)
    plan.remove_drops()
    if summarize:
        yield from plan.shorten(summarize)
    if target_tokens is not None:
        plan.fit(target_tokens, noted=marker)

    total = analysis.savings.total_tokens
    change = _written(before, plan, protection, total, plan.note if marker else "")
    held_back, refusal = None, ""
    if change.edits and change.saved_tokens <= 0:
        change, refusal = _Change({}, {}), "no_net_saving"
    elif change.edits and change.saved_tokens < min_saved_tokens:
        change, refusal, held_back = _Change({}, {}), "below_min_saved", change.saved_tokens
    cache, thinking_removed = _side_effects(before, change.replacements)
    kept_drops = _kept_drops(plan, protection, refusal)
    over_budget = target_tokens is not None and total - change.saved_tokens > target_tokens
    edited = [(step.id, change.edits[step]) for step in plan.decisions if step in change.edits]
    is_stuck = not plan.edits and (over_budget or analysis.savings.dropped_entries > 0)
    return PruneResult(
        messages=_formats.with_replacements(messages, change.replacements),
        removed=tuple(entry_id for entry_id, edit in edited if edit is None),
        summarized=tuple(entry_id for entry_id, edit in edited if edit),
        saved_tokens=change.saved_tokens,
        cache=cache,
        over_budget=over_budget,
        held_back=held_back,
        note_omitted=change.note_omitted,
        kept_drops=kept_drops,
        thinking_tokens_removed=thinking_removed,
        notices=(*analysis.notices, _advice(before, protection)) if is_stuck else analysis.notices,
        analysis=analysis,
        replacements=change.replacements,
        _edits=change.edits,
    )


prune_messages = blocking(pruning, "prune_messages")
aprune_messages = awaitable(pruning, "aprune_messages")


def _written(
    history: History, plan: Removal, protection: Protection, total: int, note: str
) -> _Change:
    replacements, saved = _formats.write(history, plan.edits), total - plan.tokens
    if not note:
        return _Change(plan.edits, replacements, saved)
    for place, noted in with_note(history, replacements, first_edited(plan.edits), note):
        if not protection.covers(place):
            return _Change(plan.edits, {**replacements, place: noted}, saved - history.count(note))
    return _Change(plan.edits, replacements, saved, note_omitted=True)


def _side_effects(history: History, replacements: Replacements) -> tuple[CacheCost, int]:
    """The cost to a prompt cache, and the tokens of thinking that went."""
    if not replacements:
        return CacheCost(), 0
    # Only the changed messages are measured again: reading them all twice is slow.
    left_out: Replacements = dict.fromkeys(range(len(history.messages)))
    changed = _formats.reread(history, {**left_out, **replacements})
    first = min(replacements)
    later = enumerate(history.message_tokens[first:], first)
    untouched = sum(size for index, size in later if index not in replacements)
    thinking = sum(history.thinking_tokens.get(index, 0) for index in replacements)
    return (
        CacheCost(first, untouched + sum(changed.message_tokens)),
        thinking - sum(changed.thinking_tokens.values()),
    )


def _kept_drops(plan: Removal, protection: Protection, refusal: str) -> KeptDrops:
    """`refusal` is why the plan was not carried out, if it was not."""
    kept = defaultdict(list)
    for step, decision in plan.decisions.items():
        reason = refusal if step in plan.edits else protection.reasons.get(step, PROVIDER_RULE)
        if decision.action == "drop" and reason:
            kept[reason].append(step.id)
    return KeptDrops(**{reason: tuple(ids) for reason, ids in kept.items()})


def _advice(history: History, protection: Protection) -> str:
    is_one_loop = history.calls and protection.reasons.get(history.calls[0]) == "latest_turn"
    return _LATEST_TURN_ADVICE if is_one_loop else _PROTECTED_ADVICE
