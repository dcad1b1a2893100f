"""What Jev is shown and asked, for each planner. All text is masked here, before it is cut."""

from __future__ import annotations

from functools import cache

from ctxjev_core._history.notes import CHANGED
from ctxjev_core._history.steps import Call, Entry
from ctxjev_core._score.entries import flatten, masked
from ctxjev_core._score.jev.conversation import Line, fitted, lines_of
from ctxjev_core._score.jev.questionnaire import (
    Json,
    Question,
    Questionnaire,
    Scope,
    Subject,
    abridge,
    fit,
    tokens,
)
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._support.text import clip

_GOAL_TOKENS = 1500
_ENTRY_TOKENS = 1500
_NAME_CHARS = 100
_INPUT_CHARS = 300
_OUTPUT_CHARS = 700

_ENTRY_MATTERS = Question(
    "matters",
    "An agent is working towards `goal`, and `latest` is what it has just done. "
    "Will it need the information in {} to finish?",
    yes="It holds a requirement, decision, finding, value or open error that the work relies on.",
    no="It is unrelated, routine, or replaced by something later.",
)
# Both ask about need. Asked whether a re-run would do, Jev rates every file read as expendable.
_CALL_MATTERS = Question(
    "call",
    "An agent is working towards `goal`, and `history` is its conversation so far. "
    "To carry on, does it need to remember making the tool call {}?",
    yes="The call changed something, found something still in use, or failed in a way to avoid.",
    no="The call was a detour, routine, or made pointless by later work.",
)
_RESULT_MATTERS = Question(
    "result",
    "An agent is working towards `goal`, and `history` is its conversation so far. "
    "To carry on, does it need the exact text of the output of {}?",
    yes="It will edit, quote or act on the exact code, values, paths or errors in that output.",
    no="Knowing how the call ended is enough, or the output is out of date.",
)


def entry_questionnaire(request: ScoreRequest, room: int) -> Questionnaire:
    """For `prune`. `room` is the number of tokens that one subject may take."""
    subjects = [
        Subject(f"e{number}", _entry_record(masked(entry), min(room, _ENTRY_TOKENS)))
        for number, entry in enumerate(request.entries)
    ]
    goal = redact_secrets(request.goal)

    @cache
    def context(limit: int, scope: Scope) -> Json:
        return _present(request, goal, limit, scope)

    return Questionnaire("entries", subjects, [_ENTRY_MATTERS], context)


def call_questionnaire(request: ScoreRequest, room: int) -> Questionnaire:
    """For `compact`. A call's key is also its name in the history."""
    lines = lines_of(request)
    calls = (step for step in request.steps if isinstance(step, Call))
    subjects = [Subject(lines[c].speaker, _call_record(request, c, lines[c], room)) for c in calls]
    goal = redact_secrets(request.goal)

    @cache
    def context(limit: int, scope: Scope) -> Json:
        present = _present(request, goal, limit // 2, scope)
        shown = [line for line in lines.values() if _is_shown(bool(line.tool), scope)]
        return {**present, "history": fitted(shown, limit - tokens(present))}

    return Questionnaire("calls", subjects, [_CALL_MATTERS, _RESULT_MATTERS], context)


def _is_shown(is_tool: bool, scope: Scope) -> bool:
    return scope is Scope.EVERYTHING or (scope is Scope.WORDS and not is_tool)


def _present(request: ScoreRequest, goal: str, limit: int, scope: Scope) -> Json:
    """The goal and the latest activity."""
    shown = [entry for entry in request.latest if _is_shown(entry.role == "tool", scope)]
    latest = [_entry_record(entry, _ENTRY_TOKENS) for entry in shown]
    present = {"goal": fit(goal, min(limit // 2, _GOAL_TOKENS)), "latest": latest}
    while latest and tokens(present) > limit:
        del latest[0]
    return present


def _entry_record(entry: Entry, limit: int) -> Json:
    tool = {"tool": clip(entry.tool_name, _NAME_CHARS)} if entry.tool_name else {}
    return {"role": entry.role, **tool, "content": fit(entry.content, limit)}


def _call_record(request: ScoreRequest, call: Call, line: Line, room: int) -> Json:
    # Jev is weak at following references, so what code can work out is stated.
    facts = {"file_changed_later": True} if request.facts.calls[call].stale == CHANGED else {}
    return {
        "tool": line.tool,
        "input": fit(clip(line.text, _INPUT_CHARS), room // 3),
        "outcome": line.outcome,
        "output": fit(abridge(flatten(call.output), _OUTPUT_CHARS), room * 2 // 3),
        **facts,
    }
