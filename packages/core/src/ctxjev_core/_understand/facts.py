"""The calls of a history, each taken apart and related to the others."""

from __future__ import annotations

from ctxjev_core._history.steps import Call
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.ledger import file_name, mark_stale
from ctxjev_core._understand.outcomes import RUNNING, outcome_of

__all__ = ["CallFacts", "facts_of", "file_name"]

_SESSION_KEYS = ("session_id", "bash_id", "task_id")


def facts_of(calls: list[Call]) -> dict[Call, CallFacts]:
    facts = list(map(CallFacts, calls))
    _link_polls(facts)
    mark_stale(facts)
    return dict(zip(calls, facts))


def _link_polls(calls: list[CallFacts]) -> None:
    running: dict[str, CallFacts] = {}
    for facts in calls:
        call = facts.call
        if facts.activity.kind == "check":
            if facts.outcome == "running" and (session := RUNNING.search(call.output)):
                running[session[1]] = facts
        elif running:
            sessions = (str(call.arguments[key]) for key in _SESSION_KEYS if key in call.arguments)
            if origin := running.get(next(sessions, "")):
                facts.started_by = origin
                facts.activity = origin.activity._replace(paths=(), changed=())
                if not facts.note:
                    facts.outcome = outcome_of(call, facts.activity)
