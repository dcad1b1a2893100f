"""Which cuts a conversation may recall, since one archive serves them all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ctxjev_core import _formats
from ctxjev_core._history.lists import rows_in
from ctxjev_core._history.notes import LIST, TEXT, named_in, split_text
from ctxjev_core.archive import Archive, cut_ids_in
from ctxjev_core.errors import RecallError


def cuts_of(sent: _formats.Messages, archive: Archive | None) -> set[str]:
    """The ids that ctxjev's own notes in a history lead to.

    An id that is merely mentioned does not count, or any conversation could ask for any cut.
    """
    if archive is None:
        return set()
    history = _formats.read(_formats.message_list(sent), count_tokens=len)
    waiting = [(named.name, named.id) for named in named_in(history)]
    ids: set[str] = set()
    while waiting:
        name, cut_id = waiting.pop()
        if cut_id not in ids and name == LIST:
            waiting += (named for row in rows_in(_text(archive, cut_id)) for named in row.named)
        elif cut_id not in ids and name == TEXT:  # it may open with the summary before its own
            waiting += split_text(_text(archive, cut_id).removeprefix("user: ")).named
        ids.add(cut_id)
    return ids


def granted(sent: _formats.Messages, archive: Archive | None, asked: Sequence[Any]) -> list[str]:
    """Those of the ids in these arguments that the history may recall."""
    return sorted(cut_ids_in(str(asked)) & cuts_of(sent, archive)) if asked else []


def _text(archive: Archive, cut_id: str) -> str:
    try:
        return str(archive.recall(cut_id))
    except RecallError:  # deleted since; asking for it says so
        return ""
