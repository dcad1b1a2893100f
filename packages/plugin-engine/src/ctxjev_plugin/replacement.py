"""Answers the mod: the compacted rows, or nothing, which lets the built-in summary run."""

from __future__ import annotations

from collections import Counter

from ctxjev_core import CompactResult, compact_messages
from ctxjev_plugin.event import Event, Json, describe, scorer_notices
from ctxjev_plugin.losses import remember
from ctxjev_plugin.riders import blocks_of, separate_riders
from ctxjev_plugin.rows import plan_rows
from ctxjev_plugin.settings import DIGEST_MODE
from ctxjev_plugin.sizing import Sizes, host_sizes
from ctxjev_plugin.state import Run

# Above this share of the threshold, the next compaction would be only a few calls away.
_HIGHEST_FILL = 0.7
# Claude Code ends the turn if the context refills this fast three times in a row.
_REFILL_ROUNDS = 3
_LISTED_CALLS = 5


def compact(event: Event) -> Json:
    trigger, digest_only = event.request["trigger"], event.settings.digest_only
    if trigger == "precompute":
        return {} if digest_only else {"skip": "ctxjev needs no summary made ahead of time"}
    run, answer = Run("declined", trigger), {}
    if digest_only:
        run.reason = DIGEST_MODE
    elif trigger == "auto" and _refilled_at_once(event.last_run(), event.request["api"]):
        run.reason = f"the context filled again within {_REFILL_ROUNDS} rounds"
    else:
        try:
            answer = _replace(event, run)
        except Exception as error:  # whatever it is, the compaction has to complete
            run.reason, run.failed = describe(error), True
    event.save(run)
    # The main conversation is redrawn after this, so its line comes from the hook that follows.
    return answer | {"line": f"In a subagent: {run.outcome}"} if event.agent_id else answer


def compact_failed(event: Event) -> Json:
    """The mod's report that `compact` crashed or ran out of time."""
    reason = f"the engine did not finish ({event.request['error']})"
    event.save(Run("declined", event.request["trigger"], reason, failed=True))
    return {}


def _refilled_at_once(previous: Run | None, api: list[Json]) -> bool:
    responses = [message for message in api if message["role"] == "assistant"]
    latest = {call["id"] for call in blocks_of(responses[-_REFILL_ROUNDS:], "tool_use")}
    return previous is not None and previous.last_call in latest


def _replace(event: Event, run: Run) -> Json:
    request, settings = event.request, event.settings
    messages, pinned = separate_riders(request["api"], request["rows"])
    run.goal, run.scorer = event.goal(messages, request.get("instructions")), settings.scorer
    result = compact_messages(
        messages,
        run.goal,
        keep=settings.keep,
        keep_rounds=settings.keep_rounds,
        scorer=event.scorer(),
        pin=pinned,
        recallable=True,
        # The host does not say which model a subagent runs on.
        model=None if event.agent_id else request["context"].get("breakdown", {}).get("model"),
    )
    sizes = host_sizes(request, result.tokens_before, result.tokens_after)
    run.notices = scorer_notices(result)
    if pinned:
        run.notices.append(f"Results left whole for the hidden content they carry: {len(pinned)}")
    run.reason = _shortfall(result, sizes, settings.min_reduction)
    if run.reason:
        return {}
    rows = plan_rows(request["rows"], messages, result.messages)
    event.state.archive.store(result.cuts.values())
    remember(event, result.messages)
    run.line, run.kept = _line(result, sizes), _kept(result)
    run.stage, run.last_call = "replaced", blocks_of(messages, "tool_use")[-1]["id"]
    return {
        "rows": rows,
        "tokens_before": sizes.before,
        "tokens_after": sizes.after,
    }


def _shortfall(result: CompactResult, sizes: Sizes, minimum: float) -> str:
    if not result.replacements:
        return "there was no older tool output to cut"
    reduction = 1 - result.tokens_after / result.tokens_before
    if reduction < minimum:
        return f"it would have saved {int(reduction * 100)}%, under the minimum of {minimum:.0%}"
    if sizes.after > _HIGHEST_FILL * sizes.threshold:
        return (
            f"{sizes.after:,} tokens would be left, too near the threshold of {sizes.threshold:,}"
        )
    return ""


def _line(result: CompactResult, sizes: Sizes) -> str:
    actions = Counter(d.action for d in result.decisions if d.role == "tool")
    return (
        f"Compacted from about {sizes.before:,} to {sizes.after:,} tokens with no summary. Tool "
        f"calls: {actions['keep']} whole, {actions['summarize']} shortened, {actions['drop']} "
        "removed; all can be recalled."
    )


def _kept(result: CompactResult) -> list[str]:
    calls = [d for d in result.decisions if d.role == "tool" and d.tokens_after]
    largest = sorted(calls, key=lambda d: -d.tokens_after)[:_LISTED_CALLS]
    return [
        "every word of yours and of the assistant's",
        *(
            f"{d.tokens_after:,} of {d.tokens_before:,} tokens ({d.reason}) of "
            f"{d.tool_name}({d.subject})"
            for d in largest
        ),
        *([f"{len(calls) - len(largest)} smaller calls"] if len(calls) > len(largest) else []),
    ]
