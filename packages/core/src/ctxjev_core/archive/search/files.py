"""A file's path as the query: what the conversation knew of that file, latest first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._history.cuts import encoded
from ctxjev_core._history.lists import Row
from ctxjev_core._history.notes import LIST, OUTPUT
from ctxjev_core.archive.search.matches import Match
from ctxjev_core.archive.search.sources import Lost, Source

_FIRST_BYTES = 3000
_LATER_BYTES = 300
_VERSIONS = 5


def versions_of(path: str, lost: Lost) -> Iterator[Match]:
    """The start of each text that a call read from the file, or wrote to it."""
    by_id = {source.id: source for source in lost.sources}
    shown = 0
    for row, changed in _calls_on(_normal(path), lost.calls):
        # The answer to a write only says that it was done, and `old` is what an edit replaced.
        ids = [
            cut_id
            for name, cut_id in row.named
            if (name == OUTPUT) != changed and not name.startswith("old")
        ]
        if texts := [by_id[key] for key in ids if key in by_id and by_id[key].data]:
            size = _LATER_BYTES if shown else _FIRST_BYTES
            yield Match(texts[0], 0, min(size, len(texts[0].data)))
        elif changed and (listed := _in_a_list(row, lost.sources)):
            yield listed
        else:
            continue
        shown += 1
        if shown == _VERSIONS:
            return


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
