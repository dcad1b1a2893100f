"""The ledger of files: which calls changed each, and so which earlier views are out of date."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from itertools import islice

from ctxjev_core._history.notes import CHANGED, ENDED, MAY_HAVE_CHANGED, OLD_PAGE, OUTPUT
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.changes import Change
from ctxjev_core._understand.outdated import (
    MAX_LATER_CHANGES,
    files_given,
    lines_missing,
    probably_replaced,
    replaced_lines,
)
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.units.pages import CONTROL, is_snapshot

_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")
_FILES_SOUGHT = 30
_VIEWS = ("read", "edit", "write")


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _joined(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    folder = "" if _ABSOLUTE.match(path) else folder.replace("\\", "/")
    return posixpath.normpath(posixpath.join(folder, path))


class Ledger:
    """A file is known by one path, however the calls spell it. Calls are known by their index."""

    def __init__(self, calls: list[CallFacts]) -> None:
        self._calls, self._join = calls, cache(_joined)
        self._folders: list[str] = []
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._last_named: list[str] = []
        """For each call, the last folder that was named, since a shell may have stayed there."""
        folder = named = ""
        for facts in calls:
            own = facts.activity.folder
            self._last_named.append(named := own or named)
            self._folders.append(own if _ABSOLUTE.match(own) else posixpath.join(folder, own))
            folder = own if _ABSOLUTE.match(own) else folder
            for path in facts.activity.paths:
                if _ABSOLUTE.match(path := self._joined(facts, path)):
                    self._by_name[file_name(path)].add(path)
        self._writers: dict[str, list[int]] = defaultdict(list)
        self._suspects: dict[str, list[int]] = defaultdict(list)
        """The calls that name a file and may have rewritten it."""
        self._last_reads: dict[str, int] = {}
        self._last_replacer: dict[str, int] = {}
        self._last_rewriter = -1
        self.current_page: CallFacts | None = None
        for facts in calls:
            self._enter(facts)

    def _enter(self, facts: CallFacts) -> None:
        activity = facts.activity
        if activity.acts and (activity.changed or activity.command) and facts.took_effect:
            command = activity.command
            replaced = command.files_replaced() if command else []
            touched = (*activity.changed, *replaced, *(command.files_removed() if command else ()))
            for file in dict.fromkeys(self.file(facts, path) for path in touched):
                self._writers[file].append(facts.index)
            self._last_replacer.update((self.file(facts, path), facts.index) for path in replaced)
        if activity.acts and activity.command and activity.command.may_rewrite_files:
            self._last_rewriter = facts.index
            for path in activity.command.files_named():
                self._suspects[self.file(facts, path)].append(facts.index)
        elif activity.kind == "other" and is_snapshot(facts.output_text):
            self.current_page = facts
        elif activity.kind == "other" and activity.acts:
            for path in files_given(facts.call.arguments) if facts.took_effect else ():
                self._suspects[self.file(facts, path)].append(facts.index)
        elif activity.kind == "read" and len(activity.paths) == 1 and not facts.cuts:
            self._last_reads[self._request_of(facts)] = facts.index

    def _joined(self, facts: CallFacts, path: str) -> str:
        return self._join(self._folders[facts.index], path)

    def file(self, facts: CallFacts, path: str) -> str:
        """A path from an unknown folder is the shortest known one that ends in it."""
        path = self._joined(facts, path)
        if _ABSOLUTE.match(path):
            return path
        known = (
            full for full in self._by_name.get(file_name(path), ()) if full.endswith(f"/{path}")
        )
        return min(known, key=lambda full: (len(full), full), default=path)

    def _later(self, by_file: dict[str, list[int]], file: str, facts: CallFacts) -> list[CallFacts]:
        indexes = by_file.get(file, [])
        start = bisect_right(indexes, facts.index)
        return [self._calls[i] for i in indexes[start : start + MAX_LATER_CHANGES + 1]]

    def _changes_after(self, facts: CallFacts, file: str) -> list[Change]:
        writers = self._later(self._writers, file, facts)
        return [c for w in writers for c in w.changes if self.file(w, c.path) == file]

    def _files_shown(self, facts: CallFacts) -> list[str]:
        """Those that later calls wrote, for a search of a folder, whose hits name their files."""
        if facts.activity.kind != "search":
            return [self.file(facts, path) for path in facts.activity.paths]
        written = (file for file, writers in self._writers.items() if writers[-1] > facts.index)
        named = (f for f in islice(written, _FILES_SOUGHT) if file_name(f) in facts.output_text)
        return list(dict.fromkeys([*(self.file(facts, p) for p in facts.activity.paths), *named]))

    def staleness(self, facts: CallFacts) -> str:
        """Empty where the call is current, or its note already says as much."""
        found, noted = self._staleness(facts), facts.note.stale if facts.note else ""
        return "" if noted in (found, CHANGED) else found

    def _staleness(self, facts: CallFacts) -> str:
        kind = facts.activity.kind
        if facts.is_over:
            return ENDED
        if self._is_old_page(facts):
            return OLD_PAGE
        if facts.outcome == "failed" or not (facts.activity.paths or kind == "search"):
            return ""
        files = self._files_shown(facts)
        written = [file for file in files if self._later(self._writers, file, facts)]
        if kind == "search":
            changes = [change for file in written for change in self._changes_after(facts, file)]
            del changes[MAX_LATER_CHANGES:]
            return CHANGED if changes and replaced_lines(facts.part(), changes, exact=False) else ""
        if facts.activity.changed and not (facts.bulky or facts.cuts or facts.shows_snippet):
            # An edit that stays whole shows only its own text.
            later = [change for file in written for change in self._changes_after(facts, file)]
            texts = (Part("", own.new, 0) for own in facts.changes[:9] if later)
            return CHANGED if any(replaced_lines(text, later, exact=True) for text in texts) else ""
        if written:
            return CHANGED
        if (again := self._reread(facts)) and lines_missing(facts.part(), again.part()):
            return CHANGED
        is_suspect = any(self._later(self._suspects, file, facts) for file in files)
        is_doubtful = is_suspect or self._last_rewriter > facts.index
        return MAY_HAVE_CHANGED if kind in _VIEWS and is_doubtful else ""

    def _request_of(self, facts: CallFacts) -> str:
        command = facts.activity.command
        return (
            self._last_named[facts.index] + command.text if command else str(facts.call.arguments)
        )

    def _reread(self, facts: CallFacts) -> CallFacts | None:
        """The last read that asked for the same, if it is later and was given another text.

        It shows what something else changed in between, such as the user in an editor.
        """
        if facts.activity.kind != "read":
            return None
        last = self._calls[self._last_reads.get(self._request_of(facts), facts.index)]
        is_other = last.index > facts.index and last.output_text != facts.output_text
        return last if is_other and last.outcome != "failed" else None

    def _is_old_page(self, facts: CallFacts) -> bool:
        page = self.current_page
        is_earlier = page is not None and facts.index < page.index
        return is_earlier and facts.activity.kind == "other" and is_snapshot(facts.output_text)

    def bar_outdated(self, facts: CallFacts, part: Part) -> None:
        """Keeps replaced lines, and the controls of a page that is gone, out of every excerpt."""
        kind, outdated = facts.activity.kind, set()
        is_report = part.name == OUTPUT and kind not in ("read", "search") and not part.numbers
        if self._is_old_page(facts):
            outdated = {index for index, line in enumerate(part.lines) if CONTROL.match(line)}
        elif facts.outcome != "failed" and not is_report:
            for file in self._files_shown(facts):
                exact = kind != "search" and len(facts.activity.paths) == 1
                if exact and self._last_replacer.get(file, -1) > facts.index:
                    outdated = set(range(len(part.lines)))
                elif changes := self._changes_after(facts, file):
                    outdated |= replaced_lines(part, changes, exact=exact)
                elif exact and (again := self._reread(facts)):
                    outdated |= lines_missing(part, again.part())
                writers = self._later(self._writers, file, facts)
                for other in (*writers, *self._later(self._suspects, file, facts)):
                    outdated |= probably_replaced(part, other, file)
        part.barred.update(i for i in outdated if not part.lines[i].startswith("*** "))
