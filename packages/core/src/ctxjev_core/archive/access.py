"""Which cuts a conversation may recall, since one archive serves them all."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ctxjev_core import _formats
from ctxjev_core._history.cuts import CUT_ID
from ctxjev_core._history.notes import earlier_summary_id, opening_of, split_note
from ctxjev_core.archive import Archive, cut_ids_in
from ctxjev_core.errors import RecallError

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"?')
_NOTE_OR_LINK = re.compile(r"\[ctxjev: [^\]]*\]$|^Removed before these: .*")
_LIST_ID = re.compile(rf"list ({CUT_ID.pattern})\]?$")


def cuts_of(sent: _formats.Messages, archive: Archive | None) -> set[str]:
    """The ids that ctxjev's own notes in a history lead to.

    An id that is merely mentioned does not count, or any conversation could ask for any cut.
    """
    if archive is None:
        return set()
    history = _formats.read(_formats.message_list(sent), count_tokens=len)
    notes = [note for call in history.calls if (note := split_note(call)[0])]
    ids = {cut_id for note in notes for cut_id in note.ids}
    lists = {note.listing for note in notes if note.listing}
    followed: set[str] = set()
    while lists - followed:
        followed.add(list_id := min(lists - followed))
        for entry in _entries(_text(archive, list_id)):
            ids |= cut_ids_in(entry)
            lists.update(_LIST_ID.findall(entry))
    opening = opening_of(history)
    summary_id = opening.cut_id if opening else ""
    while summary_id and summary_id not in ids:
        ids.add(summary_id)
        summary_id = earlier_summary_id(_text(archive, summary_id))
    return ids


def granted(sent: _formats.Messages, archive: Archive | None, asked: Sequence[Any]) -> list[str]:
    """Those of the ids in these arguments that the history may recall."""
    return sorted(cut_ids_in(str(asked)) & cuts_of(sent, archive)) if asked else []


def _text(archive: Archive, cut_id: str) -> str:
    try:
        return str(archive.recall(cut_id))
    except RecallError:  # deleted since; asking for it says so
        return ""


def _entries(listing: str) -> Iterator[str]:
    """The notes in a list of dropped calls, without the arguments, which the model wrote."""
    for line in listing.split("\n"):
        yield from _NOTE_OR_LINK.findall(_JSON_STRING.sub("", line))
