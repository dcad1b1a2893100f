"""`understand`: all that the later stages know about a history, beyond its steps."""

from __future__ import annotations

from dataclasses import dataclass, field
from weakref import proxy

from ctxjev_core._history.steps import Call, History, Step, Text
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.ledger import Ledger
from ctxjev_core._understand.speech import spoken

_FOLLOW_UP_CHARS = 40


@dataclass(eq=False)
class Facts:
    """It owns the facts of its calls, which are of no use without it.

    Their references to the ledger and to later calls are weak, or a whole history would stay in
    memory until the next full collection.
    """

    calls: dict[Call, CallFacts]
    ledger: Ledger
    prompts: dict[Text, str] = field(default_factory=dict)
    """Each text that holds the user's own words, with those words."""
    turns: dict[Step, int] = field(default_factory=dict)
    """A turn is a prompt and all that follows it. They count from 1."""
    last_turn: int = 0
    request_turn: int = 0
    """Where the request under way began, since "go on" is no new one."""
    running: dict[str, CallFacts] = field(default_factory=dict)
    """By handle, the calls whose jobs were never seen to end."""


def understand(history: History) -> Facts:
    calls = [
        CallFacts(call, index, history.read_only_tools.get(call.name))
        for index, call in enumerate(history.calls)
    ]
    facts = Facts({each.call: each for each in calls}, Ledger(calls))
    answered = True
    for step in history.steps:
        if isinstance(step, Call):
            facts.calls[step].ledger = proxy(facts.ledger)
            _follow_jobs(facts.calls[step], facts.running)
            answered = True
        elif step.role != "user":
            answered = answered or step.role == "assistant"
        elif words := spoken(step.text):
            # Texts that are sent together make one turn. A folded prompt was answered.
            facts.last_turn += answered or step.message != next(reversed(facts.prompts)).message
            facts.prompts[step], answered = words, False
            if len(words) > _FOLLOW_UP_CHARS or not facts.request_turn:
                facts.request_turn = facts.last_turn
        elif facts.running and "<task-notification>" in step.text:
            for handle in [handle for handle in facts.running if handle in step.text]:
                facts.running.pop(handle).is_over = True
        facts.turns[step] = facts.last_turn
    return facts


def _follow_jobs(facts: CallFacts, running: dict[str, CallFacts]) -> None:
    """A poll of a test run counts as that run, and a poll that sees no job running ends it."""
    activity = facts.activity
    for job in activity.jobs:
        if origin := running.get(job):
            facts.started_by = origin.started_by or origin
            if origin.activity.kind == "check":
                facts.activity = activity._replace(kind="check", command=origin.activity.command)
            if facts.outcome != "running":
                origin.ended_by, origin.is_over = proxy(facts), True
                del running[job]
    if activity.kind not in ("read", "search", "edit", "write") and (handle := facts.handle):
        running.setdefault(handle, facts)
