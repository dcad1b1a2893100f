"""/ctxjev:set-goal and /ctxjev:status, which are answered without a model turn."""

from __future__ import annotations

import time

from ctxjev_plugin.event import Event, Json, describe
from ctxjev_plugin.state import Run
from ctxjev_plugin.sweep import missing_places
from ctxjev_plugin.terminal import one_line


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
        mode = f"replace the summary, keeping {settings.keep:.0%} of older tool traffic"
    lines = [f"Goal: {goal}", f"Mode: {mode}", f"Scorer: {settings.scorer}"]
    lines.append(f"State: {settings.state_dir}")
    lines += _obstacles(event)
    run = session.run()
    lines += _report("Last compaction", run) if run else ["", "No compaction yet in this session."]
    if run := session.latest_subagent_run():
        lines += _report("Last compaction of a subagent", run)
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


def _report(title: str, run: Run) -> list[str]:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.time))
    details = [
        run.outcome,
        *map(one_line, run.notices),
        *([f"Scored by {run.scorer} against: {one_line(run.goal)}"] if run.goal else []),
        *(f"Kept: {one_line(item)}" for item in run.kept),
    ]
    return ["", f"{title} ({run.trigger}, {when}):", *(f"  {line}" for line in details)]
