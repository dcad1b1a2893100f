"""/ctxjev:set-goal and /ctxjev:status, which are answered without a model turn."""

from __future__ import annotations

import time

from ctxjev_core.errors import describe
from ctxjev_plugin.event import Event, Json
from ctxjev_plugin.state import Past, Run
from ctxjev_plugin.sweep import missing_places
from ctxjev_plugin.terminal import counted, one_line

_LISTED_COMPACTIONS = 10
_TRIGGERS = {"auto": "automatic", "plugin": "by a plugin"}


def command(event: Event) -> Json:
    """The answer is a hook's way to stop a prompt. The mod shows just its reason."""
    sets_goal = event.request["command_name"] == "ctxjev:set-goal"
    return {"decision": "block", "reason": _set_goal(event) if sets_goal else _status(event)}


def _set_goal(event: Event) -> str:
    goal = (event.request.get("command_args") or "").strip()
    event.session.set_goal(goal)
    return f"Goal set for this session: {one_line(goal)}" if goal else "Goal cleared."


def _status(event: Event) -> str:
    settings, session = event.settings, event.session
    goal = one_line(session.goal()) or "not set, so the first request plus the latest instruction"
    if not event.request.get("from_mod"):
        mode = "summary and digest, since the mod is not loaded"
    elif settings.digest_only:
        mode = "summary and digest"
    else:
        words = "archive old conversation when room runs short" if settings.fold else "every word"
        mode = f"no summary; keep {settings.keep:.0%} of older tool output, and {words}"
    lines = [f"Goal: {goal}", f"Mode: {mode}", f"Scorer: {settings.scorer}"]
    lines.append(f"State: {settings.state_dir}")
    lines += _obstacles(event)
    if run := session.run():
        lines += ["", f"This session: {_totals(run.so_far)}", *_listed(run.so_far)]
        lines += _report("Last compaction", run)
    else:
        lines += ["", "No compaction yet in this session."]
    if runs := session.subagent_runs():
        lines += ["", f"Subagents: {_totals([past for run in runs for past in run.so_far])}"]
        lines += _report("Last compaction of a subagent", runs[-1])
    return "\n".join(lines)


def _obstacles(event: Event) -> list[str]:
    """What keeps the sweep from running, which it has no way to say itself."""
    try:
        missing = missing_places(event.state).items()
    except (OSError, ValueError) as error:
        return [f"No clean-up: {describe(error)}"]
    return [
        f"No clean-up while {place} has no session. If it is gone, delete {file}"
        for file, place in missing
    ]


def _totals(compactions: list[Past]) -> str:
    """The host does not say what its own summary saved."""
    saved = sum(past.tokens_before - past.tokens_after for past in compactions)
    count = counted(len(compactions), "compaction")
    return f"{count}, in which ctxjev saved about {saved:,} tokens." if saved else f"{count}."


def _listed(compactions: list[Past]) -> list[str]:
    def outcome(past: Past) -> str:
        if past.reason:
            return f"the built-in summary, as {one_line(past.reason, 80)}"
        sizes = f"{past.tokens_before:,} to {past.tokens_after:,} tokens"
        return sizes if past.tokens_before else "no summary"

    numbered = list(enumerate(compactions, 1))[-_LISTED_COMPACTIONS:]
    return [f"  {number}. {_occasion(past)}: {outcome(past)}" for number, past in numbered]


def _occasion(past: Past) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(past.time))
    return f"{_TRIGGERS.get(past.trigger, past.trigger)}, {when}"


def _report(title: str, run: Run) -> list[str]:
    details = [
        run.outcome,
        *map(one_line, run.notices),
        *([f"Scored by {run.scorer} against: {one_line(run.goal)}"] if run.goal else []),
        *(f"Cut {one_line(item)}" for item in run.cut),
        *(f"Kept: {one_line(item)}" for item in run.kept),
        *(["To see what went, run ctxjev recall ID or ctxjev search TEXT."] if run.cut else []),
    ]
    return ["", f"{title} ({_occasion(run.so_far[-1])}):", *(f"  {line}" for line in details)]
