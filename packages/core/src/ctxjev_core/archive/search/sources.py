"""The texts that a search goes through, each with the call that it came from."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ctxjev_core._history.cuts import is_recall_tool
from ctxjev_core._history.lists import Row
from ctxjev_core.archive.archive import Archive
from ctxjev_core.archive.scope import Scope, branches


class Source(NamedTuple):
    id: str
    name: str
    """`output`, `text`, `list`, or the name of an argument."""
    row: Row
    data: bytes
    """Empty if it is an image, or gone."""


class Lost(NamedTuple):
    sources: list[Source]
    """Newest first."""
    calls: list[Row]
    """Newest first, with those of which nothing but a row was kept."""
    gone: int
    """How many texts the archive no longer holds."""


def lost_in(archive: Archive, scope: Scope, within: str = "") -> Lost:
    """All that the scope leads to, or only what the cut `within` holds and leads to."""
    texts, children = {}, {}
    for cut_id, data, rows in branches(archive, scope):
        texts[cut_id], children[cut_id] = data, rows
    calls, named = _newest_first(children, "")
    if within:
        calls, below = _newest_first(children, within)
        named = {within: named[within], **below}
    texts.update(archive.texts(named.keys() - texts.keys()))
    # The recall tool's answers are copies.
    copies = set(filter(is_recall_tool, {row.tool for row in calls}))
    sources = [
        Source(cut_id, name, row, texts.get(cut_id, b""))
        for cut_id, (name, row) in named.items()
        if row.tool not in copies
    ]
    gone = sum(each.id not in texts and not each.name.startswith("image") for each in sources)
    return Lost(sources, calls, gone)


def _newest_first(
    children: dict[str, list[Row]], top: str
) -> tuple[list[Row], dict[str, tuple[str, Row]]]:
    """The calls, and each cut's name and call by its id. A chain can be too long to recurse."""
    calls: list[Row] = []
    named: dict[str, tuple[str, Row]] = {}
    waiting: deque[Iterator[Row]] = deque([reversed(children.get(top, []))])
    while waiting:
        row = next(waiting[-1], None)
        if row is None:
            waiting.pop()
            continue
        if row.tool:
            calls.append(row)
        for name, cut_id in row.named:
            if cut_id not in named:
                named[cut_id] = name, row
                if children.get(cut_id):
                    # A list that a call carried tells of earlier compactions, wherever it hangs.
                    (waiting.appendleft if row.tool else waiting.append)(reversed(children[cut_id]))
    return calls, named
