"""The handle by which a job that a call left running can be polled or stopped."""

from __future__ import annotations

import re

from ctxjev_core._history.steps import Call
from ctxjev_core._understand.activity import Activity
from ctxjev_core._understand.replies import FRAME_CHARS, REPLY_CHARS, top_level
from ctxjev_core._understand.tools import tool_named

_HANDLE = re.compile(
    r"(?:Process running with session ID|running in background with ID:|running with cell ID"
    r"|running in the background\W{1,3}PID:?"
    r"|Async agent launched successfully\..{0,250}\s+agentId:|SESSION_ID=|\"session_id\":) ?(\w+)"
)
_ANY_HANDLE = re.compile(
    r"(?i)\b(?:running|started|background)\b.{0,60}?(?:\b|_)p?id\W{1,3}(\w[\w-]*)"
)
_KEPT_HANDLE = re.compile(r"(?:Id|ID|\bid|_id)\W{1,4}(\w[\w-]*)")
# An order can be pending too, so a plain id needs a plainer word.
_JOBS = tuple(
    (re.compile(rf'"{key}": ?"?([\w-]+)'), re.compile(rf'"(?:status|state)": ?"(?i:{states})'))
    for key, states in (
        ("(?:job|task|run|operation)_?[iI]d", "running|queued|pending|in_progress|started"),
        ("id", "running|queued"),
        (
            r"(?:\w*(?:_id|Id)|id)",
            "running|queued|pending|in.progress|started|processing|submitted",
        ),
    )
)


def handle_in(call: Call, activity: Activity) -> str:
    output = call.output
    if call.running:
        return call.call_id
    if activity.kind in ("read", "search"):
        return ""
    found = _HANDLE.search(output, 0, FRAME_CHARS)
    if not found and output.startswith("Script "):
        found = _HANDLE.search(output, max(len(output) - 40, 0))
    if not found and _asks_for_background(call):
        found = _ANY_HANDLE.search(output, 0, FRAME_CHARS)
        if found:
            return found[1]
    if not found:
        fields = top_level(output) if '"stat' in output[:REPLY_CHARS] else ""
        jobs = _JOBS[: 2 + tool_named(call.name).starts_job] if activity.acts else _JOBS[:1]
        named = (job.search(fields) for job, state in jobs if state.search(fields))
        # A call that is given the id acts on something that was running before.
        is_poll = not activity.acts
        new = (job[1] for job in named if job and (is_poll or job[1] not in str(call.arguments)))
        return next(new, "")
    is_framed = not found[0].startswith(('"', "S")) or output.startswith("Script ")
    return found[1] if is_framed and found[1] != "undefined" else ""


def handle_in_excerpt(excerpt: str) -> str:
    """An earlier pass kept the handle's line, but perhaps not the words that said what it is."""
    found = _KEPT_HANDLE.search(excerpt)
    return found[1] if found else ""


def _asks_for_background(call: Call) -> bool:
    switched_on = (str(key) for key, value in call.arguments.items() if value is True)
    return any("background" in key.lower() for key in switched_on)
