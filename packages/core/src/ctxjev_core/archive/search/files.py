"""A file's path as the query: what the conversation knew of that file, latest first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctxjev_core._history.cuts import encoded
from ctxjev_core._history.lists import Row
from ctxjev_core._history.notes import CHANGED, LIST, OUTPUT
from ctxjev_core.archive.search.matches import Match
from ctxjev_core.archive.search.sources import Lost, Source

_FIRST_BYTES = 3000
_LATER_BYTES = 300
_CALLS = 20
_VERSIONS = 5


class _Version(NamedTuple):
    """What one call read from the file, or wrote to it."""

    match: Match
    is_stale: bool
    removed: set[bytes]
    added: set[bytes]
    """For an edit, the lines that only its old text has, and those that only its new text has."""

    def shows(self, lines: set[bytes]) -> bool:
        source, start, end = self.match
        return bool(lines) and all(source.data.find(line, start, end) >= 0 for line in lines)

    @property
    def is_edit(self) -> bool:
        return bool(self.removed or self.added)


def versions_of(path: str, lost: Lost) -> Iterator[Match]:
    """The start of each text that a call read from the file, or wrote to it."""
    by_id = {source.id: source for source in lost.sources}
    calls = islice(_calls_on(_normal(path), lost.calls), _CALLS)
    found = [each for call in calls if (each := _version(*call, by_id, lost.sources))]
    # Reads and edits can be in different lists, so only their texts tell which came later.
    ordered = sorted(found, key=lambda version: _is_overtaken(version, found))
    for place, (source, start, end) in enumerate(each.match for each in ordered[:_VERSIONS]):
        yield Match(source, start, min(end, start + (_LATER_BYTES if place else _FIRST_BYTES)))


def _is_overtaken(version: _Version, found: list[_Version]) -> bool:
    if version.is_edit:
        views = (each for each in found if not each.is_edit and not _is_overtaken(each, found))
        return any(view.shows(version.added) for view in views)
    return version.is_stale or any(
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
    return match and _Version(match, CHANGED in row.note, old - new, new - old)


def _lines_of(texts: dict[str, bytes], side: str) -> set[bytes]:
    halves = (text for name, text in texts.items() if name.startswith(side))
    return {line.strip() for text in halves for line in text.split(b"\n")} - {b""}


def _calls_on(path: str, calls: list[Row]) -> Iterator[tuple[Row, bool]]:
    """Each call that shows or changes the file, and whether it changes it."""
    name = path.rpartition("/")[2]
    for row in calls:
        if name and name in row.arguments_json:
            # Not above: most queries are no path, and a plugin compiles all that it imports.
            from ctxjev_core._understand.activity import activity_of

            activity = activity_of(row.tool, row.arguments)
            if activity.kind != "search" and any(_same(path, other) for other in activity.paths):
                yield row, bool(activity.changed)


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
    shorter, longer = sorted((path, _normal(other)), key=len)
    return longer == shorter or longer.endswith(f"/{shorter}")
