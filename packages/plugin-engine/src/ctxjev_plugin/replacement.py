"""Answers the mod: the compacted rows, a skip, or nothing, which lets the built-in summary run."""

from __future__ import annotations

import re
from functools import cache

from ctxjev_core import CompactResult, compact_messages, estimate_tokens
from ctxjev_core.errors import describe
from ctxjev_core.makeup import makeup_of
from ctxjev_plugin import report
from ctxjev_plugin.blocks import blocks_of, text_of
from ctxjev_plugin.conversation import Conversation
from ctxjev_plugin.event import Event, Json, scorer_notices
from ctxjev_plugin.losses import remember
from ctxjev_plugin.rebuilding import plan_rows
from ctxjev_plugin.settings import DIGEST_MODE
from ctxjev_plugin.sizing import Budget, budgets, last_resort, window_of
from ctxjev_plugin.state import Run

# Claude Code ends the turn if the context refills this fast three times in a row.
_REFILL_ROUNDS = 3
_ASKS_FOR_SUMMARY = re.compile(r"\s*summar(?:y|i[sz]e)\b", re.IGNORECASE)
_COMPACTED = re.compile(r"<local-command-stdout>(?:\x1b\[2m)?Compacted\b")
_NOTHING_NEW = {
    "skip": "ctxjev found too little that is new since the last compaction. "
    "For the built-in summary, type /compact summary"
}


def compact(event: Event) -> Json:
    request, digest_only = event.request, event.settings.digest_only
    if request["trigger"] == "precompute":
        return {} if digest_only else {"skip": "ctxjev needs no summary made ahead of time"}
    run, answer = event.new_run(), {}
    if digest_only:
        run.reason = DIGEST_MODE
    elif _ASKS_FOR_SUMMARY.match(request.get("instructions") or ""):
        run.reason = "you asked for it"
    else:
        try:
            answer = _replace(event, run)
        except Exception as error:  # whatever it is, the compaction has to complete
            run.reason, run.failed = describe(error), True
    return answer if "skip" in answer else answer | _recorded(event, run)


def compact_failed(event: Event) -> Json:
    """The mod's report that `compact` crashed or ran out of time."""
    run = event.new_run()
    run.reason, run.failed = f"the engine did not finish ({event.request['error']})", True
    return _recorded(event, run)


def _recorded(event: Event, run: Run) -> Json:
    """Saves the run, and gives the line for the mod to show.

    A terminal draws the main conversation again below that, so there the next hook shows the line.
    Elsewhere a hook's line would be repeated with each later compaction.
    """
    run.is_shown = bool(event.agent_id) or not event.request.get("in_terminal", True)
    event.save(run)
    where = "In a subagent: " if event.agent_id else ""
    return {"line": where + run.outcome} if run.is_shown else {}


def _replace(event: Event, run: Run) -> Json:
    conversation = Conversation(event.request["api"], event.request["rows"])
    history, previous = conversation.history, event.last_run()
    if run.trigger == "auto" and previous:
        run.came_at_once = previous.last_call in _call_ids(history[-2 * _REFILL_ROUNDS :])
        if run.came_at_once and previous.came_at_once:
            run.reason = f"the context filled again within {_REFILL_ROUNDS} rounds, twice"
            return {}
    trial = _Trial(event, run, conversation)
    if trial.is_roomy and _after_last_command(history) == len(history):
        return _NOTHING_NEW
    if not (result := trial.first_good_result(previous.words_left if previous else 0)):
        return _NOTHING_NEW if trial.can_wait else {}
    rows = plan_rows(conversation, result.messages)
    event.state.archive.store(result.cuts.values())
    remember(event, result.messages)
    run.stage, run.last_call = "replaced", "".join(_call_ids(history)[-1:])
    run.tokens_before = trial.window.size_with(result.tokens_before)
    run.tokens_after = trial.window.size_with(result.tokens_after)
    report.describe_result(run, result, was_steered=bool(event.request.get("instructions")))
    return {"rows": rows, "tokens_before": run.tokens_before, "tokens_after": run.tokens_after}


