"""Each text of a call, described by numbers that mean the same in any repository."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import log1p
from typing import NamedTuple

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._history.steps import Call
from ctxjev_core._score.reuse.files import FileRow, Files
from ctxjev_core._score.reuse.focus import Focus
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.tools import COMMAND_KEYS

_WRITTEN_KINDS = ("new", "content", "patch", "short_edit")
_FILE_KINDS = ("read", "snippet", *_WRITTEN_KINDS)
FAMILIES = {
    "read": ("read", "snippet"),
    "written": _WRITTEN_KINDS,
    "typed": ("command", "argument", "short_command", "short_check", "short_task", "short_call"),
    "search": ("search",),
    "report": ("check", "shell", "other", "receipt"),
}
"""The kinds of source. Those of one family share their weights."""
KINDS = tuple(kind for kinds in FAMILIES.values() for kind in kinds)
_COMMAND_CHARS = 12
_LONG_COMMAND_CHARS = 600
_RECENT_CALLS = 8


class SourceRow(NamedTuple):
    size: float
    typed_age: float
    age: float
    fresh: float
    turns: float
    this_turn: float
    failed: float
    repeats: float
    like_recent: float
    before_young_turn: float


class Source(NamedTuple):
    facts: CallFacts
    name: str
    """Empty for the arguments that come with the call."""
    text: str
    kind: str
    row: SourceRow
    file_row: FileRow | None
    is_survivor: bool
    """Whether it has been through a compaction, which makes it older than its place shows."""


def _kind(facts: CallFacts, name: str) -> str:
    activity = facts.activity
    changes_file, is_plan = activity.kind in ("edit", "write"), activity.kind in ("plan", "task")
    if name == OUTPUT:
        if changes_file and facts.shows_snippet:
            return "snippet"
        return "receipt" if changes_file or is_plan else activity.kind.replace("skill", "other")
    if name in COMMAND_KEYS:
        return "patch" if changes_file else "command"
    if name:
        return {"edit": "new", "write": "content"}.get(activity.kind, "argument")
    if changes_file and not facts.bulky:
        return "short_edit"
    if activity.command:
        return "short_check" if activity.kind == "check" else "short_command"
    return "short_task" if is_plan else "short_call"


def _is_apart(facts: CallFacts, name: str, text: str) -> bool:
    """Whether a text is valued block by block, and not as one with the short arguments."""
    return (
        name in facts.bulky or name not in facts.call.arguments or len(text) > _LONG_COMMAND_CHARS
    )


def sources_of(request: ScoreRequest, focus: Focus) -> Iterator[Source]:
    """Newest first."""
    files = Files(request, focus)
    commands: Counter[str] = Counter()
    recent = [facts.activity.kind for facts in request.facts.calls.values()][-_RECENT_CALLS:]
    youth = 0.5 ** (sum(not turns for turns in focus.turns_ago.values()) / _RECENT_CALLS)
    noted = [facts.index for facts in request.facts.calls.values() if facts.note]
    for call in reversed(request.steps):
        if not isinstance(call, Call):
            continue
        facts, age, turns = request.facts.calls[call], focus.age[call], focus.turns_ago[call]
        command = facts.activity.command.text[:_COMMAND_CHARS] if facts.activity.command else ""
        texts = {name: text for name, text in facts.texts.items() if _is_apart(facts, name, text)}
        slim = [v for name, v in call.arguments.items() if name not in (*texts, *facts.bulky)]
        shared = (
            log1p(age),
            0.5 ** (age / 4),
            log1p(turns),
            not turns,
            facts.outcome == "failed",
            log1p(commands[command]),
            recent.count(facts.activity.kind) / len(recent),
            youth if turns else 0.0,
        )
        for name, text in (*texts.items(), ("", "\n".join(strings_in(slim)))):
            if text:
                kind = _kind(facts, name)
                row = SourceRow(log1p(len(text)), 0.0 if name else log1p(age), *shared)
                shows_file = kind in _FILE_KINDS and facts.activity.paths
                yield Source(
                    facts,
                    name,
                    text,
                    kind,
                    row,
                    files.row(facts, kind, row.size, kind in _WRITTEN_KINDS)
                    if shows_file
                    else None,
                    bool(noted) and facts.index <= noted[-1],
                )
        commands[command] += bool(command)
