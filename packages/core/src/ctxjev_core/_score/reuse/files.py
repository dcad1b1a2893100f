"""The file that a text shows, described by how the agent has used it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from itertools import repeat
from math import inf, log, log1p
from typing import NamedTuple

from ctxjev_core._score.reuse.focus import NEVER, FileUse, Focus
from ctxjev_core._score.reuse.words import words_in
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.ledger import file_name

_LATELY = 20
_MENTIONS_CHARS = 40_000
_USUAL_SIZE = 8.5
_TEST_AFFIX = re.compile(r"[_-]?(?:test|spec)s?_?")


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
    asked_unedited: float
    said_unedited: float
    planned_unedited: float
    mentions: float
    twin_edited: float
    prose_size: float
    ordered: float
    next_in_line: float


def _stem(name: str) -> str:
    """The same for a file and its tests."""
    return _TEST_AFFIX.sub("", name.partition(".")[0].lower())


def _waiting(uses: dict[str, FileUse]) -> dict[str, int]:
    """The unedited files that were opened after the one last edited, each with its place in line.

    Agents tend to edit files in the order in which they read them.
    """
    last = min((use for use in uses.values() if use.edits), key=lambda u: u.edits[-1], default=None)
    since = last.touches[0] if last else inf
    opened = {name: use.touches[0] for name, use in uses.items() if use.touches and not use.edits}
    line = sorted((-age, name) for name, age in opened.items() if age < since)
    return {name: place for place, (_, name) in enumerate(line, 1)}


class Files:
    def __init__(self, request: ScoreRequest, focus: Focus) -> None:
        self._focus = focus
        uses = focus.files
        self._last_edits = sorted(use.edits[-1] for use in uses.values() if use.edits)
        self._last_touches = sorted(use.touches[-1] for use in uses.values() if use.touches)
        lately = (name for name, s in uses.items() if s.edits and s.edits[-1] < _LATELY)
        self._suffixes = {name.rpartition(".")[2] for name in lately}
        changed = (path for e in request.facts.calls.values() for path in e.activity.changed)
        self._folders = {path.rpartition("/")[0] for path in changed}
        edited = (name for name, use in uses.items() if use.edits)
        self._edited_stems = {_stem(name): name for name in edited}
        self._lasting = "\n".join(focus.lasting)[-_MENTIONS_CHARS:]
        self._waiting = _waiting(uses)
        self._views: Counter[str] = Counter()
        self._mentioned: dict[str, dict[str, float]] = {}

    def row(self, facts: CallFacts, kind: str, size: float, is_written: bool) -> FileRow:
        """To be asked newest first."""
        path = facts.activity.paths[0]
        name, age = file_name(path), self._focus.age[facts.call]
        use = self._focus.files[name]
        edited = use.edits[-1] if use.edits else NEVER
        edited_after = bisect_left(self._last_edits, age)
        mentioned = self._mentions(name)
        is_prose = name.endswith((".md", ".mdx", ".rst", ".txt"))
        twin = self._edited_stems.get(_stem(name), name)
        newer_views = self._views[name]
        self._views[name] += kind == "read"
        return FileRow(
            file_age=log1p(age),
            written_age=log1p(age) * is_written,
            file_size=size,
            by_shell=kind == "read" and bool(facts.activity.command),
            touched=log1p(use.touches[-1]),
            touches=log(len(use.touches)),
            rank=log1p(bisect_left(self._last_touches, use.touches[-1])),
            edits=log1p(len(use.edits)),
            unedited=not use.edits,
            edited_lately=0.5 ** (edited / 6),
            edited_since=bool(use.edits) and edited < age,
            refused=use.refused <= use.touches[-1] + 2,
            pending=not edited_after,
            awaiting=not (self._focus.turns_ago[facts.call] or use.edits),
            skipped=0.0 if use.edits else log1p(edited_after),
            newer_views=log1p(newer_views),
            test="test" in name or "spec" in name,
            prose=is_prose,
            hidden="/." in path,
            like_edited=name.rpartition(".")[2] in self._suffixes,
            near_edited=path.rpartition("/")[0] in self._folders,
            **mentioned,
            asked_unedited=0.0 if use.edits else mentioned["file_asked"],
            said_unedited=0.0 if use.edits else mentioned["file_said"],
            planned_unedited=0.0 if use.edits else mentioned["file_planned"],
            twin_edited=twin != name and 0.5 ** (self._focus.files[twin].edits[-1] / _LATELY),
            prose_size=is_prose * (size - _USUAL_SIZE),
            ordered=not use.edits and name in self._focus.briefing.orders,
            next_in_line=1 / self._waiting[name] if name in self._waiting else 0.0,
        )

    def _mentions(self, name: str) -> dict[str, float]:
        """How lately the file's name came up, in each way."""
        if name not in self._mentioned:
            stem, heat = name.partition(".")[0], self._focus.heat
            spellings = words_in(f"{stem} {stem}.{name.rpartition('.')[2]}")
            self._mentioned[name] = {
                f"file_{way}": max(map(heat[way].get, spellings, repeat(0.0)), default=0.0)
                for way in ("asked", "said", "sought", "planned", "failing", "returned")
            } | {"mentions": log1p(self._lasting.count(name))}
        return self._mentioned[name]