def _call_ids(messages: list[Json]) -> list[str]:
    return [call["id"] for call in blocks_of(messages, "tool_use")]


def _after_last_command(history: list[Json]) -> int:
    """How many messages there are up to the echo of the last /compact that did compact."""
    for index in reversed(range(len(history))):
        texts = blocks_of([history[index]], "text") if history[index]["role"] == "user" else []
        if any(_COMPACTED.match(text_of(text)) for text in texts):
            return index + 1
    return 0


class _Trial:
    """Tries one budget after another. `run.reason` says what was wrong with the last."""

    def __init__(self, event: Event, run: Run, conversation: Conversation) -> None:
        request, settings = event.request, event.settings
        self._event, self._run, self._history = event, run, conversation.history
        # The host's figures are the main conversation's.
        model = None if event.agent_id else request["context"].get("breakdown", {}).get("model")
        self._options: Json = {
            "pin": [*conversation.pinned(), *settings.pin],
            "model": model,
            "count_tokens": cache(estimate_tokens),
        }
        self._makeup = makeup_of(self._history, keep_rounds=settings.keep_rounds, **self._options)
        sizes = self._makeup.message_tokens
        self.window = window_of(request, self._history, sizes)
        run.goal = event.goal(self._makeup.goal, request.get("instructions"))
        run.scorer = settings.scorer
        # The last compaction's latest rounds stayed whole, so they still count as new.
        typed = _after_last_command(self._history) - 2 * settings.keep_rounds
        last_note = self._makeup.last_note
        self._compacted = max(last_note + 1, typed) if last_note >= 0 else 0
        self.is_roomy = run.trigger != "auto" and not self.window.is_crowded_by(sum(sizes))
        self.can_wait = self.is_roomy and self._compacted > 0
        """Whether doing nothing is better than a summary."""
        self._new_tokens = sum(sizes[self._compacted :] if self.can_wait else sizes)

    def first_good_result(self, words_left: int) -> CompactResult | None:
        settings, run = self._event.settings, self._run
        # What folds is out of reach for a model that cannot recall.
        fold = settings.fold and run.can_recall
        for budget in budgets(
            self._makeup,
            self.window,
            self._compacted,
            keep=settings.keep,
            keep_rounds=1 if run.came_at_once else settings.keep_rounds,
            fold=fold,
            words_left=words_left,
        ):
            result = self._tried(budget)
            if not run.reason:
                return result
        if self.window.is_crowded_by(result.tokens_after):
            for budget in last_resort(self._makeup, self.window, fold=fold):
                result = self._tried(budget)
        return None if run.reason else result

    def _tried(self, budget: Budget) -> CompactResult:
        run = self._run
        result = compact_messages(
            self._history,
            run.goal,
            scorer=self._event.scorer(),
            recallable=run.can_recall,
            **budget._asdict(),
            **self._options,
        )
        run.notices += (notice for notice in scorer_notices(result) if notice not in run.notices)
        if budget.fold:
            after = makeup_of(result.messages, keep_rounds=budget.keep_rounds, **self._options)
            run.words_left = after.words
        run.reason = self._shortfall(result)
        return result

    def _shortfall(self, result: CompactResult) -> str:
        window, minimum = self.window, self._event.settings.min_reduction
        if not result.replacements:
            return "there was nothing old enough to cut"
        reduction = (result.tokens_before - result.tokens_after) / max(self._new_tokens, 1)
        if reduction < minimum:
            return (
                f"it would have saved {int(reduction * 100)}%, under the minimum of {minimum:.0%}"
            )
        if window.is_crowded_by(result.tokens_after):
            left = window.size_with(result.tokens_after)
            return f"{left:,} tokens would be left, too near the threshold of {window.threshold:,}"
        return ""
