"""A file's path as the query: what the conversation knew of that file, latest first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctxjev_core._history.cuts import encoded
from ctxjev_core._history.lists import Row
from ctxjev_core._history.notes import CHANGED, LIST, MAY_HAVE_CHANGED, OUTPUT
from ctxjev_core.archive.scope import IN_HISTORY
from ctxjev_core.archive.search.matches import Match
from ctxjev_core.archive.search.sources import Lost, Source
from ctxjev_core.archive.search.timeline import Timeline

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_FIRST_BYTES = 3000
_LATER_BYTES = 300
_CALLS = 200
_COMPARED = 20
_VERSIONS = 5


class _Version(NamedTuple):
    """What one call read from the file, or wrote to it."""

    match: Match
    row: Row
    removed: set[bytes]
    added: set[bytes]
    """For an edit, the lines that only its old text has, and those that only its new text has."""

    def shows(self, lines: set[bytes]) -> bool:
        source, start, end = self.match
        return bool(lines) and all(source.data.find(line, start, end) >= 0 for line in lines)

    @property
    def is_edit(self) -> bool:
        return bool(self.removed or self.added)


class Versions(NamedTuple):
    matches: list[Match]
    """The start of each text that a call read from the file or wrote to it, latest first."""
    has_later: bool
    """Whether a later call on the file is in the history, with nothing cut."""


def versions_of(path: str, lost: Lost) -> Versions:
    by_id = {source.id: source for source in lost.sources}
    alike = list(islice(_calls_on(_normal(path), lost.calls, by_id), _CALLS))
    others = _other_files(_normal(path), {own for _, _, own in alike})
    calls = [(row, changed) for row, changed, own in alike if own not in others]
    times = Timeline([row for row, _ in calls])
    calls.sort(key=lambda call: times.is_older(call[0]))
    found = [each for call in calls[:_COMPARED] if (each := _version(*call, by_id, lost.sources))]

    def rank(version: _Version) -> tuple[bool, bool]:
        row = version.row
        return times.is_older(row), not row.order.call and _is_overtaken(version, found)

    ordered, matches = sorted(found, key=rank)[:_VERSIONS], []
    for place, version in enumerate(ordered):
        (source, start, end), row = version.match, version.row
        source = source._replace(row=_in_doubt(row) if place or times.is_older(row) else row)
        size = _LATER_BYTES if place else _FIRST_BYTES
        matches.append(Match(source, start, min(end, start + size)))
    has_later = bool(times.last_in_history and ordered) and times.is_older(ordered[0].row)
    return Versions(matches, has_later)


def _in_doubt(row: Row) -> Row:
    """Its heading says that it may be out of date, unless the row says that it is."""
    outcome = row.note.partition(";")[0].partition(",")[0]
    return row if CHANGED in row.note else row._replace(note=f"{outcome}, {MAY_HAVE_CHANGED}")


def _is_overtaken(version: _Version, found: list[_Version]) -> bool:
    """In the lists of release 0.1, only the texts tell which call came later."""
    if version.is_edit:
        views = (each for each in found if not each.is_edit and not _is_overtaken(each, found))
        return any(view.shows(version.added) for view in views)
    return CHANGED in version.row.note or any(
        version.shows(edit.removed) and not version.shows(edit.added) for edit in found
    )


def _version(
    row: Row, changed: bool, by_id: dict[str, Source], sources: list[Source]
) -> _Version | None:
    held = {name: by_id[key] for name, key in row.named if key in by_id and by_id[key].data}
    texts = {name: encoded(str(value)) for name, value in row.arguments.items()}
    texts |= {name: source.data for name, source in held.items()}
    old, new = (_lines_of(texts, side) for side in ("old", "new"))
    # The answer to a write only says that it was done.
    shown = [s for name, s in held.items() if (name == OUTPUT) != changed and name[:3] != "old"]
    if shown:
        match: Match | None = Match(shown[0], 0, len(shown[0].data))
    else:
        match = _in_a_list(row, sources) if changed else None
    return match and _Version(match, row, old - new, new - old)


def _lines_of(texts: dict[str, bytes], side: str) -> set[bytes]:
    halves = (text for name, text in texts.items() if name.startswith(side))
    return {line.strip() for text in halves for line in text.split(b"\n")} - {b""}


def _calls_on(
    path: str, calls: list[Row], by_id: dict[str, Source]
) -> Iterator[tuple[Row, bool, str]]:
    """Each call that may be on the file, whether it changes it, and how it spells the path."""
    name = path.rpartition("/")[2]
    sought = encoded(name)
    for row in calls if name else ():
        # A long command or patch is not in its row, and only it names the file.
        cuts = ((key, by_id[cut].data) for key, cut in row.named if key != OUTPUT and cut in by_id)
        long = {key: data.decode("utf-8", "replace") for key, data in cuts if sought in data}
        if row.tool == IN_HISTORY:
            if _same(path, own := _normal(str(row.arguments.get("path")))):
                yield row, False, own
        elif long or name in row.arguments_json:
            # Not above: most queries are no path, and a plugin compiles all that it imports.
            from ctxjev_core._understand.activity import activity_of

            activity = activity_of(row.tool, row.arguments | long)
            did_nothing = row.note.startswith("failed") and not activity.command
            own = next((p for p in map(_normal, activity.paths) if _same(path, p)), "")
            if own and activity.kind != "search" and not did_nothing:
                yield row, bool(activity.changed), own


def _other_files(path: str, spellings: set[str]) -> set[str]:
    """Of relative paths that end alike, only the one that covers most of `path` is that file."""
    relative = {own for own in spellings if not _ABSOLUTE.match(own)}
    covering = [own for own in relative if len(own) <= len(path)]
    return relative - {max(covering, key=len)} if covering else set()


def _in_a_list(row: Row, sources: list[Source]) -> Match | None:
    """A small edit is whole in its row."""
    text = encoded(f"{row.tool} {row.arguments_json}")
    for source in sources:
        if source.name == LIST and (start := source.data.rfind(text)) >= 0:
            return Match(source, start, start + len(text))
    return None


def _normal(path: str) -> str:
    return re.sub(r"^(?:[.~]/)+", "", path.replace("\\", "/"))


def _same(path: str, other: str) -> bool:
    """Either may be relative."""
    shorter, longer = sorted((path, other), key=len)
    return longer == shorter or longer.endswith(f"/{shorter}")
