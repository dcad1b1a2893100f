"""Each text of a call, described by numbers that mean the same in any repository."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from math import log, log1p
from typing import NamedTuple

from ctxjev_core._history.steps import Call
from ctxjev_core._score.reuse.focus import NEVER, Focus
from ctxjev_core._score.reuse.words import words_in
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.activity import COMMAND_KEYS
from ctxjev_core._understand.facts import CallFacts, file_name
from ctxjev_core._understand.parts import Part

_WRITTEN_KINDS = ("new", "content", "patch", "short_edit")
_FILE_KINDS = ("read", "snippet", *_WRITTEN_KINDS)
KINDS = (
    *_FILE_KINDS,
    *("search", "check", "shell", "other", "receipt", "command", "argument"),
    *("short_command", "short_check", "short_task", "short_call"),
)
_COMMAND_CHARS = 12
_LATELY = 20
_RECENT_CALLS = 8


class SourceRow(NamedTuple):
    age: float
    typed_age: float
    fresh: float
    turns: float
    this_turn: float
    size: float
    failed: float
    stale: float
    repeats: float
    like_recent: float
    before_young_turn: float


class FileRow(NamedTuple):
    file_age: float
    written_age: float
    file_size: float
    by_shell: float
    touched: float
    touches: float
    rank: float
    edits: float
    unedited: float
    edited_lately: float
    edited_since: float
    refused: float
    pending: float
    awaiting: float
    skipped: float
    newer_views: float
    test: float
    prose: float
    hidden: float
    like_edited: float
    near_edited: float
    file_asked: float
    file_said: float
    file_sought: float
    file_planned: float
    file_failing: float
    file_returned: float


class Source(NamedTuple):
    call: Call
    part: Part
    """An unnamed part stands for the short arguments, which come with the call."""
    kind: str
    row: SourceRow
    file_row: FileRow | None


def _kind(facts: CallFacts, part: Part) -> str:
    kind = facts.activity.kind
    changes_file, is_plan = kind in ("edit", "write"), kind in ("plan", "task")
    if part is facts.output:
        if changes_file and part.numbers:
            return "snippet"
        return "receipt" if changes_file or is_plan else kind
    if part.name in COMMAND_KEYS:
        return "patch" if changes_file else "command"
    if part.name:
        return "new" if kind == "edit" else "content" if kind == "write" else "argument"
    if changes_file and not facts.bulky:
        return "short_edit"
    if facts.activity.command:
        return "short_check" if kind == "check" else "short_command"
    return "short_task" if is_plan else "short_call"


class _Files:
    def __init__(self, task: ScoreRequest, focus: Focus) -> None:
        self._focus = focus
        stories = focus.files
        self._last_edits = sorted(story.edits[-1] for story in stories.values() if story.edits)
        self._last_touches = sorted(story.touches[-1] for story in stories.values())
        lately = (name for name, s in stories.items() if s.edits and s.edits[-1] < _LATELY)
        self._suffixes = {name.rpartition(".")[2] for name in lately}
        changed = (path for e in task.facts.values() for path in e.activity.changed)
        self._folders = {path.rpartition("/")[0] for path in changed}
        self._views: Counter[str] = Counter()

    def row(self, facts: CallFacts, kind: str, row: SourceRow) -> FileRow:
        """To be asked newest first."""
        path = facts.activity.paths[0]
        name, age = file_name(path), self._focus.age[facts.call]
        story, heat = self._focus.files[name], self._focus.heat
        edited = story.edits[-1] if story.edits else NEVER
        edited_after = bisect_left(self._last_edits, age)
        stem = name.partition(".")[0]
        spellings = words_in(f"{stem} {stem}.{name.rpartition('.')[2]}")
        mentioned = {c: max(map(heat[c].get, spellings, repeat(0.0)), default=0.0) for c in heat}
        newer_views = self._views[name]
        self._views[name] += kind == "read"
        return FileRow(
            file_age=row.age,
            written_age=row.age * (kind in _WRITTEN_KINDS),
            file_size=row.size,
            by_shell=kind == "read" and bool(facts.activity.command),
            touched=log1p(story.touches[-1]),
            touches=log(len(story.touches)),
            rank=log1p(bisect_left(self._last_touches, story.touches[-1])),
            edits=log1p(len(story.edits)),
            unedited=not story.edits,
            edited_lately=0.5 ** (edited / 6),
            edited_since=bool(story.edits) and edited < age,
            refused=story.refused <= story.touches[-1] + 2,
            pending=not edited_after,
            awaiting=row.this_turn and not story.edits,
            skipped=0.0 if story.edits else log1p(edited_after),
            newer_views=log1p(newer_views),
            test="test" in name or "spec" in name,
            prose=name.endswith((".md", ".mdx", ".rst", ".txt")),
            hidden="/." in path,
            like_edited=name.rpartition(".")[2] in self._suffixes,
            near_edited=path.rpartition("/")[0] in self._folders,
            file_asked=mentioned["asked"],
            file_said=mentioned["said"],
            file_sought=mentioned["sought"],
            file_planned=mentioned["planned"],
            file_failing=mentioned["failing"],
            file_returned=mentioned["returned"],
        )


def sources_of(task: ScoreRequest, focus: Focus) -> Iterator[Source]:
    """Newest first."""
    files = _Files(task, focus)
    commands: Counter[str] = Counter()
    recent = [facts.activity.kind for facts in task.facts.values()][-_RECENT_CALLS:]
    youth = 0.5 ** (sum(not turns for turns in focus.turns_ago.values()) / _RECENT_CALLS)
    for call in reversed(task.steps):
        if not isinstance(call, Call):
            continue
        facts, age, turns = task.facts[call], focus.age[call], focus.turns_ago[call]
        command = facts.activity.command[:_COMMAND_CHARS]
        typed = Part("", "\n".join(strings_in(facts.slim_arguments())), 0)
        for part in (*facts.parts, typed):
            if not part.text:
                continue
            kind = _kind(facts, part)
            row = SourceRow(
                age=log1p(age),
                typed_age=log1p(age) if part is typed else 0.0,
                fresh=0.5 ** (age / 4),
                turns=log1p(turns),
                this_turn=not turns,
                size=log1p(len(part.text)),
                failed=facts.outcome == "failed",
                stale=facts.stale,
                repeats=log1p(commands[command]),
                like_recent=recent.count(facts.activity.kind) / len(recent),
                before_young_turn=youth if turns else 0.0,
            )
            shows_file = kind in _FILE_KINDS and facts.activity.paths
            yield Source(call, part, kind, row, files.row(facts, kind, row) if shows_file else None)
        commands[command] += bool(command)
